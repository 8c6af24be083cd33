"""From what a user gives to a stored sweep. Everything is read before the store is locked."""

import pickle
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from tempfile import TemporaryFile
from typing import Any

import numpy as np

from nullsift.errors import InputError
from nullsift.inputs.assets import Assets
from nullsift.inputs.attributes import Attributes
from nullsift.inputs.closures import are_holidays
from nullsift.inputs.compounding import spanned
from nullsift.inputs.options import reading_options
from nullsift.inputs.reading import read_batches
from nullsift.inputs.spacing import check_joins
from nullsift.ledger import mandates, plans
from nullsift.ledger.given import (
    Given,
    Reader,
    Sources,
    assets_of,
    beside,
    check_beatable,
    find_sources,
    remembered,
    under,
)
from nullsift.ledger.mandates import MandateChange
from nullsift.ledger.matching import Failure
from nullsift.ledger.plans import PlanChange
from nullsift.ledger.sweeps import Added, IncomingSweep, add_sweep
from nullsift.mandate import BY_SWEEP, Mandate
from nullsift.options import ReadOptions
from nullsift.panel import Calendar, Notes, Panel, Sweep, date_label
from nullsift.parameters import Parameters, check_known
from nullsift.plan import ROLES, Plan, Role, source_of
from nullsift.progress import log
from nullsift.store import references, studies
from nullsift.store.attributes import standing_trials
from nullsift.store.references import Reference
from nullsift.store.studies import StoredStudy
from nullsift.store.workspace import Workspace
from nullsift.validation.universe import checked_trials

AS_STORED = "Benchmark: as stored."


def add_returns(workspace: Workspace, name: str, returns: Any, given: Given, trials: int | None) -> Added:
    """A sweep from files or from a table."""
    study = studies.find(workspace, name)

    def reader(sources: Sources, reading: ReadOptions) -> Iterator[Sweep]:
        joins = study.frequency if study else None
        return read_batches(returns, options=reading, joins=joins, parameters=given.parameters, **sources)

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
    given = replace(given, reading=under(plan, given.reading))
    change = _amendment(workspace, study, given, required=False) if study else given.change
    stored = _stored(workspace, study, plan) if study else {}
    benchmark: Panel | str = "zero"
    if (known := stored.get("benchmark")) and study and study.frequency and not plan.against_zero:
        benchmark = Panel(
            Calendar(known.dates, *study.frequency, study.zoned), known.names or [plan.benchmark], known.rows.T
        )
    assets = assets_of(plan, _parameters(workspace, study, None) if study and plan.benchmark_by else None)
    book, reading = replace(study.mandate if study else Mandate(), **given.mandate).book, given.reading
    if study and book and given.book is None:
        with studies.visit(workspace, name) as (database, _):
            reading = reading_options(
                {**(last.options("book") if (last := references.book(database, study)) else {}), **reading}
            )

    def against_stored(sources: Sources, reading: ReadOptions) -> Iterator[Sweep]:
        return reader({"benchmark": benchmark, "assets": assets, **sources}, reading)

    found = find_sources(against_stored, plan, {**given.sources, "book": given.book}, reading, stored, book)
    calendars, kept, notes = [], 0, list[Notes]()
    series: dict[Role, Reference] = {}
    held, grouped = None, bool(study) or given.mandate.get("group_by") in (None, "", BY_SWEEP)
    with ExitStack() as files:
        # Only the latest batch stays in memory. The file has no name, so a killed process leaves nothing.
        spool, latest = None, None
        for batch in found.batches:
            _check_calendar(name, batch.returns.calendar, stored)
            check_beatable(plan, batch)
            if part := Reference.of(batch, "book", remembered(found.reading)):
                held = part.then(held)
            if not grouped:
                check_known("--group-by", given.mandate["group_by"], batch.parameters)
                grouped = True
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
            IncomingSweep(
                replay(),
                calendars,
                series,
                tried,
                failures,
                given.note,
                given.reason,
                MandateChange(given.mandate, given.parameters, held),
            ),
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
    """Change the plan or the mandate. Without a reason, the plan's settings must be those that it has already."""
    if (study := studies.find(workspace, name)) is None:
        raise workspace.lacks(name)
    plan, reads = given.plan(study), given.change.reason and given.sources
    if given.reading and not (
        reads or given.book is not None or (given.parameters and {*given.reading} == {"encoding"})
    ):
        option = min(given.reading).replace("_", "-")
        raise InputError(f"--{option} has no effect: only a series that comes with an amendment is read. Leave it out.")
    given = replace(given, reading=under(plan, given.reading))
    if given.change.reason is None:
        given.change.check_unchanged(study)
    change, book = _amendment(workspace, study, given, required=True), None
    if given.book is not None and (blank := _blank(workspace, study)):
        book = Reference.of(beside(blank, {"book": given.book}, given.reading), "book", remembered(given.reading))
    with studies.visit(workspace, name) as (database, study):
        mandates.settle(database, study, MandateChange(given.mandate, given.parameters, book))
        changed = change.reason is not None and plans.amend(database, study, change)
    if change.reason is not None:
        log.info("The plan of study %r %s.", name, "is amended" if changed else "already says so")


def _parameters(workspace: Workspace, study: StoredStudy, given: Attributes | None) -> Parameters:
    with studies.visit(workspace, study.name) as (database, _):
        return mandates.with_attributes(standing_trials(database, study), given)


def _blank(workspace: Workspace, study: StoredStudy) -> Panel | None:
    """Returns of zero on all the study's dates, for other series to be read beside."""
    if study.frequency is None:
        return None
    with studies.visit(workspace, study.name) as (database, _):
        calendar = Calendar(plans.dates(database, study), *study.frequency, study.zoned)
    return Panel(calendar, ["(strategies)"], np.zeros((len(calendar), 1))) if len(calendar) else None


def _amendment(workspace: Workspace, study: StoredStudy, given: Given, *, required: bool) -> PlanChange:
    """The change, with the values of any new benchmark, factors or cash on all the study's dates.

    They are not `required` beside a sweep, one of whose columns may be the new benchmark.
    """
    if given.change.reason is None or not given.sources or not (blank := _blank(workspace, study)):
        return given.change
    plan, calendar, assets = given.change.plan(study), blank.calendar, None
    if plan.benchmark_by and "benchmark" in given.sources:
        parameters = _parameters(workspace, study, given.parameters)
        Assets(plan.benchmark_by).columns(list(parameters), parameters)
        assets = assets_of(plan, parameters, only_known=True)
    try:
        found = beside(blank, {**given.sources, "assets": assets}, given.reading)
    except InputError:
        if required or assets:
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
                brought[role] = series[role].then(known if known.is_like(series[role]) else None)
    return replace(change, series=brought)
