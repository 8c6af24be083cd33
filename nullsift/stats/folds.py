"""Histories cut into consecutive blocks, and the walk forward through them.

A strategy's count, sum and sum of squares in each block give its t over any set of blocks, so a universe
can be summed a shard at a time. The best strategy is the one with the largest t, like the champion: on
equal histories that is the largest Sharpe ratio, and on ragged ones a short history gains nothing by its noise.
"""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from nullsift.errors import require
from nullsift.records import ByValue
from nullsift.stats._kernels.compiled import inner_kernel, kernel, summing_kernel
from nullsift.stats.arrays import Floats, Ints, Mask, as_series
from nullsift.stats.profile import RELATIVE_ROUNDING

COUNT, SUM, SQUARES, LAGGED = range(4)
STEPS = 24
# A strategy competes only where it has this many observations, or as many as the calendar allows.
ENOUGH = 12


@dataclass(frozen=True, eq=False)
class WalkForward(ByValue):
    """Fold k runs from `edges[k]` to `edges[k + 1]` and holds column `picks[k]`, or −1 for none.

    `in_sample` is each pick's Sharpe ratio before its fold, and `returns` what was earned: NaN in the first
    fold, and wherever the pick has no observation. `sharpe` is that of `returns`. Ratios are per period.
    """

    sharpe: float
    edges: Ints = field(repr=False)
    picks: Ints = field(repr=False)
    in_sample: Floats = field(repr=False)
    returns: Floats = field(repr=False)


