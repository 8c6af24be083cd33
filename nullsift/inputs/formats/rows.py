"""Where the table is in a text file: below any titles, under its headings, above footers and other tables."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, islice
from typing import NamedTuple

from nullsift.errors import InputError
from nullsift.inputs.dates import DATE_SHAPE
from nullsift.inputs.headings import DATE_NAMES, DAY_NAMES, plain
from nullsift.inputs.table import LABELS_WITHIN, MISSING, from_levels
from nullsift.messages import quoted
from nullsift.parameters import Parameters

_DATE = re.compile(DATE_SHAPE)
_NUMBER = re.compile(r"[-+−($€£¥\s]*[.,]?\d[\d.,'\s]*([eE][-+]?\d+)?[%)$€£¥\s]*")
_YEAR = re.compile(r"(19|20)\d\d[*年]?")
_MOST_TITLE_LINES = 200
# Price bars that come without headings.
_BINANCE = re.compile(r"\d{13,16}(,[\d.]+){5},\d{13,16}(,[\d.]+){5}")
_BINANCE_FIELDS = ["open_time", "open", "high", "low", "close", "volume", "close_time"]
_METATRADER = re.compile(r"[^,]+(,\d\d:\d\d(?::\d\d)?)?((?:,\d+(?:\.\d+)?){4,7})")
_METATRADER_FIELDS = ["<OPEN>", "<HIGH>", "<LOW>", "<CLOSE>", "<TICKVOL>", "<VOL>", "<SPREAD>"]


class Row(NamedTuple):
    """A row's stripped cells, and the lines of the file that it takes up, counted from 1."""

    first: int
    last: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


@dataclass(frozen=True)
class Top:
    """The start of a table. `names` may be blank or repeated; `date` is the position of evident dates."""

    names: list[str]
    data: Row
    date: int | None
    titles: Sequence[Row]
    after_line: int = 0
    parameters: Parameters = field(default_factory=dict)


def _is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def _is_text(cell: str) -> bool:
    return cell not in MISSING and not _is_number(cell)


def _date_position(cells: list[str]) -> int | None:
    positions = (*range(min(LABELS_WITHIN, len(cells))), len(cells) - 1)
    return next((position for position in positions if _DATE.match(cells[position])), None)


def find_top(place: str, rows: Iterable[Row]) -> Top:
    """The headings and the first row of data."""
    above: list[Row] = []
    for row in islice(rows, _MOST_TITLE_LINES):
        if not row.filled:
            continue
        if _is_data(row.cells, above[-1].cells if above else None):
            return _top(place, above, row)
        above.append(row)
    # Dates in a spelling of their own: the headings are the first of the fullest rows.
    fullest = max((len(row.filled) for row in above), default=0)
    for position, row in enumerate(above[:-1]):
        if len(row.filled) >= max(fullest - 1, min(fullest, 2)):
            return _top(place, above[: position + 1], above[position + 1])
    raise InputError(f"{place}: there are no rows of data. Give a heading row, then a row for each period.")


def _is_data(cells: list[str], previous: list[str] | None) -> bool:
    headed = previous is not None and len(previous) == len(cells) and 2 * sum(map(bool, previous)) >= len(cells)
    if (date := _date_position(cells)) is not None:
        others = cells[:date] + cells[date + 1 :]
        return any(map(_is_number, others)) or (
            headed and all(previous[1:] if previous else ()) and len(cells) > 2 * date
        )
    if any(map(_is_text, cells)):
        # A factsheet's year may have dashes for its first months, or a fund's name.
        return headed and len(cells) > 12 and any(map(_YEAR.fullmatch, cells[:2]))
    if previous is not None and headed:
        return bool(cells[0] or previous[0])
    # pandas heads unnamed columns 0, 1, 2, and leaves the corner blank.
    return bool(cells[0]) and not (all(map(str.isdigit, cells)) and len(set(cells)) == len(cells))


