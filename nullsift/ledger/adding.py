"""From what a user gives to a stored sweep. Everything is read before the store is locked."""

import pickle
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from tempfile import TemporaryFile
from typing import Any

import numpy as np

from nullsift.errors import InputError
from nullsift.inputs.closures import are_holidays
from nullsift.inputs.compounding import spanned
from nullsift.inputs.reading import read_batches
from nullsift.inputs.spacing import check_joins
from nullsift.ledger import plans
from nullsift.ledger.given import Given, Reader, Sources, beside, find_sources, remembered
from nullsift.ledger.matching import Failure
from nullsift.ledger.plans import PlanChange
from nullsift.ledger.sweeps import Added, IncomingSweep, add_sweep
from nullsift.messages import listed
from nullsift.options import ReadOptions
from nullsift.panel import Calendar, Notes, Panel, Sweep, date_label
from nullsift.plan import ROLES, Plan, Role, source_of
from nullsift.progress import log
from nullsift.store import references, studies
from nullsift.store.references import Reference
from nullsift.store.studies import StoredStudy
from nullsift.store.workspace import Workspace
from nullsift.validation.universe import checked_trials

AS_STORED = "Benchmark: as stored."


def add_returns(
    workspace: Workspace,
    name: str,
    returns: Any,
    given: Given,
    trials: int | None,
    parameters: Mapping[str, Any] | None,
) -> Added:
    """A sweep from files or from a table."""
    study = studies.find(workspace, name)
    settings = {str(trial): checked_parameters(each) for trial, each in (parameters or {}).items()}

    def reader(sources: Sources, reading: ReadOptions) -> Iterator[Sweep]:
        used = not settings
        for batch in read_batches(returns, options=reading, joins=study.frequency if study else None, **sources):
            own = {trial: settings[trial] for trial in batch.returns.names if trial in settings}
            used |= bool(own)
            yield replace(batch, parameters={**batch.parameters, **own})
        if not used:
            raise InputError(f"`parameters` names none of the strategies: {listed(list(settings))}. Use their names.")

    return add(workspace, name, reader, given, trials)


def add(
    workspace: Workspace,
    name: str,
    reader: Reader,
    given: Given,
    trials: int | None = None,
    failures: Sequence[Failure] = (),
) -> Added:
    study = studies.find(workspace, name)
    plan = given.plan(study)
    change = _amendment(workspace, study, given, required=False) if study else given.change
    stored = _stored(workspace, study, plan) if study else {}
    benchmark: Panel | str = "zero"
    if (known := stored.get("benchmark")) and study and study.frequency and not plan.against_zero:
        benchmark = Panel(Calendar(known.dates, *study.frequency, study.zoned), [plan.benchmark], known.rows.T)

    def against_stored(sources: Sources, reading: ReadOptions) -> Iterator[Sweep]:
        return reader({"benchmark": benchmark, **sources}, reading)

    found = find_sources(against_stored, plan, given.sources, given.reading, stored)
    calendars, kept, notes = [], 0, list[Notes]()
    series: dict[Role, Reference] = {}
    with ExitStack() as files:
        # Only the latest batch stays in memory. The file has no name, so a killed process leaves nothing.
        spool, latest = None, None
        for batch in found.batches:
            _check_calendar(name, batch.returns.calendar, stored)
            if latest is not None:
                workspace.root.mkdir(parents=True, exist_ok=True)
                spool = spool or files.enter_context(TemporaryFile(dir=workspace.root))
                pickle.dump(latest, spool, protocol=5)
            latest, kept = batch, kept + len(batch.returns.names)
            calendars.append(batch.returns.calendar)
            notes.append(batch.notes if "benchmark" in found.roles else replace(batch.notes, compared=AS_STORED))
            for role in ROLES:
                if role in found.roles and (part := Reference.of(batch, role, remembered(found.reading))):
                    series[role] = series[role].then(part) if role in series else part
        tried = checked_trials(trials, kept + len(failures))
        if study and change.reason is not None:
            change = _with_own_columns(workspace, study, plan, change, series)

        def replay() -> Iterator[Sweep]:
            if spool:
                spool.seek(0)
                yield from (pickle.load(spool) for _ in calendars[1:])
            if latest:
                yield latest

        added = add_sweep(
            workspace,
            name,
            IncomingSweep(replay(), calendars, series, tried, failures, given.note, given.reason),
            change,
        )
    lines = dict.fromkeys(line for each in notes for line in vars(each).values() if line)
    log.info("\n".join([*lines, str(added)]))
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


