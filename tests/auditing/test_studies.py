"""What an audit counts for in a study. Most of these run its steps without Prefect, which `test_flow` adds."""

from functools import partial

import duckdb
import numpy as np
import pandas as pd
import pytest

import nullsift
from benchmarks.audits import markets, searches
from nullsift import InputError, Study
from nullsift.auditing.pipeline import run_audit
from nullsift.auditing.replays import Replays
from nullsift.decision.pipeline import validate
from nullsift.ledger.audits import prepare
from nullsift.report.page import render
from nullsift.store.universe import load_universe

QUICK = {"replications": 500}


def audited(study, search, prices, seed=0):
    audit = prepare(study.workspace, study.name, search, prices, None, 19, seed, {})
    run = partial(map, audit.case.subject.attempt)
    return audit.recorded or audit.record(run_audit(audit.case, run, audit.replays, audit.seed, Replays()))


def findings(study):
    return validate(load_universe(study.workspace, study.name))


def grid(prices, lag=1):
    returns = prices.close.pct_change()
    return pd.DataFrame({f"mom_{k}": np.sign(prices.close.pct_change(k)).shift(lag) * returns for k in (1, 2, 5, 20)})


def winner(prices):
    trials = grid(prices).fillna(0)
    return trials[(trials.mean() / trials.std()).idxmax()].rename("best")


@pytest.fixture
def adaptive(trending):
    (study := Study("search")).add(grid(trending), "zero", search="adaptive", **QUICK)
    return study


@pytest.mark.parametrize(("search", "reproduced"), [(grid, 4), (winner, 1)])
def test_a_pass_lifts_an_adaptive_search(search, reproduced, adaptive, trending):
    before = findings(adaptive)
    assert audited(adaptive, search, trending).reproduced == reproduced
    after = findings(adaptive)
    assert (before.verdict, before.portfolio, after.verdict, after.audited) == ("fragile", None, "supported", True)
    assert 0 < after.strategies["forecast"][0] < after.champion.information_ratio
    assert after.counts.confirmed <= reproduced
    assert "mom_1" in after.portfolio.weights
    assert "The real champion among the replays" in render(after)


@pytest.mark.parametrize(
    "search", [lambda prices: 2 * grid(prices), lambda prices: grid(prices).mom_1, lambda prices: grid(prices)[300:]]
)
def test_another_search_a_frozen_winner_or_a_part_of_the_history_lifts_nothing(search, adaptive, trending):
    assert audited(adaptive, search, trending).verdict == "supported"
    assert findings(adaptive).objections == ["adaptive"]


def test_a_pass_pays_for_other_searches_and_lapses_with_the_benchmark(adaptive, trending):
    audited(adaptive, grid, trending)
    adaptive.add(grid(markets.closes(1)).add_prefix("other_"))
    assert "has had 2 searches" in " ".join(findings(adaptive).reasons)
    assert audited(adaptive, grid, trending).replays == 79
    assert findings(adaptive).verdict == "supported"
    adaptive.amend("Against the market", trending.close.pct_change())
    assert not findings(adaptive).audited


def test_a_failure_stands_against_other_seeds_and_other_functions():
    prices, study = markets.closes(0), Study("lucky")
    study.add(blend := searches.greedy(prices), "zero", **QUICK)
    assert findings(study).verdict == "supported"
    first = audited(study, searches.greedy, prices)
    assert audited(study, searches.greedy, prices, seed=1) == first
    positions = (blend / prices.close.pct_change()).dropna()
    assert audited(study, lambda prices: (positions * prices.close.pct_change()).dropna(), prices).p <= 0.05
    found = findings(study)
    assert (found.verdict, found.objections, found.portfolio) == ("fragile", ["audit"], None)
    with duckdb.connect(study.workspace.database, read_only=True) as store:
        rows = store.sql(
            "SELECT search, source_fingerprint, prices_fingerprint FROM audits ORDER BY revision"
        ).fetchall()
    assert rows[0] == ("greedy", first.source_fingerprint, first.prices_fingerprint)
    assert (len(rows), rows[1][1] != rows[0][1], rows[1][2]) == (2, True, rows[0][2])


def test_a_leak_takes_out_the_trials_that_have_it(trending):
    def search(prices):
        return grid(prices).assign(peek=grid(prices, 0).mom_1 - 0.002)

    (study := Study("leaky")).add(search(trending), "zero", **QUICK)
    assert findings(study).champion.name == "peek"
    assert audited(study, search, trending).p > 0.05
    found = findings(study)
    assert found.strategies.filter(status="not_supported")["strategy"].to_list() == ["peek"]
    assert (found.champion.name, found.trials, found.counts.untested) == ("mom_1", 5, 0)
    assert "peek" not in found.portfolio.weights
    with pytest.raises(InputError, match="sees its own bar"):
        study.promote("peek")


def test_a_leak_in_the_winner_leaves_its_rivals_in_doubt():
    prices, study = markets.closes(0), Study("leaky")
    study.add(grid(prices, 0).drop(columns="mom_1"), "zero", **QUICK)
    audited(study, lambda prices: grid(prices, 0).mom_2, prices)
    found = findings(study)
    assert (found.verdict, found.objections, found.portfolio) == ("fragile", ["look_ahead"], None)
    audited(study, partial(grid, lag=0), prices)
    found = nullsift.Result.of(findings(study))
    assert (found.verdict, found.champion) == ("not_supported", None)
    assert "has look-ahead" in str(found)
    assert "Mend the look-ahead" in render(found)


def test_the_search_never_sees_the_holdout(trending):
    (study := Study("sealed")).add(grid(trending), "zero", holdout_from="2022-06-01", **QUICK)
    seen = []
    found = audited(study, lambda prices: seen.append(prices.index.max()) or grid(prices), trending)
    assert (str(max(seen).date()), found.reproduced) == ("2022-05-31", 4)
