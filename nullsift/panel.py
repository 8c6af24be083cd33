"""Checked returns in memory: what the readers produce, and the store and the tests consume."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from nullsift.parameters import Parameters

Dates = NDArray[np.datetime64]
Floats = NDArray[np.float64]
Keys = NDArray[np.int64]
Mask = NDArray[np.bool_]
Period = Literal["intraday", "daily", "weekly", "monthly", "quarterly", "yearly", "undated"]
# The period, and the periods in a year.
Frequency = tuple[Period, float]


@dataclass(frozen=True)
class Calendar:
    """When each row of a panel was observed.

    `dates` is `datetime64[us]`, with one ascending entry for each period. Undated rows are numbered in
    microseconds from the epoch, so that they match by position. Intraday stamps are `zoned`, and then in UTC, or
    on some clock that was not named. It is None for longer periods, and where it is not known.
    """

    dates: Dates
    period: Period
    periods_per_year: float
    zoned: bool | None = None

    def __len__(self) -> int:
        return len(self.dates)

    @property
    def frequency(self) -> Frequency:
        return self.period, self.periods_per_year

    @property
    def keys(self) -> NDArray[np.int64]:
        """What rows are joined on."""
        return period_keys(self.dates, self.period)

    def label(self, row: int) -> str:
        return date_label(self.dates[row], self.period)


def date_label(date: np.datetime64, period: Period) -> str:
    """A date as people read it."""
    if period == "undated":
        return f"period {date.astype(np.int64) + 1}"
    return str(np.datetime_as_string(date, unit="s" if period == "intraday" else "D"))


def period_keys(dates: Dates, period: Period) -> NDArray[np.int64]:
    """Integers that are equal for dates in the same period, whichever day labels it."""
    if period in ("intraday", "undated"):
        return dates.astype("datetime64[us]").astype(np.int64)
    if period in ("daily", "weekly"):
        days = dates.astype("datetime64[D]").astype(np.int64)
        # The epoch was a Thursday, and weeks run from Monday to Sunday.
        return days if period == "daily" else (days + 3) // 7
    months = dates.astype("datetime64[M]").astype(np.int64)
    return months // {"monthly": 1, "quarterly": 3, "yearly": 12}[period]


def union_of_dates(calendars: Sequence[Dates], period: Period) -> Dates:
    """Every period of some calendars, under the date that it was first given."""
    dates = np.concatenate([np.empty(0, "datetime64[us]"), *{id(each): each for each in calendars}.values()])
    return dates[np.unique(period_keys(dates, period), return_index=True)[1]]


def reindexed(values: Floats, own: Keys, keys: Keys) -> Floats:
    """Rows with a value for each of `own`, as rows with a value or NaN for each of `keys`."""
    if np.array_equal(own, keys):
        return values
    _, source, target = np.intersect1d(own, keys, assume_unique=True, return_indices=True)
    rows = np.full((len(values), len(keys)), np.nan)
    rows[:, target] = values[:, source]
    return rows


def coalesce(first: Floats, second: Floats) -> Floats:
    return np.where(np.isnan(first), second, first)


@dataclass(frozen=True)
class Panel:
    """Simple decimal returns, periods × series, best in Fortran order. NaN means no observation."""

    calendar: Calendar
    names: Sequence[str]
    values: Floats


@dataclass(frozen=True)
class Notes:
    """A line each on the `returns`, on what they are `compared` with, and on what was `left_out`."""

    returns: str = ""
    compared: str = ""
    left_out: str = ""

    def __str__(self) -> str:
        return "\n".join(filter(None, vars(self).values()))


@dataclass(frozen=True)
class Sweep:
    """Strategies that were read together, and the benchmark on the same calendar.

    `benchmark` has one return for each period: zeros for `zero`, NaN where there is none. `notes` say
    what the reader understood. `parameters` holds each trial's settings by its name.
    `factors` is periods × factors, and `turnover` has the shape of the returns, which are net of any cost.
    `cash` is each period's interest, where a series gave it. The strategies in `closed` count only closed trades.
    Where each strategy has a benchmark of its own, `benchmark` is periods × `assets`. `book` is what is already held.
    """

    returns: Panel
    benchmark: Floats
    notes: Notes = Notes()
    parameters: Parameters = field(default_factory=dict)
    factors: Floats | None = None
    turnover: Floats | None = None
    cash: Floats | None = None
    closed: Collection[str] = ()
    assets: Sequence[str] = ()
    book: Floats | None = None
