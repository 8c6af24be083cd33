"""A fund's table of monthly returns, with the years down and the months across."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from nullsift.inputs.cells import is_words, legible
from nullsift.inputs.table import LABELS_WITHIN, Table
from nullsift.messages import listed

# Most languages that are written in Latin letters differ from these in at most three.
_INITIALS = "jfmamjjasond"
_NUMBERED = re.compile(r"m?0?(\d+)(\.0|\s*[月월])?", re.IGNORECASE)
_YEAR = r"^\s*(19|20)\d\d(\.0|[*年\s]*)$"
_WIDEST = 24


def unfolded(table: Table) -> Table:
    """A row for each month, if the table is a factsheet. A column of words names several funds."""
    frame, names = table.frame, table.frame.columns
    if not 13 <= frame.width <= _WIDEST or not frame.height:
        return table
    year = next((name for name in names[:LABELS_WITHIN] if _has_years(frame[name])), None)
    starts = range(names.index(year) + 1, frame.width - 11) if year is not None else ()
    first = next((at for at in starts if _are_months(names[at : at + 12]) or _add_up(frame[:, at : at + 13])), None)
    if year is None or first is None:
        return table
    # A spreadsheet merges the cells of a year that has several rows.
    years = frame[year].alias("").cast(pl.String).str.extract(r"(\d{4})").cast(pl.Int32).forward_fill()
    labels = [name for name in names[:first] if name != year and is_words(frame[name])][:1]
    months = [
        pl.DataFrame({"date": years, "returns": frame[name].cast(pl.String)}).with_columns(
            pl.date("date", month, 1).dt.month_end().alias("date"),
            pl.col("returns").str.strip_chars().replace(["", "-", "–", "—", "NaN"], None),
            *(frame[label].alias("strategy") for label in labels),
        )
        for month, name in enumerate(names[first : first + 12], 1)
    ]
    rest = [name for name in names if name not in (year, *labels, *names[first : first + 12])]
    remarks = [*table.remarks, *([listed(rest)] if rest else [])]
    return replace(table, frame=pl.concat(months).drop_nulls("returns"), remarks=remarks, maker="a factsheet")


def _has_years(column: pl.Series) -> bool:
    if column.dtype != pl.String and not column.dtype.is_numeric():
        return False
    return bool(re.match(_YEAR, str(column[0]))) and column.alias("").cast(pl.String).str.contains(_YEAR).all()


def _are_months(names: Sequence[str]) -> bool:
    if [int(found[1]) for name in names if (found := _NUMBERED.fullmatch(name))] == list(range(1, 13)):
        return True
    initials = [unicodedata.normalize("NFKD", name.lower())[:1] for name in names]
    return sum(map(str.__eq__, initials, _INITIALS)) >= 9


def _add_up(cells: pl.DataFrame) -> bool:
    """Whether a thirteenth column compounds or sums the twelve before it, in percent or not."""
    if cells.width < 13 or cells.height < 2:
        return False
    values = np.nan_to_num(legible(cells, None))
    months, year = values[:, :12], values[:, 12]
    totals = [months.sum(axis=1), *(unit * (np.prod(1 + months / unit, axis=1) - 1) for unit in (1, 100))]
    return any(np.abs(total - year).sum() < 0.02 * np.abs(year).sum() for total in totals)
