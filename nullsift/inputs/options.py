"""What the user can say about an input. Imports only the standard library, so that `--help` stays quick."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from numbers import Real
from typing import Any, Literal, Self, get_args

from nullsift.errors import InputError

BenchmarkKind = Literal["returns", "log-returns", "equity"]
Kind = Literal["returns", "log-returns", "equity", "pnl"]
Units = Literal["decimal", "percent"]
DecimalMark = Literal["point", "comma"]


@dataclass(frozen=True)
class ReadOptions:
    """How to read the input.

    Parameters
    ----------
    kind
        What the values are: simple returns, log returns, equity (levels or prices), or pnl (each period's
        profit in money, with --capital).
    units
        Whether 1% is written 0.01 (decimal) or 1 (percent). Unless given, decimal, and values that look
        like percentages are refused.
    capital
        The money that --kind pnl is earned on.
    benchmark_kind
        What the benchmark's values are. Unless given, a column of the input is read like its neighbours,
        and any other benchmark as returns.
    benchmark_units
        The benchmark's units. Unless given, a column of the input is read like its neighbours, and any
        other benchmark as decimal.
    cash_kind
        What the values of a --cash series are. Unless given, a column of the input is read like its neighbours,
        and any other series as returns.
    cash_units
        The units of a --cash series. Unless given, a column of the input is read like its neighbours, and any
        other series like the benchmark.
    turnover
        A column, or a file laid out like the returns, with the share of capital traded in each period.
    cost_bps
        The cost of trading, in basis points of turnover. It is taken from the returns.
    columns
        A strategy to read, by name or by a pattern such as `mom_*`. Repeat it for several.
    ignore
        A column that is not a strategy. Repeat it for several.
    date_column
        The column of dates, where that is not evident.
    strategy_column
        The column that names the strategies of a long table. Repeat it if several do so together.
    value_column
        The column of values in a long table, or in a file of one strategy.
    sheet
        The sheet of a workbook, if not the first.
    table
        The table or view to read from a DuckDB file.
    query
        A SELECT statement to run on a DuckDB file, which is opened read-only.
    date_format
        How dates are written where that is not evident, such as %d/%m/%Y.
    decimal_mark
        Whether 1,234 has a decimal comma, where no other number settles it.
    first_date
        Leave out periods before this day, as YYYY-MM-DD.
    last_date
        Leave out periods after this day, as YYYY-MM-DD.
    periods_per_year
        Rows in a year, such as 252 or 12. Read from the dates unless given; a file without dates needs it.
    """

    kind: Kind = "returns"
    units: Units | None = None
    capital: float | None = None
    benchmark_kind: BenchmarkKind | None = None
    benchmark_units: Units | None = None
    cash_kind: BenchmarkKind | None = None
    cash_units: Units | None = None
    turnover: str | None = None
    cost_bps: float | None = None
    columns: Sequence[str] = ()
    ignore: Sequence[str] = ()
    date_column: str | None = None
    strategy_column: Sequence[str] = ()
    value_column: str | None = None
    sheet: str | None = None
    table: str | None = None
    query: str | None = None
    date_format: str | None = None
    decimal_mark: DecimalMark | None = None
    first_date: str | None = None
    last_date: str | None = None
    periods_per_year: float | None = None

    def __post_init__(self) -> None:
        for name in ("columns", "ignore", "strategy_column"):
            given = getattr(self, name)
            names = [given] if isinstance(given, str | int) else () if given is None else given
            object.__setattr__(self, name, tuple(dict.fromkeys(map(str, names))))
        for name in ("first_date", "last_date"):
            if (day := getattr(self, name)) is not None:
                object.__setattr__(self, name, _day(name, day))
        _check_choice("--kind", self.kind, get_args(Kind))
        for option, value, choices in (
            ("--units", self.units, Units),
            ("--benchmark-kind", self.benchmark_kind, BenchmarkKind),
            ("--benchmark-units", self.benchmark_units, Units),
            ("--cash-kind", self.cash_kind, BenchmarkKind),
            ("--cash-units", self.cash_units, Units),
            ("--decimal-mark", self.decimal_mark, DecimalMark),
        ):
            if value is not None:
                _check_choice(option, value, get_args(choices))
        if self.table is not None and self.query is not None:
            raise InputError("--table and --query both say what to read. Give one of them.")
        _check_positive("--periods-per-year", self.periods_per_year, "252 or 12")
        _check_positive("--capital", self.capital, "1000000")
        _check_positive("--cost-bps", self.cost_bps or None, "5")
        if (self.kind == "pnl") != (self.capital is not None):
            raise InputError("--kind pnl and --capital go together: a return is profit over capital. Give both.")

    def or_else(self, earlier: Mapping[str, Any]) -> Self:
        """With these values for any options that were not given."""
        return replace(self, **{name: value for name, value in earlier.items() if getattr(self, name) is None})


def _day(name: str, value: object) -> str:
    try:
        return date.fromisoformat(str(value)[:10]).isoformat()
    except ValueError:
        raise InputError(f"--{name.replace('_', '-')} is {value!r}. Give a day such as 2020-12-31.") from None


def _check_positive(option: str, value: object, example: str) -> None:
    if value is not None and not (isinstance(value, Real) and 0 < float(value) < math.inf):
        raise InputError(f"{option} is {value!r}. Give a positive number, such as {example}.")


def _check_choice(option: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise InputError(f"{option} is {value!r}. Choose one of: {', '.join(choices)}.")
