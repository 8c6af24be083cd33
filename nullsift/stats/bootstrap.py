"""The bootstrap in parts that can run anywhere: any shard of strategies, any range of replications.

Romano-Wolf seems to need all strategies in order, but does not. A replication counts against strategy j
when some strategy k with t(k) ≤ t(j) resamples to at least t(j): that is, when t(j) lies in a span
[t(k), t*(k)]. The union of those spans is a few intervals a replication, and unions merge in any order.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from nullsift.stats._kernels import tiled
from nullsift.stats._kernels.simd import WIDTH
from nullsift.stats.arrays import Floats, Ints, Singles
from nullsift.stats.profile import Profile
from nullsift.stats.studentised import Studentised
from nullsift.stats.threads import cores, on_all_cores

CACHE_LINE = 64
# Block sums in one chunk: at most about two seconds' work, and enough to be worth a thread.
CHUNK_WORK = 1.6e10
MIN_CHUNK_WORK = 2e7


@dataclass(frozen=True)
class Setting:
    """One row of the block-length table. Only the main one is `stepwise`, giving Romano-Wolf."""

    block_length: float
    replications: int
    stepwise: bool


@dataclass(frozen=True)
class Chunk:
    """One of `parts` equal shares of every setting's replications, on a shard of strategies.

    It holds all the data that it needs, and `constants` has the settings in their order.
    """

    tiles: Singles = field(repr=False)
    constants: dict[Setting, Singles] = field(repr=False)
    seed: int
    part: int
    parts: int


@dataclass(frozen=True)
class Draws:
    """A chunk's outcome. `maxima` has an array of replications × 4 for each setting, starting at `firsts`.

    `spans` has rows of (replication, low, high).
    """

    firsts: list[int]
    maxima: list[Singles] = field(repr=False)
    spans: Floats = field(repr=False)


def split(
    series: Floats, rows: Ints, tested: Profile, observed: dict[Setting, Studentised], seed: int, workers: int
) -> list[Chunk]:
    """The chunks that cover `series[rows]` under every setting, sized to keep `workers` busy."""
    periods = series.shape[1]
    ragged = bool((tested.periods < periods).any())
    width = WIDTH if ragged else tiled.ROW
    order = np.argsort(next(o.t for s, o in observed.items() if s.stepwise))
    # A repeated strategy changes no maximum, so it can fill the last tile.
    order = np.pad(order, (0, -len(order) % width), mode="edge")
    tiles = _aligned((len(order) // width, periods, tiled.ROW))

    def fill(share: int) -> None:
        first, stop = (len(tiles) * k // cores() for k in (share, share + 1))
        mine = order[first * width : stop * width]
        tiled.fill_tiles(tiles[first:stop], series, rows[mine], tested.mean[mine], tested.deviation[mine], ragged)

    on_all_cores(fill, range(cores()))
    constants = {setting: _constants(tested, statistic, order) for setting, statistic in observed.items()}
    work = tiles.size * sum(setting.replications / setting.block_length for setting in observed)
    parts = workers * int(np.ceil(work / CHUNK_WORK / workers)) if work > MIN_CHUNK_WORK else 1
    return [Chunk(tiles, constants, seed, part, parts) for part in range(parts)]


def run(chunk: Chunk) -> Draws:
    tiles = chunk.tiles
    # Tiles that came over a network may be read-only, or start anywhere.
    if tiles.ctypes.data % CACHE_LINE or not tiles.flags.writeable:
        tiles = _aligned(tiles.shape)
        tiles[:] = chunk.tiles
    firsts, maxima, spans = [], [], []
    for setting, constants in chunk.constants.items():
        first, stop = (setting.replications * k // chunk.parts for k in (chunk.part, chunk.part + 1))
        found = tiled.resample(tiles, constants.copy(), setting.block_length, chunk.seed, first, stop, setting.stepwise)
        firsts.append(first)
        maxima.append(found[0])
        spans.append(found[1])
    return Draws(firsts, maxima, np.concatenate(spans))


class Tally:
    """The draws of all chunks so far, in memory that does not grow with the number of strategies."""

    def __init__(self, settings: Sequence[Setting]) -> None:
        self.maxima = [np.full((setting.replications, 4), -np.inf, np.float32) for setting in settings]
        self.spans: Floats = np.empty((0, 3))

    def add(self, draws: Draws) -> None:
        overlap = False
        for so_far, first, new in zip(self.maxima, draws.firsts, draws.maxima, strict=True):
            seen = so_far[first : first + len(new)]
            overlap |= bool(np.isfinite(seen).any())
            np.maximum(seen, new, out=seen)
        spans = np.concatenate([self.spans, draws.spans])
        self.spans = _union(spans) if overlap else spans


def _union(spans: Floats) -> Floats:
    """Merge the overlapping spans of each replication."""
    lows = spans[np.lexsort((spans[:, 1], spans[:, 0]))]
    highs = spans[np.lexsort((spans[:, 2], spans[:, 0])), 2]
    # With both ends sorted, a gap shows as a low end beyond the previous high end.
    opens = np.ones(len(spans), bool)
    opens[1:] = (lows[1:, 0] != lows[:-1, 0]) | (lows[1:, 1] > highs[:-1])
    return np.column_stack([lows[opens, :2], highs[np.roll(opens, -1)]])


def _constants(tested: Profile, observed: Studentised, order: Ints) -> Singles:
    constants = np.empty((7, len(observed.t)))
    constants[tiled.OBSERVED] = observed.t
    constants[tiled.LOWER_SHIFT] = np.minimum(tested.sharpe, 0)
    hopeless = observed.t < -np.sqrt(2 * np.log(np.log(tested.periods)))
    constants[tiled.CONSISTENT_SHIFT] = np.where(hopeless, tested.sharpe, 0)
    constants[tiled.DEVIATION] = tested.deviation
    constants[tiled.TRUST] = observed.trust
    constants[tiled.FIXED_VARIANCE] = (1 - observed.trust) * observed.variance_ratio
    constants[tiled.PERIODS] = tested.periods
    grouped = constants[:, order].reshape(len(constants), -1, WIDTH)
    return np.ascontiguousarray(grouped.transpose(1, 0, 2), dtype=np.float32)


def _aligned(shape: tuple[int, ...]) -> Singles:
    """An empty array that starts on a cache line, so that a tile's row takes two lines and not three."""
    size = int(np.prod(shape))
    buffer = np.empty(size + CACHE_LINE, np.float32)
    skip = -buffer.ctypes.data % CACHE_LINE // buffer.itemsize
    return buffer[skip : skip + size].reshape(shape)
