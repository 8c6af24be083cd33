"""Seven-day strategies against a five-day benchmark lose no return, by any way into the store."""

import numpy as np
import polars as pl
import pytest

from nullsift import InputError, Study
from nullsift.store.universe import load_universe

DAYS = np.arange("2021-01-04", "2021-07-03", dtype="datetime64[D]")
COINS = pl.DataFrame(
    {"date": DAYS, **{name: np.random.default_rng(k).normal(0, 0.02, len(DAYS)) for k, name in enumerate("ab")}}
)
STOCKS = COINS.select("date", stocks=pl.col("a").reverse() / 2).filter(pl.col("date").dt.weekday() <= 5)


def growth(study):
    return np.prod(1 + load_universe(study.workspace, study.name).load(slice(0, 2)), axis=1)


def test_a_later_sweep_against_the_stored_benchmark():
    study = Study("one")
    study.add(COINS.drop("b"), STOCKS)
    study.add(COINS.drop("a"))
    np.testing.assert_allclose(growth(study), np.prod(1 + COINS.drop("date").to_numpy(), axis=0))


def test_the_recorder():
    study = Study("one")
    with study.recorder(STOCKS) as log:
        for name in "ab":
            log.record(name, COINS.select("date", name))
    np.testing.assert_allclose(growth(study), np.prod(1 + COINS.drop("date").to_numpy(), axis=0))


def test_an_amendment_that_would_drop_weekends_is_refused():
    study = Study("one")
    study.add(COINS, "zero")
    with pytest.raises(InputError, match="does not trade"):
        study.amend("a fairer benchmark", STOCKS)
