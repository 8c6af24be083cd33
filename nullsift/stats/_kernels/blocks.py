"""The time indices of the stationary bootstrap (Politis and Romano 1994), as blocks."""

import numpy as np
from numpy.typing import NDArray

from nullsift.stats._kernels.compiled import inner_kernel, kernel
from nullsift.stats.arrays import Ints

Rows = NDArray[np.int32]
# Each batch brings every tile into the cache again, so batches are large.
BLOCKS_PER_BATCH = 1 << 20
_TRAILING_BITS = 22
_STEP = np.uint64(0x9E3779B97F4A7C15)


@inner_kernel
def _scramble(state: np.uint64) -> np.uint64:
    """SplitMix64's output function (Steele, Lea and Flood 2014)."""
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))


@inner_kernel
def _length(draw: int, rate: float) -> int:
    """Geometric, from 32 uniform bits."""
    return 1 + int(np.log((draw + 0.5) * 2.0**-32) * rate)


@kernel
def draw_blocks(periods: int, block_length: float, seed: int, first: int, stop: int) -> tuple[Ints, Rows, Rows]:
    """Blocks for replications from `first`: as many as make one batch, and none from `stop` on.

    Returns `bounds`, `starts` and `lengths`; the i-th replication has the blocks from `bounds[i]` to
    `bounds[i + 1]`. Starts are uniform, lengths geometric with the given mean, and the last block is cut so
    that they add up to `periods`. Blocks wrap round the end. Each replication has its own stream, keyed by
    (seed, replication), so how the work is divided changes nothing.
    """
    starts = np.empty(BLOCKS_PER_BATCH + periods, np.int32)
    lengths = np.empty(BLOCKS_PER_BATCH + periods, np.int32)
    bounds = np.zeros(stop - first + 1, np.int64)
    rate = 1 / np.log1p(-1 / block_length) if block_length > 1 else 0.0
    # The leading bits of a draw mostly decide its length, which saves a logarithm. It is 0 where they don't.
    decided = np.empty(1 << 32 - _TRAILING_BITS, np.int32)
    for lead in range(len(decided)):
        longest = _length(lead << _TRAILING_BITS, rate)
        decided[lead] = longest if longest == _length((lead + 1 << _TRAILING_BITS) - 1, rate) else 0
    key = _scramble(np.uint64(seed) + _STEP)
    used = drawn = 0
    while first + drawn < stop and used < BLOCKS_PER_BATCH:
        state = _scramble(key + np.uint64(first + drawn) * _STEP)
        left = periods
        while left:
            state += _STEP
            bits = _scramble(state)
            draw = int(np.int64(bits & np.uint64(0xFFFFFFFF)))
            length = min(decided[draw >> _TRAILING_BITS] or _length(draw, rate), left)
            starts[used] = ((bits >> np.uint64(32)) * np.uint64(periods)) >> np.uint64(32)
            lengths[used] = length
            left -= length
            used += 1
        drawn += 1
        bounds[drawn] = used
    return bounds[: drawn + 1], starts[:used], lengths[:used]
