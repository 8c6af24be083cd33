"""Losses that a history has missed. A lucky sample is one without its worst losses, and the universe shows them."""

import math

import numpy as np

from nullsift.stats._kernels.compiled import kernel
from nullsift.stats.arrays import Floats, Ints
from nullsift.stats.profile import MIN_LOSSES, Profile

# The luckiest of many left-skewed samples shows about two thirds of its true skew.
MOST_RAISED = 1.5
# A crash is a fall of this many calm deviations. Smaller ones are ordinary skew, which Hall's transformation covers.
CRASH = 4.0
# With more crashes than this, hardly one history in a million escapes them all, and Hall's transformation holds.
MOST_CRASHES = 14.0
# Histories that met few crashes understate them, and the most dangerous show none. Doubling keeps BH and Holm at
# their levels for 200 crash-prone strategies, from 120 to 1,260 periods.
ALLOWANCE = 2.0
# These two bound the work. Below a t of 2 nothing passes a corrected test, whatever the chance.
MAX_SAMPLED = 200
T_GRID = np.geomspace(2, 100, 60)


def feared_skew(tested: Profile) -> Floats:
    """Each strategy's negative skew, raised by up to half towards that of the universe's left-skewed strategies.

    Positive skew earns no credit, which would let strategies that seldom trade through.
    """
    own = np.minimum(tested.skew, 0)
    typical = math.fsum(own**2) / min(math.fsum(own), -1e-12)
    return np.asarray(np.clip(typical, MOST_RAISED * own, own))


def unmet_crashes(tested: Profile) -> Floats:
    """For each strategy, the chance that a worthless one like the others reaches its t by meeting too few crashes.

    Each left-skewed history is read as calm noise and c crashes of J calm deviations, matched to its third and
    fourth moments. Were it worthless, it would meet a Poisson number k, and its t would be
    ((c − k)·J + √n·Z)/√(n + k·J²). The chance is the mean over the universe, with the largest term cut down to the
    next: one disaster, or one wrong number, says little about the rest.
    """
    skew, tails = np.maximum(-tested.skew, 1e-6), np.maximum(tested.kurtosis - 3, 1e-6)
    crashes = tested.periods * skew**4 / tails**3
    size = tails / skew / np.sqrt(np.maximum(1 - skew**2 / (tails + 2), 1e-6))
    prone = np.flatnonzero((tested.skew < 0) & (size > CRASH) & (crashes < MOST_CRASHES))
    if len(prone) < 2:
        return np.zeros(len(skew))
    # Ordering by the data makes the sample independent of column order.
    prone = prone[np.lexsort((size[prone], crashes[prone]))]
    rows = prone[np.linspace(0, len(prone) - 1, min(len(prone), MAX_SAMPLED)).astype(np.int64)]
    # Less than one crash is what the moments make of a large gain beside it: one crash, of their net size.
    whole = np.maximum(crashes[rows], 1)
    chance = _chances(whole, size[rows] * crashes[rows] / whole, tested.periods[rows], T_GRID)
    chance *= ALLOWANCE * len(prone) / len(rows) / len(skew)
    return np.asarray(np.exp(np.interp(tested.plain_t, T_GRID, np.log(np.maximum(chance, 1e-300)), left=-np.inf)))


@kernel
def _chances(crashes: Floats, size: Floats, periods: Ints, grid: Floats) -> Floats:
    total = np.zeros(len(grid))
    for g, t in enumerate(grid):
        each = np.zeros(len(crashes))
        for i, c in enumerate(crashes):
            poisson, n = math.exp(-c), periods[i]
            calm_losses = n * 0.5 * math.erfc(c * size[i] / n / math.sqrt(2))
            for met in range(int(c) + 1):
                short = t * math.sqrt(n + met * size[i] ** 2) - (c - met) * size[i]
                # A history with too few losses would not be tested.
                if met + 2 * calm_losses >= MIN_LOSSES:
                    each[i] += poisson * 0.5 * math.erfc(short / math.sqrt(2 * n))
                poisson *= c / (met + 1)
        largest = each.argmax()
        each[largest] = 0
        total[g] = each.sum() + each.max()
    return total
