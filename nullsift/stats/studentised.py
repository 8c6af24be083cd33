"""Each strategy's observed statistic, and how its replications are to be studentised."""

from dataclasses import dataclass

import numpy as np

from nullsift.stats._kernels.compiled import kernel
from nullsift.stats._kernels.sums import centre
from nullsift.stats.arrays import Floats, Ints
from nullsift.stats.marginal import normal_score
from nullsift.stats.profile import Profile

# With fewer blocks than this, or fewer losses, a block estimate of variance is so noisy that one thin strategy would
# set the bootstrap maximum for all. It is then mixed, in proportion, with an estimate that needs no blocks.
TRUSTED_BLOCKS = 20
# A few great moves can rule a block estimate however many blocks there are, so fat tails raise it by up to this
# share. It is what keeps SPA at its level on resamples of real long-short factors. Gaussian samples often reach
# this kurtosis, so the margin starts there.
FAT_TAIL_MARGIN, ORDINARY_KURTOSIS = 0.13, 3.5
# The first-order loss to the estimated mean stops being a small correction here.
MOST_LOST_TO_MEAN = 0.5


@dataclass(frozen=True)
class Studentised:
    """`t` is the observed statistic, `variance_ratio` the block long-run variance over the variance, and
    `trust` the weight, up to 1, that block estimates of variance get in the replications.
    """

    t: Floats
    variance_ratio: Floats
    trust: Floats


def studentise(
    series: Floats, rows: Ints, tested: Profile, p: Floats, inflation: Floats, block_length: float
) -> Studentised:
    """√n·mean/ω for `series[rows]`, given their profile and their robust test.

    ω² is Politis and Romano's long-run variance, raised for the mean having been estimated and for the
    dependence that outlasts the blocks. Where blocks are few, it is raised part of the way to the
    variance that the robust test implies, and where tails are fat, by a margin at least.
    """
    ratio = np.maximum(_long_run_variance(series, rows, block_length) / tested.deviation**2, 1e-6)
    blocks = np.minimum(tested.spells + tested.moves / block_length, tested.periods / block_length)
    trust = np.minimum(np.minimum(blocks, tested.losses) / TRUSTED_BLOCKS, 1)
    by_blocks = ratio * inflation**2 / (1 - _lost_to_mean(block_length, inflation, tested.periods))
    # The variance ratio at which a normal tail would give the robust p.
    by_test = np.maximum(np.where(tested.mean > 0, tested.plain_t / np.maximum(normal_score(p), 1e-3), 1) ** 2, 1)
    margin = FAT_TAIL_MARGIN * np.maximum(1 - ORDINARY_KURTOSIS / tested.kurtosis, 0) * by_blocks
    variance = by_blocks + np.maximum((1 - trust) * (by_test - by_blocks), margin)
    return Studentised(tested.plain_t / np.sqrt(variance), ratio, trust)


def _lost_to_mean(block_length: float, inflation: Floats, periods: Ints) -> Floats:
    """Centring takes the variance of the mean from each autocovariance, and their weights add up to 2L − 1."""
    return np.minimum((2 * block_length - 1) * inflation**2 / periods, MOST_LOST_TO_MEAN)


@kernel
def _long_run_variance(series: Floats, rows: Ints, block_length: float) -> Floats:
    """γ(0) + 2Σ(1 − k/n)·qᵏ·γ(k) with q = 1 − 1/L, by recursion."""
    q = 1 - 1 / block_length
    variance, x = np.empty(len(rows)), np.empty(series.shape[1])
    for j, row in enumerate(rows):
        n, _ = centre(series[row], x)
        past = aged = total = 0.0
        fraction = 1 / n
        for t in range(n):
            total += x[t] * (x[t] + 2 * (past - aged * fraction))
            past = q * past + q * x[t]
            aged = q * aged + past
        variance[j] = total / n
    return variance