def walk_forward(x: ArrayLike, folds: int = 16) -> WalkForward:
    """Hold, through each of `folds` consecutive blocks, the column with the best t over all earlier ones.

    A column can be picked once it has 12 observations, and only if it had one in the block just ended.

    Parameters
    ----------
    x
        Excess returns, periods × strategies. NaN means no observation.
    folds
        How many consecutive parts the history is cut into.

    Returns
    -------
    WalkForward
        Each fold's pick, the `returns` of holding them, and their `sharpe` ratio.

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(0, 0.01, (1000, 20))
    >>> x[:, 0] += 0.002
    >>> stats.walk_forward(x, folds=4).picks
    array([-1,  0,  0,  0])
    """
    series = as_series(x)
    require(2 <= folds <= series.shape[1] // 2, "folds", folds, f"from 2 to half the {series.shape[1]:,} periods")
    edges = fold_edges(series.shape[1], folds)
    picks, in_sample = best_so_far(fold_sums(series, edges), np.arange(len(series)), edges)
    return held(edges, picks, in_sample, {int(pick): series[pick] for pick in picks})


def fold_edges(periods: int, blocks: int) -> Ints:
    """Blocks that use every period. The earliest are one period longer where they can't be equal."""
    steps = np.arange(blocks + 1)
    return steps * (periods // blocks) + np.minimum(steps, periods % blocks)


@summing_kernel
def fold_sums(series: Floats, edges: Ints) -> Floats:
    """Blocks × (count, sum, sum of squares) × strategies."""
    sums = np.empty((len(edges) - 1, 3, len(series)))
    for j in range(len(series)):
        for block in range(len(edges) - 1):
            part = series[j, edges[block] : edges[block + 1]]
            count = total = squares = 0.0
            for t in range(len(part)):
                seen = part[t] == part[t]
                value = part[t] if seen else 0.0
                count, total, squares = count + seen, total + value, squares + value * value
            sums[block, COUNT, j], sums[block, SUM, j], sums[block, SQUARES, j] = count, total, squares
    return sums


def step_edges(periods: int, periods_per_year: float) -> Ints:
    """The last `STEPS` years, or as many equal parts of a shorter history. Earlier blocks double in length."""
    step = max(min(periods // STEPS, round(periods_per_year)), 1)
    back = step * np.r_[np.arange(STEPS), STEPS - 2 + 2 ** np.arange(1, 40)]
    return np.unique(np.maximum(periods - back, 0))


@summing_kernel
def step_sums(series: Floats, edges: Ints) -> Floats:
    """Blocks × (count, sum, sum of squares, sum of products with the period before) × strategies."""
    sums = np.empty((len(edges) - 1, 4, len(series)))
    for j in range(len(series)):
        own = fold_sums(series[j : j + 1], edges)
        for block in range(len(edges) - 1):
            for k in range(LAGGED):
                sums[block, k, j] = own[block, k, 0]
            part, total = series[j, max(edges[block] - 1, 0) : edges[block + 1]], 0.0
            for t in range(len(part) - 1):
                product = part[t] * part[t + 1]
                total += product if product == product else 0.0
            sums[block, LAGGED, j] = total
    return sums


@inner_kernel
def signed_t_squared(count: float, total: float, squares: float) -> float:
    """t·|t|, which ranks as t does and needs no root. Zero for a flat stretch."""
    spread = count * squares - total * total
    score = total * abs(total) * (count - 1) / spread
    return score if spread > RELATIVE_ROUNDING**2 * total * total else 0.0


def varying(totals: Floats) -> Mask:
    """Which strategies vary beyond rounding, given their count, sum and sum of squares."""
    return np.asarray(totals[COUNT] * totals[SQUARES] > (1 + RELATIVE_ROUNDING**2) * totals[SUM] ** 2)


def annual_ratio(sums: Floats, periods_per_year: float) -> Floats:
    """The Sharpe ratio of each strategy's count, sum and sum of squares. NaN where it is flat or empty."""
    with np.errstate(all="ignore"):
        variance = (sums[SQUARES] - sums[SUM] ** 2 / sums[COUNT]) / (sums[COUNT] - 1)
        return np.where(varying(sums), sums[SUM] / sums[COUNT] * np.sqrt(periods_per_year / variance), np.nan)


def sharpe_of_score(score: Floats, count: Floats) -> Floats:
    return np.asarray(np.sign(score) * np.sqrt(np.abs(score) / count))


def best_so_far(sums: Floats, columns: Ints, edges: Ints) -> tuple[Ints, Floats]:
    """Each fold's pick, as a place among `columns`, and its Sharpe ratio when picked."""
    picks, ratios, past = np.full(len(sums), -1), np.full(len(sums), np.nan), np.zeros((3, len(columns)))
    for fold in range(1, len(sums)):
        past += (last := sums[fold - 1].take(columns, axis=1))
        if len(able := np.flatnonzero((past[COUNT] >= min(ENOUGH, edges[-2])) & (last[COUNT] > 0))):
            scores = _scores(past.take(able, axis=1))
            picks[fold] = able[scores.argmax()]
            ratios[fold] = sharpe_of_score(scores.max(), past[COUNT, picks[fold]])
    return picks, ratios


@kernel
def _scores(sums: Floats) -> Floats:
    scores = np.empty(sums.shape[1])
    for j in range(len(scores)):
        scores[j] = signed_t_squared(sums[COUNT, j], sums[SUM, j], sums[SQUARES, j])
    return scores


def held(edges: Ints, picks: Ints, in_sample: Floats, series: dict[int, Floats]) -> WalkForward:
    """The outcome of holding the picks, given the series of each."""
    returns = np.full(edges[-1], np.nan)
    for start, stop, pick in zip(edges[:-1], edges[1:], picks, strict=True):
        if pick >= 0:
            returns[start:stop] = series[pick][start:stop]
    return WalkForward(sharpe_ratio(returns), edges, picks, in_sample, returns)


def sharpe_ratio(returns: Floats) -> float:
    """Of one series with gaps. NaN where it is flat or empty."""
    seen = returns[~np.isnan(returns)]
    if len(seen) < 2 or seen.std() <= RELATIVE_ROUNDING * abs(seen.mean()):
        return np.nan
    return float(seen.mean() / seen.std(ddof=1))
