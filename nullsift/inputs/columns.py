"""Which of a table's columns hold the dates, the strategies' names and the values."""

from collections.abc import Sequence
from itertools import chain

import polars as pl

from nullsift.errors import InputError
from nullsift.inputs.cells import is_text
from nullsift.inputs.clocks import Stamps
from nullsift.inputs.dates import counts_time, looks_like_dates
from nullsift.inputs.headings import (
    CLOCK_NAMES,
    DATE_NAMES,
    DAY_NAMES,
    ROW_LABELS,
    STRATEGY_NAMES,
    VALUE_NAMES,
    headed,
    plain,
)
from nullsift.inputs.options import listed_in
from nullsift.inputs.table import CODE, LABELS_WITHIN, check_present, without
from nullsift.messages import listed, quoted
from nullsift.options import Kind, ReadOptions


def with_whole_dates(frame: pl.DataFrame) -> pl.DataFrame:
    """Dates that are spread over columns, as a date and a time or as a year, a month and a day, in one."""
    names = {plain(name): name for name in headed(frame.columns, DATE_NAMES)}
    days, times = ([names[each] for each in headings if each in names] for headings in (DAY_NAMES, CLOCK_NAMES))
    if days and times and frame[times[0]].dtype in (pl.String, pl.Time):
        day, clock = (frame[part[0]].cast(pl.String).str.strip_chars() for part in (days, times))
        if clock.str.contains(r"^\d\d?:\d\d").all() and not day.str.contains(r"[1-9]:|:\d?[1-9]").any():
            whole = day.str.strip_suffix(" 00:00:00") + " " + clock
            return without(frame, times[:1]).with_columns(whole.alias(days[0]))
    if {"year", "month"} <= names.keys() <= {"year", "month", "day"}:
        parts = [names[part] for part in ("year", "month", "day") if part in names]
        text = frame.select(pl.concat_str(parts, separator="-")).to_series()
        if text.str.contains(r"^\d{4}(-\d\d?)+$").all():
            return without(frame, parts).with_columns(date=text)
    return frame


def date_column(place: str, frame: pl.DataFrame, options: ReadOptions) -> str | None:
    """The column of dates, if there is one."""
    if (named := options.get("date_column")) is not None:
        check_present(place, named, frame.columns)
        return named
    announced = [name for name in headed(frame.columns, DATE_NAMES) if not labels_rows(frame, name)]
    others = (
        name
        for name, dtype in zip(frame.columns, frame.dtypes, strict=True)
        if dtype != pl.Float64 and (dtype.is_temporal() or plain(name) in ROW_LABELS or is_text(frame[name]))
    )
    for name in chain(announced, others):
        if looks_like_dates(frame[name]):
            return name
    if announced or frame.is_empty():
        return announced[0] if announced else None
    near = [frame[name] for name in (*frame.columns[:LABELS_WITHIN], frame.columns[-1])]
    first = near[0]
    if options.get("date_format") or (first.name == "" and is_text(first)):
        return first.name
    # Dates in an unknown spelling are refused as dates. Passed over, they could leave the rows newest first.
    return next((column.name for column in near if counts_time(column) or _is_dated_text(column)), None)


def _is_dated_text(column: pl.Series) -> bool:
    if plain(column.name) in STRATEGY_NAMES or not is_text(column):
        return False
    return column.alias("").cast(pl.String).str.contains(r"(19|20)\d\d|\d\D+\d|\W\d\d$").all()


def labels_rows(frame: pl.DataFrame, name: str) -> bool:
    """Whether a column only numbers the rows, as the index that pandas and R write does."""
    heading = plain(name)
    if heading not in ROW_LABELS and heading not in DATE_NAMES:
        return False
    if frame[name].dtype != pl.String and not frame[name].dtype.is_numeric():
        return False
    if frame[name].head(1).drop_nulls().cast(pl.Float64, strict=False).has_nulls():
        return False
    counts = frame[name].drop_nulls().cast(pl.Float64, strict=False)
    if counts.has_nulls() or counts.is_empty() or (counts != counts.floor()).any():
        return False
    # Rows may have been filtered since they were numbered, but "index" may as well be a market's level.
    if heading in ROW_LABELS and heading != "index":
        return True
    return counts[0] in (0, 1) and bool((counts.diff().drop_nulls() == 1).all())


def name_columns(place: str, frame: pl.DataFrame, stamps: Stamps | None, options: ReadOptions) -> Sequence[str]:
    """The columns that name the strategies, if the table is long."""
    for name in listed_in(options, "strategy_column"):
        check_present(place, name, frame.columns)
        if not _is_plain(frame[name]):
            raise InputError(f"{place}, column {quoted(name)}: these are not names. Give text or numbers.")
    if listed_in(options, "strategy_column") or frame.width < 2:
        return listed_in(options, "strategy_column")
    announced = [name for name in headed(frame.columns, STRATEGY_NAMES) if _is_plain(frame[name])]
    if text := [name for name in announced if is_text(frame[name])]:
        return text[:1]
    if stamps is None:
        return []
    dates = stamps.dates
    near = [column for column in frame[:, :LABELS_WITHIN] if column.dtype != pl.Float64 and _is_plain(column)]
    # A few repeated dates are a fault in a wide table, not the mark of a long one.
    if (dates[1:] > dates[:-1]).all() or pl.Series(dates).n_unique() > 0.75 * len(dates):
        return [column.name for column in near if _is_one_code(column, column.name in announced)][:1]
    text = [name for name in frame.columns if is_text(frame[name])]
    if announced or len(text) == 1:
        return (announced or text)[:1]
    # A code and a name beside it tell the same series apart.
    counts = {column.name: column.n_unique() for column in near}
    few = [name for name, count in counts.items() if 2 * count <= len(dates)]
    keys = [name for name in few if pl.DataFrame({"date": dates, "name": frame[name]}).n_unique() == len(dates)]
    return keys[:1] if len({counts[name] for name in keys}) == 1 else []


def _is_plain(column: pl.Series) -> bool:
    return not column.dtype.is_nested() and column.dtype not in (pl.Object, pl.Binary)


def _is_one_code(column: pl.Series, announced: bool) -> bool:
    first = str(column[0])
    return bool(CODE.fullmatch(first) or (announced and first.isdigit() and int(first))) and column.n_unique() == 1


def value_column(place: str, frame: pl.DataFrame, kind: Kind) -> str:
    """The column of a long table's values, among those that have no other role."""
    if frame.width == 1:
        return frame.columns[0]
    candidates = headed(frame.columns, VALUE_NAMES[kind])[:1] or [
        name for name in frame.columns if not is_text(frame[name])
    ]
    if len(candidates) != 1:
        raise InputError(
            f"{place}: it is not evident which column holds the values, among {listed(frame.columns) or 'none'}. "
            "Name it with --value-column."
        )
    return candidates[0]
