"""Returns that look like skill and are none."""

import numpy as np

from benchmarks.searches.parts import against, against_zero, monthly_market, noise, sold_puts, world


@world
def part_in_cash(random, measure="alpha"):
    bills = 0.004 + 0.002 * np.sin(np.arange(120) / 20 + random.uniform(0, 6))
    market = monthly_market(random, 120) + bills
    fund = 0.6 * market + 0.4 * bills + random.normal(0, 0.003, 120)
    return against(market, fund, measure=measure, cash=bills, periods_per_year=12)


@world
def part_in_cash_by_sharpe(random):
    return part_in_cash(random, "sharpe")


def _marked(random, market, weights, measure="alpha", periods_per_year=12):
    marked = np.convolve(market + random.normal(0, market.std() / 5, len(market)), weights, "valid")
    return against(market[len(weights) - 1 :], marked, measure=measure, cash="zero", periods_per_year=periods_per_year)


@world
def stale_marks(random):
    return _marked(random, monthly_market(random, 242), [0.6, 0.3, 0.1])


@world
def slightly_stale_marks(random):
    return _marked(random, monthly_market(random, 241), [0.975, 0.025])


@world
def very_stale_marks(random):
    return _marked(random, monthly_market(random, 263), 0.3 * 0.7 ** np.arange(24))


@world
def stale_marks_by_sharpe(random):
    return _marked(random, monthly_market(random, 242), [0.6, 0.3, 0.1], "sharpe")


@world
def another_clock(random):
    """The fund closes half a day before or after the benchmark."""
    halves = 0.0003 + 0.007 * random.standard_normal(2 * 5040 + 2)
    start = 2 * random.integers(2)
    market, fund = (halves[first:][: 2 * 5040].reshape(-1, 2).sum(axis=1) for first in (1, start))
    return against(market, fund + random.normal(0, 0.002, 5040), measure="alpha", cash="zero")


@world
def levered_market(random):
    """Its mean is truly higher, so Holm may confirm it, here and in the next."""
    market = monthly_market(random, 240)
    return against(market, 1.3 * market + random.normal(0, 0.003, 240), periods_per_year=12)


@world
def levered_market_variants(random):
    market = monthly_market(random, 480)
    return against(market, np.outer(market, np.linspace(1.1, 2, 50)) + noise(random, 50, 0, 480), periods_per_year=12)


@world
def short_puts(random):
    return against_zero(sold_puts(random, 60), periods_per_year=12)


@world
def short_puts_for_twenty_years(random):
    return against_zero(sold_puts(random, 240), periods_per_year=12)


@world
def market_and_short_puts(random):
    market = monthly_market(random, 60)
    return against(market, market + sold_puts(random, 60), measure="alpha", cash="zero", periods_per_year=12)


def _closed_profit(random, days=365):
    """Ten driftless coins are sold at a gain of 1%, and losers stay open. Also the coins' own mean return."""
    moves, price, profits = random.normal(0, 0.01, (days, 8, 10)), np.ones(10), np.zeros(days)
    for day, bars in enumerate(moves):
        for move in bars:
            price *= 1 + move
            profits[day] += np.where(price >= 1.01, price - 1, 0).mean()
            price[price >= 1.01] = 1
    return profits, moves.sum(axis=1).mean(axis=1)


@world
def closed_trades(random):
    return against_zero(_closed_profit(random)[0], periods_per_year=365)


@world
def closed_trades_with_a_fee_by_sharpe(random):
    profits, coins = _closed_profit(random)
    return against(coins, profits - 1e-5, measure="sharpe", cash="4%", periods_per_year=365)
