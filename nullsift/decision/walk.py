"""The portfolio's test: at each of some dates it is chosen again from the past alone, and held until the next."""

from dataclasses import dataclass, replace
from itertools import dropwhile

import numpy as np
from scipy.special import ndtr, ndtri

from nullsift.decision.expectations import Expectations
from nullsift.decision.forecasting import SHORTEST_OUTCOME, leaders, unbiased
from nullsift.decision.selection import MOST_CONSIDERED, Pool, room, shortlist
from nullsift.decision.weighting import Mix, scaled
from nullsift.stats.arrays import Floats, Ints
from nullsift.stats.corrections import adjust
from nullsift.stats.folds import sharpe_ratio
from nullsift.stats.marginal import marginal_p, robust_test
from nullsift.stats.profile import profile
from nullsift.validation.decisions import PortfolioWalk, WalkFold
from nullsift.validation.diagnostics.values import listed, rounded, thinned
from nullsift.validation.verdict import Outcome

HOLDINGS = ("portfolio", "champion", "equal_weights")
# At an earlier date, only strategies with this t contend. No usual level could let another survive.
LEAST_T = 1.0
# Before its record, the portfolio is trusted to keep its promise to within this share.
TRUST, MOST_KEPT = 0.15, 1.25


def contenders(outcome: Outcome, expectations: Expectations) -> dict[int, Ints]:
    """At each fold, the strategies that could survive, strongest first.

    The robust p is never below the textbook's, so the rest need no test. A trial that was built from others was built
    with the whole history in view, and takes no part.
    """
    forecaster, plan, found = expectations.forecaster, outcome.universe.plan, {}
    built = outcome.marginals.charges.terms[outcome.ranking] > 0
    for edge in expectations.drifts:
        ranked = leaders(t := forecaster.t(edge), max(-ndtri(plan.alpha), LEAST_T))
        ranked = ranked[~built[ranked]]
        if len(ranked):
            ranked = ranked[adjust(ndtr(-t[ranked]), "holm", forecaster.begun(edge)) <= plan.alpha]
        found[edge] = ranked
    most = MOST_CONSIDERED
    while True:
        lists = {edge: shortlist(ranked, most) for edge, ranked in found.items()}
        if most <= 2 or len({place for each in lists.values() for place in each.tolist()}) <= room(outcome.universe):
            return lists
        most //= 2


@dataclass(frozen=True)
class Fold:
    """What was chosen for some `dates`, and a row of what each of `HOLDINGS` earned in them."""

    dates: slice
    survivors: int = 0
    mix: Mix | None = None
    earned: Floats | float = 0.0


class Walk:
    """`returns` has a row for each of `HOLDINGS`, all scaled alike. `folds` start at the first that held anything."""

    def __init__(self, outcome: Outcome, expectations: Expectations, lists: dict[int, Ints], pool: Pool) -> None:
        self._universe, self._expectations, self._pool = outcome.universe, expectations, pool
        periods, starts = len(outcome.universe.calendar), expectations.forecaster.edges[list(lists)].tolist()
        dates = dict(zip(lists, map(slice, starts, [*starts[1:], periods]), strict=True))
        folds = (self._hold(edge, places, dates[edge]) for edge, places in lists.items())
        self.folds = list(dropwhile(lambda fold: fold.mix is None, folds))
        self.returns = np.full((len(HOLDINGS), periods), np.nan)
        for fold in self.folds:
            self.returns[:, fold.dates] = fold.earned

    def _hold(self, edge: int, places: Ints, dates: slice) -> Fold:
        universe, forecaster = self._universe, self._expectations.forecaster
        if not len(places):
            return Fold(dates)
        known, trials = self._pool.before(places, dates.start), forecaster.begun(edge)
        p = marginal_p(known.measured.series.T, universe.plan.marginal_test)
        if not len(survivors := np.flatnonzero(adjust(p, "holm", trials) <= universe.plan.alpha)):
            return Fold(dates)
        forecasts = self._expectations.drifts[edge].expected(forecaster.standing(edge, places[survivors]))
        choice = known.choose(survivors, forecasts, trials)
        if not (choice.risk and choice.mix):
            return Fold(dates, len(survivors))
        rivals = np.eye(1, len(choice.eligible))[0], np.ones(len(choice.eligible))
        weights = [each * scaled(choice.risk, each, universe.mandate.target_volatility)[0] for each in rivals]
        later = known.hedged[choice.eligible, dates]
        earned = np.einsum("kj,jt->kt", [choice.mix.weights, *weights], np.where(np.isnan(later), 0, later))
        return Fold(dates, len(survivors), choice.mix, np.where(np.isnan(later).all(axis=0), np.nan, earned))

    def ratio(self, returns: Floats) -> float | None:
        ratio = sharpe_ratio(returns) * np.sqrt(self._universe.calendar.periods_per_year)
        return None if np.isnan(ratio) else rounded(ratio)

    def share_kept(self) -> float:
        """How much of its promise the portfolio has kept, lately. A mix need not fare as its members do."""
        yearly, periods = self._universe.calendar.periods_per_year, self.returns.shape[1]
        earned = promised = TRUST**-2
        for fold in self.folds:
            count = int(np.count_nonzero(~np.isnan(returns := self.returns[0, fold.dates])))
            if fold.mix and count >= SHORTEST_OUTCOME and (ratio := self.ratio(returns)) is not None:
                memory = 0.5 ** ((periods - fold.dates.stop) / yearly / self._expectations.forecaster.half_life)
                weight = memory * fold.mix.forecast * count / yearly / (1 + fold.mix.forecast**2 / (2 * yearly))
                earned, promised = earned + weight * unbiased(ratio, count), promised + weight * fold.mix.forecast
        return float(np.clip(earned / promised, 0, MOST_KEPT))

    def _described(self, fold: Fold) -> WalkFold:
        ends = map(self._universe.calendar.label, (fold.dates.start, fold.dates.stop - 1))
        held, forecast = (
            (int(np.count_nonzero(fold.mix.weights)), rounded(fold.mix.forecast)) if fold.mix else (0, None)
        )
        return WalkFold(next(ends), next(ends), fold.survivors, held, forecast, self.ratio(self.returns[0, fold.dates]))

    def described(self) -> PortfolioWalk:
        calendar, life = self._universe.calendar, np.flatnonzero(~np.isnan(self.returns[0]))
        if len(life) < 2:
            return PortfolioWalk()
        shown, (own, champion, equal) = thinned(len(life)), map(self.ratio, self.returns)
        curves = np.cumsum(self.returns[:, life], axis=1)[:, shown]
        return PortfolioWalk(
            information_ratio=own,
            p=rounded(_p(self.returns[:1])),
            volatility=rounded(self.returns[0, life].std(ddof=1) * np.sqrt(calendar.periods_per_year)),
            champion=champion,
            equal_weights=equal,
            folds=list(map(self._described, self.folds)),
            dates=[calendar.label(period) for period in life[shown].tolist()],
            cumulative=dict(zip(HOLDINGS, map(listed, curves), strict=True)),
        )


def _p(earned: Floats) -> float:
    """The robust test, which need not wait for losses here. Each member has had them, and a good mix has few."""
    found = profile(earned)
    found = replace(found, losses=found.active)
    return float(robust_test(found, earned.shape[1]).p[0]) if found.testable[0] else 1.0
