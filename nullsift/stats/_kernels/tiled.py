"""The bootstrap's inner loops.

Returns are held as periodic prefix sums, so a block's sum is one subtraction. A tile has a row of 32
float32 values for each period, which keeps ten years of days inside the second-level cache: 32 strategies,
or, where histories are ragged, 16 strategies and their 16 running counts of observations.
"""

import numpy as np

from nullsift.stats._kernels.blocks import Rows, draw_blocks
from nullsift.stats._kernels.compiled import kernel
from nullsift.stats._kernels.simd import WIDTH, Vector, larger, largest, load, multiply_add, repeat, root, store
from nullsift.stats.arrays import CONSISTENT, LOWER, REALITY_CHECK, UPPER, Floats, Ints, Singles

ROW = 2 * WIDTH
REPLICATIONS_PER_BATCH = 5000
# Rows of the `constants` array, which is groups of 16 strategies × these × 16.
OBSERVED, LOWER_SHIFT, CONSISTENT_SHIFT, DEVIATION, TRUST, FIXED_VARIANCE, PERIODS = range(7)


@kernel
def fill_tiles(tiles: Singles, series: Floats, rows: Ints, mean: Floats, deviation: Floats, ragged: bool) -> None:
    """Prefix sums of the standardised `series[rows]`, accumulated in float64. A gap adds nothing."""
    width = WIDTH if ragged else ROW
    for tile in range(len(tiles)):
        first = tile * width
        scale = 1 / deviation[first : first + width]
        sums, counts = np.zeros(width), np.zeros(width)
        for t in range(series.shape[1]):
            for lane in range(width):
                tiles[tile, t, lane] = sums[lane]
                if ragged:
                    tiles[tile, t, WIDTH + lane] = counts[lane]
                value = series[rows[first + lane], t]
                if not np.isnan(value):
                    sums[lane] += (value - mean[first + lane]) * scale[lane]
                    counts[lane] += 1


@kernel
def _studentise(
    total: Vector, squares: Vector, cross: Vector, n: Vector, n_squares: Vector,
    constants: Singles, group: int, maxima: Singles, statistics: Singles, replication: int,
) -> None:  # fmt: skip
    """From ΣS, ΣS², ΣS·l, Σl and Σl² over blocks, to ΣS / √(Σ(S − l·mean)² / (1 − Σl²/n²)), and its maxima."""
    at = group * constants.shape[1] * WIDTH
    one = repeat(1.0)
    count = larger(n, one)
    mean = total / count
    scatter = larger(squares - mean * (cross + cross - mean * n_squares), repeat(0.0))
    variance = scatter / larger(one - n_squares / (count * count), repeat(1e-3))
    variance = variance * load(constants, at + TRUST * WIDTH) + count * load(constants, at + FIXED_VARIANCE * WIDTH)
    inverse = one / root(larger(variance, repeat(1e-12)))
    upper = total * inverse
    store(statistics, replication * ROW + group % 2 * WIDTH, upper)
    lower = multiply_add(n, load(constants, at + LOWER_SHIFT * WIDTH), total) * inverse
    consistent = multiply_add(n, load(constants, at + CONSISTENT_SHIFT * WIDTH), total) * inverse
    raw = total * load(constants, at + DEVIATION * WIDTH) / root(count)
    maxima[replication, LOWER] = max(maxima[replication, LOWER], largest(lower))
    maxima[replication, CONSISTENT] = max(maxima[replication, CONSISTENT], largest(consistent))
    maxima[replication, UPPER] = max(maxima[replication, UPPER], largest(upper))
    maxima[replication, REALITY_CHECK] = max(maxima[replication, REALITY_CHECK], largest(raw))


@kernel
def _resample_full(
    tile: Singles, group: int, constants: Singles, bounds: Ints, heads: Rows, tails: Rows, sizes: Singles,
    maxima: Singles, statistics: Singles,
) -> None:  # fmt: skip
    for replication in range(len(bounds) - 1):
        total_a = squares_a = cross_a = total_b = squares_b = cross_b = repeat(0.0)
        size_squares = np.float32(0)
        for block in range(np.uint64(bounds[replication]), np.uint64(bounds[replication + 1])):
            head, tail, size = heads[block], tails[block], repeat(sizes[block])
            size_squares += sizes[block] * sizes[block]
            a = load(tile, tail) - load(tile, head)
            b = load(tile, tail + WIDTH) - load(tile, head + WIDTH)
            total_a, total_b = total_a + a, total_b + b
            squares_a, squares_b = multiply_add(a, a, squares_a), multiply_add(b, b, squares_b)
            cross_a, cross_b = multiply_add(a, size, cross_a), multiply_add(b, size, cross_b)
        n, n_squares = repeat(len(tile)), repeat(size_squares)
        _studentise(total_a, squares_a, cross_a, n, n_squares, constants, group, maxima, statistics, replication)
        _studentise(total_b, squares_b, cross_b, n, n_squares, constants, group + 1, maxima, statistics, replication)


