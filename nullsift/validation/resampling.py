"""The second pass over a universe: the bootstrap, in chunks."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from nullsift import progress
from nullsift.stats.arrays import Floats, Ints, Singles, take
from nullsift.stats.bootstrap import Draws, Setting, Tally, Tiles, count_parts, observed_t
from nullsift.stats.studentised import Studentised, long_run_variances, studentise
from nullsift.stats.superiority import romano_wolf_p
from nullsift.stats.threads import cores
from nullsift.validation.marginals import Marginals
from nullsift.validation.shards import Job, Rows, Shard
from nullsift.validation.universe import Universe

BOOTSTRAP_CHUNK = "bootstrap chunk"
# The share by which a t may move, as sweeps arrive, before its shard's kept chunks must be drawn again.
LEEWAY = 0.1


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


@dataclass(frozen=True)
class Chunk:
    """A shard's `long_run` variances, a row for each setting, and some of its `draws`."""

    long_run: Floats
    draws: Draws


class Entrants:
    """What the bootstrap needs to know of the tested strategies at some `places`, apart from their returns."""

    def __init__(self, marginals: Marginals, places: Rows) -> None:
        self.settings, self.tested = marginals.settings, take(marginals.tested, places)
        self._robust, self._ceiling = take(marginals.robust, places), marginals.charges.ceiling[places]

    def observed(self, long_run: Floats) -> dict[Setting, Studentised]:
        def at(setting: Setting, variance: Floats, inflation: Floats) -> Studentised:
            found = studentise(self.tested, variance, self._robust.p, inflation, setting.block_length)
            return replace(found, t=np.minimum(found.t, self._ceiling))

        return dict(zip(self.settings, map(at, self.settings, long_run, self._robust.inflation.T), strict=True))

    def tiled(self, series: Floats, rows: Ints, leeway: float = 0) -> tuple[Floats, Tiles]:
        """Their long-run variances and their tiles, given their excess series as `series[rows]`."""
        long_run = long_run_variances(series, rows, [setting.block_length for setting in self.settings])
        return long_run, Tiles(series, rows, self.tested, self.observed(long_run), leeway)

    def is_served_by(self, chunk: Chunk) -> bool:
        return chunk.draws.serves(observed_t(self.observed(chunk.long_run)))


class Split:
    """The bootstrap's `jobs`, and the places among the tested and the entrants of each."""

    def __init__(self, universe: Universe, marginals: Marginals) -> None:
        self.jobs, self.entrants, self.places = list[Job[Chunk]](), list[Entrants](), list[slice]()
        settings, seed, leeway = marginals.settings, universe.plan.seed, LEEWAY if universe.workers else 0
        for rows in (shards := universe.in_shards(marginals.rows, growing=True)):
            first = int(np.searchsorted(marginals.rows, rows[0]))
            entrants = Entrants(marginals, places := slice(first, first + len(rows)))
            # The last shard is all that a small study has, and all that a sweep adds to a large one.
            threads = cores() if rows is shards[-1] else 1
            parts = count_parts(len(rows) * len(universe.calendar) // universe.coarseness, settings, threads)
            for part in range(parts):
                draw, decided_by = partial(_draw, entrants, part, parts, leeway), (settings, seed, part, parts)
                self.jobs.append(Job(BOOTSTRAP_CHUNK, draw, rows, decided_by, entrants.is_served_by))
                self.entrants.append(entrants)
                self.places.append(places)


def _draw(entrants: Entrants, part: int, parts: int, leeway: float, shard: Shard) -> Chunk:
    long_run, tiles = entrants.tiled(shard.excess(), np.arange(len(shard.names)), leeway)
    return Chunk(long_run, *Tiles.draw([tiles], shard.plan.seed, part, parts))


def draw_chunks(universe: Universe, marginals: Marginals, split: Split) -> tuple[Floats, Tally]:
    """The observed t, a row for each setting, and all the draws."""
    t, tally = np.empty((len(marginals.settings), len(marginals.rows))), Tally(marginals.settings)
    advance = progress.meter("Bootstrap", len(split.jobs))
    for chunk, entrants, places in zip(universe.run(split.jobs), split.entrants, split.places, strict=True):
        observed = entrants.observed(chunk.long_run)
        t[:, places] = [each.t for each in observed.values()]
        tally.add(chunk.draws, observed_t(observed), entrants.tested.periods)
        advance(1)
    return t, tally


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


def resample(universe: Universe, marginals: Marginals) -> Resampled:
    """Bootstrap the largest studentised mean at every block length in the table."""
    return merge_chunks(universe, marginals, *draw_chunks(universe, marginals, Split(universe, marginals)))
