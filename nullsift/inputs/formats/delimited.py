"""CSV and TSV. Types are stated, never sniffed, and a ragged line is an error."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np
import polars as pl

from nullsift.errors import InputError
from nullsift.figures import counted
from nullsift.inputs.cells import is_words
from nullsift.inputs.dates import DATE_SHAPE
from nullsift.inputs.formats.rows import Row, Top, check_width, find_body, find_top
from nullsift.inputs.formats.text import Mapped, Text, lines
from nullsift.inputs.headings import DATE_NAMES, STRATEGY_NAMES, plain
from nullsift.inputs.table import LABELS_WITHIN, MISSING, Table, check_headings, without
from nullsift.messages import first_line
from nullsift.options import DecimalMark

_PLAIN_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
# Not a thousands separator.
_DECIMAL_COMMA = rb"-?(0,\d+|\d+,(\d\d?|\d{4,}))%?"
_QUOTED = re.compile(rb'"[^"]*"')
_LABELS = frozenset((*DATE_NAMES, *STRATEGY_NAMES))
_CHUNK = 1 << 18
_FOOTER = 1000


def read_delimited(place: str, data: Text, mark: DecimalMark | None, separator: str | None = None) -> Table:
    """The first table's cells: numbers where a whole column is plainly numeric, and text elsewhere."""
    if data.find(b"\n") < 0:
        data = data[:].replace(b"\r", b"\n")
    try:
        return _table(place, data, separator or separator_of(data), mark)
    except (csv.Error, pl.exceptions.PolarsError) as error:
        raise InputError(
            f"{place}: can't be read as CSV ({first_line(error)}). Save it as CSV, or as Parquet."
        ) from None


def separator_of(data: Text) -> str:
    """The mark that most lines have equally often. A comma loses a tie, since it may be a decimal comma."""
    sample = [_QUOTED.sub(b"", line) for line in islice(lines(data[: 1 << 21]), 300)]

    def agreement(mark: str) -> int:
        counts = Counter(line.count(mark.encode()) for line in sample)
        best = max((found for count, found in counts.items() if count), default=0)
        return best if mark == "," or 3 * best > sum(bool(line.strip()) for line in sample) else -1

    return max("\t;|,", key=agreement)


def _rows(data: Text, separator: str) -> Iterator[Row]:
    reader = csv.reader(map(bytes.decode, lines(data)), delimiter=separator, skipinitialspace=True)
    last = 0
    for cells in reader:
        yield Row(last + 1, reader.line_num, [cell.strip() for cell in cells])
        last = reader.line_num


def _table(place: str, data: Text, separator: str, mark: DecimalMark | None) -> Table:
    top = find_top(place, _rows(data, separator))
    check_width(place, top.data, len(top.names))
    remarks = [f"{counted(len(top.titles), 'line', 'lines')} of titles or units"] if top.titles else []
    commas = _has_decimal_commas(data, separator, mark)
    # Beside another separator, a comma is part of a number, and then a point may group thousands.
    plainly = commas or separator == "," or (mark != "comma" and data.find(b",") < 0)
    cells = [cell.replace(",", ".") if commas and "." not in cell else cell for cell in top.data.cells]
    numeric = [
        plainly and position != top.date and _is_numeric(position, name, cell)
        for position, (name, cell) in enumerate(zip(top.names, cells, strict=True))
    ]
    # Polars counts fields on the first line it reads. In a lone column, a blank line is a missing period.
    skip = top.after_line if len(top.names) == 1 else top.data.first - 1
    frame = _typed(data, separator, skip, numeric, commas, top)
    if frame is None or not _is_all_data(data, separator, skip, frame, top):
        ranges, more = find_body(place, top, _rows(data, separator))
        remarks += more
        if len(top.names) == 1:
            ranges = [(skip + 1, ranges[-1][1])] if ranges else []
        split = data[:].split(b"\n")
        body = b"\n".join(line for first, last in ranges for line in split[first - 1 : last])
        frame = _typed(body, separator, 0, numeric, commas, top)
        if frame is None:
            # Read as text, the cell at fault can be named later, once its date is known.
            frame = _parse(body, separator, 0, [False] * len(numeric), False, MISSING)
    title = " ".join(cell for row in top.titles for cell in row.cells)
    return Table(place, _named(place, frame, top.names), top.parameters, title, remarks)


