"""From a shortlist of strategies to a mix of them. The portfolio and each fold of its walk forward choose alike."""

from dataclasses import dataclass, replace

import numpy as np

from nullsift.decision.weighting import Mix, RiskModel, best_mix
from nullsift.stats.arrays import Floats, Ints, Mask
from nullsift.stats.measures import Measured, benchmark_or_cash, is_cash
from nullsift.validation.exposure import leverage, may_be_levered
from nullsift.validation.shards import Rows, Shard
from nullsift.validation.universe import Universe

MOST_CONSIDERED = 300
CELLS_KEPT = 1 << 24
# A history has ended if it has nothing in the last quarter of a year, or this share of the calendar if that is less.
LATELY = 1 / 24


def room(universe: Universe) -> int:
    """How many strategies may be held in memory at once."""
    return max(CELLS_KEPT // len(universe.calendar), 16)


def shortlist(ranked: Ints, most: int) -> Ints:
    """The strongest half and an even spread of the rest, since the strongest may all be one bet."""
    if len(ranked) <= most:
        return ranked
    spread = np.linspace(most // 2, len(ranked) - 1, most - most // 2).round().astype(np.int64)
    return ranked[np.r_[np.arange(most // 2), spread]]


def hedge(shard: Shard, rows: Rows, returns: Floats, until: int) -> tuple[Measured, Floats]:
    """The plan's measure, fitted on the periods before `until`, and what holding by its weights earns in all."""

    def known(series: Floats) -> Floats:
        return np.where(np.arange(series.shape[1]) < until, series, np.nan)

    if shard.plan.measure == "excess":
        # Nothing is fitted.
        whole = shard.measure(returns, rows)
        return replace(whole, series=known(whole.series)), whole.series
    measured = shard.measure(known(returns), rows)
    weights, factors = measured.weights, () if shard.factors is None else shard.factors.T
    hedged = weights[:, :1] * returns + weights[:, 1:2] * shard.benchmarks[shard.asset[rows]]
    for column, series in enumerate([*factors, shard.cash], 2):
        if series is not None:
            hedged += weights[:, column, None] * series
    return measured, hedged


class Shortlist:
    """Some strategies as they were known before the period `until`. `measured` and `hedged` are as `hedge` gives."""

    def __init__(self, universe: Universe, rows: Ints, returns: Floats, until: int) -> None:
        self.universe, self.rows, self.until, self._returns = universe, rows, until, returns
        self.measured, self.hedged = hedge(universe, rows, returns, until)

    def faults(self, among: Ints, forecasts: Floats, trials: int) -> dict[str, Mask]:
        """What may keep each of some survivors out of a portfolio."""
        universe, rows = self.universe, self.rows[among]
        last = self.until - np.argmin(np.isnan(self.hedged[:, : self.until])[among, ::-1], axis=1)
        lately = max(min(universe.calendar.periods_per_year / 4, LATELY * self.until), 1)
        names, is_now = [universe.names[row] for row in rows.tolist()], self.until == len(universe.calendar)
        # A holdout that confirmed nothing speaks against the whole search.
        refuted = universe.fell_short if universe.held_up or not universe.fell_short else set(names)
        return {
            "closed_profit": np.array([name in universe.closed for name in names]),
            "holdout": np.array([is_now and name in refuted for name in names]),
            "audit": np.array([is_now and name in universe.audited.failed for name in names]),
            "look_ahead": np.array([name in universe.audited.suspects for name in names]),
            "leverage": trials * self._p_unlevered(among, is_now) > universe.plan.alpha,
            "ended": last <= last.max() - lately,
            "decayed": forecasts <= 0,
        }

    def _p_unlevered(self, among: Ints, is_now: bool) -> Floats:
        """The regression with delays is slow, so at an earlier date the plain beta must first show leverage."""
        universe, past, p = self.universe, slice(self.until), np.zeros(len(among))
        cash = None if universe.cash is None else universe.cash[past]
        for some, own in universe.by_benchmark(self.rows[among]) if universe.plan.measure == "excess" else ():
            benchmark, places = benchmark_or_cash(own, universe.cash)[past], np.arange(len(among))[some]
            if is_cash(benchmark):
                continue
            if not is_now:
                places = places[may_be_levered(self.hedged[among[places], past], benchmark)]
            if len(places):
                p[places] = leverage(self._returns[among[places], past], benchmark, cash)[1]
        return p

    def risk(self, among: Ints) -> RiskModel:
        return RiskModel(self.hedged[among, : self.until], self.universe.calendar.periods_per_year)

    def choose(self, among: Ints, forecasts: Floats, trials: int) -> "Choice":
        """The best mix of those survivors that have no fault."""
        faults = self.faults(among, forecasts, trials)
        sound = ~np.any(list(faults.values()), axis=0)
        if not sound.any():
            return Choice(among[sound], faults)
        risk = self.risk(among[sound])
        return Choice(
            among[sound], faults, risk, best_mix(risk, forecasts[sound], self.universe.mandate.target_volatility)
        )


@dataclass(frozen=True)
class Choice:
    """`eligible` are places in the shortlist, which `risk` and `mix` describe if there are any."""

    eligible: Ints
    faults: dict[str, Mask]
    risk: RiskModel | None = None
    mix: Mix | None = None


class Pool:
    """The returns of some strategies, by their places in `ranked`, loaded in one pass."""

    def __init__(self, universe: Universe, ranked: Ints, places: Ints) -> None:
        self._universe, self._ranked, self._rows = universe, ranked, np.unique(ranked[places])
        self._returns = universe.load(self._rows)

    def before(self, places: Ints, until: int) -> Shortlist:
        rows = self._ranked[places]
        return Shortlist(self._universe, rows, self._returns[np.searchsorted(self._rows, rows)], until)
