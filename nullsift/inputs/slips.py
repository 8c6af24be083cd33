"""Dates that can't be right, since they have yet to come."""

from collections.abc import Sequence
from datetime import datetime

import numpy as np

from nullsift.errors import InputError
from nullsift.inputs.calendars import follows
from nullsift.panel import Calendar, Dates, Period, period_keys, union_of_dates

_WAY_OUT = "Correct the date, or leave such rows out with --last-date."


def end_of_present(period: Period) -> datetime:
    """The first moment that no period which has begun can be dated. In the east it may be tomorrow already."""
    days = np.datetime64("today") + np.arange(1, 369)
    keys = period_keys(days, "daily" if period in ("intraday", "undated") else period)
    end: datetime = days[np.argmax(keys > keys[0])].astype("datetime64[us]").item()
    return end


def check_has_come(calendar: Calendar, what: str) -> None:
    if len(ahead := np.flatnonzero(calendar.dates >= np.datetime64(end_of_present(calendar.period)))):
        raise InputError(f"{what} has a return for {calendar.label(ahead[0])}, which has yet to come. {_WAY_OUT}")


def check_no_leap(calendar: Calendar, stored: Sequence[Dates]) -> None:
    """A simulated history may run on into the future, but one that leaps there has a mistyped date."""
    if calendar.period == "undated":
        return
    whole = Calendar(union_of_dates([calendar.dates, *stored], calendar.period), *calendar.frequency)
    landings = whole.dates[1:][~follows(whole) & np.isin(whole.keys[1:], calendar.keys)]
    check_has_come(Calendar(landings, *calendar.frequency), "The sweep")
