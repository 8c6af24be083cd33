"""Figures for every column of a panel at once. Each column is taken over its own life, with its gaps closed."""

import numpy as np
from numpy.typing import ArrayLike

from nullsift.errors import require
from nullsift.stats._kernels.block_length import politis_white
from nullsift.stats._kernels.compiled import kernel
from nullsift.stats._kernels.sums import centre, moments
from nullsift.stats.arrays import Floats, as_series
from nullsift.stats.profile import MIN_PERIODS, describe, varies
from nullsift.stats.sharpe import luck_by_spread, psr_of_each

# Politis and White's rule looks at five autocorrelations at the least.
SHORTEST_FOR_BLOCKS = 8


def optimal_block_length(x: ArrayLike) -> Floats:
    """Each column's mean block length for the stationary bootstrap: (G/g)^(2/3)·n^(1/3).

    G = Σ w(k)·|k|·γ(k) and g = Σ w(k)·γ(k), over autocovariances γ in a flat-top window w (Politis and
    White 2004; Patton, Politis and White 2009). It can be below 1. NaN for a column that is flat, or has
    fewer than 8 observations.

    Parameters
    ----------
    x
        Excess returns, periods × strategies. NaN means no observation.

    Returns
    -------
    numpy.ndarray
        A length for each column, in periods.

    References
    ----------
    Politis and White (2004). Automatic block-length selection for the dependent bootstrap. Econometric Reviews 23(1).

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(0, 0.01, (1000, 20))
    >>> smoothed = np.convolve(x[:, 0], np.ones(10))
    >>> [bool(stats.optimal_block_length(each)[0] > 5) for each in (x[:, 0], smoothed)]
    [False, True]
    """
    mean, deviation, lengths = _block_lengths(as_series(x))
    return np.where(varies(mean, deviation), lengths, np.nan)


def deflated_sharpe(x: ArrayLike, m: int | None = None) -> Floats:
    """Each column's `dsr`, from its own moments and the variance of all the columns' Sharpe ratios.

    If some trials were not kept, the variance is at least the 1/n of pure noise.
    NaN for a column that is flat or has fewer than 24 non-zero periods; it still counts in m.

    Parameters
    ----------
    x
        Excess returns, periods × strategies. NaN means no observation.
    m
        All the trials, kept or not (default: the columns).

    Returns
    -------
    numpy.ndarray
        A DSR for each column.

    References
    ----------
    Bailey and López de Prado (2014). The deflated Sharpe ratio. Journal of Portfolio Management 40(5).

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(0, 0.01, (1000, 20))
    >>> x[:, 0] += 0.002
    >>> np.flatnonzero(stats.deflated_sharpe(x) > 0.95)
    array([0])
    """
    series = as_series(x)
    m = len(series) if m is None else m
    require(m >= len(series), "m", m, f"at least the {len(series):,} columns given")
    sharpe, n, skew, kurtosis = sharpe_ratios(series)
    return psr_of_each(sharpe, n, skew, kurtosis, luck_by_spread(sharpe[~np.isnan(sharpe)], n, m, len(series)))


def sharpe_ratios(series: Floats) -> Floats:
    """Rows of Sharpe ratio, periods, skew and kurtosis: NaN for a strategy that can't be tested."""
    periods, active, (mean, deviation, skew, kurtosis, _) = describe(series, np.empty((0, 0), np.float32))
    figures = np.where((active >= MIN_PERIODS) & varies(mean, deviation), [deviation, periods, skew, kurtosis], np.nan)
    figures[0] = mean / figures[0]
    return figures


@kernel
def _block_lengths(series: Floats) -> Floats:
    """Rows of mean, deviation and block length."""
    found, x = np.full((3, len(series)), np.nan), np.empty(series.shape[1])
    for j in range(len(series)):
        n, mean = centre(series[j], x)
        if n >= SHORTEST_FOR_BLOCKS:
            found[0, j], found[1, j], found[2, j] = mean, moments(x[:n])[0], politis_white(x[:n])
    return found
