"""Backtesters' own tables, cut down to the one series that is the strategy."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from nullsift.errors import InputError
from nullsift.inputs.cells import legible, numbers
from nullsift.inputs.columns import date_column
from nullsift.inputs.dates import parse_dates
from nullsift.inputs.headings import plain
from nullsift.inputs.options import listed_in
from nullsift.inputs.table import Stated, Table, pick
from nullsift.messages import quoted
from nullsift.options import ReadOptions
from nullsift.panel import Dates

# What a backtester's own benchmark may be called. It is a series only if --benchmark names it.
BENCHMARK = "benchmark"
LEAN = "QuantConnect LEAN"
_WIDEST = 200


@dataclass(frozen=True)
class Output:
    """A backtester's table as it is read: its `names` by their plain spelling, and its column of dates."""

    place: str
    frame: pl.DataFrame
    names: dict[str, str]
    date: str | None
    options: ReadOptions

    def values(self, heading: str) -> pl.Series:
        name, mark = self.names[heading], self.options.get("decimal_mark")
        return pl.Series(
            name, numbers(pick(self.frame, [name]), self.place, lambda row: f"row {row + 1}", mark)[0][:, 0]
        )

    def dates(self, name: str) -> Dates:
        options = self.options | {"timezone": self.options.get("timezone") or "UTC"}
        return parse_dates(self.frame[name], f"{self.place}, column {quoted(name)}", options, "daily").dates


def _zipline(output: Output) -> pl.DataFrame:
    """A session that never closes is stamped with the next midnight. The benchmark is a running total."""
    frame, names = output.frame, output.names
    if output.date is not None and {"periodopen", "periodclose"} <= names.keys():
        opening, closing = (output.dates(names[each]) for each in ("periodopen", "periodclose"))
        frame = frame.with_columns(pl.Series(output.date, opening + (closing - opening) / 2))
    if "benchmarkperiodreturn" in names:
        order = np.arange(frame.height) if output.date is None else np.argsort(output.dates(output.date))
        growth = 1 + (totals := output.values("benchmarkperiodreturn")).gather(order)
        frame = frame.with_columns((growth / growth.shift(fill_value=1) - 1).gather(order.argsort()).alias(totals.name))
    return frame


def _qlib(output: Output) -> pl.DataFrame:
    """Its return is before its cost."""
    return output.frame.with_columns(output.values("return") - output.values("cost"))


def _metatrader(output: Output) -> pl.DataFrame:
    """The tester samples at uneven times, and often twice in a minute, so each day's last row is taken."""
    if output.date is None:
        return output.frame
    times = output.dates(output.date)
    rows = np.arange(len(times))[:: -1 if times[0] > times[-1] else 1]
    rows = rows[np.argsort(times[rows], kind="stable")]
    days = times[rows].astype("datetime64[D]")
    is_last = np.r_[days[1:] > days[:-1], True]
    return output.frame[rows[is_last]].with_columns(pl.Series(output.date, days[is_last]))


@dataclass(frozen=True)
class Backtester:
    """A table is this one's if it has the `series` and the other `signs`. `closed` counts only closed trades."""

    name: str
    series: str
    signs: Collection[str]
    stated: Stated
    benchmark: str = ""
    closed: str = ""
    mend: Callable[[Output], pl.DataFrame] = lambda output: output.frame


_RETURNS, _LEVELS = Stated("returns"), Stated("equity")
BACKTESTERS = (
    Backtester(
        "zipline",
        "returns",
        {"portfoliovalue", "algorithmperiodreturn"},
        _RETURNS,
        "benchmarkperiodreturn",
        "",
        _zipline,
    ),
    Backtester("qlib", "return", {"cost", "bench", "turnover"}, _RETURNS, "bench", mend=_qlib),
    Backtester("JoinQuant", "策略收益", {"基准收益", "当日盈利"}, Stated("cumulative", "percent"), "基准收益"),
    Backtester("backtesting.py", "equity", {"drawdownpct"}, _LEVELS),
    Backtester("MetaTrader", "equity", {"balance", "depositload"}, _LEVELS, closed="balance", mend=_metatrader),
)
_LEAN = Backtester(LEAN, "equity", (), _LEVELS, BENCHMARK)


def recognise(table: Table, options: ReadOptions, wanted: Collection[str]) -> Table:
    """The strategy and any `wanted` columns, if the table is a backtester's. Columns that the user named stand."""
    if not 2 < table.frame.width <= _WIDEST or table.frame.is_empty():
        return table
    names = {plain(name): name for name in table.frame.columns}
    known = (each for each in BACKTESTERS if names.keys() >= {each.series, *each.signs})
    if (maker := _LEAN if table.maker == LEAN else next(known, None)) is None:
        return table
    date = date_column(table.place, table.frame, options)
    frame = maker.mend(Output(table.place, table.frame, names, date, options))
    if (benchmark := names.get(maker.benchmark)) and {BENCHMARK, benchmark}.intersection(wanted):
        _check_benchmark(table.place, maker.name, pick(frame, [benchmark]))
        frame = frame.with_columns(frame[benchmark].alias(BENCHMARK))
    named = [options.get("value_column"), *listed_in(options, "columns")]
    series = [name for name in frame.columns if name in named] or [names[maker.series]]
    others = {*wanted, *listed_in(options, "ignore"), names.get("turnover"), date}
    frame = pick(frame, [name for name in frame.columns if name in series or name in others])
    if not {maker.series, maker.benchmark, maker.closed}.issuperset(map(plain, series)):
        return replace(table, frame=frame)
    closed = [name for name in series if plain(name) == maker.closed]
    return replace(table, frame=frame, maker=maker.name, stated=replace(maker.stated, closed=closed))


def _check_benchmark(place: str, maker: str, cells: pl.DataFrame) -> None:
    if cells.height > 2 and not np.nan_to_num(legible(cells, None)).any():
        raise InputError(
            f"{place}: {maker}'s benchmark is all zeros, because none was set or it had no data. Give the market's "
            "returns as --benchmark FILE, or --benchmark zero if that is what must be beaten."
        )
