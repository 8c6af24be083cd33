"""A column of dates, in whichever spelling, as timestamps."""

import re
from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from nullsift.errors import InputError
from nullsift.inputs.calendars import period_of, usual_gap
from nullsift.inputs.clocks import Stamps, settle
from nullsift.inputs.labels import factorised
from nullsift.inputs.table import TEXT_TYPES
from nullsift.messages import first_line, quoted
from nullsift.options import SpellingOptions
from nullsift.panel import Dates, Period

_CLOCKS = (" %H:%M:%S%.f", "T%H:%M:%S%.f", " %H:%M", "T%H:%M", " %I:%M:%S %p", " %I:%M %p")
_ZONE = r"(:\d\d(?:\.\d+)?) ?(?:Z|UTC|GMT|([-+]\d\d):?(\d\d)?)$"
_WEEKDAY = r"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? "
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zA-Z]*"
_YEAR = r"(?:1[789]|2[01])\d\d"
_MM = r"(?:0[1-9]|1[0-2])"

# What a spelling looks like, and the formats it may be in. The whole column decides among them.
_SPELLINGS: dict[str, tuple[str, ...]] = {
    **{
        shape.replace("/", re.escape(mark)): tuple(form.replace("/", mark) for form in forms)
        for mark in "-/."
        for shape, forms in {
            r"^\d{4}/\d\d?/\d\d?": ("%Y/%m/%d",),
            r"^\d\d?/\d\d?/\d{4}": ("%d/%m/%Y",) if mark == "." else ("%d/%m/%Y", "%m/%d/%Y"),
            r"^\d\d?/\d\d?/\d\d( |$)": ("%d/%m/%y",) if mark == "." else ("%d/%m/%y", "%m/%d/%y", "%y/%m/%d"),
        }.items()
    },
    **{
        shape.replace("/", mark): (form.replace("/", mark),)
        for mark in "-/ "
        for shape, form in {
            rf"^\d\d?/{_MONTH}/\d{{4}}": "%d/%B/%Y",
            rf"^\d\d?/{_MONTH}/\d\d( |$)": "%d/%B/%y",
            rf"^{_MONTH}/\d{{4}}$": "%B/%Y",
            rf"^{_MONTH}/\d\d$": "%B/%y",
            rf"^{_YEAR}/\d\d?$": "%Y/%m",
            rf"^\d\d?/{_YEAR}$": "%m/%Y",
        }.items()
    },
    rf"^{_MONTH} \d\d?, \d{{4}}": ("%B %d, %Y",),
    rf"^{_MONTH} \d\d? \d{{4}}": ("%B %d %Y",),
    rf"^\d\d?{_MONTH}\d{{4}}": ("%d%B%Y",),
    r"^\d{4}年\d\d?月\d\d?日": ("%Y年%m月%d日",),
    r"^\d{4}年\d\d?月$": ("%Y年%m月",),
    r"^\d{4}-W\d\d$": ("%G-W%V-%u",),
    rf"^{_YEAR}M\d\d?$": ("%YM%m",),
    rf"^{_YEAR}m\d\d?$": ("%Ym%m",),
    rf"^{_YEAR}[- ]?Q[1-4]$": ("%Y-%m",),
    rf"^{_YEAR}{_MM}[0-3]\d( |T|$)": ("%Y%m%d",),
    rf"^{_YEAR}{_MM}$": ("%Y%m",),
}
DATE_SHAPE = rf"^(?:{_WEEKDAY})?(?:" + "|".join(shape[1:] for shape in _SPELLINGS) + ")"

_EXCEL_DAY = r"^\d{5}(\.\d+)?$"
# In seconds, or in thousandths, millionths or billionths of one.
_UNIX_TIME = r"^[1-9]\d{8,9}(\.\d+|(\d{3}){0,3})$"


def looks_like_dates(column: pl.Series) -> bool:
    """Whether a column that no heading announces holds dates. Four digits alone could be anything."""
    if column.dtype in (pl.Date, pl.Datetime):
        return True
    if not _has_spelling(column):
        return False
    first = (column.alias("").drop_nulls() if column.has_nulls() else column).first()
    return bool(re.match(DATE_SHAPE, str(first).strip().removesuffix(".0")))


