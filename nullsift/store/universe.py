"""A stored study as a universe to test. Rows are only ever added, so it stays consistent while others write."""

import json
from collections.abc import Collection, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_128_hexdigest

from nullsift.errors import InputError
from nullsift.mandate import BY_SWEEP
from nullsift.panel import Calendar, Floats, union_of_dates
from nullsift.parameters import asset_of
from nullsift.plan import Plan, Role
from nullsift.stats.arrays import Ints
from nullsift.store import audits, references, trial_returns
from nullsift.store.attributes import standing_table
from nullsift.store.database import Database, transaction
from nullsift.store.stored_returns import StoredReturns
from nullsift.store.studies import StoredStudy, holdout, visit
from nullsift.store.workspace import Workspace
from nullsift.validation.audited import standing
from nullsift.validation.looks import Looks
from nullsift.validation.universe import Universe, checked_trials


class StoredUniverse(Universe):
    """A study's standing trials on its dates before the holdout. Returns are read when needed.

    `only` names the trials to take, `sealed` takes the holdout's dates instead, `plan` replaces the one in force,
    and `looks` those on record.
    """

    def __init__(
        self,
        database: Database,
        stored: StoredStudy,
        trials: int | None = None,
        *,
        only: Collection[str] | None = None,
        sealed: bool = False,
        plan: Plan | None = None,
        looks: Looks | None = None,
    ) -> None:
        self.workspace, self.stored, plan = database.workspace, stored, plan or stored.plan
        chosen = standing_table(database, stored)
        ids = chosen["id"].to_numpy()
        indexes = trial_returns.holding(trial_returns.indexes(database, stored, stored.standing), ids)
        dates = union_of_dates([index.dates for index in indexes], stored.period)
        dates = dates[stored.unsealed(dates) :] if sealed else dates[: stored.unsealed(dates)]
        if stored.frequency is None or not len(chosen) or not (len(dates) or sealed):
            raise InputError(
                f"Study {stored.name!r} has nothing to test: its trials are all retracted, failed or sealed. "
                "Add a sweep."
            )
        if only is not None:
            chosen = chosen.filter(pc.is_in(chosen["label"], pa.array(list(only), chosen["label"].type)))
        self.ids, labels, opened = chosen["id"].to_numpy(), chosen["label"].to_pylist(), holdout(database, stored)
        closed = np.isin(self.ids, database.value("returns/closed", blocks=[index.id for index in indexes]))

        def compared(role: Role, names: Sequence[str] = ()) -> Floats:
            """A row for each series. Nothing can be tested against one that is not stored."""
            found = references.stored(database, stored, role, plan.label(role))
            return found.on(dates, names) if found else np.full((len(names) or 1, len(dates)), np.nan)

        settings = zip(labels, chosen["parameters"].to_pylist(), strict=True)
        parameters = {name: json.loads(text) for name, text in settings if text}
        if stored.mandate.group_by == BY_SWEEP:
            numbers = {sweep.revision: sweep.entry.number for sweep in stored.sweeps}
            origins = zip(labels, chosen["sweep"].to_pylist(), strict=True)
            parameters = {name: {BY_SWEEP: numbers[sweep], **parameters.get(name, {})} for name, sweep in origins}
        assets = sorted({asset_of(parameters, name, plan.benchmark_by) for name in labels}) if plan.benchmark_by else []
        book = references.book(database, stored)
        held_up = {row.strategy for row in opened.strategies if row.status == "confirmed"} if opened else set()
        recorded = audits.of_study(database, stored)
        trials_of = zip(self.ids.tolist(), labels, chosen["sweep"].to_pylist(), strict=True) if recorded else ()
        self.returns = StoredReturns(self.workspace, indexes, self.ids, stored.keys(dates))
        self._made_at = database.value("studies/made_at", revision=stored.revision)
        super().__init__(
            Calendar(dates, *stored.frequency),
            labels,
            self.returns,
            np.zeros(len(dates)) if plan.against_zero else compared("benchmark", assets).T,
            plan,
            None if sealed else checked_trials(trials, sum(sweep.tried for sweep in stored.sweeps)),
            stored.name,
            factors=compared("factors").T if plan.factors else None,
            cash=compared("cash")[0] if plan.label("cash") else None,
            parameters=parameters,
            assets=assets,
            mandate=stored.mandate,
            book=book.on(dates)[0] if book else None,
            turnover=self._turnover,
            closed={labels[row] for row in np.flatnonzero(closed)},
            looks=looks or Looks.after(database.value("runs/lengths", study=stored.name), len(dates)),
            held_up=held_up,
            fell_short={row.strategy for row in opened.strategies if row.status != "confirmed"} if opened else (),
            audited=standing(recorded, plan, audits.sizes(stored), list(trials_of), held_up),
            out_of_sample=sealed,
        )

    def identity(self, rows: Ints) -> object:
        """All that decides a shard's excess series."""
        shard = self.shard(rows)
        assets, places = np.unique(shard.asset, return_inverse=True)
        series = shard.benchmarks[assets], places, self.factors, self.cash
        arrays = [None if each is None else xxh3_128_hexdigest(each.tobytes()) for each in series]
        return self.returns.identity(rows), shard.names, arrays, self.plan.measure, self.calendar.frequency

    @property
    def state(self) -> object:
        """All that decides a run's findings, as for `reproduce`."""
        return self.stored.revision, self._made_at, self.plan, self.trials, self.looks

    def _turnover(self, rows: Ints) -> Floats | None:
        found = self.returns.read(self.ids[rows], "turnover")
        return None if np.isnan(found).all() else found


def load_universe(
    workspace: Workspace, study: str, trials: int | None = None, revision: int | None = None, looks: Looks | None = None
) -> StoredUniverse:
    """The study as it stands, or as it stood at a `revision`."""
    with visit(workspace, study, revision) as (database, stored):
        return StoredUniverse(database, stored, trials, looks=looks)


def under_original_plan(universe: StoredUniverse) -> StoredUniverse | None:
    """The same trials under the study's first plan, where that was amended."""
    study = universe.stored
    if len(study.plans) == 1:
        return None
    with transaction(universe.workspace) as database:
        return StoredUniverse(database, study, universe.trials, plan=study.plans[0].plan, looks=universe.looks)
