"""Serial dependence, learnt from the whole universe.

One short series says little about its own long-run variance; a universe says much about which kinds of
dependence are present in it. Each strategy's banded periodogram is compared with a catalogue of spectra by
the Whittle likelihood, the catalogue's weights are fitted to the universe (empirical Bayes), and each
strategy's test is then averaged over the spectra that it could have.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from nullsift.stats._kernels.compiled import inner_kernel, kernel
from nullsift.stats._kernels.sums import dot
from nullsift.stats.arrays import Floats, Ints, Singles
from nullsift.stats.profile import Profile, band_edges, band_start

# The catalogue's AR(1) coefficients. They are closest round zero, where a step changes the long-run variance by an
# eighth, and coarser beside a wandering mean, where the two can stand in for each other.
AR_ALONE = (
    -0.6, -0.4, -0.25, -0.12, 0, 0.06, 0.12, 0.18, 0.24, 0.3, 0.37,
    0.44, 0.52, 0.6, 0.68, 0.75, 0.82, 0.87, 0.91, 0.95, 0.98,
)  # fmt: skip
AR_WITH_SLOW_PART = (-0.5, -0.25, -0.1, 0, 0.15, 0.3, 0.5, 0.7, 0.85)
# The factors by which a wandering mean raises the long-run variance.
SLOW_HEIGHTS = (1.4, 2, 3, 5)
# Most liquid strategies' returns are white, and few means wander. A large universe soon overrules both weights.
PRIOR_OF_WHITE_NOISE = 0.5
PRIOR_OF_SLOW_PART = 0.04
# A few short histories can't show the slowest wandering, so it starts with this share of their prior, at this height,
# and with half as much at FEW_STRATEGIES. These keep Holm and SPA at their level for 1 to 30 strategies of 120 periods
# whose long-run variance is doubled. A long history rules that shape out by itself, and so pays little.
EXTRA_PRIOR_WHEN_FEW = 0.45
SUSPECTED_HEIGHT = 3
FEW_STRATEGIES = 30
# No spectrum in the catalogue is exactly right, so no band may count as more than this many observations.
# In a long series the fit would otherwise serve the fast cycles, which say nothing about the mean.
MAX_BAND_WEIGHT = 400
# These two bound the work: more strategies, or a finer grid of frequencies, change no weight that matters.
MAX_POOLED = 1000
POINTS_PER_BAND = 8


@dataclass(frozen=True)
class Catalogue:
    """Spectra with unit variance: AR(1), and AR(1) with a slowly wandering mean.

    `density` is spectra × `frequencies`, `in_bands` its mean over each band as bands × spectra, and
    `variance_ratio` its value at zero: long-run variance over variance. `usual` is the prior of a large
    universe, and `suspected` that of the spectra which a small one could not tell from white noise.
    """

    edges: Floats
    frequencies: Floats
    widths: Floats
    density: Floats
    in_bands: Floats
    variance_ratio: Floats
    usual: Floats
    suspected: Floats

    def prior(self, strategies: int) -> Floats:
        extra = EXTRA_PRIOR_WHEN_FEW / (1 + (strategies / FEW_STRATEGIES) ** 3)
        return (1 - extra) * self.usual + extra * self.suspected

    def unseen_by_blocks(self, block_length: float) -> Floats:
        """For each spectrum, its long-run variance over the part that blocks of this mean length keep."""
        window = _ar_density(1 - 1 / block_length, self.frequencies) * self.widths
        seen: Floats = (self.density * window).sum(axis=1) / window.sum()
        return np.maximum(self.variance_ratio / seen, 1)


def _ar_density(coefficient: float, frequencies: Floats) -> Floats:
    """The AR(1) spectrum, scaled to 1 at frequency zero."""
    return np.asarray(1 / (1 + 4 * coefficient * (np.sin(frequencies / 2) / (1 - coefficient)) ** 2))


@lru_cache(maxsize=8)
def catalogue(periods: int) -> Catalogue:
    """The spectra that a history of this length can tell apart."""
    edges = band_edges(periods)
    widths = np.repeat(np.diff(edges) / POINTS_PER_BAND, POINTS_PER_BAND)
    frequencies = np.pi * (np.cumsum(widths) - widths / 2)
    # A drift that lasts much longer than this is part of the mean that is being tested, not noise round it.
    longest = max(np.sqrt(periods) / 2, 10)
    # Memories a factor of about 2.3 apart are as close as half-octave bands can tell.
    memories = np.geomspace(2, longest, 1 + round(np.log(longest / 2) / np.log(2.3)))
    slow = [(memory, height) for memory in memories for height in SLOW_HEIGHTS]
    shapes = [_ar_density(ar, frequencies) for ar in AR_ALONE] + [
        _ar_density(ar, frequencies) * (1 + (height - 1) * _ar_density(1 - 1 / memory, frequencies)) / height
        for ar in AR_WITH_SLOW_PART
        for memory, height in slow
    ]
    variance = (np.array(shapes) * widths).sum(axis=1)
    density = np.array(shapes) / variance[:, None]
    in_bands = np.ascontiguousarray(density.reshape(len(shapes), -1, POINTS_PER_BAND).mean(axis=2).T)

    alone = _shares(_plausibility(AR_ALONE), 1 - PRIOR_OF_WHITE_NOISE)
    alone[AR_ALONE.index(0)] += PRIOR_OF_WHITE_NOISE
    any_slow = np.outer(_plausibility(AR_WITH_SLOW_PART), [height**-2.0 for _, height in slow]).ravel()
    slowest = np.outer(_plausibility(AR_WITH_SLOW_PART), [each == (memories[-1], SUSPECTED_HEIGHT) for each in slow])
    usual = np.concatenate([alone * (1 - PRIOR_OF_SLOW_PART), _shares(any_slow, PRIOR_OF_SLOW_PART)])
    suspected = np.concatenate([0 * alone, _shares(slowest.ravel(), 1)])
    return Catalogue(edges, frequencies, widths, density, in_bands, 1 / variance, usual, suspected)


def _plausibility(coefficients: tuple[float, ...]) -> Floats:
    """Prior weights that fall by e for each 0.25 of autocorrelation."""
    return np.asarray(np.exp(-4 * np.abs(coefficients)))


def _shares(weights: Floats, total: float) -> Floats:
    return weights * (total / float(weights.sum()))


def pooled_weights(tested: Profile, spectra: Catalogue) -> Floats:
    """The share of the universe that has each spectrum, by a limited number of EM steps from the prior.

    Stopping early is the regularisation: weights move only as far as about √N strategies' worth of
    evidence carries them, so a single strategy keeps the prior.
    """
    count = len(tested.periods)
    # Ordering by the data makes the sample, and the rounding of its sums, independent of column order.
    rows = np.lexsort((tested.periods, tested.spectrum[:, -1])) if count <= MAX_POOLED else _lottery(tested.spectrum)
    steps = int(2 * np.sqrt(len(rows))) - 2
    return _fit_weights(
        tested.spectrum[rows], tested.periods[rows], spectra.edges, spectra.in_bands, spectra.prior(count), steps
    )


def _lottery(shares: Singles) -> Ints:
    """The distinct spectra with the lowest hashes: a fair sample, which hardly changes when a sweep is added.

    Half precision leaves out the digits in which processors differ.
    """
    bits = shares.astype(np.float16).view(np.uint16)
    tickets = np.einsum("jb,b->j", bits, np.random.default_rng(0).integers(2**64, size=bits.shape[1:], dtype=np.uint64))
    order = np.lexsort((shares[:, -1], tickets))
    return order[np.unique(tickets[order], return_index=True)[1][:MAX_POOLED]]


@inner_kernel
def compare(
    shares: Singles,
    n: int,
    edges: Floats,
    inverse: Floats,
    logarithm: Floats,
    likelihood: Floats,
    scale: Floats,
) -> None:
    """Fill in one strategy's relative likelihood under each spectrum, and the variance that each implies.

    `inverse` and `logarithm` are those of `Catalogue.in_bands`; `scale` is relative to the sample variance.
    """
    likelihood[:] = 0
    scale[:] = 0
    total = 0.0
    for band in range(len(shares)):
        size = band_start(edges[band + 1], n) - band_start(edges[band], n)
        if size > 0:
            weight = min(size, MAX_BAND_WEIGHT)
            energy = shares[band] * (n - 1.0) * weight / size
            total += weight
            for g in range(len(scale)):
                scale[g] += energy * inverse[band, g]
                likelihood[g] -= weight * logarithm[band, g]
    for g in range(len(scale)):
        scale[g] /= total
        likelihood[g] = 0.5 * (likelihood[g] - total * np.log(scale[g]))
    best = likelihood.max()
    for g in range(len(scale)):
        likelihood[g] = np.exp(likelihood[g] - best) if likelihood[g] - best > -100 else 0.0


@kernel
def _fit_weights(shares: Singles, periods: Ints, edges: Floats, in_bands: Floats, prior: Floats, steps: int) -> Floats:
    count, kinds = len(periods), len(prior)
    likelihood, scale = np.empty((count, kinds)), np.empty(kinds)
    inverse, logarithm = 1 / in_bands, np.log(in_bands)
    for j in range(count):
        compare(shares[j], periods[j], edges, inverse, logarithm, likelihood[j], scale)
    weights = prior.copy()
    for _ in range(steps):
        support = np.zeros(kinds)
        for j in range(count):
            normaliser = 1 / dot(likelihood[j], weights)
            for g in range(kinds):
                support[g] += likelihood[j, g] * normaliser
        # The prior counts as one more strategy, so that no kind is ever ruled out.
        weights = (weights * support + prior) / (count + 1)
    return weights
