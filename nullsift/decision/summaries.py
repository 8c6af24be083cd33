"""One more pass over a universe, for all that a decision needs to know of every strategy."""

from functools import partial

import numpy as np

from nullsift.decision.dated import DatedSums
from nullsift.decision.forecasting import step_edges, step_sums
from nullsift.decision.risk import risk_figures
from nullsift.decision.views import Viewer
from nullsift.stats.arrays import Floats, Ints
from nullsift.stats.threads import on_all_cores
from nullsift.validation.verdict import Outcome

CELLS_PER_BATCH = 1 << 19


class Summaries:
    """`ranked` lists the tested strategies' rows, the champion first, and `sums` is in that order.

    `risk` has the `risk_figures` of every stored strategy, in the universe's order.
    """

    def __init__(self, outcome: Outcome) -> None:
        universe, count = outcome.universe, len(outcome.universe.names)
        self.ranked: Ints = outcome.marginals.rows[outcome.ranking]
        self.edges = step_edges(len(universe.calendar), universe.calendar.periods_per_year)
        self.sums, self.risk = np.empty((len(self.edges) - 1, 4, len(self.ranked))), np.empty((4, count))
        self.dated, viewer, rank = DatedSums(universe, self.ranked), Viewer(outcome), np.full(count, -1)
        rank[self.ranked] = np.arange(len(self.ranked))

        def add(shard: slice, returns: Floats, series: Floats, some: slice) -> None:
            rows = slice(shard.start + some.start, shard.start + some.stop)
            tested = rank[rows] >= 0
            self.sums[:, :, rank[rows][tested]] = step_sums(series[some], self.edges)[:, :, tested]
            self.risk[:, rows] = risk_figures(universe, rows, returns[some])
            self.dated.add(rows, series[some])

        for shard in universe.ranges():
            returns = np.ascontiguousarray(universe.load(shard))
            series, size = universe.shard(shard, returns), max(CELLS_PER_BATCH // returns.shape[1], 8)
            batches = [slice(start, min(start + size, len(returns))) for start in range(0, len(returns), size)]
            on_all_cores(partial(add, shard, returns, series), batches)
            viewer.add(shard, returns, series)
        self.views = viewer.views(self.risk)
