"""Wide and long tables to one panel of the series that were asked for."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from glob import escape

import numpy as np
import polars as pl

from nullsift.errors import InputError
from nullsift.inputs.bars import closes
from nullsift.inputs.calendars import select
from nullsift.inputs.cells import decimal_mark, is_words
from nullsift.inputs.clocks import Stamps
from nullsift.inputs.columns import date_column, labels_rows, name_columns, value_column, with_whole_dates
from nullsift.inputs.dates import parse_dates
from nullsift.inputs.formats.backtesters import recognise
from nullsift.inputs.formats.factsheet import unfolded
from nullsift.inputs.headings import GENERIC, VALUE_NAMES, headed, plain
from nullsift.inputs.options import kind_of, listed_in, turnover_name
from nullsift.inputs.shapes import Shaping, settings_by_name
from nullsift.inputs.spacing import check_series
from nullsift.inputs.table import Stated, Table, check_present, pick, without
from nullsift.messages import quoted
from nullsift.options import Kind, ReadOptions
from nullsift.panel import Panel, Period
from nullsift.parameters import Parameters

# Kenneth French's marks for a missing value, also as single precision rounds them.
_MARKS = (float(np.float32(-99.99)), -99.99, -999.0)


@dataclass(frozen=True)
class Arranged:
    """A table's series in date order, with the values still as they were written.

    `signed` names the series whose cells had percent signs, and are now decimals. `passed_over` has the series
    that --columns did not choose. `heading` is that of the values, where it is not the series' name.
    """

    place: str
    layout: str
    panel: Panel
    left_out: Sequence[str] = ()
    signed: Collection[str] = ()
    turnover: Panel | None = None
    turnover_column: str | None = None
    parameters: Parameters = field(default_factory=dict)
    passed_over: Sequence[str] = ()
    remarks: Sequence[str] = ()
    heading: str | None = None
    stated: Stated = field(default_factory=Stated)


def matching(names: Iterable[str], patterns: Sequence[str]) -> set[str]:
    """The names that --columns takes: all of them, if it was not given."""
    found = set(names)
    if not patterns:
        return found
    wild = [pattern for pattern in patterns if pattern not in found and escape(pattern) != pattern]
    return found.intersection(patterns).union(name for name in found for each in wild if fnmatchcase(name, each))


def arrange(
    table: Table,
    options: ReadOptions,
    wanted: Collection[str] = (),
    period: Period | None = None,
    file_name: str | None = None,
) -> Arranged:
    """The series in a table that the options choose.

    `wanted` names series to keep whatever the options say, even beside the values of a long table. `period`
    is the one to expect, and `file_name` names a lone strategy that has no name of its own.
    """
    beside = {*wanted, turnover_name(options)}
    table = recognise(unfolded(table), options, beside)
    ignored = set(listed_in(options, "ignore")).difference(wanted)
    left_out = [name for name in table.frame.columns if name in ignored]
    table, stamps = _dated(table, left_out, options, period)
    place, frame = table.place, table.frame
    if (named := options.get("value_column")) is not None:
        check_present(place, named, frame.columns)
    naming = name_columns(place, frame, stamps, options)
    patterns = listed_in(options, "columns")
    if not (named or table.maker or (patterns and matching(frame.columns, patterns))):
        table, stamps = closes(table, stamps, naming, options, beside) or (table, stamps)
    if table.frame.width < frame.width:
        # A close of 1,234 says nothing of the decimal mark, but the other fields may.
        options = options | {"decimal_mark": options.get("decimal_mark") or decimal_mark(frame.head(100))}
    kind = table.stated.kind or kind_of(options)
    if naming and _is_a_remark(table, naming, kind, options, wanted):
        table, left_out, naming = replace(table, frame=without(table.frame, naming)), [*left_out, *naming], []
    shaping = Shaping(place, stamps, options, period)
    found = _long(table, naming, shaping, wanted, kind) if naming else _wide(table, shaping, wanted, file_name)
    marked = kind in ("returns", "log-returns") and _clear_marks(found.panel, table.title)
    check_series(place, found.panel)
    return replace(
        found,
        layout=table.maker or found.layout,
        left_out=[*left_out, *found.left_out],
        remarks=[*table.remarks, *(["-99.99 and -999, as marks of a missing value"] if marked else [])],
    )


def _dated(
    table: Table, ignored: Sequence[str], options: ReadOptions, period: Period | None
) -> tuple[Table, Stamps | None]:
    """The table without its dates, its row numbers and the `ignored` columns, and those dates."""
    place, frame = table.place, without(table.frame, ignored)
    if options.get("date_column") is None:
        frame = with_whole_dates(frame)
    date = date_column(place, frame, options)
    frame = without(frame, [name for name in frame.columns if name != date and labels_rows(frame, name)])
    if date is not None and frame[date].has_nulls():
        frame = frame.filter(~pl.all_horizontal(pl.all().is_null()))
    if frame.height == 0 or frame.width == (date is not None):
        raise InputError(f"{place}: there are no returns. Give a row for each period and a column for each series.")
    stamps = None
    if date is not None:
        stamps = parse_dates(frame[date], f"{place}, column {quoted(date)}", options, period)
        frame = without(frame, [date])
    if "" in frame.columns:
        raise InputError(f"{place}: a column has no heading, and holds no dates. Name it or remove it.")
    return replace(table, frame=frame), stamps


def _is_a_remark(
    table: Table, naming: Sequence[str], kind: Kind, options: ReadOptions, wanted: Collection[str]
) -> bool:
    """Whether a column has one name throughout, beside a price or beside several series that have their own."""
    names, frame = table.frame[naming[0]].alias(""), table.frame
    if (
        listed_in(options, "strategy_column")
        or table.stated.run
        or names[0] != names[-1]
        or not names.eq_missing(names[0]).all()
    ):
        return False
    if str(names[0]) in (*wanted, *listed_in(options, "columns")):
        return False
    has_values = options.get("value_column") or frame.width == 2 or headed(frame.columns, VALUE_NAMES[kind])
    return table.stated.kind == "equity" or not has_values


def _turnover_column(frame: pl.DataFrame, options: ReadOptions) -> str | None:
    if (named := turnover_name(options)) and named in frame.columns:
        return named
    return next(iter(name for name in headed(frame.columns, ["turnover"]) if name != options.get("value_column")), None)


def _wide(table: Table, shaping: Shaping, wanted: Collection[str], file_name: str | None) -> Arranged:
    options, frame, columns, parameters = shaping.options, table.frame, table.frame.columns, table.parameters
    named, patterns, present = options.get("value_column"), listed_in(options, "columns"), set(columns)
    traded = {name.removesuffix("_turnover"): name for name in columns if name.endswith("_turnover")}
    traded = {series: name for series, name in traded.items() if series in present}
    lone = _turnover_column(frame, options)
    aside = {*wanted, *traded.values(), lone}
    words = [
        name
        for name, dtype in zip(columns, frame.dtypes, strict=True)
        if dtype != pl.Float64 and name not in (*patterns, *wanted, named) and is_words(frame[name])
    ]
    aside.update(words)
    series = [named] if named else [name for name in columns if name not in aside]
    if lone is not None and len(series) == 1:
        traded[series[0]] = lone
    elif lone is not None and lone != turnover_name(options):
        # Among many strategies, "turnover" is the name of one.
        series = [name for name in columns if name not in aside or name == lone]
    renamed = {}
    if file_name and len(series) == 1 and file_name not in present and series[0] not in patterns:
        renamed = {series[0]: file_name} if named or plain(series[0]) in GENERIC else {}
    taken = matching((renamed.get(name, name) for name in series), patterns)
    chosen = {name for name in series if renamed.get(name, name) in taken}.union(wanted)
    panel, signed = shaping.wide(pick(frame, [name for name in columns if name in chosen]))
    turnover = None
    if traded := {series: name for series, name in traded.items() if series in chosen}:
        turnover, _ = shaping.wide(pick(frame, list(traded.values())))
        turnover = replace(turnover, names=[renamed.get(name, name) for name in traded])
    return Arranged(
        shaping.place,
        "wide",
        replace(panel, names=[renamed.get(name, name) for name in panel.names]),
        left_out=[name for name in columns if name not in aside and name not in chosen] if named else words,
        signed={renamed.get(name, name) for name in signed},
        turnover=turnover,
        turnover_column=lone,
        parameters={renamed.get(name, name): settings for name, settings in parameters.items() if name in chosen},
        passed_over=[renamed.get(name, name) for name in series if name not in chosen],
        heading=next(iter(renamed), None),
        stated=replace(table.stated, closed=[renamed.get(name, name) for name in table.stated.closed]),
    )


def _long(table: Table, naming: Sequence[str], shaping: Shaping, wanted: Collection[str], kind: Kind) -> Arranged:
    place, frame, options = table.place, table.frame, shaping.options
    named, patterns = options.get("value_column"), listed_in(options, "columns")
    traded = _turnover_column(without(frame, naming), options)
    beside = [name for name in frame.columns if name in wanted and name not in (*naming, traded, named)]
    rest = without(frame, [*naming, *beside, *([traded] if traded else [])])
    value = named or (value_column(place, rest, kind) if rest.width or not beside else beside.pop())
    labels = frame[naming[0]].alias("name")
    for name in naming[1:]:
        labels = labels.cast(pl.String) + "_" + frame[name].alias("").cast(pl.String).str.strip_suffix(".0")
    panel, signed = shaping.long(naming[0], labels, pick(frame, [value, *beside]))
    others = [name for name in rest.columns if name != value]
    parameters, used = settings_by_name(labels, pick(frame, [*(naming if len(naming) > 1 else ()), *others]))
    ignored = set(listed_in(options, "ignore")).difference(wanted)
    kept = (matching(panel.names, patterns) - ignored).union(wanted)
    return Arranged(
        place,
        "long",
        select(panel, kept),
        left_out=[*(name for name in others if name not in used), *(name for name in panel.names if name in ignored)],
        signed=signed,
        turnover=shaping.long(naming[0], labels, pick(frame, [traded]))[0] if traded else None,
        turnover_column=traded,
        parameters=parameters,
        passed_over=[name for name in panel.names if name not in kept and name not in ignored],
        heading=value,
        stated=table.stated,
    )


def _clear_marks(panel: Panel, title: str) -> bool:
    """Once, -99.99% may be a real ruin. It is a mark if the title says so, or if one series has it twice."""
    values = panel.values
    if not values.size or not np.fmin.reduce(values, axis=None) <= max(_MARKS):
        return False
    marks = np.isin(values, _MARKS)
    if not marks.any() or ("-99.99" not in title and marks.sum(axis=0).max() < 2):
        return False
    values[marks] = np.nan
    return True
