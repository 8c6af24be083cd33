"""How a series moves from one period to the next, which tells returns, prices and volumes apart."""

import numpy as np

from nullsift.panel import Floats

# Fewer values than this say nothing of what is usual for a series.
ENOUGH = 10
_WIDEST_WINDOW = 24


def jumpiness(values: Floats) -> Floats:
    """Each column's mean step over its spread: 1.4 for independent values, and near 0 for a level that wanders.

    NaN where there are too few values, or they never change.
    """
    steps, seen = np.abs(np.diff(values, axis=0)), ~np.isnan(values)
    count, size = np.count_nonzero(~np.isnan(steps), axis=0), seen.sum(axis=0)
    with np.errstate(all="ignore"):
        step = np.nansum(steps, axis=0) / count
        # One great jump would swell a standard deviation, and make ordinary steps look small.
        spread = np.nansum(np.abs(values - np.nansum(values, axis=0) / size), axis=0) / size
        return np.where((count >= ENOUGH) & (step > 0), step / spread, np.nan)


def reverts(moves: Floats) -> bool:
    """Whether changes are undone in the next period, far beyond chance. A volume's are, and a price's are not."""
    seen = moves[np.isfinite(moves)]
    if len(seen) < ENOUGH or not (limit := 2 * np.median(np.abs(seen))):
        return False
    seen = seen.clip(-limit, limit)
    return bool(seen[1:] @ seen[:-1] / (seen @ seen) < -max(0.15, 4.5 / np.sqrt(len(seen))))


def is_averaged(series: Floats) -> bool:
    """Whether each step is taken back some periods later, as when returns overlap or are smoothed over a window."""
    steps = np.diff(series[~np.isnan(series)])
    steps -= steps.mean()
    echoes = [steps[lag:] @ steps[:-lag] / (steps @ steps) for lag in range(1, min(_WIDEST_WINDOW, len(steps) // 2))]
    return bool(min(echoes) < -3 / np.sqrt(len(steps)))
