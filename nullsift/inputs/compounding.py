"""Returns on a finer calendar, compounded so that none is lost and none is counted in the wrong period."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from nullsift.errors import InputError
from nullsift.inputs.calendars import LONGEST_CLOSURE_DAYS, common_clock, dated, follows, on_calendar, span, usual_gap
from nullsift.panel import Calendar, Dates, Floats, Mask, Panel, period_keys

_MONTHS = {"monthly": 1, "quarterly": 3, "yearly": 12}
_DAY = np.timedelta64(1, "D")


def compound(values: Floats, groups: NDArray[np.intp], count: int, *, add: bool = False) -> Floats:
    """The return of each of `count` periods, or its sum with `add`. `groups` ascends, and gives each row's period."""
    result = np.full((count, values.shape[1]), np.nan, order="F")
    starts = np.flatnonzero(np.diff(groups, prepend=-1))
    sizes = np.diff(starts, append=len(groups))
    total = values[starts]
    # A step at a time, so that a period of one row keeps its exact value.
    for step in range(1, sizes.max(initial=0)):
        longer = np.flatnonzero(sizes > step)
        old, new = total[longer], values[starts[longer] + step]
        both = old + new if add else old + new + old * new
        total[longer] = np.where(np.isnan(old), new, np.where(np.isnan(new), old, both))
    result[groups[starts]] = total
    return result


def carried(rows: Floats, calendar: Calendar, ends: Mask, *, add: bool = False) -> Floats:
    """Series × dates, with returns only at the `ends`. Each takes in those since the last, if that was recent."""
    result, kept = np.where(ends, rows, np.nan), np.flatnonzero(ends)
    if len(kept) < 2 or np.isnan(rows[:, : kept[-1]][:, ~ends[: kept[-1]]]).all():
        return result
    dates = calendar.dates[kept]
    length = round(usual_gap(dates) * 86_400e6) if calendar.period == "intraday" else 1
    starts = dates - np.timedelta64(length, "us")
    starts[1:] = np.where(follows(replace(calendar, dates=dates)), dates[:-1], starts[1:])
    groups = np.searchsorted(dates, calendar.dates[: kept[-1] + 1])
    inside = np.flatnonzero(calendar.dates[: kept[-1] + 1] > starts[groups])
    result[:, kept] = compound(rows.T[inside], groups[inside], len(kept), add=add).T
    return result


def join(place: str, panel: Panel, calendar: Calendar) -> Floats:
    """What `overlap` gives, which must be something."""
    if np.isnan(values := overlap(place, panel, calendar)).all():
        raise InputError(
            f"{place} ({span(panel.calendar)}) has no overlap with the strategies ({span(calendar)}). "
            "Give one that covers their dates."
        )
    return values


def overlap(place: str, panel: Panel, calendar: Calendar) -> Floats:
    """The panel's returns for each of the calendar's periods, and NaN for those that it covers only in part."""
    own = panel.calendar
    if len(own) == 1 and "undated" not in (own.period, calendar.period):
        own, _ = dated(own.dates, calendar.period, calendar.periods_per_year)
        panel = Panel(own, panel.names, panel.values)
    _check_calendars(place, own, calendar)
    if own.period == "weekly":
        return _weeks(panel, calendar)
    if own.period == calendar.period and own.period not in ("daily", "intraday"):
        return on_calendar(panel, calendar)
    if own.period in _MONTHS:
        return _months(panel, calendar)
    return np.column_stack([_days(own, series, calendar) for series in panel.values.T])


def spanned(calendar: Calendar, dates: Dates) -> Dates:
    """The dates, of the calendar's own frequency, that it skips and `join` would compound into a later row."""
    if calendar.period not in ("daily", "intraday"):
        return dates[:0]
    starts, ends = _bounds(calendar)
    rows = np.searchsorted(ends, dates).clip(max=len(ends) - 1)
    return dates[np.flatnonzero((starts[rows] < dates) & (dates < ends[rows]))]


def _check_calendars(place: str, own: Calendar, calendar: Calendar) -> None:
    common_clock([calendar.zoned, own.zoned], ["the table of strategies", place])
    differ = f"{place} is {own.period} ({span(own)}), but the strategies are {calendar.period} ({span(calendar)})."
    if (own.period == "undated") != (calendar.period == "undated"):
        raise InputError(f"{differ} Give dates to both, since rows are matched by date.")
    if own.period == "undated":
        if own.keys[-1] != calendar.keys[-1]:
            raise InputError(
                f"{place} has {own.keys[-1] + 1:,} rows and the strategies have "
                f"{calendar.keys[-1] + 1:,}, with no dates to match them by. Give both dates, or the same rows."
            )
        return
    order = ["intraday", "daily", "weekly", *_MONTHS]
    # Weeks straddle the ends of months.
    if order.index(own.period) > order.index(calendar.period) or (own.period == "weekly" != calendar.period):
        raise InputError(f"{differ} Give one of the same frequency, or a finer one that fits into their periods.")
    if own.period in ("daily", "intraday") and min(len(own), len(calendar)) >= 14:
        theirs, ours = usual_gap(own.dates), usual_gap(calendar.dates)
        if theirs > 1.33 * ours or (0.55 * ours < theirs < 0.75 * ours):
            raise InputError(
                f"{place} ({span(own)}) has bars that don't fit into the strategies' ({span(calendar)}), so returns "
                "would be lost. Give one with bars of the same length, or of a fraction of it."
            )