def _top(place: str, above: list[Row], data: Row) -> Top:
    date, width = _date_position(data.cells), len(data.cells)
    if sum(bool(_DATE.match(cell)) and not cell.isdigit() for cell in data.cells[:LABELS_WITHIN]) > 8:
        raise InputError(f"{place}, line {data.first}: the dates run across. Give a row for each period.")
    for position, row in enumerate(above[:-1]):
        if _is_plain_heading(row, width) and all(_is_units(under) for under in above[position + 1 :]):
            return Top(row.cells, data, date, [*above[:position], *above[position + 1 :]], above[-1].last)
        # Rows under a plain heading row are data, however odd: a bad first date is not a title.
        if (
            _is_plain_heading(row, width)
            and len(above[position + 1].filled) > 1
            and not _is_plain_heading(above[-1], width)
        ):
            return Top(row.cells, above[position + 1], date, above[:position], row.last)
        if _has_lost_its_date(row, above[position + 1], width):
            return Top(row.cells, above[position + 1], date, above[:position], row.last)
    if not above or (width > 2 and len(above[-1].filled) == 1 and len(above[-1].cells) == 1):
        return Top(_unheaded(place, data, date), data, date, above, data.first - 1)
    levels = _levels(above, width) if date == 0 else []
    if not levels:
        return Top(_fit(above[-1].cells, data, date), data, date, above[:-1], above[-1].last)
    # A spreadsheet merges the cells of a repeated label.
    spread = [list(accumulate(row.cells[1:], _or_left)) for row in levels]
    names, parameters = from_levels([row.cells[0] for row in levels], list(zip(*spread, strict=True)))
    return Top(["", *names], data, date, above[: above.index(levels[0])], above[-1].last, parameters)


def _has_lost_its_date(heading: Row, row: Row, width: int) -> bool:
    """Whether what could be a second level of headings is a row of returns with a bad date."""
    names, label = heading.cells[1:], row.cells[0]
    if len(heading.cells) != width or len(set(names)) < len(names) or not all(map(_is_text, names)):
        return False
    is_level = (
        label[:1].isalpha()
        and label not in MISSING
        and bool(heading.cells[0])
        and plain(heading.cells[0]) not in DATE_NAMES
    )
    return not is_level and any(_is_number(cell) and not cell.isdigit() for cell in row.cells[1:])


def _is_units(row: Row) -> bool:
    """A row such as "%, %, %" under the headings, or the headings again in another language."""
    return not any(re.search(r"\d", cell) for cell in row.cells)


def _or_left(left: str, cell: str) -> str:
    return cell or left


def _is_plain_heading(row: Row, width: int) -> bool:
    return (
        len(row.cells) == width
        and all(row.cells[1:])
        and any(plain(cell) in DAY_NAMES for cell in row.cells[:LABELS_WITHIN])
    )


def _unheaded(place: str, data: Row, date: int | None) -> list[str]:
    if _BINANCE.fullmatch(line := ",".join(data.cells)):
        return [*_BINANCE_FIELDS, *(f"column_{number}" for number in range(8, 13))]
    if date == 0 and (bar := _METATRADER.fullmatch(line)):
        opening, high, low, close, *volumes = map(float, bar[2][1:].split(","))
        if low < high and low <= min(opening, close) and max(opening, close) <= high:
            return ["<DATE>", *(["<TIME>"] if bar[1] else []), *_METATRADER_FIELDS[: 4 + len(volumes)]]
    if date is None:
        return ["returns"] if len(data.cells) == 1 else [f"strategy_{column}" for column in range(len(data.cells))]
    if (date, len(data.cells)) != (0, 2):
        raise InputError(
            f"{place}, line {data.first}: {quoted(data.cells[date])} is data, where a heading should be. "
            "Add a first line that names the columns."
        )
    return ["date", "returns"]


def _fit(names: list[str], data: Row, date: int | None) -> list[str]:
    """Headings that differ from the data only by a closing separator, or by the corner that R leaves out."""
    extra = len(data.cells) - len(names)
    if extra == 1 and date == 0 and data.cells[-1] and plain(names[0]) not in DAY_NAMES:
        return ["", *names]
    if extra > 0 and not any(data.cells[-extra:]):
        return names + [""] * extra
    return names[:extra] if extra < 0 and not any(names[extra:]) else names


