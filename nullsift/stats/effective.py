"""How many independent trials a correlated search is worth. Orders of magnitude only: never lower m to these."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_ndtr

from nullsift.errors import require
from nullsift.stats._kernels.resampled_means import deviations, mean_errors
from nullsift.stats.arrays import Floats, Ints, Singles, as_series
from nullsift.stats.columns import sharpe_ratios

MAX_SAMPLED = 1000
# Strategies this correlated share half their variance.
SAME_CLUSTER = 0.7
REPLICATIONS = 1000
# The products of whole numbers in vectors this long sum exactly in single precision, so in whatever order BLAS takes.
EXACT_LENGTH = 4000


@dataclass(frozen=True)
class EffectiveTrials:
    """Three counts for `tested` strategies. The first two are estimated from `sampled` of them."""

    participation_ratio: float
    clusters: float
    implied_by_maximum: float
    sampled: int
    tested: int


def effective_trials(x: ArrayLike, seed: int = 0) -> EffectiveTrials:
    """The effective number of columns, three ways. Columns that can't be tested are left out.

    - `participation_ratio`: (Σλ)²/Σλ² over the correlation matrix's eigenvalues, less their sampling noise.
    - `clusters`: the strongest column takes all that are correlated with it at 0.7, then the strongest left, and so on.
    - `implied_by_maximum`: the number of independent normals whose maximum has the median q of the bootstrap's
      largest standardised mean, ln(1/2)/ln Φ(q).

    Ragged columns are correlated only as far as they overlap. Above 1,000 columns the first two come from
    a random sample of that many.

    Parameters
    ----------
    x
        Excess returns, periods × strategies. NaN means no observation.
    seed
        Of the bootstrap, and of the sample.

    Returns
    -------
    EffectiveTrials
        The three counts.

    Examples
    --------
    Five copies each of four strategies:

    >>> x = np.random.default_rng(0).normal(0, 0.01, (1000, 20))
    >>> stats.effective_trials(np.tile(x[:, :4], 5)).clusters
    4.0
    """
    require(0 <= seed < 2**63, "seed", seed, "from 0 to 2^63 − 1")
    series = as_series(x)
    sharpe = sharpe_ratios(series)[0]
    rows = np.argsort(-sharpe)[: np.count_nonzero(~np.isnan(sharpe))]
    require(len(rows) > 0, "The number of columns with 24 non-zero periods and any variance", 0, "1 or more")
    parts = mean_errors(series, rows, series.shape[1] ** (1 / 3), REPLICATIONS, seed)
    maxima = np.max([(errors / deviations(errors)[:, None]).max(axis=0) for errors in parts], axis=0)
    return effective_of_sample(series[rows[sample(len(rows), MAX_SAMPLED, seed)]], len(rows), maxima)


def sample(count: int, size: int, seed: int) -> Ints:
    """Up to `size` of `count` positions, ascending."""
    return np.sort(np.random.default_rng(seed).choice(count, min(size, count), replace=False))


def effective_of_sample(series: Floats, tested: int, maxima: Floats | Singles) -> EffectiveTrials:
    """From a random sample of the tested strategies, strongest first, and the bootstrap maxima of them all."""
    centred = series - np.nanmean(series, axis=1, keepdims=True)
    centred[np.isnan(centred)] = 0
    centred *= EXACT_LENGTH / np.sqrt(np.einsum("ij,ij->i", centred, centred))[:, None]
    unit = np.rint(centred, out=centred).astype(np.float32)
    correlation = unit @ unit.T
    lengths = np.sqrt(correlation.diagonal())[:, None]
    unit /= lengths
    correlation /= lengths * lengths.T
    implied = np.log(0.5) / min(log_ndtr(float(np.median(maxima))), -1e-300)
    counts = np.clip([_participation(unit, correlation, tested), _clusters(correlation, tested), implied], 1, tested)
    return EffectiveTrials(float(counts[0]), float(counts[1]), float(counts[2]), len(series), tested)


def _participation(unit: Singles, correlation: Singles, tested: int) -> float:
    """N/(1 + (N − 1)·mean r²). Products within one period are the noise in r², which would cap the ratio at T."""
    size, squares = len(unit), unit * unit
    if size == 1:
        return 1.0
    noise = (squares.sum(axis=0, dtype=np.float64) ** 2).sum()
    own = size - np.square(squares).sum(dtype=np.float64)
    shared = (np.square(correlation).sum(dtype=np.float64) - noise - own) / (own * (size - 1))
    return float(tested / (1 + (tested - 1) * max(shared, 0)))


def _clusters(correlation: Singles, tested: int) -> float:
    """Those seen, and those that the sample missed by Chao and Lin's (2012) estimate."""
    free, sizes = np.ones(len(correlation), bool), []
    for leader, row in enumerate(correlation):
        if free[leader]:
            members = free & (row >= SAME_CLUSTER)
            sizes.append(int(members.sum()))
            free &= ~members
    singles, pairs, seen = sizes.count(1), sizes.count(2), len(correlation)
    missed = singles**2 / (2 * pairs + singles * seen / (tested - seen)) if singles and seen < tested else 0.0
    return len(sizes) + missed
