import json
import subprocess
import sys

import numpy as np
import polars as pl
import pytest

import nullsift
from nullsift.validation import universe


def with_sharpe(sharpe, periods):
    """Returns with exactly this Sharpe ratio, no skew, and a kurtosis of 3 to within 1%."""
    half = np.abs(np.random.default_rng(5).standard_normal((2000, periods // 2)))
    half = half[np.argmin(np.abs((half**4).mean(axis=1) / (half**2).mean(axis=1) ** 2 - 3))]
    x = np.random.default_rng(0).permutation(np.concatenate([half, -half]))
    return 0.01 * (x / x.std(ddof=1) + sharpe)


def test_a_star_made_of_noise():
    x = np.random.default_rng(1).standard_t(5, (1764, 1000)) * 0.01 / np.sqrt(5 / 3)
    result = nullsift.check(x[:1260], benchmark="zero", marginal_test="t")
    star = result.champion
    assert result.verdict == "not_supported"
    assert (star.information_ratio, star.t) == pytest.approx((1.59, 3.55), abs=0.005)
    assert (star.psr, star.dsr_trial_spread) == pytest.approx((0.9998, 0.5874), abs=0.00005)
    later = x[1260:, int(star.name.removeprefix("strategy_"))]
    assert later.mean() / later.std(ddof=1) * np.sqrt(252) == pytest.approx(0.19, abs=0.005)
    robust = nullsift.check(x[:1260], benchmark="zero")
    assert (robust.verdict, robust.champion.dsr) == ("not_supported", star.dsr)


def test_published_predictors(real_data):
    file = real_data / "PredictorLSretWide.csv"
    result = nullsift.check(file, "zero", units="percent", marginal_test="t", fdr=0.05, replications=1000)
    assert (result.counts.raw, result.counts.screened, result.counts.confirmed) == (179, 175, 115)
    assert (nullsift.stats.adjust(result.strategies["p"], "by") <= 0.05).sum() == 153
    assert (result.champion.name, result.champion.periods) == ("AnnouncementReturn", 640)
    assert result.champion.t == pytest.approx(14.0015, abs=0.00005)


def test_an_edge_is_confirmed_below_the_bootstraps_smallest_p(frame):
    result = nullsift.check(frame(count=1000, edges=[0.006]), "zero", replications=1000)
    assert result.verdict == "supported"
    assert result.strategies.row(0)[:2] == ("s0", "confirmed")


def test_flat_series_are_untested_and_counted(frame):
    returns = frame(250, edges=[0.004]).with_columns(flat=0.001, idle=0.0)
    result = nullsift.check(returns, "zero", replications=500)
    notes = dict(result.strategies.filter(status="untested").select("strategy", "note").rows())
    assert "rounding" in notes["flat"]
    assert "only 0 periods" in notes["idle"]
    assert (result.trials, result.counts.untested, result.champion.name) == (22, 2, "s0")
    assert result.strategies["p_holm"][0] == pytest.approx(22 * result.strategies["p"][0])


def test_nothing_testable(frame):
    result = nullsift.check(frame(count=1).with_columns(copy=pl.col("s0")), "s0")
    assert (result.verdict, result.champion) == ("not_supported", None)
    json.dumps(result.to_dict(), allow_nan=False)


def test_a_single_strategy_after_empty_rows():
    champion = nullsift.check(np.concatenate([np.full(250, np.nan), with_sharpe(0.1, 250)]), "zero").champion
    assert champion.dsr == champion.psr == pytest.approx(0.9423, abs=0.0001)


def test_every_figure_is_net_of_the_benchmark(frame):
    returns = frame(count=1).with_columns(s0=0.0001 + pl.col("s0") / 1000, cash=0.0002)
    result = nullsift.check(returns, "cash")
    assert result.verdict == "not_supported"
    assert result.champion.psr < 1e-6


def test_the_benchmark_is_matched_by_date(frame):
    returns, market = frame(), frame(count=1, seed=1, prefix="market")
    assert nullsift.check(returns, market).to_dict() == nullsift.check(returns, market.reverse()).to_dict()


def test_unkept_trials_are_paid_for():
    kept = np.column_stack([with_sharpe(0.1, 1000)] * 10)
    alone, declared = (nullsift.check(kept, "zero", trials=m) for m in (10, 1000))
    assert (alone.verdict, declared.verdict) == ("supported", "not_supported")
    assert declared.champion.dsr == pytest.approx(0.4631, abs=0.0005)
    assert declared.champion.p_spa == pytest.approx(min(alone.champion.p_spa + 990 * alone.champion.p, 1))


def test_the_m_table_agrees_with_runs_at_each_m(frame):
    returns = frame(1000, edges=[0.0016])
    table = nullsift.check(returns, "zero", trials=30, replications=500).m_sensitivity
    assert {20, 30, 3000} <= {row.m for row in table}
    breaking = [row for row in table if row.role == "breaking_point"]
    assert [row.verdict for row in breaking] == ["fragile", "not_supported"]
    for row in table:
        run = nullsift.check(returns, "zero", trials=row.m, replications=500)
        assert (run.verdict, run.counts.confirmed, run.champion.dsr) == (row.verdict, row.confirmed, row.dsr)
    assert nullsift.check(returns, "zero", trials=breaking[0].m - 1, replications=500).verdict == "supported"


def test_shards_and_column_order_change_nothing(frame, monkeypatch):
    returns = frame(count=150, edges=np.linspace(0.003, 0, 60))
    returns = returns.with_columns(pl.when(pl.int_range(300) > 100).then(pl.col("s3", "s70")))
    expected = nullsift.check(returns, "zero", replications=1000)
    monkeypatch.setattr(universe, "CELLS_PER_SHARD", 1)
    result = nullsift.check(returns.select(reversed(returns.columns)), "zero", replications=1000)
    assert result.to_dict() == expected.to_dict()
    assert result.strategies.equals(expected.strategies)


def test_check_imports_no_prefect(tmp_path, frame):
    frame().write_csv(tmp_path / "sweep.csv")
    script = (
        "import sys; from nullsift.cli import main;"
        "assert main(['check', 'sweep.csv', '--benchmark', 'zero']) == 0; assert 'prefect' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, capture_output=True)
    assert (tmp_path / "nullsift-report/report.html").exists()
