"""Figures for every column of a panel at once. Each column is taken over its own life, with its gaps closed."""

import numpy as np
from numpy.typing import ArrayLike

from nullsift.stats._kernels.block_length import politis_white
from nullsift.stats._kernels.compiled import kernel, summing_kernel
from nullsift.stats._kernels.sums import centre, dot
from nullsift.stats.arrays import Floats, as_series, require
from nullsift.stats.profile import ABSOLUTE_ROUNDING, MIN_PERIODS, RELATIVE_ROUNDING
from nullsift.stats.sharpe import expected_max_sharpe, psr_of_each

# Politis and White's rule looks at five autocorrelations at the least.
SHORTEST_FOR_BLOCKS = 8


def optimal_block_length(x: ArrayLike) -> Floats:
    """Each column's mean block length for the stationary bootstrap: (G/g)^(2/3)·n^(1/3).

    G = Σ w(k)·|k|·γ(k) and g = Σ w(k)·γ(k), over autocovariances γ in a flat-top window w (Politis and
    White 2004; Patton, Politis and White 2009). It can be below 1. NaN for a column that is flat, or has
    fewer than 8 observations.
    """
    return _block_lengths(as_series(x))


def deflated_sharpe(x: ArrayLike, m: int | None = None) -> Floats:
    """Each column's `dsr`, from its own moments and the variance of all the columns' Sharpe ratios.

    `m` counts every trial, by default the columns. If some were not kept, the variance is at least the 1/n
    of pure noise. NaN for a column that is flat or has fewer than 24 non-zero periods; it still counts in m.
    """
    series = as_series(x)
    m = len(series) if m is None else m
    require(m >= len(series), "m", m, f"at least the {len(series):,} columns given")
    sharpe, n, skew, kurtosis = moments(series)
    tested = sharpe[~np.isnan(sharpe)]
    spread = tested.var(ddof=1) if len(tested) > 1 else 0.0
    floor = 1 / n if m > len(series) or len(tested) == 1 else 0.0
    return psr_of_each(sharpe, n, skew, kurtosis, expected_max_sharpe(m) * np.sqrt(np.maximum(spread, floor)))


@kernel
def _varies(mean: float, squares: float, n: int) -> bool:
    return squares > (n - 1) * max(RELATIVE_ROUNDING * abs(mean), ABSOLUTE_ROUNDING) ** 2


@kernel
def _block_lengths(series: Floats) -> Floats:
    lengths, x = np.full(len(series), np.nan), np.empty(series.shape[1])
    for j in range(len(series)):
        n, mean = centre(series[j], x)
        if n >= SHORTEST_FOR_BLOCKS and _varies(mean, dot(x[:n], x[:n]), n):
            lengths[j] = politis_white(x[:n])
    return lengths


@summing_kernel
def moments(series: Floats) -> Floats:
    """Rows of Sharpe ratio, periods, skew and kurtosis: NaN for a strategy that can't be tested."""
    figures, x = np.full((4, len(series)), np.nan), np.empty(series.shape[1])
    for j in range(len(series)):
        n, mean = centre(series[j], x)
        second = third = fourth = 0.0
        active = 0
        for t in range(n):
            square = x[t] * x[t]
            second, third, fourth = second + square, third + square * x[t], fourth + square * square
            active += abs(x[t] + mean) > ABSOLUTE_ROUNDING
        if active >= MIN_PERIODS and _varies(mean, second, n):
            figures[0, j], figures[1, j] = mean / np.sqrt(second / (n - 1)), n
            figures[2, j], figures[3, j] = np.sqrt(n) * third / second**1.5, n * fourth / second**2
    return figures
