"""The curves that a strategy opens to in the report. The more strategies have them, the fewer points each gets."""

import numpy as np

from nullsift.panel import Calendar
from nullsift.stats._kernels.compiled import kernel
from nullsift.stats.arrays import Floats, Ints, Singles
from nullsift.stats.folds import ENOUGH, annual_ratio, fold_edges, fold_sums
from nullsift.stats.measures import benchmark_or_cash
from nullsift.validation.decisions import Views
from nullsift.validation.risk import BETA
from nullsift.validation.verdict import Outcome

STRONGEST, MOST_VIEWS = 200, 10_000
# In all the views together, and in one at least and at most.
POINTS, FEWEST_POINTS, MOST_POINTS = 80_000, 12, 120
YEARS, FEWEST_YEARS = 60_000, 5
# Growth is drawn on a logarithmic scale, where ruin has no place.
RUIN = 1e-12


class Viewer:
    """Collects the views of the confirmed and the strongest strategies, a shard at a time."""

    def __init__(self, outcome: Outcome) -> None:
        universe, order = outcome.universe, outcome.ranking
        # The table is in the order of the plan's t.
        t = outcome.marginals.tested.plain_t if universe.plan.marginal_test == "t" else outcome.resampled.t
        order = order[np.argsort(-t[order], kind="stable")]
        wanted = (np.arange(len(order)) < STRONGEST) | (outcome.p_holm[order] <= universe.plan.alpha)
        self._universe, self._ranked = universe, outcome.marginals.rows[order[wanted][:MOST_VIEWS]]
        self._rows = np.sort(self._ranked)[: 0 if universe.plan.metric else None]
        periods, count = len(universe.calendar), max(len(self._rows), 1)
        self._edges = fold_edges(periods, min(max(POINTS // count, FEWEST_POINTS), MOST_POINTS, periods))
        self._year_edges, self._years = _years(universe.calendar, max(YEARS // count, FEWEST_YEARS))
        # A year of days or three of months, but no more than a third of the history.
        window = min(max(universe.calendar.periods_per_year, 36), periods / 3)
        self._span = max(round(window / self._edges[1]), 1)
        self._benchmarks = np.array([benchmark_or_cash(each, universe.cash) for each in universe.benchmarks])

    def _of(self, rows: Ints) -> list[Singles]:
        universe, returns = self._universe, self._universe.load(rows)
        measured, assets = universe.measure(returns, rows), universe.asset[rows]
        series, weights = measured.series, measured.weights
        growth = _growth(returns, self._benchmarks, assets, self._edges)
        curves = np.stack([*np.log(growth[:2]), growth[2], self._rolling(series)], axis=1)
        ends = _growth(returns, self._benchmarks, assets, self._year_edges)[:2]
        yearly = (ends[:, :, 1:] / np.where(np.isnan(ends), 1, ends)[:, :, :-1] - 1).transpose(1, 0, 2)
        betas = -weights[:, 1:-1] if universe.plan.measure == "alpha" else np.full((len(rows), 1), np.nan)
        parts = curves, yearly, betas, self._costs(rows, series, weights[:, 0])
        return [each.astype(np.float32) for each in parts]

    def views(self, risk: Floats) -> Views | None:
        if not (parts := [*map(self._of, self._universe.in_shards(self._rows))]):
            return None
        universe, order = self._universe, np.searchsorted(self._rows, self._ranked)
        curves, yearly, betas, costs = (np.concatenate(each)[order] for each in zip(*parts, strict=True))
        plain = risk[BETA, self._ranked]
        betas[:, 0] = np.where(np.isnan(betas[:, 0] + plain), plain, betas[:, 0])
        dates = [universe.calendar.label(max(edge - 1, 0)) for edge in self._edges.tolist()]
        names, window = [universe.names[row] for row in self._ranked.tolist()], int(self._edges[self._span])
        return Views(names, dates, self._years, window, curves, yearly, betas, costs)

    def _rolling(self, series: Floats) -> Floats:
        totals = np.cumsum(fold_sums(series, np.r_[0, self._edges]), axis=0)
        sums = (totals[self._span :] - totals[: -self._span]).transpose(1, 2, 0)
        ratios = annual_ratio(sums, self._universe.calendar.periods_per_year)
        ratios[sums[0] < max(self._edges[self._span] / 2, min(ENOUGH, self._edges[self._span]))] = np.nan
        return np.pad(ratios, ((0, 0), (self._span, 0)), constant_values=np.nan)

    def _costs(self, rows: Ints, series: Floats, leverage: Floats) -> Floats:
        if (turnover := self._universe.turnover(rows)) is None:
            return np.full((len(rows), 2), np.nan)
        seen = ~np.isnan(turnover + series)
        with np.errstate(all="ignore"):
            traded = np.where(seen, turnover, 0).sum(axis=1) / seen.sum(axis=1)
            erasing = np.maximum(np.nanmean(series, axis=1), 0) / (traded * leverage)
        return np.column_stack([traded * self._universe.calendar.periods_per_year, erasing])


def _years(calendar: Calendar, most: int) -> tuple[Ints, list[str]]:
    """The edges and the names of the last years."""
    if calendar.period == "undated":
        years = (np.arange(len(calendar)) // calendar.periods_per_year).astype(np.int64) + 1
    else:
        years = calendar.dates.astype("datetime64[Y]").astype(np.int64) + 1970
    starts = np.flatnonzero(np.diff(years, prepend=years[0] - 1))[-most:]
    return np.r_[starts, len(calendar)], [str(year) for year in years[starts].tolist()]


@kernel
def _growth(returns: Floats, benchmarks: Floats, assets: Ints, edges: Ints) -> Floats:
    """At each edge: what 1 has become, the same in the benchmark, and the deepest drawdown since the edge before.

    They are NaN outside a strategy's life.
    """
    found = np.full((3, len(returns), len(edges)), np.nan)
    for j, row in enumerate(returns):
        benchmark, own, theirs, level, last = benchmarks[assets[j]], 1.0, 1.0, 1.0, -1
        for k in range(1, len(edges)):
            before, lowest, seen = (own, theirs), 1.0, False
            for t in range(edges[k - 1], edges[k]):
                if not np.isnan(row[t] + benchmark[t]):
                    own, theirs = max(own * (1 + row[t]), RUIN), max(theirs * (1 + benchmark[t]), RUIN)
                    level = min(max(level * (1 + row[t]), 0.0), 1.0)
                    lowest, seen = min(lowest, level), True
            if seen:
                for gap in range(k - 1 if last < 0 else last + 1, k):
                    found[0, j, gap], found[1, j, gap], found[2, j, gap] = (
                        before[0],
                        before[1],
                        0 if last < 0 else found[2, j, last],
                    )
                found[0, j, k], found[1, j, k], found[2, j, k], last = own, theirs, lowest - 1, k
    return found
