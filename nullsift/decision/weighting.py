"""Non-negative mean-variance weights, from forecast ratios and a risk model in which recent years count for more."""

from dataclasses import dataclass

import numpy as np

from nullsift.stats._kernels.compiled import summing_kernel
from nullsift.stats._kernels.sums import dot
from nullsift.stats.arrays import Floats

# In years.
HALF_LIFE = 10
# Short periods are summed into stretches of up to a week, if that leaves this many. It bounds the work, and lines up
# marks on different clocks.
STRETCHES = 512
# Correlations are shrunk towards none by k/(k + n) for k strategies and n stretches, and at least by this.
LEAST_SHRINKAGE = 0.1
# A position with less of the risk than this, beside the largest, is not worth holding.
SLIGHT = 0.01


class RiskModel:
    """Of some series, a row for each: their `deviation` per period and how they move together."""

    def __init__(self, series: Floats, periods_per_year: float) -> None:
        periods = series.shape[1]
        self.series, self.yearly = np.ascontiguousarray(series), periods_per_year
        self.memory = 0.5 ** (np.arange(periods)[::-1] / periods_per_year / HALF_LIFE)
        size = max(min(round(periods / STRETCHES), round(periods_per_year / 52)), 1)
        self.deviation, self._moves, self._seen = _stretches(self.series, self.memory, size)
        weights = self.memory[::-size][::-1] * self._seen.mean(axis=0)
        self.observations = float(weights.sum() ** 2 / (weights**2 / np.maximum(self._seen.mean(axis=0), 1e-9)).sum())

    def correlation(self) -> Floats:
        """With gaps as zeros. That shrinks what a short overlap shows, and all the pairs fit together."""
        units = self._moves / np.maximum(np.linalg.norm(self._moves, axis=1, keepdims=True), np.finfo(float).tiny)
        return np.asarray(units @ units.T)

    def likeness(self, other: "RiskModel") -> Floats:
        """The correlation of each series with each of some others, where the two overlap."""
        if self._seen.all() and other._seen.all():
            scales = np.outer(np.square(self._moves).sum(axis=1), np.square(other._moves).sum(axis=1))
        else:
            scales = (np.square(self._moves) @ other._seen.T) * (self._seen @ np.square(other._moves).T)
        return np.asarray(self._moves @ other._moves.T / np.sqrt(np.maximum(scales, np.finfo(float).tiny)))


@dataclass(frozen=True)
class Mix:
    """`weights` on each series, and each one's `risk_share`. `series` is their past sum, made whole where some are
    missing, and `forecast` its expected ratio.
    """

    weights: Floats
    risk_share: Floats
    series: Floats
    forecast: float


def best_mix(risk: RiskModel, forecasts: Floats, volatility: float) -> Mix:
    """The mix with the highest expected ratio. Some forecast must be above zero."""
    # Slow to import, and most runs have no survivors.
    from scipy.optimize import nnls

    correlation, count = risk.correlation(), len(forecasts)
    shrinkage = max(count / (count + risk.observations), LEAST_SHRINKAGE)
    # NumPy's, since SciPy has threads of its own that would wait on those of the product above.
    root = np.linalg.cholesky((1 - shrinkage) * correlation + shrinkage * np.eye(count), upper=True)
    risks = nnls(root, np.linalg.solve(root.T, forecasts), maxiter=30 * count)[0]
    risks[risks < SLIGHT * risks.max()] = 0
    shares = risks * (root.T @ (root @ risks))
    # Weights that were fitted to a history look safer in it than they are.
    optimism = np.sqrt(1 + (np.count_nonzero(risks) - 1) / risk.observations)
    scale, series = scaled(risk, risks / risk.deviation, volatility / optimism)
    forecast = scale * float(risks @ forecasts) * np.sqrt(risk.yearly) / volatility
    return Mix(scale * risks / risk.deviation, shares / shares.sum(), series, forecast)


def scaled(risk: RiskModel, weights: Floats, volatility: float) -> tuple[float, Floats]:
    """The multiple of some weights that has this volatility a year, and its past returns."""
    total, present = _total(risk.series, weights, weights * risk.deviation / (weights * risk.deviation).sum())
    centred = total - present * total.sum() / present.sum()
    scale = volatility / np.sqrt(risk.yearly * dot(risk.memory, centred**2) / dot(risk.memory, present**2))
    return float(scale), np.divide(scale * total, present, out=np.full(len(total), np.nan), where=present >= 0.5)


@summing_kernel
def _total(series: Floats, weights: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """In each period, the weighted sum of the series that have a value, and the sum of their shares."""
    total, present = np.zeros(series.shape[1]), np.zeros(series.shape[1])
    for j in np.flatnonzero(weights):
        for t, value in enumerate(series[j]):
            total[t] += weights[j] * value if value == value else 0.0
            present[t] += shares[j] if value == value else 0.0
    return total, present


@summing_kernel
def _stretches(series: Floats, memory: Floats, size: int) -> tuple[Floats, Floats, Floats]:
    """Each row's deviation, its weighted and centred sum in each stretch, and whether it has one there."""
    count, periods = series.shape
    stretches = -(-periods // size)
    deviation, moves, seen = np.empty(count), np.zeros((count, stretches)), np.zeros((count, stretches))
    roots = np.sqrt(memory[::-size])
    for j, row in enumerate(series):
        n = total = weight = squares = 0.0
        for t in range(periods):
            n, total = n + (row[t] == row[t]), total + (row[t] if row[t] == row[t] else 0.0)
        for k in range(stretches):
            stop, move, any_seen = periods - k * size, 0.0, 0.0
            for t in range(max(stop - size, 0), stop):
                if row[t] == row[t]:
                    value = row[t] - total / n
                    move, any_seen = move + value, 1.0
                    weight, squares = weight + memory[t], squares + memory[t] * value * value
            moves[j, stretches - 1 - k], seen[j, stretches - 1 - k] = move * roots[k], any_seen
        deviation[j] = np.sqrt(squares / weight)
    return deviation, moves, seen
