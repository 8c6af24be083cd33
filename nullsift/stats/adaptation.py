"""Whether a search learnt from its own results, from the order of its trials.

An optimiser's trials get better, and each is most like an earlier one that did well. A grid may get better too, but
each of its trials is most like the one a fixed number of steps back, however that did. Among random trials the most
alike may be a good one, but they don't get better. So both signs are needed.
"""

import numpy as np

from nullsift.stats.arrays import Floats
from nullsift.stats.directions import directions

# Fewer trials can show neither sign, and can't gain much by adapting.
FEWEST_TRIALS = 12
# In standard errors. Trials in random order pass the first about once in a hundred times.
ORDERED, FOLLOWING = 2.5, 3.5
# A large grid on a slope reaches a preference of 0.1, and evolution strategies, the least direct optimisers, 0.2.
PREFERENCE = 0.17
# Later trials can look further back, so each is compared only with this many on either side.
PEERS = 10


def is_ordered(t: Floats) -> bool:
    """Whether results rise with time, or stay near the one before, more than in a random order."""
    if len(t) < FEWEST_TRIALS or not np.ptp(t):
        return False
    ranks = np.searchsorted(np.sort(t), t).astype(np.float64)
    ranks = (ranks - ranks.mean()) / ranks.std()
    trend, serial = np.corrcoef(ranks, np.arange(len(t)))[0, 1], np.mean(ranks[1:] * ranks[:-1])
    return bool(max(trend, serial) * np.sqrt(len(t)) > ORDERED)


def follows_winners(returns: Floats, benchmark: Floats, t: Floats) -> bool:
    """Whether each trial's closest forerunner did better than those at the distances that its peers look back.

    `returns` has a row for each trial, in order. The preference is the chance that it did, less the chance that it
    did worse.
    """
    unit, count = directions(returns, benchmark).unit, len(t)
    later = np.arange(1, count)
    # Of copies, the latest is the forerunner, whatever the last digits of their correlations.
    alike = np.where(np.tri(count, k=-1, dtype=bool), (unit @ unit.T).round(9), -np.inf)
    forerunners = count - 1 - alike[1:, ::-1].argmax(axis=1)
    peers = np.clip(later[:, None] - 1 + np.arange(-PEERS, PEERS + 1), 0, count - 2)
    others = later[:, None] - (later - forerunners)[peers]
    better = np.sign(t[forerunners, None] - t[np.maximum(others, 0)])
    preference = float(np.mean(better, axis=1, where=others >= 0).mean())
    # A rank from −1 to 1 has a variance of a third.
    return preference > max(PREFERENCE, FOLLOWING / np.sqrt(3 * len(later)))
