"""The same returns give the same panel, however they are held."""

import subprocess
import sys

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nullsift
from nullsift.errors import InputError
from nullsift.inputs.reading import read
from nullsift.options import ReadOptions


def panel(source, **options):
    return read(source, "zero", ReadOptions(**options)).returns


def assert_holds(found, wide):
    assert list(found.names) == wide.columns[1:]
    assert_array_equal(found.values, wide[:, 1:].to_numpy())
    assert_array_equal(found.calendar.dates, wide["date"].to_numpy())
    assert found.values.dtype == np.float64
    assert found.values.flags.f_contiguous
    assert found.values.flags.writeable


def long(wide):
    return wide.unpivot(index="date", variable_name="strategy", value_name="return").drop_nulls()


@pytest.fixture
def gappy(wide):
    row = pl.int_range(pl.len())
    return wide.with_columns(b=pl.when(row > 9).then("b"), market=pl.when(row % 7 != 3, row < 55).then("market"))


FRAMES = {
    "wide": lambda frame: frame,
    "newest first": lambda frame: frame.reverse(),
    "long": long,
    "long by date": lambda frame: long(frame).sort("strategy", "date", descending=[False, True]),
    "long with other headings": lambda frame: long(frame).rename({"strategy": "rule", "return": "r"}),
    "unannounced dates": lambda frame: frame.select(pl.exclude("date"), asof="date"),
    "row numbers": lambda frame: frame.with_row_index(),
}


@pytest.mark.parametrize("name", ["sweep.csv", "sweep[1].parquet", None])
@pytest.mark.parametrize("shape", FRAMES.values(), ids=FRAMES)
def test_layouts_and_formats(gappy, save, shape, name):
    assert_holds(panel(save(shape(gappy), name) if name else shape(gappy).lazy()), gappy)


TEXTS = {
    "byte-order mark and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n\n", 3) + ",,,\n\n",
    "no final newline": str.rstrip,
    "padding": lambda text: text.replace(",", " , "),
    "NA": lambda text: text.replace(",,", ",NA,").replace(",\n", ",#N/A\n"),
    "unnamed dates": lambda text: text.removeprefix("date"),
    "quotes": lambda text: "".join('"' + line.replace(",", '","') + '"\n' for line in text.splitlines()),
}


@pytest.mark.parametrize("resave", TEXTS.values(), ids=TEXTS)
def test_csv_as_people_save_it(gappy, save, resave):
    assert_holds(panel(save(resave(gappy.write_csv()))), gappy)


@pytest.mark.parametrize("names", [("*", "^a$", "動量, 12"), ("day", "month", "name"), ("0", "1", "2")])
def test_any_name_is_a_name(wide, save, names):
    renamed = pl.DataFrame([wide["date"], *(wide[:, 1 + at].alias(name) for at, name in enumerate(names))])
    assert_holds(panel(save(renamed.write_csv().removeprefix("date"))), renamed)
    assert list(panel(renamed, ignore=names[0]).names) == list(names[1:])


def test_a_late_fraction_is_not_read_as_an_integer(save):
    found = panel(save("a\n" + "0\n" * 30_000 + "0.013\n"), periods_per_year=252)
    assert found.values[-1, 0] == 0.013


def test_pandas(gappy, tmp_path):
    frame = gappy.to_pandas().set_index("date").rename_axis(None)
    for each in (frame, frame.tz_localize("Asia/Tokyo"), frame.to_period("D"), frame.astype(object)):
        assert_holds(panel(each), gappy)
    assert_holds(panel(frame.astype("Float64").reset_index(names="date")), gappy)
    assert_holds(panel(frame.stack()), gappy)
    assert_holds(panel(frame["a"]), gappy[["date", "a"]])
    frame.to_parquet(tmp_path / "frame.parquet")
    assert_holds(panel(tmp_path / "frame.parquet"), gappy)


def test_undated(wide, tmp_path):
    values = wide[:, 1:].to_numpy(order="c")
    sweep = read(values, values[:, 2], ReadOptions())
    assert_array_equal(sweep.returns.values, values)
    assert_array_equal(sweep.benchmark, values[:, 2])
    assert sweep.returns.calendar.periods_per_year == 252
    assert "assumed" in sweep.notes.returns
    pd.DataFrame(values).to_csv(tmp_path / "undated.csv")
    with pytest.raises(InputError, match="--periods-per-year"):
        panel(tmp_path / "undated.csv")
    found = panel(tmp_path / "undated.csv", periods_per_year=12)
    assert_array_equal(found.values, values)
    assert (found.calendar.period, found.calendar.periods_per_year) == ("undated", 12)


def test_files_merge_by_date(wide, save):
    files = [
        save(wide[:40, :3], "1.csv"),
        save(wide[30:, :3], "2.parquet"),
        save(wide[::-1, [0, 3]], "3.csv"),
    ]
    assert_holds(panel(files), wide)
    with pytest.raises(InputError, match=r'4.csv, column "a", 2021-03-01: an earlier file'):
        panel([*files, save(wide.select("date", a="b"), "4.csv")])


@pytest.fixture
def database(gappy, tmp_path):
    path = tmp_path / "research.duckdb"
    with duckdb.connect(path) as connection:
        connection.from_arrow(gappy.to_arrow()).create("wide")
        connection.from_arrow(long(gappy).to_arrow()).create('"my runs"')
    return path


