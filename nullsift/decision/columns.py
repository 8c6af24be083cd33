"""What a decision adds to the table of strategies."""

import numpy as np
import polars as pl

from nullsift.decision.expectations import Expectations
from nullsift.decision.summaries import Summaries
from nullsift.parameters import names_of, spelt
from nullsift.validation.decisions import Portfolio
from nullsift.validation.universe import Universe

FIGURES = ("forecast", "forecast_low", "forecast_high", "mean", "volatility", "max_drawdown", "beta")
DECIMALS = 6


def widened(
    table: pl.DataFrame,
    universe: Universe,
    summaries: Summaries,
    expectations: Expectations | None,
    portfolio: Portfolio | None,
) -> tuple[pl.DataFrame, list[str]]:
    """The table with each strategy's forecast, risk, place in the portfolio and parameters, and the last's headings."""
    forecasts = np.full((3, len(universe.names)), np.nan)
    if expectations:
        ranges = expectations.forecast + np.outer([0, -1, 1], expectations.margin)
        forecasts[:, expectations.ranked] = ranges.round(DECIMALS)
    figures = np.vstack([forecasts, summaries.risk])
    figures[~np.isfinite(figures)] = np.nan
    names = pl.Series("strategy", universe.names, pl.String)
    bets = {name: number for number, bet in enumerate(portfolio.bets if portfolio else (), 1) for name in bet}
    further = pl.DataFrame(dict(zip(FIGURES, figures, strict=True)), nan_to_null=True).with_columns(
        names,
        bet=names.replace_strict(bets, default=None, return_dtype=pl.Int64),
        weight=names.replace_strict(portfolio.weights if portfolio else {}, default=None, return_dtype=pl.Float64),
    )
    headings = []
    for key in sorted(names_of(universe.parameters)):
        heading = key
        while heading in (*table.columns, *further.columns):
            heading = f"parameter_{heading}"
        further.insert_column(
            further.width, _column(heading, [universe.parameters.get(name, {}).get(key) for name in universe.names])
        )
        headings.append(heading)
    return table.join(further, on="strategy", how="left", maintain_order="left"), headings


def _column(heading: str, values: list[str | float | None]) -> pl.Series:
    """Whole numbers, numbers, or else text."""
    distinct = set(values) - {None}
    if any(isinstance(value, str) for value in distinct):
        return pl.Series(heading, [None if value is None else spelt(value) for value in values], pl.String)
    numbers = pl.Series(heading, values, pl.Float64)
    return numbers.cast(pl.Int64) if ((numbers == numbers.round()) & (numbers.abs() < 2**53)).all() else numbers