def _levels(above: list[Row], width: int) -> list[Row]:
    """The rows of a heading with several levels, as pandas and vectorbt write it."""
    names_index = len(above[-1].cells) == width and len(above[-1].filled) == 1 and bool(above[-1].cells[0])
    rows = above[:-1] if names_index else above
    if not rows or _is_plain_heading(rows[-1], width):
        return []
    levels: list[Row] = []
    for row in reversed(rows):
        if len(row.cells) != width or width < 2 or not row.cells[1] or (levels and row.last + 1 != levels[0].first):
            break
        if levels and bool(row.cells[0]) != bool(levels[0].cells[0]) and not names_index:
            break
        levels.insert(0, row)
    if not levels:
        return []
    repeats = len(set(levels[-1].cells[1:])) < width - 1
    evident = len(levels) > 1 and (repeats or (width > 2 and all(all(row.cells[1:]) for row in levels)))
    return levels if names_index or evident else []


def find_body(place: str, top: Top, rows: Iterable[Row]) -> tuple[list[tuple[int, int]], list[str]]:
    """The ranges of lines that hold the first table's data, and remarks on the rest. A ragged row is an error."""
    kept: list[tuple[int, int]] = []
    waiting: list[Row] = []
    labels: set[tuple[str, ...]] = set()
    for row in rows:
        if row.first < top.data.first or not any(row.cells):
            continue
        if not _continues(top, row):
            waiting.append(row)
            continue
        label = tuple(cell for at, cell in enumerate(row.cells[:4]) if at in (0, top.date) or _is_text(cell))
        goes_on = [each.cells for each in waiting] == [top.names] and label not in labels
        if waiting and not goes_on and _starts_a_table(top, waiting, kept[-1][1] if kept else 0):
            return kept, [f"all but the first table (another begins on line {waiting[0].first:,})"]
        # What is neither a comment nor the headings again is data, to be refused for what is wrong with it.
        for each in (*(odd for odd in waiting if not _is_aside(top, odd)), row):
            check_width(place, each, len(top.names))
            kept.append((each.first, each.last))
        waiting.clear()
        labels.add(label)
    if not waiting:
        return kept, []
    first = waiting[0]
    if top.date and len(first.cells) <= top.date + 1 and any(label[0].startswith(first.cells[0]) for label in labels):
        check_width(place, first, len(top.names))
    return kept, [f"the text from line {first.first:,} on ({quoted(first.filled[0])})"]


def _continues(top: Top, row: Row) -> bool:
    """Whether a row is data, or was meant to be."""
    cells, position = row.cells, top.date or 0
    label = cells[position] if position < len(cells) else ""
    if top.date is None:
        if _is_text(top.data.cells[0]):
            return len(row.filled) > 1 or any(map(str.isdigit, label[:1]))
        return not _is_text(label) or label[0].isdigit()
    if _DATE.match(label):
        return True
    if label[:1].isdigit():
        return not any(map(str.isalpha, label)) or any(map(_is_number, cells[position + 1 :]))
    # A row of totals has a word for a date. One with no label at all has lost its date.
    if not any(map(_is_number, cells)):
        return False
    if label in MISSING:
        return not _is_text(row.filled[0]) or (position > 0 and not _is_summary(row))
    return any(map(str.isdigit, label)) and len(cells) == len(top.names)


def _is_summary(row: Row) -> bool:
    return bool(re.match(r"(?i)(grand )?(total|sum|mean|average)\b", row.filled[0]))


def _is_aside(top: Top, row: Row) -> bool:
    return row.cells == top.names or (row.cells[0].startswith("#") and row.cells[0] not in MISSING)


def _starts_a_table(top: Top, between: list[Row], last_line: int) -> bool:
    heading = between[-1]
    is_apart = len(between) > 1 or heading.first > last_line + 1
    return (
        is_apart
        and len(heading.filled) >= min(2, len(top.names) - 1)
        and not any(map(_is_number, heading.cells))
        and not heading.cells[0].startswith("#")
        and len(heading.cells) > 1
    )


def check_width(place: str, row: Row, width: int) -> None:
    """Refuse a row with too few or too many fields."""
    if len(row.cells) != width:
        raise InputError(
            f"{place}, line {row.first}: {len(row.cells):,} fields, where the heading row has {width:,}. "
            "If the file was cut short, export it again; remove any lines that are not part of the table."
        )
