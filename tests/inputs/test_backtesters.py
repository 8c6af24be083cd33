"""Backtesters give returns that are marked to market, net of costs, and on the right days."""

import io
import json
import os
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from nullsift import InputError, Study, check
from nullsift.decision.pipeline import validate
from nullsift.inputs.reading import read
from nullsift.store.universe import load_universe
from nullsift.store.workspace import Workspace
from tests.inputs.markets import assert_reads, growth, read_back, returns

FUND, MARKET = returns(), returns(1)
EVERY_DAY = returns(0, pd.date_range("2021-06-01", periods=300))


def assert_compares(source, benchmark, fund=FUND, market=MARKET):
    sweep = read(source, benchmark, {})
    assert_allclose(np.c_[sweep.returns.values, sweep.benchmark], np.c_[fund, market], atol=1e-12)


def zipline(series, opens, closes, market=0.0):
    times = {
        name: (series.index + pd.Timedelta(at)).tz_localize("UTC") for name, at in (("open", opens), ("close", closes))
    }
    table = pd.DataFrame({"returns": series, "portfolio_value": growth(series), "orders": "[]"}).assign(
        algorithm_period_return=growth(series) - 1, benchmark_period_return=market
    )
    return table.set_axis(times["close"].rename(None)).assign(period_open=times["open"], period_close=times["close"])


def test_zipline(save, tmp_path):
    assert_reads(save(zipline(EVERY_DAY, "1min", "24h").to_csv()), EVERY_DAY)
    stocks = zipline(FUND, "14h31min", "21h", growth(MARKET) - 1)
    for source in (stocks, save(stocks[::-1].to_csv())):
        assert_compares(source, "benchmark")
    with pytest.raises(InputError, match="zipline's benchmark is all zeros"):
        read(zipline(FUND, "14h31min", "21h"), "benchmark", {})
    (tmp_path / "results").mkdir()
    stocks.to_pickle(tmp_path / "results" / "perf.pickle")
    for source in (tmp_path / "results", tmp_path / "results" / "perf.pickle"):
        with pytest.raises(InputError, match=r"never loaded.*to_csv"):
            read_back(source)


def test_qlib_is_net_of_its_costs(save):
    cost = returns(2).abs() / 20
    report = pd.DataFrame(
        {"account": growth(FUND), "return": FUND + cost, "turnover": 0.2, "cost": cost, "bench": MARKET}
    )
    for source in (report, save(report.to_csv())):
        assert_compares(source, "bench")
        assert_reads(source, FUND, value_column="return")


@pytest.mark.parametrize("sign", ["", "%"])
def test_joinquant(save, sign):
    totals = (100 * (growth(pd.DataFrame({"基准收益": MARKET, "策略收益": FUND})) - 1)).astype(str) + sign
    assert_compares(save(totals.assign(当日盈利=0, 当日亏损=-5).rename_axis("时间").to_csv()), "基准收益")


def test_metatraders_tester(tmp_path):
    equity = 1e4 * growth(FUND)
    rows = [
        (day + pd.Timedelta(hours=hour), value - off)
        for day, value in equity.items()
        for hour, off in [(9, 40), (17, 3), (17, 0)]
    ]
    table = pd.DataFrame(rows, columns=["<DATE>", "<EQUITY>"]).assign(
        **{"<BALANCE>": lambda t: t["<EQUITY>"] + 9, "<DEPOSIT LOAD>": 0}
    )
    table.to_csv(
        path := tmp_path / "tester.csv", sep="\t", index=False, date_format="%Y.%m.%d %H:%M", encoding="utf-16"
    )
    assert_reads(path, FUND[1:])
    assert not read(path, "zero", {}).closed
    assert read(path, "zero", {"value_column": "<BALANCE>"}).closed == {"tester"}


def lean(series, zone, step, benchmark=1):
    """Equity is sampled at every `step`, and the benchmark at midnight."""
    days = pd.date_range(series.index[0], series.index[-1] + pd.Timedelta("1D"))
    midnights = growth(series).reindex(days).ffill().shift(fill_value=1).tz_localize(zone)
    equity = np.exp(np.log(midnights).resample(step).interpolate()) if step != "D" else midnights

    def chart(name, levels):
        return {"series": {name: {"values": [[int(time.timestamp()), level] for time, level in levels.items()]}}}

    charts = {"Strategy Equity": chart("Equity", equity), "Benchmark": chart("Benchmark", benchmark * midnights)}
    return json.dumps({"charts": charts})


@pytest.mark.parametrize("zone", ["America/New_York", "Europe/London", "Asia/Kolkata", "UTC"])
@pytest.mark.parametrize(("series", "step"), [(FUND[130:], "D"), (FUND, "D"), (EVERY_DAY, "h")])
def test_lean_follows_daylight_saving(save, zone, series, step):
    assert_reads(path := save(lean(series, zone, step)), series)
    assert_compares(path, "benchmark", series, series)


def test_a_folder_of_lean_results(tmp_path):
    for run, series in {"11": FUND, "22": MARKET}.items():
        (folder := tmp_path / run / "code").mkdir(parents=True)
        (folder.parent / f"{run}.json").write_text(lean(series, "America/New_York", "D", benchmark=0))
        (folder.parent / f"{run}-summary.json").write_text(lean(series[:40], "America/New_York", "D"))
        for name in (
            f"{run}-log.txt",
            "log.txt",
            f"{run}-order-events.json",
            "failed-data-requests-1.txt",
            "code/config.json",
        ):
            (folder.parent / name).write_text("{}")
    assert_allclose(read_back(tmp_path)[["11", "22"]], np.c_[FUND, MARKET], atol=1e-12)
    with pytest.raises(InputError, match="LEAN's benchmark is all zeros"):
        read(tmp_path, "benchmark", {})


