"""The bootstrap's inner loops.

Returns are held as periodic prefix sums, so a block's sum is one subtraction. A tile has a row of 32
float32 values for each period: 32 strategies, or, where histories are ragged, 16 strategies and their 16 running
counts of observations. Sixteen strategies are a group.
"""

import numpy as np

from nullsift.stats._kernels.blocks import Rows
from nullsift.stats._kernels.compiled import inner_kernel, kernel
from nullsift.stats._kernels.simd import WIDTH, larger, largest, load, multiply_add, repeat, root, store
from nullsift.stats.arrays import CONSISTENT, LOWER, REALITY_CHECK, UPPER, Floats, Ints, Singles

ROW = 2 * WIDTH
# Rows of the `constants` array, which is groups × these × 16. A strategy's observed t lies from LEAST to MOST.
LEAST, MOST, LOWER_SHIFT, CONSISTENT_SHIFT, DEVIATION, TRUST, FIXED_VARIANCE, PERIODS = range(8)
# A replication's running sums: ΣS, ΣS² and ΣS·l over its blocks, then the second group's or else Σl and Σl².
SUMS = 6 * WIDTH
# A replication's open span: the strategy at whose t it starts, the most that this t can be, and where it ends.
OPENER, SINCE, TOP = range(3)
Visits = tuple[Ints, Rows, Rows, Singles, Singles]


