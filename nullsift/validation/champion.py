"""The two tests of the best strategy, SPA and the Deflated Sharpe Ratio, at the run's m or at any other."""

import numpy as np

from nullsift.stats.arrays import CONSISTENT, UPPER, take
from nullsift.stats.sharpe import expected_luckiest, luck_by_spread, psr
from nullsift.stats.superiority import maximum_p, monte_carlo_error
from nullsift.validation.findings import BlockRow
from nullsift.validation.marginals import Marginals
from nullsift.validation.resampling import Resampled, whole_search_p
from nullsift.validation.universe import Universe


class Spa:
    """Hansen's test of superior predictive ability, at each block length."""

    def __init__(self, universe: Universe, marginals: Marginals, resampled: Resampled) -> None:
        self._universe, self._main, self._own = universe, marginals.main, marginals.robust.p[resampled.champion]
        self._of_stored = {
            setting: maximum_p(marginals.tested, resampled.largest_t[setting], maxima)
            for setting, maxima in resampled.maxima.items()
        }

    def p_values(self, m: int) -> list[float]:
        """The lower, consistent and upper p-values and the Reality Check's, at the main block length."""
        return [self._paid(p, m) for p in self._of_stored[self._main]]

    def block_rows(self, m: int) -> list[BlockRow]:
        return [
            BlockRow(
                setting.block_length,
                setting.replications,
                self._paid(p[CONSISTENT], m),
                monte_carlo_error(p[CONSISTENT], setting.replications),
                in_force=setting.stepwise,
            )
            for setting, p in self._of_stored.items()
        ]

    def in_force(self, m: int) -> BlockRow:
        return next(row for row in self.block_rows(m) if row.in_force)

    def _paid(self, p: float, m: int) -> float:
        return float(whole_search_p(self._universe, m, p, self._own))


class Dsr:
    """The champion's Sharpe ratio against the luckiest of m trials. `trial_spread` is the textbook DSR."""

    def __init__(self, universe: Universe, marginals: Marginals, resampled: Resampled) -> None:
        self._own, self._price = take(marginals.tested, resampled.champion), marginals.charges.price[resampled.champion]
        self._luckiest, self._tested = np.sort(resampled.maxima[marginals.main][:, UPPER]), len(marginals.rows)
        self.sharpe = float(self._own.sharpe)
        by_spread = luck_by_spread(
            marginals.tested.sharpe, float(self._own.periods), universe.trials, len(universe.names)
        )
        self.trial_spread = self.psr(float(by_spread))

    def at(self, m: int) -> float:
        return self.psr(self.luck(m))

    def luck(self, m: int) -> float:
        """The ratio that luck gives the best of these trials, and what a built champion owes to its building."""
        return float((expected_luckiest(self._luckiest, self._tested, m) + self._price) / np.sqrt(self._own.periods))

    def psr(self, threshold: float = 0.0) -> float:
        own = self._own
        return psr(self.sharpe, float(own.periods), float(own.skew), float(own.kurtosis), threshold)
