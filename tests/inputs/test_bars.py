"""Of price bars only the close is read, and nothing else is taken for bars."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from nullsift import InputError
from nullsift.inputs.reading import read
from tests.inputs.markets import DAYS, assert_reads, bars, growth, read_back, returns

BARS = bars()
MOVES = BARS["close"].pct_change()
HEADINGS = {
    "Nasdaq": ["Open", "High", "Low", "Close/Last", "Volume"],
    "Wind": ["开盘价(元)", "最高价(元)", "最低价(元)", "收盘价(元)", "成交量(股)"],
    "German": ["Erster", "Hoch", "Tief", "Schlusskurs", "Stücke"],
    "Japanese": ["始値", "高値", "安値", "終値", "出来高"],
    "coded": ["Idxtrd02", "Idxtrd03", "Idxtrd04", "Idxtrd05", "Idxtrd06"],
}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("names", HEADINGS.values(), ids=HEADINGS)
def test_bars_in_any_language_and_order(tmp_path, names, seed):
    table = bars(seed, DAYS[: [300, 120, 60, 30][seed]])
    saved = table.set_axis(names, axis=1).sample(frac=1, axis=1, random_state=seed)[:: (-1) ** seed]
    saved.to_csv(tmp_path / "spy.csv")
    assert_reads(tmp_path / "spy.csv", table["close"].pct_change())
    assert list(read_back(tmp_path / "spy.csv", kind="equity")) == ["spy"]


def test_averages_and_limits_are_not_the_close():
    more = {
        "mean": BARS.iloc[:, :4].mean(axis=1),
        "before": BARS["close"].shift(),
        "ma": BARS["close"].rolling(5).mean(),
    }
    table = BARS.assign(**more, up=1.1 * more["before"], down=0.9 * more["before"], change=BARS["close"].diff())
    table.columns = [f"x{at}" for at in range(table.shape[1])]
    assert_reads(table, MOVES, kind="equity")
    with pytest.raises(InputError, match=r'bars beside "x10".*--kind equity'):
        read_back(table)


def test_bars_without_an_open_or_at_fixed_distances():
    assert_reads(BARS[["low", "close", "high"]].set_axis([*"abc"], axis=1), MOVES)
    levels = {name: growth(returns(seed)) * 50 * seed for seed, name in enumerate("xyz", 1)}
    shares = {"a": 1, "b": 1.001, "c": 1.01, "d": 0.99}
    table = pd.DataFrame(
        {field + name: share * each for name, each in levels.items() for field, share in shares.items()}
    )
    assert_allclose(read_back(table), pd.DataFrame(levels).pct_change()[1:], atol=1e-12)


def test_a_close_outside_the_range():
    settled = BARS["close"] * (1 + returns(5))
    assert_reads(BARS.assign(close=settled).drop(columns="volume"), settled.pct_change())


def test_an_unknown_close_is_not_guessed():
    share = np.random.default_rng(0).random((300, 2)) * (BARS["high"] - BARS["low"]).to_numpy()[:, None]
    table = BARS.assign(open=BARS["low"] + share[:, 0], close=BARS["low"] + share[:, 1]).set_axis([*"abcde"], axis=1)
    with pytest.raises(InputError, match=r"which of .* is the close.*--value-column"):
        read_back(table, kind="equity")
    assert_reads(table, table["d"].pct_change(), kind="equity", value_column="d")


TICKERS = {"AAA": bars(1), "BRK.B": bars(2, start=81), "CCC": bars(3, DAYS[100:], 5)}
CLOSES = pd.DataFrame({name: table["close"] for name, table in TICKERS.items()}).pct_change()[1:]
LAYOUTS = {
    "ticker above": lambda tables: pd.concat(tables, axis=1),
    "field above": lambda tables: pd.concat(tables, axis=1).swaplevel(axis=1).sort_index(axis=1),
    "quantmod": lambda tables: pd.concat([table.add_prefix(f"{name}.") for name, table in tables.items()], axis=1),
    "long": lambda tables: pd.concat(tables, names=["code"]).sort_index(level="date", ascending=False),
}


@pytest.mark.parametrize("names", [BARS.columns, HEADINGS["German"]], ids=["known", "unknown"])
@pytest.mark.parametrize("lay_out", LAYOUTS.values(), ids=LAYOUTS)
def test_several_tickers(tmp_path, lay_out, names):
    lay_out({name: table.set_axis(names, axis=1) for name, table in TICKERS.items()}).to_csv(tmp_path / "all.csv")
    found = read_back(tmp_path / "all.csv", kind="equity")
    assert found.shape[1] == 3
    for ticker, expected in CLOSES.items():
        assert_allclose(found.filter(like=ticker).squeeze(), expected)


def test_a_ticker_is_a_benchmark():
    sweep = read(LAYOUTS["field above"](TICKERS), "AAA", {})
    assert list(sweep.returns.names) == ["BRK.B", "CCC"]
    assert_allclose(sweep.benchmark, CLOSES["AAA"])


def test_a_split_is_no_loss():
    halved = np.where(np.arange(300) < 150, 1, 0.5)
    raw = BARS.mul(halved, axis=0).assign(pre_close=BARS["close"].shift() * halved)
    assert_reads(raw[::-1], MOVES)
    assert_reads(raw.drop(columns="pre_close").assign(**{"Adj Close": BARS["close"]}), MOVES)
    suspended = raw.assign(
        close=raw["close"].mask(np.arange(300) == 9, 0), pre_close=raw["pre_close"].mask(np.arange(300) == 10).ffill()
    )
    assert_reads(suspended, BARS["close"].drop(DAYS[9]).pct_change())
    both = read_back(pd.concat({"a": raw, "b": BARS.assign(pre_close=BARS["close"].shift())}, names=["ts_code"]))
    assert_allclose(both, np.column_stack([MOVES[1:]] * 2), atol=1e-12)


def test_undated_bars_never_run_backwards():
    with pytest.raises(InputError, match="newest to oldest"):
        read(BARS[::-1].reset_index(drop=True), "zero", {})
    assert_allclose(read(BARS.reset_index(drop=True), "zero", {}).returns.values[:, 0], MOVES[1:])


@pytest.mark.parametrize("periods", [25, 60, 300])
@pytest.mark.parametrize("seed", range(6))
def test_strategies_curves_are_not_bars(seed, periods):
    market, days = returns(seed, DAYS[:periods]), DAYS[:periods]
    alike = {f"rule_{at}": market + returns(100 * seed + at + 1, days, 0.001) for at in range(4 + 12 * seed)}
    costs = {f"{cost}bp": market - cost * returns(seed + 1, days).abs() / 100 for cost in (0, 1, 2, 5, 10)}
    named = dict(zip(["high", "low", "close", "open"], alike.values(), strict=False))
    for curves in (alike, costs, named):
        assert list(read_back(100 * growth(pd.DataFrame(curves)), kind="equity")) == list(curves)


@pytest.mark.parametrize(("periods", "count"), [(25, 8), (25, 40), (32, 5), (52, 5), (52, 40)])
def test_short_curves_are_not_bars_by_chance(periods, count):
    for random in map(np.random.default_rng, range(25)):
        curves = np.cumprod(
            1 + random.normal(0, 0.01, (periods, 1)) + random.normal(0, 0.002, (periods, count)), axis=0
        )
        assert len(read(curves, "zero", {"kind": "equity"}).returns.names) == count


def test_volume_is_never_a_price():
    assert_reads(BARS[["close", "volume"]], MOVES, kind="equity")
    table = BARS[["close", "volume"]].set_axis(["Kurs", "Umsatz"], axis=1)
    for volume in (table["Umsatz"], table["Umsatz"] ** 0.25):
        with pytest.raises(InputError, match=r'"Umsatz": it jumps back and forth.*--ignore "Umsatz"'):
            read_back(table.assign(Umsatz=volume), kind="equity")
    coin = growth(returns(volatility=0.08))
    assert_reads(coin, coin.pct_change(), kind="equity")


def test_curves_beside_prices_are_not_lost():
    curves = {"fast": growth(returns(1)), "slow": growth(returns(2))}
    for table, benchmark in [(BARS.assign(**curves), "close"), (BARS[["close", "volume"]].assign(**curves), "zero")]:
        with pytest.raises(InputError, match=r'prices beside "fast", "slow".*--columns'):
            read(table, benchmark, {"kind": "equity"})
        assert read(table, benchmark, {"kind": "equity", "columns": list(curves)}).returns.names == list(curves)


def test_a_lone_ticker_can_be_named(save):
    path = save(BARS.assign(ts_code="000300.SH").to_csv())
    for benchmark in (path, f"{path}:000300.SH"):
        assert_allclose(read(returns()[1:], benchmark, {}).benchmark, MOVES[1:])
