"""A result of QuantConnect LEAN."""

from typing import Any

import numpy as np
import polars as pl

from nullsift.inputs.clocks import ZONES, in_zone, time_of_day
from nullsift.inputs.formats.backtesters import BENCHMARK, LEAN
from nullsift.inputs.table import Stated, Table, setting


def is_lean(result: Any) -> bool:
    return _get(result, "charts") is not None


def read_lean(place: str, result: Any, zone: str | None) -> Table:
    """Equity is sampled at uneven times, so the last sample of each day is taken."""
    series = _get(result, "charts", "strategy equity", "series")
    equity = _points(_get(series, "equity", "values"))
    index = _points(_get(result, "charts", "benchmark", "series", "benchmark", "values") or [])
    daily = _points(_get(series, "return", "values") or _get(series, "daily performance", "values") or [])
    zone = zone or _zone(pl.concat([equity, index, daily])["time"].to_numpy())
    # A sample at midnight closes the day before.
    day = (pl.col("time").dt.replace_time_zone("UTC").dt.convert_time_zone(zone) - pl.duration(seconds=1)).dt.date()
    if not equity.select(((day.dt.weekday() == 7) & (pl.col("level").diff() != 0)).any()).item():
        # LEAN samples a closed market too.
        day = day - pl.duration(days=(day.dt.weekday() - 5).clip(0))

    def by_day(points: pl.DataFrame, name: str) -> pl.DataFrame:
        return points.group_by(day.alias("date"), maintain_order=True).agg(pl.col("level").last().alias(name))

    # The benchmark is zero until it has a price.
    priced = by_day(index.filter(pl.col("level") != 0), BENCHMARK)
    frame = by_day(equity, "equity").join(priced, on="date", how="left", maintain_order="left")
    settings = _get(result, "algorithmconfiguration", "parameters") or {}
    parameters = {"equity": {name: setting(value) for name, value in settings.items()}} if settings else {}
    return Table(place, frame, parameters, maker=LEAN, stated=Stated("equity"))


def _zone(times: np.ndarray) -> str:
    """A result does not name its zone, but it has a sample at each midnight there."""
    return max(ZONES, key=lambda zone: np.count_nonzero(~time_of_day(in_zone(times, zone)).astype(bool)))


def _get(node: Any, *keys: str) -> Any:
    """LEAN changed the case of its keys."""
    for key in keys:
        items = node.items() if isinstance(node, dict) else ()
        node = next((value for name, value in items if name.lower() == key), None)
    return node


def _points(values: Any) -> pl.DataFrame:
    """A point is {x, y}, [time, value], or a candle that ends with its close."""
    pairs = [
        (point["x"], point.get("y", point.get("close"))) if isinstance(point, dict) else (point[0], point[-1])
        for point in values
    ]
    rows = [(int(time) * 10**6, float(level)) for time, level in pairs if level is not None]
    points = pl.DataFrame(rows, {"time": pl.Int64, "level": pl.Float64}, orient="row")
    return points.cast({"time": pl.Datetime("us")}).sort("time", maintain_order=True)
