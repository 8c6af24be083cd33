"""The table of all strategies."""

import numpy as np
import polars as pl

from nullsift.stats.arrays import Floats
from nullsift.stats.profile import MIN_LOSSES, MIN_PERIODS
from nullsift.validation.tiers import step_down
from nullsift.validation.verdict import Outcome


def strategy_table(outcome: Outcome) -> pl.DataFrame:
    """A row for each stored trial, strongest first. The note says why it has p = 1, or that it is built."""
    universe, marginals, resampled = outcome.universe, outcome.marginals, outcome.resampled
    plan, everyone = universe.plan, marginals.excess.profile

    def spread(of_tested: Floats, otherwise: float) -> Floats:
        column = np.full(len(universe.names), otherwise)
        column[marginals.rows] = of_tested
        return column

    table = pl.DataFrame(
        {
            "strategy": pl.Series(universe.names, dtype=pl.String),
            "periods": everyone.periods,
            "mean_excess": everyone.mean,
            "information_ratio": everyone.sharpe * np.sqrt(universe.calendar.periods_per_year),
            "t": spread(marginals.tested.plain_t if plan.marginal_test == "t" else resampled.t, np.nan),
            "p": spread(marginals.p, 1.0),
            "p_bh": spread(outcome.p_bh, 1.0),
            "p_holm": spread(outcome.p_holm, 1.0),
            "p_romano_wolf": spread(step_down(universe, marginals, resampled), 1.0),
        },
        nan_to_null=True,
    )
    leak = pl.col("strategy").replace_strict(dict(universe.audited.leak), default=None, return_dtype=pl.String)
    status = (
        pl.when(leak.is_not_null())
        .then(pl.lit("not_supported"))
        .when(pl.Series(~everyone.testable))
        .then(pl.lit("untested"))
        .when(pl.col("p_holm") <= plan.alpha)
        .then(pl.lit("confirmed"))
        .when(pl.col("p_bh") <= plan.fdr)
        .then(pl.lit("candidate"))
        .otherwise(pl.lit("no_evidence"))
    )
    terms = pl.lit(pl.Series(spread(marginals.charges.terms.astype(np.float64), 0), dtype=pl.Int64))
    note = (
        pl.when(leak.is_not_null())
        .then(leak)
        .when(pl.Series(everyone.active < MIN_PERIODS))
        .then(
            pl.format(
                f"only {{}} periods differ from the benchmark; {MIN_PERIODS} are needed",
                pl.Series(everyone.active),
            )
        )
        .when(pl.Series(~everyone.varies))
        .then(pl.lit("its excess return does not vary beyond rounding"))
        .when(pl.Series(everyone.losses < MIN_LOSSES))
        .then(pl.format(f"only {{}} losing periods so far; {MIN_LOSSES} are needed", pl.Series(everyone.losses)))
        .when(terms > 0)
        .then(pl.format("built from other trials, so it pays for a choice of {}", terms))
    )
    table = table.select("strategy", status.alias("status"), pl.exclude("strategy"), note.alias("note"))
    return table.sort("t", "strategy", descending=[True, False], nulls_last=True)