def amend(workspace: Workspace, name: str, given: Given) -> None:
    """Without a reason, the settings must be those of the plan already."""
    if (study := studies.find(workspace, name)) is None:
        raise workspace.lacks(name)
    given.plan(study)
    if given.reading and not (given.change.reason and given.sources):
        option = min(given.reading).replace("_", "-")
        raise InputError(f"--{option} has no effect: only a series that comes with an amendment is read. Leave it out.")
    if given.change.reason is None:
        given.change.check_unchanged(study)
        return
    changed = plans.amend(workspace, name, _amendment(workspace, study, given, required=True))
    log.info("The plan of study %r %s.", name, "is amended" if changed else "already says so")


def _amendment(workspace: Workspace, study: StoredStudy, given: Given, *, required: bool) -> PlanChange:
    """The change, with the values of any new benchmark, factors or cash on all the study's dates.

    They are not `required` beside a sweep, one of whose columns may be the new benchmark.
    """
    if given.change.reason is None or not given.sources or study.frequency is None:
        return given.change
    with studies.visit(workspace, study.name) as (database, _):
        calendar = Calendar(plans.dates(database, study), *study.frequency, study.zoned)
    if not len(calendar):
        return given.change
    blank = Panel(calendar, ["(strategies)"], np.zeros((len(calendar), 1)))
    try:
        found = beside(blank, given.sources, given.reading)
    except InputError:
        if required:
            raise
        return given.change
    closed = np.setdiff1d(calendar.dates, found.returns.calendar.dates)
    if not are_holidays(len(closed), len(calendar)):
        raise InputError(
            f"Study {study.name!r} has returns on days when the new benchmark does not trade, and stored returns "
            "can't be compounded afterwards. Add the sweeps to a new study with that benchmark."
        )
    parts = {role: Reference.of(found, role, remembered(given.reading)) for role in ROLES if role in given.sources}
    # The return after a holiday spans it, and the stored ones do not, so neither period is tested.
    spans = np.isin(np.arange(len(found.returns.calendar)), np.searchsorted(found.returns.calendar.dates, closed))
    series = {role: replace(part, rows=np.where(spans, np.nan, part.rows)) for role, part in parts.items() if part}
    return replace(given.change, series=series)


def _with_own_columns(
    workspace: Workspace, study: StoredStudy, plan: Plan, change: PlanChange, series: Mapping[Role, Reference]
) -> PlanChange:
    """An amendment whose series came inside the sweep. Values stored from the same source fill its other dates."""
    brought = dict(change.series)
    with studies.visit(workspace, study.name) as (database, _):
        for role in series.keys() & change.settings.keys() - brought.keys():
            fixed = study.plan.label(role)
            label = fixed if fixed and source_of(fixed) == plan.label(role) else plan.label(role)
            if known := references.stored(database, study, role, label):
                brought[role] = series[role].then(known if len(known.rows) == len(series[role].rows) else None)
    return replace(change, series=brought)


def checked_parameters(parameters: Mapping[str, Any]) -> dict[str, str | float]:
    """Numbers stay numbers, and anything else becomes text."""
    plain = {str(key): value.item() if isinstance(value, np.generic) else value for key, value in parameters.items()}
    return {
        key: value if type(value) in (int, float) and np.isfinite(float(value)) else str(value)
        for key, value in plain.items()
    }
