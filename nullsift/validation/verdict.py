"""The rule that turns the tiers' outcomes into a verdict. It is fixed in advance, and no diagnostic changes it."""

from bisect import bisect_left
from functools import cached_property

import numpy as np
import polars as pl

from nullsift.stats.arrays import Floats, Ints
from nullsift.validation.champion import Dsr, Spa
from nullsift.validation.exposure import Exposure, exposure
from nullsift.validation.findings import DSR_LEVEL, Objection, Verdict
from nullsift.validation.marginals import Marginals
from nullsift.validation.resampling import Resampled
from nullsift.validation.universe import Universe

LARGEST_M = 10**15


class Outcome:
    """What each tier found, and the `verdict`. `spa` and `dsr` are None where no strategy could be tested."""

    def __init__(
        self,
        universe: Universe,
        marginals: Marginals,
        resampled: Resampled,
        p_bh: Floats,
        p_holm: Floats,
        spa: Spa | None,
        dsr: Dsr | None,
    ) -> None:
        self.universe, self.marginals, self.resampled = universe, marginals, resampled
        self.p_bh, self.p_holm, self.spa, self.dsr = p_bh, p_holm, spa, dsr
        self.verdict = self.verdict_at(universe.trials)

    def verdict_at(self, m: int) -> Verdict:
        """Had m strategies been tried."""
        alpha = self.universe.plan.alpha
        if not (self.spa and self.dsr) or self.spa.in_force(m).p_spa > alpha:
            return "not_supported"
        # Replays measure the luck that these two checks only estimate.
        holds = self.universe.names[self.champion] in self.universe.audited.passed or (
            all(row.p_spa <= alpha for row in self.spa.block_rows(m)) and self.dsr.at(m) >= DSR_LEVEL
        )
        return "supported" if holds and not self.objections(m) else "fragile"

    def objections(self, m: int) -> list[Objection]:
        """What keeps a champion from being supported, whatever SPA and DSR say."""
        universe, by_mean = self.universe, self.universe.plan.measure == "excess"
        name, adaptive = universe.names[self.champion], self.marginals.charges.search.kind == "adaptive"
        raised: dict[Objection, bool] = {
            "closed_profit": name in universe.closed,
            "look_ahead": name in universe.audited.suspects,
            "audit": name in universe.audited.failed,
            "adaptive": adaptive and not universe.is_proven(name),
            "leverage": by_mean and m * universe.looks.cost * self.exposure.p_unlevered > universe.plan.alpha,
            "compounding": by_mean and not self.exposure.compounds_ahead,
        }
        return [objection for objection, holds in raised.items() if holds]

    def breaking_points(self) -> set[int]:
        """The smallest m at which the verdict is no longer `supported`, and at which SPA fails as well."""
        candidates = range(len(self.universe.names), LARGEST_M)
        stops = [
            bisect_left(candidates, True, key=lambda m: self.verdict_at(m) != "supported"),
            bisect_left(candidates, True, key=lambda m: self.verdict_at(m) == "not_supported"),
        ]
        return {candidates[stop] for stop in stops if 0 < stop < len(candidates)}

    @property
    def champion(self) -> int:
        """Its row in the universe."""
        return int(self.marginals.rows[self.resampled.champion])

    @cached_property
    def ranking(self) -> Ints:
        """The places of the tested strategies, the champion first. Work in this order ignores the columns' order."""
        names = pl.Series(self.universe.names, dtype=pl.String).gather(self.marginals.rows)
        ranked = pl.DataFrame({"t": -self.resampled.t, "name": names}).select(pl.arg_sort_by("t", "name"))
        return ranked.to_series().to_numpy().astype(np.int64)

    @cached_property
    def exposure(self) -> Exposure:
        return exposure(self.universe, self.champion)
