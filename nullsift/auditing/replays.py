"""The real champion's rank among those of the replays, with a stop as soon as it can no longer pass.

With no edge, the real market is one more replay, so the share of n that reach it is uniform. To stop only when that
share is high can't make a pass likelier (Besag and Clifford 1991).
"""

import math
from collections.abc import Callable, Iterator, Mapping
from operator import methodcaller
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from nullsift.auditing.scoring import Scores
from nullsift.auditing.subject import Best, Failed, Job, Run
from nullsift.panel import Floats
from nullsift.progress import meter

# Enough to say what luck finds.
FEWEST = 15
# The chance, at each look, of giving up on a search that stands exactly at the level.
FUTILITY = 0.005
# A replay that comes this close in t reaches the champion, or this share if that is more. Buying and holding does
# equally well on every replay, but for what the skew of its returns adds.
TIE, TIE_SHARE = 0.03, 0.01


class Replays(NamedTuple):
    """Those that are `done` already, by number, and what will `keep` each new one."""

    done: Mapping[int, Best | Failed] = MappingProxyType({})
    keep: Callable[[int, Best | Failed], None] = lambda number, reply: None


class Ranking:
    """For each real trial, how many of the replays' champions have `reached` it, so each pays for the whole search.

    The `replies` are of the replays that were made, of the `most` that are allowed. One that `failed` reaches all.
    """

    def __init__(self, scores: Scores, most: int, alpha: float) -> None:
        self.most, self.alpha, self.replies, self.failed = most, alpha, list[Best | Failed](), 0
        self.reached, self.champion = np.zeros(len(scores.t), np.int64), int(np.nanargmax(scores.t))
        self._bars = [t - np.maximum(TIE, TIE_SHARE * np.abs(t)) for t in (scores.t, scores.unskewed)]

    def add(self, reply: Best | Failed) -> None:
        """Replays have no skew, and real skew flatters a t. So a trial must be ahead with it and without it."""
        self.replies.append(reply)
        self.failed += isinstance(reply, Failed)
        self.reached += isinstance(reply, Failed) or ~((reply.t < self._bars[0]) & (reply.unskewed < self._bars[1]))

    @property
    def p(self) -> Floats:
        return (1 + self.reached) / (1 + len(self.replies))

    @property
    def is_clear(self) -> bool:
        made = len(self.replies)
        return made >= FEWEST and is_hopeless(int(self.reached[self.champion]), made, self.most, self.alpha)

    @property
    def refutes(self) -> list[bool]:
        """Whether each trial fails, and would without the replays that gave no result."""
        counts = (self.reached - self.failed).tolist()
        fails = {count: is_hopeless(count, len(self.replies), self.most, self.alpha) for count in set(counts)}
        return [fails[count] for count in counts]


def rank(run: Run, scores: Scores, most: int, seed: int, alpha: float, kept: Replays) -> Ranking:
    """Replay until the answer is clear."""
    ranking, advance = Ranking(scores, most, alpha), None
    for reply in _replies(run, most, seed, kept):
        ranking.add(reply)
        # The wait for workers is no guide to what is left.
        advance = advance or meter("Replaying the search", most)
        advance(1)
        if ranking.is_clear:
            break
    return ranking


def is_hopeless(reached: int, made: int, most: int, alpha: float) -> bool:
    """Whether a pass is impossible, or so many have `reached` the champion that it is most unlikely."""
    if (1 + reached) / (1 + most) > alpha:
        return True
    if reached <= alpha * made:
        return False
    logs = (
        math.log(math.comb(made, k)) + k * math.log(alpha) + (made - k) * math.log1p(-alpha) for k in range(reached)
    )
    return 1 - sum(map(math.exp, logs)) <= FUTILITY


def fewest_to_pass(level: float) -> int:
    return math.ceil(round(1 / level, 9)) - 1


def _replies(run: Run, most: int, seed: int, kept: Replays) -> Iterator[Best | Failed]:
    """Most searches stop after the first few, so no others are begun until those are in."""
    for numbers in (range(min(FEWEST, most)), range(FEWEST, most)):
        wanted = [number for number in numbers if number not in kept.done]
        fresh = run(Job(methodcaller("replay", (seed, number)), scored=True) for number in wanted)
        for number in numbers:
            reply = kept.done[number] if number in kept.done else next(fresh)
            assert isinstance(reply, Best | Failed)
            kept.keep(number, reply)
            yield reply
