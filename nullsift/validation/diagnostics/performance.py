"""The champion through time, and against the cost of trading."""

import numpy as np

from nullsift.panel import Calendar
from nullsift.stats.arrays import UPPER, Floats
from nullsift.stats.folds import sharpe_ratio
from nullsift.validation.diagnostics.outlook import Estimates
from nullsift.validation.diagnostics.records import Costs, Path, SubPeriod
from nullsift.validation.diagnostics.values import finite, listed, thinned

PARTS = 6
SHORTEST_PART = 12
BASIS_POINT = 1e-4


def path(series: Floats, estimates: Estimates) -> Path:
    """After k periods, luck of a given t has earned t·ω·√k."""
    life, universe, row = np.flatnonzero(~np.isnan(series)), estimates.universe, estimates.row
    shown, alpha = thinned(len(life)), universe.plan.alpha
    unit = estimates.errors[row] * estimates.marginals.tested.deviation[row] * np.sqrt(len(life) * (shown + 1.0))
    levels = sorted(estimates.luck(chance, UPPER) for chance in (1 - alpha, 0.5, alpha))
    low, median, high = (listed(t * unit) if np.isfinite(levels[-1]) else [] for t in levels)
    dates = [universe.calendar.label(int(period)) for period in life[shown]]
    return Path(dates, listed(np.cumsum(series[life])[shown]), low, median, high)


def sub_periods(series: Floats, calendar: Calendar) -> list[SubPeriod]:
    life = np.flatnonzero(~np.isnan(series))
    return [
        SubPeriod(
            calendar.label(part[0]),
            calendar.label(part[-1]),
            len(part),
            float(series[part].mean()),
            finite(sharpe_ratio(series[part]) * np.sqrt(calendar.periods_per_year)),
        )
        for part in np.array_split(life, min(PARTS, len(life) // SHORTEST_PART))
    ]


def costs(series: Floats, column: int, estimates: Estimates) -> Costs | None:
    """None without turnover. A period with no figure for it is charged the mean of the others."""
    universe, row, life = estimates.universe, estimates.row, ~np.isnan(series)
    turnover = universe.turnover(np.array([column]))
    if turnover is None or not np.nansum(turnover[0, life]) > 0:
        return None
    traded = float(np.nanmean(turnover[0, life]))
    charged = universe.load(slice(column, column + 1)) - BASIS_POINT * np.nan_to_num(turnover, nan=traded)
    # Measured again, since under `sharpe` a cost is levered with the returns.
    after = universe.measure(charged, slice(column, column + 1)).series[0]
    drag = np.nanmean(series - after) / BASIS_POINT
    if not drag > 0:
        return None
    ratios = np.maximum([estimates.sharpe, estimates.shrunken[row], estimates.lower[row]], 0)
    return Costs(traded, *(ratios * estimates.marginals.tested.deviation[row] / drag).tolist())
