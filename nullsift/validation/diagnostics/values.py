"""Arrays made small and plain enough for result.json."""

import math

import numpy as np

from nullsift.stats.arrays import Floats, Ints, Singles
from nullsift.validation.diagnostics.records import Histogram

POINTS = 250


def finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def rounded(value: float) -> float:
    """To six figures: more than an estimate is worth, and too few to show the order in which a sum was taken."""
    return float(f"{value:.6g}")


def listed(values: Floats) -> list[float]:
    return list(map(rounded, values.tolist()))


def thinned(count: int) -> Ints:
    """Evenly spread positions, with the first and the last."""
    return np.linspace(0, count - 1, min(count, POINTS)).round().astype(np.int64)


def histogram(values: Floats | Singles, edges: Floats) -> Histogram:
    """Values beyond the edges count in the outer bins."""
    return Histogram(listed(edges), np.histogram(np.clip(values, edges[0], edges[-1]), edges)[0].tolist())
