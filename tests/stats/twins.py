"""The robust test and the studentised statistic, written out slowly, with nothing imported from nullsift."""

from itertools import pairwise

import numpy as np
from scipy import stats as scipy

ALONE = [-0.6, -0.4, -0.25, -0.12, 0, 0.06, 0.12, 0.18, 0.24, 0.3, 0.37, 0.44, 0.52, 0.6, 0.68, 0.75, 0.82, 0.87]
ALONE += [0.91, 0.95, 0.98]
BESIDE_SLOW = [-0.5, -0.25, -0.1, 0, 0.15, 0.3, 0.5, 0.7, 0.85]


def ar(coefficient, frequency):
    return np.abs((1 - coefficient) / (1 - coefficient * np.exp(-1j * frequency))) ** 2


class Spectra:
    def __init__(self, periods, strategies):
        halves = [2 ** (-k / 2) for k in range(2, 60) if k / 2 < np.log2(periods / 2.5)]
        self.edges = sorted([0, *halves, 2 / 3, 5 / 6, 1])
        self.grid = np.array([np.pi * (a + (b - a) * (np.arange(8) + 0.5) / 8) for a, b in pairwise(self.edges)])
        longest = max(periods**0.5 / 2, 10)
        memories = np.geomspace(2, longest, 1 + round(np.log(longest / 2) / np.log(2.3)))
        kinds = [(a, 2, 1) for a in ALONE] + [(a, m, h) for a in BESIDE_SLOW for m in memories for h in (1.4, 2, 3, 5)]
        shapes = [ar(a, self.grid) * (1 + (h - 1) * ar(1 - 1 / m, self.grid)) / h for a, m, h in kinds]
        self.at_zero = np.array([1 / self.integral(shape) for shape in shapes])
        self.density = np.array(shapes) * self.at_zero[:, None, None]

        coefficient, memory, height = np.array(kinds).T

        def shares(weights):
            weights = weights * np.exp(-4 * np.abs(coefficient))
            return weights / weights.sum()

        alone, extra = height == 1, 0.45 / (1 + (strategies / 30) ** 3)
        usual = 0.48 * shares(alone) + 0.48 * shares(alone & (coefficient == 0)) + 0.04 * shares(~alone / height**2)
        self.prior = (1 - extra) * usual + extra * shares((memory == memories[-1]) & (height == 3))

    def integral(self, values):
        return values.mean(axis=-1) @ np.diff(self.edges)

    def fit(self, x):
        """Whittle's likelihood of each spectrum, and the long-run variance ratio that it implies."""
        n, z = len(x), (x - x.mean()) / x.std(ddof=1)
        k = np.arange(1, n)
        periodogram = 2 / n * (np.cos(np.pi * np.outer(k, np.arange(n) + 0.5) / n) @ z) ** 2
        band = np.searchsorted(np.ceil(np.array(self.edges) * n), k, side="right") - 1
        weight, expected = np.minimum(400 / np.bincount(band)[band], 1), self.density.mean(axis=2)[:, band]
        scale = np.average(periodogram / expected, axis=1, weights=weight)
        logs = -0.5 * np.log(scale[:, None] * expected) @ weight
        return np.exp(logs - logs.max()), scale * self.at_zero

    def beyond_blocks(self, length):
        window = ar(1 - 1 / length, self.grid)
        return np.maximum(self.at_zero * self.integral(window) / self.integral(self.density * window), 1)


def textbook_t(x):
    return x.mean() / x.std(ddof=1) * len(x) ** 0.5


def chance_of_dodging(columns, t):
    """That a worthless strategy like one of these reaches t by meeting fewer crashes than it should."""
    chances = []
    for x in columns:
        n, skew, tails = len(x), -scipy.skew(x), scipy.kurtosis(x)
        if skew <= 0 or tails <= 0:
            continue
        count, size = n * skew**4 / tails**3, tails / skew / (1 - skew**2 / (tails + 2)) ** 0.5
        if size > 4 and count < 14:
            count, size = max(count, 1), size * min(count, 1)
            met = np.arange(int(count) + 1)
            met = met[met + 2 * n * scipy.norm.sf(count * size / n) >= 5]
            needed = (t * np.sqrt(n + met * size**2) - (count - met) * size) / n**0.5
            chances.append(scipy.poisson.pmf(met, count) @ scipy.norm.sf(needed))
    if t < 2 or len(chances) < 2:
        return 0
    *others, _ = sorted(chances)
    return 2 * (sum(others) + others[-1]) / len(columns)


def robust_test(table, length):
    """Each column's p-value, and the inflation of its standard error from blocks of this length."""
    columns, spectra = [x[~np.isnan(x)] for x in table.T], Spectra(*table.shape)
    likelihood, long_run = map(np.array, zip(*map(spectra.fit, columns), strict=True))
    weights = spectra.prior
    for _ in range(int(2 * len(columns) ** 0.5) - 2):
        weights = (sum(row * weights / (row @ weights) for row in likelihood) + spectra.prior) / (len(columns) + 1)
    left = np.minimum([scipy.skew(x) for x in columns], 0)
    typical, found = np.average(left, weights=left) if left.any() else 0, []
    for x, row, ratios, own in zip(columns, likelihood, np.maximum(long_run, 1), left, strict=True):
        n, t, posterior = len(x), textbook_t(x), row * weights / (row @ weights)
        smoothing = np.minimum((ratios - 1) / (ratios + 1), 0.6)
        skew = max(min(typical, own), 1.5 * own) * (1 - smoothing**3) / (1 - smoothing**2) ** 1.5
        s = t / np.sqrt(ratios * n)
        hall = n**0.5 * (s + skew * s**2 / 3 + skew**2 * s**3 / 27 + skew / (6 * n))
        p = max(posterior @ scipy.t.sf(hall, n - 1), scipy.t.sf(t, n - 1), chance_of_dodging(columns, t))
        ends = [c / scipy.norm.isf(posterior @ scipy.norm.sf(c / spectra.beyond_blocks(length) ** 0.5)) for c in (1, 3)]
        found.append((p, np.interp(t**2, (1, 9), ends)))
    return np.array(found).T


def studentise(x, p, inflation, length):
    """One series' statistic, its block variance ratio, and the trust in that."""
    x = x[~np.isnan(x)]
    n, t, centred = len(x), textbook_t(x), x - x.mean()
    lags = sum((1 - k / n) * (1 - 1 / length) ** k * (centred[k:] @ centred[:-k]) for k in range(1, n))
    ratio = (centred @ centred + 2 * lags) / n / x.var(ddof=1)
    moved = np.abs(np.diff(x)) > 0.01 * np.abs(np.diff(x)).sum() / n
    spells = 1 + np.sum(moved[1:] & ~moved[:-1])
    trust = min(spells + moved[1:].sum() / length, n / length, np.sum(x < -0.1 * max(x.mean(), 0)), 20) / 20
    by_blocks = ratio * inflation**2 / (1 - min((2 * length - 1) * inflation**2 / n, 0.5))
    by_test = max((t / max(scipy.norm.isf(p), 1e-3)) ** 2, 1) if t > 0 else 1
    fat = max(1 - 3.5 / scipy.kurtosis(x, fisher=False), 0)
    return t / max(trust * by_blocks + (1 - trust) * by_test, by_blocks * (1 + 0.13 * fat)) ** 0.5, ratio, trust
