"""Decisions in a stored study, from the first sweep to the nightly run."""

import numpy as np
import polars as pl
import pytest

from nullsift import InputError, Result, Study
from nullsift.decision.pipeline import validate
from nullsift.ledger import amending, history
from nullsift.ledger.given import Given
from nullsift.ledger.publishing import publish_run
from nullsift.live import nightly
from nullsift.live.nights import Tonight
from nullsift.store import runs
from nullsift.store.database import transaction
from nullsift.store.universe import load_universe


@pytest.fixture
def study():
    return Study("one")


def found(study, amend=None, benchmark=None, **options):
    """What `validate` finds, without its flow."""
    amending.amend(study.workspace, study.name, Given.of(benchmark, options, amend))
    return validate(load_universe(study.workspace, study.name))


def judged(study):
    tonight = nightly.Judged(study.name, Tonight(study.workspace, None))
    return {each.strategy: each for each in tonight.strategies}, nightly.snapshot(
        tonight, Tonight(study.workspace, None)
    )


def test_a_study_keeps_its_mandate_and_takes_parameters_later(study, frame, check):
    returns = frame(400, 6, [0.003, 0.003]).rename({"s5": "held"})
    study.add(returns[:300], "zero", replications=300, horizon=5, book="held")
    study.add(returns)
    parameters = {f"s{j}": {"t": j % 2, "note": "=x", "size": j / 2} for j in range(5)}
    later = found(study, parameters=parameters, group_by="t")
    expected = check(returns, horizon=5, book="held", parameters=parameters, group_by="t")
    assert (later.portfolio, later.groups, later.trials) == (expected.portfolio, expected.groups, 5)
    assert later.parameters == ["parameter_note", "size", "parameter_t"]

    universe = load_universe(study.workspace, study.name)
    recorded = history.with_ledger(later, universe, None)
    publish_run(universe, recorded, None)
    study.add(returns, parameters=parameters, horizon=5)
    assert not study.status()["needs_validation"]
    with pytest.raises(InputError, match="no strategy has a parameter"):
        found(study, horizon=1, group_by="sector")
    assert found(study).mandate.horizon == 5
    study.add(frame(400, 2, seed=1, prefix="u"), group_by="sweep", book="zero")
    assert [(each.group, each.strategies) for each in found(study).groups] == [(1, 5), (3, 2)]
    assert study.reproduce(1) == Result.of(recorded)
    with transaction(study.workspace) as database:
        assert runs.load_findings(database, runs.find(database, "one", 1)) == recorded


def test_another_book_is_not_mixed_with_the_last(study, frame):
    study.add(frame(400, 2, [0.003]), "zero", replications=300, book=frame(400, 1, seed=1))
    assert found(study, book=frame(300, 1, seed=2)).portfolio.book.periods == 300


def test_a_promoted_portfolio_earns_its_members_weighted_returns(study, frame):
    study.add(frame(400, 5, [0.005, 0.005]), "s4", replications=300)
    portfolio = found(study).portfolio
    (promotion,) = study.promote("portfolio")
    assert (promotion.claim, promotion.members) == (portfolio.forecast, ["s0", "s1"])
    live = frame(40, 5, seed=1, start="2021-07-14")
    assert study.feed(live.drop("s1")).absent == ["s1"]
    assert judged(study)[0]["portfolio"].periods == 0
    study.feed(live)
    expected = sum(weight * (live[name] - live["s4"]).sum() for name, weight in portfolio.weights.items())
    assert judged(study)[0]["portfolio"].total_excess == pytest.approx(expected)
    study.retire("portfolio")
    for again in study.promote("portfolio", "s0"):
        assert again.live_from.date() > live["date"][-1]


def test_no_portfolio_is_promoted_where_there_is_none_or_a_strategy_has_the_name(study, frame):
    study.add(frame(count=3), "zero", replications=300)
    with pytest.raises(InputError, match="has no portfolio"):
        study.promote("portfolio")
    study.add(frame(count=1, edges=[0.004], seed=1).rename({"s0": "portfolio"}))
    assert [each.members for each in study.promote("portfolio", found(study).portfolio.name)] == [[], ["portfolio"]]


