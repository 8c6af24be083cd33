"""Live returns on the periods that they share with what they are compared with.

Each series is stored on its own dates and brought together only here, so the order of the feeds can't matter.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from nullsift.inputs.closures import are_holidays
from nullsift.inputs.compounding import carried
from nullsift.live.records import Promotion, Series
from nullsift.panel import Calendar, Floats, Mask
from nullsift.stats.arrays import observed_deviation

# In deviations of the history's excess return.
OUTLIER = 3.0


@dataclass(frozen=True)
class Periods:
    """A promotion's `excess` and `own` return in each period, and its `benchmark`'s. NaN is no period."""

    excess: Floats
    own: Floats
    benchmark: Floats


@dataclass(frozen=True)
class Aligned(Periods):
    """`held` has a row for each strategy that it holds, and `waiting` counts returns that are in no period yet."""

    held: Floats
    waiting: int


@dataclass(frozen=True)
class LiveReturns:
    """Every promotion of one study, retired ones too, with its history, and what was fed."""

    promotions: Sequence[Promotion]
    histories: Sequence[Periods]
    calendar: Calendar
    returns: dict[Series, Floats]

    def held(self, promotion: Promotion) -> Floats:
        """The returns of each strategy that a promotion holds, for as long as it was live."""
        dates, until = self.calendar.dates, promotion.live_until if promotion.retired_at else datetime.max
        within = (dates >= np.datetime64(promotion.live_from)) & (dates <= np.datetime64(until or datetime.min))
        return np.where(within, [self.returns["strategy", label] for label in promotion.held], np.nan)

    def references(self, promotion: Promotion) -> Floats:
        rows = np.array([self.returns[series] for series in promotion.references])
        promotion.fill_constants(rows, self.calendar.periods_per_year)
        return rows

    def carried(self, rows: Floats, ends: Mask, *, add: bool = False) -> Floats:
        """In the periods that have these `ends`. Losses and scores are of one date alone."""
        if self.promotions[0].plan.metric:
            return np.where(ends, rows, np.nan)
        return carried(rows, self.calendar, ends, add=add)

    def carried_references(self, promotion: Promotion, ends: Mask, days: Mask | bool = True) -> Floats:
        """Their returns on some `days`, in the periods that have these `ends`. A constant is for a whole period."""
        rows = self.carried(np.where(days, self.references(promotion), np.nan), ends)
        promotion.fill_constants(rows, self.calendar.periods_per_year)
        return rows

    def aligned(self, promotion: Promotion, history: Periods) -> Aligned:
        """A period ends on each date that all its series have, and takes in the brief gap before it."""
        given, weights = self.held(promotion), np.array(promotion.weights)
        traded = np.asarray(~np.isnan(given).all(axis=0))
        known = ~np.isnan(self.references(promotion))
        covered, ends = known.any(axis=0), known.all(axis=0) & ~np.isnan(given.sum(axis=0))
        held = self.carried(given, ends)
        own = np.array(promotion.member_weights or [1.0]) @ held
        references = self.carried_references(promotion, ends, traded)
        if (covered & ~traded).any() and not (promotion.compares_with_constants or _has_blanks(history.excess)):
            # A day that only the strategy lacks was its holiday, unless that would make an outlier of the next.
            spanning = self.carried_references(promotion, ends)
            short, long = (np.abs(weights[0] * own + weights[1:] @ each) for each in (references, spanning))
            is_late = long > np.maximum(2 * short, OUTLIER * observed_deviation(history.excess))
            references = np.where(is_late, references, spanning)
        benchmark = np.where(ends, references[: len(promotion.benchmarks)].mean(axis=0), np.nan)
        counted = self.carried(np.where(traded, 1.0, np.nan)[None], ends, add=True)
        waiting = traded[ends.argmax() if ends.any() else 0 :].sum() - np.nansum(counted)
        return Aligned(weights[0] * own + weights[1:] @ references, own, benchmark, held, max(int(waiting), 0))


def _has_blanks(history: Floats) -> bool:
    """Whether the strategy often has no return, so that a day without one is no holiday."""
    seen = np.flatnonzero(~np.isnan(history))
    return bool(len(seen)) and not are_holidays(int(seen[-1] - seen[0]) + 1 - len(seen), len(seen))
