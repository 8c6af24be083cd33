"""Cash, adaptive searches and repeated looks, in a stored study."""

import numpy as np
import polars as pl
import pytest

from nullsift import InputError, Study

pytestmark = pytest.mark.usefixtures("on_prefect")


@pytest.fixture
def fund(frame):
    """Half in the market and half in bills, with no skill."""
    bills = 0.0003 + 0.0001 * np.sin(np.arange(700) / 50)
    return frame(700, 2).select(
        "date",
        fund=pl.col("s0") / 2 + pl.col("s1") / 30 + bills - pl.col("s1").mean() / 30,
        market=pl.col("s0") + bills,
        bills=bills,
    )


def test_cash_is_stored_and_found_again(study, fund):
    with pytest.raises(InputError, match="needs --cash"):
        study.add(fund, "market", measure="alpha")
    study.add(fund[:400], "market", measure="alpha", cash="bills", replications=200)
    study.add(fund[:400].select("date", other=pl.col("fund").reverse()))
    with pytest.raises(InputError, match="no stored cash"):
        study.add(fund.drop("bills"))
    with pytest.raises(InputError, match="fixed --cash at bills"):
        study.add(fund, cash="zero")
    study.add(fund)
    result, _ = study.validate()
    assert (result["verdict"], result["strategies"], result["periods"]) == ("not_supported", 2, 700)


def test_cash_can_be_given_by_amendment(study, fund, tmp_path):
    study.add(fund.drop("bills"), "market", measure="alpha", cash="zero", replications=200)
    fund.select("date", pl.col("bills") * 100).write_csv(file := tmp_path / "bills.csv")
    with pytest.raises(InputError, match="--cash-units"):
        study.validate(cash=str(file), amend="They are total returns")
    result, _ = study.validate(cash=str(file), cash_units="percent", amend="They are total returns")
    assert (result["verdict"], result["ledger"]["original_verdict"]) == ("not_supported", "supported")
    study.add(fund.select("date", other=pl.col("fund").reverse()))
    assert study.validate()[0]["strategies"] == 2


def test_interest_is_not_taken_twice(study, fund):
    with pytest.raises(InputError, match="net of interest already"):
        study.add(fund.rename({"market": "Mkt-RF"}), "Mkt-RF", measure="alpha", cash="bills")


@pytest.mark.parametrize(("lasts", "verdict", "confirmed"), [(True, "supported", 1), (False, "fragile", 0)])
def test_only_its_holdout_lifts_an_adaptive_search(study, frame, lasts, verdict, confirmed):
    returns = frame(800, 5, edges=[0.003, 0.0025])
    start = returns["date"][500]
    faded = returns.with_columns(pl.col("s0", "s1") - 0.003 * (pl.col("date") >= start))
    study.add(returns if lasts else faded, "zero", search="adaptive", holdout_from=str(start), replications=500)
    before, _ = study.validate()
    assert (before["verdict"], before["counts"]["confirmed"]) == ("fragile", 0)
    study.holdout(before["champion"]["name"])
    after, _ = study.validate()
    assert (after["verdict"], after["counts"]["confirmed"]) == (verdict, confirmed)
    assert study.reproduce(1)[0] == before


def test_a_blend_pays_nothing_in_the_holdout(frame):
    returns = frame(700, 10, edges=[0.0007] * 10)
    weighted = returns.with_columns(blend=sum(pl.col(f"s{k}") * (k + 1) for k in range(10)) / 55)
    answers = []
    for name, opened in (("alone", ["blend"]), ("together", weighted.columns[1:])):
        Study(name).add(weighted, "zero", holdout_from=str(returns["date"][200]))
        answers += [row.p for row in Study(name).holdout(*opened).strategies if row.strategy == "blend"]
    assert answers[1] < 10 * answers[0] < 0.01


def test_each_look_at_a_longer_history_is_paid_for(frame):
    returns = frame(400, 3, edges=[0.0028])
    for name in ("once", "twice"):
        Study(name).add(returns[:300], "zero", replications=2000)
    first = Study("twice").validate()
    assert Study("twice").validate().champion == first.champion
    for name in ("once", "twice"):
        Study(name).add(returns)
    once, twice = Study("once").validate(), Study("twice").validate()
    assert (once.looks.cost, twice.looks.earlier, twice.looks.cost) == (1, 1, 8)
    assert twice.strategies["p_holm"][0] == pytest.approx(8 * once.strategies["p_holm"][0])
    assert twice.champion.p_spa > 2 * once.champion.p_spa
    assert "1 shorter history" in " ".join(twice.reasons)
    assert Study("twice").reproduce(twice.ledger.run).champion == twice.champion
