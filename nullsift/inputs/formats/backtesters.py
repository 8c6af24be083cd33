"""Backtesters' own output and price files, cut down to the series that are strategies."""

import json
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from nullsift.errors import InputError
from nullsift.inputs.columns import ROW_LABELS, headed
from nullsift.inputs.options import listed_in
from nullsift.inputs.table import DATE_NAMES, STRATEGY_NAMES, Table, pick, plain, setting
from nullsift.messages import first_line
from nullsift.options import ReadOptions

_DAY = 86_400
# What a backtester's own benchmark is called. It is a series only if --benchmark names it.
BENCHMARK = "benchmark"


def recognise(table: Table, options: ReadOptions, wanted: Collection[str]) -> Table:
    """One strategy, if the columns are those of zipline, of backtesting.py or of a price history."""
    frame = table.frame
    if table.maker == "QuantConnect LEAN" and BENCHMARK not in wanted:
        return replace(table, frame=frame.drop(BENCHMARK, strict=False))
    if frame.width > 200 or options.get("value_column") or set(listed_in(options, "columns")) & set(frame.columns):
        return table
    names = {plain(name): name for name in frame.columns}
    dates = [
        name
        for name in frame.columns
        if plain(name) in (*DATE_NAMES, *ROW_LABELS) or name == options.get("date_column")
    ]

    def keep(series: str, **known: Any) -> Table:
        named = [
            name
            for name in frame.columns
            if name in wanted or name in listed_in(options, "ignore") or plain(name) == "turnover"
        ]
        return replace(table, frame=pick(frame, list(dict.fromkeys([*dates, series, *named]))), **known)

    if {"returns", "portfoliovalue", "algorithmperiodreturn"} <= names.keys():
        dates = dates or [names[name] for name in ("periodclose",) if name in names]
        if "benchmarkperiodreturn" in names:
            growth = 1 + frame[names["benchmarkperiodreturn"]].cast(pl.Float64, strict=False)
            returns = growth / growth.shift(fill_value=1.0) - 1
            frame = frame.with_columns(returns.alias(BENCHMARK), returns.alias(names["benchmarkperiodreturn"]))
        return keep(names["returns"], maker="zipline", kind="returns")
    if {"equity", "drawdownpct"} <= names.keys():
        return keep(names["equity"], maker="backtesting.py", kind="equity")
    # yfinance adds the ticker to each heading.
    fields = {plain(name.rpartition("_")[0]): name for name in table.parameters}
    fields = fields if len(fields) == len(table.parameters) > 0 else names
    if {"open", "high", "low", "close"} <= fields.keys():
        tickers = headed(frame.columns, STRATEGY_NAMES)
        if not tickers or frame[tickers[0]].n_unique() == 1:
            close = fields.get("adjclose", fields["close"])
            return keep(close, maker=f"prices in {close}", parameters={})
    return table


def read_json(place: str, data: bytes) -> Table:
    """A result of QuantConnect LEAN or of freqtrade."""
    try:
        result = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{place}: can't be read as JSON ({first_line(error)}). Export it again.") from None
    try:
        if _get(result, "charts") is not None:
            return _lean(place, result)
        if isinstance(_get(result, "strategy"), dict):
            return _freqtrade(place, result["strategy"])
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, pl.exceptions.PolarsError) as error:
        raise InputError(
            f"{place}: the backtest's equity or daily profits are missing or damaged ({first_line(error)}). "
            "Give the full result of a finished backtest."
        ) from None
    raise InputError(f"{place}: this JSON is not a result of QuantConnect LEAN or freqtrade. Save the returns as CSV.")


def _get(node: Any, *keys: str) -> Any:
    """LEAN changed the case of its keys."""
    for key in keys:
        node = (
            next((value for name, value in node.items() if name.lower() == key), None)
            if isinstance(node, dict)
            else None
        )
    return node


def _lean(place: str, result: Any) -> Table:
    """Equity is sampled at uneven times, so the last sample of each day is taken."""
    equity = _points(_get(result, "charts", "strategy equity", "series", "equity", "values"))
    # A backtest starts at its local midnight, and a sample at midnight closes the day before.
    midnight = equity["time"][0]
    day = (round(midnight / _DAY) + (pl.col("time") - midnight - 1) // _DAY).cast(pl.Date).alias("date")

    sundays = equity.select(((day.dt.weekday() == 7) & (pl.col("level").diff() != 0)).any()).item()
    if not sundays:
        # LEAN samples a closed market too.
        day = day - pl.duration(days=(day.dt.weekday() - 5).clip(0))

    def daily(points: pl.DataFrame, name: str) -> pl.DataFrame:
        return points.group_by(day, maintain_order=True).agg(pl.col("level").last().alias(name))

    frame = daily(equity, "equity")
    if index := _get(result, "charts", "benchmark", "series", "benchmark", "values"):
        frame = frame.join(daily(_points(index), BENCHMARK), on="date", how="left", maintain_order="left")
    settings = _get(result, "algorithmconfiguration", "parameters") or {}
    parameters = {"equity": {name: setting(value) for name, value in settings.items()}} if settings else {}
    return Table(place, frame, parameters, maker="QuantConnect LEAN", kind="equity")


def _points(values: Any) -> pl.DataFrame:
    """A point is {x, y}, [time, value], or a candle that ends with its close."""
    pairs = [
        (point["x"], point.get("y", point.get("close"))) if isinstance(point, dict) else (point[0], point[-1])
        for point in values
    ]
    rows = [(int(time), float(level)) for time, level in pairs if level is not None]
    return pl.DataFrame(rows, {"time": pl.Int64, "level": pl.Float64}, orient="row").sort("time", maintain_order=True)


def _freqtrade(place: str, strategies: dict[str, Any]) -> Table:
    """Each day's closed profit over the balance before it. A day without a closed trade is a return of zero."""
    frames = []
    for name, result in strategies.items():
        closed = np.array([day for day, _ in result["daily_profit"]], dtype="datetime64[D]")
        ends = np.array([result[key][:10] for key in ("backtest_start", "backtest_end")], dtype="datetime64[D]")
        days = np.arange(min([*ends, *closed]), max([*ends, *closed]) + 1)
        profits = np.bincount(days.searchsorted(closed), [profit for _, profit in result["daily_profit"]], len(days))
        before = result["starting_balance"] + np.cumsum(profits) - profits
        if (before <= 0).any():
            raise ValueError("the balance is not positive")
        frames.append(pl.DataFrame({"date": days, "strategy": name, "return": profits / before}))
    return Table(place, pl.concat(frames), maker="freqtrade", kind="returns")
