"""Refusing values that can't be what they are said to be."""

import numpy as np
from numpy.typing import NDArray

from nullsift.errors import InputError
from nullsift.inputs.headings import BAR_FIELDS, RISK_FREE, RUNNING_TOTAL, YIELD, plain
from nullsift.inputs.meaning import Meaning
from nullsift.inputs.wandering import ENOUGH, is_averaged, jumpiness, reverts
from nullsift.messages import quoted
from nullsift.panel import Floats, Mask, Panel

# A short position can lose more than its capital, but not many times over, and not often.
WORST_LOSS = -5.0
_RUINOUS_SHARE = 0.01
# A median move of this size, annualised, is a volatility near 300%, kept up for the whole history.
_WILDEST_MEDIAN = 2.0
# Interest wanders like a level too, but a year's is seldom more than this: on average, and at its height.
_USUAL_INTEREST, _HIGHEST_INTEREST = 0.10, 0.25
_CELLS_AT_ONCE = 1 << 17


def refuse(place: str, panel: Panel, bad: Mask, complaint: str) -> None:
    """Name the first `bad` cell, if there is any."""
    if bad.any():
        row, column = np.argwhere(bad)[0]
        raise InputError(f"{_cell(place, panel, row, column)}: the value {panel.values[row, column]:g} {complaint}")


def _cell(place: str, panel: Panel, row: int, column: int) -> str:
    return f"{place}, column {quoted(panel.names[column])}, {panel.calendar.label(row)}"


def is_wild(moves: Floats, periods_per_year: float) -> Mask:
    """Whether most of each column's moves are too large for decimal returns. Rare large moves say nothing."""
    sizes = np.abs(moves)
    large = _count(sizes > _WILDEST_MEDIAN / np.sqrt(min(periods_per_year, 365)))
    return np.asarray((large >= ENOUGH) & (2 * large > (_count(sizes > 0) if large.any() else 0)))


def _count(mask: Mask) -> NDArray[np.int32]:
    """For each column, in half the time of `count_nonzero`."""
    return np.asarray(mask.view(np.int8).sum(axis=0, dtype=np.int32))


def is_riskless(series: Floats) -> bool:
    """Whether a series hardly ever changes sign, as interest does."""
    moves = series[np.abs(series) > 0]
    return bool(len(moves) >= 2 * ENOUGH and np.mean(np.diff(moves > 0)) < 0.1)


def check_prices(place: str, returns: Panel, meaning: Meaning) -> None:
    """Refuse levels that jump back and forth, given their `returns`. The mean of such changes is a large gain."""
    values = returns.values
    lively = 2 * np.count_nonzero((values > 0.04) | (values < -0.04), axis=0) > np.count_nonzero(
        values == values, axis=0
    )
    for column in np.flatnonzero(lively).tolist():
        with np.errstate(divide="ignore"):
            moves = np.log1p(values[:, column])
        if is_wild(moves[:, None], returns.calendar.periods_per_year)[0] or reverts(moves):
            name = quoted(returns.names[column])
            way_out = f"Add --ignore {name}" if meaning.role == "strategies" else "Name another series"
            raise InputError(
                f"{place}, column {name}: it jumps back and forth by {np.nanmedian(np.abs(values[:, column])):.0%} a "
                f"period, as a volume does and a price does not. {way_out}, or if it is a price, give its returns."
            )


