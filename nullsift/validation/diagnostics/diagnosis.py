"""Every diagnostic of a run, added to its findings."""

from dataclasses import replace

import numpy as np
import polars as pl

from nullsift.stats.arrays import UPPER
from nullsift.stats.effective import effective_of_sample
from nullsift.validation.diagnostics import performance, search
from nullsift.validation.diagnostics.grid import grid
from nullsift.validation.diagnostics.outlook import Estimates, luckiest, outlook, power
from nullsift.validation.diagnostics.records import Diagnostics
from nullsift.validation.findings import Findings
from nullsift.validation.verdict import Outcome

FURTHER_COLUMNS = pl.Schema(
    {
        "shrunken_information_ratio": pl.Float64,
        "information_ratio_lower_bound": pl.Float64,
        "in_confidence_set": pl.Boolean,
    }
)


def diagnose(findings: Findings, outcome: Outcome) -> Findings:
    """The findings with their `diagnostics`, which stay None where nothing could be tested."""
    champion, table = findings.champion, findings.strategies
    universe, marginals, resampled = outcome.universe, outcome.marginals, outcome.resampled
    if champion is None:
        return replace(findings, strategies=table.hstack(FURTHER_COLUMNS.to_frame().clear(len(table))))
    names = pl.Series(universe.names, dtype=pl.String).gather(marginals.rows)
    order, estimates = outcome.ranking, Estimates(outcome)
    gathered = search.gather(universe, marginals.excess, marginals.rows[order])
    best, included = search.best_set(gathered, marginals.main.block_length, universe.plan.seed)
    series, several, annual = gathered.strongest[0], len(order) > 1, estimates.annual
    ratios = dict(zip(names, (marginals.tested.sharpe * annual).tolist(), strict=True)) if universe.parameters else {}
    maxima = resampled.maxima[marginals.main][:, UPPER]
    diagnostics = Diagnostics(
        outlook=outlook(estimates, champion, table.filter(strategy=champion.name)["p_holm"].item()),
        power=power(estimates, champion, findings.verdict != "supported" and not outcome.objections(universe.trials)),
        effective_trials=effective_of_sample(gathered.sampled, len(order), maxima),
        luckiest=luckiest(estimates),
        path=performance.path(series, estimates),
        sub_periods=performance.sub_periods(series, universe.calendar),
        overfitting=search.overfitting(universe, gathered, annual),
        walk_forward=search.walk(universe, gathered, annual) if several else None,
        confidence_set=best if several else None,
        grid=grid(universe.parameters, ratios, champion.name, set(table.filter(status="confirmed")["strategy"])),
        costs=performance.costs(series, int(gathered.ranked[0]), estimates),
    )
    figures = np.array([estimates.shrunken, estimates.lower]) * annual
    figures[~np.isfinite(figures)] = np.nan
    members = pl.repeat(None, len(names), dtype=pl.Boolean, eager=True).scatter(
        order[: len(included)], pl.Series(included)
    )
    further = pl.DataFrame([*figures, members], FURTHER_COLUMNS, orient="col", nan_to_null=True)
    table = table.join(further.with_columns(strategy=names), on="strategy", how="left", maintain_order="left")
    return replace(findings, strategies=table, diagnostics=diagnostics)
