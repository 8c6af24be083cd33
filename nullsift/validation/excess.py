"""The first pass over a universe: each strategy's excess series, and all that is kept of it."""

import hashlib
from dataclasses import dataclass, replace

import numpy as np

from nullsift.stats.arrays import Floats, stack
from nullsift.stats.measures import is_cash
from nullsift.stats.profile import Profile, activity, profile
from nullsift.validation.learning import Sample
from nullsift.validation.universe import Universe


@dataclass(frozen=True)
class ExcessSeries:
    """The `profile` of every stored strategy's series, a `sample` of their returns, and a digest of them all."""

    profile: Profile
    sample: Sample
    fingerprint: str


def excess_series(universe: Universe) -> ExcessSeries:
    profiles, digests, sample, leaking = [], [], Sample(universe), universe.among(universe.audited.leak)
    for shard, returns, series in universe.read():
        profiles.append(_unmasked(profile(series), returns, shard, universe))
        sample.offer(shard.start, returns, np.where(leaking[shard], np.nan, profiles[-1].plain_t))
        digests += [_digest(name, row) for name, row in zip(universe.names[shard], series, strict=True)]
    # Sorted, so that the order of the columns is no part of the data.
    fingerprint = hashlib.sha256(universe.calendar.keys.tobytes() + b"".join(sorted(digests))).hexdigest()
    return ExcessSeries(stack(profiles), sample, fingerprint)


def _unmasked(found: Profile, returns: Floats, rows: slice, universe: Universe) -> Profile:
    """The benchmark's moves must not hide that a strategy has had no losses, or that it seldom trades."""
    if universe.plan.metric:
        # One model can be better in every period, and has no premium to collect before a crash.
        return replace(found, losses=found.active)
    if not universe.benchmarks.any() and universe.cash is None and universe.factors is None:
        return found
    own, lead, by_mean = *np.empty((2, 3, len(returns)), np.int64), universe.plan.measure == "excess"
    for some, benchmark in universe.by_benchmark(rows):
        interest, part = benchmark if universe.cash is None and is_cash(benchmark) else universe.cash, returns[some]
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
    digest = hashlib.sha256(series.data)
    digest.update(name.encode())
    return digest.digest()
