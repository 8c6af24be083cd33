import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import nullsift
from benchmarks.experiments import SEARCHES, winners_curse
from nullsift import stats
from nullsift.decision.pipeline import validate
from nullsift.inputs.reading import read
from nullsift.options import ReadOptions
from nullsift.plan import Plan
from nullsift.validation import pipeline, universe
from nullsift.validation.diagnostics import search
from nullsift.validation.diagnostics.diagnosis import FURTHER_COLUMNS
from nullsift.validation.diagnostics.grid import grid


def check(returns, **options):
    result = nullsift.check(returns, "zero", replications=500, **options)
    json.dumps(result.to_dict(), allow_nan=False)
    return result


def test_they_agree_with_the_toolbox_and_the_returns(frame):
    returns = frame(400, edges=[0.0025])
    x, result = returns.drop("date").to_numpy(), check(returns)
    found, annual = result.diagnostics, np.sqrt(result.periods_per_year)
    assert found.overfitting.probability == stats.pbo(x).probability
    assert sum(found.overfitting.logits.counts[:10]) / 12_870 == found.overfitting.probability
    assert found.walk_forward.information_ratio == pytest.approx(stats.walk_forward(x).sharpe * annual)
    assert found.walk_forward.cumulative[-1] == pytest.approx(np.nansum(stats.walk_forward(x).returns), rel=1e-5)
    assert found.confidence_set.holds_champion
    assert (found.path.dates[-1], found.path.cumulative[-1]) == (
        result.last_date,
        pytest.approx(x[:, 0].sum(), rel=1e-5),
    )
    assert found.path.luck_low[-1] < found.path.luck_median[-1] < found.path.luck_high[-1] < found.path.cumulative[-1]
    assert sum(part.periods * part.mean_excess for part in found.sub_periods) == pytest.approx(x[:, 0].sum())
    assert sum(found.luckiest.histogram.counts) == 500
    assert 0 < found.outlook.lower_bound < found.outlook.shrunken <= result.champion.information_ratio
    assert result.strategies["shrunken_information_ratio", "information_ratio_lower_bound"].row(0) == (
        found.outlook.shrunken,
        found.outlook.lower_bound,
    )


def test_they_change_nothing_else(frame, monkeypatch):
    full = check(frame(edges=[0.002]))
    monkeypatch.setattr(pipeline, "diagnose", lambda findings, *_: findings)
    bare = check(frame(edges=[0.002]))
    assert full.to_dict() | {"diagnostics": None} == bare.to_dict()
    assert full.strategies.drop(*FURTHER_COLUMNS).equals(bare.strategies)


def test_samples_are_stated_and_independent_of_order_and_shards(frame, monkeypatch):
    monkeypatch.setattr(search, "MAX_SAMPLED", 30)
    monkeypatch.setattr(search, "MAX_CONTENDERS", 5)
    returns = frame(count=90).with_columns(twin=pl.col("s4"), idle=0.0)
    expected = check(returns).diagnostics
    assert (expected.effective_trials.sampled, expected.confidence_set.compared, expected.confidence_set.tested) == (
        30,
        5,
        91,
    )
    monkeypatch.setattr(universe, "CELLS_PER_SHARD", 1)
    assert check(returns.select(reversed(returns.columns))).diagnostics == expected


@pytest.mark.parametrize(("periods", "count", "edge"), [(250, 1, 0.002), (24, 1, -0.01), (24, 3, 0), (30, 2, 0.005)])
def test_small_searches(frame, periods, count, edge):
    found = check(frame(periods, count, [edge])).diagnostics
    assert (found.overfitting is None) == (found.confidence_set is None) == (count == 1)
    assert 1 <= found.effective_trials.implied_by_maximum <= count


def test_nothing_testable_keeps_the_tables_columns(frame):
    result = check(frame(count=1).with_columns(s0=0.0))
    assert result.diagnostics is None
    assert result.strategies.schema == check(frame(count=1)).strategies.schema


def test_unkept_trials_lower_the_outlook(frame):
    few, many = (check(frame(1000, edges=[0.0014]), trials=m).diagnostics for m in (20, 10**6))
    assert many.outlook.shrunken < few.outlook.shrunken / 2
    assert many.outlook.lower_bound < 0 < few.outlook.lower_bound
    assert many.power.detectable > few.power.detectable
    assert many.luckiest.critical == few.luckiest.critical < many.luckiest.critical_for_trials


