"""Bad input is refused with its place, its cause and the way out; unusual good input is not."""

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_array_equal

from nullsift.errors import InputError
from nullsift.inputs.reading import read
from nullsift.options import ReadOptions


def refusal(source, **options):
    with pytest.raises(InputError) as caught:
        read(source, "zero", ReadOptions(**options))
    return str(caught.value)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("2021-03-04,0.01,oops,0", 'column "b", 2021-03-04: "oops" is not a number'),
        ("2021-03-04,0.01,inf,0", 'column "b", 2021-03-04: the value inf is infinite'),
        ("2021-03-04,0.01,-35.2,0", 'column "b", 2021-03-04: a return of -35.2 is a loss of 3,520%'),
        ("2021-03-03,0.01,0,0", "2021-03-03: duplicate dates"),
        ("2021-02-30,0.01,0,0", '"2021-02-30" can\'t be read as a date'),
        (",0.01,0,0", "row 4: there are values but no date"),
        ("2021-03-04,0.01", "line 5: 2 fields, where the heading row has 4"),
        ("2021-03-04,0.01,0,0,0", "line 5: 5 fields"),
        ("2021-03-04,0.01,\x1b[2J,0", r'"\x1b[2J" is not a number'),
    ],
)
def test_a_bad_line(wide, save, line, message):
    lines = wide.write_csv().splitlines()
    lines[4] = line
    path = save("\n".join(lines))
    assert refusal(path).startswith(str(path))
    assert message in refusal(path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: "", "no rows"),
        (lambda text: text.splitlines()[0], "no rows"),
        (lambda text: text.partition("\n")[2], "where a heading should be"),
        (lambda text: text.replace(",b,", ",a,"), '2 columns are headed "a"'),
        (lambda text: text.replace(",b,", ",,"), "column 3 has no heading"),
        (lambda text: text[: text.rindex("\n", 0, -1) + 4], "line 61: 1 fields"),
        (lambda text: text.replace("2021-03-01", "first day"), '"first day" can\'t be read as a date'),
        (lambda text: text.replace("2021-05-21", "2021-O5-21"), '"2021-O5-21" can\'t be read as a date'),
        (lambda text: text.replace("2021-05-21", ""), "values but no date"),
        (lambda text: text[4:].replace("2021-03-01", "first day"), '"first day" can\'t be read as a date'),
        (lambda text: text[4:].replace("2021-03-01", ""), "values but no date"),
        (lambda text: '{"a": 1}', "not a result of QuantConnect LEAN or freqtrade"),
        (lambda text: "\n".join(text.splitlines()[:24]), "23, where the minimum is 24"),
        (lambda text: "PAR1" + text, "can't be read as Parquet"),
    ],
)
def test_a_bad_file(wide, save, change, message):
    assert message in refusal(save(change(wide.write_csv())))


def test_other_refusals(wide, tmp_path):
    rows = wide.unpivot(index="date", variable_name="strategy")
    assert 'strategy "b", 2021-03-02: duplicate dates' in refusal(pl.concat([rows, rows[61]]))
    rows[61, "strategy"] = "B"
    assert '"b" and "B" look like one strategy' in refusal(rows)
    assert "No such file" in refusal(tmp_path / "absent.csv")
    assert "minimum is 24" in refusal(np.array([[0.1, 0.2, 0.3]]))
    assert "shape (2, 2, 2)" in refusal(np.zeros((2, 2, 2)))
    assert "no returns" in refusal(pl.DataFrame())
    assert "are not dates" in refusal(wide.with_columns(date=pl.duration(days=1)))
    assert '--ignore "flag"' in refusal(wide.with_columns(flag=True))
    assert 'Did you mean "market"' in refusal(wide, ignore=["markt"])
    assert "leave out --kind equity" in refusal(wide, kind="equity")
    assert "must be one of: decimal, percent" in refusal(wide, units="bps")
    assert "positive number" in refusal(wide, periods_per_year=0)
    assert "Give one of them" in refusal(wide, table="a", query="FROM a")


def test_the_minimum_can_be_lowered(wide):
    sweep = read(wide[:1, :3], wide[:, [0, 3]], ReadOptions(), minimum=1)
    assert_array_equal(sweep.benchmark, wide["market"][:1])


@pytest.mark.parametrize("seed", range(5))
def test_percentages_and_prices_are_caught(seed):
    noise = np.random.default_rng(seed).normal(size=250)
    for volatility in (0.3, 1, 5):
        assert "--units percent" in refusal(volatility * noise)
    for start in (0.05, 1, 3000):
        assert "--kind equity" in refusal(start * np.cumprod(1 + noise / 100))
    assert "--kind equity" in refusal(100 * np.cumprod(1 + noise / 100), units="percent")
    assert "running total" in refusal(np.cumsum(0.002 + noise / 100))


@pytest.mark.parametrize("seed", range(5))
def test_unusual_decimal_returns_are_accepted(seed):
    random = np.random.default_rng(seed)
    squeezed = np.r_[random.normal(0, 0.05, 118), -1.4, 3.0]
    for values, rate in [
        (np.expm1(0.06 * random.standard_t(3, 2000)), 365),
        (np.expm1(random.normal(0.05, 0.4, 60)), 12),
        (squeezed, 12),
        (np.r_[np.zeros(240), 0.3, -0.25, 0.4], 252),
        (np.linspace(0.001, 0.012, 120), 12),
        (np.full(250, 0.01), 252),
        (random.normal(0.01, 0.001, 250), 252),
    ]:
        assert_array_equal(read(values, "zero", ReadOptions(periods_per_year=rate)).returns.values[:, 0], values)


def test_stated_decimals_are_believed_unless_impossible():
    values = np.random.default_rng(0).uniform(-0.6, 0.6, 250)
    assert "--units decimal" in refusal(values)
    assert_array_equal(read(values, "zero", ReadOptions(units="decimal")).returns.values[:, 0], values)
    assert "--units percent" in refusal(3 * values, units="decimal")


def test_one_great_jump_does_not_make_returns_look_like_prices():
    returns = np.random.default_rng(0).normal(0, 0.01, 300)
    returns[150] = 4.0
    assert read(returns, "zero", ReadOptions()).returns.values[150, 0] == 4.0
