"""CSV and TSV. Types are stated, never sniffed, and a ragged line is an error."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import numpy as np
import polars as pl

from nullsift.errors import InputError
from nullsift.figures import counted
from nullsift.inputs.dates import DATE_SHAPE, as_iso
from nullsift.inputs.formats.rows import Row, Top, check_width, find_body, find_top
from nullsift.inputs.headings import DATE_NAMES, STRATEGY_NAMES, plain
from nullsift.inputs.table import LABELS_WITHIN, MISSING, Table, check_headings, without
from nullsift.messages import first_line
from nullsift.options import DecimalMark

_PLAIN_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_QUOTED = re.compile(rb'"[^"]*"')
_LABELS = frozenset((*DATE_NAMES, *STRATEGY_NAMES))
_CHUNK = 1 << 18


def read_delimited(place: str, data: bytes, mark: DecimalMark | None, separator: str | None = None) -> Table:
    """The first table's cells: numbers where a whole column is plainly numeric, and text elsewhere."""
    if b"\n" not in data:
        data = data.replace(b"\r", b"\n")
    try:
        return _table(place, data, separator or _separator(data), mark)
    except (csv.Error, pl.exceptions.PolarsError) as error:
        raise InputError(
            f"{place}: can't be read as CSV ({first_line(error)}). Save it as CSV, or as Parquet."
        ) from None


def _separator(data: bytes) -> str:
    """The mark that most lines have equally often. A comma loses a tie, since it may be a decimal comma."""
    lines = [_QUOTED.sub(b"", line) for line in islice(io.BytesIO(data[: 1 << 21]), 300)]

    def agreement(mark: str) -> int:
        counts = Counter(line.count(mark.encode()) for line in lines)
        best = max((found for count, found in counts.items() if count), default=0)
        return best if mark == "," or 3 * best > sum(bool(line.strip()) for line in lines) else -1

    return max("\t;|,", key=agreement)


def _rows(data: bytes, separator: str) -> Iterator[Row]:
    text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="\n")
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True)
    last = 0
    for cells in reader:
        yield Row(last + 1, reader.line_num, [cell.strip() for cell in cells])
        last = reader.line_num


def _table(place: str, data: bytes, separator: str, mark: DecimalMark | None) -> Table:
    top = find_top(place, _rows(data, separator))
    check_width(place, top.data, len(top.names))
    remarks = [f"{counted(len(top.titles), 'line', 'lines')} of titles or units"] if top.titles else []
    # Beside another separator, a comma is part of a number, and then a point may group thousands.
    plainly = separator == "," or (mark != "comma" and b"," not in data)
    numeric = [
        plainly and position != top.date and _is_numeric(position, name, cell)
        for position, (name, cell) in enumerate(zip(top.names, top.data.cells, strict=True))
    ]
    # Polars counts fields on the first line it reads. In a lone column, a blank line is a missing period.
    skip = top.after_line if len(top.names) == 1 else top.data.first - 1
    frame = _try(data, separator, skip, numeric)
    if frame is None or not _is_all_data(data, separator, skip, frame, top):
        ranges, more = find_body(place, top, _rows(data, separator))
        remarks += more
        if len(top.names) == 1:
            ranges = [(skip + 1, ranges[-1][1])] if ranges else []
        lines = data.split(b"\n")
        body = b"\n".join(line for first, last in ranges for line in lines[first - 1 : last])
        frame = _try(body, separator, 0, numeric)
        if frame is None:
            # Read as text, the cell at fault can be named later, once its date is known.
            frame = _parse(body, separator, 0, [False] * len(numeric))
    title = " ".join(cell for row in top.titles for cell in row.cells)
    return Table(place, _named(place, frame, top.names), top.parameters, title, remarks)


def _is_numeric(position: int, name: str, cell: str) -> bool:
    # A whole number may be a code or a date.
    if position < LABELS_WITHIN and cell.isdigit() and cell != "0":
        return False
    return bool(name) and plain(name) not in _LABELS and (cell in MISSING or bool(_PLAIN_NUMBER.fullmatch(cell)))


def _parse(data: bytes, separator: str, skip: int, numeric: list[bool]) -> pl.DataFrame:
    schema = {str(position): pl.Float64 if number else pl.String for position, number in enumerate(numeric)}
    return pl.read_csv(data, has_header=False, separator=separator, skip_lines=skip, schema=schema, null_values=MISSING)


def _try(data: bytes, separator: str, skip: int, numeric: list[bool]) -> pl.DataFrame | None:
    try:
        return _parse(data, separator, skip, numeric)
    except (pl.exceptions.ComputeError, pl.exceptions.SchemaError):
        return None


def _is_all_data(data: bytes, separator: str, skip: int, frame: pl.DataFrame, top: Top) -> bool:
    """Whether the rows need no look one by one. Polars pads a short line, as if strategies had stopped."""
    labels = frame.to_series(top.date or 0)
    if top.date is not None:
        if (
            as_iso(labels) is None
            and not labels.unique().str.strip_chars().str.contains(DATE_SHAPE).fill_null(False).all()
        ):
            return False
    elif labels.dtype == pl.String and labels.cast(pl.Float64, strict=False).has_nulls():
        return False
    if not frame.to_series(-1).has_nulls():
        return True
    within_cells = sum(
        text.str.count_matches(separator, literal=True).sum() for text in frame.select(pl.col(pl.String))
    )
    start = sum(map(len, islice(io.BytesIO(data), skip)))
    # Several times quicker than bytes.count.
    codes = np.frombuffer(data, np.uint8)
    marks = sum(np.count_nonzero(codes[at : at + _CHUNK] == ord(separator)) for at in range(start, len(data), _CHUNK))
    return bool(marks - int(within_cells) == (frame.width - 1) * frame.height)


def _named(place: str, frame: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    """The frame under its headings, less the empty margins of a spreadsheet."""
    blank = [position for position, name in enumerate(names) if not name]
    margins = {at for at in blank if frame.to_series(at).str.strip_chars().fill_null("").eq("").all()}
    frame = without(frame, [str(position) for position in margins])
    names = [name for position, name in enumerate(names) if position not in margins]
    check_headings(place, names)
    frame.columns = names
    return frame
