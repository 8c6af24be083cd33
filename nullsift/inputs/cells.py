"""Columns of cells as a matrix of numbers, however the numbers are written."""

import re
from collections.abc import Callable

import numpy as np
import polars as pl
from numpy.typing import NDArray

from nullsift.errors import InputError
from nullsift.inputs.table import MISSING, TEXT_TYPES, pick
from nullsift.messages import quoted
from nullsift.options import DecimalMark
from nullsift.panel import Floats

# Each matches a number that can only have this decimal mark: the other reading would not be groups of three.
_SETTLES = {
    "point": r"\.(\d{1,2}|\d{4,})([eE]|$)|^[-+]?(0|\d{4,})?\.\d|\.\d+[eE]|,\d{3}[.,]",
    "comma": r",(\d{1,2}|\d{4,})([eE]|$)|^[-+]?(0|\d{4,})?,\d|,\d+[eE]|\.\d{3}[.,]",
}
_USUAL = re.compile(r"\s*[-(]?\d+([.,]\d+)?%?\)?\s*")
_GROUPED = {"point": r"^[-+]?[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.|$)", "comma": r"^[-+]?[1-9]\d{0,2}(\.\d{3})+(,|$)"}


def is_text(column: pl.Series) -> bool:
    """Whether a column's first cell that is filled in holds something other than a number."""
    if not isinstance(column.dtype, TEXT_TYPES):
        return False
    row = column.alias("").is_not_null().arg_max() if column.has_nulls() else 0
    # Asked of many thousand columns, so the usual answer comes without a query.
    if column.is_empty() or _USUAL.fullmatch(cell := column[row or 0] or "0"):
        return False
    if cell[0].isalpha() and cell[0] not in "iInN":
        return True
    bare = _bare(_stripped(column.slice(row or 0, 1)).drop_nulls())
    return bool((_marked(bare, "point").is_null() & _marked(bare, "comma").is_null()).any())


def is_words(column: pl.Series) -> bool:
    """Whether a column has only remarks: nothing that is a number, was meant for one, or is a formula's error."""
    if not is_text(column):
        return False
    return not _stripped(column).str.contains(r"(?i)^[^\p{L}]*\d|^#|^[-+]?inf").any()


def numbers(
    frame: pl.DataFrame, place: str, row_label: Callable[[int], str], mark: DecimalMark | None
) -> tuple[Floats, NDArray[np.bool_]]:
    """The frame's values in Fortran order, with NaN for an empty cell, and which columns had percent signs.

    Those columns come as decimals. A cell that is not a number is refused.
    """
    names, signed = frame.columns, np.zeros(frame.width, dtype=bool)
    texts, others = [], []
    for position, dtype in enumerate(frame.dtypes):
        if isinstance(dtype, TEXT_TYPES):
            texts.append(position)
        elif dtype == pl.Float64 or dtype.is_numeric() or dtype == pl.Null:
            others.append(position)
        else:
            where = f"{place}, column {quoted(names[position])}"
            raise InputError(f"{where}: the values are of type {dtype}, not numbers. {_leave_out(names[position])}")
    if not texts:
        return _matrix(frame), signed
    values = np.empty(frame.shape, order="F")
    if others:
        values[:, others] = _matrix(pick(frame, [names[position] for position in others]))

    def refuse(bad: pl.Series, complaint: str) -> None:
        if bad.any():
            column, row = divmod(bad.arg_true()[0], frame.height)
            name = names[texts[column]]
            raise InputError(
                f"{place}, column {quoted(name)}, {row_label(row)}: {quoted(frame[name][row])} "
                + complaint.format(leave_out=_leave_out(name))
            )

    # One long series, since a call for each of many thousand columns is slow.
    cells = pl.concat([frame.to_series(position).cast(pl.String) for position in texts], rechunk=True)
    parsed, percent = _parse(_stripped(cells), mark, refuse)
    given = parsed.to_numpy().reshape(len(texts), -1)
    percents = percent.to_numpy().reshape(len(texts), -1)
    signed[texts] = percents.any(axis=1)
    if signed.any():
        bare = signed[texts, None] & ~percents & (np.abs(given) > 0)
        refuse(pl.Series(bare.ravel()), "has no percent sign, unlike others in its column. Write them all alike.")
        given = np.where(percents, given / 100, given)
    values[:, texts] = given.T
    return values, signed


