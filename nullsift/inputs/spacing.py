"""Mixed frequencies: a month's return among daily ones would be taken for a day's."""

from collections.abc import Iterator

import numpy as np

from nullsift.errors import InputError
from nullsift.inputs.calendars import usual_gap
from nullsift.messages import quoted
from nullsift.panel import Dates, Floats, Panel

# A gap in days, from and to, and how many in a row make a frequency rather than chance.
_BANDS = {
    "intraday": (0.0, 0.3, 4),
    "daily": (0.9, 5.0, 8),
    "weekly": (5.5, 8.5, 8),
    "fortnightly": (12.0, 18.0, 6),
    "monthly": (26.0, 36.0, 3),
    "quarterly": (85.0, 97.0, 4),
    "yearly": (355.0, 375.0, 4),
}
_BARS_IN_A_ROW = 40
_CELLS_AT_ONCE = 1 << 20


def check_dates(place: str, dates: Dates) -> None:
    """Refuse a history that changes frequency."""
    dates = np.sort(dates)
    dates = dates[np.r_[True, dates[1:] > dates[:-1]]]
    usual = usual_gap(dates)
    if found := _stretch(np.diff(dates) / np.timedelta64(1, "D"), usual):
        name, first, last = found
        raise InputError(
            f"{place}: mixed frequencies. The rows are {name} from {_shown(dates[first])} to {_shown(dates[last])}, "
            f"but {_name(usual)} elsewhere. Bring them to one frequency, or give one part of the history."
        )


def check_joins(place: str, dates: Dates, earlier: Dates) -> None:
    """Refuse dates at another frequency than `earlier` ones, such as hourly bars beside those of five minutes."""
    own, usual = usual_gap(dates), usual_gap(earlier)
    if max(own, usual) > 2 * min(own, usual) and _stretch(np.diff(dates) / np.timedelta64(1, "D"), usual):
        raise InputError(
            f"{place}: mixed frequencies. Its rows are {_name(usual)}, but the new ones are {_name(own)}. "
            "Bring them to one frequency, or test them apart."
        )


def check_series(place: str, panel: Panel) -> None:
    """Refuse a series that is observed at a lower frequency than the panel's rows."""
    dates = panel.calendar.dates
    if panel.calendar.period == "undated" or not np.isnan(panel.values.min(initial=0)):
        return
    usual, days = usual_gap(dates), (dates - dates[0]) / np.timedelta64(1, "D")
    width = max(1, _CELLS_AT_ONCE // len(dates))
    for start in range(0, len(panel.names), width):
        seen = ~np.isnan(panel.values[:, start : start + width].T)
        if seen.all():
            continue
        alone = seen[:, 1:-1] > (seen[:, :-2] | seen[:, 2:])
        broken = np.flatnonzero(np.count_nonzero(alone, axis=1) >= 2)
        columns, rows = np.nonzero(seen[broken])
        gaps = np.where(np.diff(columns) == 0, np.diff(days[rows]), np.nan)
        if found := _stretch(gaps, usual):
            name, first, last = found
            series = quoted(panel.names[start + broken[columns[first]]])
            raise InputError(
                f"{place}, column {series}: mixed frequencies. It is {name} from {_shown(dates[rows[first]])} to "
                f"{_shown(dates[rows[last]])}, but the other rows are {_name(usual)}. Test it apart (--ignore "
                f"{series}), or write 0 for the periods in which it held no position."
            )


def _other_bands(usual: float) -> Iterator[tuple[str, float, float, int]]:
    for name, (low, high, run) in _BANDS.items():
        if not low <= usual <= high and not (name == "intraday" and usual < 0.75):
            yield name, low, high, run
    if usual < 0.75:
        yield "in longer bars", 2.9 * usual, np.inf, _BARS_IN_A_ROW
        yield "in shorter bars", 0, usual / 2.9, _BARS_IN_A_ROW


def _stretch(gaps: Floats, usual: float) -> tuple[str, int, int] | None:
    """A run of gaps at another frequency: its name, and its first and last observation."""
    for name, low, high, run in _other_bands(usual):
        hits = np.flatnonzero((low <= gaps) & (gaps <= high))
        starts = np.flatnonzero(hits[run - 1 :] - hits[: max(0, len(hits) - run + 1)] == run - 1)
        if len(starts):
            rest = hits[starts[0] :]
            return name, int(rest[0]), int(rest[0] + np.count_nonzero(rest - rest[0] == np.arange(len(rest))))
    return None


def _name(gap: float) -> str:
    if gap < 0.75:
        return f"{gap * 1440:,.4g} minutes apart"
    return next((name for name, (low, high, _) in _BANDS.items() if low <= gap <= high), f"{gap:.0f} days apart")


def _shown(date: np.datetime64) -> str:
    return str(np.datetime_as_string(date, unit="s")).removesuffix("T00:00:00")