def test_what_the_holdout_did_not_confirm_is_not_held(study, frame):
    returns = frame(700, 3, [0.003] * 3).with_columns(s1=pl.col("s1") - 0.004 * (pl.int_range(700) >= 400))
    study.add(returns, "zero", replications=300, holdout_from=returns["date"][400])
    study.holdout("s0", "s1")
    assert set(found(study).portfolio.weights) == {"s0", "s2"}


def test_own_benchmarks_are_stored_extended_and_fed(study, stocks, check, tmp_path):
    assets, rules, parameters = stocks(640)
    options = {"parameters": parameters, "benchmark_by": "ticker", "replications": 300}
    study.add(rules.select("date", "^AAPL.*$")[:500], assets["date", "AAPL"][:500], **options)
    with study.recorder(assets[:600]) as log:
        for name in rules.columns[5:]:
            log.record(name, rules["date", name][:600], **parameters[name])
    study.add(rules.select("date", "^AAPL.*$")[:600], assets[:600])
    stored, expected = found(study), check(rules[:600], assets, **options)
    assert stored.strategies.equals(expected.strategies)
    with pytest.raises(InputError, match="can't change its 'ticker'"):
        found(study, parameters={"AAPL_ma5": {"ticker": "XOM"}})
    with pytest.raises(InputError, match="disagrees"):
        study.add(rules[:600], assets.with_columns(MSFT=pl.col("XOM") * 0.5 + pl.col("MSFT")))

    study.add(rules.select("date", pl.col("XOM_ma10") * -1)[:600])
    assert found(study).strategies.filter(strategy="XOM_ma10 (2)")["ticker", "periods"].row(0) == ("XOM", 600)
    stored = found(study)

    study.promote("portfolio", "XOM_ma5")
    with pytest.raises(InputError, match="has no return"):
        study.feed(rules[600:])
    study.feed(rules[600:], assets[600:])
    live, (snapshot, _) = judged(study)
    ahead = {name: (rules[name] - assets[name.split("_")[0]])[600:].sum() for name in parameters}
    assert live["XOM_ma5"].total_excess == pytest.approx(ahead["XOM_ma5"])
    assert live["portfolio"].total_excess == pytest.approx(
        sum(w * ahead[n] for n, w in stored.portfolio.weights.items())
    )
    assert snapshot.strategies == 1


def test_the_commands_amend_a_study_to_own_benchmarks(stocks, cli, on_prefect, tmp_path):
    assets, rules, parameters = stocks()
    assets.write_csv(tmp_path / "assets.csv")
    rules.write_csv(tmp_path / "rules.csv")
    pl.DataFrame([{"rule": name, **each} for name, each in parameters.items()]).write_csv(tmp_path / "about.csv")
    cli("add", "rules.csv", "--study", "one", "--benchmark", "zero", "--replications", 300, "--no-validate")
    asked = [
        "--benchmark",
        "assets.csv",
        "--benchmark-by",
        "ticker",
        "--parameters",
        "about.csv",
        "--group-by",
        "ticker",
    ]
    assert "--amend" in cli("validate", "--study", "one", *asked).stderr
    done = cli("validate", "--study", "one", *asked, "--amend", "own assets", "--book", "assets.csv:XOM")
    assert all(part in done.stdout for part in ("Champion   MSFT", "in 1 bet", "Groups     1 of 3", "Book  ")), (
        done.stderr
    )
    assert cli("reproduce", 1, "--study", "one").returncode == 0


def test_a_study_of_losses_stays_one(study, frame):
    values = frame(340, 3).with_columns(pl.exclude("date") * 300).with_columns(pl.exclude("date") ** 2)
    values = values.with_columns(s0=pl.col("s2") * 0.5 + pl.col("s0") * 0.1)
    study.add(values["date", "s1", "s2"][:300], "s2", kind="loss", replications=300)
    with study.recorder() as log:
        log.record("s0", values["date", "s0"][:300])
    assert found(study).champion.name == "s0"
    with pytest.raises(InputError, match="holds losses"):
        study.add(frame(), kind="returns")
    with pytest.raises(InputError, match="holds losses"):
        study.amend("why not", measure="excess")
    study.promote("s0")
    study.feed(values[300:])
    assert judged(study)[0]["s0"].total_excess == pytest.approx(np.sum((values["s2"] - values["s0"])[300:].to_numpy()))
