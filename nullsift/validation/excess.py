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
    profiles, digests, sample = [], [], Sample(universe)
    for shard, returns, series in universe.read():
        profiles.append(_unmasked(profile(series), returns, universe))
        sample.offer(shard.start, returns, profiles[-1].plain_t)
        digests += [_digest(name, row) for name, row in zip(universe.names[shard], series, strict=True)]
    # Sorted, so that the order of the columns is no part of the data.
    fingerprint = hashlib.sha256(universe.calendar.keys.tobytes() + b"".join(sorted(digests))).hexdigest()
    return ExcessSeries(stack(profiles), sample, fingerprint)


def _unmasked(found: Profile, returns: Floats, universe: Universe) -> Profile:
    """The benchmark's moves must not hide that a strategy has had no losses, or that it seldom trades."""
    if not universe.benchmark.any() and universe.cash is None and universe.factors is None:
        return found
    interest = universe.benchmark if universe.cash is None and is_cash(universe.benchmark) else universe.cash
    # Interest forgone while out of the market is no loss.
    own = activity(returns if interest is None else np.where(returns > 0, returns - interest, returns))
    # Holding cash is no claim to an edge until it is ahead.
    losses, moves, spells = np.where(found.mean > 0, np.minimum(own[0], found.losses), found.losses), *own[1:]
    if universe.plan.measure == "excess":
        return replace(found, losses=losses)
    lead = activity(returns - universe.benchmark)
    return replace(
        found, losses=np.minimum(losses, lead[0]), moves=np.minimum(moves, lead[1]), spells=np.minimum(spells, lead[2])
    )


def _digest(name: str, series: Floats) -> bytes:
    digest = hashlib.sha256(series.data)
    digest.update(name.encode())
    return digest.digest()
