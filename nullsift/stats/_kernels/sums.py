"""Small loops that the kernels share."""

import numpy as np

from nullsift.stats._kernels.compiled import kernel, summing_kernel
from nullsift.stats.arrays import Floats


@kernel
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
