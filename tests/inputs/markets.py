"""Invented markets, for the files that vendors and backtesters would write of them."""

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose

from nullsift import read_returns

DAYS = pd.bdate_range("2021-01-04", periods=300, name="date")


def returns(seed=0, dates=DAYS, volatility=0.01, name="fund"):
    return pd.Series(np.random.default_rng(seed).normal(3e-4, volatility, len(dates)), dates, name=name)


def growth(series):
    return (1 + series).cumprod()


def bars(seed=0, dates=DAYS, start=80):
    """Each day is a gap and then 20 ticks."""
    random = np.random.default_rng(seed)
    steps = random.normal(0, 0.002, (len(dates), 21))
    steps[:, 0] *= 2
    ticks = (start * np.exp(steps.cumsum())).reshape(steps.shape).round(2)
    fields = {"open": ticks[:, 0], "high": ticks.max(axis=1), "low": ticks.min(axis=1), "close": ticks[:, -1]}
    return pd.DataFrame(fields | {"volume": random.lognormal(14, 0.3, len(dates)).astype(int)}, dates)


def read_back(source, **options):
    return read_returns(source, **options).to_pandas().set_index("date")


def assert_reads(source, expected, **options):
    """One series, on just these dates."""
    found, expected = read_back(source, **options), expected.dropna()
    assert found.shape[1] == 1
    assert list(found.index) == list(expected.index)
    assert_allclose(found.iloc[:, 0], expected, atol=1e-9)
