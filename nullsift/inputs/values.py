"""Values as written to simple decimal returns, refusing those that can't be what the user said."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nullsift.errors import InputError
from nullsift.inputs.calendars import LONGEST_CLOSURE_DAYS
from nullsift.messages import quoted
from nullsift.options import Kind, Units
from nullsift.panel import Calendar, Floats, Panel

# A short position can lose more than its capital, but not many times over, and not often.
_WORST_LOSS = -5.0
_RUINOUS_SHARE = 0.01
# A median move of this size, annualised, is a volatility near 300%, kept up for the whole history.
_WILDEST_MEDIAN = 2.0
# Fewer values than this say nothing of what is usual for a series.
_ENOUGH = 10
_CELLS_AT_ONCE = 1 << 17


@dataclass(frozen=True)
class Meaning:
    """What values are said to be. `prefix` begins the names of the options that say so."""

    kind: Kind
    units: Units | None
    prefix: str = "--"
    capital: float | None = None

    def __str__(self) -> str:
        if self.kind == "pnl":
            return f"profits on a capital of {self.capital:,.10g}"
        if self.kind == "equity":
            return "levels or prices"
        return f"{self.units or 'decimal'} {self.kind.replace('-', ' ')}"


def to_returns(place: str, panel: Panel, meaning: Meaning) -> Panel:
    """Simple decimal returns. Levels lose their first period, which has no return."""
    _refuse(place, panel, np.isinf(panel.values), "is infinite. Correct the cell, or leave it empty.")
    if meaning.kind == "equity":
        way_out = f"If these are returns, leave out {meaning.prefix}kind equity."
        _refuse(place, panel, panel.values < 0, f"is negative, which a price or a level can't be. {way_out}")
        return _from_levels(place, panel)
    if meaning.kind == "pnl" and meaning.capital:
        return _from_profits(place, panel, meaning.capital)
    values = panel.values / 100 if meaning.units == "percent" else panel.values
    width = max(1, _CELLS_AT_ONCE // len(values))
    for start in range(0, values.shape[1], width):
        some = slice(start, start + width)
        written = Panel(panel.calendar, panel.names[some], panel.values[:, some])
        with np.errstate(over="ignore", invalid="ignore"):
            _check_scale(place, written, values[:, some], meaning)
    if meaning.kind == "log-returns":
        _refuse(place, panel, values > 20, "is too large for a log return. Correct the cell.")
        values = np.expm1(values)
    return Panel(panel.calendar, panel.names, values)


def _cell(place: str, panel: Panel, row: int, column: int) -> str:
    return f"{place}, column {quoted(panel.names[column])}, {panel.calendar.label(row)}"


def _refuse(place: str, panel: Panel, bad: NDArray[np.bool_], complaint: str) -> None:
    if bad.any():
        row, column = np.argwhere(bad)[0]
        raise InputError(f"{_cell(place, panel, row, column)}: the value {panel.values[row, column]:g} {complaint}")


def _from_profits(place: str, panel: Panel, capital: float) -> Panel:
    values = panel.values / capital
    _refuse(place, panel, values < _WORST_LOSS, f"is a loss of many times --capital {capital:g}. Check the capital.")
    varied = np.flatnonzero(np.count_nonzero(~np.isnan(values), axis=0) > _ENOUGH)
    totals = varied[_wanders(values[:, varied], np.full(len(varied), 0.25))]
    if len(totals):
        raise InputError(
            f"{place}, column {quoted(panel.names[totals[0]])}: the values look like a running total. "
            "Give each period's own profit, or the account's value with --kind equity."
        )
    return Panel(panel.calendar, panel.names, values)


def _from_levels(place: str, panel: Panel) -> Panel:
    calendar, levels = panel.calendar, panel.values
    dates, keys = calendar.dates, calendar.keys
    if calendar.period == "daily":
        # A day on which nothing has a price is a holiday, and the next return runs from the day before it.
        is_open = ~np.isnan(levels).all(axis=1)
        if not is_open.all():
            dates, keys, levels = dates[is_open], keys[is_open], levels[is_open]
    if len(dates) < 2:
        raise InputError(f"{place}: a return needs two levels, and there are {len(dates)}. Give a longer history.")
    before = levels[:-1]
    weekend = np.flatnonzero(~np.is_busday(dates[1:-1].astype("datetime64[D]"))) + 1
    if calendar.period == "daily" and np.isnan(before[weekend]).any():
        # Beside series that trade all week, the others' Monday runs from Friday.
        before = before.copy()
        for row in weekend:
            before[row] = np.where(np.isnan(before[row]), before[row - 1], before[row])
    with np.errstate(all="ignore"):
        values = np.asfortranarray(levels[1:] / before)
    values -= 1
    # A change across missing periods is not one period's return.
    if calendar.period not in ("intraday", "undated"):
        steps = np.diff(keys)
        longest = max(LONGEST_CLOSURE_DAYS, 1.5 * np.median(steps)) if calendar.period == "daily" else 1
        values[steps > longest] = np.nan
    later = Calendar(dates[1:], calendar.period, calendar.periods_per_year)
    complaint = "follows a level of zero. If the zero means no observation, leave that cell empty."
    _refuse(place, Panel(later, panel.names, levels[1:]), np.isinf(values), complaint)
    return Panel(later, panel.names, values)


def _check_scale(place: str, written: Panel, values: Floats, meaning: Meaning) -> None:
    """Refuse series that can only be prices or percentages. Rare large moves are neither."""
    rate = min(written.calendar.periods_per_year, 365)
    sizes = np.fmax(np.abs(values), 0)
    moves = np.count_nonzero(sizes, axis=0)
    lowest = np.fmin.reduce(values, axis=0)
    yearly = sizes.sum(axis=0) / np.maximum(moves, 1) * rate
    large = np.count_nonzero(sizes > _WILDEST_MEDIAN / np.sqrt(rate), axis=0)
    wild = (large >= _ENOUGH) & (2 * large > moves)
    as_percent = f"If these are percentages, add {meaning.prefix}units percent."

    levels = (wild | (lowest > 5)) & (lowest >= 0)
    suspects = np.flatnonzero((moves >= _ENOUGH) & (yearly > np.where(lowest > 0, 1.5, 5)))
    if len(suspects):
        levels[suspects] |= _wanders(values[:, suspects], np.where(lowest[suspects] > 0, 0.6, 0.25))
    if levels.any():
        column = int(levels.argmax())
        row = int(np.nanargmax(values[:, column]))
        raise InputError(
            f"{_cell(place, written, row, column)}: values such as {written.values[row, column]:g} look "
            "like prices or a running total, not returns. "
            f"If they are prices or levels, add {meaning.prefix}kind equity."
            + ("" if meaning.units == "percent" else f" {as_percent}")
        )

    ruinous = lowest < _WORST_LOSS
    if meaning.kind == "returns" and (lowest < -1).any():
        ruinous |= np.count_nonzero(values < -1, axis=0) > np.maximum(2, _RUINOUS_SHARE * moves)
    if ruinous.any():
        column = int(ruinous.argmax())
        row = int(np.nanargmin(values[:, column]))
        way_out = "If it marks a missing value, leave the cell empty."
        raise InputError(
            f"{_cell(place, written, row, column)}: a return of {written.values[row, column]:g} is a "
            f"loss of {-values[row, column]:,.0%}. {way_out if meaning.units == 'percent' else as_percent}"
        )

    if meaning.units is None and wild.any():
        column = int(wild.argmax())
        row = int(sizes[:, column].argmax())
        raise InputError(
            f"{_cell(place, written, row, column)}: a return of {values[row, column]:g} is "
            f"{values[row, column]:,.0%}, and most of its moves are too large for decimal returns. "
            f"{as_percent} If they really are decimals, add {meaning.prefix}units decimal."
        )


def _wanders(values: Floats, limit: Floats) -> NDArray[np.bool_]:
    """Whether steps are small beside the spread, as in a level. Independent returns have a ratio of 1.4."""
    steps = np.abs(np.diff(values, axis=0))
    count = np.count_nonzero(~np.isnan(steps), axis=0)
    step = np.nansum(steps, axis=0) / np.maximum(count, 1)
    # One great jump would swell a standard deviation, and make ordinary steps look small.
    spread = np.nanmean(np.abs(values - np.nanmean(values, axis=0)), axis=0)
    return np.asarray((count >= _ENOUGH) & (step > 0) & (step < limit * spread))
