"""One-sided tests that each strategy's mean is above zero."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri, stdtr

from nullsift.errors import require
from nullsift.stats._kernels.compiled import inner_kernel, kernel
from nullsift.stats._kernels.sums import dot
from nullsift.stats.arrays import Floats, Ints, Singles, as_series, stack, take
from nullsift.stats.crashes import feared_skew, unmet_crashes
from nullsift.stats.dependence import catalogue, compare, pooled_weights
from nullsift.stats.profile import Profile, profile
from nullsift.stats.threads import on_all_cores

# Doubt about dependence matters more the further out a t lies. Its cost is found at these, and interpolated.
MATCHED_T = (1.0, 3.0)
# Beyond this autocorrelation, the skew that smoothing hides is too uncertain to multiply up any further.
MOST_SMOOTHING = 0.6
# A spectrum with less posterior weight than this share of the textbook p can't change the answer.
NEGLIGIBLE = 1e-5
ROWS_PER_BATCH = 2048


@dataclass(frozen=True)
class RobustTest:
    """The robust test of each testable strategy.

    `inflation` has a column for each block length: the factor by which a standard error from such blocks
    falls short, given the dependence that the strategy may have.
    """

    p: Floats
    inflation: Floats


def marginal_p(x: ArrayLike, test: str = "robust") -> Floats:
    """One-sided p-values that each column's mean is above zero. x is periods × strategies, with NaN for gaps.

    `t` is the textbook test: √n·mean/sd against Student's t. `robust` replaces sd by the long-run
    deviation under each spectrum that the column could have, applies Hall's (1992) transformation where
    the skew is negative, and averages the Student tails by posterior weight. The weights are learnt from
    all the columns, so pass the whole universe. It is never smaller than the textbook p, or than the
    chance that a worthless column like the others does as well by meeting too few crashes.

    A column with fewer than 24 non-zero periods or 5 losses, or with no variance, gets p = 1.

    Parameters
    ----------
    x
        Excess returns, periods × strategies. NaN means no observation.
    test
        `robust` or `t`.

    Returns
    -------
    numpy.ndarray
        A p-value for each column, not yet corrected for the search.

    References
    ----------
    Hall (1992). On the removal of skewness by transformation. Journal of the Royal Statistical Society B 54(1).

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(0, 0.01, (1000, 20))
    >>> x[:, 0] += 0.002
    >>> np.flatnonzero(stats.adjust(stats.marginal_p(x), "holm") <= 0.05)
    array([0])
    """
    require(test in ("robust", "t"), "test", test, "robust or t")
    series = as_series(x)
    universe = profile(series)
    tested = take(universe, universe.testable)
    p = np.ones(len(series))
    p[universe.testable] = plain_p(tested) if test == "t" else robust_test(tested, series.shape[1]).p
    return p


def plain_p(tested: Profile) -> Floats:
    return np.asarray(stdtr(tested.periods - 1.0, -tested.plain_t))


def normal_score(p: Floats) -> Floats:
    """The t at which a normal tail gives this p. It stops at 37, where p underflows."""
    return np.asarray(-ndtri(np.clip(p, 1e-300, 1 - 1e-16)))


def robust_test(tested: Profile, periods: int, block_lengths: tuple[float, ...] = ()) -> RobustTest:
    """Test strategies, all testable, from a calendar of `periods` rows."""
    spectra = catalogue(periods)
    weights = pooled_weights(tested, spectra)
    unseen = np.array([spectra.unseen_by_blocks(length) for length in block_lengths]).reshape(-1, len(weights))
    false_alarms = np.concatenate([ndtr(-t / np.sqrt(unseen)) for t in MATCHED_T])
    skew, floor = feared_skew(tested), unmet_crashes(tested)

    def test(rows: slice) -> RobustTest:
        some = take(tested, rows)
        plain = plain_p(some)
        p, alarms = _average_over_spectra(
            some.spectrum, some.periods, some.plain_t, skew[rows], plain,
            spectra.edges, spectra.in_bands, spectra.variance_ratio, weights, false_alarms,
        )  # fmt: skip
        mild, decisive = (-t / ndtri(half) for t, half in zip(MATCHED_T, np.hsplit(alarms, 2), strict=True))
        reach = np.interp(some.plain_t**2, np.square(MATCHED_T), (0, 1))[:, None]
        return RobustTest(np.clip(p, np.maximum(plain, floor[rows]), 1), mild + reach * (decisive - mild))

    starts = range(0, max(len(skew), 1), ROWS_PER_BATCH)
    return stack(on_all_cores(test, (slice(start, start + ROWS_PER_BATCH) for start in starts)))


@inner_kernel
def _skew_of_shocks(variance_ratio: float) -> float:
    """Smoothing hides skew: an AR(1) with this variance ratio has shocks this many times as skewed as itself."""
    ar = min((variance_ratio - 1) / (variance_ratio + 1), MOST_SMOOTHING)
    return (1 - ar**3) / ((1 - ar**2) * math.sqrt(1 - ar**2))


@inner_kernel
def _hall(t: float, skew: float, n: int) -> float:
    """Hall's monotone cubic, which removes the first-order effect of skew from a t statistic."""
    a = skew / (3 * math.sqrt(n))
    return t + a * t**2 + a**2 * t**3 / 3 + a / 2


@kernel
def _student_tail(t: float, freedom: float) -> float:
    """Through Hill's (1970) normalising expansion, which stays accurate far into the tail."""
    a = freedom - 0.5
    y = a * math.log1p(t * t / freedom)
    return 0.5 * math.erfc(math.copysign(math.sqrt(y / 2) * (1 + (y + 3) / (48 * a * a)), t))


@kernel
def _average_over_spectra(
    shares: Singles, periods: Ints, t: Floats, skew: Floats, plain: Floats,
    edges: Floats, in_bands: Floats, variance_ratio: Floats, weights: Floats, false_alarms: Floats,
) -> tuple[Floats, Floats]:  # fmt: skip
    p, alarms = np.zeros(len(t)), np.empty((len(t), len(false_alarms)))
    inverse, logarithm = 1 / in_bands, np.log(in_bands)
    posterior, scale = np.empty(len(weights)), np.empty(len(weights))
    for j, n in enumerate(periods):
        compare(shares[j], n, edges, inverse, logarithm, posterior, scale)
        normaliser = 1 / dot(posterior, weights)
        for g in range(len(weights)):
            posterior[g] *= weights[g] * normaliser
            if posterior[g] > NEGLIGIBLE * plain[j]:
                # Negative autocorrelation earns no credit: it is often an artefact of pricing.
                long_run = max(scale[g] * variance_ratio[g], 1.0)
                corrected = _hall(t[j] / math.sqrt(long_run), skew[j] * _skew_of_shocks(long_run), n)
                p[j] += posterior[g] * _student_tail(corrected, n - 1.0)
        for row in range(len(false_alarms)):
            alarms[j, row] = dot(posterior, false_alarms[row])
    return p, alarms