@kernel
def _resample_ragged(
    tile: Singles, group: int, constants: Singles, bounds: Ints, heads: Rows, tails: Rows,
    maxima: Singles, statistics: Singles,
) -> None:  # fmt: skip
    """As `_resample_full`, with each strategy's own count of observations in a block as its length."""
    for replication in range(len(bounds) - 1):
        total = squares = cross = n = n_squares = repeat(0.0)
        for block in range(np.uint64(bounds[replication]), np.uint64(bounds[replication + 1])):
            head, tail = heads[block], tails[block]
            a = load(tile, tail) - load(tile, head)
            size = load(tile, tail + WIDTH) - load(tile, head + WIDTH)
            if tail <= head:
                size = size + load(constants, (group * constants.shape[1] + PERIODS) * WIDTH)
            total, n, n_squares = total + a, n + size, n_squares + size * size
            squares, cross = multiply_add(a, a, squares), multiply_add(a, size, cross)
        _studentise(total, squares, cross, n, n_squares, constants, group, maxima, statistics, replication)


@kernel
def _extend_spans(
    observed: Singles, statistics: Singles, side: int, open_spans: Singles, first: int,
    closed: list[tuple[int, float, float]],
) -> None:  # fmt: skip
    """Add [observed, resampled] of 16 more strategies, in ascending order, to each replication's union."""
    for replication in range(len(open_spans)):
        low, high = open_spans[replication, 0], open_spans[replication, 1]
        top = largest(load(statistics, replication * ROW + side))
        if high >= observed[WIDTH - 1]:
            open_spans[replication, 1] = max(high, top)
        elif top >= observed[0]:
            for lane in range(WIDTH):
                value = statistics[replication, side + lane]
                if value >= observed[lane]:
                    if observed[lane] > high:
                        if high >= low:
                            closed.append((first + replication, float(low), float(high)))
                        low = observed[lane]
                    high = max(high, value)
            open_spans[replication, 0], open_spans[replication, 1] = low, high


@kernel
def resample(
    tiles: Singles, constants: Singles, block_length: float, seed: int, first: int, stop: int, stepwise: bool
) -> tuple[Singles, Floats]:
    """The four maxima of replications `first` to `stop`, and, if `stepwise`, their Romano-Wolf spans.

    Spans are rows of (replication, low, high), and need the strategies in ascending order of OBSERVED.
    """
    periods = tiles.shape[1]
    ragged = len(tiles) == len(constants)
    maxima = np.full((stop - first, 4), -np.inf, np.float32)
    closed = [(0, 0.0, 0.0) for _ in range(0)]
    at = first
    while at < stop:
        bounds, starts, lengths = draw_blocks(periods, block_length, seed, at, min(stop, at + REPLICATIONS_PER_BATCH))
        count = len(bounds) - 1
        heads, tails, sizes = np.empty_like(starts), np.empty_like(starts), np.empty(len(starts), np.float32)
        for block in range(len(starts)):
            end = starts[block] + lengths[block]
            heads[block], tails[block] = starts[block] * ROW, (end - periods if end >= periods else end) * ROW
            sizes[block] = lengths[block]
        batch = maxima[at - first : at - first + count]
        statistics = np.empty((count, ROW), np.float32)
        open_spans = np.empty((count, 2), np.float32)
        for replication in range(count):
            open_spans[replication, 0], open_spans[replication, 1] = np.inf, -np.inf
        for group in range(len(constants)):
            if ragged:
                _resample_ragged(tiles[group], group, constants, bounds, heads, tails, batch, statistics)
            elif group % 2 == 0:
                _resample_full(tiles[group // 2], group, constants, bounds, heads, tails, sizes, batch, statistics)
            if stepwise:
                _extend_spans(constants[group, OBSERVED], statistics, group % 2 * WIDTH, open_spans, at, closed)
        for replication in range(count):
            low, high = open_spans[replication, 0], open_spans[replication, 1]
            if high >= low:
                closed.append((at + replication, float(low), float(high)))
        at += count
    spans = np.empty((len(closed), 3))
    for row in range(len(closed)):
        spans[row, 0], spans[row, 1], spans[row, 2] = closed[row]
    return maxima, spans
