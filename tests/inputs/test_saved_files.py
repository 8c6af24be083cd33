"""Files as spreadsheets, libraries and backtesters save them."""

import gzip
import json
import re
import subprocess
import sys
import zipfile

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from polars.testing import assert_frame_equal

from nullsift import InputError, read_returns
from nullsift.inputs.reading import read
from nullsift.options import ReadOptions


def same(found, expected):
    assert_frame_equal(found, expected, rel_tol=1e-12, abs_tol=1e-14)


def each_number(change):
    return lambda text: re.sub(r"-?\d\.\d+(e-\d+)?", lambda match: change(float(match[0])), text)


TEXTS = {
    "tabs": lambda text: text.replace(",", "\t"),
    "semicolons and decimal commas": lambda text: "sep=;\n" + text.replace(",", ";").replace(".", ","),
    "quoted decimal commas": each_number(lambda x: f'"{x}"'.replace(".", ",")),
    "percent signs": each_number(lambda x: f"{100 * x} %"),
    "brackets": each_number(lambda x: f"({-100 * x}%)" if x < 0 else f"{100 * x}%"),
    "real minus signs": each_number(lambda x: str(x).replace("-", "−", x < 0)),
    "titles": lambda text: "Sweep 7; draft\nMade on,2021-06-01\n\n" + text,
    "padded titles": lambda text: "Sweep 7,,,\n,,,\n" + text,
    "footers": lambda text: text + "Total,0.1,0.2,0.3\n\nSource: our own backtests",
    "a second table": lambda text: text + "\nGross\n" + text,
    "an untitled second table": lambda text: text + "\n" + text,
    "headings again": lambda text: text.replace("\n2021-04-01", "\n\ndate,a,b,market\n2021-04-01"),
    "margins": lambda text: "".join(f",{line},,\n" for line in text.splitlines()),
    "remarks": lambda text: text.replace("\n", ",checked twice\n"),
    "units": lambda text: text.replace("\n", "\n,-,-,-\n", 1),
    "carriage returns": lambda text: text.replace("\n", "\r"),
}


@pytest.mark.parametrize("resave", TEXTS.values(), ids=TEXTS)
def test_text(wide, save, resave):
    same(read_returns(save(resave(wide.write_csv()))), wide)


def test_what_was_passed_over_is_said(wide, save):
    text = wide.write_csv()
    assert "another begins on line 63" in read(save(f"{text}\nGross\n{text}"), "zero", ReadOptions()).notes.left_out


def test_percent_signs_are_applied_once(wide, save):
    text = TEXTS["percent signs"](wide.write_csv())
    same(read_returns(save(text), units="percent"), wide)
    with pytest.raises(InputError, match=r'"a", 2021-03-01: .* has no percent sign'):
        read_returns(save(text.replace(" %", "", 1)))


def test_thousands(wide, save):
    levels = wide.select("date", a=(1e6 * (1 + pl.col("a")).cum_prod()).round(2))
    expected = read_returns(levels, kind="equity")
    for marks in (",.", ".,", " ,", "'."):
        cells = [f"${x:,.2f}".translate(str.maketrans(",.", marks)) for x in levels["a"]]
        same(read_returns(save(levels.with_columns(a=pl.Series(cells))), kind="equity"), expected)
    path = save(wide.select("date", a=pl.Series([f"{x / 10:,.0f}" for x in levels["a"]])))
    with pytest.raises(InputError, match="--decimal-mark"):
        read_returns(path, kind="equity")
    assert read_returns(path, kind="equity", decimal_mark="point").height == 59


def test_points_beside_decimal_commas(wide, save):
    text = wide.write_csv(separator=";", decimal_comma=True, date_format="%d.%m.%Y")
    same(read_returns(save(text)), wide)
    first, _, rest = text.rpartition(",")
    with pytest.raises(InputError, match="does not have a decimal comma"):
        read_returns(save(f"{first}.{rest}"))


def test_a_lone_ruin_is_not_a_missing_value(wide):
    frame = wide.select("date", a=pl.col("a") * 100)
    frame[59, "a"] = -99.99
    assert read_returns(frame, units="percent")[59, "a"] == pytest.approx(-0.9999)
    frame[58, "a"] = -99.99
    assert read_returns(frame, units="percent")["a"].null_count() == 2


