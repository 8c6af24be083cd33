"""What to expect from now on, and what this history was able to show."""

import math

import numpy as np
from scipy.special import log_ndtr, ndtri, ndtri_exp

from nullsift.stats.arrays import CONSISTENT, UPPER, Floats
from nullsift.stats.bootstrap import Setting
from nullsift.stats.sharpe import haircut_sharpe, minimum_backtest_length, minimum_track_record
from nullsift.stats.shrinkage import luckiest_t, posterior, sharpe_lower_bound
from nullsift.validation.diagnostics.records import Luckiest, Outlook, Power
from nullsift.validation.diagnostics.values import finite, histogram
from nullsift.validation.findings import DSR_LEVEL, POWER, Champion
from nullsift.validation.looks import Looks
from nullsift.validation.verdict import Outcome

LONGEST_WAIT = 100
BINS = 50


class Estimates:
    """Every tested strategy's ratio per period: `errors`, `shrunken` with the variance of its `doubt`, and `lower`."""

    def __init__(self, outcome: Outcome) -> None:
        universe, marginals, resampled = outcome.universe, outcome.marginals, outcome.resampled
        self.universe, self.marginals, self.resampled, self.row = universe, marginals, resampled, resampled.champion
        self.annual = math.sqrt(universe.calendar.periods_per_year)
        self.main = marginals.main
        tested = marginals.tested
        self.sharpe, self.periods = float(tested.sharpe[self.row]), int(tested.periods[self.row])
        plain = 1 / np.sqrt(tested.periods)
        self.errors: Floats = np.divide(
            tested.sharpe, resampled.t, out=plain.copy(), where=tested.sharpe * resampled.t > 0
        )
        # The bootstrap allows for the noise in these errors. The shrinkage doesn't, so it gets no lucky small ones.
        self.shrunken, self.doubt = posterior(tested.sharpe, np.maximum(self.errors, plain), universe.trials)
        critical = self.luck(universe.plan.alpha, UPPER)
        self.lower = sharpe_lower_bound(
            tested.sharpe, self.errors, critical, tested.periods, tested.skew, tested.kurtosis
        )
        # Holm's test is the more powerful, and what it confirms is above zero at the same level.
        self.lower = np.where(outcome.p_holm <= universe.plan.alpha, np.maximum(self.lower, 0), self.lower)

    def luck(self, chance: float, recentring: int, setting: Setting | None = None) -> float:
        """The t that the luckiest of all m trials exceeds with this chance."""
        maxima = self.resampled.maxima[setting or self.main][:, recentring]
        return luckiest_t(maxima, chance, self.universe.trials - len(self.universe.names), self.periods)


def outlook(estimates: Estimates, champion: Champion, p_holm: float) -> Outlook:
    tested, row, sharpe = estimates.marginals.tested, estimates.row, estimates.sharpe
    # SPA's p stops at 1/(B + 1), which alone would cut every strong champion down to the same t.
    haircut = float(haircut_sharpe(sharpe, estimates.periods, min(champion.p_spa, p_holm)))
    confidence = max(1 - estimates.universe.plan.alpha, 0.5)
    return Outlook(
        shrunken=float(estimates.shrunken[row] * estimates.annual),
        lower_bound=finite(estimates.lower[row] * estimates.annual),
        haircut=haircut * estimates.annual,
        haircut_share=1 - haircut / sharpe if sharpe > 0 else None,
        minimum_track_record=finite(
            minimum_track_record(sharpe, tested.skew[row], tested.kurtosis[row], confidence=confidence)
        ),
        minimum_backtest_years=finite(minimum_backtest_length(estimates.universe.trials, champion.information_ratio)),
    )


def power(estimates: Estimates, champion: Champion, could_wait: bool) -> Power:
    """Hurdles are in units of the champion's t, where they stay put as the history grows, but for a study's looks."""
    universe, error, largest = estimates.universe, float(estimates.errors[estimates.row]), estimates.resampled.largest_t
    by_blocks = {
        setting: estimates.luck(universe.plan.alpha, CONSISTENT, setting)
        * (largest[estimates.main] / t if t > 0 and largest[estimates.main] > 0 else 1)
        for setting, t in largest.items()
    }
    by_dsr = champion.luck_information_ratio / estimates.annual + ndtri(DSR_LEVEL) / math.sqrt(estimates.periods - 1)

    def raised(t: float, looks: Looks) -> float:
        return -float(ndtri_exp(log_ndtr(-t) - math.log(looks.cost)))

    def hurdle(looks: Looks) -> float:
        return float(max(raised(max(by_blocks.values()), looks), by_dsr / error))

    def wait(future: float, *, in_study: bool = False) -> int | None:
        """The k at which (n·s + k·future)/√(n + k) reaches the hurdle: a quadratic in √(1 + k/n)."""
        if not could_wait or future <= 0:
            return None
        looks, more, periods = universe.looks, 0, len(universe.calendar)
        # The next look's price grows with the wait, but slowly, so a few rounds settle both.
        for _ in range(3 if in_study else 1):
            needed = hurdle(looks) * error
            root = (needed + math.sqrt(max(needed**2 - 4 * future * (estimates.sharpe - future), 0))) / (2 * future)
            if root > math.sqrt(1 + LONGEST_WAIT):
                return None
            more = max(math.ceil(estimates.periods * (root**2 - 1)), 1)
            looks = universe.looks.next(periods, periods + more)
        return more

    found_by_spa, shrunken = raised(by_blocks[estimates.main], universe.looks), float(estimates.shrunken[estimates.row])
    return Power(
        detectable=finite((found_by_spa + ndtri(POWER)) * error * estimates.annual),
        supportable=finite((hurdle(universe.looks) + ndtri(POWER)) * error * estimates.annual),
        more_periods=wait(estimates.sharpe),
        more_periods_if_shrunken=wait(shrunken),
        more_periods_in_study=wait(estimates.sharpe, in_study=True),
        more_periods_in_study_if_shrunken=wait(shrunken, in_study=True),
    )


def luckiest(estimates: Estimates) -> Luckiest:
    maxima, alpha = estimates.resampled.maxima[estimates.main][:, CONSISTENT], estimates.universe.plan.alpha
    span = np.quantile(maxima.astype(np.float64), [0.001, 0.999])
    return Luckiest(
        histogram(maxima, np.histogram_bin_edges(span, BINS)),
        t=float(estimates.resampled.t[estimates.row]),
        critical=finite(luckiest_t(maxima, alpha, 0, estimates.periods)),
        critical_for_trials=finite(estimates.luck(alpha, CONSISTENT)),
    )
