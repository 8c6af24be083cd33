"""Choosing columns, costs, units, factors, batches and limits."""

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from nullsift import InputError, read_returns
from nullsift.inputs import limits
from nullsift.inputs.reading import read, read_batches
from nullsift.options import ReadOptions
from nullsift.panel import Panel

PLAIN = ReadOptions()


def test_columns_by_name_or_pattern(wide):
    frame = wide.rename({"a": "mom_1", "b": "mom[2]"})
    for source in (frame.with_columns(note=pl.lit("text"), other=1.0), frame.unpivot(index="date")):
        assert read(source, "market", ReadOptions(columns="mom*")).returns.names == ["mom_1", "mom[2]"]
        assert read_returns(source, columns=["mom[2]", "market"]).columns == ["date", "mom[2]", "market"]
        with pytest.raises(InputError, match=r'"mom_3" matches nothing. Did you mean "mom_1"'):
            read_returns(source, columns=["market", "mom_3"])


def test_named_roles_and_parameters(wide):
    rows = pl.concat(
        wide.select(made=pl.date(2024, 1, 1), on="date", fast=fast, slow=50, gross=1.0, net=name)
        for fast, name in [(5, "a"), (9, "b")]
    )
    sweep = read(rows, "zero", ReadOptions(date_column="on", strategy_column=["fast", "slow"], value_column="net"))
    assert sweep.returns.names == ["5_50", "9_50"]
    assert_array_equal(sweep.returns.values, wide[:, 1:3])
    assert sweep.parameters["9_50"] == {"fast": 9}


def test_profits_on_capital(wide):
    profits = wide.with_columns(pl.exclude("date") * 5e4)
    assert_allclose(read_returns(profits, kind="pnl", capital=5e4)[:, 1:], wide[:, 1:])
    with pytest.raises(InputError, match="--capital"):
        read_returns(profits, kind="pnl")
    with pytest.raises(InputError, match="running total"):
        read_returns(wide.select("date", (pl.col("a") + 0.01).cum_sum()), kind="pnl", capital=1)


def test_costs_are_taken_from_turnover(wide, save):
    traded = wide.select("date", pl.col("b", "a").abs() * 20)
    rows = wide[:, :3].unpivot(index="date").with_columns(turnover=pl.col("value").abs() * 20)
    for source, turnover in [
        (rows, None),
        (rows.rename({"turnover": "traded"}), "traded"),
        (wide[:, :3], str(save(traded.reverse()))),
        (wide[:, :3].with_columns(a_turnover=traded["a"], b_turnover=traded["b"]), None),
        ([save(wide.select("date", ret=name, Turnover=traded[name]), f"{name}.csv") for name in "ab"], None),
    ]:
        sweep = read(source, "zero", ReadOptions(turnover=turnover, cost_bps=10))
        assert list(sweep.returns.names) == ["a", "b"]
        assert_array_equal(sweep.turnover, traded[["a", "b"]])
        assert_allclose(sweep.returns.values, wide[:, 1:3].to_numpy() - sweep.turnover / 1000)
    with pytest.raises(InputError, match='"market", 2021-03-01, is missing'):
        read_returns(wide, turnover=str(save(traded)), cost_bps=10)
    with pytest.raises(InputError, match="needs turnover"):
        read_returns(wide, cost_bps=10)


def test_a_decimal_benchmark_beside_percent_strategies(wide):
    mixed = wide.with_columns(pl.col("a", "b") * 100)
    with pytest.raises(InputError, match=r'Strategy "[ab]".*benchmark "market".*--benchmark-units'):
        read(mixed, "market", ReadOptions(units="percent"))
    sweep = read(mixed, "market", ReadOptions(units="percent", benchmark_units="decimal"))
    assert_array_equal(sweep.benchmark, wide["market"])


def test_quiet_percentages_are_caught_beside_their_benchmark(wide):
    with pytest.raises(InputError, match="as if one were in percent"):
        read(wide.with_columns(pl.col("a", "b") * 12, pl.col("market") / 2), "market", PLAIN)


def test_factors(wide, save):
    path = save(wide.select("date", SMB=pl.col("a") * 100, HML=pl.col("b") * 100, RF=0.01).reverse())
    options = ReadOptions(benchmark_units="percent")
    assert_allclose(read(wide, "zero", options, factors=str(path)).factors, wide[:, 1:3])
    assert_allclose(read(wide, "zero", options, factors=f"{path}:HML,SMB").factors, wide[["b", "a"]])
    with pytest.raises(InputError, match='Did you mean "HML"'):
        read(wide, "zero", options, factors=f"{path}:HMM")
    values = wide[:, 1:].to_numpy()
    assert_array_equal(read(values, "zero", PLAIN, factors=values[:, :2]).factors, values[:, :2])


@pytest.fixture
def many(wide, monkeypatch):
    monkeypatch.setattr(limits, "BATCH_CELLS", 60 * 50)
    values = np.random.default_rng(1).normal(0, 0.01, (60, 200))
    return wide[["date"]].hstack(pl.DataFrame(values, [f"s{n}" for n in range(200)])).hstack(wide[["market"]])


@pytest.mark.parametrize("form", ["files", "wide", "long"])
def test_batches_add_up_to_the_whole(many, save, form):
    files = {
        "files": [many.select("date", *many.columns[at : at + 21]) for at in range(1, 202, 21)],
        "wide": [many],
        "long": [many.unpivot(index="date")],
    }[form]
    batches = list(read_batches([save(f, f"{n}.parquet") for n, f in enumerate(files)], "market", PLAIN))
    assert max(len(batch.returns.names) for batch in batches) <= 50
    assert [name for batch in batches for name in batch.returns.names] == many.columns[1:-1]
    assert_array_equal(np.hstack([batch.returns.values for batch in batches]), many[:, 1:-1])
    for batch in batches:
        assert_array_equal(batch.benchmark, many["market"])


def test_a_strategy_is_never_in_two_batches(many):
    (whole,) = read_batches([many[:30], many[30:]], "market", PLAIN)
    assert_array_equal(whole.returns.values, many[:, 1:-1])
    first, other = many[:, :101], many[:, [0, *range(101, 201)]]
    with pytest.raises(InputError, match="next to each other"):
        list(read_batches([first[:30], other, first[30:]], "zero", PLAIN))


def test_a_stored_benchmark(wide):
    calendar = read(wide, "zero", PLAIN).returns.calendar
    (sweep,) = read_batches(wide[5:, :3], Panel(calendar, ["market"], wide[:, 3:].to_numpy()), PLAIN)
    assert_array_equal(sweep.benchmark, wide["market"][5:])


def test_limits(wide, monkeypatch):
    count = 300_000
    scattered = pl.DataFrame({"date": np.arange(count).astype("datetime64[D]"), "strategy": range(count), "ret": 0.0})
    with pytest.raises(InputError, match="GiB of memory"):
        read_returns(scattered, strategy_column="strategy")
    monkeypatch.setattr(limits, "MAX_STRATEGIES", 2)
    with pytest.raises(InputError, match="3 strategies, where the limit is 2"):
        read_returns(wide)
