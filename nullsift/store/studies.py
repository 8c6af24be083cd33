"""A study as it stood at one revision: its plans, its sweeps and its holdout."""

import json
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import cast

import numpy as np

from nullsift.errors import InputError
from nullsift.mandate import Mandate
from nullsift.panel import Dates, Frequency, Period, period_keys
from nullsift.plan import Plan
from nullsift.records import from_json
from nullsift.store.database import Database, transaction
from nullsift.store.workspace import Workspace, moment, now
from nullsift.validation.ledger import Holdout, Retraction, SweepEntry


@dataclass(frozen=True)
class StoredPlan:
    revision: int
    made_at: str
    reason: str | None
    plan: Plan


@dataclass(frozen=True)
class StoredSweep:
    revision: int
    tops_up: int | None
    entry: SweepEntry

    @property
    def tried(self) -> int:
        return self.entry.new + self.entry.unkept + self.entry.failed


@dataclass(frozen=True)
class StoredStudy:
    """`frequency` is None until some trial has returns. `retractions` are those of single trials, by their ids.

    `zoned` is as in a calendar.
    """

    name: str
    revision: int
    frequency: Frequency | None
    plans: list[StoredPlan]
    sweeps: list[StoredSweep]
    retractions: dict[int, Retraction] = field(default_factory=dict)
    zoned: bool | None = None
    mandate: Mandate = field(default_factory=Mandate)

    @property
    def plan(self) -> Plan:
        return self.plans[-1].plan

    @property
    def period(self) -> Period:
        return self.frequency[0] if self.frequency else "undated"

    @property
    def standing(self) -> list[int]:
        """The revisions of the sweeps that are not retracted."""
        return [sweep.revision for sweep in self.sweeps if sweep.entry.retracted is None]

    def keys(self, dates: Dates) -> np.ndarray:
        return period_keys(dates, self.period)

    def unsealed(self, dates: Dates) -> int:
        """How many of some ascending dates precede the holdout. The period in which it starts is sealed whole."""
        if self.plan.holdout_from is None:
            return len(dates)
        start = self.keys(np.array([self.plan.holdout_from], dtype="datetime64[us]"))
        return int(np.searchsorted(self.keys(dates), start[0]))


def load(database: Database, study: str, revision: int | None = None) -> StoredStudy | None:
    """The study at a revision, by default its latest. None where there is no such study."""
    for period, periods_per_year, zoned, latest in database.rows("studies/find", study=study):
        revision = revision or latest
        plans = [
            StoredPlan(number, moment(made_at), reason, Plan(**json.loads(settings)))
            for number, made_at, reason, settings in database.rows("plans/of_study", study=study, revision=revision)
        ]
        sweeps = [
            StoredSweep(own, tops_up, SweepEntry(number, moment(added_at), *rest))
            for own, tops_up, number, added_at, *rest in database.rows(
                "sweeps/of_study", study=study, revision=revision
            )
        ]
        retracted = database.rows("trials/retracted", study=study, revision=revision)
        retractions = {trial: Retraction(*rest) for trial, *rest in retracted}
        frequency = (period, periods_per_year) if period else None
        mandate = json.loads(database.value("mandates/in_force", study=study, revision=revision) or "{}")
        return StoredStudy(study, revision, frequency, plans, sweeps, retractions, zoned, Mandate(**mandate))
    return None


def find(workspace: Workspace, study: str) -> StoredStudy | None:
    """None where there is no such study. Looking creates no workspace."""
    if not workspace.database.exists():
        return None
    with transaction(workspace) as database:
        return load(database, study)


@contextmanager
def visit(workspace: Workspace, study: str, revision: int | None = None) -> Iterator[tuple[Database, StoredStudy]]:
    """A transaction on a study that must exist."""
    if workspace.database.exists():
        with transaction(workspace) as database:
            if found := load(database, study, revision):
                yield database, found
                return
    raise workspace.lacks(study)


def holdout(database: Database, study: StoredStudy) -> Holdout | None:
    """The recorded answer, or only the start while it is sealed. None for a study without a holdout."""
    if study.plan.holdout_from is None:
        return None
    if (answer := database.value("plans/holdout", study=study.name, revision=study.revision)) is None:
        return Holdout(study.plan.holdout_from)
    return cast(Holdout, from_json(Holdout, json.loads(answer)))


def create(database: Database, name: str) -> None:
    check_unlike(database, name)
    database.rows("studies/create", study=name, now=now())


def check_unlike(database: Database, name: str, but: str | None = None) -> None:
    """A name is also a folder's, and many disks tell neither case nor Unicode's forms of a letter apart."""
    for (other,) in database.rows("studies/names"):
        if other != but and len({unicodedata.normalize("NFKC", each).casefold() for each in (name, other)}) == 1:
            raise InputError(
                f"{name!r} is too like the study {other!r}: on many disks they would share a folder. "
                f"Give --study {other!r} to add to it, or a name that differs by more than case."
            )


def revise(database: Database, study: str, kind: str) -> int:
    """Enter a change, after which the study needs validating and is no longer archived. Returns its revision."""
    database.rows("studies/set_archived", study=study, at=None)
    return int(database.value("studies/revise", study=study, now=now(), kind=kind))
