"""From what a user gives to a stored sweep. Everything is read before the store is locked."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any

import numpy as np

from nullsift.errors import InputError
from nullsift.inputs.compounding import spanned
from nullsift.inputs.options import reading_options
from nullsift.inputs.reading import read_batches
from nullsift.inputs.slips import check_no_leap
from nullsift.inputs.spacing import check_joins
from nullsift.ledger.amending import amendment, stored_parameters, with_own_columns
from nullsift.ledger.given import (
    Given,
    Reader,
    Sources,
    assets_of,
    check_beatable,
    find_sources,
    remembered,
    under,
)
from nullsift.ledger.mandates import MandateChange
from nullsift.ledger.matching import Failure
from nullsift.ledger.spool import Spool
from nullsift.ledger.sweeps import Added, IncomingSweep, add_sweep
from nullsift.mandate import BY_SWEEP, Mandate
from nullsift.options import ReadOptions
from nullsift.panel import Calendar, Notes, Panel, Sweep, date_label
from nullsift.parameters import check_known
from nullsift.plan import IN_PYTHON, ROLES, Plan, Role
from nullsift.progress import log
from nullsift.store import references, studies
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
    change = amendment(workspace, study, given, required=False) if study else given.change
    stored = _stored(workspace, study, plan) if study else {}
    benchmark: Panel | str = "zero"
    if (known := stored.get("benchmark")) and study and study.frequency and not plan.against_zero:
        benchmark = Panel(
            Calendar(known.dates, *study.frequency, study.zoned), known.names or [plan.benchmark], known.rows.T
        )
    assets = assets_of(plan, stored_parameters(workspace, study, None) if study and plan.benchmark_by else None)
    book, reading = _book(workspace, study, given)

    def against_stored(sources: Sources, reading: ReadOptions) -> Iterator[Sweep]:
        return reader({"benchmark": benchmark, "assets": assets, **sources}, reading)

    found = find_sources(against_stored, plan, {**given.sources, "book": given.book}, reading, stored, book)
    calendars, kept, notes = [], 0, list[Notes]()
    series: dict[Role, Reference] = {}
    held, grouped = None, bool(study) or given.mandate.get("group_by") in (None, "", BY_SWEEP)
    with closing(Spool(workspace.root)) as spool:
        for batch in found.batches:
            _check_calendar(name, batch.returns.calendar, stored)
            check_no_leap(batch.returns.calendar, [each.dates for each in stored.values()])
            check_beatable(plan, batch)
            if part := Reference.of(batch, "book", remembered(found.reading)):
                held = part.then(held)
            if not grouped:
                check_known("--group-by", given.mandate["group_by"], batch.parameters)
                grouped = True
            spool.put(batch)
            kept += len(batch.returns.names)
            calendars.append(batch.returns.calendar)
            notes.append(batch.notes if "benchmark" in found.roles else replace(batch.notes, compared=AS_STORED))
            for role in ROLES:
                if role in found.roles and (part := Reference.of(batch, role, remembered(found.reading))):
                    series[role] = series[role].then(part) if role in series else part
        tried = checked_trials(trials, kept + len(failures))
        if study and change.reason is not None:
            change = with_own_columns(workspace, study, plan, change, series)
        added = add_sweep(
            workspace,
            name,
            IncomingSweep(
                spool.replay(),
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


def _book(workspace: Workspace, study: StoredStudy | None, given: Given) -> tuple[str | None, ReadOptions]:
    """The label of the book to read beside a sweep, and the options with those that a stored one was read with."""
    label = replace(study.mandate if study else Mandate(), **given.mandate).book
    if study is None or label is None or given.book is not None:
        return label, given.reading
    if IN_PYTHON.fullmatch(label):
        return None, given.reading
    with studies.visit(workspace, study.name) as (database, _):
        last = references.book(database, study)
    return label, reading_options({**(last.options("book") if last else {}), **given.reading})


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
