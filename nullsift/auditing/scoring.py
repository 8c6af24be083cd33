"""What a search's trials must beat in each market, and its champion there."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import numpy as np

from nullsift.auditing.markets import Market, Moves
from nullsift.errors import InputError
from nullsift.inputs.benchmark import parse_terms
from nullsift.panel import Calendar, Floats, Keys, Mask, Panel, Sweep, period_keys, reindexed
from nullsift.parameters import spelt
from nullsift.plan import Plan, source_of
from nullsift.stats.arrays import Ints
from nullsift.stats.measures import measured
from nullsift.stats.profile import ABSOLUTE_ROUNDING, MIN_PERIODS, varies

MOST_REGRESSORS = 10


@dataclass(frozen=True)
class Scores:
    """Each trial's t, that t `unskewed`, and its annual information ratio. All are NaN where it hardly traded."""

    names: list[str]
    t: Floats
    unskewed: Floats
    ratios: Floats


@dataclass(frozen=True)
class Compared:
    """The real series on a `calendar`, with a row for each: the `benchmarks`, any `factors`, and `cash`.

    Under --benchmark-by the benchmarks are those of the `assets`, and `own` has the asset of each known trial.
    """

    calendar: Calendar
    benchmarks: Floats
    factors: Floats | None = None
    cash: Floats | None = None
    assets: list[str] = field(default_factory=list)
    own: Mapping[str, int] = field(default_factory=dict)


def last_bars(calendar: Calendar, market: Market) -> Ints:
    """The last of the market's dates that each period can cover, whichever end it is dated by."""
    keys = period_keys(market.prices.calendar.dates, calendar.period)
    return np.maximum(np.searchsorted(keys, [*calendar.keys[1:], keys[-1] + 1]) - 1, 0)


def asset_returns(calendar: Calendar, market: Market, moves: Moves) -> Floats:
    """Periods × assets. A period has the market's dates since the one before."""
    keys = period_keys(market.prices.calendar.dates, calendar.period)
    ends = np.searchsorted(keys, calendar.keys, "right")
    levels = np.vstack([np.zeros((1, moves.gap.shape[1])), np.cumsum(moves.total, axis=0)])
    return np.asarray(np.expm1(levels[ends] - levels[np.r_[np.searchsorted(keys, calendar.keys[0]), ends[:-1]]]))


