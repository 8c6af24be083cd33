"""What a decision shows of the strategies themselves."""

from nullsift.decision.dated import before_after
from nullsift.decision.views import Viewer
from nullsift.stats.arrays import Ints
from nullsift.validation.verdict import Outcome


class Summaries:
    """`ranked` lists the tested strategies' rows, the champion first. `risk` is in the universe's order."""

    def __init__(self, outcome: Outcome) -> None:
        self.ranked: Ints = outcome.marginals.rows[outcome.ranking]
        self.risk, self.before_after = outcome.marginals.excess.risk, before_after(outcome.universe, self.ranked)
        self.views = Viewer(outcome).views(self.risk)
