"""One more pass over a universe, for all that a decision needs to know of every strategy."""

import numpy as np

from nullsift.decision.dated import DatedSums
from nullsift.decision.forecasting import step_edges, step_sums
from nullsift.decision.risk import risk_figures
from nullsift.decision.views import Viewer
from nullsift.stats.arrays import Ints
from nullsift.validation.verdict import Outcome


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
        for shard in universe.ranges():
            returns = np.ascontiguousarray(universe.load(shard))
            series, tested = universe.shard(shard, returns), rank[shard] >= 0
            self.sums[:, :, rank[shard][tested]] = step_sums(series, self.edges)[:, :, tested]
            self.risk[:, shard] = risk_figures(universe, shard, returns)
            self.dated.add(shard, series)
            viewer.add(shard, returns, series)
        self.views = viewer.views(self.risk)
