"""Days on which one side trades and the other does not. Their returns go into the next day that both trade."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from nullsift.inputs.calendars import LONGEST_CLOSURE_DAYS
from nullsift.panel import Calendar, Floats, period_keys

# More daily periods in a year than this must include weekends.
SEVEN_DAY_RATE = 300
# No market has more holidays. Beyond this share, the rows are missing, and the next return does not make up for them.
_MOST_HOLIDAYS = 0.09
_A_WEEK_OFF = 7


def next_open(
    calendar: Calendar, returns: Floats, others: Floats, theirs: Sequence[Calendar], rate: float | None
) -> NDArray[np.intp]:
    """For each row, the row that it is compounded into: itself, unless one side was closed.

    `others` has the benchmark's terms and the factors, and `theirs` the calendars that they came with. `rate` is
    the periods in a year, if they were given.
    """
    rows, uncovered = np.arange(len(calendar)), np.asarray(np.isnan(others).any(axis=1))
    if calendar.period not in ("daily", "weekly") or not others.size or uncovered.all():
        return rows
    closed = _weekends(calendar, returns, uncovered, rate)
    is_holiday = closed is None
    if closed is None:
        listed = [np.isin(calendar.keys, period_keys(each.dates, calendar.period)) for each in theirs]
        closed = uncovered & ~np.all(listed, axis=0)
    if not len(open_rows := np.flatnonzero(~closed)):
        return rows
    following = open_rows[np.minimum(np.searchsorted(open_rows, rows), len(open_rows) - 1)]
    previous = open_rows[np.maximum(np.searchsorted(open_rows, rows) - 1, 0)]
    is_brief = calendar.dates[following] - calendar.dates[previous] <= np.timedelta64(LONGEST_CLOSURE_DAYS, "D")
    moved = (previous < rows) & (rows < following) & is_brief
    if is_holiday and moved.sum() > max(_A_WEEK_OFF, _MOST_HOLIDAYS * len(rows)):
        return rows
    return np.where(moved, following, rows)


def _weekends(
    calendar: Calendar, returns: Floats, uncovered: NDArray[np.bool_], rate: float | None
) -> NDArray[np.bool_] | None:
    """The days that not all series have, if only some of them trade at weekends."""
    weekend, covered = ~np.is_busday(calendar.dates.astype("datetime64[D]")), ~uncovered
    is_short = len(calendar) < 14 and not (rate and rate < SEVEN_DAY_RATE)
    if calendar.period != "daily" or not weekend.any() or is_short:
        return None
    # Seven-day series have two weekend days in seven.
    if (covered & weekend).sum() >= 0.1 * covered.sum():
        seen = ~np.isnan(returns[covered])
        days, weekends = seen.sum(axis=0), seen[weekend[covered]].sum(axis=0)
        return uncovered | weekend if ((days >= 14) & (weekends == 0)).any() else None
    return None if (covered & weekend).any() and (weekend & uncovered).sum() < 0.1 * len(calendar) else uncovered
