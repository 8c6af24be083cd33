"""Feeds that would be stored as something they are not: in other units, on another clock, or counted twice."""

from collections.abc import Sequence

import numpy as np

from nullsift.errors import InputError
from nullsift.figures import counted
from nullsift.panel import Calendar, Dates, Floats

# One row is too little for the reader to tell 0.4 from 0.4%, but the history can: ordinary returns never grow so much.
IMPLAUSIBLE_GROWTH = 15
HOUR, DAY = np.timedelta64(1, "h"), np.timedelta64(1, "D")
# No two time zones are further apart.
WIDEST_OFFSET_HOURS = 26
FEWEST_REPEATS = 3
MOST_OUT_OF_HOURS = 0.2
_VOUCH = "If the times are right, add --shift 0."


def check_scale(typical: Floats, given: Floats) -> None:
    """Percentages are too large both ways. Losses alone are a crash, which must reach the next night."""
    growth = given / typical[:, None]
    sizes = np.abs(growth[np.abs(growth) > 0])
    if not sizes.size or (usual := float(np.median(sizes))) <= IMPLAUSIBLE_GROWTH:
        return
    if (growth > IMPLAUSIBLE_GROWTH).any() or (given < -1).any():
        raise InputError(
            f"These returns are about {usual:,.0f} times the size of the strategies' history. If they are percentages, "
            "add --units percent. If they are right as decimals, add --units decimal."
        )


def check_hours(bars: Dates, usual: Dates) -> None:
    """Refuse intraday bars at times of day when the study has had none. Daylight saving may move them an hour."""
    own, known = (np.sort(each - each.astype("datetime64[D]")) for each in (bars, usual))
    known = np.r_[known[-1] - DAY, known, known[0] + DAY]
    after = np.searchsorted(known, own)
    outside = np.minimum(known[after] - own, own - known[after - 1]) > HOUR
    if outside.mean() > MOST_OUT_OF_HOURS:
        raise InputError(
            f"{counted(int(outside.sum()), 'bar is', 'bars are')} at times of day when the study has had none, such as "
            f"{own[outside][0].item()}, as if the time zone had changed. Write the times in the study's zone. {_VOUCH}"
        )


def check_not_moved(names: Sequence[str], dates: Dates, stored: Floats, fresh: Floats) -> None:
    """Refuse returns that were fed before under other times, all by one offset, as a changed zone makes them."""
    for name, old, new in zip(names, stored, fresh, strict=True):
        if np.count_nonzero(np.abs(new) > 0) < FEWEST_REPEATS:
            continue
        (values, then), (again, now) = _unrepeated(old, dates), _unrepeated(new, dates)
        _, source, target = np.intersect1d(values, again, assume_unique=True, return_indices=True)
        offsets, counts = np.unique(now[target] - then[source], return_counts=True)
        if counts.max(initial=0) < max(FEWEST_REPEATS, len(source) / 2):
            continue
        if abs(hours := offsets[counts.argmax()] / HOUR) <= WIDEST_OFFSET_HOURS:
            raise InputError(
                f"{counts.max():,} returns of {name!r} were fed before, {abs(hours):g} hours "
                f"{'earlier' if hours > 0 else 'later'}, as if the time zone had changed. Write the times as "
                f"before or, if those were wrong, take that feed back with `nullsift unfeed`. {_VOUCH}"
            )


def _unrepeated(returns: Floats, dates: Dates) -> tuple[Floats, Dates]:
    rows = np.flatnonzero(np.abs(returns) > 0)
    values, first, counts = np.unique(returns[rows], return_index=True, return_counts=True)
    return values[counts == 1], dates[rows[first[counts == 1]]]


def check_levels(names: Sequence[str], calendar: Calendar, stored: Floats, given: Floats) -> None:
    """A return between two levels spans the gap between them, so filling the gap must restate the return after it."""
    for name, old, new in zip(names, stored, given, strict=True):
        rows = np.flatnonzero(~np.isnan(old) | ~np.isnan(new))
        if len(gaps := np.flatnonzero(np.isnan(old[rows[:-1]]) & np.isnan(new[rows[1:]]))):
            filled, following = (calendar.label(row) for row in rows[gaps[0] : gaps[0] + 2])
            raise InputError(
                f"The level of {name!r} on {filled} fills a gap, which the return that was fed for {following} may "
                f"span already. Give the level of {following} too."
            )
