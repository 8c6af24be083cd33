"""Reading what a search returns, once for each replay."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from nullsift.auditing.frames import is_pandas
from nullsift.errors import InputError
from nullsift.inputs.files import as_path
from nullsift.inputs.reading import read
from nullsift.options import ReadOptions
from nullsift.panel import Calendar, Floats, Sweep


class Outputs:
    """The `real` trials, on the prices' `calendar`. A search that `writes_files` must run alone.

    Where the real output needed no conversion, one that is labelled just like it needs none either.
    """

    def __init__(self, output: Any, calendar: Calendar, reading: ReadOptions) -> None:
        self._calendar, self._reading, self.real = calendar, reading, _read(output, calendar, reading)
        self.writes_files = as_path(output[0] if isinstance(output, list | tuple) else output) is not None
        labels, values = _taken_apart(output)
        is_plain = values is not None and np.array_equal(values, self.real.returns.values, equal_nan=True)
        self._labels = labels if is_plain else None

    def read(self, output: Any) -> Sweep:
        labels, values = _taken_apart(output) if self._labels else ([], None)
        if values is not None and self._labels and _are_equal(labels, self._labels) and _are_returns(values):
            return replace(self.real, returns=replace(self.real.returns, values=values))
        # The real returns have vouched for the kind and the units.
        trials = _read(output, self._calendar, ReadOptions(kind="returns", units="decimal") | self._reading)
        if (period := trials.returns.calendar.period) != self.real.returns.calendar.period:
            raise InputError(f"its periods are {period}, unlike the real ones")
        return trials

    def __getstate__(self) -> dict[str, Any]:
        """Other processes have no use for the real values."""
        empty = replace(self.real.returns, values=np.empty((0, 0)))
        return vars(self) | {"real": replace(self.real, returns=empty, turnover=None)}


def is_empty(output: Any) -> bool:
    return output is None or 0 in getattr(output, "shape", ()) or (isinstance(output, list | dict) and not output)


def _read(output: Any, calendar: Calendar, reading: ReadOptions) -> Sweep:
    """Rows without dates end where the prices do: a warm-up is dropped from the start."""
    trials = read(output, "zero", reading, minimum=1)
    if (panel := trials.returns).calendar.period != "undated":
        if calendar.period == "undated":
            raise InputError("The search returns dates that the prices lack. Give the prices their dates.")
        return trials
    if (rows := len(panel.calendar)) > len(calendar):
        raise InputError(
            f"The search returns {rows:,} rows without dates, for {len(calendar):,} dates of prices. Date them."
        )
    return replace(trials, returns=replace(panel, calendar=replace(calendar, dates=calendar.dates[-rows:])))


def _taken_apart(output: Any) -> tuple[list[Any], Floats | None]:
    """A frame's labels of rows and of columns, and a copy of its floats."""
    if isinstance(output, pl.DataFrame) and pl.Float64 in output.dtypes:
        floats = pl.selectors.by_dtype(pl.Float64)
        labels = [pl.Series(output.columns), pl.Series([output.height]), *output.select(~floats)]
        return labels, output.select(floats).to_numpy(order="fortran", writable=True)
    if is_pandas(output) and output.ndim == 2 and all(dtype == np.float64 for dtype in output.dtypes):
        return [output.columns, output.index], np.array(output.to_numpy(), order="F")
    return [], None


def _are_equal(labels: list[Any], others: list[Any]) -> bool:
    pairs = zip(labels, others, strict=False)
    return len(labels) == len(others) and all(type(one) is type(other) and one.equals(other) for one, other in pairs)


def _are_returns(values: Floats) -> bool:
    """Some are finite, and none is infinite."""
    return bool(np.isfinite([np.fmax.reduce(values, axis=None), np.fmin.reduce(values, axis=None)]).all())
