"""An edge among other things."""

import numpy as np

from benchmarks.searches.parts import (
    DAYS,
    GRID,
    against,
    against_zero,
    best,
    crossovers,
    monthly_market,
    noise,
    one_edge,
    ratio,
    sold_puts,
    trending,
    world,
)


@world(edge=True)
def among_noise(random):
    return against_zero(one_edge(random))


@world(edge=True)
def among_costly_losers(random):
    return against_zero(one_edge(random, 50), noise(random, 50, random.uniform(-8, 0, 50)))


@world(edge=True)
def among_other_edges(random):
    return against_zero(noise(random, 30, 6), noise(random, 70))


@world(edge=True)
def among_short_histories(random):
    young = noise(random, 20)
    young[:-60] = np.nan
    return against_zero(one_edge(random, 80), young)


@world(edge=True)
def on_a_plateau(random):
    hill = 6 * np.exp(-(np.linspace(-2, 2, 100) ** 2))
    return against_zero(0.9 * noise(random, 1) + 0.436 * noise(random, 100, hill / 0.436))


@world(edge=True)
def among_rare_traders(random, measure="alpha"):
    market = 0.007 * random.standard_t(4, DAYS)
    trading = np.repeat(random.random((DAYS // 10, 16)) < 0.03, 10, axis=0)
    rare = trading * (1.2 * market[:, None] + 0.01 * random.standard_t(3, (DAYS, 16)) - 0.0005)
    skilled = (0.5 * market + noise(random, 1, 6)[:, 0]) if measure == "alpha" else market + noise(random, 1, 8)[:, 0]
    return against(market, skilled, rare, measure=measure, cash="zero")


@world(edge=True)
def among_rare_traders_by_sharpe(random):
    return among_rare_traders(random, "sharpe")


@world(edge=True)
def among_put_sellers(random):
    premiums = np.column_stack([sold_puts(random, 120) for _ in range(10)])
    return against_zero(noise(random, 1, 7, 120), premiums, periods_per_year=12)


@world(edge=True)
def beside_blends_of_itself(random):
    x = one_edge(random)
    return against_zero(x, x.mean(axis=1), *(best(x, count).mean(axis=1) for count in (5, 10, 20)))


@world(edge=True)
def blend_of_real_edges(random):
    x = noise(random, 100, 3.5 * (np.arange(100) < 10))
    return against_zero(x, best(x, 10).mean(axis=1))


@world(edge=True)
def weighted_blend_of_real_edges(random):
    x = noise(random, 100, 3.5 * (np.arange(100) < 10))
    return against_zero(x, np.average(best(x, 10), axis=1, weights=ratio(best(x, 10))))


@world(edge=True)
def blend_of_every_trial(random):
    x = noise(random, 100, 0.6)
    return against_zero(x, x.mean(axis=1))


@world(edge=True)
def stale_marks_with_skill(random):
    market = monthly_market(random, 242)
    marked = np.convolve(market + noise(random, 1, 9, 242)[:, 0], [0.6, 0.3, 0.1], "valid")
    return against(market[2:], marked, measure="alpha", cash="zero", periods_per_year=12)


@world(edge=True)
def levered_with_skill(random):
    market = monthly_market(random, 240)
    return against(market, 1.3 * market[:, None] + 2 * noise(random, 20, 7 * np.eye(20)[0], 240), periods_per_year=12)


@world(edge=True)
def crossover_grid(random):
    return against_zero(crossovers(trending(random, noise(random, 1, periods=2770)[:, 0]), GRID))


@world(edge=True)
def linear_grid(random):
    """Positions in proportion to the gap, so that each trial is exactly a sum of three others."""
    prices = trending(random, noise(random, 1, periods=2770)[:, 0])
    return against_zero(crossovers(prices, GRID, lambda gap: 20 * gap))


@world(edge=True)
def random_linear_rules(random):
    pairs = list(zip(random.uniform(2, 20, 100), random.uniform(25, 200, 100), strict=True))
    prices = trending(random, noise(random, 1, periods=2770)[:, 0])
    return against_zero(crossovers(prices, pairs, lambda gap: 20 * gap))
