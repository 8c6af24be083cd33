"""The options that several commands and functions share, each declared once.

A group's keys are Python keywords and command-line flags, and its docstring is their help. None means not given.
Only the standard library is imported, so that `--help` stays quick.
"""

from collections.abc import Sequence
from datetime import date
from os import PathLike
from typing import Any, Literal, TypedDict

File = str | PathLike[str]
# Files, the name of a column, or a table in memory: a Polars or pandas frame or series, or a NumPy array.
Data = File | Any
BenchmarkKind = Literal["returns", "log-returns", "cumulative", "equity", "yield"]
Kind = Literal["returns", "log-returns", "cumulative", "equity", "pnl", "loss", "score"]
Units = Literal["decimal", "percent"]
DecimalMark = Literal["point", "comma"]
MarginalTest = Literal["robust", "t"]
Measure = Literal["excess", "sharpe", "alpha"]
# Values that are no returns, and so are their own measure.
Metric = Literal["loss", "score"]
SearchKind = Literal["fixed", "adaptive"]


class SpellingOptions(TypedDict, total=False):
    """How a file writes its text, dates and numbers.

    Parameters
    ----------
    date_format
        How dates are written where that is not evident, such as %d/%m/%Y.
    decimal_mark
        Whether 1,234 has a decimal comma, where no other number settles it.
    encoding
        That of a text file, such as gbk or cp1251 (default: detected).
    timezone
        The market's zone, such as Asia/Shanghai or UTC. Plain times of day are in it, and so are the days of
        timestamps that were written in UTC.
    """

    encoding: str | None
    timezone: str | None
    date_format: str | None
    decimal_mark: DecimalMark | None


class ReturnsOptions(SpellingOptions, total=False):
    """How to read the strategies.

    Parameters
    ----------
    kind
        What the values are: simple returns (the default), log returns, cumulative (the return compounded since the
        start), equity (levels or prices), or pnl (each period's profit in money, with `capital`). Or they are no
        returns, but a loss such as a forecast's error (lower is better) or a score (higher is better).
    units
        Whether 1% is written 0.01 (decimal) or 1 (percent). Unless given, decimal, and values that look
        like percentages are refused.
    capital
        The money that pnl is earned on.
    turnover
        A column, or a file laid out like the returns, with the share of capital traded in each period.
    cost_bps
        The cost of trading, in basis points of turnover. It is taken from the returns.
    columns
        The strategies to read, by name or by a pattern such as `mom_*`.
    ignore
        Columns that are not strategies.
    date_column
        The column of dates, where that is not evident.
    strategy_column
        The column that names the strategies of a long table, or several that do so together.
    value_column
        The column of values in a long table, or in a file of one strategy.
    sheet
        The sheet of a workbook, if not the first.
    table
        The table or view to read from a DuckDB file.
    query
        A SELECT statement to run on a DuckDB file, which is opened read-only.
    first_date
        Leave out periods before this day, as YYYY-MM-DD.
    last_date
        Leave out periods after this day, as YYYY-MM-DD.
    shift
        Move the strategies' returns this many periods later, or earlier if negative. 0 says that their dates are
        right, where they seem to be a period from the benchmark's.
    periods_per_year
        Rows in a year, such as 252 or 12. Read from the dates unless given; a file without dates needs it.
    """

    kind: Kind | None
    units: Units | None
    capital: float | None
    turnover: Data | None
    cost_bps: float | None
    columns: Sequence[str] | None
    ignore: Sequence[str] | None
    date_column: str | None
    strategy_column: Sequence[str] | None
    value_column: str | None
    sheet: str | None
    table: str | None
    query: str | None
    first_date: str | date | None
    last_date: str | date | None
    shift: int | None
    periods_per_year: float | None


class BenchmarkOptions(SpellingOptions, total=False):
    """How to read what the strategies are compared with.

    Parameters
    ----------
    benchmark_kind
        What the benchmark's values are; a yield is a yearly rate. Unless given, a column of the input is read like
        its neighbours, and any other benchmark as returns.
    benchmark_units
        The units of the benchmark and of any factors. Unless given, a column of the input is read like its
        neighbours, and any other series as decimal.
    benchmark_shift
        Move the returns of the benchmark and of any factors this many periods later, or earlier if negative.
    cash_kind
        What the values of a series of cash are. Unless given, a column of the input is read like its neighbours,
        and any other series as returns.
    cash_units
        The units of a series of cash. Unless given, a column of the input is read like its neighbours, and any
        other series like the benchmark.
    book_kind
        What the values of the book are. Unless given, they are read as a benchmark's would be.
    book_units
        The units of the book. Unless given, it is read as a benchmark would be.
    """

    benchmark_kind: BenchmarkKind | None
    benchmark_units: Units | None
    benchmark_shift: int | None
    cash_kind: BenchmarkKind | None
    cash_units: Units | None
    book_kind: BenchmarkKind | None
    book_units: Units | None


