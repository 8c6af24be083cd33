"""A live strategy's forecast, updated by its returns, and the size that follows from it."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nullsift.errors import require
from nullsift.records import ByValue
from nullsift.stats._kernels.bets import DAYS
from nullsift.stats._kernels.compiled import kernel, summing_kernel
from nullsift.stats._kernels.noise import COLUMNS, MEMORY, TOTAL, VARIANCE, follow
from nullsift.stats.arrays import Floats, Mask, observed_deviation, one_series

# The true annual ratio is followed on a grid, which reaches this far beyond zero and the claim.
POINTS, REACH = 49, 3.0
# At promotion the claim is right with this chance, and otherwise off by a deviation of DOUBT, or half of itself.
CLAIM_HOLDS, DOUBT = 0.5, 0.5
# Edges change this often in a year: to about half of the claim, with a deviation of this or of the claim.
CHANGES_A_YEAR, LEAST_CHANGE = 0.05, 0.7
# A full position is for this ratio, or for the claim if that is higher.
FULL_RATIO = 1.5
VOLATILITY_HALF_LIFE_YEARS, FEWEST_PERIODS = 0.5, 6
# The size stays until its target is off by a band, and goes back to the first size when its target is near that. Both
# are shares of the first size, or of the smallest that is worth a trade.
BAND, NEAR = 0.35, 0.15
# Once it has decayed, the claim has lost the benefit of the doubt.
DECAYED_BAND, DECAYED_NEAR = 0.15, 0.05
STEPS, SMALLEST_SIZE = 20, 0.6
# Then these chances of an edge above zero stop it and start it again, and make it count as earning or no longer.
STOP, RESTART = 0.65, 0.85
EARNING, NOT_EARNING = 0.95, 0.8


@dataclass(frozen=True, eq=False)
class Sizing(ByValue):
    """After each live period: the annual ratio to expect, the size to hold, and whether it earns though decayed."""

    forecast: Floats
    size: Floats
    is_earning: Mask


def sizing(
    live: ArrayLike,
    history: ArrayLike,
    claim: float,
    *,
    proven_at: int | None = None,
    decayed_at: int | None = None,
    periods_per_year: float = DAYS,
) -> Sizing:
    """Update one strategy's claimed ratio by its live returns, and size it in proportion.

    The true ratio starts near the claim and may change at any time, so a hidden Markov filter follows it. The size is
    Kelly's, as a share of a full position: the forecast over 1.5, or over the claim if that is higher, less any growth
    in volatility. It lies between 0 and 1, and moves only in steps that are worth a trade. A row depends on no later
    row.

    Parameters
    ----------
    live
        Excess returns since promotion, at the scale of the history, with NaN for no observation.
    history
        Those before it.
    claim
        The annual information ratio that was forecast.
    proven_at
        The row on which its edge was proven. Only from then may its size grow.
    decayed_at
        The row on which it was shown to be below the claim. From then its size is 0 unless an edge is still likely.
    periods_per_year
        Of the returns.

    Returns
    -------
    Sizing
        `forecast`, `size` and `is_earning`, each in the shape of `live`.

    Examples
    --------
    >>> history, live = np.random.default_rng(0).normal(0.001, 0.01, (2, 1260))
    >>> [float(stats.sizing(each, history, 1.5).size[-1]) for each in (live, live - 0.002)]
    [1.0, 0.0]
    """
    x, past, yearly = one_series(live, "live"), one_series(history, "history"), float(periods_per_year)
    require(0 < yearly < np.inf, "periods_per_year", periods_per_year, "above zero")
    require(math.isfinite(claim), "the claim", claim, "a finite annual ratio")
    seen, track = ~np.isnan(x), np.empty((len(x), COLUMNS))
    deviation = observed_deviation(past)
    # Upside down, as for decay, so that a crash counts against the strategy and does not pass for noise.
    follow(-x, -past, 0.0, True, yearly, track)
    gains = -np.diff(track[:, TOTAL], prepend=0) / np.sqrt(track[:, VARIANCE] / track[:, MEMORY])

    ratios = np.linspace(min(claim, 0) - max(REACH, claim), max(claim, 0) + REACH, POINTS)
    ratios += claim - ratios[(at_claim := np.abs(ratios - claim).argmin())]
    belief = (1 - CLAIM_HOLDS) * _bell(ratios, claim, max(DOUBT, abs(claim) / 2))
    belief[at_claim] += CLAIM_HOLDS
    changed = _bell(ratios, min(claim / 2, claim), max(LEAST_CHANGE, abs(claim)))
    weights = np.where(seen & np.isfinite(track[:, VARIANCE]), 1 / track[:, MEMORY], 0)
    forecast, chance = _filtered(gains, weights, ratios, belief, changed, yearly)
    target = forecast / max(claim, FULL_RATIO)
    proven, decayed = (np.arange(len(x)) >= (len(x) if at is None else at) for at in (proven_at, decayed_at))
    first = first_size(claim)
    target[_latched(decayed & (chance < STOP), chance >= RESTART)] = 0
    sizes = _sizes(target, np.where(proven, 1.0, first), x / (deviation or np.inf), decayed, first, yearly)
    return Sizing(forecast, sizes, _latched(decayed & (chance >= EARNING), chance < NOT_EARNING))


def first_size(claim: float) -> float:
    """The size at promotion."""
    return round(STEPS * min(max(claim / FULL_RATIO, 0.0), 1.0)) / STEPS


def _latched(on: Mask, off: Mask) -> Mask:
    """Whether each row is nearer after an `on` than an `off`. The gap between the two keeps advice from flickering."""
    last_on, last_off = np.maximum.accumulate(np.where([on, off], np.arange(len(on)), -1), axis=1)
    return np.asarray(last_on > last_off)


def _bell(ratios: Floats, centre: float, deviation: float) -> Floats:
    density = np.exp(-0.5 * ((ratios - centre) / deviation) ** 2)
    return np.asarray(density / density.sum())


@summing_kernel
def _filtered(gains: Floats, weights: Floats, ratios: Floats, belief: Floats, changed: Floats, yearly: float) -> Floats:
    """Rows of the mean ratio and of the chance that it is positive. `gains` are in deviations of a period."""
    out, costs, last = np.zeros((2, len(gains))), np.empty(len(ratios)), -1.0
    means, hazard = ratios / math.sqrt(yearly), min(CHANGES_A_YEAR / yearly, 1.0)
    for t in range(len(gains)):
        if weights[t] > 0:
            if weights[t] != last:
                last = weights[t]
                for k in range(len(ratios)):
                    costs[k] = math.exp(max(-last * means[k] ** 2 / 2, -100.0))
            # On an even grid, the likelihoods are a geometric series.
            step = math.exp(min(max(last * gains[t] * (means[1] - means[0]), -4.0), 4.0))
            likelihood, total = 1.0, 0.0
            for k in range(len(ratios)):
                belief[k] = (belief[k] + hazard * (changed[k] - belief[k])) * likelihood * costs[k]
                total, likelihood = total + belief[k], likelihood * step
            for k in range(len(ratios)):
                belief[k] /= total
        mean, chance = 0.0, 0.0
        for k in range(len(ratios)):
            mean, chance = mean + belief[k] * ratios[k], chance + belief[k] * (ratios[k] > 0)
        out[0, t], out[1, t] = mean, chance
    return out


@kernel
def _sizes(target: Floats, most: Floats, moves: Floats, decayed: Mask, first: float, yearly: float) -> Floats:
    """`moves` are the returns, in deviations of the history."""
    sizes, size, variance = np.empty(len(target)), first, 1.0
    scale = max(first, SMALLEST_SIZE)
    fading = 0.5 ** (1 / max(VOLATILITY_HALF_LIFE_YEARS * yearly, FEWEST_PERIODS))
    for t in range(len(target)):
        if not np.isnan(moves[t]):
            variance = fading * variance + (1 - fading) * moves[t] ** 2
            wanted = min(max(target[t] / math.sqrt(max(variance, 1.0)), 0.0), most[t])
            band, near = (DECAYED_BAND, DECAYED_NEAR) if decayed[t] else (BAND, NEAR)
            if wanted == 0:
                size = 0.0
            elif abs(wanted - first) <= near * scale:
                size = first
            elif abs(wanted - size) >= band * scale:
                size = round(STEPS * wanted) / STEPS
        sizes[t] = size
    return sizes
