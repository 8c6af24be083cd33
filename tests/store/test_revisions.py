"""Revised data keeps its trials, and another backtest does not."""

import re

import duckdb
import numpy as np
import polars as pl
import pytest

from nullsift import InputError, Study
from nullsift.store.revisions import is_revision
from nullsift.store.universe import load_universe


def moved(table, column, row, by):
    return table.with_columns(table[column].clone().scatter(row, table[column][row] + by))


def stored(name="one"):
    return load_universe(Study(name).workspace, name)


def query(statement):
    with duckdb.connect(Study("one").workspace.database, read_only=True) as connection:
        return connection.execute(statement).fetchall()


def crossovers(prices, windows=range(20, 220, 20), lag=1):
    close = pl.Series(prices)
    market = close.pct_change()
    rules = {f"above_{n}": (close > close.rolling_mean(n)).shift(lag).fill_null(False) * market for n in windows}
    return pl.DataFrame({"date": np.busday_offset("2010-01-01", np.arange(len(prices))), "market": market, **rules})[1:]


def prices(seed):
    return 60 * np.exp(np.cumsum(np.random.default_rng(seed).normal(0.0003, 0.012, 2520)))


@pytest.mark.parametrize("by", [1e-5, 0.03])
def test_a_provisional_last_bar_leaves_m_alone(study, frame, by):
    whole = frame(305, 20)
    for night in range(5):
        study.add(moved(whole[: 300 + night], "s3", -1, by), "zero", trials=1000)
    status = study.status()
    assert (status["strategies"], status["trials"]) == (20, 1000)
    assert [sweep["revised"] for sweep in status["sweep_list"]] == [0, 1, 1, 1, 1]
    np.testing.assert_allclose(stored().load(slice(None)).T, moved(whole[:304], "s3", -1, by).drop("date"), atol=1e-15)
    assert query("SELECT count(*), count(DISTINCT date) FROM returns WHERE strategy = 's3'") == [(304, 304)]
    day = f"strategy = 's3' AND date = '{whole['date'][299]}'"
    versions = [value for (value,) in query(f"SELECT return FROM return_versions WHERE {day} ORDER BY sweep")]
    assert versions == pytest.approx([whole["s3"][299] + by, whole["s3"][299]])
    assert query(f"SELECT return FROM returns WHERE {day}") == [(versions[-1],)]


def test_the_returns_added_last_stand(frame):
    study, first = Study("one"), frame(count=2).rename({"s1": "market"})
    for each in (first, moved(moved(first, "s0", 7, 0.02), "market", 7, 0.02), first):
        study.add(each, "market")
        np.testing.assert_array_equal(
            [stored().load(slice(0, 1))[0], stored().benchmarks[0]], each.drop("date").to_numpy().T
        )
    assert (study.add(first).sweep, study.status()["trials"]) == (None, 1)


def test_a_run_before_a_revision_is_reproduced_and_the_next_says_so(on_prefect, frame):
    study, first = Study("one"), frame(count=4).with_columns(market=frame(count=1, seed=1)["s0"])
    study.add(first, "market", replications=200)
    before = study.validate()
    study.add(moved(moved(first, "s0", 7, 0.02), "market", 9, 0.01))
    after = study.validate()
    assert (after.trials, "Stored returns were revised." in after.ledger.changes) == (4, True)
    assert "Revised the returns of 1 trial. Corrected 1 value" in after.report.read_text()
    assert study.reproduce(before.ledger.run) == before
    study.retract(2, "The vendor took it back")
    assert study.validate().strategies.equals(before.strategies)


@pytest.mark.parametrize("seed", range(4))
def test_prices_rescaled_for_a_dividend_revise_the_same_trials(seed):
    study = Study("one")
    study.add(crossovers(prices(seed).round(2)), "market")
    added = study.add(again := crossovers((prices(seed) * 0.9931).round(2)))
    assert (added.trials, added.revised, added.corrected > 2000) == (10, 10, True)
    np.testing.assert_allclose(stored().benchmarks[0], again["market"], atol=6e-7)


@pytest.mark.parametrize(
    "other",
    [
        lambda close: crossovers(close, [110])["above_110"],
        lambda close: crossovers(close, [100], lag=0)["above_100"],
        lambda close: crossovers(close, [100])["above_100"] * 1.05,
        lambda close: crossovers(close, [100])["above_100"] + 2e-5,
        lambda close: crossovers(close, [100])["above_100"].clip(-0.02),
    ],
    ids=["window", "look-ahead", "leverage", "costs", "stop"],
)
def test_another_backtest_under_the_same_name_is_a_new_trial(other):
    study, first = Study("one"), crossovers(prices(0), [100])
    study.add(first, "market")
    added = study.add(first.with_columns(above_100=other(prices(0))))
    assert (added.new, added.revised, added.trials) == (1, 0, 2)


