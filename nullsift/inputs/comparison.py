"""The benchmark, factors and cash, brought onto the strategies' periods."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from nullsift.errors import InputError
from nullsift.inputs.assets import Columns
from nullsift.inputs.benchmark import Term
from nullsift.inputs.calendars import dated, on_calendar, weekdays
from nullsift.inputs.closures import SEVEN_DAY_RATE, next_open
from nullsift.inputs.compounding import carried, compound, join, overlap
from nullsift.inputs.meaning import Meaning
from nullsift.inputs.options import metric_of
from nullsift.inputs.shifts import check_aligned, check_weeks
from nullsift.inputs.units import check_interest, check_units
from nullsift.options import ReadOptions
from nullsift.panel import Calendar, Dates, Floats, Panel, Sweep, union_of_dates

# A series' place, and its returns.
Placed = tuple[str, Panel]


@dataclass(frozen=True)
class Strategies:
    """`returns` are the periods `inside` the `whole` history, which was merged from the calendars `own`.

    `assets` has the columns that go with each benchmark, if they have their own.
    """

    returns: Panel
    turnover: Floats | None
    whole: Calendar
    own: Sequence[Calendar]
    inside: slice
    meaning: Meaning
    assets: Columns


def of_asset(returns: Panel, columns: list[int]) -> Panel:
    return Panel(returns.calendar, [returns.names[column] for column in columns], returns.values[:, columns])


def compared(
    read: Strategies, terms: Sequence[Term], outside: Sequence[Placed], options: ReadOptions, *, late: bool = False
) -> tuple[Sweep, str | None]:
    """The returns with what they are compared with, and a remark on any compounding.

    `outside` has each of the `terms`, which are the benchmark's and then any of cash, and last any factors. If they
    may be `late`, they need not overlap the returns.
    """
    returns, turnover, whole, remark = read.returns, read.turnover, read.whole, None
    weights = [term.weight for term in terms if term.role == "benchmark"]
    joined = _alike if metric_of(options) else overlap if late else join
    others = np.column_stack([np.empty((len(whole), 0)), *(joined(*each, whole) for each in outside)])[read.inside]
    if not metric_of(options):
        _check_units(read, terms, others, options)
        returns, turnover, others, remark = _on_open_days(
            read, others, [panel.calendar for _, panel in outside], options
        )

    sweep = _sweep(returns, others, terms, read.assets)
    benchmark, factors = sweep.benchmark, others[:, len(terms) :]
    if options.get("shift") is None and not metric_of(options):
        moved = options.get("benchmark_shift") or 0
        for place, panel in outside:
            check_weeks(whole, place, panel.calendar, moved)
        for place_of_asset, columns in enumerate(read.assets.values()):
            check_aligned(of_asset(returns, columns), benchmark[:, [place_of_asset]], "benchmark", moved)
        if not read.assets:
            series, role = (benchmark[:, None], "benchmark") if weights else (factors, "factors")
            check_aligned(returns, series, role, moved)
    return replace(sweep, turnover=turnover), remark


def side_by_side(
    read: Strategies, terms: Sequence[Term], outside: Sequence[Placed], options: ReadOptions, fed: Dates
) -> Sweep:
    """Live returns, checked as `compared` checks them, with no day yet taken for a holiday: its row may still come.

    Days and bars keep their own dates. Any other series is brought onto the periods of the returns and of those `fed`.
    """
    compared(read, terms, outside, options, late=True)
    own = read.returns.calendar
    periods = replace(own, dates=union_of_dates([own.dates, fed], own.period))
    panels = [
        panel
        if own.period in ("daily", "intraday") and (panel.calendar.period == own.period or len(panel.calendar) == 1)
        else Panel(periods, panel.names, overlap(place, panel, periods))
        for place, panel in outside
    ]
    whole = replace(own, dates=union_of_dates([own.dates, *(each.calendar.dates for each in panels)], own.period))
    others = np.column_stack([np.empty((len(whole), 0)), *(on_calendar(each, whole) for each in panels)])
    if not (read.assets or metric_of(options)):
        blend = others[:, : sum(term.role == "benchmark" for term in terms)].T
        blend[:] = carried(blend, whole, ~np.isnan(blend).any(axis=0))
    return _sweep(Panel(whole, read.returns.names, on_calendar(read.returns, whole)), others, terms, read.assets)


def _sweep(returns: Panel, others: Floats, terms: Sequence[Term], assets: Columns) -> Sweep:
    weights = [term.weight for term in terms if term.role == "benchmark"]
    # The weighted sum in each period rebalances every period.
    benchmark = others[:, : len(weights)] if assets else (others[:, : len(weights)] * weights).sum(axis=1)
    factors, cash = others[:, len(terms) :], others[:, len(weights)].copy() if len(terms) > len(weights) else None
    return Sweep(returns, benchmark, factors=factors if factors.size else None, cash=cash, assets=list(assets))


def _alike(place: str, panel: Panel, calendar: Calendar) -> Floats:
    """Losses and scores don't compound, so their periods must be the same."""
    own = panel.calendar
    if own.period != calendar.period or (own.period == "undated" and len(own) != len(calendar)):
        raise InputError(
            f"{place} has {len(own):,} {own.period} periods, beside {len(calendar):,} {calendar.period} ones. "
            "Give a value for each of the same periods."
        )
    return on_calendar(panel, calendar)


def _check_units(read: Strategies, terms: Sequence[Term], others: Floats, options: ReadOptions) -> None:
    for column, term in enumerate(terms):
        if term.role == "cash":
            check_interest(others[:, column], term, read.whole.periods_per_year, options)
        else:
            own = of_asset(read.returns, read.assets[str(term.column)]) if read.assets else read.returns
            check_units(own, read.meaning, others[:, column], term, options)


def _on_open_days(
    read: Strategies, others: Floats, calendars: Sequence[Calendar], options: ReadOptions
) -> tuple[Panel, Floats | None, Floats, str | None]:
    returns, period, rate = read.returns, read.whole.period, options.get("periods_per_year")
    # A day is open if any strategy's asset trades.
    count = len(read.assets)
    needed = np.column_stack([np.fmax.reduce(others[:, :count], axis=1), others[:, count:]]) if count else others
    distinct = list({id(each): each for each in (*calendars, *read.own)}.values())
    targets = next_open(returns.calendar, returns.values, needed, distinct, rate)
    if (targets == np.arange(len(targets))).all():
        remark = next((f"{each.period} returns were compounded" for each in calendars if each.period != period), None)
        return returns, read.turnover, others, remark
    rows, groups = np.unique(targets, return_inverse=True)
    dates = returns.calendar.dates[rows]
    keeps_rate = (rate or 0) < SEVEN_DAY_RATE or len(weekdays(dates)) == 7
    calendar, _ = dated(dates, period, rate if keeps_rate else None)
    return (
        Panel(calendar, returns.names, compound(returns.values, groups, len(rows))),
        None if read.turnover is None else compound(read.turnover, groups, len(rows), add=True),
        compound(others, groups, len(rows)),
        "returns on days when one side is closed were compounded into the next day that both trade",
    )
