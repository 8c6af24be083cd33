"""The few bets that many survivors really are, and what the members of each have in common."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.special import bdtrc

from nullsift.decision.selection import Shortlist
from nullsift.parameters import Parameters, spelt
from nullsift.stats.arrays import Floats, Ints
from nullsift.validation.decisions import Trait

# Two sets of strategies are one bet if their mean correlation is at least this.
ONE_BET = 0.5
WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*|\d+(?:\.\d+)?")
SAMPLED, MOST_TRAITS, LONGEST_VALUE = 500, 3, 60
# A trait must be had by more than half of the members, and lacked by this many times more of the study.
# It must also be no coincidence, or be theirs alone.
RARER, COINCIDENCE = 2, 0.05


def cluster(correlation: Floats) -> Ints:
    """Each strategy's bet, by average linkage."""
    if len(correlation) == 1:
        return np.zeros(1, np.int64)
    distances = np.maximum(1 - correlation[np.triu_indices(len(correlation), 1)], 0).round(9)
    return np.asarray(fcluster(linkage(distances, "average"), 1 - ONE_BET, "distance") - 1, np.int64)


def nearest_bets(known: Shortlist, bets: Ints, rows: Ints) -> Ints:
    """The bet that each of some other strategies is most like, on average. −1 where it is like none."""
    universe, found, everyone = known.universe, np.empty(len(rows), np.int64), np.arange(len(bets))
    members, risk = np.equal.outer(bets, np.arange(bets.max() + 1)), known.risk(everyone)
    for shard in universe.ranges():
        inside = np.flatnonzero((shard.start <= rows) & (rows < shard.stop))
        if len(inside):
            others = Shortlist(universe, rows[inside], universe.load(shard)[rows[inside] - shard.start], known.until)
            alike = (others.risk(np.arange(len(inside))).correlation(risk) @ (members / members.sum(axis=0))).round(9)
            found[inside] = np.where(alike.max(axis=1) >= ONE_BET, alike.argmax(axis=1), -1)
    return found


class Traits:
    """Finds what sets some strategies apart from the rest of a study: a parameter's value, or else a word."""

    def __init__(self, names: Sequence[str], parameters: Parameters) -> None:
        @cache
        def traits(name: str) -> set[tuple[str | None, str]]:
            if settings := parameters.get(name):
                return {(key, text) for key, value in settings.items() if len(text := spelt(value)) <= LONGEST_VALUE}
            return {(None, word) for word in WORD.findall(name) if len(word) > 1}

        sample = names[:: -(-len(names) // SAMPLED)]
        self._traits, self._sampled, self._is_whole = traits, len(sample), len(sample) == len(names)
        self._usual = Counter(trait for name in sample for trait in traits(name))

    def shared(self, members: Sequence[str]) -> list[Trait]:
        chances, counts = {}, Counter(trait for name in members for trait in self._traits(name))
        for trait, count in counts.items():
            usual = max(self._usual[trait], 1) / self._sampled
            if count > max(len(members) / 2, 1) and 1 - usual > RARER * (1 - count / len(members)):
                # Any of a member's traits could have been the one that the others share.
                chance = bdtrc(count - 1, len(members), usual) / usual * counts.total() / len(members)
                if chance < COINCIDENCE or (self._is_whole and count == self._usual[trait] > 2):
                    chances[Trait(*trait, count)] = count * math.log(usual * len(members) / count)
        return sorted(chances, key=lambda each: (chances[each], str(each.parameter), each.value))[:MOST_TRAITS]
