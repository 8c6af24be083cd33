import numpy as np
import polars as pl
import pytest

from nullsift import InputError, Study, stats


@pytest.mark.parametrize("cash", ["bills", "10%"])
def test_interest_is_not_proven(frame, night, query, cash):
    bills = 1.1 ** (1 / 252) - 1
    returns = frame(1500, 2).select(
        "date", fund=pl.col("s0") / 2 + pl.col("s1") / 30 + bills, market=pl.col("s0") + bills, bills=bills
    )
    for name, planned in (("naive", "zero"), ("honest", cash)):
        own = returns if planned == "bills" else returns.drop("bills")
        Study(name).add(own[:500], "market", measure="alpha", cash=planned, replications=200)
        Study(name).promote("fund", claim=0)
        Study(name).feed(own[500:])
    with pytest.raises(InputError, match="can't change that"):
        Study("honest").feed(returns[500:], cash="zero")
    tonight = night(str(returns["date"][-1]), snapshots=True)
    assert {each.study: each.status for each in tonight.live} == {"naive": "proven", "honest": "watching"}
    assert {each.study: each.verdict for each in tonight.snapshots} == {"naive": "supported", "honest": "not_supported"}
    assert query("SELECT count(*) FROM live_returns WHERE role = 'cash'") == [(1000 * (cash == "bills"),)]


def test_a_feed_without_its_cash_is_refused(frame):
    returns = frame(320, 2).with_columns(bills=0.0001)
    Study("one").add(returns[:300], "s1", measure="sharpe", cash="bills", replications=200)
    Study("one").promote("s0")
    with pytest.raises(InputError, match="Give it with --cash"):
        Study("one").feed(returns[300:].drop("bills"))
    assert Study("one").feed(returns[300:].rename({"bills": "rf"}), cash="rf").new == 20


def test_proof_waits_for_five_losses():
    live = np.random.default_rng(0).uniform(0.5, 1.5, 400)
    live[[50, 100, 150, 200, 300]] = -1
    proof = stats.e_values(live[30:], live[:30], periods_per_year=12)
    assert proof[:270].max() <= 1 < 20 < proof[270]
    assert np.isnan(stats.periods_to_decide(live[30:250], live[:30], 1, periods_per_year=12))


def test_the_benchmarks_moves_are_no_losses_of_the_strategys(frame, night):
    returns = frame(1500, 2).select("date", closed=pl.col("s0").abs() / 3, market="s1")
    Study("one").add(returns[:300], "market", replications=200)
    Study("one").promote("closed")
    Study("one").feed(returns[300:])
    assert night(str(returns["date"][-1])).live[0].status == "watching"
