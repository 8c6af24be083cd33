"""A workbook's sheet. It is rewritten as CSV, so that one set of rules finds the table in both."""

import io
import re
from dataclasses import replace

import fastexcel
import polars as pl

from nullsift.errors import InputError
from nullsift.inputs.formats.delimited import read_delimited
from nullsift.inputs.table import Table
from nullsift.messages import first_line, listed, offer, quoted
from nullsift.options import ReadOptions

# A percent sign that is quoted or escaped only decorates the number.
_DECORATION = re.compile(r'"[^"]*"|\\.')
_ROWS_OF_FORMATS = 100


def read_workbook(place: str, data: bytes, options: ReadOptions) -> Table:
    """The named sheet, or the first visible one that holds a table."""
    sheet = options.get("sheet")
    try:
        book = fastexcel.read_excel(data)
        if sheet is not None and sheet not in book.sheet_names:
            raise InputError(f"{place}: there is no sheet {quoted(sheet)}. {offer(sheet, book.sheet_names)}")
        name, cells = _first_table(book, book.sheet_names if sheet is None else [sheet], place)
    except fastexcel.FastExcelError as error:
        raise InputError(f"{place}: can't be read as a workbook ({first_line(error)}). Save it as xlsx.") from None
    others = [other for other in book.sheet_names if other != name]
    where = f"{place}, sheet {quoted(name)}" if others else place
    if options.get("units") == "percent":
        cells = _with_percent_signs(where, data, name, cells)
    table = read_delimited(where, cells.write_csv(include_header=False).encode(), None, ",")
    if others and sheet is None:
        return replace(table, remarks=[*table.remarks, f"the sheets {listed(others)} (choose with --sheet)"])
    return table


def _first_table(book: fastexcel.ExcelReader, names: list[str], place: str) -> tuple[str, pl.DataFrame]:
    """A sheet's name, and its cells under their columns' numbers. A cover sheet has hardly any numbers."""
    sheets = {name: book.load_sheet(name, header_row=None, skip_rows=0, dtypes="float") for name in names}
    numbers = {
        name: sheet.to_polars() for name, sheet in sheets.items() if sheet.visible == "visible" or len(names) == 1
    }
    counts = {name: sum(column.count() for column in frame) for name, frame in numbers.items()}
    enough = min(24, max(counts.values(), default=0))
    for name, count in counts.items():
        text = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") if count >= enough else None
        if text is not None and text.width:
            return name, pl.DataFrame(
                [
                    _exact(shown, values).alias(str(column.absolute_index))
                    for shown, values, column in zip(
                        _with_errors(text), numbers[name], text.selected_columns, strict=True
                    )
                ]
            )
    raise InputError(f"{place}: there are no rows of data. Give a sheet with a row for each period.")


def _with_percent_signs(place: str, data: bytes, sheet: str, cells: pl.DataFrame) -> pl.DataFrame:
    """A cell that shows 1.2% holds 0.012. With its sign, it is not divided by 100 again."""
    import openpyxl

    values = cells.cast(pl.Float64, strict=False)
    if b"xl/workbook.xml" not in data:
        moves = pl.concat(values.get_columns()).abs()
        if moves.filter(moves > 0).lt(0.05).mean() > 0.5:  # type: ignore[operator]
            raise InputError(
                f"{place}: most values are below 0.05, as cells formatted as percentages are. Leave out --units "
                "percent, or save the workbook as xlsx, whose formats can be read."
            )
        return cells
    last = max(column.is_not_null().arg_max() or 0 for column in values) + _ROWS_OF_FORMATS
    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    firsts: dict[str, int] = {}
    for row in book[sheet].iter_rows(max_row=last):
        for cell in row:
            if isinstance(cell.value, int | float) and "%" in _DECORATION.sub("", cell.number_format):
                firsts.setdefault(str(cell.column - 1), cell.row - 1)
    return cells.with_columns(
        pl.when(values[name].is_not_null(), pl.int_range(pl.len()) >= first)
        .then((100 * values[name]).cast(pl.String) + "%")
        .otherwise(name)
        .alias(name)
        for name, first in firsts.items()
    )


def _with_errors(sheet: fastexcel.ExcelSheet) -> list[pl.Series]:
    """A formula's error would come as an empty cell. Only #N/A means that there was no observation."""
    cells, faults = sheet.to_arrow_with_errors()
    columns = pl.DataFrame(cells).get_columns()
    rows: dict[int, list[int]] = {}
    for fault in faults.errors if faults else ():
        if "Error(" in fault.detail and "Error(NA)" not in fault.detail:
            row, column = fault.offset_position
            rows.setdefault(column, []).append(row)
    return [column.scatter(rows[at], "#ERROR!") if at in rows else column for at, column in enumerate(columns)]


def _exact(text: pl.Series, numbers: pl.Series) -> pl.Series:
    """Read as text, a fraction is rounded; read as a number, a date or a name is lost."""
    shown = text.cast(pl.Float64, strict=False)
    rounded = (shown.is_not_null() & (shown != numbers)).fill_null(False)
    return numbers.cast(pl.String).zip_with(rounded, text)
