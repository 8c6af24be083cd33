"""Strategies whose dates are a period from the benchmark's: finding that, and moving them."""

import math
from dataclasses import replace

import numpy as np
import polars as pl

from nullsift.errors import InputError
from nullsift.inputs.calendars import weekdays
from nullsift.messages import quoted
from nullsift.panel import Calendar, Floats, Panel

_STEPS = {"weekly": (1, "w"), "monthly": (1, "mo"), "quarterly": (3, "mo"), "yearly": (1, "y")}
_WORKING_WEEK = set(range(5))
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
# A correlation a period apart must be this large, this many standard errors, and this many times the plain one.
_CLOSE, _SURE, _FAR_BETTER = 0.3, 6, 2.5
_CELLS_AT_ONCE = 1 << 17


def shifted(panel: Panel, periods: int | None) -> Panel:
    """The same values, some periods later. Where the next date is not known, the last value has no place."""
    calendar = panel.calendar
    if not periods:
        return panel
    if calendar.period in _STEPS:
        size, unit = _STEPS[calendar.period]
        dates = pl.Series(calendar.dates)
        moved = dates.dt.offset_by(f"{periods * size}{unit}")
        moved = moved.dt.month_end() if unit != "w" and dates.dt.day().gt(22).all() else moved
        return replace(panel, calendar=replace(calendar, dates=moved.to_numpy()))
    days = calendar.dates + np.timedelta64(periods, "D")
    if calendar.period == "daily" and (weekdays(days) <= _WORKING_WEEK or len(weekdays(days)) == 7):
        return replace(panel, calendar=replace(calendar, dates=days))
    if abs(periods) >= len(calendar):
        raise InputError(f"A shift of {periods} leaves none of the {len(calendar)} periods. Give more of them.")
    early, late = slice(-abs(periods)), slice(abs(periods), None)
    given, placed = (early, late) if periods > 0 else (late, early)
    return Panel(replace(calendar, dates=calendar.dates[placed]), panel.names, np.asfortranarray(panel.values[given]))


def check_weeks(calendar: Calendar, place: str, theirs: Calendar, moved: int) -> None:
    """Refuse weeks of five days that begin a day apart."""
    if not calendar.period == theirs.period == "daily" or min(len(calendar), len(theirs)) < 14:
        return
    ours, other = weekdays(calendar.dates), weekdays(theirs.dates)
    for late in (1, -1):
        if len(ours) == 5 and {(day + late) % 7 for day in ours} == other:
            raise InputError(
                f"The strategies have {_DAYS[min(ours - other)]}s and no {_DAYS[min(other - ours)]}s, unlike "
                f"{place}. {_ways_out(late, moved)}"
            )


def check_aligned(returns: Panel, others: Floats, role: str, moved: int) -> None:
    """Refuse a strategy that tracks one of the `others` far better when it is moved by a period."""
    width = max(1, _CELLS_AT_ONCE // len(others))
    for series in others.T if len(others) > 12 else ():
        # Unclipped, one crash and its rebound could pass for tracking.
        market = _standard(series[:, None], clipped=True)[:, 0]
        markets = np.array([np.r_[market[1:], 0], market, np.r_[0, market[:-1]]])
        for start in range(0, len(returns.names), width):
            values = returns.values[:, start : start + width]
            rough = np.abs(_correlations(markets, values if np.isfinite(values.sum()) else _standard(values)))
            for column in np.flatnonzero(
                np.maximum(rough[0], rough[2]) > np.maximum(_needed(len(series)) / 2, rough[1])
            ):
                seen = ~np.isnan(values[:, column]) & ~np.isnan(series)
                found = _correlations(markets[:, seen], _standard(values[seen, column, None], clipped=True))[:, 0]
                side = 0 if abs(found[0]) > abs(found[2]) else 2
                if abs(found[side]) > max(_needed(int(seen.sum())), _FAR_BETTER * abs(found[1])):
                    raise InputError(
                        f"Strategy {quoted(returns.names[start + int(column)])} tracks the {role} of the "
                        f"{'previous' if side else 'next'} period (a correlation of {found[side]:.2f}) far better than "
                        f"its own ({found[1]:.2f}). {_ways_out(1 - side, moved)}"
                    )


def _needed(periods: int) -> float:
    return max(_CLOSE, math.tanh(_SURE / math.sqrt(max(periods - 3, 1))))


def _ways_out(late: int, moved: int) -> str:
    """The benchmark has been `moved` already."""
    ours, theirs = ("early", "late") if late > 0 else ("late", "early")
    return (
        f"If the strategies are dated a period {ours}, add --shift {late}; if the benchmark is dated {theirs}, add "
        f"--benchmark-shift {moved - late}; if both are right, add --shift 0."
    )


def _standard(values: Floats, *, clipped: bool = False) -> Floats:
    """Less their mean, with 0 where there is none, and perhaps with no value far out."""
    seen = ~np.isnan(values)
    filled = np.where(seen, values, 0)
    centred = (filled - filled.sum(axis=0) / np.maximum(seen.sum(axis=0), 1)) * seen
    if not clipped or not filled.any():
        return np.asarray(centred)
    limit = np.quantile(np.abs(centred[filled != 0]), 0.9)
    return _standard(np.where(seen, centred.clip(-limit, limit), np.nan))


def _correlations(markets: Floats, values: Floats) -> Floats:
    """Of each row of `markets` with each column of `values`, both with a mean near zero."""
    spreads = np.sqrt(np.outer(np.einsum("ij,ij->i", markets, markets), np.einsum("ij,ij->j", values, values)))
    return np.asarray(markets @ values / np.where(spreads > 0, spreads, np.inf))