def test_duckdb_is_read_and_never_changed(database, gappy, tmp_path):
    before = database.read_bytes()
    assert_holds(panel(database, table="my runs"), gappy)
    assert_holds(panel(database, query="FROM wide SELECT date, a"), gappy[["date", "a"]])
    for options, message in [
        ({}, '"my runs", "wide". Choose with --table'),
        ({"table": "wid"}, 'Did you mean "wide"'),
        ({"query": "SELECT nothing FROM wide"}, "nothing"),
        ({"query": "DELETE FROM wide"}, "single SELECT"),
        ({"query": f"COPY wide TO '{tmp_path}/copy.csv'"}, "single SELECT"),
    ]:
        with pytest.raises(InputError, match=message):
            panel(database, **options)
    assert database.read_bytes() == before
    assert list(tmp_path.iterdir()) == [database]


@pytest.mark.parametrize("spelling", ["%Y%m%d", "%m/%d/%Y", "%d/%m/%Y", "%d.%m.%Y", "%F 00:00:00+09:00", "%FT16:00"])
def test_date_spellings(wide, save, spelling):
    assert_holds(panel(save(wide.with_columns(pl.col("date").dt.strftime(spelling)))), wide)


def test_day_and_month_are_never_guessed(wide, save):
    dates = [f"01/{month:02}/{year}" for year in range(2000, 2005) for month in range(1, 13)]
    months = wide.with_columns(date=pl.Series(dates))
    # The other way, five years would each have only twelve days of January.
    assert panel(save(months)).calendar.period == "monthly"
    path = save(months[:12])
    with pytest.raises(InputError, match="--date-format %d/%m/%Y"):
        panel(path)
    assert nullsift.read_returns(path, date_format="%d/%m/%Y")["date"].dt.month().to_list() == list(range(1, 13))


@pytest.mark.parametrize(
    ("step", "period", "rate"),
    [
        ("B", "daily", 252),
        ("D", "daily", 365),
        ("W-FRI", "weekly", 52),
        ("2W", "daily", 26),
        ("BME", "monthly", 12),
        ("QS", "quarterly", 4),
        ("YE", "yearly", 1),
        ("h", "intraday", 8760),
    ],
)
def test_frequency(step, period, rate):
    values = np.random.default_rng(0).normal(0, 0.01, 200)
    calendar = panel(pd.Series(values, pd.date_range("2001", periods=200, freq=step))).calendar
    assert (calendar.period, calendar.periods_per_year) == (period, rate)


def test_the_hour_that_clocks_repeat_is_two_periods(wide, tmp_path):
    hours = pd.date_range("2021-11-06", periods=60, freq="h", tz="America/New_York")
    pd.Series(wide["a"].to_numpy(), hours, name="a").to_csv(tmp_path / "bars.csv")
    assert_array_equal(panel(tmp_path / "bars.csv").calendar.dates, hours.tz_convert(None))


@pytest.mark.parametrize(
    ("options", "write"),
    [
        ({"units": "percent"}, lambda r: r * 100),
        ({"kind": "log-returns"}, lambda r: r.log1p()),
        ({"kind": "equity"}, lambda r: (r + 1).cum_prod() * 50),
    ],
)
def test_kinds_and_units(wide, options, write):
    sweep = read(wide.with_columns(write(pl.exclude("date"))), "market", ReadOptions(**options))
    assert len(sweep.benchmark) == 60 - (options.get("kind") == "equity")
    found = np.column_stack([sweep.returns.values, sweep.benchmark])
    assert_allclose(found[-59:], wide[1:, 1:].to_numpy(), atol=1e-14)


def test_a_change_across_a_gap_is_not_one_periods_return():
    levels = pd.Series(1.01 ** np.arange(40), pd.date_range("2001", periods=40, freq="ME"))
    values = panel(levels.drop(levels.index[10]), kind="equity").values[:, 0]
    assert np.flatnonzero(np.isnan(values)).tolist() == [9]
    assert_allclose(np.delete(values, 9), 0.01)


def test_pandas_and_duckdb_are_not_imported_unless_needed(wide, save):
    script = (
        "import sys; from nullsift.inputs.options import ReadOptions; assert 'polars' not in sys.modules;"
        "from nullsift.inputs.reading import read; read(sys.argv[1], 'market', ReadOptions());"
        "assert not {'pandas', 'duckdb'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, save(wide)], check=True)


def test_marks_of_a_missing_value_survive_single_precision():
    values = np.random.default_rng(0).normal(0, 1, (100, 2)).astype(np.float32)
    values[:2, 0] = -99.99
    found = read(values, "zero", ReadOptions(units="percent")).returns.values
    assert np.argwhere(np.isnan(found)).tolist() == [[0, 0], [1, 0]]


@pytest.mark.parametrize("order", [["strategy", "date"], ["date", "strategy"], ["return"]])
@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("rows", [180, 179])
def test_a_long_table_in_any_order(wide, save, order, descending, rows):
    table = long(wide)[:rows].sort(order, descending=descending)
    expected = table.pivot("strategy", index="date", values="return").sort("date")
    for source in (table, save(table)):
        assert_holds(panel(source), expected)
