"""The chosen mix as a portfolio: its positions, its forecast and its record."""

from collections.abc import Collection
from itertools import chain, count

import numpy as np
from scipy.special import ndtri

from nullsift.decision.bets import Bets
from nullsift.decision.book import beside_book
from nullsift.decision.drawdowns import likely_drawdowns
from nullsift.decision.expectations import Expectations
from nullsift.decision.forecasting import COVERAGE, inflation
from nullsift.decision.selection import MOST_CONSIDERED
from nullsift.decision.survivors import Selection
from nullsift.decision.walk import Walk
from nullsift.stats.arrays import Floats
from nullsift.stats.folds import step_sums
from nullsift.validation.decisions import Holding, Portfolio
from nullsift.validation.diagnostics.values import rounded
from nullsift.validation.verdict import Outcome

NAME = "portfolio"
# Drift that the bets don't share averages out. However many they are, this much of a single one's is left.
SHARED_DRIFT = 0.6


def portfolio_name(strategies: Collection[str]) -> str:
    """One that no strategy has."""
    return next(name for name in chain([NAME], (f"{NAME}_{k}" for k in count(2))) if name not in strategies)


def portfolio(outcome: Outcome, expectations: Expectations, selection: Selection, bets: Bets, walk: Walk) -> Portfolio:
    universe, choice = outcome.universe, selection.choice
    assert choice.mix is not None
    mix, mandate, yearly = choice.mix, universe.mandate, universe.calendar.periods_per_year
    forecast = mix.forecast * walk.share_kept()
    doubt, margin = _uncertainty(outcome, expectations, selection, bets, forecast)
    risk = mandate.target_volatility
    drawdowns = likely_drawdowns(
        mix.series,
        mandate.horizon * yearly,
        risk / yearly**0.5,
        forecast * risk / yearly,
        doubt * risk / yearly,
        universe.plan.seed,
    )
    legs = mix.weights[:, None] * selection.known.measured.weights[choice.eligible]
    holdings = _holdings(
        outcome, expectations, bets, dict(zip(selection.considered[choice.eligible].tolist(), legs, strict=True))
    )
    book = None if universe.book is None else universe.book - (0 if universe.cash is None else universe.cash)
    return Portfolio(
        name=portfolio_name(universe.names),
        weights={each.strategy: each.weight for each in holdings},
        hedges=_hedges(holdings, legs),
        bets=[bets.names(bet) for bet in bets.members],
        forecast=rounded(forecast),
        forecast_low=rounded(forecast - margin),
        forecast_high=rounded(forecast + margin),
        information_ratio=walk.ratio(mix.series),
        drawdown=rounded(drawdowns[0]),
        drawdown_high=rounded(drawdowns[1]),
        walk_forward=walk.described(),
        book=None if book is None else beside_book(mix.series, book, forecast, yearly),
        shared=bets.shared,
        bet_details=[bets.described(bet) for bet in bets.members[:MOST_CONSIDERED]],
        holdings=holdings,
    )


def _uncertainty(
    outcome: Outcome, expectations: Expectations, selection: Selection, bets: Bets, forecast: float
) -> tuple[float, float]:
    """The deviation of the true ratio round its forecast, and the margin that holds the horizon's outcome."""
    universe, choice, drift = outcome.universe, selection.choice, expectations.drift
    assert choice.mix is not None
    yearly, lives = universe.calendar.periods_per_year, ~np.isnan(selection.known.hedged[choice.eligible])
    years = float(np.average(lives.sum(axis=1), weights=np.abs(choice.mix.risk_share))) / yearly
    sums = step_sums(choice.mix.series[None], np.array([0, len(universe.calendar)]))[0]
    noise = float(inflation(sums)[0]) + forecast**2 / (2 * yearly)
    concentration = sum(bets.risk_shares[bet].sum() ** 2 for bet in bets.members[:MOST_CONSIDERED])
    wandering = (SHARED_DRIFT**2 + (1 - SHARED_DRIFT**2) * concentration) * (drift.wandering * forecast) ** 2
    variance = noise / years + drift.probability * wandering
    return variance**0.5, float(ndtri(0.5 + COVERAGE / 2)) * (noise / universe.mandate.horizon + variance) ** 0.5


def _holdings(outcome: Outcome, expectations: Expectations, bets: Bets, legs: dict[int, Floats]) -> list[Holding]:
    universe, found = outcome.universe, []
    for number, bet in enumerate(bets.members[:MOST_CONSIDERED], 1):
        for place in bet[bets.weights[bet] > 0].tolist():
            row, forecast = int(expectations.ranked[place]), rounded(expectations.forecast[place])
            benchmark = universe.assets[universe.asset[row]] if universe.assets else universe.plan.benchmark
            hedge = 0.0 if universe.plan.against_zero else rounded(legs[place][1])
            weight, risk_share = float(bets.weights[place]), float(bets.risk_shares[place])
            found.append(Holding(universe.names[row], weight, risk_share, number, forecast, benchmark, hedge))
    return found


def _hedges(holdings: list[Holding], legs: Floats) -> dict[str, float]:
    """The positions in each benchmark and factor that leave only the edge."""
    hedges = dict.fromkeys((each.benchmark for each in holdings), 0.0)
    for each in holdings:
        hedges[each.benchmark] += each.benchmark_weight
    hedges |= {f"factor {k}": total for k, total in enumerate(legs[:, 2:-1].sum(axis=0).tolist(), 1)}
    return {name: rounded(weight) for name, weight in hedges.items() if weight}
