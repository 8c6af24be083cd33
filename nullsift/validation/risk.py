"""What a manager asks of any strategy's own returns."""

import numpy as np

from nullsift.stats._kernels.compiled import kernel, summing_kernel
from nullsift.stats.arrays import Floats, Ints
from nullsift.stats.measures import is_cash
from nullsift.validation.shards import Shard

MEAN, VOLATILITY, DRAWDOWN, BETA = range(4)


def risk_figures(shard: Shard, rows: slice, returns: Floats) -> Floats:
    """Rows of the mean per period, the volatility a year, the deepest fall from a peak, and the beta.

    They are over the periods that the benchmark covers. A loss or a score has only the first, and there is no beta to
    zero or to cash.
    """
    figures = _figures(returns, shard.benchmarks, shard.asset[rows])
    figures[VOLATILITY] *= np.sqrt(shard.calendar.periods_per_year)
    for some, benchmark in shard.by_benchmark(rows):
        if is_cash(benchmark):
            figures[BETA, some] = np.nan
    if shard.plan.metric:
        figures[VOLATILITY:] = np.nan
    return figures


@kernel
def _figures(returns: Floats, benchmarks: Floats, assets: Ints) -> Floats:
    figures = np.full((4, len(returns)), np.nan)
    for j in range(len(returns)):
        row, benchmark, level, lowest = returns[j], benchmarks[assets[j]], 1.0, 1.0
        for t in range(len(row)):
            if not np.isnan(row[t] + benchmark[t]):
                level = min(level * (1 + row[t]), 1.0)
                lowest = min(lowest, level)
        n, total, squares, market, market_squares, shared = _sums(row, benchmark)
        if n > 1:
            figures[MEAN, j], figures[DRAWDOWN, j] = total / n, 1 - max(lowest, 0.0)
            figures[VOLATILITY, j] = np.sqrt(max(squares - total**2 / n, 0) / (n - 1))
            figures[BETA, j] = (shared - total * market / n) / (market_squares - market**2 / n)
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
