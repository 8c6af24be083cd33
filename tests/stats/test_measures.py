import numpy as np
import pytest
import statsmodels.api as sm

import nullsift
from nullsift import stats

RANDOM = np.random.default_rng(0)
MARKET = RANDOM.normal(0.0015, 0.01, 2000)
FACTORS = RANDOM.normal(0.001, 0.005, (2000, 2))
NOISE = RANDOM.normal(0, 0.004, 2000) * (1 + 50 * np.abs(MARKET))


def standard_error(series):
    return np.nanstd(series, ddof=1) / np.sqrt(np.count_nonzero(~np.isnan(series)))


def test_alpha_and_its_error_equal_a_robust_regression_over_the_strategys_life():
    strategy = 0.0002 + 1.3 * MARKET + FACTORS @ [0.5, -0.2] + NOISE
    strategy[:700] = np.nan
    series = stats.influence_series(strategy, MARKET, "alpha", FACTORS)
    fit = sm.OLS(strategy, sm.add_constant(np.column_stack([MARKET, FACTORS])), missing="drop").fit(cov_type="HC1")
    assert np.nanmean(series) == pytest.approx(fit.params[0])
    assert standard_error(series) == pytest.approx(fit.bse[0])


def test_sharpe_difference_and_its_error_equal_the_jackknife():
    strategy = 0.6 * MARKET + NOISE + 0.0005

    def gap(keep):
        return strategy[keep].mean() / strategy[keep].std() - MARKET[keep].mean() / MARKET[keep].std()

    series = stats.influence_series(strategy, MARKET, "sharpe") / MARKET.std()
    left_out = [gap(np.arange(2000) != row) for row in range(2000)]
    assert series.mean() == pytest.approx(gap(slice(None)))
    assert standard_error(series) == pytest.approx(np.std(left_out) * np.sqrt(1999), rel=0.005)


@pytest.mark.parametrize(
    ("measure", "verdict"), [("excess", "fragile"), ("sharpe", "not_supported"), ("alpha", "not_supported")]
)
def test_a_levered_copy_of_the_benchmark(measure, verdict):
    copies = np.column_stack([2 * MARKET, np.round(1.5 * MARKET, 6), 3 * MARKET - 0.0001])
    assert nullsift.check(copies, MARKET, measure=measure, cash="zero", replications=500).verdict == verdict


@pytest.mark.parametrize("measure", ["sharpe", "alpha"])
def test_cash_is_only_subtracted(measure):
    rate = 0.0001 * (1 + np.sin(np.arange(2000) / 200))
    np.testing.assert_array_equal(stats.influence_series(MARKET, rate, measure)[:, 0], MARKET - rate)


@pytest.mark.parametrize("measure", ["sharpe", "alpha"])
def test_a_strategy_that_rarely_trades_stays_untested(measure):
    rare = np.where(np.arange(2000) % 100 == 0, 0.05, 0)
    assert stats.marginal_p(stats.influence_series(rare, MARKET, measure))[0] == 1
