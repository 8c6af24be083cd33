import numpy as np
import polars as pl
import pytest

import nullsift
from benchmarks import decisions


def test_forecasts_of_the_published_predictors_come_true(real_data):
    found = decisions.scores(decisions.forecast_record(decisions.predictors(real_data), range(1989, 2020, 5), 3.5))
    assert found["forecasts"] == 653
    assert max(abs(found["bias"]), abs(found["bias_from_2004"])) <= 0.1
    assert found["rmse"] <= 0.66 < found["shrunken_rmse"]
    assert 0.75 <= found["covered"] <= 0.85


@pytest.mark.parametrize(("left", "most"), [(1, 1.1), (0.2, 0.6)])
def test_decay_is_allowed_for_where_there_is_some_and_not_elsewhere(left, most):
    found = decisions.world(6, 60, np.linspace(1, 1.8, 20), 360, 12, 0, left)
    assert found["over_shrunken"] <= most
    assert found["covered"] == pytest.approx(0.8, abs=0.1)


def test_a_longer_horizon_has_a_narrower_range(check, frame):
    short, long = (check(frame(600, edges=[0.003]), horizon=years).strategies.row(0, named=True) for years in (1, 10))
    assert (
        short["forecast_low"] < long["forecast_low"] < long["forecast"] < long["forecast_high"] < short["forecast_high"]
    )


def test_the_record_is_that_of_the_winners_at_each_date(check):
    x = np.random.default_rng(0).normal(0.006 * (np.arange(12) < 5), 0.02, (480, 12))
    record = check(x, periods_per_year=12).forecasts.record
    assert len(record) == 7
    for each in record:
        cut = int(each.date.split()[1])
        past, later = (part.mean(axis=0) / part.std(axis=0, ddof=1) * 12**0.5 for part in (x[:cut], x[cut : cut + 36]))
        winners = past * (cut / 12) ** 0.5 >= 2
        expected = winners.sum(), past[winners].mean(), later[winners].mean()
        assert (each.strategies, each.backtest, each.outcome) == pytest.approx(expected, rel=1e-5)


def test_what_a_search_fitted_is_not_forecast(check, frame):
    assert check(frame(600, edges=[0.003]), search="adaptive").strategies["forecast"].max() == 0
    x = np.random.default_rng(0).normal(0, 0.01, (600, 100))
    table = check(np.column_stack([x, x[:, np.argsort(-x.mean(axis=0))[:10]].mean(axis=1)])).strategies
    blend = table.filter(strategy="strategy_100").row(0, named=True)
    assert blend["forecast"] < 1 < 2 < blend["information_ratio"]


@pytest.mark.parametrize(("name", "value"), [("published", 2020), ("seen", "2020-12-31"), ("launch", "2020-12")])
def test_before_is_set_against_after(check, frame, name, value):
    returns = frame(500, 3).with_columns(pl.exclude("date") + 0.003 * (pl.col("date").dt.year() == 2020))
    (found,) = check(returns, parameters={f"s{j}": {name: value, "window": 2020} for j in (0, 1)}).before_after
    sides = [
        part.select("s0", "s1").to_numpy()
        for _, part in returns.group_by(pl.col("date").dt.year(), maintain_order=True)
    ]
    ratios = [np.mean(side.mean(axis=0) / side.std(axis=0, ddof=1)) * 252**0.5 for side in sides]
    assert (found.parameter, found.strategies, found.weaker) == (name, 2, 2)
    assert [found.ratio_before, found.ratio_after] == pytest.approx(ratios, rel=1e-5)
    assert found.return_after == pytest.approx(sides[1].mean() * 252, rel=1e-5)


def test_predictors_lose_about_half_after_publication(real_data):
    """McLean and Pontiff (2016) found 58%."""
    options = {"units": "percent", "parameters": real_data / "SignalDoc.csv", "replications": 200}
    found = nullsift.check(real_data / "PredictorLSretWide.csv", "zero", **options).before_after
    published = next(each for each in found if each.parameter == "Year")
    assert 1 - published.return_after / published.return_before == pytest.approx(0.58, abs=0.15)


def test_the_risk_figures_are_those_of_the_returns(check, frame):
    returns = frame(count=11).with_columns(s1=pl.when(pl.int_range(300) > 40).then(pl.col("s1") + 0.5 * pl.col("s10")))
    for row in check(returns, "s10").strategies.iter_rows(named=True):
        own, market = returns.select(row["strategy"], "s10").drop_nulls().to_numpy().T
        level = np.cumprod(np.r_[1, 1 + own])
        expected = own.mean(), own.std(ddof=1) * 252**0.5, 1 - (level / np.maximum.accumulate(level)).min()
        assert (row["mean"], row["volatility"], row["max_drawdown"]) == pytest.approx(expected)
        assert row["beta"] == pytest.approx(np.polyfit(market, own, 1)[0])
