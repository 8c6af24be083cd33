"""The strategies under test, read in shards so that their number is not limited by memory."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Protocol

import numpy as np

from nullsift.errors import InputError
from nullsift.mandate import Mandate
from nullsift.panel import Calendar, Floats, Sweep
from nullsift.parameters import Parameters, asset_of
from nullsift.plan import Plan
from nullsift.stats.arrays import Ints, Mask
from nullsift.stats.threads import as_they_come
from nullsift.validation.audited import Audited
from nullsift.validation.looks import Looks
from nullsift.validation.shards import Job, Load, R, Shard

CELLS_PER_SHARD = 1 << 23
FIRST_LOOK = Looks()
USUAL_MANDATE = Mandate()
UNAUDITED = Audited()


class Workers(Protocol):
    def __call__(self, jobs: Iterable[Job[R]], /) -> Iterator[R]: ...


class Universe(Shard):
    """All the strategies of a run, and `trials`: the m that were tried, stored or not.

    `turnover` gives that of some ascending strategies. Under --benchmark-by, `benchmark` is periods × `assets`.
    The strategies in `closed` count only closed trades. A stored study also has its `looks`, the strategies that
    `held_up` or `fell_short` in its holdout, and what was `audited`. Returns that played no part in choosing the
    strategies are `out_of_sample`. A flow sets `workers`, to run the jobs as tasks and keep their results, and
    where tasks are dear it makes each larger by some `coarseness`.
    """

    def __init__(
        self,
        calendar: Calendar,
        names: Sequence[str],
        load: Load,
        benchmark: Floats,
        plan: Plan,
        trials: int | None = None,
        study: str | None = None,
        *,
        factors: Floats | None = None,
        cash: Floats | None = None,
        parameters: Parameters | None = None,
        assets: Sequence[str] = (),
        mandate: Mandate = USUAL_MANDATE,
        book: Floats | None = None,
        turnover: Callable[[Ints], Floats | None] = lambda _: None,
        closed: Collection[str] = (),
        looks: Looks = FIRST_LOOK,
        held_up: Collection[str] = (),
        fell_short: Collection[str] = (),
        audited: Audited = UNAUDITED,
        out_of_sample: bool = False,
    ) -> None:
        if interest := plan.interest(calendar.periods_per_year):
            cash = np.full(len(calendar), interest)
        benchmarks = np.ascontiguousarray(np.atleast_2d(benchmark.T))
        super().__init__(calendar, names, load, plan, benchmarks, np.zeros(len(names), np.int64), factors, cash)
        self.study, self.trials, self.turnover = study, checked_trials(trials, len(names)), turnover
        self.parameters, self.closed, self.assets = parameters or {}, closed, assets
        self.mandate, self.book = mandate, book
        if plan.benchmark_by:
            places = {asset: place for place, asset in enumerate(assets)}
            self.asset[:] = [places[asset_of(self.parameters, name, plan.benchmark_by)] for name in names]
        self.looks, self.held_up, self.out_of_sample = looks, held_up, out_of_sample
        self.fell_short, self.audited = fell_short, audited
        self.workers: Workers | None = None
        self.coarseness = 1

    @classmethod
    def of(cls, sweep: Sweep, plan: Plan, trials: int | None = None, mandate: Mandate = USUAL_MANDATE) -> "Universe":
        """A sweep that is already in memory."""
        panel = sweep.returns
        return cls(
            panel.calendar,
            panel.names,
            lambda rows: panel.values.T[rows],
            sweep.benchmark,
            plan,
            trials,
            factors=sweep.factors,
            cash=sweep.cash,
            parameters=sweep.parameters,
            closed=sweep.closed,
            turnover=lambda rows: None if sweep.turnover is None else sweep.turnover.T[rows],
            assets=sweep.assets,
            mandate=mandate,
            book=sweep.book,
        )

    def is_proven(self, name: str) -> bool:
        """By what pays for an adaptive search: its holdout, or an audit."""
        return name in self.held_up or name in self.audited.passed

    def among(self, names: Collection[str]) -> Mask:
        """Whether each strategy is one of these."""
        return np.array([name in names for name in self.names]) if names else np.zeros(len(self.names), bool)

    def in_shards(self, rows: Ints | None = None, *, growing: bool = False) -> list[Ints]:
        """Some ascending strategies, or all, a whole number of the bootstrap's tiles at a time.

        A `growing` study ends in small shards, since a sweep changes the last one.
        """
        rows = np.arange(len(self.names)) if rows is None else rows
        size, small = (max(self.coarseness * CELLS_PER_SHARD // len(self.calendar) // k, 1) * 32 for k in (32, 128))
        whole = len(rows) // size * size if growing and self.workers else len(rows)
        starts = [*range(0, whole, size), *range(whole, len(rows), small), len(rows)]
        return [rows[start:stop] for start, stop in pairwise(starts)]

    def run(self, jobs: Iterable[Job[R]]) -> Iterator[R]:
        """Their results, in order."""
        if self.workers:
            return self.workers(jobs)
        return as_they_come(lambda job: job.work() if job.rows is None else job.work(self.shard(job.rows)), jobs)


def checked_trials(trials: int | None, known: int) -> int:
    """m, which cannot be less than the strategies that are known to have been tried."""
    if trials is not None and not known <= trials <= 10**15:
        raise InputError(
            f"--trials is {trials:,}, but {known:,} strategies are already counted. "
            f"It is the number of all that were tried, kept or not: give {known:,} to 10^15, or leave it out."
        )
    return known if trials is None else int(trials)
