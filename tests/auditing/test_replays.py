"""The p-value, its early stop, and what becomes of replays that fail."""

import os
import threading
import time
from contextlib import closing, suppress
from functools import partial
from operator import methodcaller

import numpy as np
import pandas as pd
import polars as pl
import pytest

import nullsift
from benchmarks.audits import markets, searches
from nullsift.auditing.case import Case, real_run
from nullsift.auditing.replays import FEWEST, Ranking, is_hopeless
from nullsift.auditing.scoring import Scores
from nullsift.auditing.subject import Best, Failed, Job
from nullsift.plan import Plan
from nullsift.runtime import deadlines
from nullsift.runtime.crew import Crew
from nullsift.validation.universe import Universe

audit = partial(nullsift.audit, replays=19)


def momentum(prices):
    returns = prices.close.pct_change()
    return (np.sign(returns).shift() * returns).rename("rule")


def test_the_early_stop_keeps_every_level_and_saves_most_replays():
    """With no edge, the replays that reach the champion are drawn from Pólya's urn. This sums over all its paths."""
    chances, ends, cost = {0: 1.0}, [], 0
    for made in range(1, 200):
        after = dict.fromkeys(range(max(chances) + 2), 0.0)
        for reached, chance in chances.items():
            after[reached + 1] += chance * (reached + 1) / (made + 1)
            after[reached] += chance * (made - reached) / (made + 1)
        stops = [k for k in after if made == 199 or (made >= FEWEST and is_hopeless(k, made, 199, 0.05))]
        cost += made * sum(after[k] for k in stops)
        ends += [((k + 1) / (made + 1), after.pop(k)) for k in stops]
        chances = after
    p, chance = np.array(ends).T
    assert all(chance[p <= level].sum() <= level + 1e-12 for level in p)
    assert chance[p <= 0.05].sum() > 0.049
    assert cost < 35


def test_p_is_the_rank_and_luck_the_median(trending):
    champions = []

    def search(prices):
        rule = momentum(prices).dropna()
        if np.isclose(prices.close.iloc[-1], trending.close.iloc[-1]) and not prices.equals(trending):
            champions.append(rule.mean() / rule.std() * np.sqrt(260.9))
        return rule

    found = audit(search, trending, replays=39, periods_per_year=260.9)
    assert (found.verdict, found.p, found.replays) == ("supported", 1 / 40, 39)
    np.testing.assert_allclose(found.replay_information_ratios, champions[:39], atol=1e-5)
    assert found.luck_information_ratio == pytest.approx(np.median(champions[:39]))


def test_skew_alone_does_not_put_a_trial_ahead():
    ranking = Ranking(Scores(["a"], np.array([3.0]), np.array([2.5]), np.ones(1)), 19, 0.05)
    for reply in (Best(2.8, 2.8, 1), Best(2.4, 2.4, 1), Best(3.1, 2.0, 1)):
        ranking.add(reply)
    assert ranking.reached.tolist() == [2]


def test_a_worthless_search_stops_early_and_depends_on_the_seed_alone():
    one, same, other = (nullsift.audit(searches.greedy, markets.closes(0), seed=seed) for seed in (0, 0, 1))
    assert one == same != other
    assert (one.verdict, one.replays) == ("not_supported", FEWEST)


def test_drift_is_no_skill():
    rising = markets.closes(0, lambda random, shape: 0.2 - markets.left_skewed(random, shape))
    assert audit(lambda prices: prices.pct_change(), rising).p > 0.5


def test_to_predict_is_not_to_beat_costs(trending):
    earned = momentum(trending).mean()
    found = [audit(lambda prices, cost=cost: momentum(prices) - cost * earned, trending) for cost in (0.9, 1.1)]
    assert [(each.p, each.verdict) for each in found] == [(0.05, "fragile"), (0.05, "not_supported")]


