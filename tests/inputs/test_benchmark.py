"""The benchmark is the user's choice, and is joined by date."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from nullsift.errors import InputError
from nullsift.inputs.reading import read
from nullsift.options import ReadOptions

PLAIN = ReadOptions()


def test_a_benchmark_column_is_not_a_strategy(wide, save):
    path = save(wide)
    rows = wide.unpivot(index="date", variable_name="strategy")
    beside = wide.unpivot(index=["date", "market"], variable_name="strategy")
    for source, benchmark in [
        (path, "market"),
        (path, f"{path}:market"),
        (rows, "market"),
        (beside, "market"),
    ]:
        sweep = read(source, benchmark, PLAIN)
        assert list(sweep.returns.names) == ["a", "b"]
        assert_array_equal(sweep.benchmark, wide["market"])


def test_rows_are_matched_by_date_not_position(wide, save):
    market = wide[::-1, [0, 3]]
    several = save(wide.reverse().with_columns(note=pl.lit("text")), "several.csv")
    series = market.to_pandas().set_index("date")["market"]
    for benchmark in (market, series, save(market), str(save(market)), f"{several}:market"):
        assert_array_equal(read(wide[:, :3], benchmark, PLAIN).benchmark, wide["market"])


@pytest.mark.parametrize(
    ("blend", "weights"),
    [
        ("0.6*Mkt-RF + 0.4*US 10Y", (0.6, 0.4)),
        ("60%*Mkt-RF+40% * US 10Y", (0.6, 0.4)),
        ("Mkt-RF - US 10Y", (1, -1)),
        ("-.5*Mkt-RF + 1.5*zero", (-0.5, 0)),
        ("0.6*Mkt-RF + 0.4*{file}:market", (0.6, 0.4)),
        ("{file}:b + {file}:market - Mkt-RF + Mkt-RF", (1, 1)),
    ],
)
def test_blends(wide, save, blend, weights):
    frame = wide.rename({"b": "Mkt-RF", "market": "US 10Y"})
    sweep = read(frame, blend.format(file=save(wide)), PLAIN)
    assert_allclose(sweep.benchmark, wide[:, 2:].to_numpy() @ weights)
    assert "Mkt-RF" not in sweep.returns.names


def test_months_match_whichever_day_labels_them(wide):
    strategy = pd.Series(wide["a"].to_numpy(), pd.date_range("2001", periods=60, freq="BME"))
    market = pd.Series(wide["market"].to_numpy(), pd.date_range("2001", periods=60, freq="MS"))
    assert_array_equal(read(strategy, market, PLAIN).benchmark, market)


def test_periods_without_a_benchmark_are_missing_and_reported(wide):
    sweep = read(wide[:, :3], wide[10:, [0, 3]], PLAIN)
    assert np.flatnonzero(np.isnan(sweep.benchmark)).tolist() == list(range(10))
    assert "10 of the periods" in sweep.notes.compared


def test_a_benchmark_file_has_its_own_kind(wide):
    prices = wide.select("date", price=100 * (1 + pl.col("market")).cum_prod())
    with pytest.raises(InputError, match="--benchmark-kind equity"):
        read(wide, prices, PLAIN)
    assert_allclose(read(wide, prices, ReadOptions(benchmark_kind="equity")).benchmark[1:], wide["market"][1:])


def redated(wide, start, step):
    return pd.Series(wide["market"].to_numpy(), pd.date_range(start, periods=60, freq=step))


@pytest.mark.parametrize(
    ("benchmark", "message"),
    [
        (lambda wide: None, "No benchmark.*zero.*FILE:COLUMN"),
        (lambda wide: "", "neither a column nor a file"),
        (lambda wide: "markt", 'Did you mean "market"'),
        (lambda wide: "60*a + 40*b", "Write 60% as 0.6"),
        (lambda wide: "a + b + market", "no strategy is left"),
        (lambda wide: wide, "several series"),
        (lambda wide: wide["market"].to_numpy(), "matched by date"),
        (lambda wide: wide[50:, [0, 3]], "overlap.*10, where the minimum is 24"),
        (lambda wide: wide.select("date", pl.col("market") * 100), "--benchmark-units percent"),
        (lambda wide: redated(wide, "1999", "B"), "1999-01-01 to 1999-03-25.*no overlap.*2021-03-01"),
        (lambda wide: redated(wide, "2020", "ME"), "is monthly .*, but the strategies are daily"),
        (lambda wide: redated(wide, "2021-03", "D"), "covers 2021-03-01 to 2021-04-29.*--first-date"),
    ],
)
def test_refusals(wide, benchmark, message):
    with pytest.raises(InputError, match=message):
        read(wide, benchmark(wide), PLAIN)


def test_undated_rows_must_be_as_many(wide):
    with pytest.raises(InputError, match="59 rows and the strategies have 60"):
        read(wide["a"], wide["market"][1:], PLAIN)
