"""A one-off answer: in process, with no server and nothing recorded."""

from typing import Any

import polars as pl

from nullsift.api.options import reading_only, split_options
from nullsift.api.result import Result
from nullsift.inputs.benchmark import benchmark_label, cash_label, cash_source, factors_label
from nullsift.inputs.reading import read
from nullsift.plan import Plan
from nullsift.progress import log
from nullsift.validation.run import run
from nullsift.validation.universe import Universe


def check(returns: Any, benchmark: Any = None, *, trials: int | None = None, **options: Any) -> Result:
    """Test which strategies beat the benchmark once the whole search is paid for.

    Parameters
    ----------
    returns
        A Polars or pandas frame, a NumPy array of periods × strategies, or one or more files.
    benchmark
        "zero", a column's name, "FILE", "FILE:COLUMN", a weighted blend of those, or a series. Required.
    trials
        All the strategies that were tried, whether or not they are in `returns`.
    **options
        Any option of the `check` command, such as `units="percent"` or `fdr=0.05`.
    """
    return Result.of(run(universe_of(returns, benchmark, trials=trials, **options)))


def universe_of(returns: Any, benchmark: Any, *, trials: int | None = None, **options: Any) -> Universe:
    planned, reading = split_options(options)
    factors, cash = planned.get("factors"), planned.get("cash")
    planned["factors"], planned["cash"] = factors_label(factors), cash_label(cash)
    plan = Plan(benchmark_label(benchmark), **planned)
    sweep = read(returns, benchmark, reading, factors=factors, cash=cash_source(cash))
    log.info("\n".join(sweep.notes))
    return Universe.of(sweep, plan, trials)


def read_returns(source: Any, **options: Any) -> pl.DataFrame:
    """What `check` would make of a source: its dates, if any, then each strategy's simple decimal returns.

    Null means no observation. `options` are those that say how to read the input, such as `kind="equity"`.
    """
    sweep = read(source, "zero", reading_only(options), minimum=1)
    log.info("\n".join([sweep.notes[0], *sweep.notes[2:]]))
    calendar, names = sweep.returns.calendar, list(sweep.returns.names)
    frame = pl.DataFrame(sweep.returns.values, names, orient="row", nan_to_null=True)
    if calendar.period == "undated":
        return frame
    dates = calendar.dates if calendar.period == "intraday" else calendar.dates.astype("datetime64[D]")
    return frame.insert_column(0, pl.Series("__date__" if "date" in names else "date", dates))
