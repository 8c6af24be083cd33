"""The survivors as bets, and as a portfolio with a forecast and a record."""

from collections.abc import Collection
from itertools import chain, count

import numpy as np
from scipy.special import ndtri

from nullsift.decision.bets import Traits, cluster, nearest_bets
from nullsift.decision.book import beside_book
from nullsift.decision.drawdowns import likely_drawdowns
from nullsift.decision.expectations import Expectations
from nullsift.decision.forecasting import COVERAGE
from nullsift.decision.selection import MOST_CONSIDERED, Choice, Pool, Shortlist, room, shortlist
from nullsift.decision.walk import Walk, contenders
from nullsift.figures import counted
from nullsift.stats.arrays import Floats, Ints
from nullsift.validation.decisions import Bet, Holding, Portfolio
from nullsift.validation.diagnostics.values import listed, rounded
from nullsift.validation.tiers import step_down
from nullsift.validation.verdict import Outcome

NAME = "portfolio"
# Drift that the members don't share averages out. This much of a single strategy's is left.
SHARED_DRIFT = 0.6
FAULTS = {
    "closed_profit": "closed trades are all that was counted",
    "holdout": "the holdout gave no confirmation",
    "leverage": "the lead could be leverage alone",
    "ended": "the history has ended",
    "decayed": "the forecast is no edge",
}


def portfolio_name(strategies: Collection[str]) -> str:
    """One that no strategy has."""
    return next(name for name in chain([NAME], (f"{NAME}_{k}" for k in count(2))) if name not in strategies)


def survivors(outcome: Outcome) -> Ints:
    """The places in the ranking of what Holm confirms, unless the whole search could be luck.

    Among close variants SPA can support a champion that Holm does not. Then they are Romano and Wolf's.
    """
    universe, alpha = outcome.universe, outcome.universe.plan.alpha
    passed = outcome.p_holm <= alpha
    if outcome.verdict == "supported" and not passed.any():
        passed = step_down(universe, outcome.marginals, outcome.resampled) <= alpha
        passed[outcome.resampled.champion] = True
    tradable = outcome.verdict != "not_supported" and not (universe.plan.metric or universe.out_of_sample)
    return np.flatnonzero(passed[outcome.ranking] & tradable)


class Selection:
    """The `survivors`, those of them that are `considered`, the `choice` among those, and its walk's `contenders`."""

    def __init__(self, outcome: Outcome, expectations: Expectations) -> None:
        universe, self.survivors = outcome.universe, survivors(outcome)
        self.considered = shortlist(self.survivors, min(MOST_CONSIDERED, room(universe)))
        self.contenders = contenders(outcome, expectations)
        self.pool = Pool(universe, expectations.ranked, np.concatenate([self.considered, *self.contenders.values()]))
        self.known: Shortlist = self.pool.before(self.considered, len(universe.calendar))
        everyone, forecasts = np.arange(len(self.considered)), expectations.forecast[self.considered]
        self.choice: Choice = self.known.choose(everyone, forecasts, round(universe.trials * universe.looks.cost))

    def withheld(self) -> list[str]:
        return [
            f"{counted(int(has.sum()), 'survivor is', 'survivors are')} left out, since {FAULTS[fault]}."
            for fault, has in self.choice.faults.items()
            if has.any()
        ]


def walk_forward(outcome: Outcome, expectations: Expectations, selection: Selection) -> Walk:
    return Walk(outcome, expectations, selection.contenders, selection.pool)


class Bets:
    """`members` has each bet's places in the ranking, its representative first. Bets with the most risk lead."""

    def __init__(self, expectations: Expectations, selection: Selection) -> None:
        considered, choice, known = selection.considered, selection.choice, selection.known
        assert choice.mix is not None
        self._correlation = known.risk(np.arange(len(considered))).correlation()
        self._expectations, self._considered, self._universe = expectations, considered, known.universe
        self.weights, self.risk_shares = np.zeros((2, len(expectations.ranked)))
        held = considered[choice.eligible]
        self.weights[held] = listed(choice.mix.weights * known.measured.weights[choice.eligible, 0])
        self.risk_shares[held] = listed(choice.mix.risk_share)
        labels, others = cluster(self._correlation), np.setdiff1d(selection.survivors, considered)
        nearest = nearest_bets(known, labels, expectations.ranked[others]) if len(others) else others
        places = np.r_[considered, others]
        labels = np.r_[labels, np.where(nearest < 0, len(labels) + np.arange(len(others)), nearest)]
        order = np.lexsort((places, -self.risk_shares[places], labels))
        bets = np.split(places[order], np.flatnonzero(np.diff(labels[order])) + 1)
        self.members = sorted(bets, key=lambda bet: (-self.risk_shares[bet].sum(), -len(bet), bet[0]))
        self._traits = Traits(self.names(np.arange(len(expectations.ranked))), self._universe.parameters)
        self.shared = self._traits.shared(self.names(selection.survivors))

    def names(self, places: Ints) -> list[str]:
        return [self._universe.names[row] for row in self._expectations.ranked[places].tolist()]

    def described(self, bet: Ints) -> Bet:
        names, inside = self.names(bet), np.flatnonzero(np.isin(self._considered, bet)) if len(bet) > 1 else bet[:0]
        pairs = len(inside) * (len(inside) - 1)
        return Bet(
            representative=names[0],
            members=len(names),
            shared=self._traits.shared(names) if len(names) > 1 else [],
            correlation=rounded((self._correlation[np.ix_(inside, inside)].sum() - len(inside)) / pairs)
            if pairs
            else None,
            forecast=rounded(self._expectations.forecast[bet[0]]),
            weight=rounded(self.weights[bet].sum()),
            risk_share=rounded(self.risk_shares[bet].sum()),
        )


def portfolio(outcome: Outcome, expectations: Expectations, selection: Selection, bets: Bets, walk: Walk) -> Portfolio:
    universe, choice, drift = outcome.universe, selection.choice, expectations.drift
    assert choice.mix is not None
    mix, mandate, yearly = choice.mix, universe.mandate, universe.calendar.periods_per_year
    forecast = mix.forecast * walk.share_kept()
    years = (
        np.abs(mix.risk_share) @ np.count_nonzero(~np.isnan(selection.known.hedged[choice.eligible]), axis=1) / yearly
    )
    doubt = np.sqrt(1 / years + drift.probability * (SHARED_DRIFT * drift.wandering * forecast) ** 2)
    margin = ndtri(0.5 + COVERAGE / 2) * np.sqrt((1 + forecast**2 / (2 * yearly)) / mandate.horizon + doubt**2)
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