def freqtrade(folder, minute, series, wallet=True, **settings):
    """Half of the wallet is in a coin, and it is valued every 12 hours. Beside it is a strategy that never traded."""
    worth, stem = 1000 * growth(series), f"backtest-result-2024-01-02_10-{minute}-00"
    ends = {"backtest_start": str(series.index[0]), "backtest_end": str(series.index[-1]), "starting_balance": 1000}
    profits = [[str(day.date()), profit] for day, profit in (worth - worth.shift(fill_value=1000)).items()]
    runs = {"Swing": ends | {"daily_profit": profits} | settings, "Idle": ends | {"total_trades": 0}}
    samples = pd.concat([worth.shift(freq="12h") * 0.9, worth.shift(freq="D")]).tz_localize("UTC")
    parts = [
        pd.DataFrame({"date": samples.index, "rate": rate, "balance": samples.to_numpy() / 2 / rate})
        for rate in (1.0, 7.0)
    ]
    pd.concat(parts, ignore_index=True).to_feather(feather := io.BytesIO())
    with zipfile.ZipFile(folder / f"{stem}.zip", "w") as archive:
        archive.writestr(f"{stem}.json", json.dumps({"strategy": runs}))
        archive.writestr(f"{stem}_config.json", "{}")
        archive.writestr(f"{stem}_Swing_wallet.feather" if wallet else f"{stem}_Swing.py", feather.getvalue())
    (folder / f"{stem}.meta.json").write_text("{}")
    return folder / f"{stem}.zip"


def test_freqtrades_runs(tmp_path):
    for minute, series in [(10, EVERY_DAY), (20, EVERY_DAY - 1e-4), (30, EVERY_DAY)]:
        last = freqtrade(tmp_path, minute, series, daily_profit=[])
    found = read_back(tmp_path)
    assert list(found) == ["Swing", "Idle", "Swing (2)"]
    assert_allclose(found, np.c_[EVERY_DAY, 0 * EVERY_DAY, EVERY_DAY - 1e-4], atol=1e-12)
    with zipfile.ZipFile(last) as archive:
        archive.extractall(tmp_path / "unpacked")
    for source in (tmp_path / "unpacked", last.rename(tmp_path / "renamed.zip")):
        assert_reads(source, EVERY_DAY, columns="Swing")


@pytest.mark.parametrize("settings", [{"wallet": False}, {"trading_mode": "futures"}])
def test_closed_profit_is_never_supported(tmp_path, settings):
    edge = EVERY_DAY + 0.003
    assert check(freqtrade(tmp_path, 10, edge), "zero", replications=200).verdict == "supported"
    result = check(path := freqtrade(tmp_path, 10, edge, **settings), "zero", replications=200)
    assert (result.verdict, result.to_dict()["objections"]) == ("fragile", ["closed_profit"])
    assert "only closed trades" in result.save(tmp_path / "out").read_text()
    Study("added", workspace=tmp_path / "w").add(path, "zero", replications=200)
    with Study("recorded", workspace=tmp_path / "w").recorder("zero", columns="Swing", replications=200) as log:
        log.record("Swing", path)
    for study in ("added", "recorded"):
        assert validate(load_universe(Workspace(tmp_path / "w"), study)).objections == ["closed_profit"]


def test_real_results(real_data):
    folder = real_data / "backtests"
    assert check(folder / "freqtrade_takeprofit", "zero").champion.information_ratio == pytest.approx(1.32, abs=0.005)
    for result, prices in [("freqtrade_swing", "freqtrade_coin.csv"), ("zipline_247.csv", "zipline_247_prices.csv")]:
        assert read_back(folder / result).squeeze().corr(read_back(folder / prices, kind="equity").squeeze()) > 0.9


LIBRARIES = """
import backtesting, bt, numpy as np, vectorbt
from tests.inputs.markets import assert_reads, bars, read_back
from nullsift.inputs.reading import read

table = bars()
close = table["close"]
fast, slow = vectorbt.MA.run_combs(close, [5, 10, 20], short_names=["fast", "slow"])
grid = vectorbt.Portfolio.from_signals(close, fast.ma_crossed_above(slow), fast.ma_crossed_below(slow), fees=0.001)
np.testing.assert_allclose((1 + read_back(grid)).prod() - 1, grid.total_return())
assert read(grid, "zero", {}).parameters["5_20"] == {"fast_window": 5, "slow_window": 20}
assert_reads(vectorbt.Portfolio.from_holding(close), close.pct_change().fillna(0))

class Hold(backtesting.Strategy):
    size = 0.5
    def init(self): pass
    def next(self): self.position or self.buy(size=self.size)

runs = [backtesting.Backtest(table.rename(columns=str.title), Hold, commission=fee).run(size=0.9) for fee in (0, 0.01)]
found = 100 * ((1 + read_back(runs)).prod() - 1)
assert list(found.index) == ["Hold(size=0.9)", "Hold(size=0.9) (2)"], found
np.testing.assert_allclose(found, [run["Return [%]"] for run in runs])

steps = [bt.algos.RunOnce(), bt.algos.SelectThese(["close"]), bt.algos.WeighEqually(), bt.algos.Rebalance()]
tests = [bt.Backtest(bt.Strategy(f"from {at}", steps), table[at:], integer_positions=False) for at in (0, 99)]
result = bt.run(*tests)
assert_reads(result, close.pct_change().fillna(0), columns="from 0")
assert read_back(tests[1]).shape == (201, 1)
"""


def test_results_in_python(request):
    # Uncompiled, vectorbt starts many times sooner.
    env = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    subprocess.run([sys.executable, "-c", LIBRARIES], env=env, cwd=request.config.rootpath, check=True)
