"""The champion beside its benchmark: its beta, what it compounded to, and whether its lead is more than leverage."""

from dataclasses import dataclass

import numpy as np

from nullsift.stats.arrays import Floats
from nullsift.stats.marginal import marginal_p
from nullsift.stats.measures import benchmark_or_cash, is_cash, measured
from nullsift.validation.universe import Universe

# Leverage that adds less than this to t raises a lone strategy's false alarms by less than simulation can show.
SLIGHT_LEVERAGE = 0.25


@dataclass(frozen=True)
class Exposure:
    """Over the strategy's life. `beta` is None against zero or cash, and the growths are what 1 became.

    Where holding more of a rising benchmark, or less of a falling one, made part of the lead, `p_unlevered` is
    the robust p-value of the rest. Otherwise it is 0.
    """

    beta: float | None
    growth: float
    benchmark_growth: float
    compounds_ahead: bool
    p_unlevered: float


def exposure(universe: Universe, row: int) -> Exposure:
    returns = universe.load(slice(row, row + 1))
    cash = np.zeros(len(universe.calendar)) if universe.cash is None else universe.cash
    benchmark = benchmark_or_cash(universe.benchmark, universe.cash)
    life = ~np.isnan(returns[0] + benchmark)
    own, theirs = _log_growth(returns[0, life]), _log_growth(benchmark[life])
    beta, p_unlevered = None, 0.0
    if not is_cash(benchmark):
        alpha, lead = measured(returns, benchmark, "alpha", cash=universe.cash), (returns[0] - benchmark)[life]
        beta = -float(alpha.weights[0, 1])
        levered = (beta - 1) * np.nanmean((benchmark - cash)[life])
        if levered * np.sqrt(len(lead)) > SLIGHT_LEVERAGE * lead.std():
            p_unlevered = float(marginal_p(alpha.series[0])[0])
    with np.errstate(over="ignore"):
        return Exposure(beta, float(np.exp(own)), float(np.exp(theirs)), own > theirs, p_unlevered)


def _log_growth(returns: Floats) -> float:
    """A loss of everything is final."""
    return float(np.log1p(returns).sum()) if returns.min() > -1 else -np.inf
