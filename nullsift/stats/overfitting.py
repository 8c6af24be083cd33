"""The probability of backtest overfitting, by combinatorially symmetric cross-validation.

A split is a bit mask of blocks. For a tile of strategies, the sums over every subset of the early blocks and
of the late blocks are tabled, so that any split costs one addition. One pass over the tiles finds each split's
winner, and a second ranks it out of sample. Nothing of size splits × strategies is kept.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache, partial, reduce
from operator import call

import numpy as np
from numpy.typing import ArrayLike

from nullsift.errors import require
from nullsift.records import ByValue
from nullsift.stats._kernels.compiled import inner_kernel, kernel
from nullsift.stats.arrays import Floats, Ints, Mask, as_series
from nullsift.stats.folds import (
    COUNT,
    ENOUGH,
    SQUARES,
    SUM,
    fold_edges,
    fold_sums,
    sharpe_of_score,
    signed_t_squared,
    varying,
)
from nullsift.stats.threads import as_they_come, cores

MAX_BLOCKS = 24
TILE, FIRST_COLUMNS, COLUMNS_PER_CALL = 128, 1024, 1 << 14
Run = Callable[[Iterable[Callable[[], Floats]]], Iterator[Floats]]
ON_THREADS: Run = partial(as_they_come, call)


@dataclass(frozen=True, eq=False)
class PboResult(ByValue):
    """`logits`, and the winner's Sharpe ratios `in_sample` and `out_of_sample`, have an entry for each split.

    `slope` and `intercept` fit the second ratio to the first, and `probability_of_loss` is the share of splits
    in which the second is negative. `left_out` marks the columns that are flat or too short, and `skipped`
    counts the splits in which fewer than two columns could compete. With no split left, as for a single
    strategy, PBO does not apply and the figures are NaN.
    """

    probability: float
    probability_of_loss: float
    slope: float
    intercept: float
    skipped: int
    logits: Floats = field(repr=False)
    in_sample: Floats = field(repr=False)
    out_of_sample: Floats = field(repr=False)
    left_out: Mask = field(repr=False)


def pbo(x: ArrayLike, blocks: int = 16) -> PboResult:
    """How often the best column in half of the history is no better than the median in the other half.

    Bailey, Borwein, López de Prado and Zhu (2017). Every period goes into one of `blocks` consecutive blocks,
    and every choice of half of them is a split. With w the winner's rank out of sample over N + 1, its logit is
    ln(w/(1 − w)), and PBO is the share of logits ≤ 0. Ties share their mean rank.

    Columns are ranked by √n times their Sharpe ratio. A ragged column competes in the splits that leave it 12
    observations on each side.

    Parameters
    ----------
    x
        Excess returns, periods × strategies. NaN means no observation.
    blocks
        How many consecutive parts the history is cut into: an even number up to 24.

    Returns
    -------
    PboResult
        The `probability`, and the winner's ratios in and out of sample.

    References
    ----------
    Bailey, Borwein, López de Prado and Zhu (2017). The probability of backtest overfitting. Journal of Computational
    Finance 20(4).

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(0, 0.01, (1000, 20))
    >>> x[:, 0] += 0.002
    >>> stats.pbo(x).probability < 0.01
    True
    """
    series = as_series(x)
    periods = series.shape[1]
    require(blocks in range(2, MAX_BLOCKS + 1, 2), "blocks", blocks, f"an even number from 2 to {MAX_BLOCKS}")
    require(periods >= max(blocks, 4), "The number of periods", periods, f"at least {max(blocks, 4)}")
    return pbo_of_sums(fold_sums(series, fold_edges(periods, int(blocks))), np.arange(len(series)), periods)


def pbo_of_sums(sums: Floats, columns: Ints, periods: int, run: Run = ON_THREADS) -> PboResult:
    """`pbo` from some columns of `fold_sums`. `run` makes calls that can go anywhere, and gives their results."""
    half = len(sums) // 2
    least = float(min(ENOUGH, periods // len(sums) * half))
    totals = sums.sum(axis=0)[:, columns]
    left_out = ~varying(totals) | (totals[COUNT] < 2 * least)
    columns, masks = columns[~left_out], _splits(half)

    def in_parts(work: Callable[..., Floats], among: Ints, *marks: Floats) -> Iterator[Floats]:
        threads = cores() if len(among) > FIRST_COLUMNS else 1
        parts = np.array_split(among, threads * (len(among) // (threads * COLUMNS_PER_CALL) + 1))
        return run(partial(work, sums.take(part, axis=2), least, *marks) for part in parts)

    found = in_parts(winners, _contenders(sums, columns, least))
    scores, counts = reduce(lambda best, more: np.where(more[0, 0] > best[0, 0], more, best), found)
    # In this order a split's complement is as far from the end as the split is from the start.
    below, tied, rivals = reduce(np.add, in_parts(ranks, columns, scores[1, ::-1].copy()))[:, ::-1]
    used = rivals > 1
    rank = (below + (tied + 1) / 2)[used]
    logits = np.log(rank / (rivals[used] + 1 - rank))
    inside, outside = sharpe_of_score(scores[:, used], counts[:, used])
    if not used.any():
        return PboResult(np.nan, np.nan, np.nan, np.nan, len(masks), logits, inside, outside, left_out)
    apart = inside - inside.mean()
    slope = float((apart * outside).sum() / (apart**2).sum()) if np.ptp(inside) else np.nan
    return PboResult(
        probability=float(np.mean(logits <= 0)),
        probability_of_loss=float(np.mean(outside < 0)),
        slope=slope,
        intercept=float(outside.mean() - slope * inside.mean()),
        skipped=len(masks) - len(logits),
        logits=logits,
        in_sample=inside,
        out_of_sample=outside,
        left_out=left_out,
    )


@lru_cache(maxsize=2)
def _splits(half: int) -> Ints:
    """Rows of (early mask, late mask), grouped by the number of early blocks so that the tables stay in cache."""
    sizes = np.array([mask.bit_count() for mask in range(1 << half)])
    pairs = (np.meshgrid(np.flatnonzero(sizes == k), np.flatnonzero(sizes == half - k)) for k in range(half + 1))
    return np.concatenate([np.column_stack([early.ravel(), late.ravel()]) for early, late in pairs])


def _contenders(sums: Floats, columns: Ints, least: float) -> Ints:
    """Without those whose best blocks together would not beat the worst winner among the first columns."""
    if len(columns) <= 2 * FIRST_COLUMNS:
        return columns
    floor, half = winners(sums.take(columns[:FIRST_COLUMNS], axis=2), least)[0, 0].min(), len(sums) // 2
    total = np.maximum(np.sort(sums[:, SUM], axis=0)[half:].sum(axis=0), 0)
    count, squares = (np.sort(sums[:, kind], axis=0)[:half].sum(axis=0) for kind in (COUNT, SQUARES))
    scatter = squares - total**2 / np.maximum(count, least)
    hopeless: Mask = (floor > 0) & (total**2 < 0.999 * floor * scatter)
    return columns[~hopeless[columns]]


def winners(sums: Floats, least: float) -> Floats:
    """The scores and the counts of each split's winner: in sample in the first row, out of sample in the second."""
    best = np.ones((2, 2, len(masks := _splits(len(sums) // 2))))
    best[0] = -np.inf
    _find_winners(sums, masks, least, _tables(sums), *best)
    return best


def ranks(sums: Floats, least: float, marks: Floats) -> Floats:
    """Rows of how many strategies score below each split's mark, level with it, and at all."""
    _count_ranks(sums, _splits(len(sums) // 2), least, _tables(sums), marks, found := np.zeros((3, len(marks))))
    return found


def _tables(sums: Floats) -> Floats:
    return np.zeros((2, 1 << len(sums) // 2, 3, TILE))


@inner_kernel
def _fill_tables(tables: Floats, sums: Floats, start: int, width: int) -> None:
    """2 × subsets × 3 × tile: the sums over each subset of the early blocks, and of the late ones."""
    half = len(sums) // 2
    for side in range(2):
        for bit in range(half):
            for subset in range(1 << bit):
                for kind in range(3):
                    fewer, block = tables[side, subset, kind], sums[side * half + bit, kind, start:]
                    for j in range(width):
                        tables[side, subset + (1 << bit), kind, j] = fewer[j] + block[j]


@inner_kernel
def _score(tables: Floats, early: int, late: int, j: int, least: float) -> float:
    """A strategy's score on a split, or NaN where it has too few observations on either side."""
    count = tables[0, early, COUNT, j] + tables[1, late, COUNT, j]
    total = tables[0, early, SUM, j] + tables[1, late, SUM, j]
    squares = tables[0, early, SQUARES, j] + tables[1, late, SQUARES, j]
    rest = tables[0, -1, COUNT, j] + tables[1, -1, COUNT, j] - count
    score = signed_t_squared(count, total, squares)
    return score if (count >= least) & (rest >= least) else np.nan


@kernel
def _find_winners(sums: Floats, masks: Ints, least: float, tables: Floats, scores: Floats, counts: Floats) -> None:
    full = tables.shape[1] - 1
    for start in range(0, sums.shape[2], TILE):
        width = min(TILE, sums.shape[2] - start)
        _fill_tables(tables, sums, start, width)
        for split in range(len(masks)):
            early, late, best = masks[split, 0], masks[split, 1], scores[0, split]
            better = 0
            for j in range(width):
                better += _score(tables, early, late, j, least) > best
            if not better:
                continue
            winner = 0
            for j in range(width):
                score = _score(tables, early, late, j, least)
                if score > best:
                    winner, best = j, score
            a, b = tables[0, full - early, :, winner], tables[1, full - late, :, winner]
            scores[0, split] = best
            scores[1, split] = signed_t_squared(a[COUNT] + b[COUNT], a[SUM] + b[SUM], a[SQUARES] + b[SQUARES])
            counts[0, split] = tables[0, early, COUNT, winner] + tables[1, late, COUNT, winner]
            counts[1, split] = a[COUNT] + b[COUNT]


@kernel
def _count_ranks(sums: Floats, masks: Ints, least: float, tables: Floats, marks: Floats, found: Floats) -> None:
    for start in range(0, sums.shape[2], TILE):
        width = min(TILE, sums.shape[2] - start)
        _fill_tables(tables, sums, start, width)
        for split in range(len(masks)):
            early, late, mark, below, tied, rivals = masks[split, 0], masks[split, 1], marks[split], 0, 0, 0
            for j in range(width):
                score = _score(tables, early, late, j, least)
                below += score < mark
                tied += score == mark
                rivals += score == score
            found[0, split] += below
            found[1, split] += tied
            found[2, split] += rivals