def test_other_parameters_make_a_new_trial_however_close_the_returns(frame):
    study, first = Study("one"), frame(count=1)
    study.add(first, "zero", parameters={"s0": {"stop": 0.1}})
    assert study.add(moved(first, "s0", 5, 0.001), parameters={"s0": {"stop": 0.2}}).trials == 2


def test_small_steps_cannot_add_up_to_an_edge(frame):
    study, returns = Study("one"), frame(count=1)
    study.add(returns, "zero")
    for worst in np.argsort(returns["s0"].to_numpy())[:12]:
        study.add(returns := moved(returns, "s0", int(worst), -returns["s0"][int(worst)]))
    first, kept = frame(count=1)["s0"].to_numpy(), stored().load(slice(0, 1))[0]
    assert study.status()["trials"] > 2
    assert (kept - first).sum() / (first.std() * np.sqrt(300)) <= 0.55


def test_unrelated_noise_is_never_a_revision():
    random = np.random.default_rng(0)
    for periods, traded in [(60, 1), (500, 0.01), (2520, 0.002), (2520, 0.05)] * 50:
        days = [random.choice(periods - 1, max(int(periods * traded) - 1, 2), replace=False) for _ in range(2)]
        pair = np.zeros((2, periods))
        for row, own in zip(pair, days, strict=True):
            row[own] = random.normal(0, 0.01, len(own))
        assert not is_revision(*pair)


@pytest.mark.parametrize("apart", [False, True], ids=["column", "file"])
@pytest.mark.parametrize("small", [True, False])
def test_a_changed_benchmark_is_amended_as_the_error_says(cli, frame, apart, small):
    spy = frame(310, 1, seed=1).rename({"s0": "SPY"})
    changed = moved(spy, "SPY", 40, 0.01) if small else spy.with_columns(pl.col("SPY") + 0.001)
    source = "spy.csv" if apart else "SPY"

    def add(market, periods, *options):
        market.write_csv("spy.csv")
        (frame(310, 3) if apart else frame(310, 3).join(market, "date"))[:periods].write_csv("sweep.csv")
        return cli("add", "sweep.csv", "--study", "one", "--no-validate", *options)

    add(spy, 300, "--benchmark", source)
    if not small:
        refused = add(changed, 300, "--benchmark", source)
        assert (refused.returncode, '--benchmark and --amend "reason"' in refused.stderr) == (2, True)
    assert add(changed, 300, "--benchmark", source, "--amend", "vendor").returncode == 0
    for periods, options in ((305, ()), (310, ("--benchmark", source))):
        assert add(changed, periods, *options).returncode == 0
        assert (stored().names, stored().trials) == (["s0", "s1", "s2"], 3)
        np.testing.assert_allclose(stored().benchmarks[0], changed["SPY"][:periods], atol=1e-15)


@pytest.fixture
def two_versions(frame):
    study, first = Study("one"), frame(400, 5, edges=[0.005])
    study.add(first, "zero", replications=200, holdout_from="2021-03-01")
    assert study.add(first.with_columns(s0=frame(400, 1, seed=1)["s0"])).renamed == ["s0 (2)"]
    return study


@pytest.mark.parametrize("version", [0, 1])
@pytest.mark.parametrize("action", ["promote", "holdout"])
def test_a_name_with_two_versions_is_never_guessed(two_versions, action, version):
    with pytest.raises(InputError, match="several trials named 's0'") as refusal:
        getattr(two_versions, action)("s0")
    assert (two_versions.status()["live"], two_versions.status()["holdout_opened_at"]) == ([], None)
    offered = re.findall(r"'(s0 \(\d\))' of sweep", str(refusal.value))
    for _ in range(2):
        answer = getattr(two_versions, action)(offered[version])
        assert [each.strategy for each in getattr(answer, "strategies", answer)] == [["s0", "s0 (2)"][version]]


def test_a_single_trial_is_retracted_and_its_siblings_stay(two_versions, cli, frame, on_prefect):
    before = two_versions.validate()
    assert cli("retract", "--study", "one", "--reason", "x").returncode == 2
    assert cli("retract", "--strategy", "s0", "--study", "one", "--reason", "x").returncode == 2
    assert cli("retract", "--strategy", "s0 (1)", "--study", "one", "--reason", "It <looked> ahead").returncode == 0
    assert two_versions.add(frame(400, 5, edges=[0.005])).retracted == 1
    after = two_versions.validate()
    assert (sorted(after.strategies["strategy"]), after.trials) == (["s0 (2)", "s1", "s2", "s3", "s4"], 6)
    assert (before.verdict, after.verdict) == ("supported", "not_supported")
    assert "It &lt;looked&gt; ahead" in after.report.read_text()
    assert query("SELECT strategies, (SELECT count(DISTINCT strategy) FROM returns) FROM studies") == [(5, 5)]
    assert two_versions.reproduce(before.ledger.run) == before
    with pytest.raises(InputError, match=r"'s0 \(2\)' of sweep 2"):
        two_versions.promote("s0")
