"""The noise in a live strategy's cumulative excess, estimated after each period from all that is known by then."""

import math

import numpy as np

from nullsift.stats._kernels.compiled import kernel
from nullsift.stats.arrays import Floats
from nullsift.stats.profile import MIN_PERIODS

# The columns of a track.
COUNT, TOTAL, SQUARES, VARIANCE, MEMORY, THIRD, WORST, COLUMNS = range(8)
LAGS = 32
# Observations between fits of the serial dependence, which changes slowly and costs the most to estimate.
REFIT = 16
# How fast the autocorrelations that an AR(1) leaves behind may fade, per lag.
FADING = (0.6, 0.92)
# Prior odds that there is no serial dependence, and that live returns have no more of it than the history.
ODDS_OF_NONE = 2.0
ODDS_OF_NO_CHANGE = 50.0
# In units of the history's largest value. Cubes of anything larger would overflow.
LARGEST = 1e90
WILDEST = 100.0
# A margin, as an exponent, on how much wilder than its history a strategy has been.
WILDER_YET = 1.2
ROUNDING = 1e-24
# A crash is a loss of this many deviations, and well beyond any that has come twice. It counts for that many at most,
# and no more than it pays a bet on a collapse of this annual ratio: log(1 + λx), which is fair with any variance.
CRASH, COLLAPSE, WELL_BEYOND = 4.5, 3.2, 1.25


@kernel
def follow(live: Floats, history: Floats, claim: float, decay: bool, yearly: float, track: Floats) -> tuple[float, int]:
    """Fill `track`, periods × COLUMNS, for one strategy. Returns its unit and how many periods of history count.

    A row holds the count, total and squared shocks of live − claim so far; then, for one period, the long-run
    variance, its ratio to the variance, the third moment where it is negative, and the worst fall below the mean.
    The variance is infinite while there is too little to estimate it from.

    For `decay` the returns are upside down. A crash then adds to the total and not to the noise, where it would
    make every later loss count for less.
    """
    unit = _unit(live, history)
    shocks = np.zeros(LAGS + max(len(live), len(history)))
    past_products, products = np.zeros(LAGS), np.zeros(LAGS)
    past, active, mean, lowest, past_sizes, past_cubes = 0, 0, 0.0, np.inf, 0.0, 0.0
    highest, second = -np.inf, -np.inf
    for value in history:
        if not np.isnan(value):
            highest, second = max(highest, value / unit), max(second, min(highest, value / unit))
            past += 1
            active += value != 0
            lowest = min(lowest, value / unit)
            mean, shock = _observe(value / unit, past, mean, shocks, past_products)
            past_sizes += abs(shock)
            past_cubes += shock**3
    past_worst = max(mean - lowest, 0.0)
    if past_products[0] <= ROUNDING * past:
        past, active = 0, 0
    ratio = variance_ratio(past_products, past, ODDS_OF_NONE)

    null = min(max(claim / unit, -LARGEST), LARGEST)
    n, mean, lowest, sizes, cubes = 0, 0.0, np.inf, 0.0, 0.0
    crashes, crashed = 0, 0.0
    deviation = np.inf
    if active >= MIN_PERIODS:
        deviation = math.sqrt(past_products[0] / past)
    for t, value in enumerate(live):
        scaled = min(max(value / unit, -LARGEST), LARGEST)
        if decay and not np.isnan(value) and scaled - null > max(CRASH * deviation, WELL_BEYOND * (second - null)):
            bet = COLLAPSE / math.sqrt(yearly) / deviation
            crashes += 1
            crashed += min(math.log1p(bet * (scaled - null)) / bet, CRASH * deviation)
        elif not np.isnan(value):
            n += 1
            active += value != 0
            lowest = min(lowest, scaled)
            mean, shock = _observe(scaled, n, mean, shocks, products)
            sizes += abs(shock)
            cubes += shock**3
            if n % REFIT == 0:
                pooled = variance_ratio(past_products + products, past + n, ODDS_OF_NONE)
                ratio = max(pooled, variance_ratio(products, n, ODDS_OF_NO_CHANGE))
        if not np.isnan(value):
            highest, second = max(highest, scaled), max(second, min(highest, scaled))
        # When ordinary days grow wilder, so will the history's rare losses. Absolute sizes see this past a crash.
        wilder = min(max(sizes * past / (past_sizes * n), 1.0) ** WILDER_YET, WILDEST) if past_sizes * n > 0 else 1.0
        squares, variance = wilder**2 * past_products[0] + products[0], np.inf
        if active >= MIN_PERIODS and squares > ROUNDING * (past + n):
            # Squares about the hypothesis, not the live mean, do the work of Student's tail in a short sample.
            gap = (mean - null) ** 2
            alone = (products[0] + min(n, MIN_PERIODS) * gap) / max(n, 1)
            variance = ratio * max((squares + n * gap) / (past + n - 1), alone)
        deviation = math.sqrt(variance / ratio)
        track[t, COUNT] = n + crashes
        track[t, TOTAL] = n * (mean - null) + crashed
        track[t, SQUARES] = products[0]
        track[t, VARIANCE] = variance
        track[t, MEMORY] = ratio
        track[t, THIRD] = min((wilder**3 * past_cubes + cubes) / max(past + n, 1), cubes / max(n, 1), 0.0) * ratio**2
        track[t, WORST] = max(wilder * past_worst, mean - lowest)
    return unit, past