def _as_iso(column: pl.Series) -> pl.Series | None:
    """Text that is all in one plain ISO spelling, as timestamps. Most is, and needs none of the slower search."""
    if column.dtype != pl.String:
        return None
    match = re.fullmatch(r"\d{4}-\d\d-\d\d(?:([ T])\d\d:\d\d:\d\d(?:\.\d+)?)?", str(column.first()))
    if not match:
        return None
    form = f"%Y-%m-%d{match[1]}%H:%M:%S%.f" if match[1] else "%Y-%m-%d"
    stamps = column.alias("").str.to_datetime(form, time_unit="us", strict=False)
    return None if stamps.has_nulls() or (_stamps(stamps) < np.datetime64("1000")).any() else stamps


def counts_time(column: pl.Series) -> bool:
    """Whether whole numbers under no known heading are dates, as 20240131 or Unix time.

    A balance of 200001 is not January 2000, so they must all be dates, and at regular steps.
    """
    if not (column.dtype.is_integer() or column.dtype == pl.String) or not re.fullmatch(r"\d{5,19}", str(column[0])):
        return False
    try:
        dates = np.unique(parse_dates(column, "", {"timezone": "UTC"}).values)
    except InputError:
        return False
    steps = np.diff(dates) / np.timedelta64(1, "D") / usual_gap(dates)
    recent = dates[0] > np.datetime64("1955") or len(str(column[0])) > 5
    return bool(recent and len(steps) >= 5 and np.mean(np.abs(steps - 1) < 0.11) > 0.6)


def parse_dates(column: pl.Series, where: str, options: SpellingOptions, expected: Period | None = None) -> Stamps:
    """One timestamp for each cell."""
    column, date_format, zone = column.alias(""), options.get("date_format"), options.get("timezone")
    if column.has_nulls():
        row = column.is_null().arg_true()[0] + 1
        raise InputError(f"{where}, row {row}: there are values but no date. Add the date or remove the row.")
    if isinstance(column.dtype, pl.Datetime) and column.dtype.time_zone:
        return settle(_stamps(column.dt.replace_time_zone(None)), _stamps(column), where, zone, expected)
    if column.dtype in (pl.Date, pl.Datetime):
        return settle(_stamps(column), None, where, zone, expected)
    if not _has_spelling(column):
        raise InputError(f"{where}: values of type {column.dtype} are not dates. Give dates or timestamps.")
    distinct, rows = factorised(column)
    iso = None if date_format else _as_iso(distinct)
    written, utc = _written(_text(distinct), where, date_format) if iso is None else (_stamps(iso), None)
    return replace(settle(written, utc, where, zone, expected), positions=rows)