def _weeks(panel: Panel, calendar: Calendar) -> Floats:
    """A week that the calendar skips for a holiday goes into the next."""
    keys, own = calendar.keys, panel.calendar.keys
    groups = np.searchsorted(keys, own).clip(max=len(keys) - 1)
    inside = (keys[groups] == own) | (np.r_[False, follows(calendar)][groups] & (own < keys[groups]))
    values = compound(panel.values[inside], groups[inside], len(keys))
    return np.where(np.isnan(on_calendar(panel, calendar)), np.nan, values)


def _months(panel: Panel, calendar: Calendar) -> Floats:
    keys = period_keys(panel.calendar.dates, calendar.period)
    inside = np.isin(keys, calendar.keys)
    groups, values = np.searchsorted(calendar.keys, keys[inside]), panel.values[inside]
    counts = compound((~np.isnan(values)).astype(float), groups, len(calendar), add=True)
    whole = counts == _MONTHS[calendar.period] // _MONTHS[panel.calendar.period]
    return np.where(whole, compound(values, groups, len(calendar)), np.nan)


def _days(own: Calendar, series: Floats, calendar: Calendar) -> Floats:
    """Daily or intraday returns, each in the period that it ends in."""
    seen = ~np.isnan(series)
    dates, series = own.dates[seen], series[seen]
    if not len(dates):
        return np.full(len(calendar), np.nan)
    if calendar.period != "intraday":
        dates = dates.astype("datetime64[D]").astype("datetime64[us]")
    starts, ends = _bounds(calendar)
    groups = np.searchsorted(ends, dates)
    inside = (groups < len(ends)) & (dates > starts[np.minimum(groups, len(ends) - 1)])
    values = compound(series[inside, None], groups[inside], len(calendar))[:, 0]
    if calendar.period == "intraday" or _is_day_by_day(calendar):
        # Without a return at its end, a period is covered only in part.
        values[~np.isin(ends, dates)] = np.nan
        if calendar.period == own.period == "intraday" and usual_gap(own.dates) < 0.75 * usual_gap(ends):
            values[starts + (dates[1:2] - dates[:1]).sum() < dates[0]] = np.nan
        return values
    days = dates.astype("datetime64[D]")
    holes = np.flatnonzero(np.diff(days) > LONGEST_CLOSURE_DAYS * _DAY)
    firsts, lasts = days[np.r_[0, holes + 1]], days[np.r_[holes, -1]]
    opening = np.busday_offset(starts.astype("datetime64[D]") + _DAY, 0, "forward", holidays=_new_years(starts))
    closing = np.busday_offset(ends.astype("datetime64[D]"), 0, "backward")
    stretch = np.searchsorted(firsts, opening, side="right") - 1
    return np.where((stretch >= 0) & (closing <= lasts[stretch]), values, np.nan)


def _new_years(dates: Dates) -> Dates:
    return np.unique((dates + 7 * _DAY).astype("datetime64[Y]")).astype("datetime64[D]")


def _is_day_by_day(calendar: Calendar) -> bool:
    return calendar.period == "daily" and (len(calendar) < 6 or usual_gap(calendar.dates) < 1.5)


def _bounds(calendar: Calendar) -> tuple[Dates, Dates]:
    """Each period runs from after its start to its end. Early labels name a period; later ones end it."""
    dates = calendar.dates
    if calendar.period in _MONTHS:
        size = _MONTHS[calendar.period]
        months = dates.astype("datetime64[M]")
        into = dates - months
        if np.median(into / _DAY) < 5:
            months = (calendar.keys * size + size - 1).astype("datetime64[M]")
            dates = (months + 1).astype("datetime64[us]") - _DAY
        before = months - size
        nominal = (before + 1).astype("datetime64[us]") - _DAY
        if 5 <= np.median(into / _DAY) < 22:
            nominal = np.minimum(nominal, before + into)
    elif calendar.period == "weekly":
        weekday = (dates.astype("datetime64[D]").astype(np.int64) + 3) % 7
        if np.median(weekday) == 0:
            dates = dates + (6 - weekday) * _DAY
        nominal = dates - 7 * _DAY
    else:
        gap = _DAY if _is_day_by_day(calendar) else np.timedelta64(round(usual_gap(dates) * 86_400e6), "us")
        if calendar.period == "intraday" and len(dates) == 1:
            gap = np.timedelta64(1, "us")
        nominal = dates - gap
    return np.r_[nominal[:1], np.where(follows(calendar), dates[:-1], nominal[1:])], dates
