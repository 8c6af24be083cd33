"""How far each strategy's mean moves in each replication of the stationary bootstrap."""

from collections.abc import Iterator

import numpy as np

from nullsift.stats._kernels import simd
from nullsift.stats._kernels.blocks import Rows, draw_blocks
from nullsift.stats._kernels.compiled import kernel
from nullsift.stats.arrays import Floats, Ints, Singles

ROW = 2 * simd.WIDTH
CELLS_PER_PART = 1 << 22


def mean_errors(series: Floats, rows: Ints, block_length: float, replications: int, seed: int) -> Iterator[Singles]:
    """Strategies × replications, for consecutive parts of `series[rows]`, all on the same time indices.

    A missing period adds nothing, and a strategy's sum is divided by its own number of observations.
    """
    periods = series.shape[1]
    step = max(CELLS_PER_PART // max(periods, replications) // ROW, 2) * ROW
    for start in range(0, len(rows), step):
        part = rows[start : start + step]
        tiles, errors, first = _prefix_sums(series, part), np.empty((len(part), replications), np.float32), 0
        while first < replications:
            bounds, starts, lengths = draw_blocks(periods, float(block_length), seed, first, replications)
            _add_blocks(tiles, bounds, starts, lengths, errors, first)
            first += len(bounds) - 1
        yield errors


@kernel
def _prefix_sums(series: Floats, rows: Ints) -> Singles:
    """Tiles × periods × ROW. The series are centred, so the sums return to zero and a block may wrap round."""
    tiles = np.zeros((-(-len(rows) // ROW), series.shape[1], ROW), np.float32)
    for j, row in enumerate(rows):
        x, tile = series[row], tiles[j // ROW]
        mean, share, total = np.nanmean(x), 1 / np.count_nonzero(x == x), 0.0
        for t in range(len(x)):
            tile[t, j % ROW] = total * share
            total += x[t] - mean if x[t] == x[t] else 0.0
    return tiles


@kernel
def _add_blocks(tiles: Singles, bounds: Ints, starts: Rows, lengths: Rows, errors: Singles, first: int) -> None:
    periods, out = tiles.shape[1], np.empty(ROW, np.float32)
    for index, tile in enumerate(tiles):
        for replication in range(len(bounds) - 1):
            left = right = simd.repeat(0.0)
            for block in range(bounds[replication], bounds[replication + 1]):
                end = starts[block] + lengths[block]
                low, high = starts[block] * ROW, (end - periods if end >= periods else end) * ROW
                left = left + (simd.load(tile, high) - simd.load(tile, low))
                right = right + (simd.load(tile, high + simd.WIDTH) - simd.load(tile, low + simd.WIDTH))
            simd.store(out, 0, left)
            simd.store(out, simd.WIDTH, right)
            for j in range(min(ROW, len(errors) - index * ROW)):
                errors[index * ROW + j, first + replication] = out[j]


def deviations(errors: Singles) -> Floats:
    """Each strategy's bootstrap standard error, kept above zero so that it can divide."""
    return np.asarray(np.maximum(np.sqrt(np.einsum("ij,ij->i", errors, errors) / errors.shape[1]), 1e-30), np.float64)