@kernel
def fill_tiles(tiles: Singles, series: Floats, rows: Ints, mean: Floats, deviation: Floats, ragged: bool) -> None:
    """Prefix sums of the standardised `series[rows]`, accumulated in float64. A gap adds nothing."""
    width = WIDTH if ragged else ROW
    for j in range(len(rows)):
        tile, lane, row, centre, scale = tiles[j // width], j % width, series[rows[j]], mean[j], 1 / deviation[j]
        total = count = 0.0
        for t in range(len(row)):
            tile[t, lane] = total
            if ragged:
                tile[t, WIDTH + lane] = count
            if row[t] == row[t]:
                total, count = total + (row[t] - centre) * scale, count + 1


@kernel
def by_stretch(bounds: Ints, starts: Rows, lengths: Rows, periods: int, shift: int) -> Visits:
    """Blocks in the order of the stretch of 2^`shift` periods that they start in, and then of their replication.

    All replications visit a stretch of a tile while it is in the nearest cache. Returns the bounds of each such
    visit, each block's two offsets in a tile and its length, and each replication's sum of squared lengths.
    """
    count, stretches = len(bounds) - 1, (periods - 1 >> shift) + 1
    visits, squares = np.zeros(stretches * count + 2, np.int64), np.empty(count, np.float32)
    for replication in range(count):
        total, sizes_of_visits = 0, visits[replication + 2 :]
        for block in range(np.uint64(bounds[replication]), np.uint64(bounds[replication + 1])):
            sizes_of_visits[np.uint64((starts[block] >> shift) * count)] += 1
            total += np.int64(lengths[block]) * lengths[block]
        squares[replication] = total
    for visit in range(2, len(visits)):
        visits[visit] += visits[visit - 1]
    heads, tails, sizes = np.empty_like(starts), np.empty_like(starts), np.empty(len(starts), np.float32)
    for replication in range(count):
        next_places = visits[replication + 1 :]
        for block in range(np.uint64(bounds[replication]), np.uint64(bounds[replication + 1])):
            start, length = starts[block], lengths[block]
            own, end = np.uint64((start >> shift) * count), start + length
            at = np.uint64(next_places[own])
            next_places[own] += 1
            heads[at], tails[at], sizes[at] = start * ROW, (end - periods if end >= periods else end) * ROW, length
    return visits[:-1], heads, tails, sizes, squares


@inner_kernel
def _add_full(tile: Singles, visits: Ints, heads: Rows, tails: Rows, sizes: Singles, sums: Singles) -> None:
    at = 0
    for visit in range(len(visits) - 1):
        total_a, squares_a, cross_a = load(sums, at), load(sums, at + WIDTH), load(sums, at + 2 * WIDTH)
        total_b, squares_b, cross_b = load(sums, at + 3 * WIDTH), load(sums, at + 4 * WIDTH), load(sums, at + 5 * WIDTH)
        for block in range(np.uint64(visits[visit]), np.uint64(visits[visit + 1])):
            head, tail, size = heads[block], tails[block], repeat(sizes[block])
            a = load(tile, tail) - load(tile, head)
            b = load(tile, tail + WIDTH) - load(tile, head + WIDTH)
            total_a, total_b = total_a + a, total_b + b
            squares_a, squares_b = multiply_add(a, a, squares_a), multiply_add(b, b, squares_b)
            cross_a, cross_b = multiply_add(a, size, cross_a), multiply_add(b, size, cross_b)
        store(sums, at, total_a, squares_a, cross_a, total_b, squares_b, cross_b)
        at = at + SUMS if at + SUMS < sums.size else 0


@inner_kernel
def _add_ragged(
    tile: Singles, visits: Ints, heads: Rows, tails: Rows, observations: Singles, sums: Singles
) -> None:  # fmt: skip
    """As `_add_full`, with each strategy's own count of observations in a block as its length."""
    at = 0
    for visit in range(len(visits) - 1):
        total, squares, cross = load(sums, at), load(sums, at + WIDTH), load(sums, at + 2 * WIDTH)
        n, n_squares = load(sums, at + 3 * WIDTH), load(sums, at + 4 * WIDTH)
        for block in range(np.uint64(visits[visit]), np.uint64(visits[visit + 1])):
            head, tail = heads[block], tails[block]
            a = load(tile, tail) - load(tile, head)
            size = load(tile, tail + WIDTH) - load(tile, head + WIDTH)
            if tail <= head:
                size = size + load(observations, 0)
            total, n, n_squares = total + a, n + size, multiply_add(size, size, n_squares)
            squares, cross = multiply_add(a, a, squares), multiply_add(a, size, cross)
        store(sums, at, total, squares, cross, n, n_squares)
        at = at + SUMS if at + SUMS < sums.size else 0


@inner_kernel
def _studentise(
    sums: Singles, side: int, periods: int, size_squares: Singles, own: Singles, maxima: Singles, statistics: Singles
) -> None:
    """ΣS / √(Σ(S − l·mean)² / (1 − Σl²/n²)) for one group, and its maxima. `periods` is 0 if it is ragged."""
    zero, one, trust = repeat(0.0), repeat(1.0), load(own, TRUST * WIDTH)
    n = count = repeat(periods)
    scale = load(own, DEVIATION * WIDTH) / root(count)
    for replication in range(len(statistics)):
        at, n_squares = replication * SUMS + 3 * side * WIDTH, repeat(size_squares[replication])
        total, squares, cross = load(sums, at), load(sums, at + WIDTH), load(sums, at + 2 * WIDTH)
        if not periods:
            n, n_squares = load(sums, at + 3 * WIDTH), load(sums, at + 4 * WIDTH)
            count = larger(n, one)
            scale = load(own, DEVIATION * WIDTH) / root(count)
        # Both sides of the fraction are multiplied by n², which leaves one division.
        square = count * count
        scatter = larger(square * squares - total * ((cross + cross) * count - total * n_squares), zero)
        spread = larger(square - n_squares, square * repeat(1e-3))
        variance = scatter * trust + count * load(own, FIXED_VARIANCE * WIDTH) * spread
        inverse = root(spread / larger(variance, spread * repeat(1e-12)))
        lower = multiply_add(n, load(own, LOWER_SHIFT * WIDTH), total) * inverse
        consistent = multiply_add(n, load(own, CONSISTENT_SHIFT * WIDTH), total) * inverse
        store(statistics, replication * WIDTH, total * inverse)
        at = replication * 4 * WIDTH
        store(maxima, at + LOWER * WIDTH, larger(lower, load(maxima, at + LOWER * WIDTH)))
        store(maxima, at + CONSISTENT * WIDTH, larger(consistent, load(maxima, at + CONSISTENT * WIDTH)))
        store(maxima, at + UPPER * WIDTH, larger(total * inverse, load(maxima, at + UPPER * WIDTH)))
        store(maxima, at + REALITY_CHECK * WIDTH, larger(total * scale, load(maxima, at + REALITY_CHECK * WIDTH)))


@inner_kernel
def _close(spans: Floats, count: int, replication: int, strategy: float, top: float) -> int:
    if count < len(spans):
        spans[count, 0], spans[count, 1], spans[count, 2] = replication, strategy, top
    return count + (top >= 0)


@inner_kernel
def _extend_spans(own: Singles, first: int, statistics: Singles, open_spans: Floats, spans: Floats, count: int) -> int:
    """Add a group's spans. One joins the open span only if it would for any t within the strategies' bounds."""
    for replication in range(len(statistics)):
        opener, since, top = (
            open_spans[replication, OPENER],
            open_spans[replication, SINCE],
            open_spans[replication, TOP],
        )
        best = largest(load(statistics, replication * WIDTH))
        if since <= own[LEAST, 0] and top >= own[MOST, WIDTH - 1]:
            open_spans[replication, TOP] = max(top, best)
        elif best >= own[LEAST, 0]:
            for lane in range(WIDTH):
                value, least, most = np.float64(statistics[replication, lane]), own[LEAST, lane], own[MOST, lane]
                if value < least:
                    continue
                if since <= least and (top >= most or top >= value):
                    top = max(top, value)
                elif top >= most:
                    count = _close(spans, count, replication, np.float64(first + lane), value)
                else:
                    count = _close(spans, count, replication, opener, top)
                    opener, since, top = first + lane, most, value
            open_spans[replication, OPENER], open_spans[replication, SINCE] = opener, since
            open_spans[replication, TOP] = top
    return count


@kernel
def resample(
    tiles: Singles, constants: Singles, visits: Ints, heads: Rows, tails: Rows, sizes: Singles, size_squares: Singles,
    scratch: Singles, slots: Ints, statistics: Singles, maxima: Singles, spans: Floats,
) -> int:  # fmt: skip
    """Resample every strategy on one batch of `by_stretch`.

    Each group writes its replications × 16 t to the one of `statistics` that `slots` names, and `maxima` gets the four
    of each replication. If there is any room in `spans`, it gets Romano-Wolf's as rows of (replication, strategy, top),
    for strategies in ascending order of t. Returns how many there are, which may be more than had room.
    """
    count, ragged, closed = len(size_squares), len(tiles) == len(constants), int(np.int64(0))
    sums, lanes, open_spans = scratch[: count * SUMS], scratch[count * SUMS :], np.empty((count, 3))
    lanes[:] = -np.inf
    for replication in range(count):
        open_spans[replication, SINCE], open_spans[replication, TOP] = np.inf, -np.inf
    for group in range(len(constants)):
        own, side, resampled = constants[group], 0 if ragged else group % 2, statistics[slots[group]]
        if not side:
            sums[:] = 0
            if ragged:
                _add_ragged(tiles[group], visits, heads, tails, own[PERIODS], sums)
            else:
                _add_full(tiles[group // 2], visits, heads, tails, sizes, sums)
        _studentise(sums, side, 0 if ragged else tiles.shape[1], size_squares, own, lanes, resampled)
        if len(spans):
            closed = _extend_spans(own, group * WIDTH, resampled, open_spans, spans, closed)
    for replication in range(count):
        closed = _close(spans, closed, replication, open_spans[replication, OPENER], open_spans[replication, TOP])
        for kind in range(4):
            maxima[replication, kind] = largest(load(lanes, (replication * 4 + kind) * WIDTH))
    return closed