def _is_numeric(position: int, name: str, cell: str) -> bool:
    # A whole number may be a code or a date.
    if position < LABELS_WITHIN and cell.isdigit() and cell != "0":
        return False
    return bool(name) and plain(name) not in _LABELS and (cell in MISSING or bool(_PLAIN_NUMBER.fullmatch(cell)))


def _has_decimal_commas(data: Text, separator: str, mark: DecimalMark | None) -> bool:
    edge = rb'"' if separator == "," else rb'[\t;|"\r\n]'
    return bool(mark == "comma" or (mark is None and re.search(edge + _DECIMAL_COMMA + edge, data[:_CHUNK])))


def _parse(
    data: Text, separator: str, skip: int, numeric: list[bool], commas: bool, missing: Sequence[str]
) -> pl.DataFrame:
    return pl.read_csv(
        data.path if isinstance(data, Mapped) else data,
        glob=False,
        has_header=False,
        separator=separator,
        skip_lines=skip,
        schema={str(position): pl.Float64 if number else pl.String for position, number in enumerate(numeric)},
        decimal_comma=commas,
        null_values=list(missing) or None,
    )


def _typed(data: Text, separator: str, skip: int, numeric: list[bool], commas: bool, top: Top) -> pl.DataFrame | None:
    """None where the cells do not fit the types. Looking out for marks such as NA takes half as long again."""
    for missing in ((), MISSING):
        try:
            frame = _parse(data, separator, skip, numeric, commas, missing)
        except (pl.exceptions.ComputeError, pl.exceptions.SchemaError):
            continue
        texts = {at: frame.to_series(at) for at, number in enumerate(numeric) if not number}
        cells = (text for at, text in texts.items() if at != top.date and plain(top.names[at]) not in STRATEGY_NAMES)
        if missing or not any(text.is_in(MISSING).any() for text in cells):
            # Polars takes a point as well for a decimal mark, though beside commas it groups thousands.
            return None if commas and _outside_text(data, skip, ".", texts.values()) else frame
    return None


def _outside_text(data: Text, skip: int, mark: str, texts: Iterable[pl.Series]) -> int:
    """How often a mark occurs in the rows, but for their cells of text."""
    start = sum(map(len, islice(lines(data), skip)))
    if data.find(mark.encode(), start) < 0:
        return 0
    # Several times quicker than bytes.count.
    codes = np.frombuffer(data, np.uint8)
    marks = sum(int(np.count_nonzero(codes[at : at + _CHUNK] == ord(mark))) for at in range(start, len(data), _CHUNK))
    cells = pl.concat([pl.Series(dtype=pl.String), *texts]).to_frame("cell").lazy()
    within = cells.select(pl.col("cell").str.count_matches(mark, literal=True).cast(pl.Int64).sum())
    return marks - int(within.collect(engine="streaming").item())


def _is_all_data(data: Text, separator: str, skip: int, frame: pl.DataFrame, top: Top) -> bool:
    """Whether the rows need no look one by one. Polars pads a short line, as if strategies had stopped."""
    labels = frame.to_series(top.date or 0)
    if top.date is not None:
        # Among numbers, a heading or a title does not parse. A row of totals does, and it comes last.
        suspects = labels.tail(_FOOTER) if frame.dtypes[-1] == pl.Float64 else labels.unique()
        if labels.has_nulls() or not suspects.str.strip_chars().str.contains(DATE_SHAPE).all():
            return False
    elif labels.dtype == pl.String and labels.cast(pl.Float64, strict=False).has_nulls():
        return False
    if not frame.to_series(-1).has_nulls():
        return True
    texts = [frame.to_series(position) for position, dtype in enumerate(frame.dtypes) if dtype != pl.Float64]
    return _outside_text(data, skip, separator, texts) == (frame.width - 1) * frame.height


def _named(place: str, frame: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    """The frame under its headings, less the empty margins of a spreadsheet."""
    blank = [position for position, name in enumerate(names) if not name]
    margins = {at for at in blank if frame.to_series(at).str.strip_chars().fill_null("").eq("").all()}
    frame = without(frame, [str(position) for position in margins])
    names = [name for position, name in enumerate(names) if position not in margins]
    # pandas leaves the levels of an index without headings.
    if names[1:2] == [""] and is_words(frame.to_series(1)):
        names[1] = "name"
    check_headings(place, names)
    frame.columns = names
    return frame
