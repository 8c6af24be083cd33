"""The frequency of a set of dates, and panels brought onto one calendar."""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from nullsift.errors import InputError
from nullsift.inputs.limits import check_size
from nullsift.messages import quoted
from nullsift.panel import Calendar, Dates, Floats, Panel, Period, coalesce, period_keys, reindexed

TRADING_DAYS = 252.0
# Markets close for days, not for weeks.
LONGEST_CLOSURE_DAYS = 14
# Fewer dates than this say little of their frequency.
_TELLING = 6

# The usual gap between rows in days, from and to, and the periods in a year.
_PERIODS: dict[Period, tuple[float, float, float]] = {
    "weekly": (6, 8, 52.0),
    "monthly": (27, 33, 12.0),
    "quarterly": (88, 94, 4.0),
    "yearly": (360, 370, 1.0),
}


def period_of(dates: Dates, expected: Period | None = None) -> Period:
    """The period that the usual gap between dates fits. Any other spacing is matched day by day.

    A few dates have the `expected` period, if they can.
    """
    if expected is not None and expected != "undated":
        few = np.unique(dates)
        if len(few) < _TELLING and len(np.unique(period_keys(few, expected))) == len(few):
            return expected
    gap = usual_gap(dates)
    if gap < 0.75:
        return "intraday"
    return next((period for period, (low, high, _) in _PERIODS.items() if low <= gap <= high), "daily")


def dated(
    dates: Dates, period: Period, periods_per_year: float | None, zoned: bool | None = None
) -> tuple[Calendar, NDArray[np.intp]]:
    """The calendar of some dates in any order, and the row that each falls in."""
    keys, rows = np.unique(period_keys(dates, period), return_inverse=True)
    latest = np.full(len(keys), np.iinfo(np.int64).min)
    np.maximum.at(latest, rows, dates.view(np.int64))
    labels = latest.view("datetime64[us]")
    if period not in ("intraday", "undated"):
        labels = labels.astype("datetime64[D]").astype("datetime64[us]")
    rate = float(periods_per_year or _periods_per_year(labels, period))
    return Calendar(labels, period, rate, zoned if period == "intraday" else None), rows


def undated(periods: int, periods_per_year: float | None) -> Calendar:
    """A calendar for rows that have only their order."""
    return dated(np.arange(periods).astype("datetime64[us]"), "undated", periods_per_year)[0]


def weekdays(dates: Dates) -> set[int]:
    """The days of the week that commonly occur, with 0 for Monday: all seven for a market that never closes."""
    counts = np.bincount((np.unique(period_keys(dates, "daily")) + 3) % 7)
    return set(np.flatnonzero(2 * counts >= counts.max()).tolist())


