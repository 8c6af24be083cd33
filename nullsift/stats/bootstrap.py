"""The bootstrap in parts that can run anywhere: any shard of strategies, any range of replications.

Romano-Wolf seems to need all strategies in order, but does not. A replication counts against strategy j
when some strategy k with t(k) ≤ t(j) resamples to at least t(j): that is, when t(j) lies in a span
[t(k), t*(k)]. The union of those spans is a few intervals a replication, and unions merge in any order.

A strategy's t moves a little when others join the universe, and its t* does not. So draws name the strategies whose
t they depend on, and serve exactly for any t within some bounds.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nullsift.stats._kernels import tiled
from nullsift.stats._kernels.blocks import draw_blocks
from nullsift.stats._kernels.simd import WIDTH
from nullsift.stats.arrays import CONSISTENT, Floats, Ints, Singles
from nullsift.stats.profile import Profile
from nullsift.stats.studentised import Studentised
from nullsift.stats.threads import cores, on_all_cores

CACHE_LINE = 64
# Block sums in one chunk: at most about two seconds' work, and enough to be worth a thread.
CHUNK_WORK = 1.6e10
MIN_CHUNK_WORK = 2e7
# A batch's running sums stay in the second-level cache, and so many blocks repay a visit to a stretch of a tile.
REPLICATIONS_PER_BATCH, BLOCKS_PER_VISIT = 512, 96
# A t's bounds reach past no more than so many others, which limits what the draws must name.
MOST_PASSED = 64
# The first four fields of `Draws`.
Batch = tuple[Ints, Singles, Floats, Floats]


@dataclass(frozen=True)
class Setting:
    """One row of the block-length table. Only the main one is `stepwise`, giving Romano-Wolf."""

    block_length: float
    replications: int
    stepwise: bool


@dataclass(frozen=True)
class Draws:
    """Some replications of every setting on a shard, which serve for any t from `least` to `most`.

    The settings' replications are numbered end to end, and `maxima` has the four of each of `numbers`. The
    consistent one leaves out strategies that may be hopeless or not. Where one would raise it, `borderline` has a row
    of (number, strategy, t*). `spans` has such rows too. The bounds are settings × strategies.
    """

    numbers: Ints
    maxima: Singles
    borderline: Floats
    spans: Floats
    least: Singles
    most: Singles

    def serves(self, t: Singles) -> bool:
        return bool(((self.least <= t) & (t <= self.most)).all())


def count_parts(cells: int, settings: Sequence[Setting], workers: int) -> int:
    """Into how many chunks to divide the replications on so many returns, to keep `workers` busy."""
    work = cells * sum(setting.replications / setting.block_length for setting in settings)
    return workers * int(np.ceil(work / CHUNK_WORK / workers)) if work > MIN_CHUNK_WORK else 1


def observed_t(observed: dict[Setting, Studentised]) -> Singles:
    """Settings × strategies, as precise as the replications are."""
    return np.array([each.t for each in observed.values()], np.float32)


class Tiles:
    """`series[rows]`, ready to be resampled under each setting for any t within a share `leeway` of the observed."""

    def __init__(
        self, series: Floats, rows: Ints, tested: Profile, observed: dict[Setting, Studentised], leeway: float = 0
    ) -> None:
        self._observed, self._tested = observed, tested
        self._least, self._most = np.stack([_bounds(t, leeway) for t in observed_t(observed)], axis=1)
        ragged = bool((tested.periods < series.shape[1]).any())
        width = WIDTH if ragged else tiled.ROW
        order = np.argsort(next(each.t for setting, each in observed.items() if setting.stepwise))
        # A repeated strategy changes no maximum, so it can fill the last tile.
        self._order = order = np.pad(order, (0, -len(order) % width), mode="edge")
        self._tiles = tiles = _aligned(len(order) // width, series.shape[1], tiled.ROW)

        def fill(share: int) -> None:
            first, stop = (len(tiles) * k // cores() for k in (share, share + 1))
            mine = order[first * width : stop * width]
            tiled.fill_tiles(tiles[first:stop], series, rows[mine], tested.mean[mine], tested.deviation[mine], ragged)

        on_all_cores(fill, range(cores()))

    @staticmethod
    def draw(several: Sequence["Tiles"], seed: int, part: int = 0, parts: int = 1) -> list[Draws]:
        """One of some equal shares of every setting's replications, for each of several that have the same settings.

        Blocks take longer to draw than to sum over a few strategies, so they are drawn once for all.
        """
        none = np.empty(0, np.int64), np.empty((0, 4), np.float32), np.empty((0, 3)), np.empty((0, 3))
        found, before, periods = [[none] for _ in several], 0, several[0]._tiles.shape[1]
        for row, setting in enumerate(several[0]._observed):
            first, stop = (setting.replications * k // parts for k in (part, part + 1))
            constants, length = [each._constants(row, setting) for each in several], setting.block_length
            while first < stop:
                blocks = draw_blocks(periods, length, seed, first, min(stop, first + REPLICATIONS_PER_BATCH))
                visits = tiled.by_stretch(*blocks, periods, int(np.log2(BLOCKS_PER_VISIT * max(length, 2))))
                for each, own, batches in zip(several, constants, found, strict=True):
                    batches.append(each._batch(setting, *own, visits, before + first))
                first += len(blocks[0]) - 1
            before += setting.replications
        return [each._joined(batches) for each, batches in zip(several, found, strict=True)]

    def _joined(self, batches: list[Batch]) -> Draws:
        numbers, maxima, borderline, spans = map(np.concatenate, zip(*batches, strict=True))
        return Draws(numbers, maxima, borderline, spans, self._least, self._most)

    def _constants(self, row: int, setting: Setting) -> tuple[Singles, Ints]:
        """The kernel's, and the places in the tiles of the strategies that may be hopeless or not."""
        tested, observed, hopeless = self._tested, self._observed[setting], _hopeless_below(self._tested.periods)
        least, most, constants = self._least[row], self._most[row], np.empty((8, len(observed.t)), np.float32)
        # Only a t above zero has a p-value below 1, so spans are cut there.
        constants[tiled.LEAST], constants[tiled.MOST] = np.maximum(least, 0), np.maximum(most, 0)
        constants[tiled.LOWER_SHIFT] = np.minimum(tested.sharpe, 0)
        constants[tiled.CONSISTENT_SHIFT] = np.where(least < hopeless, tested.sharpe, 0)
        constants[tiled.DEVIATION] = tested.deviation
        constants[tiled.TRUST] = observed.trust
        constants[tiled.FIXED_VARIANCE] = (1 - observed.trust) * observed.variance_ratio
        constants[tiled.PERIODS] = tested.periods
        grouped = constants[:, self._order].reshape(len(constants), -1, WIDTH).transpose(1, 0, 2)
        return np.ascontiguousarray(grouped), np.flatnonzero(((least < hopeless) & (most >= hopeless))[self._order])

    def _batch(self, setting: Setting, constants: Singles, unsure: Ints, visits: tiled.Visits, first: int) -> Batch:
        # Groups that have no such strategy overwrite each other in slot 0.
        count, groups, slots = len(visits[-1]), np.unique(unsure // WIDTH), np.zeros(len(constants), np.int64)
        slots[groups] = 1 + np.arange(len(groups))
        scratch, resampled = _aligned(count * (tiled.SUMS + 4 * WIDTH)), _aligned(len(groups) + 1, count, WIDTH)
        maxima, spans = np.empty((count, 4), np.float32), np.empty((32 * count * setting.stepwise, 3))
        arguments = self._tiles, constants, *visits, scratch, slots, resampled, maxima
        while (closed := tiled.resample(*arguments, spans)) > len(spans):
            spans = np.empty((closed, 3))
        values = resampled[slots[unsure // WIDTH], :, unsure % WIDTH]
        which, replications = np.nonzero(values > maxima[:, CONSISTENT])
        borderline = np.column_stack([replications, unsure[which], values[which, replications]])
        for named in (borderline, spans := spans[:closed].copy()):
            named[:, 0] += first
            named[:, 1] = self._order[named[:, 1].astype(np.int64)]
        return np.arange(first, first + count), maxima, borderline, spans


class Tally:
    """The draws of all chunks so far, in memory that does not grow with the number of strategies.

    `maxima` has an array of replications × 4 for each setting, and `spans` rows of (replication, low, high).
    """

    def __init__(self, settings: Sequence[Setting]) -> None:
        self._ends = np.cumsum([setting.replications for setting in settings])
        self._maxima = np.full((self._ends[-1], 4), -np.inf, np.float32)
        self.maxima = np.split(self._maxima, self._ends[:-1])
        self.spans: Floats = np.empty((0, 3))

    def add(self, draws: Draws, t: Singles, periods: Ints) -> None:
        """Given the `observed_t` of the draws' strategies, and their numbers of observations."""

        def named(rows: Floats) -> tuple[Ints, Ints, Singles]:
            numbers, strategies = rows[:, :2].astype(np.int64).T
            return numbers, strategies, t[np.searchsorted(self._ends, numbers, "right"), strategies]

        self._maxima[draws.numbers] = np.maximum(self._maxima[draws.numbers], draws.maxima)
        numbers, strategies, own = named(draws.borderline)
        hopeful = own >= _hopeless_below(periods[strategies])
        np.maximum.at(self._maxima[:, CONSISTENT], numbers[hopeful], draws.borderline[hopeful, 2])
        numbers, _, own = named(draws.spans)
        spans = np.column_stack([numbers, np.maximum(own, 0), draws.spans[:, 2]])
        self.spans = _union(np.concatenate([self.spans, spans[spans[:, 1] <= spans[:, 2]]]))


def _union(spans: Floats) -> Floats:
    """Merge the overlapping spans of each replication."""
    # The bits of a float32 that is not negative sort as it does, so one integer sorts by replication and then by end.
    ends = np.abs(spans[:, 1:].T).astype(np.float32).view(np.int32) + (spans[:, 0].astype(np.int64) << 32)
    lows, highs = np.sort(ends)
    # With both ends sorted, a gap shows as a low end beyond the previous high end.
    opens = np.ones(len(spans), bool)
    opens[1:] = lows[1:] > highs[:-1]
    merged = np.array([lows[opens], highs[np.roll(opens, -1)]])
    return np.column_stack([merged[0] >> 32, *merged.astype(np.int32).view(np.float32)])


def _hopeless_below(periods: Ints) -> Floats:
    return np.asarray(-np.sqrt(2 * np.log(np.log(periods))))


def _bounds(t: Singles, leeway: float) -> Singles:
    """The least and the most that each may be. Both ascend with t."""
    if not leeway:
        return np.array([t, t])
    ascending = np.pad(np.sort(t), MOST_PASSED, constant_values=(-np.inf, np.inf))
    below = ascending[np.searchsorted(ascending, t, "right") - 1 - MOST_PASSED]
    above = ascending[np.searchsorted(ascending, t) + MOST_PASSED]
    return np.array([np.maximum(t - leeway * np.abs(t), below), np.minimum(t + leeway * np.abs(t), above)])


def _aligned(*shape: int) -> Singles:
    """An empty array that starts on a cache line, so that a tile's row takes two lines and not three."""
    size = int(np.prod(shape))
    buffer = np.empty(size + CACHE_LINE, np.float32)
    skip = -buffer.ctypes.data % CACHE_LINE // buffer.itemsize
    return buffer[skip : skip + size].reshape(shape)
