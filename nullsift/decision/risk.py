"""What a manager asks of any strategy's own returns."""

import numpy as np

from nullsift.stats._kernels.compiled import kernel, summing_kernel
from nullsift.stats.arrays import Floats
from nullsift.stats.measures import is_cash
from nullsift.stats.threads import cores, on_all_cores
from nullsift.validation.universe import Universe

MEAN, VOLATILITY, DRAWDOWN, BETA = range(4)
FEW_CELLS = 1 << 19


def risk_figures(universe: Universe, rows: slice, returns: Floats) -> Floats:
    """Rows of the mean per period, the volatility a year, the deepest fall from a peak, and the beta.

    They are over the periods that the benchmark covers. A loss or a score has only the first, and there is no beta to
    zero or to cash.
    """
    figures, assets = np.empty((4, len(returns))), universe.asset[rows]
    parts = 1 if returns.size < FEW_CELLS else cores()

    def fill(part: int) -> None:
        some = slice(len(returns) * part // parts, len(returns) * (part + 1) // parts)
        figures[:, some] = _figures(returns[some], universe.benchmarks, assets[some])

    on_all_cores(fill, range(parts))
    figures[VOLATILITY] *= np.sqrt(universe.calendar.periods_per_year)
    for some, benchmark in universe.by_benchmark(rows):
        if is_cash(benchmark):
            figures[BETA, some] = np.nan
    if universe.plan.metric:
        figures[VOLATILITY:] = np.nan
    return figures


@kernel
def _figures(returns: Floats, benchmarks: Floats, assets: np.ndarray) -> Floats:
    figures = np.full((4, len(returns)), np.nan)
    for j, row in enumerate(returns):
        benchmark = benchmarks[assets[j]]
        n, total, squares, market, market_squares, shared = _sums(row, benchmark)
        if n > 1:
            figures[MEAN, j] = total / n
            figures[VOLATILITY, j] = np.sqrt(max(squares - total**2 / n, 0) / (n - 1))
            figures[BETA, j] = (shared - total * market / n) / (market_squares - market**2 / n)
            level = lowest = 1.0
            for t in range(len(row)):
                if not np.isnan(row[t] + benchmark[t]):
                    level = min(level * (1 + row[t]), 1.0)
                    lowest = min(lowest, level)
            figures[DRAWDOWN, j] = 1 - max(lowest, 0.0)
    return figures


@summing_kernel
def _sums(row: Floats, benchmark: Floats) -> tuple[float, float, float, float, float, float]:
    n = total = squares = market = market_squares = shared = 0.0
    for t in range(len(row)):
        seen = row[t] == row[t] and benchmark[t] == benchmark[t]
        own, theirs = (row[t] if seen else 0.0), (benchmark[t] if seen else 0.0)
        n, total, squares = n + seen, total + own, squares + own * own
        market, market_squares, shared = market + theirs, market_squares + theirs * theirs, shared + own * theirs
    return n, total, squares, market, market_squares, shared
