"""From what a user gives to a change of a study's plan or mandate, with the series that it needs."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from nullsift.errors import InputError
from nullsift.inputs.assets import Assets
from nullsift.inputs.attributes import Attributes
from nullsift.inputs.closures import are_holidays
from nullsift.ledger import mandates, plans
from nullsift.ledger.given import (
    Given,
    assets_of,
    beside,
    remembered,
    under,
)
from nullsift.ledger.mandates import MandateChange
from nullsift.ledger.plans import PlanChange
from nullsift.panel import Calendar, Panel
from nullsift.parameters import Parameters
from nullsift.plan import ROLES, Plan, Role, source_of
from nullsift.progress import log
from nullsift.store import references, studies
from nullsift.store.attributes import standing_trials
from nullsift.store.references import Reference
from nullsift.store.studies import StoredStudy
from nullsift.store.workspace import Workspace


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
    change, book = amendment(workspace, study, given, required=True), None
    if given.book is not None and (blank := _blank(workspace, study)):
        book = Reference.of(beside(blank, {"book": given.book}, given.reading), "book", remembered(given.reading))
    with studies.visit(workspace, name) as (database, study):
        mandates.settle(database, study, MandateChange(given.mandate, given.parameters, book))
        changed = change.reason is not None and plans.amend(database, study, change)
    if change.reason is not None:
        log.info("The plan of study %r %s.", name, "is amended" if changed else "already says so")


def stored_parameters(workspace: Workspace, study: StoredStudy, given: Attributes | None) -> Parameters:
    with studies.visit(workspace, study.name) as (database, _):
        return mandates.with_attributes(standing_trials(database, study), given)


def _blank(workspace: Workspace, study: StoredStudy) -> Panel | None:
    """Returns of zero on all the study's dates, for other series to be read beside."""
    if study.frequency is None:
        return None
    with studies.visit(workspace, study.name) as (database, _):
        calendar = Calendar(plans.dates(database, study), *study.frequency, study.zoned)
    return Panel(calendar, ["(strategies)"], np.zeros((len(calendar), 1))) if len(calendar) else None


def amendment(workspace: Workspace, study: StoredStudy, given: Given, *, required: bool) -> PlanChange:
    """The change, with the values of any new benchmark, factors or cash on all the study's dates.

    They are not `required` beside a sweep, one of whose columns may be the new benchmark.
    """
    if given.change.reason is None or not given.sources or not (blank := _blank(workspace, study)):
        return given.change
    plan, calendar, assets = given.change.plan(study), blank.calendar, None
    if plan.benchmark_by and "benchmark" in given.sources:
        parameters = stored_parameters(workspace, study, given.parameters)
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


def with_own_columns(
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
