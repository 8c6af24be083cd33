"""Totals, prices and yearly rates are never taken for returns, and each has an option that reads it."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.signal import lfilter

from nullsift import InputError
from nullsift.inputs.reading import read
from tests.inputs.markets import DAYS, assert_reads, growth, read_back, returns

MONTHS = pd.date_range("1995-01-31", periods=300, freq="ME", name="date")


def rates(dates, level):
    """A yearly rate in percent, as it is quoted."""
    walk = np.random.default_rng(0).normal(0, 0.004 if dates is DAYS else 0.04, len(dates)).cumsum()
    return pd.Series(level * np.exp(walk), dates, name="rate").round(2)


@pytest.mark.parametrize(("dates", "volatility"), [(DAYS, 0.01), (DAYS, 0.0005), (MONTHS[:120], 0.02)])
def test_running_totals(dates, volatility):
    for seed in range(40):
        series = returns(seed, dates, volatility)
        with pytest.raises(InputError, match="--kind cumulative"):
            read_back(growth(series) - 1)
    assert_reads(growth(series) - 1, series, kind="cumulative")
    assert_reads(100 * (growth(series) - 1), series, kind="cumulative", units="percent")


def test_the_start_of_a_running_total():
    series = returns().abs()[:100]
    total = growth(series) - 1
    assert_reads(total[60:], series[61:], kind="cumulative")
    assert_reads(growth(series) / growth(series).iloc[0] - 1, series[1:], kind="cumulative")
    for values, message in [(total + 1, "--kind equity"), (100 * total, "--units"), (returns(), "does not add up")]:
        with pytest.raises(InputError, match=message):
            read_back(values, kind="cumulative")


@pytest.mark.parametrize("start", [3e-9, 2e-5, 0.004, 0.3])
def test_tiny_prices(start):
    price = start * growth(returns(1))
    with pytest.raises(InputError, match="--kind equity"):
        read_back(price)
    with pytest.raises(InputError, match="--benchmark-kind equity"):
        read(returns(), price, {})
    assert_reads(price, returns(1)[1:], kind="equity")


def test_a_tiny_price_each_month():
    with pytest.raises(InputError, match="--kind equity"):
        read_back(1e-5 * growth(returns(1, MONTHS, 0.05)))


@pytest.mark.parametrize(("dates", "year"), [(DAYS, 252), (MONTHS, 12)])
@pytest.mark.parametrize(("name", "level"), [("rate", 4), ("rate", 2), ("TB3MS", 0.3)])
@pytest.mark.parametrize("role", ["benchmark", "cash"])
def test_yearly_rates(dates, year, name, level, role):
    def joined(series, **options):
        options = {f"{role}_{key}": value for key, value in options.items()}
        sweep = read(returns(0, dates), **{"benchmark": "zero", role: series}, options=options)
        return getattr(sweep, role)

    quoted = rates(dates, level).rename(name)
    for series, options in [(quoted, {"units": "percent"}), (quoted / 100, {})]:
        with pytest.raises(InputError, match=f"--{role}-kind yield"):
            joined(series, **options)
        assert_allclose(joined(series, kind="yield", **options), quoted / 100 / year)
    interest = (quoted / 100 / year).rename("bills")
    assert_allclose(joined(interest), interest)


def test_a_yield_holds_over_a_holiday_and_needs_its_units():
    quoted = rates(DAYS, 4).mask(np.arange(300) == 9)
    found = read(returns(), quoted, {"benchmark_kind": "yield", "benchmark_units": "percent"}).benchmark
    assert_allclose(found, quoted.ffill() / 25_200)
    with pytest.raises(InputError, match="--benchmark-units"):
        read(returns(), quoted, {"benchmark_kind": "yield"})


def test_high_interest_and_smooth_funds_are_believed_when_stated():
    interest = rates(MONTHS, 14) / 1200
    with pytest.raises(InputError, match="--cash-kind returns"):
        read(returns(0, MONTHS), "zero", {}, cash=interest)
    assert_allclose(read(returns(0, MONTHS), "zero", {"cash_kind": "returns"}, cash=interest).cash, interest)
    smooth = returns().rolling(40).mean().dropna()
    assert_reads(smooth, smooth, kind="returns")


@pytest.mark.parametrize("months", [36, 60, 300])
def test_hedge_funds_smoothed_returns_are_returns(months):
    shocks = np.random.default_rng(0).normal(0.008, 0.03, (months, 200))
    funds = pd.DataFrame(lfilter([0.4], [1, -0.6], shocks, axis=0), MONTHS[:months])
    assert_allclose(read_back(funds), funds)
    for name in range(20):
        assert_reads(funds[name], funds[name])


@pytest.mark.parametrize("window", [3, 5, 10])
def test_overlapping_returns_are_returns(window):
    funds = pd.concat({seed: returns(seed)[:160].rolling(window).mean().dropna() for seed in range(50)}, axis=1)
    assert_allclose(read_back(funds), funds)
    for name in range(10):
        assert_reads(funds[name], funds[name])


@pytest.mark.parametrize("name", ["RF", " Rf", "Risk-Free Rate", "US 3m TR", "无风险利率", "x"])
@pytest.mark.parametrize("offset", [0, -2])
def test_the_risk_free_rate_is_no_factor(tmp_path, name, offset):
    factors = pd.DataFrame({"size": returns(1, MONTHS), name: (rates(MONTHS, 3) + offset) / 1200})
    factors.to_csv(path := tmp_path / "factors.csv")
    assert_allclose(read(returns(0, MONTHS), "zero", {}, factors=path).factors, factors[["size"]])
    with pytest.raises(InputError, match="no factor"):
        read(returns(0, MONTHS), "zero", {}, factors=f"{path}:size,{name}")
