"""A user's table of each strategy's parameters."""

import csv
import gzip
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import fastexcel
import numpy as np
import polars as pl

from nullsift.errors import InputError
from nullsift.inputs.cells import numbers
from nullsift.inputs.dates import DATE_SHAPE, parse_dates
from nullsift.inputs.files import as_path
from nullsift.inputs.formats.delimited import separator_of
from nullsift.inputs.formats.text import in_utf8
from nullsift.inputs.headings import STRATEGY_NAMES, plain
from nullsift.inputs.limits import check_memory
from nullsift.inputs.sources import format_of, load
from nullsift.inputs.table import MISSING, check_headings, setting
from nullsift.messages import first_line, listed, quoted
from nullsift.options import DecimalMark
from nullsift.parameters import DATED, Parameters, Value, spelt

# Each column's text, by its heading.
Cells = dict[str, list[str | None]]
MOST_PARAMETERS = 200
_ISO = r"^\d{4}-\d\d(-\d\d)?$"
# Excel's count of days, from 1927 to 2064.
_DAY_NUMBER = r"^[1-5]\d{4}$"
# As a parameter, None is a setting like any other.
_BLANK = frozenset(MISSING) - {"None"}


class Attributes:
    """A mapping, a frame or a file. Of a table, the column that names the most strategies is the one of their names."""

    def __init__(self, source: Any, encoding: str | None = None) -> None:
        self.place, self._matched = str(as_path(source) or "--parameters"), False
        self._mapping: Parameters = {}
        self._cells: Cells = {}
        self._columns: dict[str, list[Value | None]] = {}
        if isinstance(source, Mapping):
            if not all(isinstance(each, Mapping) for each in source.values()):
                raise InputError('`parameters` must map each name to a mapping, as in {"mom_12": {"months": 12}}.')
            self._mapping = {str(name): checked_parameters(each) for name, each in source.items()}
        else:
            path = as_path(source)
            self._cells, self._mark = _read(path, encoding) if path else _of_frame(load(source, {}, self.place).frame)
        if len(self._cells) > MOST_PARAMETERS + 1:
            raise InputError(
                f"{self.place} has {len(self._cells):,} columns, and the limit is {MOST_PARAMETERS} parameters. "
                "Give a row for each strategy and a column for each parameter."
            )

    def of(self, names: Collection[str]) -> Parameters:
        """Those of some strategies."""
        wanted = set(names)
        found = {name: each for name, each in self._mapping.items() if name in wanted} or self._rows(wanted)
        self._matched |= bool(found)
        return found

    def check_used(self) -> None:
        if not self._matched and (self._mapping or self._cells):
            given = list(self._mapping) or [each for each in next(iter(self._cells.values())) if each]
            raise InputError(f"{self.place} names none of the strategies: {listed(given)}. Use their names.")

    def _rows(self, wanted: set[str]) -> Parameters:
        if not (keys := self._cells):
            return {}
        key = max(keys, key=lambda key: (len(wanted.intersection(keys[key])), plain(key) in STRATEGY_NAMES))
        # Each batch of a sweep asks again.
        known, headings = self._columns, (heading for heading in keys if heading not in (key, ""))
        self._columns = columns = {heading: known.get(heading) or self._values(heading) for heading in headings}
        found: dict[str, dict[str, Value]] = {}
        for row, name in enumerate(keys[key]):
            if name in wanted:
                settings = {heading: cell for heading, cells in columns.items() if (cell := cells[row]) is not None}
                if found.setdefault(name, settings) != settings:
                    raise InputError(f"{self.place}: {quoted(name)} has two rows that differ. Keep one of them.")
        return found

    def _values(self, heading: str) -> list[Value | None]:
        """A column's numbers as numbers and its dates as ISO text, however they are written. The rest stays text."""
        cells, where = self._cells[heading], f"{self.place}, column {quoted(heading)}"
        values, filled = list(map(_value, cells)), pl.Series(cells, dtype=pl.String).drop_nulls()
        texts = sum(isinstance(value, str) for value in values)
        if _are_dates(heading, filled, texts):
            try:
                days = parse_dates(filled, where, {"timezone": "UTC"}).dates.astype("datetime64[D]").astype(str)
            except InputError:
                raise InputError(f"{where}: the dates are ambiguous or not alike. Write them as 2014-06-30.") from None
            return list(map(dict(zip(filled, days.tolist(), strict=True)).get, cells))
        # Beside no plain number, 50,200 may well be two settings.
        if texts and (texts < len(filled) or self._mark is None) and not filled.str.contains(r"^0\d|\pL").any():
            with suppress(InputError):
                read = numbers(filled.to_frame(), where, str, self._mark)[0][:, 0]
                return list(map(dict(zip(filled, map(_whole, read.tolist()), strict=True)).get, cells))
        return values


