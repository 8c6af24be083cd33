from functools import partial

import numpy as np
import pandas as pd
import pytest

import nullsift
from benchmarks.audits import leaks, markets, searches

audit = partial(nullsift.audit, replays=19)
KINDS = dict.fromkeys([*leaks.LEAKS[4:12], leaks.LEAKS[-1]], "ahead") | dict.fromkeys(leaks.LEAKS[12:14], "fitted")


@pytest.mark.parametrize("rule", leaks.LEAKS, ids=lambda rule: rule.__name__)
def test_a_leak_is_found_and_its_twin_is_clean(rule):
    bars = markets.bars(0, markets.garch)
    found = audit(partial(rule, leak=True), bars)
    assert [each.kind for each in found.look_ahead] == [KINDS.get(rule, "own_bar")]
    assert found.verdict == "not_supported"
    assert audit(partial(rule, leak=False), bars).look_ahead == []


@pytest.mark.parametrize("rule", leaks.HONEST, ids=lambda rule: rule.__name__)
def test_an_honest_rule_is_not_accused(rule):
    assert audit(rule, markets.bars(1, days=600)).look_ahead == []


def test_a_finding_names_the_trials_the_date_and_the_reach(bars):
    def search(bars):
        returns, side = bars.close.pct_change(), np.sign(bars.close.pct_change(3))
        later = side.shift(-3).where(bars.index >= "2020-10-01", side.shift())
        return pd.DataFrame({"honest": side.shift() * returns, "late": later * returns, "own": side * returns})

    ahead, own = audit(search, bars).look_ahead
    assert (ahead.trials, ahead.bars_ahead, own.trials, own.bars_ahead) == (["late"], 4, ["own"], 1)
    assert own.first_date < "2020-02-01" < "2020-10-01" <= ahead.first_date < "2020-11-01"
    assert "negative shift" in str(ahead)
    assert "missing shift" in str(own)


def test_a_price_filled_backwards_is_found_at_its_gap(trending):
    prices = trending.close.mask(np.isin(np.arange(len(trending)), [300, 301]))
    found = [
        audit(lambda prices, fill=fill: fill(prices).pct_change(), prices)
        for fill in (pd.Series.bfill, pd.Series.ffill)
    ]
    assert [[each.first_date for each in one.look_ahead] for one in found] == [[str(prices.index[300].date())], []]


def test_a_leak_across_assets_is_found():
    def search(prices, lag):
        returns = prices.pct_change()
        return (returns.rank(axis=1).sub(3).shift(lag) * returns).mean(axis=1)

    prices = markets.closes(0, assets=5, days=300)
    assert [len(audit(partial(search, lag=lag), prices).look_ahead) for lag in (0, 1)] == [1, 0]


def test_choosing_and_fitting_are_no_leaks(trending):
    chosen, fitted = audit(searches.greedy, trending), audit(searches.fitted, trending)
    assert (chosen.verdict, chosen.look_ahead, chosen.responds) == ("supported", [], True)
    assert (fitted.verdict, [each.kind for each in fitted.look_ahead]) == ("supported", ["fitted"])


def test_a_leak_fails_even_with_a_real_edge(trending):
    def search(prices):
        mean = prices.close.pct_change().rolling(30).std().bfill()
        return np.sign(prices.close.pct_change()).shift() * prices.close.pct_change() * 0.01 / mean.shift()

    found = audit(search, trending)
    assert (found.p, found.verdict) == (0.05, "not_supported")


def test_a_search_that_is_not_repeatable_is_told_so(trending):
    def search(prices):
        returns = prices.close.pct_change()
        return np.sign(returns.shift() + np.random.default_rng().normal(0, 0.001, len(prices))) * returns

    found = audit(search, trending)
    assert (found.repeatable, found.look_ahead, found.verdict) == (False, [], "fragile")
    assert "not repeatable" in str(found)


@pytest.mark.parametrize(("lag", "verdict"), [(1, "supported"), (0, "fragile")])
def test_an_outside_signal_must_be_known_in_time(lag, verdict, bars):
    returns = bars.close.pct_change()
    prices = bars.assign(signal=returns.shift(-lag) + np.random.default_rng(0).normal(0, 0.02, len(bars)))
    found = audit(lambda prices: np.sign(prices.signal).shift(lag) * prices.close.pct_change(), prices)
    assert (found.verdict, len(found.look_ahead)) == (verdict, 1 - lag)
    assert '"volume", "signal" passed through' in found.not_tested[0]


def test_a_stop_is_not_accused_for_the_trends_within_real_bars(real_data):
    bars = pd.read_csv(real_data / "SP500.csv", index_col=0, parse_dates=True).rename(columns=str.lower)["1990":]
    assert [audit(rule, bars).look_ahead for rule in (leaks.with_a_stop, leaks.buying_straddles)] == [[], []]
