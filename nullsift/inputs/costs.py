"""Turnover beside the returns, and the cost of trading taken from them."""

from collections.abc import Sequence

import numpy as np

from nullsift.errors import InputError
from nullsift.inputs.calendars import common_period, merge, on_calendar
from nullsift.inputs.layout import Arranged
from nullsift.inputs.options import turnover_name
from nullsift.inputs.outside import read_turnover
from nullsift.inputs.shifts import shifted
from nullsift.messages import listed, quoted
from nullsift.options import ReadOptions
from nullsift.panel import Floats, Panel


def find_turnover(parts: Sequence[Arranged], returns: Panel, options: ReadOptions) -> Floats | None:
    """Turnover in the shape of the returns, from columns beside them or from the source that --turnover names."""
    held = [(part.turnover, part.place) for part in parts if part.turnover is not None]
    if options.get("turnover") is not None and not any(
        part.turnover_column == turnover_name(options) for part in parts
    ):
        place, found = "--turnover", read_turnover(options.get("turnover"), options, returns.calendar.period)
    elif held:
        place, found = held[0][1], merge([panel for panel, _ in held], [place for _, place in held], None)
    elif options.get("cost_bps") is not None:
        raise InputError("--cost-bps needs turnover, and there is none. Name its column or its file with --turnover.")
    else:
        return None
    found = shifted(found, options.get("shift"))
    common_period([returns.calendar, found.calendar], ["the returns", "the turnover"])
    position = {name: column for column, name in enumerate(found.names)}
    if len(found.names) == len(returns.names) == 1:
        position = {returns.names[0]: 0}
    known = [column for column, name in enumerate(returns.names) if name in position]
    if not known:
        raise InputError(f"{place}: the turnover is for {listed(found.names)}. Give it the strategies' names.")
    turnover = np.full(returns.values.shape, np.nan, order="F")
    turnover[:, known] = on_calendar(found, returns.calendar)[:, [position[returns.names[at]] for at in known]]
    faults = {"is negative or infinite. Give the share of capital traded.": (turnover < 0) | np.isinf(turnover)}
    if options.get("cost_bps"):
        # Left as they are, such periods would trade for free.
        missing = np.isnan(turnover) & ~np.isnan(returns.values)
        faults["is missing, so --cost-bps can't be applied. Write 0 if nothing was traded."] = missing
    for complaint, bad in faults.items():
        if bad.any():
            row, column = np.argwhere(bad)[0]
            raise InputError(
                f"{place}: the turnover of {quoted(returns.names[column])}, {returns.calendar.label(row)}, {complaint}"
            )
    return turnover


def net_of_costs(returns: Panel, turnover: Floats | None, cost_bps: float | None) -> Panel:
    """Each return, less `cost_bps` basis points of that period's turnover."""
    if turnover is None or not cost_bps:
        return returns
    return Panel(returns.calendar, returns.names, returns.values - turnover * (cost_bps / 10_000))
