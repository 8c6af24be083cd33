"""Days on which one side trades and the other does not. Their returns go into the next day that both trade."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from nullsift.inputs.calendars import LONGEST_CLOSURE_DAYS
from nullsift.panel import Calendar, Floats, Mask, period_keys

# More daily periods in a year than this must include weekends.
SEVEN_DAY_RATE = 300


def are_holidays(closed: int, periods: int) -> bool:
    """No market has more. Beyond this the rows are missing, and the next return does not make up for them."""
    return closed <= max(7, 0.09 * periods)


def next_open(
    calendar: Calendar, returns: Floats, others: Floats, sources: Sequence[Calendar], rate: float | None
) -> NDArray[np.intp]:
    """For each row, the row that it is compounded into: itself, unless some market was closed.

    `others` has the benchmark's terms and the factors. `sources` are the calendars that they and the strategies
    came with, and `rate` is the periods in a year, if they were given.
    """
    rows, uncovered = np.arange(len(calendar)), np.asarray(np.isnan(others).any(axis=1))
    if calendar.period not in ("daily", "weekly") or not others.size or uncovered.all():
        return rows
    closed = _weekends(calendar, returns, uncovered, rate)
    holidays, own = np.zeros_like(closed), calendar.keys
    for source in sources:
        if np.array_equal(keys := period_keys(source.dates, calendar.period), own):
            continue
        lacks = ~closed & ~np.isin(own, keys) & (keys[0] < own) & (own < keys[-1])
        # A daily benchmark's rows say which weeks it covers only roughly.
        lacks &= uncovered | (source.period == calendar.period)
        if are_holidays(int(np.count_nonzero(holidays | lacks)), len(rows)):
            holidays |= lacks
    if not len(open_rows := np.flatnonzero(~(closed | holidays))):
        return rows
    following = open_rows[np.minimum(np.searchsorted(open_rows, rows), len(open_rows) - 1)]
    previous = open_rows[np.maximum(np.searchsorted(open_rows, rows) - 1, 0)]
    is_brief = calendar.dates[following] - calendar.dates[previous] <= np.timedelta64(LONGEST_CLOSURE_DAYS, "D")
    return np.where((previous < rows) & (rows < following) & is_brief, following, rows)


def _weekends(calendar: Calendar, returns: Floats, uncovered: Mask, rate: float | None) -> Mask:
    """The days that not all series have, if only some of them trade at weekends."""
    weekend, covered, none = ~np.is_busday(calendar.dates.astype("datetime64[D]")), ~uncovered, np.zeros_like(uncovered)
    is_short = len(calendar) < 14 and not (rate and rate < SEVEN_DAY_RATE)
    if calendar.period != "daily" or not weekend.any() or is_short:
        return none
    # Seven-day series have two weekend days in seven.
    if (covered & weekend).sum() >= 0.1 * covered.sum():
        seen = ~np.isnan(returns[covered])
        days, weekends = seen.sum(axis=0), seen[weekend[covered]].sum(axis=0)
        return uncovered | weekend if ((days >= 14) & (weekends == 0)).any() else none
    return none if (covered & weekend).any() and (weekend & uncovered).sum() < 0.1 * len(calendar) else uncovered