def follows(calendar: Calendar) -> NDArray[np.bool_]:
    """Whether each row but the first follows the one before, with no more between them than a market's holiday.

    Its return then runs from that row. After a longer gap, periods are missing.
    """
    steps = np.diff(calendar.keys)
    if calendar.period not in ("intraday", "daily"):
        return steps <= (LONGEST_CLOSURE_DAYS // 7 if calendar.period == "weekly" else 1)
    days = steps / (86_400e6 if calendar.period == "intraday" else 1)
    return np.asarray(days <= max(LONGEST_CLOSURE_DAYS, 1.5 * usual_gap(calendar.dates)))


def span(calendar: Calendar) -> str:
    """The first and the last date."""
    return f"{calendar.label(0)} to {calendar.label(-1)}"


def select(panel: Panel, names: Collection[str]) -> Panel:
    """Some of a panel's series, in the panel's order."""
    chosen = set(names)
    columns = [column for column, name in enumerate(panel.names) if name in chosen]
    if len(columns) == len(panel.names):
        return panel
    return Panel(panel.calendar, [panel.names[c] for c in columns], np.asfortranarray(panel.values[:, columns]))


def on_calendar(panel: Panel, calendar: Calendar) -> Floats:
    """The panel's value in each of the calendar's periods, or NaN."""
    return reindexed(panel.values.T, panel.calendar.keys, calendar.keys).T


def merge(panels: Sequence[Panel], places: Sequence[str], periods_per_year: float | None) -> Panel:
    """Panels on the union of their dates. A name in several of them is one series, and must agree."""
    if len(panels) == 1:
        return panels[0]
    period = common_period([panel.calendar for panel in panels], places)
    zoned = common_clock([panel.calendar.zoned for panel in panels], places)
    calendar, _ = dated(np.concatenate([panel.calendar.dates for panel in panels]), period, periods_per_year, zoned)
    names = list(dict.fromkeys(name for panel in panels for name in panel.names))
    position = {name: column for column, name in enumerate(names)}
    check_size(places[0], len(calendar), len(names))
    values = np.full((len(calendar), len(names)), np.nan, order="F")
    keys = calendar.keys
    if len(names) == sum(len(panel.names) for panel in panels):
        for panel in panels:
            first = position[panel.names[0]]
            rows = slice(None) if len(panel.calendar) == len(keys) else np.searchsorted(keys, panel.calendar.keys)
            values[rows, first : first + len(panel.names)] = panel.values
        return Panel(calendar, names, values)
    for panel, place in zip(panels, places, strict=True):
        columns = np.array([position[name] for name in panel.names], dtype=np.intp)
        cells = np.ix_(np.searchsorted(keys, panel.calendar.keys), columns)
        earlier = values[cells]
        clash = np.abs(earlier - panel.values) > 1e-12
        if clash.any():
            row, column = np.argwhere(clash)[0]
            raise InputError(
                f"{place}, column {quoted(panel.names[column])}, {panel.calendar.label(row)}: "
                "an earlier file has another return under this name. If they are two strategies, rename one."
            )
        values[cells] = coalesce(earlier, panel.values)
    return Panel(calendar, names, values)


def common_period(calendars: Sequence[Calendar], places: Sequence[str]) -> Period:
    """The one frequency of several sources."""
    longest = max(range(len(calendars)), key=lambda index: len(calendars[index]))
    model = calendars[longest]
    for calendar, place in zip(calendars, places, strict=True):
        if calendar.period != model.period:
            raise InputError(
                f"{place} is {calendar.period} ({span(calendar)}), but {places[longest]} is {model.period} "
                f"({span(model)}). Bring them to one frequency, or test them apart."
            )
        if model.period == "undated" and len(calendar) != len(model):
            raise InputError(
                f"{place} has {len(calendar):,} periods and {places[longest]} has {len(model):,}, "
                "with no dates to match them by. Add a date column to each."
            )
    return model.period


def common_clock(zoned: Sequence[bool | None], places: Sequence[str]) -> bool | None:
    """Whether several sources' times have a zone. Plain times can't be matched with those that do."""
    if True in zoned and False in zoned:
        raise InputError(
            f"{places[zoned.index(True)]} has times with a zone, and {places[zoned.index(False)]} has plain ones, so "
            "their bars could be hours apart. Name the plain times' zone, as in --timezone UTC or --timezone "
            "America/New_York, or write them all alike."
        )
    return next((each for each in zoned if each is not None), None)


def usual_gap(dates: Dates) -> float:
    """The usual number of days from one date to the next."""
    steps = np.diff(np.sort(period_keys(dates, "intraday")))
    gaps = steps[steps > 0].astype(np.float64) / 86_400e6
    # The lower median is a gap that occurs: a Friday, a Monday and a Tuesday are a day apart.
    return float(np.quantile(gaps, 0.5, method="lower")) if len(gaps) else 1.0


def _periods_per_year(dates: Dates, period: Period) -> float:
    if period in _PERIODS:
        return _PERIODS[period][2]
    if period == "undated":
        return TRADING_DAYS
    days = 365.0 if len(weekdays(dates)) == 7 else TRADING_DAYS
    if period == "intraday":
        _, bars = np.unique(dates.astype("datetime64[D]"), return_counts=True)
        return days * float(np.quantile(bars, 0.5, method="higher"))
    if usual_gap(dates) < 1.5:
        return days
    years = float((dates[-1] - dates[0]) / np.timedelta64(1, "D")) / 365.25
    return float(f"{(len(dates) - 1) / years:.2g}")