def test_the_detectable_ratio_is_found_four_times_in_five():
    rng = np.random.default_rng(0)
    results = [check(rng.normal(0, 0.01, (500, 20))) for _ in range(8)]
    ratio = np.mean([result.diagnostics.power.detectable for result in results]) / np.sqrt(252)
    worlds = (rng.standard_normal((500, 20)) + ratio * np.eye(20)[0] for _ in range(120))
    assert np.mean([stats.spa(x, replications=300).consistent <= 0.05 for x in worlds]) == pytest.approx(0.8, abs=0.1)


def test_the_wait_is_about_right():
    def history(periods):
        x = np.random.default_rng(0).standard_normal((periods, 20))
        means = np.append(0.1, np.linspace(-1.8, 1.8, 19) / np.sqrt(periods))
        return 0.01 * ((x - x.mean(axis=0)) / x.std(axis=0) + means)

    more = check(history(600)).diagnostics.power.more_periods
    assert check(history(600 + more // 3)).verdict != "supported"
    longer = check(history(600 + 2 * more))
    assert (longer.verdict, longer.diagnostics.power.more_periods) == ("supported", None)


@pytest.mark.parametrize("name", ["noise", "5 edges of t = 4, AR(1) 0.3, ragged", "noise, best 10 kept"])
def test_shrinkage_removes_most_of_the_curse_and_the_bounds_cover(name):
    found = winners_curse(runs=20, periods=300, count=60, **SEARCHES[name])
    assert abs(found["shrunken"] - found["true"]) < (found["raw"] - found["true"]) / 2
    assert found["covered"] >= 0.85


@pytest.mark.parametrize("measure", ["excess", "sharpe"])
def test_the_edge_is_gone_at_the_break_even_cost(frame, measure):
    sweep = read(frame(count=2, edges=[0.003]).with_columns(pl.col("s1") / 4), "s1", ReadOptions())
    turnover = np.random.default_rng(0).uniform(0.2, 0.4, (300, 1))
    sweep = replace(sweep, turnover=turnover, parameters={"s0": {"window": 5.0}})

    def findings(cost):
        net = replace(sweep, returns=replace(sweep.returns, values=sweep.returns.values - cost * turnover))
        return validate(universe.Universe.of(net, Plan("s1", measure=measure, cash="zero", replications=200)))

    costs = findings(0).diagnostics.costs
    assert costs.turnover == pytest.approx(turnover.mean())
    assert costs.break_even_lower_bound < costs.break_even_shrunken <= costs.break_even
    assert findings(costs.break_even).champion.information_ratio == pytest.approx(0, abs=0.05)


def test_the_grid_passes_through_the_champion():
    trials = {f"{a} {b} {c}": {"a": a, "b": b, "c": c} for a in (1, 2, 10, 20) for b in "xyz" for c in (0, 1)}
    ratios = {name: p["a"] + 100 * p["c"] for name, p in trials.items() if name != "1 x 1"}
    found = grid(trials, ratios, "10 y 1", {"10 y 1", "2 z 1", "2 z 0"})
    assert (found.columns.labels, found.columns.champion, found.rows.champion) == (["1", "2", "10", "20"], 2, 1)
    assert found.information_ratio == [[None, 102, 110, 120], *[[101, 102, 110, 120]] * 2]
    assert (found.held, found.pooled) == ({"c": 1}, [])
    assert found.confirmed == [[0, 0, 0, 0], [0, 0, 1, 0], [0, 1, 0, 0]]


def test_grids_of_one_parameter_and_of_a_random_search():
    line = grid({"p": {"n": 5}, "q": {"n": 9}}, {"p": 1.0, "q": 2.0, "r": 3.0}, "q", ())
    assert (line.rows, line.information_ratio) == (None, [[1, 2]])
    assert grid({"p": {"n": 5}}, {"p": 1.0, "r": 3.0}, "r", ()) is None
    trials = {
        str(j): dict(zip("abc", row, strict=True)) for j, row in enumerate(np.random.default_rng(0).random((600, 3)))
    }
    found = grid(trials, {name: p["a"] for name, p in trials.items()}, "0", ())
    assert (found.pooled, len(found.columns.labels)) == (["c"], 12)
    assert np.nanmedian(np.array(found.information_ratio, float), axis=0) == pytest.approx(
        np.arange(0.5, 12) / 12, abs=0.08
    )


def test_an_empty_screen(frame):
    result = check(frame(edges=[-0.003] * 20))
    assert result.counts.screened == 0
    assert result.diagnostics.power.more_periods is None
