"""Worlds made from real prices."""

import os
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.searches.parts import (
    DAYS,
    GRID,
    against,
    against_zero,
    best,
    crossovers,
    evolve,
    noise,
    trending,
    world,
)


@cache
def _index():
    closes = pd.read_csv(Path(os.environ["NULLSIFT_REAL_DATA"]) / "SP500.csv", index_col="Date")["Close"]
    return closes.pct_change()["1950":].to_numpy()


@cache
def _industries():
    file = Path(os.environ["NULLSIFT_REAL_DATA"]) / "49_Industry_Portfolios.CSV"
    start = next(k for k, line in enumerate(file.read_text().splitlines()) if line.startswith("196907"))
    return pd.read_csv(file, skiprows=start, nrows=600, header=None, index_col=0).to_numpy() / 100


def _stretch(random, values, periods):
    return values[random.integers(len(values) - periods) :][:periods]


def _unpredictable(random, returns):
    """Each period's sign is tossed for, which keeps the volatility's clusters and the correlations."""
    signs = random.choice([-1, 1], len(returns))
    return ((returns - returns.mean(axis=0)).T * signs).T


@world(real=True)
def crossovers_on_the_index(random):
    return against_zero(crossovers(_unpredictable(random, _stretch(random, _index(), 2770)), GRID))


@world(real=True)
def blend_of_rules_on_the_index(random):
    returns = _unpredictable(random, _stretch(random, _index(), DAYS + 60))
    rules = np.column_stack([np.sign(returns[60 - lag : -lag]) * returns[60:] for lag in range(1, 61)])
    return against_zero(rules, best(rules, 10).mean(axis=1))


@world(real=True)
def genetic_search_on_the_index(random):
    returns = _unpredictable(random, _stretch(random, _index(), DAYS + 25))
    return evolve(random, np.column_stack([returns[25 - lag : -lag] for lag in range(1, 26)]), returns[25:])


@world(real=True)
def blend_of_industries(random):
    returns = _stretch(random, _industries(), 240)
    hedged = _unpredictable(random, returns - returns.mean(axis=1, keepdims=True))
    return against_zero(hedged, best(hedged, 8).mean(axis=1), periods_per_year=12)


@world(real=True)
def levered_index(random):
    """Holm may confirm it."""
    returns = _stretch(random, _index(), 10_000)
    return against(returns, np.outer(returns, [1.5, 2, 3, 4]) + noise(random, 4, 0, 10_000) / 20)


@world(real=True)
def index_marked_weekly(random):
    returns = _stretch(random, _index(), 5040)
    marks = np.zeros((1008, 5))
    marks[:, -1] = (returns + random.normal(0, 0.002, 5040)).reshape(-1, 5).sum(axis=1)
    return against(returns, marks.ravel(), measure="alpha", cash="zero")


@world(edge=True, real=True)
def trend_planted_in_the_index(random):
    return against_zero(crossovers(trending(random, _unpredictable(random, _stretch(random, _index(), 2770))), GRID))


@world(edge=True, real=True)
def among_dip_buyers_on_the_index(random):
    """Sixteen rules that buy after falls, on 1 to 3% of days."""
    market = _stretch(random, _index(), 2520)
    falls = [pd.Series(market).rolling(days).sum().shift() for days in (5, 10, 20, 40)]
    rare = [(fall < fall.quantile(share)) * market for fall in falls for share in (0.01, 0.015, 0.02, 0.03)]
    return against(market, 0.5 * market + noise(random, 1, 6, 2520)[:, 0], *rare, measure="alpha", cash="zero")


@world(edge=True, real=True)
def among_industries(random):
    returns = _stretch(random, _industries(), 360)
    hedged = _unpredictable(random, returns - returns.mean(axis=1, keepdims=True))
    hedged[:, 0] += 6.5 * hedged[:, 0].std() / np.sqrt(360)
    return against_zero(hedged, periods_per_year=12)