class SeriesOptions(TypedDict, total=False):
    """What the strategies are compared with, beside the benchmark.

    Parameters
    ----------
    factors
        Factor returns for the measure `alpha`: FILE, FILE:COLUMN,COLUMN, or in Python a table.
    cash
        What idle money earns, which `sharpe` and `alpha` need: `zero` if the returns are in excess of it already,
        a yearly rate such as 4%, or a series given like the benchmark.
    """

    factors: Data | None
    cash: Data | None


class PlanOptions(SeriesOptions, total=False):
    """What is tested, and how.

    Parameters
    ----------
    benchmark_by
        The parameter that names each strategy's own series in the benchmark, such as its ticker.
    measure
        What beating the benchmark means: a higher mean (`excess`, the default), a higher Sharpe ratio
        (`sharpe`), or a positive intercept after regressing on it and on any factors (`alpha`).
    search
        `adaptive` if any trial was chosen in the light of others' results, as an optimiser's are, and `fixed` if
        none was (default: from the order of the trials).
    fdr
        False discovery rate of the Benjamini-Hochberg screen (default 0.10).
    alpha
        Level of Holm and SPA (default 0.05).
    marginal_test
        `robust` (default) allows for autocorrelation and skew; `t` is the textbook test.
    replications
        Bootstrap replications, from 1/alpha to 1,000,000 (default 10,000).
    block_length
        Mean block length of the bootstrap, up to half the periods (default: from the data).
    seed
        Seed of the bootstrap (default 0).
    """

    benchmark_by: str | None
    measure: Measure | None
    search: SearchKind | None
    fdr: float | None
    alpha: float | None
    marginal_test: MarginalTest | None
    replications: int | None
    block_length: float | None
    seed: int | None


class DecisionOptions(TypedDict, total=False):
    """What to decide. None of it changes the verdict, and a study keeps each until it is given anew.

    Parameters
    ----------
    parameters
        A table with a row for each strategy: its name, then its attributes. In Python, also a frame, or a mapping
        from each name to a mapping.
    group_by
        A parameter, or `sweep`. Each family gets its own result, corrected for all the families.
    horizon
        The years that the forecasts are for (default 3).
    target_volatility
        The portfolio's volatility a year (default 0.10).
    book
        The returns of what is already held, given like a benchmark, to see what the portfolio adds.
    """

    parameters: Data | None
    group_by: str | None
    horizon: float | None
    target_volatility: float | None
    book: Data | None


class StudyOptions(PlanOptions, total=False):
    """The plan of a stored study.

    Parameters
    ----------
    plan
        A TOML file of the plan's settings. Options outrank it.
    holdout_from
        Seal the returns from this date on. It is fixed when the study is created.
    """

    plan: File | None
    holdout_from: str | date | None


class ReadOptions(ReturnsOptions, BenchmarkOptions):
    """How to read strategies beside their benchmark."""


class CheckOptions(ReadOptions, PlanOptions, DecisionOptions):
    """Those of a one-off check."""


class SweepOptions(ReadOptions, StudyOptions, total=False):
    """Those of a sweep.

    Parameters
    ----------
    note
        What this sweep is.
    reason
        The economic reason for trying it.
    """

    note: str | None
    reason: str | None


class AddOptions(SweepOptions, DecisionOptions):
    """Those of a sweep that is given whole."""


class FeedOptions(ReadOptions, SeriesOptions):
    """Those of live returns."""


class AmendOptions(BenchmarkOptions, StudyOptions):
    """Those of a change of plan."""


class ValidateOptions(AmendOptions, DecisionOptions):
    """Those of a study's validation."""


class AuditOptions(ReadOptions, SeriesOptions, total=False):
    """Those of an audit. Dates, sheets and spelling are those of the prices, and the rest describes the returns.

    Parameters
    ----------
    price_columns
        The columns that hold prices, where that is not evident. Any others pass through unchanged.
    asset_column
        The column that names the assets of a long table of prices, where that is not evident.
    timeout
        The seconds after which a replay has hung (default: 20 times the real search's, and at least 10).
    """

    measure: Measure | None
    alpha: float | None
    price_columns: Sequence[str] | None
    asset_column: str | None
    timeout: float | None
