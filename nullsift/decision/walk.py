"""The portfolio's test: at each of some dates it is chosen again from the past alone, and held until the next."""

import numpy as np
from scipy.special import ndtr, ndtri

from nullsift.decision.expectations import Expectations
from nullsift.decision.selection import MOST_CONSIDERED, Pool, room, shortlist
from nullsift.decision.weighting import scaled
from nullsift.stats.arrays import Floats, Ints
from nullsift.stats.corrections import adjust
from nullsift.stats.folds import sharpe_ratio
from nullsift.stats.marginal import marginal_p
from nullsift.validation.decisions import PortfolioWalk, WalkFold
from nullsift.validation.diagnostics.values import listed, rounded, thinned
from nullsift.validation.verdict import Outcome

HOLDINGS = ("portfolio", "champion", "equal_weights")
# Before its record, the portfolio is trusted to keep its promise to within this share.
TRUST = 0.15


def contenders(outcome: Outcome, expectations: Expectations) -> dict[int, Ints]:
    """At each fold, the strategies that could survive, strongest first.

    The robust p is never below the textbook's, so the rest need no test. A trial that was built from others was built
    with the whole history in view, and takes no part.
    """
    forecaster, plan, found = expectations.forecaster, outcome.universe.plan, {}
    built = outcome.marginals.charges.terms[outcome.ranking] > 0
    for edge in expectations.drifts:
        ranked = forecaster.leaders(edge, -ndtri(plan.alpha), len(built))
        ranked = ranked[~built[ranked]]
        if len(ranked):
            ranked = ranked[adjust(ndtr(-forecaster.t(edge)[ranked]), "holm", forecaster.begun(edge)) <= plan.alpha]
        found[edge] = ranked
    most = MOST_CONSIDERED
    while True:
        lists = {edge: shortlist(ranked, most) for edge, ranked in found.items()}
        if most <= 2 or len({place for each in lists.values() for place in each.tolist()}) <= room(outcome.universe):
            return lists
        most //= 2


class Walk:
    """`returns` has a row for each of `HOLDINGS`, all scaled alike, and `promised` is each period's forecast."""

    def __init__(self, outcome: Outcome, expectations: Expectations, lists: dict[int, Ints], pool: Pool) -> None:
        self._universe, self._expectations = outcome.universe, expectations
        periods, edges = len(outcome.universe.calendar), expectations.forecaster.edges
        self.returns, self.promised = np.full((len(HOLDINGS), periods), np.nan), np.zeros(periods)
        self.folds: list[WalkFold] = []
        for (edge, places), stop in zip(lists.items(), [*edges[list(lists)[1:]], periods], strict=False):
            self._hold(edge, places, pool, slice(edges[edge], stop))

    def _hold(self, edge: int, places: Ints, pool: Pool, dates: slice) -> None:
        universe, forecaster = self._universe, self._expectations.forecaster
        trials, survivors, mix = forecaster.begun(edge), places, None
        if len(places):
            known = pool.before(places, dates.start)
            p = marginal_p(known.measured.series.T, universe.plan.marginal_test)
            survivors = np.flatnonzero(adjust(p, "holm", trials) <= universe.plan.alpha)
        if len(survivors):
            forecasts = self._expectations.drifts[edge].expected(forecaster.standing(edge, places[survivors]))
            choice = known.choose(survivors, forecasts, trials)
            if choice.risk and (mix := choice.mix):
                count = len(choice.eligible)
                rivals = [np.eye(1, count)[0], np.ones(count)]
                weights = [each * scaled(choice.risk, each, universe.mandate.target_volatility)[0] for each in rivals]
                later = known.hedged[choice.eligible, dates]
                earned = np.array([mix.weights, *weights]) @ np.nan_to_num(later)
                self.returns[:, dates] = np.where(np.isnan(later).all(axis=0), np.nan, earned)
                self.promised[dates] = mix.forecast
        if mix or self.folds:
            if not mix:
                self.returns[:, dates] = 0
            ends = universe.calendar.label(dates.start), universe.calendar.label(dates.stop - 1)
            held, forecast = (int(np.count_nonzero(mix.weights)), rounded(mix.forecast)) if mix else (0, None)
            self.folds.append(WalkFold(*ends, len(survivors), held, forecast, self.ratio(self.returns[0, dates])))

    def ratio(self, returns: Floats) -> float | None:
        ratio = sharpe_ratio(returns) * np.sqrt(self._universe.calendar.periods_per_year)
        return None if np.isnan(ratio) else rounded(ratio)

    def share_kept(self) -> float:
        """How much of its promise the portfolio has kept, lately. Fitted weights promise more than their parts do."""
        yearly, held = self._universe.calendar.periods_per_year, (self.promised > 0) & ~np.isnan(self.returns[0])
        if held.sum() < 2 or not (deviation := self.returns[0, held].std()):
            return 1.0
        age = (len(held) - np.flatnonzero(held)) / yearly
        weights = 0.5 ** (age / self._expectations.forecaster.half_life) * self.promised[held] / yearly
        earned = weights @ self.returns[0, held] * np.sqrt(yearly) / deviation
        return float(np.clip((earned + TRUST**-2) / (weights @ self.promised[held] + TRUST**-2), 0, 1))

    def described(self) -> PortfolioWalk:
        calendar, life = self._universe.calendar, np.flatnonzero(~np.isnan(self.returns[0]))
        if len(life) < 2:
            return PortfolioWalk()
        shown, (own, champion, equal) = thinned(len(life)), map(self.ratio, self.returns)
        curves = np.cumsum(self.returns[:, life], axis=1)[:, shown]
        return PortfolioWalk(
            information_ratio=own,
            p=rounded(marginal_p(self.returns[0])[0]),
            volatility=rounded(self.returns[0, life].std(ddof=1) * np.sqrt(calendar.periods_per_year)),
            champion=champion,
            equal_weights=equal,
            folds=self.folds,
            dates=[calendar.label(period) for period in life[shown].tolist()],
            cumulative=dict(zip(HOLDINGS, map(listed, curves), strict=True)),
        )
