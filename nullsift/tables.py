"""Rows as a table of plain text."""

from collections.abc import Sequence
from typing import Any

from rich.cells import cell_len

from nullsift.figures import figure

ROWS_SHOWN = 40


def first_rows(columns: Sequence[str], rows: Sequence[dict[str, Any]]) -> str:
    more = f"\nand {figure(len(rows) - ROWS_SHOWN, 'count')} more, which --json lists." if rows[ROWS_SHOWN:] else ""
    return text_table(columns, rows[:ROWS_SHOWN]) + more


def text_table(columns: Sequence[str], rows: Sequence[dict[str, Any]]) -> str:
    lines = [[name.replace("_", " ") for name in columns], *([_cell(row[name]) for name in columns] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)).rstrip()
        for line in lines
    )


def _cell(value: object) -> str:
    """Control characters are spelled out, since in a name or a note they could redraw the terminal."""
    text = figure(value, "count") if isinstance(value, int) else str(value or "–")
    return text if text.isprintable() else repr(text)
