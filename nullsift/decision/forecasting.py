"""The information ratio to expect of each strategy, learnt from how the study's earlier winners held up.

Two accounts of the study are weighed. If its edges are steady, the shrunken ratio is the forecast. If they drift,
recent years count for more, and only the share that recent winners kept is expected to last. The study's record
decides between them: at each of its last dates, what the winners of the time promised, and what they went on to earn.
"""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from scipy.special import expit, ndtri

from nullsift.stats.arrays import Floats, Ints, Mask, stack, take
from nullsift.stats.folds import COUNT, LAGGED, SQUARES, STEPS, SUM, annual_ratio
from nullsift.stats.profile import MIN_PERIODS
from nullsift.stats.shrinkage import Prior

Ratio = TypeVar("Ratio", float, Floats)
COVERAGE = 0.8
# In years. A short history has a half-life of a third of its length, and the share kept has half the memory.
HALF_LIFE = 6.0
# The log odds of drift before the record is read. Higher ones would cost accuracy where edges are steady.
PRIOR_ODDS = -2.5
WINNING_T, MOST_WINNERS = 2.0, 200
SHORTEST_OUTCOME = 8
# Equally likely under drift: the share of a ratio that lasts, and how far it wanders, as a multiple of itself.
SHARES = np.linspace(0, 1, 21)
WANDERING = np.array([0.2, 0.35, 0.5, 0.7, 1.0])


@dataclass(frozen=True)
class Standing:
    """What was known of some strategies at a date. Ratios are annual.

    `steady` is the shrunken ratio, and `recent` is that as recent years have changed it. `doubt` is the variance of
    the true ratio, and `noise` that of a year's outcome round it. `years` is the length of the history.
    """

    rows: Ints
    ratio: Floats
    steady: Floats
    recent: Floats
    doubt: Floats
    noise: Floats
    years: Floats


@dataclass(frozen=True)
class Drift:
    """The `probability` that edges drift and, if they do, the `share` that lasts and their `wandering`."""

    probability: float
    share: float
    wandering: float

    def expected(self, known: Standing) -> Floats:
        """Costs don't decay, so a loser is expected to go on losing."""
        drifted = np.where(known.recent > 0, self.share, 1) * known.recent
        return np.where(known.steady > 0, known.steady + self.probability * (drifted - known.steady), known.steady)

    def margin(self, known: Standing, years: float | Floats) -> Floats:
        """How far from the expected ratio that of so many years falls, at most, with the chance `COVERAGE`."""
        variance = known.noise / years + known.doubt + self.probability * (self.wandering * self.expected(known)) ** 2
        return np.asarray(ndtri(0.5 + COVERAGE / 2) * np.sqrt(variance))


