"""The second pass over a universe: the bootstrap, a shard at a time, on whatever runs the chunks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from nullsift import progress
from nullsift.stats import bootstrap
from nullsift.stats.arrays import Floats, Singles, take
from nullsift.stats.bootstrap import Chunk, Draws, Setting, Tally
from nullsift.stats.studentised import Studentised, studentise
from nullsift.stats.superiority import romano_wolf_p
from nullsift.stats.threads import cores, on_all_cores
from nullsift.validation.marginals import Marginals
from nullsift.validation.universe import Universe

# A shard's observed t, a row for each setting, and then its chunks.
Shard = tuple[Floats, *tuple[Chunk, ...]]


@dataclass(frozen=True)
class Resampled:
    """`t` and `romano_wolf` cover the tested strategies, at the main block length.

    `champion` is the place among them of the largest t, or of the first name that has it.
    `largest_t` and `maxima` have an entry for each setting.
    """

    t: Floats
    romano_wolf: Floats
    champion: int
    largest_t: dict[Setting, float]
    maxima: dict[Setting, Singles]


def whole_search_p(universe: Universe, m: int, p: Floats | float, own: Floats | float) -> Floats:
    """A bootstrap p-value, paid for what was not resampled, given the strategy's `own` robust p-value.

    By the union bound, each trial that was not kept might have looked as good, and so might each at another look.
    """
    once, looks = p + (m - len(universe.names)) * own, universe.looks.cost
    return np.asarray(np.minimum(once + (looks - 1) * np.minimum(once, m * own), 1))


def split_shard(
    universe: Universe, marginals: Marginals, shard: slice, workers: int, series: Floats | None = None
) -> Shard:
    """Studentise a range of strategies, whose `series` may be at hand, and split their bootstrap for the workers."""
    inside, settings = slice(*np.searchsorted(marginals.rows, [shard.start, shard.stop])), marginals.settings
    rows, tested = marginals.rows[inside] - shard.start, take(marginals.tested, inside)
    if not len(rows):
        return (np.empty((len(settings), 0)),)
    series, robust = universe.shard(shard) if series is None else series, take(marginals.robust, inside)

    def at(column: int) -> Studentised:
        found = studentise(series, rows, tested, robust.p, robust.inflation[:, column], settings[column].block_length)
        return replace(found, t=np.minimum(found.t, marginals.charges.ceiling[inside]))

    observed = dict(zip(settings, on_all_cores(at, range(len(settings))), strict=True))
    chunks = bootstrap.split(series, rows, tested, observed, universe.plan.seed, workers)
    return np.array([each.t for each in observed.values()]), *chunks


def on_threads(shards: Iterator[Sequence[Chunk]]) -> Iterator[Draws]:
    for chunks in shards:
        for first in range(0, len(chunks), cores()):
            yield from on_all_cores(bootstrap.run, chunks[first : first + cores()])


def merge_chunks(universe: Universe, marginals: Marginals, t: Floats, tally: Tally) -> Resampled:
    settings, main = marginals.settings, t[marginals.settings.index(marginals.main)]
    tied = np.flatnonzero(main == main.max(initial=-np.inf)).tolist()
    return Resampled(
        main,
        romano_wolf_p(main, tally.spans, marginals.main.replications),
        min(tied, key=lambda row: universe.names[int(marginals.rows[row])], default=0),
        dict(zip(settings, t.max(axis=1, initial=-np.inf).tolist(), strict=True)),
        dict(zip(settings, tally.maxima, strict=True)),
    )


def resample(
    universe: Universe,
    marginals: Marginals,
    split: Callable[[Universe, Marginals, slice, int], Shard] = split_shard,
    run: Callable[[Iterator[Sequence[Chunk]]], Iterator[Draws]] = on_threads,
    merge: Callable[[Universe, Marginals, Floats, Tally], Resampled] = merge_chunks,
    workers: int | None = None,
) -> Resampled:
    """Bootstrap the largest studentised mean at every block length in the table.

    `run` takes each shard's chunks as it has room for them, and `workers` is how many should share a shard.
    """
    observed, tally = [], Tally(marginals.settings)

    def shards() -> Iterator[Sequence[Chunk]]:
        for shard in universe.ranges():
            t, *chunks = split(universe, marginals, shard, workers or cores())
            observed.append(t)
            yield chunks

    advance = progress.meter("Bootstrap", universe.shard_count * sum(s.replications for s in marginals.settings))
    for draws in run(shards()):
        tally.add(draws)
        advance(sum(map(len, draws.maxima)))
    return merge(universe, marginals, np.hstack(observed), tally)
