"""The user's prices as a frame of their own library, and the same frame with other values in it."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from importlib.util import find_spec
from typing import Any

import numpy as np
import polars as pl

from nullsift.errors import InputError
from nullsift.inputs.cells import is_text, numbers
from nullsift.inputs.columns import date_column, labels_rows, name_columns, with_whole_dates
from nullsift.inputs.dates import parse_dates
from nullsift.inputs.files import as_path
from nullsift.inputs.sources import load
from nullsift.inputs.table import pick, without
from nullsift.options import ReadOptions
from nullsift.panel import Floats, Mask
from nullsift.stats.arrays import Ints


def offered(prices: Any, search: Any, options: ReadOptions) -> Iterator[Any]:
    """Data in memory as it is. A file in each form that a search may expect, that of its own library first."""
    if as_path(prices) is None:
        if not isinstance(prices, pl.DataFrame | pl.LazyFrame | pl.Series | np.ndarray) and not is_pandas(prices):
            raise InputError(
                f"prices: a value of type {type(prices).__name__} can't be replayed. Give a file, a pandas or Polars "
                "frame, or a NumPy array. Several assets go side by side, or in rows with a column of tickers."
            )
        yield prices
        return
    frame, date = _typed(prices, options)
    imported = [getattr(each, "__name__", None) for each in getattr(search, "__globals__", {}).values()]
    if polars_first := "polars" in imported or not find_spec("pandas"):
        yield frame
    if find_spec("pandas"):
        plain = frame.to_pandas()
        yield from [plain.set_index(date), plain] if date is not None else [plain]
    if not polars_first:
        yield frame


def _typed(path: Any, options: ReadOptions) -> tuple[pl.DataFrame, str | None]:
    """A file's cells as dates, numbers and text, oldest first, and the column of dates."""
    table = load(path, options, "prices")
    place, frame = table.place, table.frame if options.get("date_column") else with_whole_dates(table.frame)
    date = date_column(place, frame, options)
    frame = without(frame, [name for name in frame.columns if name != date and labels_rows(frame, name)])
    frame = frame.filter(~pl.all_horizontal(pl.all().is_null()))
    stamps = None if date is None else parse_dates(frame[date], place, options)
    labels = [date, *name_columns(place, without(frame, [date] if date is not None else []), stamps, options)]
    written = [each.name for each in frame if each.dtype == pl.String and each.name not in labels and not is_text(each)]
    if written:
        values, _ = numbers(pick(frame, written), place, lambda row: f"row {row + 1}", options.get("decimal_mark"))
        frame = frame.with_columns(pl.DataFrame(values, written, orient="row", nan_to_null=True))
    if date is None or stamps is None:
        return frame, None
    dates = pl.Series(date or "date", stamps.dates)
    dates = dates.dt.replace_time_zone("UTC") if stamps.zoned else dates
    frame = without(frame, [date]).insert_column(0, dates)
    return frame[np.argsort(stamps.dates, kind="stable")], dates.name


def is_pandas(value: object) -> bool:
    return (pandas := sys.modules.get("pandas")) is not None and isinstance(value, pandas.DataFrame | pandas.Series)


def some_rows(source: Any, kept: Mask) -> Any:
    if isinstance(source, pl.DataFrame | pl.LazyFrame | pl.Series):
        return source.filter(pl.Series(kept))
    return source[kept]


def width_of(source: Any) -> int:
    """Its columns, without any index."""
    if isinstance(source, pl.LazyFrame):
        return len(source.collect_schema())
    return int(source.shape[1]) if len(source.shape) > 1 else 1


def refilled(source: Any, columns: Sequence[int], values: Floats, taken: Mapping[int, Ints]) -> Any:
    """A copy with `values` in some `columns`, by position. Each column in `taken` has its own cells in that order."""
    if isinstance(source, pl.LazyFrame):
        return refilled(source.collect(), columns, values, taken).lazy()
    if isinstance(source, pl.Series):
        return refilled(source.to_frame(), columns, values, taken).to_series()
    if isinstance(source, pl.DataFrame):
        return _polars(source, columns, values, taken)
    if isinstance(source, np.ndarray):
        table = source.astype(np.result_type(source, np.float32)).reshape(len(source), -1)
        table[:, columns] = values
        for column, rows in taken.items():
            table[:, column] = table[rows, column]
        return table.reshape(source.shape)
    if source.ndim == 1:
        return _pandas(source.to_frame(), columns, values, taken).iloc[:, 0].rename(source.name)
    return _pandas(source, columns, values, taken)


def _polars(source: pl.DataFrame, columns: Sequence[int], values: Floats, taken: Mapping[int, Ints]) -> pl.DataFrame:
    cells = source.get_columns()
    for column, filling in zip(columns, values.T, strict=True):
        old = cells[column]
        new = pl.Series(old.name, filling, nan_to_null=old.has_nulls())
        cells[column] = new.cast(pl.Float32) if old.dtype == pl.Float32 else new
    for column, rows in taken.items():
        cells[column] = cells[column].gather(rows)
    return pl.DataFrame(cells)


def _pandas(source: Any, columns: Sequence[int], values: Floats, taken: Mapping[int, Ints]) -> Any:
    """Set by block, since a column at a time is slow."""
    import pandas as pd

    is_single = all(dtype == np.float32 for dtype in source.dtypes.to_numpy()[list(columns)])
    order = np.argsort(columns)
    frame = pd.DataFrame(values[:, order].astype(np.float32 if is_single else np.float64, copy=False), copy=False)
    if others := sorted(set(range(source.shape[1])).difference(columns)):
        frame = pd.concat([frame, source.take(others, axis=1).reset_index(drop=True)], axis=1, ignore_index=True)
        frame = frame.take(np.argsort([*sorted(columns), *others]), axis=1)
    for column, rows in taken.items():
        frame.isetitem(column, source.iloc[rows, column].array)
    frame.index, frame.columns, frame.attrs = source.index.copy(), source.columns.copy(), source.attrs
    return frame
