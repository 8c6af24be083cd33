"""The array types of this package, and the checks on what callers pass."""

from dataclasses import fields, replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nullsift.errors import InputError, require

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]
Record = TypeVar("Record", bound=Any)
# The columns of the bootstrap's maxima, which have a row for each replication.
LOWER, CONSISTENT, UPPER, REALITY_CHECK = range(4)
CELLS_PER_COPY = 1 << 15


def as_series(x: ArrayLike, name: str = "x") -> Floats:
    """Periods × strategies, or one series, as a contiguous row for each strategy."""
    values = np.asarray(x, dtype=np.float64)
    if values.ndim not in (1, 2) or values.size == 0:
        raise InputError(f"{name} has shape {values.shape}. It must be periods × strategies, and not empty.")
    if np.isinf(values).any():
        raise InputError(f"{name} holds an infinity. Use NaN for a period with no observation.")
    rows = np.atleast_2d(values.T)
    if rows.flags.c_contiguous and rows.flags.writeable:
        return rows
    # A copy of the whole would leave the cache at every value.
    series = np.empty(rows.shape)
    for start in range(0, rows.shape[1], step := max(CELLS_PER_COPY // len(rows), 32)):
        series[:, start : start + step] = rows[:, start : start + step]
    return series


def take(record: Record, rows: Ints | Mask | slice | int) -> Record:
    """Some strategies of a dataclass whose every field is an array with a row for each strategy."""
    taken: Record = replace(record, **{f.name: getattr(record, f.name)[rows] for f in fields(record)})
    return taken


def stack(records: list[Record]) -> Record:
    """The inverse of `take`: such dataclasses, end to end."""
    joined = {f.name: np.concatenate([getattr(r, f.name) for r in records]) for f in fields(records[0])}
    stacked: Record = replace(records[0], **joined)
    return stacked


def one_series(x: ArrayLike, name: str, length: int | None = None) -> Floats:
    """A copy, which may be empty or hold NaN."""
    values = np.array(x, dtype=np.float64)
    require(values.ndim == 1 and length in (None, len(values)), f"{name}'s shape", values.shape, "that of one series")
    require(not np.isinf(values).any(), name, "infinite", "finite or NaN")
    return values


def observed_deviation(series: Floats) -> float:
    """Of the values that are not NaN, or 0 if there are none."""
    seen = series[~np.isnan(series)]
    return float(seen.std()) if len(seen) else 0.0
