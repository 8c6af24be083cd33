"""The model confidence set: the strategies that can't be told from the best.

The order of elimination depends on the observed means alone. Putting the strategies back in the reverse of
that order, each step's bootstrap maximum is the last one's and the newcomer's pairs, so every pair is visited
once and not once a step.
"""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from nullsift.errors import require
from nullsift.records import ByValue
from nullsift.stats._kernels import simd
from nullsift.stats._kernels.compiled import kernel, summing_kernel
from nullsift.stats._kernels.resampled_means import deviations, mean_errors
from nullsift.stats.arrays import Floats, Ints, Mask, Singles, as_series, take
from nullsift.stats.folds import COUNT, SUM, fold_sums
from nullsift.stats.profile import MIN_PERIODS, profile
from nullsift.stats.superiority import check_block_length, choose_block_length

MAX_PAIRED = 2000
STRIP = 2 * simd.WIDTH
# Differences below this share of the strategies' own errors are rounding in single precision.
ROUNDING = 1e-5
COLUMNS_FOR_BLOCK_LENGTH = 200


@dataclass(frozen=True, eq=False)
class ConfidenceSet(ByValue):
    """`included` marks the set, and `left_out` the columns with fewer than 24 observations.

    A column is in the set at any level below its `p`, which is NaN where it was not compared pair by pair.
    """

    included: Mask
    p: Floats = field(repr=False)
    left_out: Mask = field(repr=False)
    block_length: float


