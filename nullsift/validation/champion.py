"""SPA and the Deflated Sharpe Ratio on the best strategy, at the run's m or at any other."""

from bisect import bisect_left
from functools import cached_property

import numpy as np

from nullsift.stats.arrays import CONSISTENT, UPPER
from nullsift.stats.sharpe import expected_luckiest, expected_max_sharpe, psr
from nullsift.stats.superiority import maximum_p, monte_carlo_error
from nullsift.validation.exposure import Exposure, exposure
from nullsift.validation.findings import DSR_LEVEL, BlockRow, Champion, Objection, Verdict
from nullsift.validation.marginals import Survey
from nullsift.validation.resampling import Resampled, whole_search_p
from nullsift.validation.universe import Universe

LARGEST_M = 10**15


class Contest:
    """The champion against the search. `row` is its place among the tested strategies."""

    def __init__(self, universe: Universe, survey: Survey, resampled: Resampled) -> None:
        self.universe, self.survey, self.row = universe, survey, resampled.champion
        self.name, self.t = universe.names[survey.rows[self.row]], float(resampled.t[self.row])
        self.stored_p = {
            setting: maximum_p(survey.tested, largest, maxima)
            for setting, largest, maxima in zip(survey.settings, resampled.largest_t, resampled.maxima, strict=True)
        }
        self._luckiest = np.sort(resampled.maxima[survey.settings.index(survey.main)][:, UPPER])

    def champion(self, m: int) -> Champion:
        tested, row, annual = self.survey.tested, self.row, np.sqrt(self.universe.calendar.periods_per_year)
        stored = self.stored_p[self.survey.main]
        lower, consistent, upper, white = (self._paid(p, m) for p in stored)
        return Champion(
            name=self.name,
            periods=int(tested.periods[row]),
            mean_excess=float(tested.mean[row]),
            information_ratio=float(self._sharpe * annual),
            t=float(tested.plain_t[row]) if self.universe.plan.marginal_test == "t" else self.t,
            p=float(self.survey.p[row]),
            p_spa=consistent,
            p_spa_error=monte_carlo_error(stored[CONSISTENT], self.survey.main.replications),
            p_spa_lower=lower,
            p_spa_upper=upper,
            p_reality_check=white,
            psr=self._psr(0.0),
            dsr=self.dsr(m),
            dsr_trial_spread=self._psr(self._luck_by_spread(m)),
            luck_information_ratio=float(self._luck(m) * annual),
            built_from=int(self.survey.charges.terms[row]),
            beta=self._exposure.beta,
            growth=self._exposure.growth,
            benchmark_growth=self._exposure.benchmark_growth,
        )

    def block_rows(self, m: int) -> list[BlockRow]:
        return [
            BlockRow(
                setting.block_length,
                setting.replications,
                self._paid(p[CONSISTENT], m),
                monte_carlo_error(p[CONSISTENT], setting.replications),
                in_force=setting.stepwise,
            )
            for setting, p in self.stored_p.items()
        ]

    def dsr(self, m: int) -> float:
        return self._psr(self._luck(m))

    def objections(self, m: int) -> list[Objection]:
        """What keeps a champion from being supported, whatever SPA and DSR say."""
        universe, by_mean = self.universe, self.universe.plan.measure == "excess"
        raised: dict[Objection, bool] = {
            "adaptive": self.survey.charges.search.kind == "adaptive" and self.name not in universe.held_up,
            "leverage": by_mean and m * universe.looks.cost * self._exposure.p_unlevered > universe.plan.alpha,
            "compounding": by_mean and not self._exposure.compounds_ahead,
        }
        return [objection for objection, holds in raised.items() if holds]

    def verdict(self, m: int) -> Verdict:
        """The rule, fixed in advance. Nothing else in a report changes it."""
        failed = [row for row in self.block_rows(m) if row.p_spa > self.universe.plan.alpha]
        if any(row.in_force for row in failed):
            return "not_supported"
        return "fragile" if failed or self.dsr(m) < DSR_LEVEL or self.objections(m) else "supported"

    def breaking_points(self) -> set[int]:
        """The smallest m at which the verdict is no longer `supported`, and at which SPA fails as well."""
        candidates = range(len(self.universe.names), LARGEST_M)
        stops = [
            bisect_left(candidates, True, key=lambda m: self.verdict(m) != "supported"),
            bisect_left(candidates, True, key=lambda m: self.verdict(m) == "not_supported"),
        ]
        return {candidates[stop] for stop in stops if 0 < stop < len(candidates)}

    @cached_property
    def _exposure(self) -> Exposure:
        return exposure(self.universe, int(self.survey.rows[self.row]))

    @property
    def _sharpe(self) -> float:
        return float(self.survey.tested.mean[self.row] / self.survey.tested.deviation[self.row])

    def _psr(self, threshold: float) -> float:
        tested, row = self.survey.tested, self.row
        return psr(self._sharpe, tested.periods[row], tested.skew[row], tested.kurtosis[row], threshold)

    def _luck(self, m: int) -> float:
        """The ratio that luck gives the best of these trials, and what a built champion owes to its building."""
        survey, row = self.survey, self.row
        luck = expected_luckiest(self._luckiest, len(survey.rows), m) + survey.charges.price[row]
        return float(luck / np.sqrt(survey.tested.periods[row]))

    def _luck_by_spread(self, m: int) -> float:
        """A kept subset looks more alike than the search did, so its spread is floored at that of pure noise."""
        # Sorted, so that rounding does not depend on the order of the columns.
        ratios, noise = np.sort(self.survey.tested.sharpe), 1 / self.survey.tested.periods[self.row]
        spread = float(ratios.var(ddof=1)) if len(ratios) > 1 else noise
        return expected_max_sharpe(m, max(spread, noise) if m > len(self.universe.names) else spread)

    def _paid(self, p: float, m: int) -> float:
        return float(whole_search_p(self.universe, m, p, self.survey.robust.p[self.row]))


def contest(universe: Universe, survey: Survey, resampled: Resampled) -> Contest | None:
    """None where no strategy could be tested."""
    return Contest(universe, survey, resampled) if len(survey.rows) else None
