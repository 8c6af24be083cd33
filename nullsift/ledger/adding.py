"""From what a user gives to a stored sweep. Everything is read before the store is locked."""

import pickle
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import chain, product
from os import PathLike
from tempfile import TemporaryFile
from typing import Any

import numpy as np

from nullsift.api.options import split_options
from nullsift.errors import InputError
from nullsift.inputs.benchmark import WAYS, benchmark_label, cash_label, cash_source, factors_label, unread_columns
from nullsift.inputs.compounding import spanned
from nullsift.inputs.options import ReadOptions
from nullsift.inputs.reading import read
from nullsift.inputs.spacing import check_joins
from nullsift.ledger import plans
from nullsift.ledger.matching import Failure
from nullsift.ledger.plans import PlanChange
from nullsift.ledger.sweeps import Added, IncomingSweep, add_sweep
from nullsift.panel import Calendar, Panel, Sweep, date_label
from nullsift.plan import ROLES, Plan, Role, read_plan
from nullsift.progress import log
from nullsift.store import references, studies
from nullsift.store.references import Reference
from nullsift.store.studies import StoredStudy
from nullsift.store.workspace import Workspace
from nullsift.validation.universe import checked_trials

# Gives a sweep's batches, from the source of each role and the options to read them with.
Reader = Callable[[Mapping[Role, Any], ReadOptions], Iterator[Sweep]]
REMEMBERED = ("benchmark_kind", "benchmark_units", "cash_kind", "cash_units")


@dataclass(frozen=True)
class Asked:
    """What a user named: the plan's settings, the benchmark, factors and cash as given, and how to read."""

    change: PlanChange
    sources: Mapping[Role, Any]
    reading: ReadOptions

    @classmethod
    def of(
        cls, benchmark: Any, plan: str | PathLike[str] | None, amend: str | None, options: dict[str, Any]
    ) -> "Asked":
        """Options outrank the plan's file."""
        named = (read_plan(plan) if plan else {}) | options | ({} if benchmark is None else {"benchmark": benchmark})
        benchmark, start = named.pop("benchmark", None), named.pop("holdout_from", None)
        planned, reading = split_options(named)
        settings: dict[str, Any] = dict(planned)
        sources: dict[Role, Any] = {}
        if start is not None:
            settings["holdout_from"] = start
        if benchmark is not None:
            sources["benchmark"], settings["benchmark"] = benchmark, benchmark_label(benchmark)
        if (factors := settings.pop("factors", None)) is not None:
            sources["factors"], settings["factors"] = factors, factors_label(factors)
        if (cash := settings.pop("cash", None)) is not None:
            settings["cash"] = cash_label(cash)
        if cash_source(cash) is not None:
            sources["cash"] = cash
        return cls(PlanChange(settings, amend), sources, reading)

    def check(self, study: StoredStudy | None) -> None:
        """Refuse a bad plan before any long read."""
        if study is None and "benchmark" not in self.sources:
            raise InputError(f"No benchmark was chosen, and the verdict depends on it. {WAYS}")
        self.change.plan(study)


def add(
    workspace: Workspace,
    name: str,
    reader: Reader,
    asked: Asked,
    *,
    trials: int | None = None,
    failures: Sequence[Failure] = (),
    note: str | None = None,
    reason: str | None = None,
) -> Added:
    study = studies.find(workspace, name)
    asked.check(study)
    change = amendment(workspace, study, asked, required=False) if study else asked.change
    stored = _stored(workspace, study, asked.change.plan(study)) if study else {}
    batches, roles, reading = _start(study, stored, reader, asked)
    calendars, kept, notes = [], 0, list[str]()
    series: dict[Role, Reference] = {}
    with ExitStack() as files:
        # Only the latest batch stays in memory. The file has no name, so a killed process leaves nothing.
        spool, latest = None, None
        for batch in batches:
            _check_calendar(name, batch.returns.calendar, stored)
            if latest is not None:
                workspace.root.mkdir(parents=True, exist_ok=True)
                spool = spool or files.enter_context(TemporaryFile(dir=workspace.root))
                pickle.dump(latest, spool, protocol=5)
            latest, kept = batch, kept + len(batch.returns.names)
            calendars.append(batch.returns.calendar)
            notes += [line for line in batch.notes if line not in notes]
            for role in roles:
                if part := Reference.of(batch, role, _remembered(reading)):
                    series[role] = series[role].then(part) if role in series else part
        tried = checked_trials(trials, kept + len(failures))

        def replay() -> Iterator[Sweep]:
            if spool:
                spool.seek(0)
                yield from (pickle.load(spool) for _ in calendars[1:])
            if latest:
                yield latest

        added = add_sweep(
            workspace, name, IncomingSweep(replay(), calendars, series, tried, failures, note, reason), change
        )
    if "benchmark" not in roles:
        notes = [line for line in notes if not line.startswith("Benchmark")] + ["Benchmark: as stored."]
    log.info("\n".join([*notes, str(added)]))
    return added


