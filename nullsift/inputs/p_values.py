"""A file of p-values: a bare list, or a CSV table with a column of them."""

from pathlib import Path

import polars as pl

from nullsift.errors import InputError
from nullsift.inputs.formats.text import in_utf8
from nullsift.inputs.headings import plain
from nullsift.inputs.table import MISSING, check_headings
from nullsift.messages import first_line, listed, quoted

P_NAMES = ("p", "pvalue", "pvalues", "pval", "pvals", "rawp", "praw")


def read_p_values(path: Path, column: str | None) -> tuple[pl.DataFrame, str]:
    """The file's cells as text, but for the p-values, and the name of their column. A missing one is null."""
    try:
        cells = pl.read_csv(
            in_utf8(str(path), path.read_bytes(), None)[:].strip(), has_header=False, infer_schema=False
        )
    except (OSError, pl.exceptions.PolarsError) as error:
        raise InputError(
            f"{path}: can't be read ({first_line(error)}). Give one p-value a line, or a CSV table."
        ) from None
    top = [(cell or "").strip() for cell in cells.row(0)]
    if top == ["0"]:
        raise InputError(f"{path}, row 1: 0 may be a p-value or pandas' heading. Write 0.0, or the heading p.")
    headed = _is_heading(top)
    names = [name or f"column_{i + 1}" for i, name in enumerate(top if headed else [""] * len(top))]
    if not headed and len(top) == 1:
        names = ["p"]
    check_headings(str(path), names)
    table = cells.slice(headed).rename(dict(zip(cells.columns, names, strict=True)))
    if table.is_empty():
        raise InputError(f"{path}: there are no p-values under the heading {quoted(top[-1])}. Give one a line.")
    name = _choose(path, table, column)
    text = table[name].str.strip_chars()
    p = _numbers(text).fill_nan(None)
    wrong = (text.is_not_null() & ~text.is_in(MISSING) & ~p.is_between(0, 1).fill_null(False)).arg_true()
    if len(wrong):
        raise InputError(
            f"{path}, row {wrong[0] + 1 + headed}: {quoted(text[wrong[0]])} is not a p-value. "
            "Give a number from 0 to 1, or leave it empty if there was no test."
        )
    return table.with_columns(p), name


def _is_heading(row: list[str]) -> bool:
    """It names the p-values, starts with an index's empty heading, or holds only words."""
    if any(map(_names_p, row)) or (len(row) > 1 and not row[0]):
        return True
    words = all(cell not in MISSING and any(map(str.isalpha, cell)) for cell in row)
    return words and not _numbers(pl.Series(row)).count()


def _names_p(heading: str) -> bool:
    return plain(heading) in P_NAMES


def _numbers(text: pl.Series) -> pl.Series:
    return text.str.strip_chars().cast(pl.Float64, strict=False)


def _choose(path: Path, table: pl.DataFrame, asked: str | None) -> str:
    """The column asked for, or the only one that is named as p-values are, or the only one with numbers."""
    if asked is not None:
        found = [name for name in table.columns if name == asked]
    else:
        named = list(filter(_names_p, table.columns))
        numeric = [name for name in table.columns if _numbers(table[name]).count()]
        found = named or (numeric if table.width > 1 else table.columns)
    if len(found) != 1:
        raise InputError(
            f"{path}: can't tell which column holds the p-values. Name one with --column: "
            f"{listed(table.columns)}. Columns are separated by commas, and decimals by a point."
        )
    return found[0]
