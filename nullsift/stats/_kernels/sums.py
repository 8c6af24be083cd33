"""Small loops that the kernels share."""

import numpy as np

from nullsift.stats._kernels.compiled import inner_kernel, summing_kernel
from nullsift.stats.arrays import Floats


@inner_kernel
def centre(row: Floats, out: Floats) -> tuple[int, float]:
    """Write a row's observations, less their mean, to the start of `out`. Returns their count and mean."""
    n = 0
    for value in row:
        out[n] = value
        n += not np.isnan(value)
    mean = _total(out[:n]) / n
    for t in range(n):
        out[t] -= mean
    return n, mean


@summing_kernel
def moments(x: Floats) -> tuple[float, float, float]:
    """The deviation (over n − 1), skew and raw kurtosis of a centred series. NaN where it has none."""
    n, second, third, fourth = len(x), 0.0, 0.0, 0.0
    for t in range(n):
        square = x[t] * x[t]
        second, third, fourth = second + square, third + square * x[t], fourth + square * square
    return np.sqrt(second / (n - 1)) if n else np.nan, np.sqrt(n) * third / second**1.5, n * fourth / second**2


@summing_kernel
def _total(values: Floats) -> float:
    total = 0.0
    for t in range(len(values)):
        total += values[t]
    return total


@summing_kernel
def dot(a: Floats, b: Floats) -> float:
    """Unlike BLAS, this rounds the same way whatever the alignment or the number of threads."""
    total = 0.0
    for t in range(len(a)):
        total += a[t] * b[t]
    return total
