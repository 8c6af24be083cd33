"""Values as written to simple decimal returns."""

from dataclasses import replace
from typing import get_args

import numpy as np
import polars as pl

from nullsift.errors import InputError
from nullsift.inputs.calendars import LONGEST_CLOSURE_DAYS, follows
from nullsift.inputs.meaning import Meaning
from nullsift.inputs.plausibility import WORST_LOSS, check_prices, check_returns, is_wild, refuse
from nullsift.inputs.wandering import ENOUGH, jumpiness
from nullsift.messages import quoted
from nullsift.options import Metric
from nullsift.panel import Panel


def to_returns(place: str, panel: Panel, meaning: Meaning) -> Panel:
    """Simple decimal returns. Levels lose their first period, which has no return. A loss or a score stays."""
    refuse(place, panel, np.isinf(panel.values), "is infinite. Correct the cell, or leave it empty.")
    if meaning.kind in get_args(Metric):
        return panel
    if meaning.kind == "equity":
        way_out = f"If these are returns, leave out {meaning.prefix}kind equity."
        refuse(place, panel, panel.values < 0, f"is negative, which a price or a level can't be. {way_out}")
        check_prices(place, returns := _from_levels(place, panel), meaning)
        return returns
    if meaning.kind == "pnl" and meaning.capital:
        return _from_profits(place, panel, meaning.capital)
    if meaning.kind == "cumulative":
        return _from_totals(place, panel, meaning)
    if meaning.kind == "yield":
        return _from_yields(place, panel, meaning)
    check_returns(place, panel, meaning)
    values = panel.values / 100 if meaning.units == "percent" else panel.values
    if meaning.kind == "log-returns":
        refuse(place, panel, values > 20, "is too large for a log return. Correct the cell.")
        values = np.expm1(values)
    return replace(panel, values=values)


def _from_profits(place: str, panel: Panel, capital: float) -> Panel:
    values = panel.values / capital
    refuse(place, panel, values < WORST_LOSS, f"is a loss of many times --capital {capital:g}. Check the capital.")
    if (totals := jumpiness(values) < 0.25).any():
        raise InputError(
            f"{place}, column {quoted(panel.names[int(totals.argmax())])}: the values look like a running total. "
            "Give each period's own profit, or the account's value with --kind equity."
        )
    return replace(panel, values=values)


def _from_yields(place: str, panel: Panel, meaning: Meaning) -> Panel:
    """Each period's share of a yearly rate, which stays in force over a holiday."""
    if meaning.units is None:
        complaint = f"may be in percent. Add {meaning.prefix}units, as percent or decimal."
        refuse(place, panel, panel.values > 0.25, complaint)
    held = LONGEST_CLOSURE_DAYS // 2 if panel.calendar.period == "daily" else 0
    rates = pl.DataFrame(panel.values, orient="row", nan_to_null=True).fill_null(strategy="forward", limit=held)
    return replace(panel, values=rates.to_numpy(order="fortran") / meaning.scale / panel.calendar.periods_per_year)


def _from_totals(place: str, panel: Panel, meaning: Meaning) -> Panel:
    """Returns compounded since the start. The first total is a return too, if it is as small as one."""
    totals, prefix = panel.values / meaning.scale, meaning.prefix
    steps = np.abs(np.diff(totals, axis=0))
    starts, columns = np.isfinite(totals).argmax(axis=0), np.arange(totals.shape[1])
    is_first = np.arange(len(totals))[:, None] == starts
    if meaning.units is None:
        large = is_wild(steps, 10 * panel.calendar.periods_per_year) & (np.fmax.reduce(totals, axis=0) > 1)
        complaint = f"may be a total in percent. Add {prefix}units, as percent or decimal."
        refuse(place, panel, (totals < -1) | (large & (np.abs(totals) > 1)), complaint)
    refuse(place, panel, totals < -1, "is a loss of more than all, which a compounded total can't be. Check the units.")
    usual = np.fmax.reduce(steps[: 6 * ENOUGH], axis=0, initial=0)
    usual = np.where(usual > 0, usual, np.fmax.reduce(steps, axis=0, initial=0))
    complaint = f"begins at 1, as the growth of 1 does, where a running total begins at 0. Add {prefix}kind equity."
    refuse(place, panel, is_first & (np.abs(totals - 1) <= np.minimum(usual, 0.2)), complaint)
    complaint = f"begins a series that does not add up as a running total does. Leave out {prefix}kind cumulative."
    refuse(place, panel, is_first & (jumpiness(totals) > 1.1) & (np.sum(steps > 0, axis=0) > 5 * ENOUGH), complaint)

    later = _from_levels(place, replace(panel, values=1 + totals))
    values = np.full(totals.shape, np.nan, order="F")
    values[np.searchsorted(panel.calendar.dates, later.calendar.dates)] = later.values
    first = totals[starts, columns]
    counts = (first != 0) & (np.abs(first) <= 2 * usual) & (np.isfinite(steps).sum(axis=0) >= 2 * ENOUGH)
    values[starts[counts], columns[counts]] = first[counts]
    rows = np.isin(panel.calendar.dates, later.calendar.dates) | ~np.isnan(values).all(axis=1)
    return Panel(
        replace(panel.calendar, dates=panel.calendar.dates[rows]), panel.names, np.asfortranarray(values[rows])
    )


def _from_levels(place: str, panel: Panel) -> Panel:
    calendar, levels = panel.calendar, panel.values
    dates = calendar.dates
    if calendar.period == "daily":
        # A day on which nothing has a price is a holiday, and the next return runs from the day before it.
        is_open = ~np.isnan(levels).all(axis=1)
        if not is_open.all():
            dates, levels = dates[is_open], levels[is_open]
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
    later = replace(calendar, dates=dates[1:])
    if calendar.period not in ("intraday", "undated"):
        values[~follows(replace(calendar, dates=dates))] = np.nan
    complaint = "follows a level of zero. If the zero means no observation, leave that cell empty."
    refuse(place, Panel(later, panel.names, levels[1:]), np.isinf(values), complaint)
    return Panel(later, panel.names, values)
