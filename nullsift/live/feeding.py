"""Live returns, checked against what was fed before and stored."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import repeat
from typing import Any

import numpy as np

from nullsift.errors import InputError
from nullsift.figures import counted, figure
from nullsift.inputs.assets import Assets
from nullsift.inputs.benchmark import benchmark_label, cash_label, cash_source
from nullsift.inputs.calendars import common_clock
from nullsift.inputs.options import kind_of, reading_options
from nullsift.inputs.reading import read
from nullsift.ledger.given import Sources, check_described, find_sources, under
from nullsift.live import store
from nullsift.live.changes import Restatement
from nullsift.live.records import Promotion
from nullsift.messages import listed
from nullsift.options import ReadOptions
from nullsift.panel import Calendar, Floats, Sweep
from nullsift.plan import ROLES, Plan
from nullsift.progress import log
from nullsift.store import references
from nullsift.store.series import differs
from nullsift.store.studies import visit
from nullsift.store.workspace import Workspace

# One row is too little for the reader to tell 0.4 from 0.4%, but the history can: ordinary returns never grow so much.
IMPLAUSIBLE_GROWTH = 15
RESTATEMENTS_LISTED = 10


@dataclass(frozen=True)
class Fed:
    """How many of the strategies' returns were `new`, `unchanged`, or too `early` to be live.

    `left_out` has the columns that are not live, and `absent` the live strategies that had no column.
    """

    new: int
    unchanged: int
    early: int
    restated: list[Restatement]
    left_out: list[str]
    absent: list[str]

    def __str__(self) -> str:
        lines = [f"Fed {counted(self.new, 'new return', 'new returns')}; {figure(self.unchanged, 'count')} unchanged."]
        lines += [f"{each.name!r}: {each} Both versions are kept." for each in self.restated[:RESTATEMENTS_LISTED]]
        if more := self.restated[RESTATEMENTS_LISTED:]:
            lines.append(f"{figure(len(more), 'count')} more series were restated.")
        if self.early:
            lines.append(f"Left out, as from before the promotion: {counted(self.early, 'return', 'returns')}.")
        if self.left_out:
            lines.append(f"Left out, as not live: {listed(self.left_out)}.")
        if self.absent:
            lines.append(f"Live, but not in this feed: {listed(self.absent)}.")
        return "\n".join(lines)


@dataclass(frozen=True)
class Member:
    """A strategy that is live, by itself or in a portfolio."""

    label: str
    name: str
    asset: str
    live_from: datetime
    typical: float


def _members(promotions: Mapping[str, Promotion]) -> dict[str, Member]:
    """Each from the first date that any promotion needs it."""
    found: dict[str, Member] = {}
    for each in sorted(promotions.values(), key=lambda each: each.live_from):
        for (label, name), asset in zip(each.held.items(), each.assets or repeat(""), strict=False):
            found.setdefault(label, Member(label, name, asset, each.live_from, each.typical))
    return found


def feed(workspace: Workspace, name: str, returns: Any, options: Mapping[str, Any]) -> Fed:
    """Store what is new or restated, all of it or none."""
    sources: Sources = {role: options.get(role) for role in ROLES}
    with visit(workspace, name) as (database, study):
        if not (promotions := store.current(database, name)):
            raise InputError(f"Study {name!r} has no live strategy to feed. `nullsift promote` makes one live.")
        terms = next(iter(promotions.values()))
        found = {role: references.stored(database, study, role, terms.plan.label(role)) for role in ROLES}
    check_described(reading := under(terms.plan, reading_options(options)), terms.plan)
    _check_sources(terms.plan, sources)
    known = {key: member.asset for member in _members(promotions).values() for key in (member.name, member.label)}
    assets = Assets(terms.plan.benchmark_by, known, only_known=True) if terms.plan.benchmark_by else None

    def reader(given: Sources, options: ReadOptions) -> Iterator[Sweep]:
        own = assets if "benchmark" in given else None
        yield read(returns, options=options, joins=study.frequency, assets=own, **{"benchmark": "zero", **given})

    came = find_sources(reader, terms.plan, sources, reading, {role: known for role, known in found.items() if known})
    sweep = next(came.batches)
    calendar = sweep.returns.calendar
    common_clock([study.zoned, calendar.zoned], [f"Study {name!r}", "this feed"])

    with visit(workspace, name) as (database, _):
        members = _members(store.current(database, name))
        columns = _columns(sweep.returns.names, members, name)
        fed = [members[label] for label in columns]
        dates = store.fed_dates(database, study, calendar.dates)
        dates = dates[np.searchsorted(study.keys(dates), calendar.keys)]
        given = sweep.returns.values.T[list(columns.values())]
        early = (dates < np.array([each.live_from for each in fed], "datetime64[us]")[:, None]) & ~np.isnan(given)
        given[early] = np.nan
        if reading.get("units") is None and kind_of(reading) == "returns":
            _check_scale(fed, given)
        terms = terms.against(sorted({each.asset for each in fed if each.asset}))
        needed = np.tile(~np.isnan(given).all(axis=0), (len(terms.references), 1))
        for row, asset in enumerate(terms.assets):
            needed[row] = ~np.isnan(given[[each.asset == asset for each in fed]]).all(axis=0)
        series = [("strategy", each.label) for each in fed] + terms.references
        given = np.vstack([given, np.where(needed, _references(terms, sweep, "benchmark" in came.roles), np.nan)])
        stored = store.returns(database, name, series, dates)
        terms.fill_constants(stored[len(fed) :], calendar.periods_per_year)
        lacking = np.isnan(given[len(fed) :]) & np.isnan(stored[len(fed) :]) & needed
        _check_covered(terms, calendar, lacking, came.refusal)
        new = np.isnan(stored) & ~np.isnan(given)
        restated = np.array([differs(*pair) for pair in zip(stored, given, strict=True)])
        store.add_returns(database, name, series, dates, np.where(new | restated, given, np.nan), stored)

    used, own = set(columns.values()), slice(len(fed))
    outcome = Fed(
        new=int(new[own].sum()),
        unchanged=int((~np.isnan(given) & ~new & ~restated)[own].sum()),
        early=int(early.sum()),
        restated=[
            _restatement(name, series[row], calendar, restated[row], stored[row], given[row])
            for row in np.flatnonzero(restated.any(axis=1))
        ],
        left_out=[each for k, each in enumerate(sweep.returns.names) if k not in used],
        absent=[label for label in members if label not in columns],
    )
    log.info("%s\n%s", sweep.notes.returns, outcome)
    return outcome


def _check_sources(plan: Plan, sources: Sources) -> None:
    """A series may have moved, but the terms can't change."""
    benchmark, cash = sources["benchmark"], sources["cash"]
    if benchmark is not None and (benchmark_label(benchmark).lower() == "zero") != plan.against_zero:
        raise InputError(
            f"These strategies were promoted against {plan.benchmark!r}, and --benchmark can't change that."
        )
    if sources["factors"] is not None and plan.factors is None:
        raise InputError("These strategies were promoted without factors. Leave out --factors.")
    moved = plan.label("cash") and cash_source(cash) is not None
    if cash is not None and not moved and replace(plan, cash=cash_label(cash)) != plan:
        raise InputError(
            f"These strategies were promoted with --cash {plan.cash or 'left out'}, and a feed can't change that."
        )


