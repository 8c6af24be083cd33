"""Strategies that fit in memory together, and the jobs that are done on them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

import numpy as np

from nullsift.panel import Calendar, Floats
from nullsift.plan import Plan
from nullsift.stats.arrays import Ints, stack, take
from nullsift.stats.measures import Measured, measured

R = TypeVar("R")
Rows = slice | Ints
Load = Callable[[Rows], Floats]


@dataclass(frozen=True)
class Job(Generic[R]):
    """One part of a `step`, which can run anywhere: `work` on the shard of some ascending `rows`, if there are any.

    Where it is `decided_by` the shard and those values alone, an earlier result may stand in, if it still `serves`.
    """

    step: str
    work: Callable[..., R]
    rows: Ints | None = None
    decided_by: tuple[Any, ...] | None = None
    serves: Callable[[R], bool] = lambda _: True


class Shard:
    """Some strategies, and all that they are measured against.

    `load` gives the returns of a range of them, or of some ascending ones, a row for each. `benchmarks` has a row for
    each benchmark, and `asset` says which is a strategy's own. `factors` is periods × factors, and `cash` each
    period's interest, if any is paid. It is no dataclass, since Prefect would walk through every field.
    """

    def __init__(
        self,
        calendar: Calendar,
        names: Sequence[str],
        load: Load,
        plan: Plan,
        benchmarks: Floats,
        asset: Ints,
        factors: Floats | None,
        cash: Floats | None,
    ) -> None:
        self.calendar, self.names, self.load, self.plan = calendar, names, load, plan
        self.benchmarks, self.asset, self.factors, self.cash = benchmarks, asset, factors, cash

    def shard(self, rows: Ints, load: Load | None = None) -> "Shard":
        """Of some ascending strategies, whose returns may have a `load` of their own."""
        names, load = [self.names[row] for row in rows.tolist()], load or partial(self._load_among, rows)
        return Shard(self.calendar, names, load, self.plan, self.benchmarks, self.asset[rows], self.factors, self.cash)

    def _load_among(self, rows: Ints, some: Rows) -> Floats:
        rows = rows[some]
        # A range of returns in memory needs no copy.
        return self.load(slice(rows[0], rows[-1] + 1) if rows[-1] - rows[0] == len(rows) - 1 else rows)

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

    def excess(self, rows: Rows = slice(None)) -> Floats:
        return self.measure(self.load(rows), rows).series

    def measure(self, returns: Floats, rows: Rows) -> Measured:
        """How far the returns of some strategies are ahead by the plan's measure. NaN where data is missing."""
        factors, parts = None if self.factors is None else self.factors.T, self.by_benchmark(rows)
        each = [measured(returns[some], benchmark, self.plan.measure, factors, self.cash) for some, benchmark in parts]
        if len(each) == 1:
            return each[0]
        return take(stack(each), np.argsort(np.argsort(self.asset[rows], kind="stable")))