def _stored(workspace: Workspace, study: StoredStudy, plan: Plan) -> dict[Role, Reference]:
    """The study's benchmark, factors and cash, where this plan keeps them."""
    labels = {role: label for role in ROLES if (label := plan.label(role)) == study.plan.label(role)}
    with studies.visit(workspace, study.name) as (database, _):
        found = {role: references.stored(database, study, role, label) for role, label in labels.items() if label}
    return {role: known for role, known in found.items() if known}


def _check_calendar(study: str, calendar: Calendar, stored: Mapping[Role, Reference]) -> None:
    """A study has one benchmark return for each date, so a row that spans several would be set against too little."""
    if "benchmark" in stored:
        check_joins(f"Study {study!r}", calendar.dates, stored["benchmark"].dates)
    for role, known in stored.items():
        if len(skipped := spanned(calendar, known.dates[(np.abs(known.rows) > 0).any(axis=0)])):
            raise InputError(
                f"This sweep skips periods for which study {study!r} has stored its {role} (first "
                f"{date_label(skipped[0], calendar.period)}), so the return after each may span several. Add those "
                "rows, left empty where there was no observation, or start another study."
            )


def _start(
    study: StoredStudy | None, stored: Mapping[Role, Reference], reader: Reader, asked: Asked
) -> tuple[Iterator[Sweep], list[Role], ReadOptions]:
    """The batches, the roles that were read with them, and the options used.

    A series that the user left out is looked for where the plan says, since it may have gained periods.
    Where it is no longer there, the `stored` values serve.
    """
    reading, plan = asked.reading, asked.change.plan(study)
    choices = {role: [asked.sources.get(role)] for role in ROLES}
    for role in ROLES:
        if study and role not in asked.sources and (label := plan.label(role)):
            choices[role] = [label, None]
    kept: Panel | str = "zero"
    if (known := stored.get("benchmark")) and study and study.frequency and not plan.against_zero:
        kept = Panel(Calendar(known.dates, *study.frequency), [plan.benchmark], known.rows.T)
    for role, each in stored.items():
        if benchmark_label(choices[role][0]) == plan.label(role):
            reading = reading.or_else(each.options(role))

    refusals = []
    for sources in product(*choices.values()):
        given = {role: source for role, source in zip(ROLES, sources, strict=True) if source is not None}
        batches = reader({"benchmark": kept, **given}, reading)
        try:
            first = next(batches, None)
        except InputError as error:
            refusals.append(error)
            continue
        # A column of the benchmark or of cash that could not be read must not pass for a strategy.
        if first and unread_columns(plan, given).intersection(first.returns.names):
            raise refusals[0]
        return chain([first] if first else [], batches), list(given), reading
    raise refusals[-1]


def amendment(workspace: Workspace, study: StoredStudy, asked: Asked, *, required: bool) -> PlanChange:
    """The change, with the values of any new benchmark, factors or cash on all the study's dates.

    They are not `required` beside a sweep, one of whose columns may be the new benchmark.
    """
    if asked.change.reason is None or not asked.sources or study.frequency is None:
        return asked.change
    with studies.visit(workspace, study.name) as (database, _):
        calendar = Calendar(plans.dates(database, study), *study.frequency)
    if not len(calendar):
        return asked.change
    blank = Panel(calendar, ["(strategies)"], np.zeros((len(calendar), 1)))
    try:
        found = compared(blank, asked.sources, asked.reading)
    except InputError:
        if required:
            raise
        return asked.change
    if len(found.returns.calendar) < len(calendar):
        raise InputError(
            f"Study {study.name!r} has returns on days when the new benchmark does not trade, and stored returns "
            "can't be compounded afterwards. Add the sweeps to a new study with that benchmark."
        )
    parts = {role: Reference.of(found, role, _remembered(asked.reading)) for role in asked.sources}
    return replace(asked.change, series={role: part for role, part in parts.items() if part})


def compared(returns: Panel, sources: Mapping[Role, Any], reading: ReadOptions) -> Sweep:
    """Returns that were already read, with the `sources` read just as they would be beside them."""
    calendar = returns.calendar
    options = ReadOptions(date_format=reading.date_format, periods_per_year=calendar.periods_per_year)
    options = options.or_else(_remembered(reading))
    benchmark, factors, cash = sources.get("benchmark", "zero"), sources.get("factors"), sources.get("cash")
    return read(returns, benchmark, options, minimum=1, factors=factors, cash=cash, period=calendar.period)


def joining(study: StoredStudy | None) -> dict[str, Any]:
    """The reader's arguments for a later sweep, which may be as short as one new period."""
    if study is None or study.frequency is None:
        return {}
    return {"minimum": 1, "period": study.frequency[0], "periods_per_year": study.frequency[1]}


def checked_parameters(parameters: Mapping[str, Any]) -> dict[str, str | float]:
    """Numbers stay numbers, and anything else becomes text."""
    plain = {str(key): value.item() if isinstance(value, np.generic) else value for key, value in parameters.items()}
    return {
        key: value if type(value) in (int, float) and np.isfinite(float(value)) else str(value)
        for key, value in plain.items()
    }


def _remembered(reading: ReadOptions) -> dict[str, str]:
    return {option: value for option in REMEMBERED if (value := getattr(reading, option))}
