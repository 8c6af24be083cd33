import json

import duckdb
import polars as pl
import pytest

import nullsift
from nullsift import InputError, NullsiftError, Study
from nullsift.store.workspace import Workspace

pytestmark = pytest.mark.usefixtures("on_prefect")


def figures(result):
    return {key: value for key, value in result.items() if key not in ("study", "ledger")}


def query(text):
    with duckdb.connect(Workspace.at().database, read_only=True) as connection:
        return connection.execute(text).fetchall()


def test_ten_sweeps_of_a_hundred_give_the_result_of_one(study, frame):
    returns = frame(120, 1000)
    for first in range(1, 1001, 100):
        study.add(returns.select("date", *returns.columns[first : first + 100]), "zero", replications=500)
    result, report = study.validate()
    whole = nullsift.check(returns, "zero", replications=500)
    assert figures(result) == figures(whole.to_dict())
    assert (report.parent / "strategies.csv").read_text() == whole.strategies.write_csv()
    assert (result["trials"], result["verdict"]) == (1000, "not_supported")


def test_a_report_shows_the_history_and_an_old_run_is_reproduced(study, frame):
    returns = frame(count=5, edges=[0.004])
    study.add(returns[:250], "zero", replications=500, note="first <b>grid</b>", reason="slow news")
    assert study.status()["needs_validation"]
    first, first_report = study.validate()
    assert not study.status()["needs_validation"]

    study.add(returns.with_columns(twin="s1"))
    study.add(frame(count=2, seed=1, prefix="b"))
    study.retract(3, "wrong units")
    second, report = study.validate(trials=10**15, amend="a stricter desk", alpha=0.02)
    ledger = second["ledger"]
    assert (ledger["copies"], ledger["previous_run"]) == ([{"name": "twin", "original": "s1"}], 1)
    assert f"The verdict went from supported to {second['verdict'].replace('_', ' ')}." in ledger["changes"]
    for text in ("first &lt;b&gt;grid", "slow news", "Retracted: wrong units", "twin", "2 sweeps were added"):
        assert text in report.read_text()

    again, again_report = study.reproduce(1)
    assert (again, again_report.read_text()) == (first, first_report.read_text())
    assert query("SELECT run, verdict FROM verdicts") == [(2, second["verdict"])]
    assert query("SELECT fingerprint FROM runs WHERE run = 1") == [(first["provenance"]["fingerprint"],)]
    assert query("SELECT strategy FROM trials WHERE retracted IS NOT NULL ORDER BY 1") == [("b0",), ("b1",)]
    assert query("SELECT count(*) FROM returns") == [(6 * 300,)]


def test_the_plan_changes_only_by_amendment(study, frame, tmp_path):
    (tmp_path / "plan.toml").write_text('benchmark = "zero"\nreplications = 500\nmarginal-test = "t"\n')
    frame(count=1, edges=[0.004], seed=3).write_csv(tmp_path / "market.csv")
    study.add(frame(count=5, edges=[0.004]), plan="plan.toml")
    for change in ({"alpha": 0.1}, {"benchmark": "market.csv"}, {"seed": 4}):
        with pytest.raises(InputError, match="--amend"):
            study.add(frame(seed=1, prefix="b"), **change)
        with pytest.raises(InputError, match="--amend"):
            study.validate(**change)
    study.add(frame(count=1, seed=1, prefix="b"), "market.csv", amend="the market is the fair rival")
    result, report = study.validate()
    [amendment] = result["ledger"]["amendments"]
    assert (amendment["before"], amendment["after"]) == ({"benchmark": "zero"}, {"benchmark": "market.csv"})
    assert (result["verdict"], result["ledger"]["original_verdict"]) == ("not_supported", "supported")
    assert (result["plan"]["marginal_test"], result["trials"]) == ("t", 6)
    assert "the market is the fair rival" in report.read_text()


def test_sealed_returns_reach_nothing(study, frame):
    returns = frame(count=5)
    start = returns["date"][200]
    spoiled = returns.with_columns(pl.col("s2") + 0.01 * (pl.col("date") >= start))
    study.add(spoiled, "s4", holdout_from=str(start), replications=500)
    with pytest.raises(InputError, match="no amendment"):
        study.validate(amend="a peek", holdout_from="2030-01-01")
    study.holdout("s2")
    study.add(frame(count=1, seed=1, prefix="b"))
    study.retract(2, "a slip")
    result, report = study.validate()
    expected = nullsift.check(returns[:200], "s4", trials=5, replications=500).to_dict()
    assert figures(result) == figures(expected) | {"plan": expected["plan"] | {"holdout_from": str(start)}}
    assert query("SELECT max(date)::DATE, count(*) FROM returns") == [(returns["date"][199], 800)]
    assert [sweep["holdout_known"] for sweep in result["ledger"]["sweeps"]] == [False, True]
    assert result["ledger"]["holdout"]["strategies"][0]["status"] == "confirmed"
    assert "Made with the holdout known" in report.read_text()


def test_the_holdout_opens_once(study, frame):
    returns = frame(count=5, edges=[0.005])
    study.add(returns[:210], "zero", holdout_from=str(returns["date"][200]))
    for names, message in ((["s0", "typo"], "no strategy 'typo'"), (["s0"], "has 10 periods")):
        with pytest.raises(InputError, match=message):
            study.holdout(*names)
    study.add(returns)
    answer = study.holdout("s0", "s1")
    p = nullsift.stats.marginal_p(returns[200:].select("s0", "s1").to_numpy())
    assert [row["p_holm"] for row in answer] == pytest.approx([2 * p[0], p[1]])
    assert [(row["status"], row["periods"]) for row in answer] == [("confirmed", 100), ("no_evidence", 100)]
    study.add(frame(50, 2, start="2022-01-03"))
    assert study.holdout("s1") == answer
    with pytest.raises(InputError, match="can't be opened again for 's2'"):
        study.holdout("s0", "s2")


def test_a_run_that_comes_out_differently_is_not_called_reproduced(frame):
    study = Study("one")
    study.add(frame(count=3), "zero", replications=500)
    study.validate()
    with duckdb.connect(study.workspace.database) as connection:
        connection.execute("UPDATE piece SET returns = list_reverse(returns) WHERE trial = 2")
    with pytest.raises(NullsiftError, match=r"differently, in: .*provenance"):
        study.reproduce(1)
    assert json.dumps(nullsift.status()).count('"study": "one"') == 1