def check_returns(place: str, written: Panel, meaning: Meaning) -> None:
    """Refuse series that can only be prices, totals, yearly rates or percentages."""
    width = max(1, _CELLS_AT_ONCE // len(written.calendar))
    for start in range(0, len(written.names), width):
        some = Panel(written.calendar, written.names[start : start + width], written.values[:, start : start + width])
        with np.errstate(over="ignore", invalid="ignore"):
            _check_scale(place, some, some.values / 100 if meaning.units == "percent" else some.values, meaning)


def _check_scale(place: str, written: Panel, values: Floats, meaning: Meaning) -> None:
    gains = values > 0
    moves, lowest = _count(gains | (values < 0)), np.fmin.reduce(values, axis=0)
    wild = is_wild(values, written.calendar.periods_per_year)
    as_percent = f"If these are percentages, add {meaning.prefix}units percent."

    # Returns change sign about every other period, and a level seldom does.
    turns = _count(gains[1:] != gains[:-1])
    certain = (wild | (lowest > 5)) & (lowest >= 0)
    likely = np.zeros_like(certain)
    if len(steady := np.flatnonzero(turns < 0.4 * moves)):
        others = Panel(written.calendar, [written.names[column] for column in steady.tolist()], values[:, steady])
        sure, likely[steady] = _levels(others, len(moves), meaning)
        certain[steady] |= sure
    if (levels := certain | (likely & (meaning.kind != "returns"))).any():
        column = int(levels.argmax())
        row, kind = int(np.nanargmax(values[:, column])), f"{meaning.prefix}kind"
        rate = "" if meaning.role == "strategies" else f", or for a yearly rate {kind} yield"
        simple = "give them as simple returns and " if meaning.kind == "log-returns" else ""
        raise InputError(
            f"{_cell(place, written, row, column)}: values such as {written.values[row, column]:g} look like prices, "
            f"a running total or a yearly rate, not returns. For prices or levels add {kind} equity, for a running "
            f"total {kind} cumulative{rate}."
            + ("" if meaning.units == "percent" else f" {as_percent}")
            + ("" if certain[column] else f" If they are each period's return, {simple}add {kind} returns.")
        )

    ruinous = lowest < WORST_LOSS
    if meaning.kind != "log-returns" and (lowest < -1).any():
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
        row = int(np.nanargmax(np.abs(values[:, column])))
        raise InputError(
            f"{_cell(place, written, row, column)}: a return of {values[row, column]:g} is "
            f"{values[row, column]:,.0%}, and most of its moves are too large for decimal returns. "
            f"{as_percent} If they really are decimals, add {meaning.prefix}units decimal."
        )


def _levels(panel: Panel, among: int, meaning: Meaning) -> tuple[Mask, Mask]:
    """Which series are levels for certain, and which are likelier to be levels than returns."""
    values, rate = panel.values, min(panel.calendar.periods_per_year, 365)
    sizes, headings = np.abs(values), [plain(meaning.heading or name) for name in panel.names]
    moves, jumps = np.count_nonzero(sizes > 0, axis=0), jumpiness(values)
    yearly, positive = np.nansum(sizes, axis=0) / moves * rate, np.nanmin(values, axis=0) > 0
    wanders = (moves >= ENOUGH) & (jumps < np.where(positive, 0.6, 0.25))
    certain = wanders & (yearly > np.where(positive, 1.5, 5))

    is_large, spread = yearly > 0.35, np.nanstd(values, axis=0)
    # A short random walk can look jumpier than that, and a few of many smoothed returns look as smooth by chance.
    smooth = (moves >= ENOUGH) & is_large & (jumps < np.minimum(0.85, (3 + 4.5 / among**0.5) / np.sqrt(moves)))
    if 3 * smooth.sum() >= among:
        wanders[smooth] |= [not is_averaged(series) for series in values.T[smooth]]
    # One that also stays far from zero would pass for an edge.
    wanders |= (moves >= 2 * ENOUGH) & is_large & (jumps < 1) & (np.abs(np.nanmean(values, axis=0)) > 1.3 * spread)
    is_rich = (yearly > _USUAL_INTEREST) | (np.nanmax(sizes, axis=0) * rate > _HIGHEST_INTEREST)
    likely = wanders & is_rich
    likely |= (jumps < 1) & np.array([bool(RUNNING_TOTAL.fullmatch(each)) for each in headings])
    likely |= wanders & np.isin(headings, [*BAR_FIELDS["close"], *BAR_FIELDS["adjusted"]])
    if rate < 50:
        # A month's interest in one decade is a year's in another.
        likely |= wanders & np.array([bool(YIELD.fullmatch(each)) for each in headings])
    if meaning.role != "cash":
        for column in np.flatnonzero(wanders & positive & ~likely & ((rate >= 50) | (yearly < 0.005))):
            # A rate stands still on many days, and a price, however small, hardly ever does.
            changes = np.abs(np.diff(np.log(values[~np.isnan(values[:, column]), column])))
            is_lively = np.mean(changes == 0) < 0.1 and np.median(changes) * np.sqrt(rate) > 0.04
            likely[column] = is_lively and not RISK_FREE.fullmatch(headings[column])
    if meaning.role != "strategies":
        never_loses = np.count_nonzero(values < 0, axis=0) <= 0.05 * moves
        likely |= never_loses & (yearly > _HIGHEST_INTEREST) & ((moves >= 2 * ENOUGH) | (meaning.role == "cash"))
    return certain, likely
