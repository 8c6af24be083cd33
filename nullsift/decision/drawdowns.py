"""How deep a fall to expect of a portfolio."""

import numpy as np

from nullsift.stats._kernels.compiled import kernel
from nullsift.stats.arrays import Floats, Ints

PATHS, BLOCKS = 1000, 6


def likely_drawdowns(
    history: Floats, periods: float, deviation: float, mean: float, doubt: float, seed: int
) -> tuple[float, float]:
    """The median and the ninth decile of the deepest fall in so many periods.

    Paths are blocks of the `history`, which keep its streaks and tails, at the `deviation` per period. Each has its
    own mean, which is `mean` give or take `doubt`.
    """
    rng, seen = np.random.default_rng(seed), history[~np.isnan(history)]
    shocks = (seen - seen.mean()) * deviation / seen.std()
    # Bars are summed until a path has no more than two thousand.
    size = min(int(np.ceil(periods / 2000)), max(len(shocks) // 24, 1))
    shocks = shocks[len(shocks) % size :].reshape(-1, size).sum(axis=1)
    steps = max(round(periods / size), 1)
    stretch = max(steps / 2000, 1)
    steps = round(steps / stretch)
    length = max(min(-(-steps // BLOCKS), len(shocks) // 12), 1)
    starts = rng.integers(len(shocks), size=(PATHS, -(-steps // length)))
    means = rng.normal(mean, doubt, PATHS) * size * stretch
    median, high = np.quantile(_deepest(shocks * np.sqrt(stretch), means, starts, length, steps), [0.5, 0.9])
    return float(median), float(high)


@kernel
def _deepest(shocks: Floats, means: Floats, starts: Ints, length: int, steps: int) -> Floats:
    falls, ring = np.empty(len(means)), np.concatenate((shocks, shocks[:length]))
    for path in range(len(means)):
        level = lowest = 1.0
        for block, start in enumerate(starts[path]):
            for t in range(start, start + min(length, steps - block * length)):
                level = min(level * (1 + means[path] + ring[t]), 1.0)
                lowest = min(lowest, level)
        falls[path] = 1 - max(lowest, 0.0)
    return falls
