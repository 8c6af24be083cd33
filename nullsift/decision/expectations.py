"""Every tested strategy's forecast, and how such forecasts have fared."""

import numpy as np

from nullsift.decision.forecasting import Forecaster
from nullsift.decision.summaries import Summaries
from nullsift.stats.arrays import stack
from nullsift.stats.threads import on_all_cores
from nullsift.validation.decisions import Checkpoint, Forecasts
from nullsift.validation.diagnostics.outlook import Estimates
from nullsift.validation.diagnostics.values import rounded
from nullsift.validation.verdict import Outcome

# The record and the walk forward look at every so many of the forecaster's steps.
STRIDE = 3
ROWS_PER_BATCH = 4096


class Expectations:
    """`ranked` has the tested strategies' rows in the universe, and `forecast` and its `margin` are in that order.

    `drifts` is what the record showed at each of the earlier edges that are looked at, and `drift` what it shows now.
    """

    def __init__(self, outcome: Outcome, summaries: Summaries) -> None:
        universe, order, estimates = outcome.universe, outcome.ranking, Estimates(outcome)
        self.ranked, self._calendar, horizon = summaries.ranked, universe.calendar, universe.mandate.horizon
        excess, yearly = outcome.marginals.excess, universe.calendar.periods_per_year
        self.forecaster = forecaster = Forecaster(
            excess.steps.whole(), self.ranked, excess.step_edges, yearly, horizon, universe.trials
        )
        shrunken = np.array([estimates.shrunken * estimates.annual, estimates.doubt * estimates.annual**2])
        if outcome.marginals.charges.search.kind == "adaptive":
            # Shrinkage pays for a choice among the trials, and not for what a search fitted in making them.
            unproven = [not universe.is_proven(universe.names[row]) for row in outcome.marginals.rows.tolist()]
            shrunken[0, unproven] = np.minimum(shrunken[0, unproven], 0)
        if passed := universe.audited.passed:
            # What a search fits by luck adds to a real edge as noise does: in squares.
            luck = np.array([passed.get(universe.names[row], 0) for row in outcome.marginals.rows.tolist()])
            ratio = outcome.marginals.tested.sharpe * estimates.annual
            shrunken[0] = np.minimum(
                shrunken[0], np.where(luck > 0, np.sqrt(np.maximum(ratio**2 - luck**2, 0)), np.inf)
            )
        parts = np.array_split(np.arange(len(order)), -(-len(order) // ROWS_PER_BATCH))
        known = stack(
            on_all_cores(lambda rows: forecaster.standing(forecaster.now, rows, shrunken[:, order[rows]]), parts)
        )
        self.drift = forecaster.drift(forecaster.now)
        self.drifts = {edge: forecaster.drift(edge) for edge in forecaster.steps[-STRIDE::-STRIDE][::-1]}
        self.forecast, self.margin = self.drift.expected(known), self.drift.margin(known, horizon)

    def described(self) -> Forecasts:
        record = [found for edge in self.drifts if (found := self._checkpoint(edge))]
        drift = self.drift
        return Forecasts(rounded(drift.probability), rounded(self.forecaster.half_life), rounded(drift.share), record)

    def _checkpoint(self, edge: int) -> Checkpoint | None:
        forecaster, drift, label = self.forecaster, self.drifts[edge], self._calendar.label
        known = forecaster.winners[edge]
        outcome, years, enough = forecaster.outcomes(known.rows, edge, forecaster.now)
        if not enough.any():
            return None
        forecast, stop = drift.expected(known), min(edge + forecaster.reach, forecaster.now)
        covered = np.abs(outcome - forecast) <= drift.margin(known, np.where(enough, years, 1))
        means = [rounded(each[enough].mean()) for each in (known.ratio, known.steady, forecast, outcome, covered)]
        dates = label(forecaster.edges[edge] - 1), label(forecaster.edges[stop] - 1)
        return Checkpoint(*dates, int(enough.sum()), *means)
