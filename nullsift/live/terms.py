"""The terms that a strategy or a portfolio is promoted on. To fit them to live returns would be to look ahead."""

import math
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime

import numpy as np
import polars as pl

from nullsift.errors import InputError
from nullsift.live.aligning import Periods
from nullsift.live.records import Promotion
from nullsift.panel import Floats
from nullsift.store.database import transaction
from nullsift.store.universe import StoredUniverse
from nullsift.store.workspace import now
from nullsift.validation.findings import Findings


class Histories:
    """Some trials' `names` as they were given, their `returns`, and the `weights` that make their excess series."""

    def __init__(self, chosen: StoredUniverse) -> None:
        with transaction(chosen.workspace) as database:
            given = dict(database.rows("trials/names", trials=chosen.ids.tolist()))
        self.names, self.returns = [given[trial] for trial in chosen.ids.tolist()], chosen.load(slice(None))
        others = [
            *(() if chosen.factors is None else chosen.factors.T),
            *([] if chosen.cash is None else [chosen.cash]),
        ]
        self.weights = chosen.measure(self.returns, slice(None)).weights[:, : 2 + len(others)]
        self.assets = [chosen.assets[asset] for asset in chosen.asset.tolist()] if chosen.assets else []
        self.benchmarks = chosen.benchmarks[chosen.asset]
        rows = zip(self.weights, self.returns, self.benchmarks, strict=True)
        self.excess = np.array([weights @ np.vstack([own, benchmark, *others]) for weights, own, benchmark in rows])


def of_strategies(
    chosen: StoredUniverse, findings: Findings, starts: Mapping[str, datetime], claim: float | None
) -> tuple[list[Promotion], list[Periods]]:
    """Each strategy's promotion, and its history by the same weights."""
    if not chosen.names:
        return [], []
    past, promotions = Histories(chosen), []
    found = findings.strategies.filter(pl.col("strategy").is_in(chosen.names))
    standings = found.select("strategy", "status", "forecast").rows_by_key("strategy", unique=True)
    for row, label in enumerate(chosen.names):
        standing, forecast = standings[label]
        ratio = float(forecast or 0 if claim is None else claim)
        mean = ratio and ratio * _deviation(label, past.excess[row]) / math.sqrt(chosen.calendar.periods_per_year)
        mine = _promotion(chosen, findings, label, starts[label], past.returns[row], ratio, mean)
        weights, assets = past.weights[row].tolist(), past.assets[row : row + 1]
        promotions.append(replace(mine, name=past.names[row], standing=standing, weights=weights, assets=assets))
    return promotions, list(map(Periods, past.excess, past.returns, past.benchmarks))


def of_portfolio(
    study: StoredUniverse, findings: Findings, start: datetime, claim: float | None
) -> tuple[Promotion, Periods]:
    """The portfolio at today's weights, and its history."""
    if (portfolio := findings.portfolio) is None:
        why = " ".join(findings.withheld) or "Nothing survives its tests, or its values are no returns."
        raise InputError(f"Study {study.stored.name!r} has no portfolio. {why} A strategy can be promoted by its name.")
    with transaction(study.workspace) as database:
        chosen = StoredUniverse(database, study.stored, only=portfolio.weights)
    past, capital = Histories(chosen), np.array([portfolio.weights[label] for label in chosen.names])
    multiples = capital / past.weights[:, 0]
    legs = multiples[:, None] * past.weights
    weights = [1.0, *(legs[:, 1].tolist() if past.assets else [legs[:, 1].sum()]), *legs[:, 2:].sum(axis=0)]
    ratio = float(portfolio.forecast if claim is None else claim)
    mean = ratio * findings.mandate.target_volatility / chosen.calendar.periods_per_year
    promotion = replace(
        _promotion(chosen, findings, portfolio.name, start, past.returns, ratio, mean),
        weights=list(map(float, weights)),
        members=list(chosen.names),
        member_names=past.names,
        member_weights=capital.tolist(),
        assets=past.assets,
    )
    return promotion, Periods(multiples @ past.excess, capital @ past.returns, past.benchmarks.mean(axis=0))


def _promotion(
    chosen: StoredUniverse, findings: Findings, label: str, start: datetime, returns: Floats, claim: float, mean: float
) -> Promotion:
    """All but its weights."""
    moves, run = np.abs(returns[np.abs(returns) > 0]), findings.ledger.run if findings.ledger else None
    typical, study = float(moves.mean()) if len(moves) else math.inf, chosen.stored.name
    return Promotion(
        0, study, label, label, now(), start, findings.verdict, "confirmed", run, claim, mean, typical, chosen.plan, []
    )


def _deviation(label: str, history: Floats) -> float:
    seen = history[~np.isnan(history)]
    if len(seen) < 2 or not np.ptp(seen):
        raise InputError(f"{label!r} has no history that varies, so a claimed ratio has no scale. Leave out --claim.")
    return float(seen.std(ddof=1))
