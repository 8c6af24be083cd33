"""Everything the tests need to know about each strategy on its own, from one pass over its returns.

A profile is a few hundred bytes a strategy, so a universe too large for memory is profiled in shards.
Each series is taken over its own life, with its gaps closed.
"""

from dataclasses import dataclass

import numpy as np
from scipy.fft import dct

from nullsift.stats._kernels.block_length import politis_white
from nullsift.stats._kernels.compiled import inner_kernel, summing_kernel
from nullsift.stats._kernels.sums import centre, moments
from nullsift.stats.arrays import Floats, Ints, Mask, Singles, stack
from nullsift.stats.threads import on_all_cores

# Two years of months: with fewer, skew and dependence can't be estimated at all.
MIN_PERIODS = 24
# A worthless strategy earns its premium until its losses come, and it takes a few to show their size.
MIN_LOSSES = 5
# Fees and rounding make tiny losses and changes. A loss must reach this share of the mean gain, and a change this
# share of the mean change.
SLIGHT_LOSS, SLIGHT_CHANGE = 0.1, 0.01
# Below these, variation is what rounding leaves: against the mean, and in a return of any usual size.
RELATIVE_ROUNDING = 1e-6
ABSOLUTE_ROUNDING = 1e-12
CELLS_PER_BATCH = 1 << 18


@dataclass(frozen=True)
class Profile:
    """Arrays with a row for each strategy.

    `active` counts non-zero periods, and `losses` those that lost. `moves` differ from the period before, and come
    in so many unbroken `spells`. `deviation` divides by n − 1 and `kurtosis` is raw (3 for a Gaussian).
    `spectrum` is the share of variance in each frequency band of `band_edges`.
    """

    periods: Ints
    active: Ints
    losses: Ints
    moves: Ints
    spells: Ints
    mean: Floats
    deviation: Floats
    skew: Floats
    kurtosis: Floats
    block_length: Floats
    spectrum: Singles

    @property
    def varies(self) -> Mask:
        return varies(self.mean, self.deviation)

    @property
    def testable(self) -> Mask:
        return (self.active >= MIN_PERIODS) & (self.losses >= MIN_LOSSES) & self.varies

    @property
    def sharpe(self) -> Floats:
        """Per period. NaN where the strategy is not testable."""
        return self.mean / np.where(self.testable, self.deviation, np.nan)

    @property
    def plain_t(self) -> Floats:
        return self.sharpe * np.sqrt(self.periods)


def varies(mean: Floats, deviation: Floats) -> Mask:
    """Beyond rounding."""
    return deviation > np.maximum(RELATIVE_ROUNDING * np.abs(mean), ABSOLUTE_ROUNDING)


def band_edges(periods: int) -> Floats:
    """Ascending fractions of the highest frequency: half-octaves, down to the slowest cycle in the sample."""
    octaves = max(np.log2(periods / 2.5), 1)
    return np.concatenate([[0], 2 ** -np.arange(1, octaves, 0.5)[::-1], [2 / 3, 5 / 6, 1]])


def profile(series: Floats) -> Profile:
    """Profile a row for each strategy."""
    edges = band_edges(series.shape[1])
    step = max(CELLS_PER_BATCH // series.shape[1], 1)
    batches = (series[start : start + step] for start in range(0, len(series), step))
    return stack(on_all_cores(lambda batch: _profile_batch(batch, edges), batches))


def _profile_batch(series: Floats, edges: Floats) -> Profile:
    standard = np.zeros(series.shape, np.float32)
    periods, active, figures = describe(series, standard)
    for length in np.unique(periods[periods >= MIN_PERIODS]):
        rows = periods == length
        standard[rows, :length] = dct(standard[rows, :length], overwrite_x=True)
    spectrum = _band_shares(standard, periods, edges)
    return Profile(periods, active, *activity(series), *figures, spectrum=spectrum)  # type: ignore[misc]


@summing_kernel
def activity(series: Floats) -> Ints:
    """Rows of `losses`, `moves` and `spells`, with a column for each strategy."""
    counts, x = np.zeros((3, len(series)), np.int64), np.empty(series.shape[1])
    for j in range(len(series)):
        n, mean = centre(series[j], x)
        loss, change, losses, moves, spells = -mean - SLIGHT_LOSS * max(mean, 0.0), 0.0, 0, 0, 0
        for t in range(n):
            losses += x[t] < loss - ABSOLUTE_ROUNDING
        for t in range(n - 1):
            change += abs(x[t + 1] - x[t])
        slight = SLIGHT_CHANGE * change / n
        for t in range(n - 2):
            moved = abs(x[t + 2] - x[t + 1]) > slight
            moves += moved
            spells += moved & (abs(x[t + 1] - x[t]) <= slight)
        counts[0, j], counts[1, j], counts[2, j] = losses, moves, spells + 1
    return counts


@summing_kernel
def describe(series: Floats, standard: Singles) -> tuple[Ints, Ints, Floats]:
    """Each row's periods and active periods, and rows of mean, deviation, skew, kurtosis and block length.

    The last is found, and `standard` filled with the standard scores, only if that has rows.
    """
    count, length = series.shape
    periods, active = np.zeros(count, np.int64), np.zeros(count, np.int64)
    figures, x = np.full((5, count), np.nan), np.empty(length)
    for j in range(count):
        row, moving = series[j], 0
        n, figures[0, j] = centre(row, x)
        figures[1, j], figures[2, j], figures[3, j] = moments(x[:n])
        for t in range(length):
            moving += abs(row[t]) > ABSOLUTE_ROUNDING
        periods[j], active[j] = n, moving
        if len(standard) and figures[1, j] > 0:
            figures[4, j], scale = politis_white(x[:n]), 1 / figures[1, j]
            for t in range(n):
                standard[j, t] = x[t] * scale
    return periods, active, figures


@inner_kernel
def band_start(edge: float, n: int) -> int:
    """The first of n cosine coefficients at or above a band's edge. Coefficient 0 is the mean."""
    return max(int(np.ceil(edge * n)), 1)


@summing_kernel
def _band_shares(cosines: Singles, periods: Ints, edges: Floats) -> Singles:
    shares = np.zeros((len(cosines), len(edges) - 1), np.float32)
    for j, n in enumerate(periods):
        for band in range(len(edges) - 1):
            inside = cosines[j, band_start(edges[band], n) : band_start(edges[band + 1], n)]
            energy = 0.0
            for k in range(len(inside)):
                energy += inside[k] * inside[k]
            shares[j, band] = energy / (2.0 * n * (n - 1))
    return shares