class Yardstick:
    """The plan's comparison, carried into another market. The search's columns `aside` are no trials.

    A benchmark among those columns is read from each replay. Any other series keeps its own part, and the part that
    the assets explain moves with them, so a strategy that tracks it still does.
    """

    def __init__(self, plan: Plan, compared: Compared, aside: Collection[str], market: Market) -> None:
        self.plan, self.compared, self.aside, self._market = plan, compared, aside, market
        self._terms = _among(source_of(plan.benchmark), aside) if not plan.benchmark_by else {}
        self._real = asset_returns(compared.calendar, market, market.real)
        series = [*compared.benchmarks, *(() if compared.factors is None else compared.factors)]
        self._series, self._betas = np.array(series), np.array([self._loadings(each) for each in series])

    def scores(self, trials: Sweep, moves: Moves | None) -> Scores:
        panel, compared, plan = trials.returns, self.compared, self.plan
        names = [name for name in panel.names if name not in self.aside]
        returns = panel.values.T[[name not in self.aside for name in panel.names]] if self.aside else panel.values.T
        benchmarks, factors, cash = self._beside(panel, moves)
        own = (
            np.array([self._asset(name, trials) for name in names]) if plan.benchmark_by else np.zeros(len(names), int)
        )
        t, periods, skew = np.empty((3, len(names)))
        for asset in np.unique(own):
            rows = own == asset if plan.benchmark_by else slice(None)
            series = measured(returns[rows], benchmarks[asset], plan.measure, factors, cash).series
            t[rows], periods[rows], skew[rows] = t_statistics(series)
        # Hall (1992).
        bias = skew / np.sqrt(periods)
        unskewed = t + bias * t**2 / 3 + bias**2 * t**3 / 27 + bias / 6
        return Scores(names, t, unskewed, t * np.sqrt(compared.calendar.periods_per_year / periods))

    def _beside(self, panel: Panel, moves: Moves | None) -> tuple[Floats, Floats | None, Floats | None]:
        compared, series, keys = self.compared, self._series, panel.calendar.keys
        if moves is not None and self._betas.any():
            series = series + self._betas @ (asset_returns(compared.calendar, self._market, moves) - self._real).T
        series, count = self._on(series, keys), len(compared.benchmarks)
        benchmarks = np.zeros((1, len(keys))) if self.plan.against_zero else series[:count]
        if self._terms:
            columns = dict(zip(panel.names, panel.values.T, strict=True))
            benchmarks = np.sum([weight * columns[name] for name, weight in self._terms.items()], axis=0)[None]
        cash = None if compared.cash is None else self._on(compared.cash[None], keys)[0]
        return benchmarks, None if compared.factors is None else series[count:], cash

    def _on(self, rows: Floats, keys: Keys) -> Floats:
        return reindexed(rows, self.compared.calendar.keys, keys)

    def _asset(self, name: str, trials: Sweep) -> int:
        value = trials.parameters.get(name, {}).get(str(self.plan.benchmark_by))
        if value is not None and spelt(value) in self.compared.assets:
            return self.compared.assets.index(spelt(value))
        if name not in self.compared.own:
            raise InputError(f"the trial {name!r} has no {self.plan.benchmark_by}, which its benchmark goes by")
        return self.compared.own[name]

    def _loadings(self, series: Floats) -> Floats:
        """On each asset, from a regression on their mean and on those that it follows most closely."""
        seen, count = ~np.isnan(series), self._real.shape[1]
        if not series[seen].any():
            return np.zeros(count)
        own, assets = series[seen] - series[seen].mean(), self._real[seen] - self._real[seen].mean(axis=0)
        closeness = np.abs(own @ assets) / np.maximum(np.linalg.norm(assets, axis=0), ABSOLUTE_ROUNDING)
        closest = np.argsort(-closeness, kind="stable")[:MOST_REGRESSORS]
        holdings = np.column_stack([np.arange(count)[:, None] == closest, np.full(count, 1 / count)])
        return np.asarray(holdings @ np.linalg.lstsq(assets @ holdings, own)[0]).round(9)


def t_statistics(series: Floats) -> tuple[Floats, Ints, Floats]:
    """Each row's t, periods and skew. Loading the validation's kernels would take a helper longer than these do."""
    missing = np.isnan(series)
    periods, x = (
        np.maximum(series.shape[1] - _count(missing), 2),
        np.where(missing, 0, series) if missing.any() else series,
    )
    mean, square = x.sum(axis=1) / periods, np.einsum("ij,ij->i", x, x) / periods
    third = np.einsum("ij,ij,ij->i", x, x, x) / periods - 3 * mean * square + 2 * mean**3
    deviation = np.sqrt(np.maximum(square - mean**2, 0) * periods / (periods - 1))
    active = _count((x > ABSOLUTE_ROUNDING) | (x < -ABSOLUTE_ROUNDING))
    deviation = np.where((active >= MIN_PERIODS) & varies(mean, deviation), deviation, np.nan)
    return mean * np.sqrt(periods) / deviation, periods, third / deviation**3


def _count(mask: Mask) -> Ints:
    """For each row, several times as fast as `count_nonzero`."""
    return np.asarray(np.bitwise_count(np.packbits(mask, axis=1)).sum(axis=1, dtype=np.int64))


def _among(benchmark: str, columns: Collection[str]) -> dict[str, float]:
    """The weight of each column, if the benchmark is made of these alone."""
    try:
        terms = parse_terms(benchmark, list(columns), ())
    except InputError:
        return {}
    return {} if any(term.source is not None for term in terms) else {str(term.column): term.weight for term in terms}