@pytest.mark.parametrize(
    "spelling", ["%-m/%-d/%y", "%d-%b-%y", "%B %-d, %Y", "%a, %d %b %Y", "%s", "%m/%d/%Y %I:%M %p"]
)
def test_days(wide, save, spelling):
    same(read_returns(save(wide.with_columns(pl.col("date").cast(pl.Datetime).dt.strftime(spelling)))), wide)


@pytest.mark.parametrize("spelling", ["%Y%m", "%m/%Y", "%b %Y", "%b-%y", "%YM%m", "%Y,%m"])
def test_months(wide, save, spelling):
    months = wide.with_columns(date=pl.date_range(pl.date(1966, 7, 1), pl.date(1971, 6, 1), "1mo"))
    text = months.with_columns(pl.col("date").dt.strftime(spelling)).write_csv(quote_style="never")
    same(read_returns(save(text.replace("date", "year,month") if "," in spelling else text)), months)


def test_excel_days(wide, save):
    same(read_returns(save(wide.with_columns(pl.col("date").cast(pl.Int32) + 25569))), wide)


def test_containers(wide, tmp_path):
    (tmp_path / "a.tsv.gz").write_bytes(gzip.compress(wide.write_csv(separator="\t").encode()))
    wide.write_ipc(tmp_path / "b.arrow")
    wide.write_ipc_stream(tmp_path / "c.arrow")
    with zipfile.ZipFile(tmp_path / "d.zip", "w") as archive:
        archive.writestr("returns.csv", wide.write_csv())
    wide.write_excel(tmp_path / "e.xlsx")
    for path in tmp_path.iterdir():
        same(read_returns(path), wide)
        path.write_bytes(path.read_bytes()[:-200])
        with pytest.raises(InputError, match=path.name):
            read_returns(path)


def test_sheets(wide, tmp_path):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"about": ["Our sweep"]}).to_excel(book, sheet_name="Cover")
        wide.to_pandas().to_excel(book, sheet_name="Net", startrow=3, startcol=2)
        wide[:, :2].to_pandas().to_excel(book, sheet_name="Gross", index=False)
    same(read_returns(path), wide)
    assert '"Cover", "Gross" (choose with --sheet)' in read(path, "zero", ReadOptions()).notes.left_out
    same(read_returns(path, sheet="Gross"), wide[:, :2])
    with pytest.raises(InputError, match='Did you mean "Gross"'):
        read_returns(path, sheet="gross")


def test_a_formulas_error_is_not_an_empty_cell(wide, tmp_path):
    frame = wide.to_pandas().astype({"a": object, "b": object})
    frame.loc[1, "a"], frame.loc[3, "b"] = "#N/A", "#DIV/0!"
    frame.to_excel(tmp_path / "book.xlsx", startrow=3, startcol=2, engine="openpyxl")
    with pytest.raises(InputError, match='"b", 2021-03-04: "#ERROR!" is not a number'):
        read_returns(tmp_path / "book.xlsx")
    assert read_returns(tmp_path / "book.xlsx", ignore="b")["a"].null_count() == 1


@pytest.mark.parametrize("index", ["Date", None])
@pytest.mark.parametrize("name", ["grid.csv", "grid.xlsx", "grid.parquet", None])
def test_levels_are_parameters(wide, tmp_path, name, index):
    levels = pd.MultiIndex.from_tuples([(10, 0.5), (10, 1.5), (20, 0.5)], names=["window", "stop"])
    source = pd.DataFrame(wide[:, 1:].to_numpy(), pd.DatetimeIndex(wide["date"], name=index).rename(index), levels)
    if name:
        getattr(source, "to_" + name[5:].replace("xlsx", "excel"))(tmp_path / name)
    sweep = read(tmp_path / name if name else source, "zero", ReadOptions())
    assert_allclose(sweep.returns.values, source)
    assert list(sweep.returns.names) == ["10_0.5", "10_1.5", "20_0.5"]
    assert sweep.parameters["10_1.5"] == {"window": 10, "stop": 1.5}


