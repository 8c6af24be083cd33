"""The live strategies as one book."""

from collections.abc import Sequence
from typing import get_args

import numpy as np

from nullsift.inputs.calendars import dated
from nullsift.live.records import Book, LiveStrategy
from nullsift.options import Metric
from nullsift.panel import Floats, Period
from nullsift.stats.profile import MIN_PERIODS


def live_ratio(excess: Floats, periods_per_year: float) -> float | None:
    """The annual information ratio, once there are enough periods for one."""
    if len(excess) < MIN_PERIODS or not np.ptp(excess):
        return None
    return float(excess.mean() / excess.std(ddof=1) * np.sqrt(periods_per_year))


def book(live: Sequence[LiveStrategy]) -> Book | None:
    """Each has an equal share of the capital. Its periods are the longest that any has, and days at the least."""
    members = [each for each in live if each.measure not in get_args(Metric)]
    if not (tracks := [each.track for each in members if each.track]):
        return None
    periods: list[Period] = ["daily", *(each.period for each in tracks)]
    dates = np.concatenate([each.dates for each in tracks])
    calendar, rows = dated(dates, max(periods, key=get_args(Period).index), None)
    excess = np.concatenate([each.excess for each in tracks]) / len(members)
    # A period is held at the size that was known before it.
    sizes = np.concatenate([np.r_[each.first_size, each.track.size[:-1]] for each in members if each.track])
    whole, sized = np.array([np.bincount(rows, each) for each in (excess, sizes * excess)], float)
    totals, yearly = np.cumsum([whole, sized], axis=1), calendar.periods_per_year
    return Book(
        strategies=len(members),
        periods=len(calendar),
        size=float(np.mean([each.size for each in members])),
        total_excess=float(totals[0, -1]),
        sized_total_excess=float(totals[1, -1]),
        information_ratio=live_ratio(whole, yearly),
        sized_information_ratio=live_ratio(sized, yearly),
        drawdown=float(max(totals[0].max(), 0) - totals[0, -1]),
        sized_drawdown=float(max(totals[1].max(), 0) - totals[1, -1]),
        dates=calendar.dates,
        totals=totals,
    )
