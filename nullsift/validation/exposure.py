"""The champion beside its benchmark: its beta, what it compounded to, and whether its lead is more than leverage."""

from dataclasses import dataclass

import numpy as np

from nullsift.stats.arrays import Floats, Mask
from nullsift.stats.marginal import marginal_p
from nullsift.stats.measures import benchmark_or_cash, is_cash, measured
from nullsift.validation.diagnostics.values import finite
from nullsift.validation.universe import Universe

# Leverage that adds less than this to t raises a lone strategy's false alarms by less than simulation can show.
SLIGHT_LEVERAGE = 0.25


@dataclass(frozen=True)
class Exposure:
    """Over the strategy's life. `beta` is None against zero or cash, and the growths are what 1 became.
    A loss or a score has neither.

    Where holding more of a rising benchmark, or less of a falling one, made part of the lead, `p_unlevered` is
    the robust p-value of the rest. Otherwise it is 0.
    """

    beta: float | None
    growth: float | None
    benchmark_growth: float | None
    compounds_ahead: bool
    p_unlevered: float


def exposure(universe: Universe, row: int) -> Exposure:
    if universe.plan.metric:
        return Exposure(None, None, None, True, 0.0)
    returns = universe.load(slice(row, row + 1))
    benchmark = benchmark_or_cash(universe.benchmarks[universe.asset[row]], universe.cash)
    life = ~np.isnan(returns[0] + benchmark)
    own, theirs = _log_growth(returns[0, life]), _log_growth(benchmark[life])
    (beta,), (p_unlevered,) = leverage(returns, benchmark, universe.cash).tolist()
    with np.errstate(over="ignore"):
        return Exposure(finite(beta), float(np.exp(own)), float(np.exp(theirs)), own > theirs, p_unlevered)


def leverage(returns: Floats, benchmark: Floats, cash: Floats | None) -> Floats:
    """A row of some strategies' betas, and one of their `p_unlevered`."""
    found = np.array([np.full(len(returns), np.nan), np.zeros(len(returns))])
    if not is_cash(benchmark):
        alpha, lead = measured(returns, benchmark, "alpha", cash=cash), returns - benchmark
        found[0], life = -alpha.weights[:, 1], ~np.isnan(lead)
        premium = np.where(life, np.nan_to_num(benchmark if cash is None else benchmark - cash), 0).sum(axis=1)
        levered = (found[0] - 1) * premium > SLIGHT_LEVERAGE * np.nanstd(lead, axis=1) * np.sqrt(life.sum(axis=1))
        if levered.any():
            found[1, levered] = marginal_p(alpha.series[levered].T)
    return found


def may_be_levered(leads: Floats, benchmark: Floats) -> Mask:
    """Whether a plain beta makes more than a slight part of each lead over the benchmark."""
    seen = ~np.isnan(leads)
    count, lead, market = seen.sum(axis=1), np.where(seen, leads, 0), np.nan_to_num(benchmark)
    total, shared = np.einsum("jt,t->j", seen, market), np.einsum("jt,t->j", lead, market)
    spread = np.einsum("jt,t->j", seen, market**2) - total**2 / count
    covariance = shared - lead.sum(axis=1) * total / count
    return np.asarray(covariance * total > SLIGHT_LEVERAGE / 2 * spread * np.sqrt(np.einsum("jt,jt->j", lead, lead)))


def _log_growth(returns: Floats) -> float:
    """A loss of everything is final."""
    return float(np.log1p(returns).sum()) if returns.min() > -1 else -np.inf