@kernel
def _unit(live: Floats, history: Floats) -> float:
    """A size to divide by, which no later return can change."""
    largest = 0.0
    for value in history:
        if abs(value) > largest:
            largest = abs(value)
    if largest > 0:
        return largest
    for value in live:
        if abs(value) > 0:
            return float(abs(value))
    return 1.0


@kernel
def _observe(value: float, n: int, mean: float, shocks: Floats, products: Floats) -> tuple[float, float]:
    """Add the n-th value to the lagged products. Returns the new mean and the value's recursive residual.

    Recursive residuals are uncorrelated for independent returns whatever their mean, so neither a real
    edge nor a lucky backtest passes for dependence. `shocks` fills backwards, ahead of LAGS zeros.
    """
    shock = (value - mean) * math.sqrt((n - 1) / n)
    recent = shocks[len(shocks) - LAGS - n :]
    recent[0] = shock
    for lag in range(len(products)):
        products[lag] += shock * recent[lag]
    return mean + (value - mean) / n, shock


@kernel
def variance_ratio(products: Floats, n: int, odds: float) -> float:
    """Long-run variance over variance, at least 1, from the lagged products of n observations.

    An AR(1) takes the first lag. A geometric tail is fitted to the autocorrelations of its residuals, and
    summed. Each part counts as far as it is believed, so independent returns pay little.
    """
    if not products[0] > 0:
        return 1.0
    ar = products[1] / products[0]
    ar = min(ar * _belief(ar * math.sqrt(n), odds) * (1 + 3 / n), 0.97)
    left = (1 + ar * ar) * products[0] - 2 * ar * products[1]
    slow = 0.0
    for fading in FADING:
        fit, norm, weight = 0.0, 0.0, fading
        for lag in range(2, LAGS - 1):
            fit += weight * ((1 + ar * ar) * products[lag] - ar * (products[lag - 1] + products[lag + 1]))
            norm += weight * weight
            weight *= fading
        first = fit / (left * norm)
        slow = max(slow, 2 * first / (1 - fading) * _belief(first * math.sqrt(n * norm), odds))
    return float(max(left / products[0] * (1 + slow) / (1 - ar) ** 2, 1.0))


@kernel
def _belief(z: float, odds: float) -> float:
    """The posterior weight of an effect that is z standard errors from none."""
    return 1 / (1 + odds * math.exp(-z * z / 2))
