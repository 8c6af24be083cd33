"""The first pass over a universe: each strategy's excess series, and all that is kept of it."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_128

from nullsift.panel import Calendar
from nullsift.stats.arrays import Floats, Ints, stack
from nullsift.stats.folds import fold_edges, fold_sums, step_edges, step_sums
from nullsift.stats.measures import is_cash
from nullsift.stats.profile import CELLS_PER_BATCH, Profile, activity, profile
from nullsift.stats.threads import on_all_cores
from nullsift.validation.risk import risk_figures
from nullsift.validation.set_aside import SetAside
from nullsift.validation.shards import Job, Shard
from nullsift.validation.universe import Universe

FOLDS = 16


@dataclass(frozen=True)
class Summary:
    """Of some strategies: their `profile`, a digest of each name and series, and figures whose last axis they are.

    `risk` has the `risk_figures` of their returns, and `folds` and `steps` their `fold_sums` and `step_sums`.
    """

    profile: Profile
    digests: NDArray[np.bytes_]
    risk: Floats
    folds: Floats
    steps: Floats


class ExcessSeries:
    """The summaries of all stored strategies, and a `fingerprint` of their series.

    The sums would be most of a large run's memory, and one step needs each kind. So they are set aside until then.
    """

    def __init__(self, summaries: Iterable[Summary], calendar: Calendar) -> None:
        self.fold_edges, self.step_edges = _edges(calendar)
        self.folds, self.steps, profiles, digests, risks = SetAside(), SetAside(), [], [], []
        for each in summaries:
            self.folds.append(each.folds)
            self.steps.append(each.steps)
            profiles.append(each.profile)
            digests.append(each.digests)
            risks.append(each.risk)
        self.profile, self.risk = stack(profiles), np.hstack(risks)
        # Sorted, so that the order of the columns is no part of the data.
        ascending = np.sort(np.concatenate(digests))
        self.fingerprint = hashlib.sha256(calendar.keys.tobytes() + ascending.tobytes()).hexdigest()


def excess_series(universe: Universe) -> ExcessSeries:
    jobs = (Job("summarise a shard", summarise, rows, decided_by=()) for rows in universe.in_shards(growing=True))
    return ExcessSeries(chain.from_iterable(universe.run(jobs)), universe.calendar)


def summarise(shard: Shard) -> list[Summary]:
    """In batches that stay in the processor's cache."""
    everyone, (folds, steps) = shard.load(slice(None)), _edges(shard.calendar)

    def of_batch(rows: slice) -> Summary:
        returns = np.ascontiguousarray(everyone[rows])
        series = shard.measure(returns, rows).series
        # NaN has many bit patterns, and the fingerprint must not see the difference.
        np.copyto(series, np.nan, where=np.isnan(series))
        digests = np.array([*map(_digest, shard.names[rows], series)], "S16")
        figures = risk_figures(shard, rows, returns), fold_sums(series, folds), step_sums(series, steps)
        return Summary(_unmasked(profile(series), returns, rows, shard), digests, *figures)

    size = max(CELLS_PER_BATCH // len(shard.calendar), 1)
    return on_all_cores(of_batch, [slice(start, start + size) for start in range(0, len(everyone), size)])


def _edges(calendar: Calendar) -> tuple[Ints, Ints]:
    return fold_edges(len(calendar), FOLDS), step_edges(len(calendar), calendar.periods_per_year)


def _unmasked(found: Profile, returns: Floats, rows: slice, shard: Shard) -> Profile:
    """The benchmark's moves must not hide that a strategy has had no losses, or that it seldom trades."""
    if shard.plan.metric:
        # One model can be better in every period, and has no premium to collect before a crash.
        return replace(found, losses=found.active)
    if not shard.benchmarks.any() and shard.cash is None and shard.factors is None:
        return found
    own, lead, by_mean = *np.empty((2, 3, len(returns)), np.int64), shard.plan.measure == "excess"
    for some, benchmark in shard.by_benchmark(rows):
        interest, part = benchmark if shard.cash is None and is_cash(benchmark) else shard.cash, returns[some]
        # Interest forgone while out of the market is no loss.
        own[:, some] = activity(part if interest is None else np.where(part > 0, part - interest, part))
        if not by_mean:
            lead[:, some] = activity(part - benchmark)
    # Holding cash is no claim to an edge until it is ahead.
    losses, moves, spells = np.where(found.mean > 0, np.minimum(own[0], found.losses), found.losses), *own[1:]
    if by_mean:
        return replace(found, losses=losses)
    return replace(
        found, losses=np.minimum(losses, lead[0]), moves=np.minimum(moves, lead[1]), spells=np.minimum(spells, lead[2])
    )


def _digest(name: str, series: Floats) -> bytes:
    digest = xxh3_128(series.data)
    digest.update(name.encode())
    return digest.digest()
