"""Trials as unit vectors, so that what they have in common can be read from their inner products."""

import math
from dataclasses import dataclass

import numpy as np

from nullsift.stats._kernels.compiled import summing_kernel
from nullsift.stats.arrays import Floats, Ints
from nullsift.stats.profile import RELATIVE_ROUNDING


@dataclass(frozen=True)
class Directions:
    """Each trial's residuals from a regression on the benchmark: `unit` has length 1, and `size` was their length.

    Gaps are zeros, and so is all of a trial that the benchmark explains. `t` is the intercept's, which is linear in
    the returns, and `active` counts the periods with a return other than zero.
    """

    unit: Floats
    size: Floats
    t: Floats
    active: Ints


def directions(returns: Floats, benchmark: Floats) -> Directions:
    """`returns` has a row for each trial."""
    return Directions(*_residuals(np.ascontiguousarray(returns), np.ascontiguousarray(benchmark)))


@summing_kernel
def _residuals(returns: Floats, benchmark: Floats) -> tuple[Floats, Floats, Floats, Ints]:
    count, periods = returns.shape
    unit, size, t, active = np.zeros((count, periods)), np.ones(count), np.zeros(count), np.zeros(count, np.int64)
    for j, row in enumerate(returns):
        n = total = market = shared = squares = own = 0.0
        for k in range(periods):
            if not np.isnan(row[k] + benchmark[k]):
                n, total, market = n + 1, total + row[k], market + benchmark[k]
                shared, squares, own = shared + row[k] * benchmark[k], squares + benchmark[k] ** 2, own + row[k] ** 2
                active[j] += row[k] != 0
        spread = squares - market**2 / n
        beta = (shared - total * market / n) / spread if spread > RELATIVE_ROUNDING * squares else 0.0
        alpha, left = (total - beta * market) / n, 0.0
        for k in range(periods):
            if not np.isnan(row[k] + benchmark[k]):
                unit[j, k] = row[k] - alpha - beta * benchmark[k]
                left += unit[j, k] ** 2
        scale = 1 / math.sqrt(left) if left > RELATIVE_ROUNDING * own else 0.0
        for k in range(periods):
            unit[j, k] *= scale
        if scale:
            size[j], t[j] = 1 / scale, alpha * n * scale
    return unit, size, t, active
