"""No return is lost or misplaced when calendars differ, and frequencies never mix."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from nullsift.errors import InputError
from nullsift.inputs.reading import read
from nullsift.options import ReadOptions

PLAIN = ReadOptions()


def series(step, start="2010-01-01", end="2019-12-31", name="a"):
    dates = pd.date_range(start, end, freq=step)
    return pd.Series(np.random.default_rng(len(dates)).normal(0, 0.01, len(dates)), dates, name=name)


def growth(returns):
    return (1 + returns).cumprod()


@pytest.mark.parametrize(
    ("fine", "coarse", "rule"),
    [
        ("B", "ME", "ME"),
        ("B", "MS", "MS"),
        ("B", "BME", "ME"),
        ("D", "MS", "MS"),
        ("B", "QS", "QS"),
        ("BME", "QE", "QE"),
        ("MS", "BQE", "QE"),
        ("B", "W-WED", "W-WED"),
        ("D", "W-FRI", "W-FRI"),
        ("6h", "D", "D"),
    ],
)
def test_a_finer_benchmark_is_compounded(fine, coarse, rule):
    market = series(fine)
    sweep = read(series(coarse), market, PLAIN)
    expected = (1 + market).resample(rule).prod()[: len(sweep.benchmark)] - 1
    assert_allclose(sweep.benchmark[1:-1], expected[1:-1], atol=1e-14)
    assert "compounded" in sweep.notes.compared


def test_weeks_labelled_by_their_monday():
    market = series("B")
    sweep = read(series("W-MON"), market, PLAIN)
    assert_allclose(sweep.benchmark[0], growth(market["2010-01-04":"2010-01-08"]).iloc[-1] - 1)


def test_finer_bars_are_compounded():
    market = series("h", end="2010-02-01")
    found = read(series("4h", end="2010-02-01"), market, PLAIN).benchmark
    assert np.isnan(found[0])
    assert_allclose(found[1:], growth(market)[::4].pct_change()[1:], atol=1e-14)


def test_a_month_that_is_covered_in_part_is_not_tested():
    market = series("B", "2010-01-12", "2019-12-20").drop(pd.bdate_range("2015-06-05", "2015-06-25"))
    assert np.flatnonzero(np.isnan(read(series("ME"), market, PLAIN).benchmark)).tolist() == [0, 65, 119]


def test_seven_day_strategies_lose_no_return():
    strategy, market = series("D"), series("B").drop(pd.Timestamp("2012-05-28"))
    sweep = read(read(strategy, "zero", PLAIN).returns, market, PLAIN, joins=("daily", 365))
    assert_allclose(np.cumprod(1 + sweep.returns.values[:, 0]), growth(strategy)[market.index])
    assert_array_equal(sweep.benchmark, market)
    assert sweep.returns.calendar.periods_per_year == 252


def test_a_seven_day_benchmark_loses_no_return():
    five, market = series("B"), series("D", name="market")
    both = pd.concat([five, series("D", name="b") / 2, market], axis=1, sort=True)
    for sweep in (read(five, market, PLAIN), read(both, "market", PLAIN)):
        assert_allclose(np.cumprod(1 + sweep.benchmark), growth(market)[five.index])
        assert_array_equal(sweep.returns.values[:, 0], five)


def test_five_day_prices_among_seven_day_ones_keep_their_mondays():
    levels = pd.concat([growth(series("B")), growth(series("D", name="b"))], axis=1, sort=True)
    found = read(levels, "zero", ReadOptions(kind="equity")).returns.values[:, 0]
    assert_allclose(found[~np.isnan(found)], series("B")[1:], atol=1e-14)


def test_each_term_of_a_blend_keeps_its_weekends():
    frame = pd.concat([series("D"), series("D", name="coin") / 2, series("B", name="bond")], axis=1, sort=True)
    bond = frame["bond"].dropna()
    expected = 0.5 * growth(frame["coin"])[bond.index].pct_change() + 0.5 * bond
    assert_allclose(read(frame, "0.5*coin + 0.5*bond", PLAIN).benchmark[1:], expected[1:], atol=1e-14)


@pytest.mark.parametrize(("step", "name"), [("BME", "monthly"), ("W-FRI", "weekly"), ("BQE", "quarterly")])
def test_a_slower_column_is_refused(step, name):
    frame = pd.concat([series("B"), series(step, name="slow")], axis=1, sort=True)
    for source in (frame, frame.stack().dropna()):
        with pytest.raises(InputError, match=f'"slow": mixed frequencies. It is {name} from 2010-0.* to 2019-12'):
            read(source, "zero", PLAIN)
    assert read(frame, "zero", ReadOptions(ignore="slow")).returns.names == ["a"]


@pytest.mark.parametrize(
    ("first", "then", "end"),
    [("ME", "B", "2012"), ("ME", "B", "2011-01-20"), ("W", "ME", "2012"), ("D", "h", "2011-02")],
)
def test_a_history_that_changes_frequency_is_refused(first, then, end):
    history = pd.concat([series(first, "2005", "2010-12-31"), series(then, "2011", end)])
    with pytest.raises(InputError, match=r"mixed frequencies. The rows are \w+ from 20\d\d-"):
        read(history, "zero", PLAIN)


def test_bars_of_two_lengths_are_refused():
    with pytest.raises(InputError, match="mixed frequencies"):
        read([series("5min", end="2010-01-09"), series("h", end="2010-01-09", name="b")], "zero", PLAIN)


@pytest.mark.parametrize("share", [0.05, 0.3, 0.6])
def test_scattered_gaps_are_not_a_frequency(share):
    dates = pd.bdate_range("2010", periods=1000)
    random = np.random.default_rng(0)
    values = np.where(random.random((1000, 200)) < share, np.nan, random.normal(0, 0.01, (1000, 200)))
    assert_array_equal(read(pd.DataFrame(values, dates), "zero", PLAIN).returns.values, values)


def test_a_window_answers_a_short_benchmark():
    strategy, market = series("ME"), series("ME", "2015")
    with pytest.raises(InputError, match=r"covers 2015-01-31 to 2019-12-31.*first 2010-01-31, last 2014-12-31"):
        read(strategy, market, PLAIN)
    sweep = read(strategy, market, ReadOptions(first_date="2015-01-01", last_date="2018-12-31"))
    assert_array_equal(sweep.benchmark, market[:48])
    assert_array_equal(sweep.returns.values[:, 0], strategy[60:108])


def test_a_single_row_takes_the_frequency_of_its_study():
    market = series("B")
    sweep = read(series("ME")[5:6], market, PLAIN, joins=("monthly", 12))
    assert (sweep.returns.calendar.period, sweep.returns.calendar.periods_per_year) == ("monthly", 12)
    assert_allclose(sweep.benchmark, growth(market["2010-06"]).iloc[-1] - 1)
    with pytest.raises(InputError, match=r"is daily .* but the study is monthly"):
        read(market[:3], "zero", PLAIN, joins=("monthly", 12))
