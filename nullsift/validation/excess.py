"""The first pass over a universe: each strategy's excess series, and all that is kept of it."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_128

from nullsift.panel import Calendar
from nullsift.stats.arrays import Floats, stack
from nullsift.stats.folds import fold_edges, fold_sums, step_edges, step_sums
from nullsift.stats.measures import is_cash
from nullsift.stats.profile import CELLS_PER_BATCH, Profile, activity, profile
from nullsift.stats.threads import as_they_come
from nullsift.validation.risk import risk_figures
from nullsift.validation.shards import Job, Shard
from nullsift.validation.universe import Universe

FOLDS = 16


@dataclass(frozen=True)
class Summary:
    """Of some strategies: their `profile`, a digest of each name and series, and a column of `figures` for each."""

    profile: Profile
    digests: NDArray[np.bytes_]
    figures: Floats


class ExcessSeries:
    """The `profile` of every stored strategy's series, and a `fingerprint` of them all.

    `folds` are their `fold_sums` between the `fold_edges`, `steps` their `step_sums` between the `step_edges`, and
    `risk` the `risk_figures` of their returns.
    """

    def __init__(self, summary: Summary, calendar: Calendar) -> None:
        self.profile, count = summary.profile, len(summary.digests)
        # Sorted, so that the order of the columns is no part of the data.
        self.fingerprint = hashlib.sha256(calendar.keys.tobytes() + np.sort(summary.digests).tobytes()).hexdigest()
        self.fold_edges = fold_edges(len(calendar), FOLDS)
        self.step_edges = step_edges(len(calendar), calendar.periods_per_year)
        self.risk, folds, steps = np.split(summary.figures, [4, 4 + 3 * FOLDS])
        self.folds, self.steps = folds.reshape(-1, 3, count), steps.reshape(-1, 4, count)


def excess_series(universe: Universe) -> ExcessSeries:
    jobs = (Job("summarise a shard", summarise, rows, decided_by=()) for rows in universe.in_shards())
    return ExcessSeries(_joined(universe.run(jobs), len(universe.names)), universe.calendar)


def summarise(shard: Shard) -> Summary:
    """In batches that stay in the processor's cache."""
    everyone, calendar = shard.load(slice(None)), shard.calendar
    folds, steps = fold_edges(len(calendar), FOLDS), step_edges(len(calendar), calendar.periods_per_year)

    def of_batch(rows: slice) -> Summary:
        returns = np.ascontiguousarray(everyone[rows])
        series = shard.measure(returns, rows).series
        # NaN has many bit patterns, and the fingerprint must not see the difference.
        np.copyto(series, np.nan, where=np.isnan(series))
        digests = np.array([*map(_digest, shard.names[rows], series)], "S16")
        figures = risk_figures(shard, rows, returns), *fold_sums(series, folds), *step_sums(series, steps)
        return Summary(_unmasked(profile(series), returns, rows, shard), digests, np.vstack(figures))

    size = max(CELLS_PER_BATCH // len(calendar), 1)
    batches = [slice(start, start + size) for start in range(0, len(everyone), size)]
    return _joined(as_they_come(of_batch, batches), len(everyone))


def _joined(parts: Iterable[Summary], count: int) -> Summary:
    """The figures are never held twice, since they are most of a large run's memory."""
    profiles, digests, figures, done = [], [], np.empty((0, 0)), 0
    for part in parts:
        figures = figures if done else np.empty((len(part.figures), count))
        figures[:, done : done + len(part.digests)] = part.figures
        profiles.append(part.profile)
        digests.append(part.digests)
        done += len(part.digests)
    return Summary(stack(profiles), np.concatenate(digests), figures)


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
