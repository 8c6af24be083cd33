"""Searches that choose from far more than they return. They take closes of one asset or several."""

import numpy as np
import pandas as pd

LOOKBACKS = (1, 2, 3, 5, 8, 13, 21, 34, 55, 89)
LAGS, STEPS = 10, 8


def ratio(returns):
    return returns.mean(axis=-1) / np.maximum(returns.std(axis=-1), 1e-12)


def greedy(prices):
    """Add whichever signal, long or short, most improves the blend. Only the winner is returned."""
    level = np.log(prices.to_numpy())
    returns = np.expm1(np.diff(level, axis=0))
    signals = [np.sign(level - np.vstack([level[:back], level[:-back]]))[:-1] for back in LOOKBACKS]
    signals += [np.roll(signals[0], lag, axis=0) * (np.arange(len(returns)) >= lag)[:, None] for lag in range(1, LAGS)]
    pieces = np.concatenate([(signal * returns).T for signal in (*signals, np.ones_like(returns))])
    means, covariance = pieces.mean(axis=1), np.cov(pieces)
    moves, weights, best = np.vstack([np.eye(len(means)), -np.eye(len(means))]), np.zeros(len(means)), 0
    for _ in range(STEPS):
        blends = weights + moves
        ratios = blends @ means / np.sqrt(np.maximum(np.sum(blends @ covariance * blends, axis=1), 1e-18))
        if ratios.max() > best:
            weights, best = blends[ratios.argmax()], ratios.max()
    return pd.Series(weights @ pieces / np.abs(weights).sum(), prices.index[1:], name="blend")


def fitted(prices):
    """Regress each asset's return on its last ten, over the whole sample, and hold the forecast's sign."""
    returns, earned = prices.pct_change().to_numpy()[1:], []
    for own in returns.T:
        lags = np.column_stack([np.ones(len(own) - LAGS), *(own[LAGS - lag : -lag] for lag in range(1, LAGS + 1))])
        earned.append(np.sign(lags @ np.linalg.lstsq(lags, own[LAGS:])[0]) * own[LAGS:])
    return pd.Series(np.mean(earned, axis=0), prices.index[LAGS + 1 :], name="model")


def crossovers(prices):
    """A grid of moving averages, long or flat, beside buying and holding."""
    close = prices["Close" if "Close" in prices else "close"]
    returns, means = close.pct_change(), {span: close.rolling(span).mean() for span in (1, 2, 5, 10, 20, 50, 100, 200)}
    pairs = [(fast, slow) for fast in means for slow in means if fast < slow]
    rules = {f"ma_{fast}_{slow}": (means[fast] > means[slow]).shift(fill_value=False) * returns for fast, slow in pairs}
    return pd.DataFrame(rules | {"buy_and_hold": returns}).iloc[200:]