def test_a_folder_of_single_strategies(wide, save, tmp_path):
    save(wide.select("date", returns="a"), "a.csv")
    save(wide.select("date", "b").write_csv(include_header=False), "b.csv")
    save("Notes", "README.md")
    market = save(wide.select("date", Return="market"), "market.parquet")
    same(read_returns(tmp_path), wide)
    same(read_returns(f"{tmp_path}/*.csv"), wide[:, :3])
    for benchmark in ("market", str(market)):
        sweep = read(tmp_path, benchmark, ReadOptions())
        assert list(sweep.returns.names) == ["a", "b"]
        assert_array_equal(sweep.benchmark, wide["market"])
        assert "README.md" in sweep.notes.left_out


def test_files_of_one_name_are_told_apart_by_their_folders(wide, tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
        wide.select("date", returns=name).write_csv(tmp_path / name / "run.csv")
    same(read_returns(tmp_path), wide[:, :3].rename({"a": "a/run", "b": "b/run"}))


def test_zipline_is_one_strategy(wide, save):
    growth = (pl.col("a", "market") + 1).cum_prod() - 1
    totals = wide.select(growth).rename({"a": "algorithm_period_return", "market": "benchmark_period_return"})
    path = save(wide.select("date", returns="a", portfolio_value=1e5, orders=pl.lit("[]")).hstack(totals), "rsi.csv")
    same(read_returns(path), wide.select("date", rsi="a"))
    assert_allclose(read(path, "benchmark", ReadOptions()).benchmark, wide["market"])


def test_backtesting_py_and_price_files(wide, save):
    level = 100 * (1 + pl.col("a")).cum_prod()
    curve = save(wide.select("date", Equity=level, DrawdownPct=0.1, DrawdownDuration=pl.lit("1 days")), "a.csv")
    same(read_returns(curve), wide[1:, :2])
    prices = save(wide.select("date", Open=1, High=1, Low=1, Close=1, **{"Adj Close": level}, Volume=0), "a.parquet")
    same(read_returns(prices, kind="equity"), wide[1:, :2])


def test_lean_and_freqtrade(save):
    midnight, day = 1_672_722_000, 86_400
    candles = [[midnight + time, 1, 1, 1, level] for time, level in [(0, 100), (500, 90), (day, 110), (day + 9, 99)]]
    chart = {"Strategy Equity": {"series": {"Equity": {"values": candles}}}}
    path = save(json.dumps({"charts": chart, "algorithmConfiguration": {"parameters": {"n": "14"}}}), "rsi.json")
    sweep = read(path, "zero", ReadOptions(), minimum=1)
    assert_allclose(sweep.returns.values[:, 0], [0.1, -0.1])
    assert (sweep.returns.calendar.label(0), sweep.parameters) == ("2023-01-03", {"rsi": {"n": 14}})
    result = {"starting_balance": 100, "backtest_start": "2023-01-01 00:00:00", "backtest_end": "2023-01-04 00:00:00"}
    result["daily_profit"] = [["2023-01-01", 10], ["2023-01-03", -11]]
    assert_allclose(read_returns(save(json.dumps({"strategy": {"S": result}})))["S"], [0.1, 0, -0.1, 0])


def test_a_locked_database(tmp_path):
    path = tmp_path / "research.duckdb"
    script = "import duckdb, sys; held = duckdb.connect(sys.argv[1]); print(flush=True); sys.stdin.read()"
    with subprocess.Popen([sys.executable, "-c", script, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        with pytest.raises(InputError, match=rf"locked, because .*python.* \(process {other.pid}\)"):
            read_returns(path)
    with duckdb.connect(path), pytest.raises(InputError, match="this process has it open"):
        read_returns(path)


def test_a_long_file_cut_within_a_name(wide, save):
    text = wide.unpivot(index="date", variable_name="strategy")[["strategy", "date", "value"]].write_csv()
    with pytest.raises(InputError, match="line 181: 1 fields"):
        read_returns(save(text[: text.rindex("market") + 3]))


def test_undated_numbers_without_headings(wide, tmp_path):
    np.savetxt(tmp_path / "grid.csv", wide[:, 1:].to_numpy(), delimiter=",")
    assert_array_equal(read_returns(tmp_path / "grid.csv", periods_per_year=252), wide[:, 1:])
