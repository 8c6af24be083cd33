"""Sharpe ratios against luck. Ratios are per period, and kurtosis is raw (3 for a Gaussian)."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_ndtr, ndtr, ndtri, stdtrit

from nullsift.errors import require
from nullsift.stats.arrays import Floats, Singles

EULER_GAMMA = 0.5772156649015329
# A stored trial's resampled t has somewhat fatter tails than a normal. One that is only counted is drawn this much
# wider, so that storing it never costs more.
UNSEEN_WIDTH = 1.1
# The luckiest of up to 10^15 trials lies in this range.
T_GRID = np.linspace(-6, 12, 1801)


def psr(sharpe: float, n: float, skew: float = 0.0, kurtosis: float = 3.0, threshold: float = 0.0) -> float:
    """The probabilistic Sharpe ratio: Φ((s − s0)·√((n − 1)/v)), with v = 1 − skew·s + (kurtosis − 1)/4·s².

    `threshold` is s0.

    Parameters
    ----------
    sharpe
        The observed Sharpe ratio, per period.
    n
        The number of periods.
    skew
        Of the returns.
    kurtosis
        Of the returns: 3 for a Gaussian.
    threshold
        The ratio to beat, per period.

    Returns
    -------
    float
        The confidence that the true ratio is above the threshold.

    References
    ----------
    Bailey and López de Prado (2012). The Sharpe ratio efficient frontier. Journal of Risk 15(2).

    Examples
    --------
    >>> round(stats.psr(0.1, 253), 3)
    0.943
    """
    require(n > 1, "n", n, "more than 1")
    return float(psr_of_each(sharpe, n, skew, kurtosis, threshold))


def psr_of_each(
    sharpe: Floats | float, n: Floats | float, skew: Floats | float, kurtosis: Floats | float, threshold: Floats | float
) -> Floats:
    return np.asarray(ndtr((sharpe - threshold) * np.sqrt((n - 1) / _variance(sharpe, skew, kurtosis))))


def _variance(sharpe: Floats | float, skew: Floats | float, kurtosis: Floats | float) -> Floats:
    return np.asarray(np.maximum(1 - skew * sharpe + (kurtosis - 1) / 4 * sharpe**2, 1e-12))


def expected_max_sharpe(m: float, variance: float = 1.0) -> float:
    """The best of m worthless trials: √variance·((1 − γ)Φ⁻¹(1 − 1/m) + γΦ⁻¹(1 − 1/(m·e))), and 0 for one.

    γ is Euler's constant.

    Parameters
    ----------
    m
        The number of trials.
    variance
        That of the trials' Sharpe ratios.

    Returns
    -------
    float
        The ratio, in the units of the variance.

    References
    ----------
    Bailey and López de Prado (2014). The deflated Sharpe ratio. Journal of Portfolio Management 40(5).

    Examples
    --------
    >>> round(stats.expected_max_sharpe(1000), 2)
    3.26
    """
    require(m >= 1, "m", m, "1 or more")
    require(variance >= 0, "variance", variance, "0 or more")
    if m == 1:
        return 0.0
    best = -(1 - EULER_GAMMA) * ndtri(1 / m) - EULER_GAMMA * ndtri(1 / (m * math.e))
    return math.sqrt(variance) * max(float(best), 0.0)


def luck_by_spread(ratios: Floats, n: Floats | float, m: int, kept: int) -> Floats:
    """`expected_max_sharpe` at the variance of the tested `ratios`, for a strategy with n periods.

    A kept subset looks more alike than the search did, so its variance is at least the 1/n of pure noise.
    """
    # Sorted, so that rounding does not depend on the order of the columns.
    spread = np.sort(ratios).var(ddof=1) if len(ratios) > 1 else 0.0
    floor = 1 / n if m > kept or len(ratios) == 1 else 0.0
    return np.asarray(expected_max_sharpe(m) * np.sqrt(np.maximum(spread, floor)))


def expected_luckiest(maxima: Singles, resampled: int, m: int) -> float:
    """The t expected of the best of m worthless trials, of which `resampled` gave these ascending bootstrap maxima.

    The others are independent. It is never more than for m independent trials, nor less than zero.
    """
    below = np.searchsorted(maxima, T_GRID) / len(maxima) * np.exp((m - resampled) * log_ndtr(T_GRID / UNSEEN_WIDTH))
    return float(np.clip(T_GRID[-1] - np.trapezoid(below, T_GRID), 0, expected_max_sharpe(m)))


def dsr(sharpe: float, n: float, m: float, variance: float, skew: float = 0.0, kurtosis: float = 3.0) -> float:
    """The deflated Sharpe ratio: `psr` against `expected_max_sharpe(m, variance)`.

    Parameters
    ----------
    sharpe
        The observed Sharpe ratio, per period.
    n
        The number of periods.
    m
        The number of trials.
    variance
        That of the trials' Sharpe ratios.
    skew
        Of the returns.
    kurtosis
        Of the returns: 3 for a Gaussian.

    Returns
    -------
    float
        The confidence that the true ratio is above what luck gives the best of m.

    References
    ----------
    Bailey and López de Prado (2014). The deflated Sharpe ratio. Journal of Portfolio Management 40(5).

    Examples
    --------
    The paper's own example:

    >>> round(stats.dsr(2.5 / 250**0.5, 1250, 100, 0.5 / 250, skew=-3, kurtosis=10), 4)
    0.9004
    """
    return psr(sharpe, n, skew, kurtosis, expected_max_sharpe(m, variance))


def minimum_track_record(
    sharpe: float, skew: float = 0.0, kurtosis: float = 3.0, threshold: float = 0.0, confidence: float = 0.95
) -> float:
    """The periods at which `psr` reaches `confidence`: 1 + v·(Φ⁻¹(confidence)/(s − s0))², or infinity if s ≤ s0.

    Parameters
    ----------
    sharpe
        The observed Sharpe ratio, per period.
    skew
        Of the returns.
    kurtosis
        Of the returns: 3 for a Gaussian.
    threshold
        The ratio to beat, per period.
    confidence
        That which `psr` must reach.

    Returns
    -------
    float
        The number of periods.

    References
    ----------
    Bailey and López de Prado (2012). The Sharpe ratio efficient frontier. Journal of Risk 15(2).

    Examples
    --------
    >>> round(stats.minimum_track_record(0.1))
    273
    """
    require(0.5 <= confidence < 1, "confidence", confidence, "from 0.5 to below 1")
    if sharpe <= threshold:
        return math.inf
    return float(1 + _variance(sharpe, skew, kurtosis) * (ndtri(confidence) / (sharpe - threshold)) ** 2)


def minimum_backtest_length(m: float, sharpe: float) -> float:
    """The history below which the best of m worthless trials is expected to show this ratio: (Emax(m)/s)².

    An annual ratio gives years. Infinity if s ≤ 0.

    Parameters
    ----------
    m
        The number of trials.
    sharpe
        The ratio that the best of them shows.

    Returns
    -------
    float
        The length, in the periods of the ratio.

    References
    ----------
    Bailey, Borwein, López de Prado and Zhu (2014). Pseudo-mathematics and financial charlatanism. Notices of the AMS
    61(5).

    Examples
    --------
    >>> round(stats.minimum_backtest_length(45, 1.0), 1)
    5.0
    """
    best = expected_max_sharpe(m)
    return math.inf if sharpe <= 0 else (best / sharpe) ** 2


def haircut_sharpe(sharpe: ArrayLike, n: ArrayLike, adjusted_p: ArrayLike, two_sided: bool = False) -> Floats:
    """The ratio at which a single test would give the adjusted p: t⁻¹(1 − p)/√n, from 0 up to `sharpe`.

    A negative ratio is left as it is.

    Parameters
    ----------
    sharpe
        The observed Sharpe ratio, per period.
    n
        The number of periods.
    adjusted_p
        From `adjust`, or Romano-Wolf's.
    two_sided
        Whether that p-value is two-sided.

    Returns
    -------
    numpy.ndarray
        The ratios that are left, per period.

    References
    ----------
    Harvey and Liu (2015). Backtesting. Journal of Portfolio Management 42(1).

    Examples
    --------
    >>> stats.haircut_sharpe([0.1], 1000, [0.05]).round(3)
    array([0.052])
    """
    periods, p = np.asarray(n, dtype=np.float64), np.asarray(adjusted_p, dtype=np.float64)
    require(np.all(periods > 1), "n", n, "more than 1")
    require(not np.any((p < 0) | (p > 1)), "adjusted_p", adjusted_p, "from 0 to 1")
    t = np.abs(stdtrit(periods - 1, np.clip(p / 2 if two_sided else p, 1e-300, 0.5)))
    return np.asarray(np.minimum(sharpe, np.where(p == 0, np.inf, t) / np.sqrt(periods)))
