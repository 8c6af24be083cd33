"""What to expect of strategies that were picked for their past: shrunken estimates and lower bounds."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr

from nullsift.errors import require
from nullsift.stats._kernels.compiled import kernel, summing_kernel
from nullsift.stats.arrays import Floats, Ints, Singles

MAX_COMPONENTS = 150
EM_STEPS = 100
# Before the data, the prior is worth √N strategies with no edge and one with an edge of this many standard errors.
VAGUE_SCALE = 3.0
LARGEST_T = 1e6
# More than the tenths of a logarithm that any two errors can be apart.
SCALE_BINS = 1 << 15


def shrink(estimates: ArrayLike, errors: ArrayLike, m: int | None = None) -> Floats:
    """Empirical-Bayes posterior means, given estimates (such as Sharpe ratios) and their standard errors.

    Each estimate is taken as normal round its true value. The true values' distribution is a point at zero
    and a grid of narrow normals, with weights fitted to all the estimates by EM (after Kiefer and Wolfowitz
    1956). A posterior mean needs no correction for having been picked as the best (Efron 2011).

    `m` counts every trial: those not given, and NaN estimates, are taken to have no edge. A result is never
    above both zero and its own estimate.

    Parameters
    ----------
    estimates
        One for each strategy, such as its Sharpe ratio.
    errors
        Their standard errors, one for all or one for each.
    m
        All the trials, kept or not (default: those given).

    Returns
    -------
    numpy.ndarray
        What to expect of each.

    References
    ----------
    Efron (2011). Tweedie's formula and selection bias. Journal of the American Statistical Association 106(496).

    Examples
    --------
    The best of a thousand worthless estimates:

    >>> t = np.random.default_rng(0).standard_normal(1000)
    >>> bool(t.max() > 3), bool(stats.shrink(t, 1).max() < 1)
    (True, True)
    """
    return np.asarray(posterior(estimates, errors, m)[0])


def posterior(estimates: ArrayLike, errors: ArrayLike, m: int | None = None) -> Floats:
    """A row of the means that `shrink` gives, and one of the variances round them."""
    values, noise = np.broadcast_arrays(np.atleast_1d(np.asarray(estimates, float)), np.asarray(errors, float))
    m = len(values) if m is None else m
    require(values.ndim == 1, "estimates' shape", values.shape, "one-dimensional")
    require(m >= len(values), "m", m, f"at least the {len(values):,} estimates given")
    require(not np.any(noise[np.isfinite(values + noise)] <= 0), "errors", errors, "above zero")
    return Prior(values, noise, m).posterior(values, noise)


class Prior:
    """The distribution of the true values, fitted to those of m trials that have an estimate and an error."""

    def __init__(self, estimates: Floats, errors: Floats, m: int) -> None:
        if (known := np.isfinite(estimates + errors)).any():
            self._unit = unit = np.median(errors[known])
            self._components = _fit_prior(estimates[known] / unit, errors[known] / unit, m - int(known.sum()))

    def posterior(self, estimates: Floats, errors: Floats) -> Floats:
        """Of any of those trials."""
        found = np.full((2, len(estimates)), np.nan)
        if (known := np.isfinite(estimates + errors)).any():
            moments = _posterior_moments(estimates[known] / self._unit, errors[known] / self._unit, *self._components)
            found[:, known] = np.array([[self._unit], [self._unit**2]]) * moments
        found[0] = np.minimum(found[0], np.maximum(estimates, 0))
        return found


def _fit_prior(z: Floats, scale: Floats, unseen: int) -> tuple[Floats, Floats, Floats]:
    """The components' centres, variances and weights. The first is the point at zero."""
    step = 0.5
    while len(grid := np.union1d(np.round(z / step), np.arange(-12, 13))) > MAX_COMPONENTS:
        step *= 2
    centres = np.concatenate([[0], grid * step])
    variances = np.concatenate([[0], np.full(len(grid), (step / 2) ** 2)])
    # Binning bounds the work, and makes the fit independent of the order of the strategies.
    keys, counts = np.unique(np.round(z * 5 / step) * SCALE_BINS + np.round(np.log(scale) * 10), return_counts=True)
    places = np.round(keys / SCALE_BINS)
    spread = np.exp((keys - places * SCALE_BINS) / 5)[:, None] + variances
    logs = -0.5 * (((places * step / 5)[:, None] - centres) ** 2 / spread + np.log(spread))
    likelihood = np.exp(np.maximum(logs - logs.max(axis=1, keepdims=True), -200))
    vague = 1 / (1 + (centres[1:] / VAGUE_SCALE) ** 2)
    prior = np.concatenate([[np.sqrt(len(z)) + unseen], vague / vague.sum()])
    return centres, variances, _fit_weights(likelihood, counts, prior)


