"""Adding a sweep to a study, whole or not at all."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from nullsift.errors import InputError
from nullsift.figures import counted
from nullsift.inputs.calendars import common_clock
from nullsift.ledger import mandates, plans
from nullsift.ledger.mandates import MandateChange
from nullsift.ledger.matching import Failure, Matcher
from nullsift.ledger.plans import PlanChange
from nullsift.ledger.spool import Digested
from nullsift.panel import Calendar, union_of_dates
from nullsift.plan import ROLES, Role
from nullsift.store import references, studies
from nullsift.store.database import Database, transaction
from nullsift.store.references import Reference
from nullsift.store.studies import StoredPlan, StoredStudy
from nullsift.store.workspace import Workspace


@dataclass(frozen=True)
class IncomingSweep:
    """A sweep that has been read. `tried` counts its series, its failures and whatever it did not keep.

    `series` has the benchmark, factors and cash where they were read; otherwise the stored ones must do.
    """

    batches: Iterable[Digested]
    calendars: Sequence[Calendar]
    series: Mapping[Role, Reference]
    tried: int
    failures: Sequence[Failure] = ()
    note: str | None = None
    reason: str | None = None
    mandate: MandateChange = field(default_factory=MandateChange)


@dataclass(frozen=True)
class Added:
    """What a sweep brought. `sweep` is its number in the study, and None where it changed nothing.

    `repeated` series were stored already, and `retracted` ones match a retracted trial, which stays out.
    `revised` trials had stored returns replaced, as had `corrected` values of the benchmark, factors or cash.
    `renamed` are the labels of new trials whose names were taken. `trials` is the study's m afterwards.
    """

    study: str
    sweep: int | None
    new: int
    extended: int
    revised: int
    corrected: int
    repeated: int
    retracted: int
    unkept: int
    failed: int
    trials: int
    renamed: list[str] = field(repr=False)

    def __str__(self) -> str:
        counts = {
            "new": self.new,
            "extended": self.extended,
            "revised": self.revised,
            "already stored": self.repeated,
            "retracted before and still left out": self.retracted,
            "tried but not kept": self.unkept,
            "failed": self.failed,
        }
        parts = ", ".join(f"{number:,} {what}" for what, number in counts.items() if number)
        opening = f"Sweep {self.sweep}" if self.sweep else "Nothing was added"
        text = f"{opening}: {parts}. Study {self.study!r} counts {counted(self.trials, 'trial', 'trials')}."
        if self.corrected:
            text += f" It corrects {counted(self.corrected, 'value', 'values')} of the benchmark, factors or cash."
        if self.renamed:
            text += (
                f" {counted(len(self.renamed), 'name was', 'names were')} taken by other returns, which still count;"
                f" the new trials are numbered, as in {self.renamed[0]!r}."
            )
        return text


def add_sweep(workspace: Workspace, name: str, incoming: IncomingSweep, change: PlanChange) -> Added:
    """Store what is new in a sweep. The first creates the study and fixes its plan."""
    if incoming.calendars and not workspace.database.exists():
        _check_first(name, change, incoming.calendars)
    with transaction(workspace) as database:
        study = _with_frequency(database, plans.settle(database, name, change), incoming.calendars)
        own = union_of_dates([calendar.dates for calendar in incoming.calendars], study.period)
        try:
            plans.check_workable(study, own)
        except InputError:
            # Only then are the stored dates worth reading.
            plans.check_workable(study, union_of_dates([plans.dates(database, study), own], study.period))
        series, gained, corrected = _series(database, study, incoming, change) if len(own) else ({}, False, 0)

        matcher = Matcher(database, study, database.value("studies/next_revision"))
        for batch, given in incoming.batches:
            matcher.take(batch, given, series.get("benchmark"))
        matcher.take_failures(incoming.failures)
        unkept, tops_up = _unkept(study, matcher, incoming.tried)
        counts = {"new": matcher.new, "extended": matcher.extended, "unkept": unkept, "failed": matcher.failed}
        counts |= {"revised": matcher.revised, "corrected": corrected}

        number = None
        if any(counts.values()) or (gained and matcher.repeated):
            number, revision = len(study.sweeps) + 1, studies.revise(database, name, "sweep")
            described = {"tops_up": tops_up, "note": incoming.note, "reason": incoming.reason}
            database.rows("sweeps/add", None, revision=revision, number=number, **counts, **described)
            for role, whole in series.items():
                # Each sweep keeps its own copy, so that retracting another takes nothing from it.
                copy = replace(whole, dates=own, rows=whole.on(own))
                complete = copy.observations == whole.observations and len(own) == len(whole.dates)
                references.save(database, revision, role, getattr(study.plan, role), copy, complete=complete)
        mandates.settle(database, study, incoming.mandate, matcher.met)
    return Added(
        name,
        number,
        repeated=matcher.repeated,
        retracted=matcher.retracted,
        trials=sum(sweep.tried for sweep in study.sweeps) + matcher.new + unkept + matcher.failed,
        renamed=matcher.renamed,
        **counts,
    )


def _check_first(name: str, change: PlanChange, calendars: Sequence[Calendar]) -> None:
    """A refused first sweep must not leave an empty workspace behind."""
    frequency = (calendars[0].period, calendars[0].periods_per_year)
    draft = StoredStudy(name, 0, frequency, [StoredPlan(0, "", None, change.plan(None))], [])
    plans.check_workable(draft, union_of_dates([calendar.dates for calendar in calendars], draft.period))


def _with_frequency(database: Database, study: StoredStudy, calendars: Sequence[Calendar]) -> StoredStudy:
    for calendar in calendars:
        if study.frequency is None:
            period, rate = calendar.period, calendar.periods_per_year
            study = replace(study, frequency=(period, rate), zoned=calendar.zoned)
            database.rows(
                "studies/set_frequency", study=study.name, period=period, periods_per_year=rate, zoned=study.zoned
            )
        if calendar.period != study.period:
            raise InputError(
                f"Study {study.name!r} is {study.period}, and this sweep {calendar.period}. Start another study."
            )
        common_clock([study.zoned, calendar.zoned], [f"Study {study.name!r}", "this sweep"])
    return study


def _series(
    database: Database, study: StoredStudy, incoming: IncomingSweep, change: PlanChange
) -> tuple[dict[Role, Reference], bool, int]:
    """The benchmark, factors and cash with what the sweep brings, whether it adds values, and how many it corrects."""
    series, gained, corrected = {}, False, 0
    for role in ROLES:
        if (label := study.plan.label(role)) is None:
            continue
        known, given = references.stored(database, study, role, label), incoming.series.get(role)
        if given:
            asked = label if change.reason else change.settings.get(role, label)
            references.check_agrees(study, role, asked, known, given)
            if known is None and not np.isin(study.keys(plans.dates(database, study)), study.keys(given.dates)).all():
                raise InputError(
                    f"--{role} {label!r} has only this sweep's dates, and earlier trials of study {study.name!r} "
                    "have others. Give it as a file that covers them all."
                )
            series[role] = known.revised(given) if known else given
            corrected += known.changes(given) if known else 0
            gained |= series[role].observations > (known.observations if known else 0)
        else:
            series[role] = _covering(study, role, known, incoming.calendars)
    return series, gained, corrected


def _covering(study: StoredStudy, role: Role, known: Reference | None, calendars: Sequence[Calendar]) -> Reference:
    stored = study.keys(known.dates) if known else np.empty(0, np.int64)
    for calendar in calendars:
        if len(lacking := np.flatnonzero(~np.isin(calendar.keys, stored))):
            raise InputError(
                f"Study {study.name!r} has no stored {role} for {len(lacking):,} of this sweep's periods (first "
                f"{calendar.label(int(lacking[0]))}), and {getattr(study.plan, role)!r} could not be read. "
                f"Give --{role} with a series that covers them and some of the stored ones."
            )
    assert known is not None
    return known


def _unkept(study: StoredStudy, matcher: Matcher, tried: int) -> tuple[int, int | None]:
    """The declared trials that are not counted yet, and the sweep that they top up.

    A sweep that begins no trial is an earlier search again, so what that search declared is not declared twice.
    """
    given = matcher.new + matcher.extended + matcher.revised + matcher.repeated + matcher.retracted + matcher.failed
    if matcher.new or matcher.failed or not matcher.origins:
        return tried - given, None
    before = sum(sweep.tried for sweep in study.sweeps if matcher.origins & {sweep.revision, sweep.tops_up})
    unkept = max(tried - max(before, given), 0)
    return unkept, max(matcher.origins) if unkept else None
