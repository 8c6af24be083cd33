"""What some strategies have in common, that the rest of their study does not."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

from scipy.special import bdtrc

from nullsift.parameters import Parameters, spelt
from nullsift.validation.decisions import Trait

WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*|\d+(?:\.\d+)?")
SAMPLED, MOST_TRAITS, LONGEST_VALUE = 500, 3, 60
# A trait must be had by more than half of the members, and lacked by this many times more of the study.
# It must also be no coincidence, or be theirs alone.
RARER, COINCIDENCE = 2, 0.05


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
