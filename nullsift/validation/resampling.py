"""The second pass over a universe: the bootstrap, a shard at a time, on whatever runs the chunks."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from nullsift import progress
from nullsift.stats import bootstrap
from nullsift.stats.arrays import Floats, Ints, Singles, take
from nullsift.stats.bootstrap import Chunk, Draws, Setting, Tally
from nullsift.stats.studentised import Studentised, studentise
from nullsift.stats.superiority import romano_wolf_p
from nullsift.stats.threads import cores, on_all_cores
from nullsift.validation.marginals import Survey
from nullsift.validation.universe import Universe

Runner = Callable[[Iterator[list[Chunk]]], Iterator[Draws]]


@dataclass(frozen=True)
class Resampled:
    """`t` and `romano_wolf` cover the tested strategies, at the main block length.

    `champion` is the place among them of the largest t, or of the first name that has it.
    `largest_t` and `maxima` have an entry for each of the survey's settings.
    """

    t: Floats
    romano_wolf: Floats
    champion: int
    largest_t: list[float]
    maxima: list[Singles]


def whole_search_p(universe: Universe, m: int, p: Floats | float, own: Floats | float) -> Floats:
    """A bootstrap p-value, paid for what was not resampled, given the strategy's `own` robust p-value.

    By the union bound, each trial that was not kept might have looked as good, and so might each at another look.
    """
    once, looks = p + (m - len(universe.names)) * own, universe.looks.cost
    return np.asarray(np.minimum(once + (looks - 1) * np.minimum(once, m * own), 1))


def on_threads(shards: Iterator[list[Chunk]]) -> Iterator[Draws]:
    for chunks in shards:
        for first in range(0, len(chunks), cores()):
            yield from on_all_cores(bootstrap.run, chunks[first : first + cores()])


def resample(universe: Universe, survey: Survey, runner: Runner = on_threads, workers: int | None = None) -> Resampled:
    """Bootstrap the largest studentised mean at every block length in the table.

    `runner` takes each shard's chunks as it has room for them, and `workers` is how many should share a shard.
    """
    t = np.empty((len(survey.settings), len(survey.rows)))

    def shards() -> Iterator[list[Chunk]]:
        for shard, series in universe.shards():
            inside = slice(*np.searchsorted(survey.rows, [shard.start, shard.stop]))
            rows, tested = survey.rows[inside] - shard.start, take(survey.tested, inside)
            if len(rows):
                observed = _observe(series, rows, survey, inside)
                t[:, inside] = [statistic.t for statistic in observed.values()]
                yield bootstrap.split(series, rows, tested, observed, universe.plan.seed, workers or cores())

    tally = Tally(survey.settings)
    advance = progress.meter("Bootstrap", universe.shard_count * sum(s.replications for s in survey.settings))
    for draws in runner(shards()):
        tally.add(draws)
        advance(sum(map(len, draws.maxima)))
    main = t[survey.settings.index(survey.main)]
    largest = t.max(axis=1, initial=-np.inf).tolist()
    tied = np.flatnonzero(main == main.max(initial=-np.inf)).tolist()
    champion = min(tied, key=lambda row: universe.names[int(survey.rows[row])], default=0)
    return Resampled(main, romano_wolf_p(main, tally.spans, survey.main.replications), champion, largest, tally.maxima)


def _observe(series: Floats, rows: Ints, survey: Survey, inside: slice) -> dict[Setting, Studentised]:
    tested, robust, settings = take(survey.tested, inside), take(survey.robust, inside), survey.settings

    def at(column: int) -> Studentised:
        found = studentise(series, rows, tested, robust.p, robust.inflation[:, column], settings[column].block_length)
        return replace(found, t=np.minimum(found.t, survey.charges.ceiling[inside]))

    return dict(zip(settings, on_all_cores(at, range(len(settings))), strict=True))