def _are_dates(heading: str, filled: pl.Series, texts: int) -> bool:
    """In another spelling than ISO's. Three windows may be written 10/20/50, so it takes a heading or a whole year."""
    if filled.str.contains(_ISO).all():
        return False
    if texts < len(filled):
        return bool(DATED.search(heading)) and filled.str.contains(_DAY_NUMBER).all()
    is_announced = DATED.search(heading) or filled.str.contains(r"\b(19|20)\d\d\b").all()
    return bool(is_announced) and filled.str.contains(DATE_SHAPE).all()


def checked_parameters(parameters: Mapping[str, Any]) -> dict[str, Value]:
    """Numbers stay numbers, and anything else becomes text."""
    values = {str(key): value.item() if isinstance(value, np.generic) else value for key, value in parameters.items()}
    return {
        key: value if type(value) in (int, float) and np.isfinite(float(value)) else str(value)
        for key, value in values.items()
    }


def _read(path: Path, encoding: str | None) -> tuple[Cells, DecimalMark | None]:
    """The cells, and their decimal mark where the format settles it."""
    place = str(path)
    try:
        check_memory(place, 20 * path.stat().st_size)
        data = path.read_bytes()
        form = format_of(path, data[:12])
        if form == "workbook":
            sheet = fastexcel.read_excel(data).load_sheet(0, header_row=None, dtypes="string").to_polars()
            return _under_headings(place, list(enumerate(sheet.fill_null("").rows(), 1))), "point"
        if form not in ("text", "gzip"):
            return _of_frame(load(path, {}, place).frame)
        text = in_utf8(place, gzip.decompress(data) if form == "gzip" else data, encoding)[:]
        separator = separator_of(text)
        lines = csv.reader(map(bytes.decode, text.splitlines(keepends=True)), delimiter=separator, strict=True)
        rows = [(lines.line_num, cells) for cells in lines]
    except (OSError, EOFError, csv.Error, fastexcel.FastExcelError) as error:
        cause = getattr(error, "strerror", None) or first_line(error)
        raise InputError(f"{place}: {cause}. Give a table with a row for each strategy.") from None
    return _under_headings(place, rows), "point" if separator == "," else None


def _under_headings(place: str, rows: Sequence[tuple[int, Sequence[str]]]) -> Cells:
    """`rows` have their lines' numbers. Titles are passed over: they fill at most half as many cells as the table."""
    filled = [sum(bool(cell.strip()) for cell in cells) for _, cells in rows]
    fullest = max(filled, default=0)
    first = next((row for row, count in enumerate(filled) if 2 * count > fullest), len(rows))
    if len(rows := [row for row, count in zip(rows[first:], filled[first:], strict=True) if count]) < 2:
        raise InputError(f"{place}: there are no rows of data. Give a heading row, then a row for each strategy.")
    (_, headings), *body = rows
    for line, cells in body:
        if len(cells) != len(headings):
            raise InputError(f"{place}, line {line}: {len(cells)} cells stand under {len(headings)} headings. Mend it.")
    columns = [(heading.strip(), cells) for heading, *cells in zip(headings, *(row for _, row in body), strict=True)]
    columns = [(heading, cells) for heading, cells in columns if heading or any(cells)]
    check_headings(place, [heading for heading, _ in columns])
    return {heading: list(map(_text, cells)) for heading, cells in columns}


def _of_frame(frame: pl.DataFrame) -> tuple[Cells, DecimalMark]:
    return {column.name.strip(): list(map(_text, column.to_list())) for column in frame}, "point"


def _text(cell: object) -> str | None:
    text = str(_whole(cell) if isinstance(cell, float) else cell).strip().removesuffix(" 00:00:00")
    return None if cell is None or text in _BLANK else text


def _value(text: str | None) -> Value | None:
    value = text and setting(text)
    # A code such as 1E5 or 12345678901234567 must not turn into another.
    if text and isinstance(value, float):
        return text if text.lstrip("-").isalnum() and spelt(value) != text else _whole(value)
    return value


def _whole(number: float) -> float:
    return int(number) if number.is_integer() and abs(number) < 2**53 else number
