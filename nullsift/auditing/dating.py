"""Which bar a return was earned on. To date it by its signal, a bar or two before, is no look-ahead."""

from collections.abc import Sequence

import numpy as np

from nullsift.panel import Floats, Mask
from nullsift.stats.arrays import Ints

LEADS = 2
# How much better than its own date's a later bar must explain the size of a return.
CLEARLY = 0.1
FACTORS = (-4.0, 5.0)
# As shares of a usual return: the most that costs take from a bar on which nothing moves, and that interest adds.
COSTS, INTEREST = 0.3, 0.05


def leads_by_size(returns: Floats, moves: Floats, bars: Ints) -> tuple[Ints, Ints]:
    """For each trial, the lead and the asset whose `moves` its returns follow in size. They are dated by `bars`."""
    own, traded = np.abs(returns), (returns != 0).astype(np.float64)
    count = np.maximum(traded.sum(axis=0), 1)[:, None]
    own_mean = own.sum(axis=0)[:, None] / count
    own_variance = np.sum(own**2, axis=0)[:, None] / count - own_mean**2
    fits = []
    for lead in range(LEADS + 1):
        sizes = np.abs(moves[bars + lead])
        mean = traded.T @ sizes / count
        variance = (traded.T @ sizes**2 / count - mean**2) * own_variance
        fit = (own.T @ sizes / count - mean * own_mean) / np.sqrt(np.maximum(variance, 1e-300))
        # The best of many chance correlations is about this large.
        chance = 3 / np.sqrt(count) if lead else 0
        fits.append(np.where((fit > chance) & (variance > 0), fit - CLEARLY * bool(lead), -np.inf))
    leads, assets = np.divmod(np.hstack(fits).argmax(axis=1), moves.shape[1])
    return leads, assets


def is_earned_by(probes: Sequence[Sequence[Floats]], usual: Floats) -> Mask:
    """Whether each trial's return is a position times a certain bar's moves, where sizes don't show it.

    Each probe has the real returns, then those when that bar's moves are multiplied by each of the `FACTORS`.
    """
    real, down, up = np.moveaxis(np.array(probes), 1, 0) / np.maximum(usual, 1e-300)
    slope = (up - down) / (FACTORS[1] - FACTORS[0])
    is_line = np.abs(down + slope * (1 - FACTORS[0]) - real) <= 0.5 * np.abs(slope) + 1e-3
    still, slack = real - slope, 0.1 * np.abs(slope)
    fits = is_line & (still >= -COSTS - slack) & (still <= INTEREST + slack)
    return np.asarray(fits.all(axis=0) & (np.abs(slope) > 0.1).any(axis=0))
