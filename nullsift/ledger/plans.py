"""Fixing a study's plan, and amending it."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from nullsift.errors import InputError
from nullsift.panel import Dates, union_of_dates
from nullsift.plan import ROLES, Plan, Role, amended_label
from nullsift.stats.profile import MIN_PERIODS
from nullsift.stats.superiority import check_block_length
from nullsift.store import references, studies, trial_returns
from nullsift.store.database import Database
from nullsift.store.references import Reference
from nullsift.store.studies import StoredStudy

VALUES = {None: "returns", "loss": "losses", "score": "scores"}


@dataclass(frozen=True)
class PlanChange:
    """The settings that a user named. With a `reason` they amend the plan, and without one they must match it.

    `series` has the values of a benchmark, factors or cash that an amendment brings, on the study's dates.
    """

    settings: Mapping[str, Any]
    reason: str | None = None
    series: Mapping[Role, Reference] = field(default_factory=dict)

    def plan(self, study: StoredStudy | None) -> Plan:
        """The plan that would be in force, or a refusal."""
        if study is None:
            if self.reason is not None:
                raise InputError("--amend changes the plan of a study that exists. Leave it out to start one.")
            return Plan(**self.settings)
        settings = dict(self.settings)
        if settings.get("measure", "alpha") != "alpha":
            settings.setdefault("factors", None)
        if "benchmark" in settings and settings["benchmark"].lower() == "zero":
            settings.setdefault("benchmark_by", None)
        asked = replace(study.plan, **settings)
        if asked.metric != study.plan.metric:
            raise InputError(
                f"Study {study.name!r} holds {VALUES[study.plan.metric]}, and can't hold {VALUES[asked.metric]} too. "
                "Start another study."
            )
        if asked.benchmark_by != study.plan.benchmark_by and self.reason is not None and "benchmark" not in settings:
            raise InputError("A change of --benchmark-by needs the series to go with it. Give --benchmark too.")
        if asked.holdout_from != study.plan.holdout_from:
            raise InputError(
                f"Study {study.name!r} fixed --holdout-from at {study.plan.holdout_from or 'none'}, and no amendment "
                "can move it: sealed returns would be opened, or seen ones called sealed. Leave it out."
            )
        if self.reason is not None:
            checked_reason(self.reason, "An amendment")
            return asked
        # A series under another label is judged by its values, once they are read.
        relabelled = {role: label for role in ROLES if (label := study.plan.label(role)) and asked.label(role)}
        _check_same(study, asdict(asked) | relabelled)
        return study.plan

    def check_unchanged(self, study: StoredStudy) -> None:
        """Where no series is read, labels must match too."""
        _check_same(study, asdict(replace(study.plan, **self.settings)))


def _check_same(study: StoredStudy, asked: Mapping[str, Any]) -> None:
    for name, fixed in asdict(study.plan).items():
        if asked[name] != fixed:
            raise InputError(
                f"Study {study.name!r} fixed --{name.replace('_', '-')} at {'its default' if fixed is None else fixed}."
                ' Leave it out, or change the plan with --amend "reason".'
            )


def settle(database: Database, name: str, change: PlanChange) -> StoredStudy:
    """The study, created or amended as the change asks."""
    study = studies.load(database, name)
    plan = change.plan(study)
    if study is None:
        studies.create(database, name)
    else:
        plan = _relabelled(database, study, plan, change)
        if plan == study.plan:
            return study
    revision = studies.revise(database, name, "plan")
    database.rows("plans/add", revision=revision, settings=json.dumps(asdict(plan)), reason=change.reason)
    for role, series in change.series.items():
        references.save(database, revision, role, getattr(plan, role), series)
    settled = studies.load(database, name)
    assert settled is not None
    return settled


def _relabelled(database: Database, study: StoredStudy, plan: Plan, change: PlanChange) -> Plan:
    """Restated values get a label of their own, so that earlier plans keep theirs."""
    for role, series in change.series.items():
        label = getattr(plan, role)
        known = references.stored(database, study, role, label)
        if known and known.disagreement(series):
            current = references.stored(database, study, role, getattr(study.plan, role))
            repeated = current and not current.disagreement(series)
            relabelled: dict[str, Any] = {
                role: getattr(study.plan, role) if repeated else amended_label(label, len(study.plans))
            }
            plan = replace(plan, **relabelled)
    return plan


def amend(database: Database, before: StoredStudy, change: PlanChange) -> bool:
    """Whether the plan changed."""
    after = settle(database, before.name, change)
    check_workable(after, dates(database, after))
    return after.plan != before.plan


def dates(database: Database, study: StoredStudy) -> Dates:
    """Every period of the standing sweeps, sealed ones too."""
    return union_of_dates(
        [index.dates for index in trial_returns.indexes(database, study, study.standing)], study.period
    )


def check_workable(study: StoredStudy, calendar: Dates) -> None:
    """Refuse a plan that could never run on these dates."""
    if not len(calendar):
        return
    start = study.plan.holdout_from
    if start and study.period == "undated":
        raise InputError(f"--holdout-from is {start}, but these returns have no dates. Add a date column.")
    periods = study.unsealed(calendar)
    if start and periods < MIN_PERIODS:
        raise InputError(
            f"--holdout-from {start} leaves {periods} periods to test, and {MIN_PERIODS} are needed. Give a later date."
        )
    if study.plan.block_length is not None:
        check_block_length(study.plan.block_length, periods)


def checked_reason(reason: object, what: str) -> str:
    if not isinstance(reason, str) or not reason.strip():
        raise InputError(f"{what} needs a reason, which every later report shows. Say why in a few words.")
    return reason.strip()
