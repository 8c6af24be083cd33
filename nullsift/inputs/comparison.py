"""The benchmark, factors and cash, brought onto the strategies' periods."""

from collections.abc import Sequence

import numpy as np

from nullsift.inputs.benchmark import Term
from nullsift.inputs.calendars import dated, weekdays
from nullsift.inputs.closures import SEVEN_DAY_RATE, next_open
from nullsift.inputs.compounding import compound, join
from nullsift.inputs.meaning import Meaning
from nullsift.inputs.shifts import check_aligned, check_weeks
from nullsift.inputs.units import check_interest, check_units
from nullsift.options import ReadOptions
from nullsift.panel import Calendar, Floats, Panel, Sweep


def compared(
    returns: Panel,
    turnover: Floats | None,
    whole: Calendar,
    own: Sequence[Calendar],
    inside: slice,
    terms: Sequence[Term],
    outside: Sequence[tuple[str, Panel]],
    meaning: Meaning,
    options: ReadOptions,
) -> tuple[Sweep, str | None]:
    """The returns with what they are compared with, and a remark on any compounding.

    Their periods are those `inside` the `whole` history, which was merged from the calendars `own`. `outside` has the
    place and the returns of each of the `terms`, and then of any factors.
    """
    rate = options.get("periods_per_year")
    others = np.column_stack([np.empty((len(whole), 0)), *(join(*each, whole) for each in outside)])[inside]
    for column, term in enumerate(terms):
        if term.role == "cash":
            check_interest(others[:, column], term, whole.periods_per_year, options)
        else:
            check_units(returns, meaning, others[:, column], term, options)
    calendars = [panel.calendar for _, panel in outside]
    remark = next((f"{each.period} returns were compounded" for each in calendars if each.period != whole.period), None)
    targets = next_open(returns.calendar, returns.values, others, [*calendars, *own], rate)
    if (targets != np.arange(len(targets))).any():
        rows, groups = np.unique(targets, return_inverse=True)
        dates = returns.calendar.dates[rows]
        keeps_rate = (rate or 0) < SEVEN_DAY_RATE or len(weekdays(dates)) == 7
        calendar, _ = dated(dates, whole.period, rate if keeps_rate else None)
        returns = Panel(calendar, returns.names, compound(returns.values, groups, len(rows)))
        others = compound(others, groups, len(rows))
        turnover = None if turnover is None else compound(turnover, groups, len(rows), add=True)
        remark = "returns on days when one side is closed were compounded into the next day that both trade"

    # The weighted sum in each period rebalances every period.
    weights = [term.weight for term in terms if term.role == "benchmark"]
    benchmark, factors = (others[:, : len(weights)] * weights).sum(axis=1), others[:, len(terms) :]
    if options.get("shift") is None:
        moved = options.get("benchmark_shift") or 0
        for place, panel in outside:
            check_weeks(whole, place, panel.calendar, moved)
        series, role = (benchmark[:, None], "benchmark") if weights else (factors, "factors")
        check_aligned(returns, series, role, moved)
    cash = others[:, len(weights)].copy() if len(terms) > len(weights) else None
    return Sweep(returns, benchmark, factors=factors if factors.size else None, turnover=turnover, cash=cash), remark
