"""The register of worlds, and what several of them are made from."""

from functools import partial

import numpy as np
import pandas as pd
from scipy.signal import lfilter

DAYS = 1260
WORLDS, EDGES, REAL = {}, set(), set()


def world(function=None, *, edge=False, real=False):
    if function is None:
        return partial(world, edge=edge, real=real)
    WORLDS[function.__name__] = function
    for marked, names in ((edge, EDGES), (real, REAL)):
        if marked:
            names.add(function.__name__)
    return function


def noise(random, count, t=0.0, periods=DAYS):
    """Periods × count, with a deviation of 1% and these true t's."""
    return 0.01 * (random.standard_normal((periods, count)) + np.asarray(t) / np.sqrt(periods))


def one_edge(random, count=100):
    return noise(random, count, 6.0 * (np.arange(count) == 0))


def ratio(x):
    return np.nanmean(x, axis=0) / np.nanstd(x, axis=0)


def best(x, count):
    return x[:, np.argsort(-ratio(x))[:count]]


def against_zero(*parts, **options):
    return {"returns": np.column_stack(parts), "benchmark": "zero", **options}


def against(market, *parts, **options):
    return {"returns": np.column_stack(parts), "benchmark": market, **options}


def monthly_market(random, months):
    """Fat tails, and an annual Sharpe ratio of 0.5."""
    return 0.0065 + 0.035 * random.standard_t(5, months)


def shuffled(random, options):
    return options | {"returns": random.permutation(options["returns"], axis=1)}


def trending(random, shocks):
    """Returns whose mean wanders, so that following the trend has a true t of about 6.5."""
    return shocks + 0.085 * shocks.std() * lfilter([1], [1, -0.95], random.standard_normal(len(shocks)))


def crossovers(returns, pairs, position=np.sign):
    price, warm = pd.Series(returns.cumsum()), 250
    means = {span: price.ewm(span=span).mean().to_numpy() for span in {span for pair in pairs for span in pair}}
    gaps = np.column_stack([means[fast] - means[slow] for fast, slow in pairs])
    return position(gaps[warm - 1 : -1]) * returns[warm:, None]


GRID = [(fast, slow) for fast in (2, 3, 5, 8, 12, 16, 24, 32) for slow in range(20, 220, 15) if fast < slow]


def evolve(random, signals, returns):
    """Ten generations of thirty rules that go long or short on a weighted sum of signals."""
    weights, trials = random.uniform(-1, 1, (signals.shape[1], 30)), []
    for _ in range(10):
        trials.append(np.sign(signals @ weights) * returns[:, None])
        elite = weights[:, np.argsort(-ratio(trials[-1]))[:9]]
        parents = elite[:, random.integers(9, size=(2, 30))]
        weights = np.where(random.random(weights.shape) < 0.5, parents[:, 0], parents[:, 1])
        weights = weights + random.normal(0, 0.15, weights.shape)
    return against_zero(*trials)


def sold_puts(random, months, strike=0.08):
    """Sold at a fair price on average."""
    fair = np.maximum(-monthly_market(np.random.default_rng(0), 200_000) - strike, 0).mean()
    payoffs = np.maximum(-monthly_market(random, months) - strike, 0)
    return fair * random.lognormal(-0.045, 0.3, months) - payoffs
