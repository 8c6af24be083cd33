"""Parquet and Arrow files. A large Parquet file can be read a few strategies at a time."""

import ast
import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import polars as pl

from nullsift.errors import InputError
from nullsift.inputs.headings import DATE_NAMES, STRATEGY_NAMES, headed, plain
from nullsift.inputs.limits import check_memory
from nullsift.inputs.options import listed_in
from nullsift.inputs.table import TEXT_TYPES, Table, check_headings, from_levels
from nullsift.messages import first_line
from nullsift.options import ReadOptions

T = TypeVar("T")


@contextmanager
def _reading(place: str, form: str) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InputError(f"{place}: can't be read as {form} ({first_line(error)}). Export it again.") from None


def read_arrow(place: str, data: bytes, *, is_stream: bool) -> Table:
    """An Arrow (Feather) file or stream."""
    with _reading(place, "Arrow"):
        return Table(place, pl.read_ipc_stream(data) if is_stream else pl.read_ipc(data))


def read_parquet(path: Path, options: ReadOptions, most_cells: int | None, shared: Collection[str]) -> Iterator[Table]:
    """The whole file, or parts of about `most_cells` that each have the dates and the `shared` series."""
    place = str(path)
    with _reading(place, "Parquet"):
        scan = pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False)
        schema, rows = scan.collect_schema(), scan.select(pl.len()).collect().item()
        # Splitting costs a pass over the file's index for each part, so it is kept for files well past the size.
        count = 1 if most_cells is None or rows * len(schema) <= 2 * most_cells else rows * len(schema) // most_cells
        parts = [scan] if count == 1 else _split(scan, schema, count, options, shared)
        check_memory(place, 8 * rows * len(schema) // len(parts))
        for part in parts:
            yield _with_levels(path, part.collect())


def _split(
    scan: pl.LazyFrame, schema: pl.Schema, count: int, options: ReadOptions, shared: Collection[str]
) -> list[pl.LazyFrame]:
    names = schema.names()
    texts = [name for name, dtype in schema.items() if isinstance(dtype, TEXT_TYPES)]
    named = [name for name in listed_in(options, "strategy_column") if name in schema]
    if naming := named or headed(texts, STRATEGY_NAMES):
        column = pl.nth(names.index(naming[0])).cast(pl.String)
        labels = scan.select(column.unique(maintain_order=True)).collect(engine="streaming").to_series().to_list()
        common = [label for label in labels if label in shared]
        groups = _groups([label for label in labels if label not in shared], count)
        return [scan.filter(column.is_in(group + common, nulls_equal=True)) for group in groups]
    series = [
        position
        for position, (name, dtype) in enumerate(schema.items())
        if dtype.is_float() and name not in shared and plain(name) not in DATE_NAMES
    ]
    # A few columns of numbers are a long table, or a backtester's fields. Turnover stays beside its returns.
    if len(series) < 100 or options.get("value_column") or any(name.endswith("turnover") for name in names):
        return [scan]
    rest = set(range(len(names))).difference(series)
    return [scan.select(pl.nth(sorted(rest.union(group)))) for group in _groups(series, count)]


def _groups(items: list[T], count: int) -> list[list[T]]:
    size = max(1, -(-len(items) // count))
    return [items[start : start + size] for start in range(0, len(items), size)] or [[]]


def _with_levels(path: Path, frame: pl.DataFrame) -> Table:
    """pandas writes the labels of a MultiIndex as the text of tuples."""
    place = str(path)
    tuples = [name for name in frame.columns if name.startswith("(") and name.endswith(")")]
    if not tuples:
        return Table(place, frame)
    try:
        levels = json.loads(pl.read_parquet_metadata(path)["pandas"])["column_indexes"]
        names, parameters = from_levels([level["name"] for level in levels], list(map(ast.literal_eval, tuples)))
    except (KeyError, TypeError, ValueError, SyntaxError):
        return Table(place, frame)
    renamed = dict(zip(tuples, names, strict=True))
    headings = [renamed.get(name, name) for name in frame.columns]
    check_headings(place, headings)
    frame.columns = headings
    return Table(place, frame, parameters)
