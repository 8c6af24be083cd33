"""Rows of cells, wide or long, as a matrix in date order."""

import unicodedata
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import polars as pl
from numpy.typing import NDArray

from nullsift.errors import InputError
from nullsift.inputs.calendars import dated, period_of, undated
from nullsift.inputs.cells import numbers
from nullsift.inputs.clocks import Stamps
from nullsift.inputs.labels import Codes, Positions, factorised
from nullsift.inputs.limits import check_size
from nullsift.inputs.spacing import check_dates
from nullsift.inputs.table import setting
from nullsift.messages import quoted
from nullsift.options import ReadOptions
from nullsift.panel import Calendar, Floats, Panel, Period
from nullsift.parameters import Parameters

LONGEST_REMEMBERED = 100_000


@dataclass(frozen=True)
class Shaping:
    """The `stamps` of a table's rows, and the period to expect. Each method also names the series in percent."""

    place: str
    stamps: Stamps | None
    options: ReadOptions
    expected: Period | None

    def wide(self, frame: pl.DataFrame) -> tuple[Panel, set[str]]:
        """A series for each column."""
        place, options = self.place, self.options
        check_size(place, frame.height, frame.width)
        if self.stamps is None:
            calendar = undated(max(frame.height, 1), options.get("periods_per_year"))
            rows = np.arange(len(calendar))
        else:
            dates, zoned = self.stamps.dates, self.stamps.zoned
            find = _calendar if len(dates) <= LONGEST_REMEMBERED else _calendar.__wrapped__
            calendar, rows = find(place, dates.tobytes(), self.expected, options.get("periods_per_year"), zoned)
        if len(calendar) < len(rows):
            raise _duplicate(place, calendar, int(np.argmax(np.bincount(rows) > 1)))
        if not frame.width:
            return Panel(calendar, [], np.empty((len(calendar), 0))), set()
        values, signed = numbers(frame, place, lambda row: calendar.label(rows[row]), options.get("decimal_mark"))
        if (np.diff(rows) < 0).any():
            values = np.take(values.T, np.argsort(rows), axis=1).T
        names = frame.columns
        return Panel(calendar, names, values), {names[column] for column in np.flatnonzero(signed)}

    def long(self, heading: str, labels: pl.Series, frame: pl.DataFrame) -> tuple[Panel, set[str]]:
        """A series for each label. `frame` has the values, then any columns that hold one series of their own."""
        place, options = self.place, self.options
        if self.stamps is None:
            raise InputError(
                f"{place}: column {quoted(heading)} names strategies, but none holds dates. "
                "Add a date column, or name it with --date-column."
            )
        names, columns = self._number(heading, labels)
        dates, positions = self.stamps.values, self.stamps.positions
        if positions is None:
            distinct, positions = factorised(pl.Series(dates.view(np.int64)))
            dates = distinct.to_numpy().view("datetime64[us]")
        steps = columns.every(len(names)), positions.every(len(dates))
        is_grid = len(labels) == len(names) * len(dates) and steps in [(len(dates), 1), (1, len(names))]
        # One strategy's dates give the frequency: others may label the same months by other days.
        longest = int(np.bincount(columns.pattern, np.broadcast_to(columns.runs, columns.pattern.shape)).argmax())
        model = dates if is_grid else dates[positions.each[columns.each == longest]]
        check_dates(f"{place}, strategy {quoted(names[longest])}", model)
        period = period_of(model, self.expected)
        calendar, rows = dated(dates, period, options.get("periods_per_year"), self.stamps.zoned)
        check_size(place, len(calendar), len(names))

        def label(row: int) -> str:
            return f"{quoted(labels[row])}, {calendar.label(rows[positions.each[row]])}"

        given, signed = numbers(frame, place, label, options.get("decimal_mark"))
        if is_grid and len(calendar) == len(dates):
            values = given[:, 0].reshape(len(dates), -1, order="C" if steps[0] == 1 else "F")
            values = values[np.argsort(rows)] if (np.diff(rows) < 0).any() else values
        else:
            cells = replace(columns, pattern=columns.pattern * np.intp(len(calendar))).each
            cells += pl.Series(rows, dtype=pl.UInt32).gather(positions.each).to_numpy()
            values = _scattered(place, calendar, names, cells, given[:, 0])
        beside = frame.columns[1:]
        if clash := set(beside).intersection(names):
            raise InputError(f"{place}: {quoted(min(clash))} is both a column and a strategy. Rename one.")
        shared = [
            _shared(f"{place}, column {quoted(name)}", calendar, rows[positions.each], repeated)
            for name, repeated in zip(beside, given.T[1:], strict=True)
        ]
        in_percent = {*(names if signed[0] else ()), *(beside[column] for column in np.flatnonzero(signed[1:]))}
        values = np.vstack([values.T, *shared]).T if shared else values
        return Panel(calendar, names + beside, np.asfortranarray(values)), in_percent

    def _number(self, heading: str, labels: pl.Series) -> tuple[list[str], Positions]:
        """The distinct names, and each row's position among them."""
        distinct, rows = factorised(labels)
        spelt = [_name(label) for label in distinct.to_list()]
        if "" in spelt:
            row = (labels.cast(pl.String).fill_null("").str.strip_chars() == "").arg_max() or 0
            raise InputError(f"{self.place}, column {quoted(heading)}, row {row + 1}: the name is missing. Fill it in.")
        position = {name: column for column, name in enumerate(dict.fromkeys(spelt))}
        columns = np.array([position[name] for name in spelt], np.uint32)
        return list(position), replace(rows, pattern=columns[rows.pattern])