def model_confidence_set(
    x: ArrayLike, alpha: float = 0.1, block_length: float | None = None, replications: int = 1000, seed: int = 0
) -> ConfidenceSet:
    """A set that holds the column with the largest true mean, with probability 1 − alpha. Negate losses first.

    Hansen, Lunde and Nason (2011), with the range statistic: the largest |mean(i) − mean(j)|/se(i, j) in the
    set is compared with its stationary bootstrap, and the loser of that pair is dropped until the test passes.
    Each mean is taken over the column's own life.

    Above 2,000 columns, those whose simultaneous interval lies wholly below another's are dropped first, in
    linear time. If more than 2,000 remain they are the set, which may then be larger than it need be.

    Parameters
    ----------
    x
        Excess returns, periods × strategies. NaN means no observation.
    alpha
        The chance that the set misses the best.
    block_length
        The mean length of the bootstrap's blocks (default: from the data).
    replications
        Of the bootstrap.
    seed
        Of the bootstrap.

    Returns
    -------
    ConfidenceSet
        Which columns are `included`, and their p-values.

    References
    ----------
    Hansen, Lunde and Nason (2011). The model confidence set. Econometrica 79(2).

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(0, 0.01, (1000, 20))
    >>> x[:, 0] += 0.002
    >>> np.flatnonzero(stats.model_confidence_set(x).included)
    array([0])
    """
    series = as_series(x)
    periods = series.shape[1]
    require(0 < alpha < 1, "alpha", alpha, "between 0 and 1")
    require(replications >= 1 / alpha, "replications", replications, f"at least 1/alpha ({1 / alpha:,.0f})")
    require(0 <= seed < 2**63, "seed", seed, "from 0 to 2^63 − 1")
    require(periods >= MIN_PERIODS, "The number of periods", periods, f"at least {MIN_PERIODS}")
    if block_length is None:
        some = profile(np.ascontiguousarray(series[:: -(-len(series) // COLUMNS_FOR_BLOCK_LENGTH)]))
        block_length = choose_block_length(take(some, some.testable), periods, None)
    check_block_length(block_length, periods)
    totals = fold_sums(series, np.array([0, periods]))[0]
    means, left_out = totals[SUM] / np.maximum(totals[COUNT], 1), totals[COUNT] < MIN_PERIODS
    rows, draws = np.flatnonzero(~left_out), (float(block_length), int(replications), int(seed))
    if len(rows) > MAX_PAIRED:
        rows = rows[_overlapping(series, rows, means[rows], alpha, draws)]
    included, p = np.zeros(len(series), bool), np.full(len(series), np.nan)
    if 0 < len(rows) <= MAX_PAIRED:
        p[rows] = _paired_p(means[rows], np.concatenate(list(mean_errors(series, rows, *draws))))
        rows = rows[p[rows] > alpha]
    included[rows] = True
    return ConfidenceSet(included, p, left_out, float(block_length))


def _overlapping(series: Floats, rows: Ints, means: Floats, alpha: float, draws: tuple[float, int, int]) -> Mask:
    """Whose interval reaches the highest lower end. Errors are taken from the average, which cancels in any pair."""
    common = next(mean_errors(series, rows[:: len(rows) // 100], *draws)).mean(axis=0)
    maxima, parts = np.zeros(len(common), np.float32), []
    for errors in mean_errors(series, rows, *draws):
        errors -= common
        parts.append(deviations(errors))
        errors /= parts[-1].astype(np.float32)[:, None]
        maxima = np.maximum(maxima, np.abs(errors, out=errors).max(axis=0))
    margin = np.quantile(maxima, 1 - alpha, method="higher") * np.concatenate(parts)
    return np.asarray(means + margin >= (means - margin).max())


def _paired_p(means: Floats, errors: Singles) -> Floats:
    weights = _inverse_errors(errors, deviations(errors))
    order, observed = _eliminate(means, weights)
    p = np.empty(len(means))
    p[order] = np.maximum.accumulate((1 + _exceedances(errors, weights, order, observed)) / (errors.shape[1] + 1))
    return p


@summing_kernel
def _inverse_errors(errors: Singles, own: Floats) -> Singles:
    """1/se(i, j), from the differences themselves: a Gram matrix would lose near-copies to cancellation."""
    count, replications = errors.shape
    weights = np.zeros((count, count), np.float32)
    for i in range(count):
        for j in range(i):
            squares = np.float32(0)
            for b in range(replications):
                squares += (errors[i, b] - errors[j, b]) * (errors[i, b] - errors[j, b])
            weights[i, j] = weights[j, i] = 1 / max(np.sqrt(squares / replications), ROUNDING * (own[i] + own[j]))
    return weights


@kernel
def _eliminate(means: Floats, weights: Singles) -> tuple[Ints, Floats]:
    """The order in which strategies leave, and the range statistic as each does."""
    count = len(means)
    order, observed, left = np.empty(count, np.int64), np.empty(count), np.ones(count, np.bool_)
    worst, rival = np.full(count, np.inf), np.full(count, -1)
    for step in range(count):
        loser = np.argmax(worst)
        # A deficit only falls as rivals leave, so it is worked out again only when it seems the largest.
        while rival[loser] < 0 or not left[rival[loser]]:
            worst[loser], rival[loser] = 0.0, loser
            for j in range(count):
                deficit = (means[j] - means[loser]) * weights[loser, j]
                if left[j] and deficit > worst[loser]:
                    worst[loser], rival[loser] = deficit, j
            loser = np.argmax(worst)
        order[step], observed[step] = loser, worst[loser]
        left[loser], worst[loser] = False, -np.inf
    return order, observed


@kernel
def _exceedances(errors: Singles, weights: Singles, order: Ints, observed: Floats) -> Ints:
    """How many replications reach each step's statistic, a cache-sized strip of them at a time."""
    counts, strip = np.zeros(len(order), np.int64), np.zeros((len(order), STRIP), np.float32)
    ordered, maxima = weights[order][:, order], np.empty(STRIP, np.float32)
    for first in range(0, errors.shape[1], STRIP):
        width = min(STRIP, errors.shape[1] - first)
        for step, i in enumerate(order):
            strip[step, :width] = errors[i, first : first + width]
        zero = left = right = simd.repeat(0.0)
        for step in range(len(order) - 1, -1, -1):
            own_left, own_right = simd.load(strip, step * STRIP), simd.load(strip, step * STRIP + simd.WIDTH)
            for later in range(step + 1, len(order)):
                weight = simd.repeat(ordered[step, later])
                a = (simd.load(strip, later * STRIP) - own_left) * weight
                b = (simd.load(strip, later * STRIP + simd.WIDTH) - own_right) * weight
                left = simd.larger(simd.larger(a, zero - a), left)
                right = simd.larger(simd.larger(b, zero - b), right)
            simd.store(maxima, 0, left)
            simd.store(maxima, simd.WIDTH, right)
            for replication in range(width):
                counts[step] += maxima[replication] >= observed[step]
    return counts
