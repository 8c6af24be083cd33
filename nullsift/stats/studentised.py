"""Each strategy's observed statistic, and how its replications are to be studentised."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nullsift.stats._kernels.compiled import kernel
from nullsift.stats._kernels.sums import centre
from nullsift.stats.arrays import Floats, Ints
from nullsift.stats.marginal import normal_score
from nullsift.stats.profile import Profile
from nullsift.stats.threads import cores, on_all_cores

# With fewer blocks than this, or fewer losses, a block estimate of variance is so noisy that one thin strategy would
# set the bootstrap maximum for all. It is then mixed, in proportion, with an estimate that needs no blocks.
TRUSTED_BLOCKS = 20
# A few great moves can rule a block estimate however many blocks there are, so fat tails raise it by up to this
# share. It is what keeps SPA at its level on resamples of real long-short factors. Gaussian samples often reach
# this kurtosis, so the margin starts there.
FAT_TAIL_MARGIN, ORDINARY_KURTOSIS = 0.13, 3.5
# The first-order loss to the estimated mean stops being a small correction here.
MOST_LOST_TO_MEAN = 0.5
# Each step of a recursion waits for the last, so several strategies take their steps together.
ABREAST = 32


@dataclass(frozen=True)
class Studentised:
    """`t` is the observed statistic, `variance_ratio` the block long-run variance over the variance, and
    `trust` the weight, up to 1, that block estimates of variance get in the replications.
    """

    t: Floats
    variance_ratio: Floats
    trust: Floats


def studentise(tested: Profile, long_run: Floats, p: Floats, inflation: Floats, block_length: float) -> Studentised:
    """√n·mean/ω, given the strategies' profile, their `long_run_variances` and their robust test.

    ω² is Politis and Romano's long-run variance, raised for the mean having been estimated and for the
    dependence that outlasts the blocks. Where blocks are few, it is raised part of the way to the
    variance that the robust test implies, and where tails are fat, by a margin at least.
    """
    ratio = np.maximum(long_run / tested.deviation**2, 1e-6)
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


def long_run_variances(series: Floats, rows: Ints, block_lengths: Sequence[float]) -> Floats:
    """Politis and Romano's, of `series[rows]`, with a row for each block length."""
    decays = 1 - 1 / np.array(block_lengths, np.float64)
    return np.hstack(on_all_cores(lambda some: _recurse(series, some, decays), np.array_split(rows, cores())))


@kernel
def _recurse(series: Floats, rows: Ints, decays: Floats) -> Floats:
    """γ(0) + 2Σ(1 − k/n)·qᵏ·γ(k) for each q = 1 − 1/L."""
    periods, width = series.shape[1], min(ABREAST, len(rows))
    variances, centred, x = np.empty((len(decays), len(rows))), np.empty(periods), np.zeros((periods, width))
    fractions = np.zeros(width)
    for first in range(0, len(rows), ABREAST):
        some = min(width, len(rows) - first)
        for j in range(some):
            n, _ = centre(series[rows[first + j]], centred)
            fractions[j] = 1 / n
            for t in range(periods):
                x[t, j] = centred[t] if t < n else 0.0
        for k in range(len(decays)):
            q, past, aged, total = decays[k], np.zeros(width), np.zeros(width), np.zeros(width)
            for t in range(periods):
                for j in range(width):
                    total[j] += x[t, j] * (x[t, j] + 2 * (past[j] - aged[j] * fractions[j]))
                    past[j] = q * past[j] + q * x[t, j]
                    aged[j] = q * aged[j] + past[j]
            for j in range(some):
                variances[k, first + j] = total[j] * fractions[j]
    return variances
