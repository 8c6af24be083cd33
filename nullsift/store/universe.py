"""A stored study as a universe to test. Rows are only ever added, so it stays consistent while others write."""

import json
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from nullsift.errors import InputError
from nullsift.panel import Calendar, Dates, Floats
from nullsift.plan import Plan, Role
from nullsift.store import references, trial_returns
from nullsift.store.database import Database, transaction
from nullsift.store.series import union_of_dates
from nullsift.store.studies import StoredStudy, holdout, visit
from nullsift.store.trial_returns import DateIndex
from nullsift.store.workspace import Workspace
from nullsift.validation.looks import Looks
from nullsift.validation.universe import Universe, checked_trials


class StoredUniverse(Universe):
    """Some stored trials on some dates, under a plan. Returns are read when needed, and only for those dates."""

    def __init__(
        self,
        workspace: Workspace,
        database: Database,
        stored: StoredStudy,
        plan: Plan,
        chosen: pa.Table,
        indexes: Sequence[DateIndex],
        dates: Dates,
        trials: int | None = None,
    ) -> None:
        assert stored.frequency is not None
        self.workspace, self.stored = workspace, stored
        self._ids, self._indexes = chosen["id"].to_numpy(), indexes
        names = chosen["label"].to_pylist()

        def compared(role: Role) -> Floats:
            """A row for each series. Nothing can be tested against one that is not stored."""
            found = references.stored(database, stored, role, plan.label(role))
            return found.on(dates) if found else np.full((1, len(dates)), np.nan)

        settings = zip(names, chosen["parameters"].to_pylist(), strict=True)
        super().__init__(
            Calendar(dates, *stored.frequency),
            names,
            self._returns,
            np.zeros(len(dates)) if plan.against_zero else compared("benchmark")[0],
            plan,
            trials,
            stored.name,
            factors=compared("factors").T if plan.factors else None,
            cash=compared("cash")[0] if plan.label("cash") else None,
            parameters={name: json.loads(text) for name, text in settings if text},
            turnover=self._turnover,
        )

    def _returns(self, rows: slice) -> Floats:
        with transaction(self.workspace) as database:
            return trial_returns.gather(database, self._indexes, self._ids[rows], self.calendar.keys)

    def _turnover(self, row: int) -> Floats | None:
        with transaction(self.workspace) as database:
            found = trial_returns.gather(database, self._indexes, self._ids[[row]], self.calendar.keys, "turnover")
        return None if np.isnan(found).all() else found[0]


def load_universe(
    workspace: Workspace,
    study: str,
    trials: int | None = None,
    *,
    revision: int | None = None,
    plan: Plan | None = None,
    looks: Looks | None = None,
) -> StoredUniverse:
    """Every standing trial of the study, on all its dates before the holdout.

    `revision` gives the study as it stood then, `plan` replaces the one in force, and `looks` those on record.
    """
    with visit(workspace, study, revision) as (database, stored):
        chosen, indexes, dates = contents(database, stored)
        dates = dates[: stored.unsealed(dates)]
        if not len(chosen) or not len(dates):
            raise InputError(
                f"Study {study!r} has nothing to test: its trials are all retracted, failed or sealed. Add a sweep."
            )
        counted = checked_trials(trials, sum(sweep.tried for sweep in stored.sweeps))
        universe = StoredUniverse(workspace, database, stored, plan or stored.plan, chosen, indexes, dates, counted)
        lengths = [length for (length,) in database.rows("runs/lengths", study=study)]
        universe.looks = looks or Looks.after(lengths, len(dates))
        if opened := holdout(database, stored):
            universe.held_up = {row.strategy for row in opened.strategies if row.status == "confirmed"}
        return universe


def contents(database: Database, stored: StoredStudy) -> tuple[pa.Table, list[DateIndex], Dates]:
    """The standing trials, the date indexes of their returns, and all their dates."""
    chosen = database.table("trials/of_sweeps", sweeps=stored.standing)
    ids = chosen["id"].to_numpy()
    indexes = [
        index
        for index in trial_returns.indexes(database, stored, stored.standing)
        if np.searchsorted(ids, index.first) < np.searchsorted(ids, index.last, "right")
    ]
    return chosen, indexes, union_of_dates([index.dates for index in indexes], stored.period)