def _scattered(place: str, calendar: Calendar, names: list[str], cells: Codes, given: Floats) -> Floats:
    """Each value in its cell of a matrix, counted down one column after another."""
    filled = np.zeros(len(calendar) * len(names), dtype=bool)
    filled[cells] = True
    if np.count_nonzero(filled) < len(cells):
        column, row = divmod(int(np.argmax(np.bincount(cells) > 1)), len(calendar))
        raise _duplicate(f"{place}, strategy {quoted(names[column])}", calendar, row)
    _check_spellings(place, names, filled.reshape(len(names), -1))
    values = np.full(len(filled), np.nan)
    values[cells] = given
    return values.reshape(len(names), -1).T


@lru_cache(maxsize=4)
def _calendar(
    place: str, stamps: bytes, expected: Period | None, rate: float | None, zoned: bool
) -> tuple[Calendar, NDArray[np.intp]]:
    """Trials that are read one at a time mostly have the same dates."""
    check_dates(place, dates := np.frombuffer(stamps, "datetime64[us]"))
    return dated(dates, period_of(dates, expected), rate, zoned)


def _name(label: object) -> str:
    return "" if label is None else unicodedata.normalize("NFC", str(label)).strip()


def settings_by_name(labels: pl.Series, frame: pl.DataFrame) -> tuple[Parameters, list[str]]:
    """The parameters in a long table, and their columns: those that vary between strategies but not within one."""
    columns = [column for column in frame if not column.dtype.is_nested() and column.dtype != pl.Object]
    if not columns:
        return {}, []
    cells = pl.DataFrame({"name": labels, **{str(at): column for at, column in enumerate(columns)}})
    groups = cells.group_by("name", maintain_order=True)
    counts, firsts = groups.n_unique(), groups.first()
    fixed = {
        column.name: firsts[str(at)].to_list()
        for at, column in enumerate(columns)
        if counts[str(at)].max() == 1 and firsts[str(at)].n_unique() > 1 and firsts.height < cells.height
    }
    if not fixed:
        return {}, []
    return {
        _name(label): {key: setting(values[row]) for key, values in fixed.items() if values[row] is not None}
        for row, label in enumerate(firsts["name"])
    }, list(fixed)


def _check_spellings(place: str, names: list[str], filled: NDArray[np.bool_]) -> None:
    """Two names that look alike and share no date are likely one strategy, which would be tested in parts."""
    first: dict[str, int] = {}
    for column, name in enumerate(names):
        other = first.setdefault(unicodedata.normalize("NFKC", name).casefold().rstrip(".\0"), column)
        if other != column and not (filled[other] & filled[column]).any():
            raise InputError(
                f"{place}: {quoted(names[other])} and {quoted(name)} look like one strategy, spelt in two ways. "
                "Spell them alike, or give them names that differ more."
            )


def _shared(where: str, calendar: Calendar, rows: NDArray[np.intp], given: Floats) -> Floats:
    """The one series that a column repeats for each strategy."""
    series, observed = np.full(len(calendar), np.nan), ~np.isnan(given)
    series[rows[observed]] = given[observed]
    if (differs := observed & (series[rows] != given)).any():
        raise InputError(
            f"{where}, {calendar.label(rows[differs.argmax()])}: the benchmark differs from one strategy to "
            "another. Give one benchmark for all of them."
        )
    return series


def _duplicate(where: str, calendar: Calendar, row: int) -> InputError:
    return InputError(
        f"{where}, {calendar.label(row)}: duplicate dates, with more than one row for this {calendar.period} "
        "period. Keep one row for each period."
    )
