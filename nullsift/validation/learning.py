"""Whether a search learnt from its own results, and what each trial pays for that."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from nullsift.options import SearchKind
from nullsift.stats.adaptation import follows_winners, is_ordered
from nullsift.stats.arrays import Floats, Ints, Mask, take
from nullsift.stats.combinations import combinations, in_family, paid_score
from nullsift.stats.marginal import normal_score, plain_p
from nullsift.stats.profile import Profile
from nullsift.validation.shards import Job, Shard
from nullsift.validation.universe import CELLS_PER_SHARD, Universe

# The trials that are compared with each other, at most. Blends are made of winners, and sometimes short the losers.
MOST_COMPARED, SHARE_OF_LOSERS = 1000, 0.25
# A short adaptive search may sit among other sweeps, so the order is also read in these stretches round the best trial.
STRETCHES = (50, 200, 800)


@dataclass(frozen=True)
class Search:
    """`kind` is the plan's word or, without one, what the `order` of the trials shows.

    `built` counts the trials that pay as combinations of others.
    """

    kind: SearchKind
    order: SearchKind
    built: int


@dataclass(frozen=True)
class Charges:
    """For each tested strategy: the highest normal score that it may claim, how far that is below its own, and the
    terms that it pays for.
    """

    search: Search
    ceiling: Floats
    price: Floats
    terms: Ints


def charges(universe: Universe, rows: Ints, tested: Profile, p: Floats) -> Charges:
    """`rows` are the tested strategies, with their profile and the p-values of their robust test."""
    t, scores = tested.plain_t, normal_score(p)
    ceiling, terms = np.full(len(rows), np.inf), np.zeros(len(rows), np.int64)
    if universe.out_of_sample:
        return Charges(Search("fixed", "fixed", 0), ceiling, np.zeros(len(rows)), terms)
    order: SearchKind = "adaptive" if len(rows) and _is_adaptive(universe, rows, t) else "fixed"
    if len(rows) > 1:
        compared = _extremes(t, _room(universe))
        keys = [(scores[j], universe.names[int(rows[j])]) for j in compared.tolist()]
        ascending = sorted(range(len(keys)), key=keys.__getitem__)
        places, returns = compared[ascending], universe.load(rows[compared])[ascending]
        plain = normal_score(plain_p(take(tested, places)))
        for periods in _views(returns):
            view = np.where(periods, returns, np.nan)
            found = combinations(view, universe.shared_benchmark, scores[places], plain, universe.trials, len(rows))
            pays = found.ceiling < ceiling[places]
            ceiling[places[pays]], terms[places[pays]] = found.ceiling[pays], found.terms[pays]
            # A family is what an adaptive search leaves when its order is lost.
            if len(found.family) and universe.plan.search is None and order == "fixed":
                _charge_family(universe, found.family, rows, scores, ceiling, terms)
    # The replays have paid for these, by building them again.
    rebuilt = universe.among(universe.audited.rebuilt)[rows]
    ceiling[rebuilt], terms[rebuilt] = np.inf, 0
    search = Search(universe.plan.search or order, order, int(np.count_nonzero(terms)))
    return Charges(search, ceiling, np.maximum(scores - ceiling, 0), terms)


def _room(universe: Universe) -> int:
    return min(max(CELLS_PER_SHARD // len(universe.calendar), 32), MOST_COMPARED)


def _extremes(t: Floats, room: int) -> Ints:
    """The ascending places of the strongest and the weakest trials."""
    losers = int(SHARE_OF_LOSERS * room)
    return np.sort(np.delete(np.argsort(t, kind="stable"), np.s_[losers : max(len(t) - room + losers, losers)]))


def _views(returns: Floats) -> list[Mask]:
    """All periods and, since a blend of ragged histories has fixed weights only while all its parts live, the fuller
    half of the strongest trial's.
    """
    alive = np.count_nonzero(~np.isnan(returns), axis=0) * ~np.isnan(returns[-1])
    full = alive >= np.median(alive[alive > 0])
    return [np.ones(len(full), bool), *([] if full.all() else [full])]


def _is_adaptive(universe: Universe, rows: Ints, t: Floats) -> bool:
    def follows(places: Ints | slice) -> bool:
        if not is_ordered(t[places]):
            return False
        returns = universe.load(rows[places])
        if len(universe.benchmarks) > 1:
            returns = returns - universe.benchmarks[universe.asset[rows[places]]]
        return follows_winners(returns, universe.shared_benchmark, t[places])

    if follows(np.flatnonzero(rows % -(-len(universe.names) // _room(universe)) == 0)):
        return True
    for length in (each for each in STRETCHES if each < len(rows) and each <= _room(universe)):
        # A search goes on a little after its best trial.
        stop = min(max(int(t.argmax()) + length // 4, length), len(rows))
        if follows(slice(stop - length, stop)):
            return True
    return False


def _charge_family(
    universe: Universe, family: Floats, rows: Ints, scores: Floats, ceiling: Floats, terms: Ints
) -> None:
    """Every trial in the family's space pays for all of that space."""
    jobs = (Job("find a shard's family", partial(_in_family, family), some) for some in universe.in_shards())
    inside = np.concatenate([*universe.run(jobs)])
    among = universe.trials - int(inside.sum()) + len(family)
    for j in np.flatnonzero(inside[rows] & (scores > 0)):
        if (paid := paid_score(scores[j], len(family), among)) < ceiling[j]:
            ceiling[j], terms[j] = paid, len(family)


def _in_family(family: Floats, shard: Shard) -> Mask:
    return in_family(shard.load(slice(None)), shard.shared_benchmark, family)