class Forecaster:
    """Forecasts at any of the last `edges`, each from the blocks before it alone.

    `sums` are every strategy's `step_sums` between them, and rows are places in `ranked`, which lists those to
    forecast. `trials` counts all that were tried.
    """

    def __init__(
        self, sums: Floats, ranked: Ints, edges: Ints, periods_per_year: float, horizon: float, trials: int
    ) -> None:
        self.edges, self.yearly, self._sums, self._ranked, self.now = edges, periods_per_year, sums, ranked, len(sums)
        self.steps = range(max(self.now - STEPS + 1, 1), self.now)
        self.reach = max(round(horizon * periods_per_year / (edges[-1] - edges[-2])), 1)
        self.half_life = min(HALF_LIFE, float(np.median(sums[:, COUNT].sum(axis=0)[ranked])) / periods_per_year / 3)
        self._begun, self._priors, self.winners = dict[int, int](), dict[int, Prior](), dict[int, Standing]()
        totals = np.zeros((sums.shape[1], len(ranked)))
        for edge in range(1, self.now):
            totals += sums[edge - 1].take(ranked, axis=1)
            if edge in self.steps:
                ratio, errors = self._estimates(totals)
                self._begun[edge] = trials - int(np.count_nonzero(totals[COUNT] < MIN_PERIODS))
                self._priors[edge] = Prior(ratio, errors, self._begun[edge])
                self.winners[edge] = self.standing(edge, leaders(self._t(edge, totals), WINNING_T)[:MOST_WINNERS])
        self._winners = stack(list(self.winners.values()))
        self._dates = np.repeat(self.steps, [len(each.rows) for each in self.winners.values()])
        self._recorded = np.unique(self._winners.rows)
        self._totals = np.cumsum(sums.take(ranked[self._recorded], axis=2), axis=0)

    def t(self, edge: int) -> Floats:
        """The textbook t before an edge. NaN for a strategy that can't be tested by then, or has ended."""
        return self._t(edge, self._sums[:edge, :LAGGED].sum(axis=0).take(self._ranked, axis=1))

    def begun(self, edge: int) -> int:
        """m before an edge. Trials without a history by then were no part of the search yet."""
        return self._begun[edge]

    def standing(self, edge: int, rows: Ints, shrunken: Floats | None = None) -> Standing:
        """`shrunken` is the rows' posterior. It is needed for the last edge, whose tests have given it."""
        sums = self._sums[:edge].take(self._ranked[rows], axis=2)
        totals, ages = sums.sum(axis=0), np.cumsum(sums[::-1, COUNT], axis=0)[::-1] - sums[:, COUNT] / 2
        ratio, errors = self._estimates(totals)
        steady, doubt = self._priors[edge].posterior(ratio, errors) if shrunken is None else shrunken
        real = np.clip(np.divide(steady, ratio, out=np.zeros(len(rows)), where=ratio != 0), 0, 1)
        lately = self._ratio((sums * np.exp2(-ages / self.yearly / self.half_life)[:, None]).sum(axis=0))
        recent = steady + real * np.nan_to_num(lately - ratio)
        noise = inflation(totals) + steady**2 / (2 * self.yearly)
        return Standing(rows, ratio, steady, recent, doubt, noise, totals[COUNT] / self.yearly)

    def outcomes(self, rows: Ints, starts: Ints | int, until: int) -> tuple[Floats, Floats, Mask]:
        """Some winners' ratios over the horizon after each start, or up to `until`; the years; and if they suffice."""
        stops, places = np.minimum(starts + self.reach, until), np.searchsorted(self._recorded, rows)
        sums = (self._totals[stops - 1, :, places] - self._totals[starts - 1, :, places]).T
        ratio = self._ratio(sums)
        return ratio, sums[COUNT] / self.yearly, (sums[COUNT] >= SHORTEST_OUTCOME) & ~np.isnan(ratio)

    def drift(self, edge: int) -> Drift:
        """What the record before an edge shows."""
        earlier = np.flatnonzero(self._dates < edge)
        outcome, years, enough = self.outcomes(self._winners.rows[earlier], self._dates[earlier], edge)
        chosen = earlier[enough]
        known, starts, years = take(self._winners, chosen), self._dates[chosen], years[enough]
        outcome = unbiased(outcome[enough], years * self.yearly)
        middles = (self.edges[starts] + self.edges[np.minimum(starts + self.reach, edge)]) / 2
        memory = 0.25 ** ((self.edges[edge] - middles) / self.yearly / self.half_life)
        of_means, of_spreads = self._redundancy(known, edge)

        def fit_of_shares(promised: Floats, precision: Floats) -> Floats:
            weighted = precision * promised / of_means
            return np.asarray(SHARES * (weighted * outcome).sum() - SHARES**2 * (weighted * promised).sum() / 2)

        def fit_of_wandering(promised: Floats, luck: Floats, sizes: Floats) -> Floats:
            variance = luck + (sizes[:, None] * promised) ** 2
            return np.asarray(-((outcome - promised) ** 2 / variance + np.log(variance)).sum(axis=1) / (2 * of_spreads))

        # Drift shows as winners that fall short together, or that scatter more than luck would have them. The luck
        # of their past counts in full: what the whole search shared of it, shrinkage can't tell from skill.
        luck = known.noise / years + known.noise / known.years
        shortfall = fit_of_shares(known.steady, 1 / luck)
        scatter = fit_of_wandering(known.steady, luck, np.r_[0, WANDERING])
        evidence = _log_mean(np.array([_log_mean(shortfall) - shortfall[-1], _log_mean(scatter[1:]) - scatter[0]]))
        return Drift(
            float(expit(PRIOR_ODDS + evidence)),
            _posterior_mean(SHARES, fit_of_shares(known.recent, memory * years / known.noise)),
            _posterior_mean(WANDERING, fit_of_wandering(known.recent, known.noise / years + known.doubt, WANDERING)),
        )

    def _redundancy(self, winners: Standing, edge: int) -> tuple[float, float]:
        """How many of the record's entries are worth one, for a mean and for a spread. They overlap and correlate."""
        rows, entries = np.unique(winners.rows, return_inverse=True)
        sums = self._sums[self.steps.start - 1 : edge, :, self._ranked[rows]]
        overlap = max(min(self.reach, len(sums) / 2), 1)
        if len(sums) < 4 or not len(rows):
            return overlap * max(len(rows), 1), overlap * max(len(rows), 1)
        counts = np.maximum(sums[:, COUNT].sum(axis=0), 1)
        surprises = sums[:, SUM] - sums[:, COUNT] * sums[:, SUM].sum(axis=0) / counts
        surprises /= np.maximum(np.linalg.norm(surprises, axis=0), np.finfo(float).tiny)
        weights = np.bincount(entries, np.abs(winners.steady)) + np.finfo(float).eps
        together = np.square(surprises @ weights).sum() / np.square(weights).sum()
        squared = np.square(surprises @ surprises.T).sum() / len(rows) - (len(rows) - 1) / (len(sums) - 1)
        return overlap * max(float(together), 1), max(overlap * 2 / 3, 1) * max(float(squared), 1)

    def _t(self, edge: int, totals: Floats) -> Floats:
        running = (totals[COUNT] >= MIN_PERIODS) & (self._sums[edge - 1, COUNT, self._ranked] > 0)
        return np.where(running, self._ratio(totals) * np.sqrt(totals[COUNT] / self.yearly), np.nan)

    def _estimates(self, totals: Floats) -> tuple[Floats, Floats]:
        """The ratios, and their errors where the history is long enough."""
        counts = np.where(totals[COUNT] >= MIN_PERIODS, totals[COUNT], np.nan)
        return self._ratio(totals), np.sqrt(inflation(totals) * self.yearly / counts)

    def _ratio(self, sums: Floats) -> Floats:
        return annual_ratio(sums, self.yearly)


def leaders(t: Floats, least: float) -> Ints:
    """The places of those that reach `least`, from the largest down."""
    rows = np.flatnonzero(t >= least)
    return rows[np.argsort(-t[rows], kind="stable")]


def unbiased(ratio: Ratio, periods: Ratio) -> Ratio:
    """The ratio of few periods is too large on average (Hedges 1981)."""
    return ratio * (1 - 3 / (4 * periods - 5))


def inflation(sums: Floats) -> Floats:
    """The variance of a mean over what independent periods would give, as for an AR(1)."""
    with np.errstate(all="ignore"):
        centring = sums[SUM] ** 2 / sums[COUNT]
        correlation = np.clip(np.nan_to_num((sums[LAGGED] - centring) / (sums[SQUARES] - centring)), 0, 0.9)
    return np.asarray((1 + correlation) / (1 - correlation))


def _log_mean(logs: Floats) -> float:
    return float(np.logaddexp.reduce(logs) - np.log(len(logs)))


def _posterior_mean(values: Floats, log_likelihood: Floats) -> float:
    return float(np.average(values, weights=np.exp(log_likelihood - log_likelihood.max())))
