"""Which of a table's columns hold the dates, the strategies' names and the values."""

from collections.abc import Sequence
from itertools import chain

import polars as pl

from nullsift.errors import InputError
from nullsift.inputs.cells import is_text
from nullsift.inputs.dates import looks_like_dates
from nullsift.inputs.options import listed_in
from nullsift.inputs.table import DATE_NAMES, STRATEGY_NAMES, VALUE_NAMES, check_present, plain, without
from nullsift.messages import listed
from nullsift.options import Kind, ReadOptions
from nullsift.panel import Dates

ROW_LABELS = ("", "index", "unnamed:0", "indexlevel0")


def headed(names: Sequence[str], headings: Sequence[str]) -> list[str]:
    """The columns that have one of these headings, the likeliest first."""
    rank = {heading: position for position, heading in enumerate(headings)}
    return sorted((name for name in names if plain(name) in rank), key=lambda name: rank[plain(name)])


def with_whole_dates(frame: pl.DataFrame) -> pl.DataFrame:
    """Dates that are spread over columns, as a date and a time or as a year, a month and a day, in one."""
    names = {plain(name): name for name in headed(frame.columns, DATE_NAMES)}
    if {"date", "time"} <= names.keys() and frame[names["time"]].dtype in (pl.String, pl.Time):
        day, clock = (frame[names[part]].cast(pl.String).str.strip_chars() for part in ("date", "time"))
        if clock.str.contains(r"^\d\d?:\d\d").all():
            whole = day.str.strip_suffix(" 00:00:00") + " " + clock
            return without(frame, [names["time"]]).with_columns(whole.alias(names["date"]))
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
    # A balance of 200001 is not January 2000, so numbers are dates only under a heading that allows it.
    others = (
        name
        for name, dtype in zip(frame.columns, frame.dtypes, strict=True)
        if dtype != pl.Float64 and (dtype.is_temporal() or plain(name) in ROW_LABELS or is_text(frame[name]))
    )
    for name in chain(announced, others):
        if looks_like_dates(frame[name]):
            return name
    if announced or not frame.width:
        return announced[0] if announced else None
    first = frame.columns[0]
    return first if options.get("date_format") or (first == "" and is_text(frame[first])) else None


def labels_rows(frame: pl.DataFrame, name: str) -> bool:
    """Whether a column only numbers the rows, as the index that pandas and R write does."""
    heading = plain(name)
    if heading not in ROW_LABELS and heading not in DATE_NAMES:
        return False
    if frame[name].dtype != pl.String and not frame[name].dtype.is_numeric():
        return False
    counts = frame[name].drop_nulls().cast(pl.Float64, strict=False)
    if counts.has_nulls() or counts.is_empty() or (counts != counts.floor()).any():
        return False
    # Rows may have been filtered since they were numbered, but "index" may as well be a market's level.
    if heading in ROW_LABELS and heading != "index":
        return True
    return counts[0] in (0, 1) and bool((counts.diff().drop_nulls() == 1).all())


def name_columns(place: str, frame: pl.DataFrame, dates: Dates | None, options: ReadOptions) -> Sequence[str]:
    """The columns that name the strategies, if the table is long."""
    for name in listed_in(options, "strategy_column"):
        check_present(place, name, frame.columns)
    if listed_in(options, "strategy_column") or frame.width < 2:
        return listed_in(options, "strategy_column")
    announced = headed(frame.columns, STRATEGY_NAMES)
    if text := [name for name in announced if is_text(frame[name])]:
        return text[:1]
    # A few repeated dates are a fault in a wide table, not the mark of a long one.
    if dates is None or pl.Series(dates).n_unique() > 0.75 * len(dates):
        return []
    candidates = announced or [name for name in frame.columns if is_text(frame[name])]
    return candidates[:1] if announced or len(candidates) == 1 else []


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
