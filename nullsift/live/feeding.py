"""Live returns, checked against what was fed before and stored, each series on its own dates."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import reduce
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
from nullsift.inputs.slips import check_has_come, end_of_present
from nullsift.ledger.given import Found, Sources, check_described, find_sources, under
from nullsift.live import guards, store
from nullsift.live.changes import Restatement
from nullsift.live.records import Promotion, Series
from nullsift.messages import listed
from nullsift.options import ReadOptions
from nullsift.panel import Calendar, Floats, Mask, Sweep, coalesce, reindexed
from nullsift.plan import ROLES, Plan
from nullsift.progress import log
from nullsift.store import references
from nullsift.store.database import Database
from nullsift.store.series import differs
from nullsift.store.studies import StoredStudy, visit
from nullsift.store.workspace import Workspace

RESTATEMENTS_LISTED = 10
LEVELS = ("equity", "cumulative")


@dataclass(frozen=True)
class Fed:
    """How many of the strategies' returns were `new`, `unchanged`, or too `early` to be live.

    `left_out` has the columns that are not live, and `absent` the live strategies that had no column. `waiting`
    periods are later than the last return of the benchmark, factors or cash, and count once those are fed. `feed` is
    the number by which to undo it, or None if it stored nothing.
    """

    new: int
    unchanged: int
    early: int
    restated: list[Restatement]
    left_out: list[str]
    absent: list[str]
    waiting: int
    feed: int | None

    def __str__(self) -> str:
        number = f", as feed {self.feed}" if self.feed else ""
        new, unchanged = counted(self.new, "new return", "new returns"), figure(self.unchanged, "count")
        lines = [f"Fed {new}{number}; {unchanged} unchanged."]
        lines += [f"{each.name!r}: {each} Both versions are kept." for each in self.restated[:RESTATEMENTS_LISTED]]
        if more := self.restated[RESTATEMENTS_LISTED:]:
            lines.append(f"{figure(len(more), 'count')} more series were restated.")
        if self.waiting:
            waits = counted(self.waiting, "period waits", "periods wait")
            lines.append(f"{waits} for the benchmark, factors or cash, and will count once those are fed.")
        if self.early:
            lines.append(f"Left out, as from before the promotion: {counted(self.early, 'return', 'returns')}.")
        if self.left_out:
            lines.append(f"Left out, as not live: {listed(self.left_out)}.")
        if self.absent:
            lines.append(f"Live, but not in this feed: {listed(self.absent)}.")
        return "\n".join(lines)


@dataclass(frozen=True)
class Member:
    """A strategy that is live, by itself or in a portfolio. `names` end with its present one."""

    label: str
    given_name: str
    names: list[str]
    asset: str
    live_from: datetime
    typical: float


def _members(promotions: Mapping[str, Promotion]) -> list[Member]:
    """Each from the first date that any promotion needs it."""
    found: dict[str, Member] = {}
    for each in sorted(promotions.values(), key=lambda each: each.live_from):
        for (label, name), asset in zip(each.held.items(), each.assets or repeat(""), strict=False):
            found.setdefault(label, Member(label, name, each.names_of(label), asset, each.live_from, each.typical))
    return list(found.values())


def feed(workspace: Workspace, name: str, returns: Any, options: Mapping[str, Any]) -> Fed:
    """Store what is new or restated, all of it or none."""
    came = _read(workspace, name, returns, options)
    sweep = next(came.batches)
    with visit(workspace, name) as (database, study):
        outcome = _store(database, study, sweep, came)
    log.info("%s\n%s", sweep.notes.returns, outcome)
    return outcome


def _live(database: Database, study: str) -> dict[str, Promotion]:
    if not (promotions := store.current(database, study)):
        raise InputError(f"Study {study!r} has no live strategy to feed. `nullsift promote` makes one live.")
    return promotions


def _read(workspace: Workspace, name: str, returns: Any, options: Mapping[str, Any]) -> Found:
    sources: Sources = {role: options.get(role) for role in ROLES}
    with visit(workspace, name) as (database, study):
        plan = next(iter((promotions := _live(database, name)).values())).plan
        found = {role: references.stored(database, study, role, plan.label(role)) for role in ROLES}
        fed = store.fed_dates(database, study)
    check_described(reading := under(plan, reading_options(options)), plan)
    _check_sources(plan, sources)
    known = {key: member.asset for member in _members(promotions) for key in (member.given_name, *member.names)}
    assets = Assets(plan.benchmark_by, known, only_known=True) if plan.benchmark_by else None

    def reader(given: Sources, options: ReadOptions) -> Iterator[Sweep]:
        own, given = assets if "benchmark" in given else None, {"benchmark": "zero", **given}
        yield read(returns, options=options, joins=study.frequency, fed=fed, assets=own, **given)

    return find_sources(reader, plan, sources, reading, {role: known for role, known in found.items() if known})


def _store(database: Database, study: StoredStudy, sweep: Sweep, came: Found) -> Fed:
    members = _members(promotions := _live(database, study.name))
    columns = _columns(sweep.returns.names, members)
    fed = [each for each in members if each.label in columns]
    if sweep.returns.names and not fed:
        raise InputError(
            f"None of {listed(list(sweep.returns.names))} is live in study {study.name!r}. Name the columns as its "
            f"live strategies are named: {listed([each.names[-1] for each in members])}."
        )
    terms = next(iter(promotions.values())).against(sorted({each.asset for each in fed if each.asset}))
    calendar = replace(sweep.returns.calendar, dates=store.fed_dates(database, study, sweep.returns.calendar.dates))
    series, own = [("strategy", each.label) for each in fed] + terms.references, slice(len(fed))

    rows = [reduce(coalesce, sweep.returns.values.T[columns[each.label]]) for each in fed]
    given = np.vstack([*rows, _references(terms, sweep, "benchmark" in came.roles)])
    given = reindexed(given, sweep.returns.calendar.keys, calendar.keys)
    starts = [each.live_from for each in fed] + [members[0].live_from] * len(terms.references)
    early = (calendar.dates < np.array(starts, "datetime64[us]")[:, None]) & ~np.isnan(given)
    given[early] = np.nan
    check_has_come(replace(calendar, dates=calendar.dates[~np.isnan(given[own]).all(axis=0)]), "This feed")
    given[:, calendar.dates >= np.datetime64(end_of_present(calendar.period))] = np.nan

    stored = store.returns(database, study.name, series, calendar.dates)
    terms.fill_constants(stored[len(fed) :], calendar.periods_per_year)
    new = np.isnan(stored) & ~np.isnan(given)
    restated = np.array([differs(*pair) for pair in zip(stored, given, strict=True)])
    fresh, names = np.where(new | restated, given, np.nan), [*(each.names[-1] for each in fed), *_names(terms)]
    _check_clock(database, study, calendar, came.reading, names[own], stored[own], fresh[own])
    _check_values(came.reading, calendar, fed, names, stored, given)
    waiting = _waiting(terms, fed, calendar, came, given, coalesce(given, stored))
    # A feed keeps what its returns are compared with, so that it still stands if an earlier one is undone.
    brought = ~np.isnan(fresh[own]).all(axis=0)
    fresh[len(fed) :, brought] = given[len(fed) :, brought]
    number = store.add_returns(database, study.name, series, calendar, fresh, np.where(restated, stored, np.nan))

    used = {column for each in columns.values() for column in each}
    return Fed(
        new=int(new[own].sum()),
        unchanged=int((~np.isnan(given) & np.isnan(fresh))[own].sum()),
        early=int(early[own].sum()),
        restated=[
            _restatement(study.name, (series[row][0], names[row]), calendar, restated[row], stored[row], given[row])
            for row in np.flatnonzero(restated.any(axis=1))
        ],
        left_out=[each for k, each in enumerate(sweep.returns.names) if k not in used],
        absent=[each.names[-1] for each in members if each.label not in columns],
        waiting=waiting,
        feed=number,
    )


def _names(terms: Promotion) -> list[str]:
    return [name for _, name in terms.references]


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
    if with_benchmark and not terms.plan.against_zero:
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


def _columns(names: Sequence[str], members: Sequence[Member]) -> dict[str, list[int]]:
    """Each live strategy's columns, that of its newest name first.

    With none, it is also found under the name that it was added under, if no other live one shares that.
    """
    places = {name: column for column, name in enumerate(names)}
    sharing, found = Counter(each.given_name for each in members), {}
    for each in members:
        own = [name for name in each.names[::-1] if name in places]
        if own := own or [each.given_name] * (each.given_name in places and sharing[each.given_name] == 1):
            found[each.label] = [places[name] for name in own]
    return found


def _check_clock(
    database: Database,
    study: StoredStudy,
    calendar: Calendar,
    reading: ReadOptions,
    names: Sequence[str],
    stored: Floats,
    fresh: Floats,
) -> None:
    earlier = database.value("feeds/zoned", study=study.name)
    common_clock([study.zoned, earlier, calendar.zoned], [f"Study {study.name!r}", "An earlier feed", "this feed"])
    if reading.get("shift") is None:
        guards.check_not_moved(names, calendar.dates, stored, fresh)
        if calendar.period == "intraday" and len(bars := calendar.dates[~np.isnan(fresh).all(axis=0)]):
            usual = database.table("returns/times_of_day", study=study.name)["date"].to_numpy()
            guards.check_hours(bars, np.r_[usual, calendar.dates[~np.isnan(stored).all(axis=0)]])


def _check_values(
    reading: ReadOptions, calendar: Calendar, fed: Sequence[Member], names: list[str], stored: Floats, given: Floats
) -> None:
    own, benchmark = slice(len(fed)), slice(len(fed), len(fed) + 1)
    if reading.get("units") is None and kind_of(reading) == "returns":
        guards.check_scale(np.array([each.typical for each in fed]), given[own])
    for rows, kind in ((own, kind_of(reading)), (benchmark, reading.get("benchmark_kind"))):
        if kind in LEVELS:
            guards.check_levels(names[rows], calendar, stored[rows], given[rows])


def _waiting(
    terms: Promotion, fed: Sequence[Member], calendar: Calendar, came: Found, given: Floats, known: Floats
) -> int:
    """The periods that are later than some reference's last return. One that is not there at all is not late."""
    waiting = np.zeros(len(calendar), bool)
    for row, ((role, label), returns) in enumerate(zip(terms.references, known[len(fed) :], strict=True)):
        needing = [k for k, each in enumerate(fed) if row >= len(terms.assets) or each.asset == terms.assets[row]]
        lacking: Mask = np.isnan(returns) & ~np.isnan(given[needing]).all(axis=0)
        option, label = ("factors", str(terms.plan.factors)) if role == "factor" else (role, label)
        if lacking.any() and option not in came.roles:
            raise InputError(
                f"Study {terms.study!r} compares with {label!r}, which has no return for "
                f"{calendar.label(int(lacking.argmax()))}. Nothing was fed. Give it with --{option}, or if it is late, "
                "leave its cells blank." + (f" Looking for it gave: {came.refusal}" if came.refusal else "")
            )
        waiting |= lacking & np.logical_and.accumulate(np.isnan(returns[::-1]))[::-1]
    return int(waiting.sum())


def _restatement(study: str, series: Series, calendar: Calendar, where: Mask, was: Floats, now: Floats) -> Restatement:
    first = int(where.argmax())
    return Restatement(study, *series, int(where.sum()), calendar.label(first), float(was[first]), float(now[first]))
