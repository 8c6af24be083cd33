"""A user's table of each strategy's parameters."""

import csv
import gzip
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import fastexcel
import numpy as np
import polars as pl

from nullsift.errors import InputError
from nullsift.inputs.files import as_path
from nullsift.inputs.formats.delimited import separator_of
from nullsift.inputs.formats.text import in_utf8
from nullsift.inputs.headings import STRATEGY_NAMES, plain
from nullsift.inputs.limits import check_memory
from nullsift.inputs.sources import format_of, load
from nullsift.inputs.table import MISSING, check_headings, setting
from nullsift.messages import first_line, listed, quoted
from nullsift.parameters import Parameters, Value, spelt

MOST_PARAMETERS = 200
_DECIMAL_COMMA = re.compile(r"-?\d+,\d+")
# As a parameter, None is a setting like any other.
_BLANK = frozenset(MISSING) - {"None"}


class Attributes:
    """A mapping, a frame or a file. Of a table, the column that names the most strategies is the one of their names."""

    def __init__(self, source: Any, encoding: str | None = None) -> None:
        self.place, self._matched = str(as_path(source) or "--parameters"), False
        self._mapping: Parameters = {}
        self._columns: dict[str, list[Value | None]] = {}
        if isinstance(source, Mapping):
            if not all(isinstance(each, Mapping) for each in source.values()):
                raise InputError('`parameters` must map each name to a mapping, as in {"mom_12": {"months": 12}}.')
            self._mapping = {str(name): checked_parameters(each) for name, each in source.items()}
        else:
            path = as_path(source)
            self._columns = _read(path, encoding) if path else _cells(load(source, {}, self.place).frame)
        if len(self._columns) > MOST_PARAMETERS + 1:
            raise InputError(
                f"{self.place} has {len(self._columns):,} columns, and the limit is {MOST_PARAMETERS} parameters. "
                "Give a row for each strategy and a column for each parameter."
            )

    def of(self, names: Collection[str]) -> Parameters:
        """Those of some strategies."""
        wanted = set(names)
        found = {name: each for name, each in self._mapping.items() if name in wanted} or self._rows(wanted)
        self._matched |= bool(found)
        return found

    def check_used(self) -> None:
        if not self._matched and (self._mapping or self._columns):
            given = list(self._mapping) or [spelt(each) for each in next(iter(self._columns.values())) if each]
            raise InputError(f"{self.place} names none of the strategies: {listed(given)}. Use their names.")

    def _rows(self, wanted: set[str]) -> Parameters:
        keys = {key: [None if cell is None else spelt(cell) for cell in cells] for key, cells in self._columns.items()}
        if not keys:
            return {}
        key = max(keys, key=lambda key: (len(wanted.intersection(keys[key])), plain(key) in STRATEGY_NAMES))
        columns = {heading: cells for heading, cells in self._columns.items() if heading not in (key, "")}
        found: dict[str, dict[str, Value]] = {}
        for row, name in enumerate(keys[key]):
            if name in wanted:
                settings = {heading: cell for heading, cells in columns.items() if (cell := cells[row]) is not None}
                if found.setdefault(name, settings) != settings:
                    raise InputError(f"{self.place}: {quoted(name)} has two rows that differ. Keep one of them.")
        return found


def checked_parameters(parameters: Mapping[str, Any]) -> dict[str, Value]:
    """Numbers stay numbers, and anything else becomes text."""
    values = {str(key): value.item() if isinstance(value, np.generic) else value for key, value in parameters.items()}
    return {
        key: value if type(value) in (int, float) and np.isfinite(float(value)) else str(value)
        for key, value in values.items()
    }


def _read(path: Path, encoding: str | None) -> dict[str, list[Value | None]]:
    place = str(path)
    try:
        check_memory(place, 20 * path.stat().st_size)
        data = path.read_bytes()
        form = format_of(path, data[:12])
        if form == "workbook":
            return _cells(fastexcel.read_excel(data).load_sheet(0).to_polars())
        if form not in ("text", "gzip"):
            return _cells(load(path, {}, place).frame)
        text = in_utf8(place, gzip.decompress(data) if form == "gzip" else data, encoding)[:]
        separator = separator_of(text)
        lines = csv.reader(map(bytes.decode, text.splitlines(keepends=True)), delimiter=separator, strict=True)
        rows = [(lines.line_num, cells) for cells in lines if any(map(str.strip, cells))]
    except (OSError, EOFError, csv.Error, fastexcel.FastExcelError) as error:
        cause = getattr(error, "strerror", None) or first_line(error)
        raise InputError(f"{place}: {cause}. Give a table with a row for each strategy.") from None
    if len(rows) < 2:
        raise InputError(f"{place}: there are no rows of data. Give a heading row, then a row for each strategy.")
    (_, headings), *body = rows
    for line, cells in body:
        if len(cells) != len(headings):
            raise InputError(f"{place}, line {line}: {len(cells)} cells stand under {len(headings)} headings. Mend it.")
    columns = [(heading.strip(), cells) for heading, *cells in zip(headings, *(row for _, row in body), strict=True)]
    columns = [(heading, cells) for heading, cells in columns if heading or any(cells)]
    check_headings(place, [heading for heading, _ in columns])
    return {heading: [_value(cell, commas=separator != ",") for cell in cells] for heading, cells in columns}


def _cells(frame: pl.DataFrame) -> dict[str, list[Value | None]]:
    return {column.name.strip(): list(map(_value, column.to_list())) for column in frame}


def _value(cell: object, *, commas: bool = False) -> Value | None:
    if cell is None or (text := str(cell).strip().removesuffix(" 00:00:00")) in _BLANK:
        return None
    value = setting(text.replace(",", ".") if commas and _DECIMAL_COMMA.fullmatch(text) else text)
    # A code such as 1E5 or 12345678901234567 must not turn into another.
    if isinstance(value, float) and text.lstrip("-").isalnum() and spelt(value) != text:
        return text
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value