@summing_kernel
def _fit_weights(likelihood: Floats, counts: Ints, prior: Floats) -> Floats:
    weights, support, total = prior / prior.sum(), np.empty(len(prior)), counts.sum() + prior.sum()
    for _ in range(EM_STEPS):
        support[:] = 0
        for i in range(len(counts)):
            fit = 0.0
            for k in range(len(prior)):
                fit += likelihood[i, k] * weights[k]
            share = counts[i] / fit
            for k in range(len(prior)):
                support[k] += share * likelihood[i, k]
        for k in range(len(prior)):
            weights[k] = (weights[k] * support[k] + prior[k]) / total
    return np.asarray(weights)


@kernel
def _posterior_moments(z: Floats, scale: Floats, centres: Floats, variances: Floats, weights: Floats) -> Floats:
    moments, misfit = np.empty((2, len(z))), np.empty(len(centres))
    for j in range(len(z)):
        for k in range(len(centres)):
            misfit[k] = (z[j] - centres[k]) ** 2 / (variances[k] + scale[j] ** 2)
        best, total, first, second = misfit.min(), 0.0, 0.0, 0.0
        for k in range(len(centres)):
            spread = variances[k] + scale[j] ** 2
            share = weights[k] * np.exp((best - misfit[k]) / 2) / np.sqrt(spread)
            mean = centres[k] + (z[j] - centres[k]) * variances[k] / spread
            total, first = total + share, first + share * mean
            second += share * (mean**2 + variances[k] * scale[j] ** 2 / spread)
        moments[0, j], moments[1, j] = first / total, max(second / total - (first / total) ** 2, 0.0)
    return moments


def luckiest_t(maxima: Floats | Singles, chance: float, unkept: int, n: float) -> float:
    """The t that the luckiest worthless trial exceeds with this chance. Infinity if the draws can't resolve it.

    `maxima` are the bootstrap's over the kept strategies. The `unkept` are independent Student t on n periods.
    """
    ascending = np.sort(maxima).astype(np.float64)

    def rare(t: float) -> bool:
        kept = (1 + len(ascending) - np.searchsorted(ascending, t)) / (len(ascending) + 1)
        return bool((1 - kept) * np.exp(unkept * np.log1p(-stdtr(n - 1.0, -t))) >= 1 - chance)

    low, high = -5.0, LARGEST_T
    if not rare(high):
        return np.inf
    while high - low > 1e-6:
        middle = (low + high) / 2
        low, high = (low, middle) if rare(middle) else (middle, high)
    return high


def sharpe_lower_bound(
    sharpe: ArrayLike, errors: ArrayLike, critical: float, n: ArrayLike, skew: ArrayLike = 0, kurtosis: ArrayLike = 3
) -> Floats:
    """s − c·√(se² + e), which holds for all strategies at once if c is the critical value of their largest t.

    `errors` (se) are those of the mean, in units of the deviation. The deviation is estimated too, which adds
    e = ((kurtosis − 1)/4·b² + max(−skew·b, 0))/n at the first approximation b = s − c·se (after Mertens 2002).

    Parameters
    ----------
    sharpe
        The observed Sharpe ratio, per period.
    errors
        Those of the mean, in units of the deviation.
    critical
        c, the t that the luckiest strategy exceeds with chance alpha.
    n
        The number of periods.
    skew
        Of the returns.
    kurtosis
        Of the returns: 3 for a Gaussian.

    Returns
    -------
    numpy.ndarray
        The bounds, per period.

    References
    ----------
    Mertens (2002). Comments on variance of the IID estimator in Lo (2002).

    Examples
    --------
    >>> stats.sharpe_lower_bound([0.2], 1000**-0.5, critical=3, n=1000).round(3)
    array([0.105])
    """
    s, se = np.asarray(sharpe, float), np.asarray(errors, float)
    if not np.isfinite(critical):
        return np.full(s.shape, -np.inf)
    first = s - critical * se
    extra = (np.asarray(kurtosis, float) - 1) / 4 * first**2 + np.maximum(-np.asarray(skew, float) * first, 0)
    return np.asarray(s - critical * np.sqrt(se**2 + extra / np.asarray(n, float)))