def _references(terms: Promotion, sweep: Sweep, with_benchmark: bool) -> Floats:
    """A row for each of the promotion's. One that was not read is NaN, and what was fed before may still cover it."""
    rows, first = np.full((len(terms.references), len(sweep.benchmark)), np.nan), len(terms.benchmarks)
    if with_benchmark:
        rows[:first] = (
            sweep.benchmark.T[[sweep.assets.index(each) for each in terms.assets]] if terms.assets else sweep.benchmark
        )
    if sweep.factors is not None:
        if sweep.factors.shape[1] != terms.factors:
            raise InputError(
                f"--factors must have the {terms.factors} columns of {terms.plan.factors!r}, in their order."
            )
        rows[first : first + terms.factors] = sweep.factors.T
    if sweep.cash is not None:
        rows[-1] = sweep.cash
    return rows


def _columns(names: Sequence[str], members: dict[str, Member], study: str) -> dict[str, int]:
    """Each live strategy's column: by its label, or by the name it was added under if no other live one shares that."""
    places = {name: column for column, name in enumerate(names)}
    sharing = Counter(each.name for each in members.values())
    columns = {
        label: places[label] if label in places else places[each.name]
        for label, each in members.items()
        if label in places or (each.name in places and sharing[each.name] == 1)
    }
    if not columns:
        raise InputError(
            f"None of {listed(list(names))} is live in study {study!r}. Name the columns as its live strategies "
            f"are named: {listed(list(members))}."
        )
    return columns


def _check_covered(terms: Promotion, calendar: Calendar, lacking: np.ndarray, refusal: InputError | None) -> None:
    """`lacking` has a row for each of the references."""
    if lacking.any():
        row, column = np.argwhere(lacking)[0]
        role, label = terms.references[row]
        option, label = ("factors", str(terms.plan.factors)) if role == "factor" else (role, label)
        raise InputError(
            f"Study {terms.study!r} compares with {label!r}, which has no return for {calendar.label(column)}. "
            f"Nothing was fed. Give it with --{option}, or leave such periods out."
            + (f" Looking for it gave: {refusal}" if refusal else "")
        )


def _check_scale(fed: Sequence[Member], given: Floats) -> None:
    growth = np.abs(given) / np.array([each.typical for each in fed])[:, None]
    if (moves := growth[growth > 0]).size and (usual := float(np.median(moves))) > IMPLAUSIBLE_GROWTH:
        raise InputError(
            f"These returns are about {usual:,.0f} times the size of the strategies' history. If they are percentages, "
            "add --units percent. If they are right as decimals, add --units decimal."
        )


def _restatement(
    study: str, series: tuple[str, str], calendar: Calendar, where: np.ndarray, was: Floats, now: Floats
) -> Restatement:
    first = int(where.argmax())
    return Restatement(study, *series, int(where.sum()), calendar.label(first), float(was[first]), float(now[first]))