def test_a_benchmark_moves_with_the_market_however_it_is_given(trending):
    def with_market(prices):
        return pd.concat([momentum(prices), prices.close.pct_change().rename("market")], axis=1)

    found = [
        audit(with_market, trending, "market"),
        audit(momentum, trending, "close"),
        audit(momentum, trending, trending.close.pct_change()),
    ]
    for each in found[1:]:
        np.testing.assert_allclose(each.replay_t, found[0].replay_t, atol=1e-4)
    assert found[0].t == pytest.approx(nullsift.check(with_market(trending), "market", marginal_test="t").champion.t)


def test_polars_and_undated_returns_give_the_same_answer(trending):
    frame, change = pl.from_pandas(trending.reset_index(names="date")), pl.col("close").pct_change()
    found = audit(lambda prices: prices.select(rule=change.sign().shift() * change).drop_nulls(), frame)
    assert (found.replay_t, found.look_ahead) == (audit(momentum, trending).replay_t, [])


def hang(_):
    while True:
        time.sleep(0.01)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (lambda _: 1 / 0, "raised ZeroDivisionError: division by zero (test_replays.py, line"),
        (lambda _: exit(0), "raised SystemExit"),
        (lambda _: None, "returned nothing"),
        (lambda prices: prices.pct_change() * np.nan, "returned what can't be read"),
        (hang, "hung"),
    ],
)
def test_a_replay_that_fails_counts_against_the_search(fault, cause, trending):
    calls = []

    def search(prices):
        calls.append(prices)
        return fault(prices) if len(calls) == 5 else momentum(prices)

    found = audit(search, trending, timeout=1 if fault is hang else None)
    assert (found.verdict, found.failed, found.p, found.conclusive) == ("not_supported", 1, 2 / 16, False)
    assert found.failures[0].cause.startswith(cause)


@pytest.mark.parametrize("way", [deadlines._by_alarm, deadlines._on_a_thread])
def test_a_call_is_stopped_though_it_catches_errors(way):
    stopped = threading.Event()

    def stubborn():
        try:
            while True:
                with suppress(Exception):
                    hang(None)
        finally:
            stopped.set()

    with pytest.raises(TimeoutError):
        way(0.05, stubborn)
    assert stopped.wait(5)
    assert way(5, lambda: 7) == 7


@pytest.mark.parametrize(
    ("search", "options", "message"),
    [
        (lambda _: 1 / 0, {}, "On the real prices, <lambda> raised ZeroDivisionError"),
        (lambda _: None, {}, "returned nothing"),
        (lambda prices: 0 * prices, {}, "no trial that can be tested"),
        ("research.py:search", {}, "a function from prices to returns"),
        (momentum, {"replays": 18}, "between 19"),
        (momentum, {"kind": "loss"}, "needs returns"),
        (momentum, {"price_columns": ["Close"]}, 'Did you mean "close"'),
    ],
)
def test_bad_usage_is_refused(search, options, message, trending):
    with pytest.raises(nullsift.InputError, match=message):
        audit(search, trending, **options)


def test_a_helper_that_dies_or_hangs_is_replaced(trending, tmp_path):
    def search(prices):
        if (order := next(tmp_path.glob("order-*"), None)) and not prices.equals(trending):
            order.unlink()
            os._exit(1) if order.name == "order-die" else time.sleep(60)
        return momentum(prices)

    subject, real = real_run(search, trending, {"timeout": 2})
    case, job = (
        Case.of(subject, real, Universe.of(real, Plan("zero"))),
        Job(methodcaller("replay", (0, 0)), scored=True),
    )
    with closing(Crew(case.subject, case.best, 1, apart=True)) as crew:
        expected = case.subject.attempt(job)
        (tmp_path / "order-die").touch()
        assert crew.call(job) == expected
        (tmp_path / "order-hang").touch()
        assert crew.call(job) == Failed("hung: it had not returned after 2 s, which --timeout sets")


def test_a_search_that_ignores_its_prices_is_told_so(trending):
    found = audit(lambda _: momentum(trending), trending)
    assert (found.p, found.look_ahead, "can't be reading" in str(found)) == (1, [], True)