def decimal_mark(frame: pl.DataFrame) -> DecimalMark | None:
    """That of the cells of text, if they settle it."""
    texts = [column.cast(pl.String) for column in frame if isinstance(column.dtype, TEXT_TYPES)]
    return _settled(_bare(_stripped(pl.concat(texts)))) if texts else None


def _settled(bare: pl.Series) -> DecimalMark | None:
    if not bare.str.contains(".", literal=True).any() and bare.str.starts_with("0,").any():
        return "comma"
    points, commas = (bare.str.contains(_SETTLES[each]).sum() for each in ("point", "comma"))
    return "comma" if commas > points else "point" if points else None


def legible(frame: pl.DataFrame, mark: DecimalMark | None) -> Floats:
    """The values of the cells that are numbers, and NaN for any other."""
    if all(dtype.is_numeric() for dtype in frame.dtypes):
        return _matrix(frame)
    blank = pl.repeat(None, frame.height, dtype=pl.String, eager=True)
    cells = [
        each.cast(pl.String) if each.dtype.is_numeric() or isinstance(each.dtype, TEXT_TYPES) else blank
        for each in frame
    ]
    return _parse(_stripped(pl.concat(cells)), mark, lambda *_: None)[0].to_numpy().reshape(frame.width, -1).T


def _matrix(frame: pl.DataFrame) -> Floats:
    if any(dtype != pl.Float64 for dtype in frame.dtypes):
        frame = frame.cast(pl.Float64)
    return frame.to_numpy(order="fortran", writable=True)


def _leave_out(name: str) -> str:
    return f"If the column is not a strategy, add --ignore {quoted(name)}."


def _stripped(column: pl.Series) -> pl.Series:
    # Polars would read a name such as "^a$" as a pattern.
    text = column.alias("").cast(pl.String).str.strip_chars()
    return text.set(text.is_in(MISSING).fill_null(False), None)


def _parse(
    text: pl.Series, mark: DecimalMark | None, refuse: Callable[[pl.Series, str], None]
) -> tuple[pl.Series, pl.Series]:
    """The numbers as written, and which had a percent sign."""
    percent = text.str.contains("%", literal=True).fill_null(False)
    values = text.cast(pl.Float64, strict=False)
    if values.null_count() == text.null_count() and mark != "comma":
        return values, percent
    bare = _bare(text)
    if (mark := mark or _settled(bare)) is None:
        mark = "point"
        refuse(
            bare.str.contains(r"^[-+]?\d+,\d{3}$"),
            "could have a decimal comma or a thousands separator. Add --decimal-mark comma or point.",
        )
    values = _marked(bare, mark)
    if (unread := values.is_null() & text.is_not_null()).any():
        other = _marked(bare, "point" if mark == "comma" else "comma").is_not_null()
        refuse(unread & other, f"does not have a decimal {mark}, as the table's other numbers do. Write them alike.")
    refuse(
        unread,
        "is not a number. Correct the cell, or leave it empty if there was no observation. {leave_out}",
    )
    return values, percent


def _bare(text: pl.Series) -> pl.Series:
    """Numbers without their dress: currency and percent signs, spaced thousands, and an accountant's brackets."""
    if not text.str.contains(r"[^-+\d.,eE]").any():
        return text
    text = text.str.replace("−", "-", literal=True).str.replace(r"\s*%(\)?)$", "${1}")
    if not text.str.contains(r"[^-+\d.,eE]").any():
        return text
    text = text.str.replace(r"\s*[$€£¥]\s*", "").str.replace_all(r"[\s'’](\d{3})", "${1}")
    return text.str.replace(r"^\(\s*([\d.,][^()]*?)\s*\)$", "-${1}")


def _marked(bare: pl.Series, mark: DecimalMark) -> pl.Series:
    """The numbers that can be read with this decimal mark, and null for the rest."""
    group = "," if mark == "point" else "."
    has_groups = bare.str.contains(group, literal=True)
    if has_groups.any():
        bare = bare.set((has_groups & ~bare.str.contains(_GROUPED[mark])).fill_null(False), None)
        bare = bare.str.replace_all(group, "", literal=True)
    return (bare if mark == "point" else bare.str.replace(",", ".", literal=True)).cast(pl.Float64, strict=False)
