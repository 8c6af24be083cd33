"""The strategies under test, read in shards so that their number is not limited by memory."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Self

import numpy as np

from nullsift.errors import InputError
from nullsift.machine import free_memory
from nullsift.mandate import Mandate
from nullsift.panel import Calendar, Floats, Sweep
from nullsift.parameters import Parameters, asset_of
from nullsift.plan import Plan
from nullsift.stats.arrays import Ints, Mask, stack, take
from nullsift.stats.measures import Measured, measured
from nullsift.validation.audited import Audited
from nullsift.validation.looks import Looks

CELLS_PER_SHARD = 1 << 23
CELLS_KEPT = 1 << 26
FIRST_LOOK = Looks()
USUAL_MANDATE = Mandate()
UNAUDITED = Audited()
Rows = slice | Ints


class Universe:
    """Returns, their benchmark, the plan, and `trials`: the m strategies that were tried, stored or not.

    `load` gives the returns of a range of strategies, a row for each, and `turnover` that of some ascending ones.
    Under --benchmark-by, `benchmark` is periods × `assets`. `factors` is periods × factors, and `cash` each period's
    interest, if any is paid. The strategies in `closed` count only closed trades. A stored study also has its `looks`,
    the strategies that `held_up` or `fell_short` in its holdout, and what was `audited`. Returns that played no part in
    choosing the strategies are `out_of_sample`. This is a plain class because Prefect walks through every field of a
    dataclass that is passed to a task.
    """

    def __init__(
        self,
        calendar: Calendar,
        names: Sequence[str],
        load: Callable[[slice], Floats],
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
        self.calendar, self.names, self.load, self.turnover = calendar, names, load, turnover
        self.study, self.plan, self.trials = study, plan, checked_trials(trials, len(names))
        interest = plan.interest(calendar.periods_per_year)
        self.benchmarks, self.assets, self.factors = np.ascontiguousarray(np.atleast_2d(benchmark.T)), assets, factors
        self.cash = np.full(len(calendar), interest) if interest else cash
        self.parameters, self.closed = parameters or {}, closed
        self.mandate, self.book, self.asset = mandate, book, np.zeros(len(names), np.int64)
        if plan.benchmark_by:
            places = {asset: place for place, asset in enumerate(assets)}
            self.asset[:] = [places[asset_of(self.parameters, name, plan.benchmark_by)] for name in names]
        self.looks, self.held_up, self.out_of_sample = looks, held_up, out_of_sample
        self.fell_short, self.audited = fell_short, audited
        size = 8 * len(names) * len(calendar)
        self._fits_in_memory = self.shard_count == 1 or size <= min(8 * CELLS_KEPT, free_memory() // 4)
        self._pulled: dict[int, Floats] = {}
        self._kept: dict[int, Floats] = {}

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

    @property
    def shared_benchmark(self) -> Floats:
        """Zero where the strategies have several."""
        return self.benchmarks[0] if len(self.benchmarks) == 1 else np.zeros(len(self.calendar))

    def by_benchmark(self, rows: Rows) -> list[tuple[Rows, Floats]]:
        """Each benchmark of some strategies, with the places among them of those that have it."""
        if len(self.benchmarks) == 1:
            return [(slice(None), self.benchmarks[0])]
        own = self.asset[rows]
        return [(np.flatnonzero(own == asset), self.benchmarks[asset]) for asset in np.unique(own)]

    @property
    def shard_size(self) -> int:
        """A whole number of the bootstrap's tiles."""
        return max(CELLS_PER_SHARD // len(self.calendar) // 32, 1) * 32

    @property
    def shard_count(self) -> int:
        return -(-len(self.names) // self.shard_size)

    def ranges(self) -> list[slice]:
        count = len(self.names)
        return [slice(start, min(start + self.shard_size, count)) for start in range(0, count, self.shard_size)]

    def pull(self) -> Self:
        """Load the returns now, if they fit in memory. Otherwise each pass loads a shard at a time."""
        if self._fits_in_memory:
            self._pulled = {rows.start: self.load(rows) for rows in self.ranges()}
        return self

    def shard(self, rows: slice, returns: Floats | None = None) -> Floats:
        """The excess series of one of the `ranges`, whose `returns` may be at hand."""
        if rows.start in self._kept:
            return self._kept[rows.start]
        return self.excess(rows) if returns is None else self.measure(returns, rows).series

    def read(self) -> Iterator[tuple[slice, Floats, Floats]]:
        """The first pass: each range's returns and excess series. A small universe keeps the latter for `shard`."""
        for rows in self.ranges():
            returns = np.ascontiguousarray(self._pulled.pop(rows.start) if self._pulled else self.load(rows))
            series = self.measure(returns, rows).series
            if self._fits_in_memory:
                self._kept[rows.start] = series
            yield rows, returns, series

    def returns(self, rows: Ints) -> Floats:
        """Of some ascending strategies, loading no more than a shard at once."""
        parts = np.split(rows, np.flatnonzero(np.diff(rows // self.shard_size)) + 1)
        return np.concatenate([self.load(slice(part[0], part[-1] + 1))[part - part[0]] for part in parts])

    def excess(self, rows: slice) -> Floats:
        return self.measure(self.load(rows), rows).series

    def measure(self, returns: Floats, rows: Rows) -> Measured:
        """How far the returns of some strategies are ahead by the plan's measure. NaN where data is missing."""
        factors, parts = None if self.factors is None else self.factors.T, self.by_benchmark(rows)
        each = [measured(returns[some], benchmark, self.plan.measure, factors, self.cash) for some, benchmark in parts]
        found = (
            each[0] if len(each) == 1 else take(stack(each), np.argsort(np.argsort(self.asset[rows], kind="stable")))
        )
        # NaN has many bit patterns, and the fingerprint must not see the difference.
        np.copyto(found.series, np.nan, where=np.isnan(found.series))
        return found


def checked_trials(trials: int | None, known: int) -> int:
    """m, which cannot be less than the strategies that are known to have been tried."""
    if trials is not None and not known <= trials <= 10**15:
        raise InputError(
            f"--trials is {trials:,}, but {known:,} strategies are already counted. "
            f"It is the number of all that were tried, kept or not: give {known:,} to 10^15, or leave it out."
        )
    return known if trials is None else int(trials)
