"""What a study pays for being validated again as its history grows. Each look is another chance to be lucky."""

import math
from collections.abc import Collection
from dataclasses import dataclass

# Luck's t drifts like a Brownian motion in the logarithm of the history's length, so the price starts as its root.
# At this rate, monthly looks at a fivefold growth add a tenth to one strategy's false alarms, and 40% to many's.
RATE = 15
# Few looks are cheaper by the union bound: the k-th further one gets 1/(k·(k + 1)) of this share of the level.
SHARE = 0.25


@dataclass(frozen=True)
class Looks:
    """The study was validated at `earlier` shorter lengths, from `first_periods` on.

    Holm's, Romano-Wolf's and SPA's p-values are multiplied by `cost`.
    """

    earlier: int = 0
    first_periods: int | None = None
    cost: float = 1.0

    @classmethod
    def after(cls, lengths: Collection[int], periods: int) -> "Looks":
        """At a history of `periods`, given the lengths of all earlier runs."""
        shorter = {length for length in lengths if length < periods}
        return cls._priced(len(shorter), min(shorter), periods) if shorter else cls()

    def next(self, periods: int, later: int) -> "Looks":
        """One more look, when today's `periods` have grown to `later`."""
        return self._priced(self.earlier + 1, self.first_periods or periods, later)

    @classmethod
    def _priced(cls, earlier: int, first: int, periods: int) -> "Looks":
        growth = math.log(periods / first)
        return cls(earlier, first, min(1 + RATE * math.sqrt(growth) * (1 + growth), earlier * (earlier + 1) / SHARE))
