"""Prices with a drift of 8% a year, and nothing to predict unless they are given an autocorrelation."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

DAYS, DRIFT, DEVIATION = 756, 0.08 / 252, 0.01


def gaussian(random, shape):
    return random.normal(size=shape)


def garch(random, shape):
    shocks, variance = random.standard_t(6, shape) / np.sqrt(1.5), np.ones(shape[1:])
    for day in range(shape[0]):
        shocks[day] *= np.sqrt(variance)
        variance = 0.02 + 0.1 * shocks[day] ** 2 + 0.88 * variance
    return shocks


def left_skewed(random, shape):
    """A skew of −2."""
    return 1 - random.exponential(size=shape)


def regimes(random, shape):
    """Calm and wild spells of about 50 days, one three times as volatile as the other."""
    wild = (np.cumsum(random.random(shape[0]) < 0.02) + random.integers(2)) % 2
    return random.normal(size=shape) * np.where(wild, 1.8, 0.6)[:, None]


SHOCKS = {"Gaussian": gaussian, "GARCH": garch, "left-skewed": left_skewed, "regime-switching": regimes}


def closes(seed, shocks=gaussian, assets=1, autocorrelation=0.0, days=DAYS):
    """Several assets are correlated 0.6, and have drifts from a half to twice the usual."""
    own = shocks(np.random.default_rng(seed), (days, assets + 1))
    moves = own[:, :1] if assets == 1 else np.sqrt(0.6) * own[:, :1] + np.sqrt(0.4) * own[:, 1:]
    returns = DEVIATION * lfilter([1], [1, -autocorrelation], moves, axis=0)
    returns += DRIFT * (np.linspace(0.5, 2, assets) if assets > 1 else 1)
    names = ["close"] if assets == 1 else [f"asset_{number}" for number in range(assets)]
    return pd.DataFrame(100 * np.cumprod(1 + returns, axis=0), pd.bdate_range("2020-01-01", periods=days), names)


def bars(seed, shocks=gaussian, days=DAYS, steps=13):
    """Each day is a gap and a walk, so a stop can be filled about where it was set."""
    random = np.random.default_rng(seed)
    size = np.abs(shocks(random, (days, 1))) * 0.4 + 0.7
    walk = random.normal(DRIFT / steps, DEVIATION / np.sqrt(steps), (days, steps)) * size
    path = 100 * np.exp(np.cumsum(walk)).reshape(days, steps)
    columns = {"open": path[:, 0], "high": path.max(axis=1), "low": path.min(axis=1), "close": path[:, -1]}
    volume = random.lognormal(13, 0.5, days).astype(int)
    return pd.DataFrame(columns | {"volume": volume}, pd.bdate_range("2020-01-01", periods=days))