def _written(text: pl.Series, where: str, date_format: str | None) -> tuple[Dates, Dates | None]:
    """The clock as it is written, and the instants in UTC if it has a zone."""
    if not date_format and text.str.contains(_EXCEL_DAY).all():
        # A fraction of a day is too coarse for exact seconds.
        seconds = np.round(text.cast(pl.Float64).to_numpy() * 86_400).astype("timedelta64[s]")
        return np.datetime64("1899-12-30", "us") + seconds, None
    if not date_format and text.str.contains(_UNIX_TIME).all():
        counts = text.cast(pl.Float64).to_numpy()
        milliseconds = np.round(counts * 1000.0 ** (1 - (np.log10(counts) - 8) // 3))
        return (utc := milliseconds.astype("datetime64[ms]").astype("datetime64[us]")), utc
    written, has_zone = _stamps(_parse(text.str.replace(_ZONE, "${1}"), where, date_format)), text.str.contains(_ZONE)
    if has_zone.any() and not has_zone.all() and period_of(written) == "intraday":
        raise InputError(f"{where}: {quoted(text.filter(~has_zone)[0])} has no zone, unlike others. Write them alike.")
    return written, written - _zone_offsets(text) if has_zone.any() else None


def _has_spelling(column: pl.Series) -> bool:
    return column.dtype.is_numeric() or isinstance(column.dtype, TEXT_TYPES)


def _text(column: pl.Series) -> pl.Series:
    return column.cast(pl.String).str.strip_chars().str.replace(r"^(\d+)\.0$", "${1}")


def _stamps(column: pl.Series) -> Dates:
    return column.to_numpy().astype("datetime64[us]")


def _zone_offsets(text: pl.Series) -> NDArray[np.timedelta64]:
    hours, minutes = (text.str.extract(_ZONE, group).fill_null("0") for group in (2, 3))
    size = hours.cast(pl.Int64).abs().to_numpy() * 60 + minutes.cast(pl.Int64).to_numpy()
    return np.asarray(np.where(hours.str.starts_with("-").to_numpy(), -size, size), dtype="timedelta64[m]")


def _parse(text: pl.Series, where: str, date_format: str | None) -> pl.Series:
    if date_format:
        formats: tuple[str, ...] = (date_format.removesuffix("%z").strip(),)
    else:
        # pandas writes a week as its first and its last day.
        text = text.str.replace(rf"^({_WEEKDAY}|\d{{4}}-\d\d-\d\d/)", "")
        known = (forms for shape, forms in _SPELLINGS.items() if re.match(shape, text[0]))
        formats = next(known, ("%Y",) if re.fullmatch(_YEAR, text[0]) else ("%Y-%m-%d",))
        if formats == ("%G-W%V-%u",):
            text += "-7"
        if formats == ("%Y-%m",):
            text = text.str.replace(r"[- ]?Q", "Q").str.replace_many(
                {f"Q{quarter}": f"-{3 * quarter:02}" for quarter in range(1, 5)}
            )
    try:
        readings = {form: _read_as(text, form) for form in formats}
    except pl.exceptions.PolarsError as error:
        raise InputError(f"--date-format {quoted(date_format)}: {first_line(error)}. Try one like %d/%m/%Y.") from None
    complete = {form: reading for form, reading in readings.items() if not reading.has_nulls()}
    if not complete:
        cell = text.filter(min(readings.values(), key=pl.Series.null_count).is_null())[0]
        raise InputError(
            f"{where}: {quoted(cell)} can't be read as a date. "
            "Correct or remove that row, or give the spelling with --date-format, such as %d/%m/%y."
        )
    if len(complete) > 1:
        # Almost any day passes for a two-digit year, but then the rows are in no order.
        complete = {form: read for form, read in complete.items() if not form.startswith("%y") or _in_order(read)}
    if len(complete) > 1 and len(text) >= 24:
        # The first days of the months, read the other way, are twelve days of each January and nothing else.
        complete = {form: read for form, read in complete.items() if read.dt.month().n_unique() > 1} or complete
    (form, reading), *others = complete.items()
    for other, rival in others:
        if not reading.equals(rival):
            raise InputError(
                f"{where}: dates such as {quoted(text[-1])} could have the day or the month first. "
                f"Add --date-format {form} or --date-format {other}."
            )
    return _in_the_past(reading, where) if "%y" in form else reading


def _in_order(stamps: pl.Series) -> bool:
    return stamps.is_sorted() or stamps.is_sorted(descending=True)


def _in_the_past(stamps: pl.Series, where: str) -> pl.Series:
    """Returns are history, which settles the century of a two-digit year."""
    ahead = pl.Series(_stamps(stamps) > np.datetime64("today") + np.timedelta64(366, "D"))
    stamps = stamps.dt.offset_by("-100y").zip_with(ahead, stamps)
    if (stamps.dt.year().diff().abs() > 95).any():
        raise InputError(f"{where}: the two-digit years don't say which century they are in. Write years in full.")
    return stamps


def _read_as(text: pl.Series, form: str) -> pl.Series:
    if "%d" not in form and ("%m" in form or "%B" in form or "%b" in form):
        text, form = "1 " + text, f"%d {form}"
    stamps = text.str.to_datetime(form, time_unit="us", strict=False)
    for clock in () if "%H" in form or "%I" in form or "%d" not in form else _CLOCKS:
        if stamps.has_nulls():
            stamps = stamps.fill_null(text.str.to_datetime(form + clock, time_unit="us", strict=False))
    # A two-digit year among full ones would otherwise be in the first century.
    return stamps.set(stamps.dt.year().is_between(1000, 9999).not_().fill_null(False), None)
