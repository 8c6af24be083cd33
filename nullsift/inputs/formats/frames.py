"""Data in memory as a table of cells."""

import sys
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from nullsift.errors import InputError
from nullsift.inputs.table import Stated, Table, check_headings, from_levels, setting
from nullsift.parameters import Parameters


def from_memory(source: object, role: str) -> Table:
    """The cells of a frame, a series, an array or a backtester's result. `role` is what messages call it."""
    for parent in type(source).__mro__:
        if read_result := _RESULTS.get((parent.__module__.partition(".")[0], parent.__name__)):
            return read_result(source, role)
    # Whoever holds a pandas object has already imported pandas.
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(source, pandas.Series):
        name = "_".join(map(str, source.name)) if isinstance(source.name, tuple) else source.name
        source = source.to_frame("strategy" if name is None else name)
    if pandas and isinstance(source, pandas.DataFrame):
        return _from_pandas(source, role)
    return Table(role, _frame(source, role))


def _vectorbt(portfolio: Any, role: str) -> Table:
    return replace(from_memory(portfolio.returns(), role), maker="vectorbt", stated=Stated("returns"))


def _backtesting(stats: Any, role: str) -> Table:
    strategy, returns = stats["_strategy"], stats["_equity_curve"]["Equity"].pct_change().iloc[1:]
    parameters = {str(strategy): {name: setting(value) for name, value in strategy._params.items()}}
    frame = from_memory(returns.rename(str(strategy)), role).frame
    return Table(role, frame, parameters, maker="backtesting.py", stated=Stated("returns", run=True))


def _bt(result: Any, role: str) -> Table:
    """Each backtest's own prices: the result's table keeps only the dates that they all share."""
    backtests = result.backtests.values() if hasattr(result, "backtests") else [result]
    returns = {each.name: each.strategy.prices.pct_change().iloc[1:] for each in backtests}
    frame = from_memory(sys.modules["pandas"].DataFrame(returns), role).frame
    return Table(role, frame, maker="bt", stated=Stated("returns", run=True))


# By package and class, so that none of them has to be installed.
_RESULTS = {
    ("vectorbt", "Portfolio"): _vectorbt,
    ("backtesting", "_Stats"): _backtesting,
    ("bt", "Result"): _bt,
    ("bt", "Backtest"): _bt,
}


def _frame(source: object, role: str) -> pl.DataFrame:
    if isinstance(source, pl.LazyFrame):
        return source.collect()
    if isinstance(source, pl.DataFrame):
        return source
    if isinstance(source, pl.Series):
        return source.to_frame(source.name or "strategy")
    if isinstance(source, np.ndarray):
        return _from_numpy(source, role)
    if hasattr(source, "__arrow_c_stream__"):
        return pl.DataFrame(source)
    raise InputError(
        f"{role}: a value of type {type(source).__name__} can't be read. "
        "Give a path, a Polars or pandas frame, a NumPy array, or a result of vectorbt, backtesting.py or bt."
    )


def _from_numpy(array: Any, role: str) -> pl.DataFrame:
    if array.ndim not in (1, 2) or array.dtype.kind not in "fiu" or not array.size:
        raise InputError(
            f"{role}: the array has shape {array.shape} and type {array.dtype}. "
            "Give numbers, with a row for each period and a column for each strategy."
        )
    values = np.ma.filled(array.astype(np.float64, order="F", copy=False), np.nan).reshape(len(array), -1)
    return pl.DataFrame(values, [f"strategy_{column}" for column in range(values.shape[1])], orient="row")


def _from_pandas(frame: Any, role: str) -> Table:
    names = [str(name) for name in frame.columns]
    parameters: Parameters = {}
    if frame.columns.nlevels > 1:
        names, parameters = from_levels(frame.columns.names, list(frame.columns))
    elif frame.columns.name and frame.columns.dtype.kind in "if":
        names, parameters = from_levels([frame.columns.name], [(name,) for name in frame.columns])
    levels = [level for level in frame.index.names if level is None or str(level) not in names]
    unnamed = iter(["", "name"])
    headings = [next(unnamed, "") if level is None else str(level) for level in levels]
    check_headings(role, headings + names)
    kept = [position for position, level in enumerate(frame.index.names) if level in levels]
    columns = [frame.index.get_level_values(position).to_series() for position in kept]
    cells = list(map(_from_pandas_column, columns))
    # pandas is slow to hand over its columns one by one.
    if all(dtype == np.float64 for dtype in frame.dtypes):
        cells += [pl.Series(values) for values in np.ascontiguousarray(frame.to_numpy().T)]
    else:
        cells += [_from_pandas_column(column) for _, column in frame.items()]
    return Table(role, pl.DataFrame(dict(zip(headings + names, cells, strict=True))), parameters)


def _from_pandas_column(column: Any) -> pl.Series:
    if column.dtype == np.float64:
        return pl.Series(column.to_numpy())
    if column.dtype.name.startswith("period"):
        column = column.dt.end_time.dt.floor("s")
    return pl.Series(column.astype("string") if column.dtype == object else column)
