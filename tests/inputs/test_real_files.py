"""Public files, against independent readings with pandas and json."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from nullsift import InputError, check, read_returns
from nullsift.inputs.reading import read
from nullsift.options import ReadOptions


def table(path, **options):
    return pd.read_csv(path, index_col=0, **options)


def french(path, skip, rows):
    found = table(path, skiprows=skip, nrows=rows).rename(columns=str.strip).replace(-99.99, np.nan) / 100
    return found.set_axis(pd.to_datetime(found.index.astype(str), format="%Y%m"))


def lean(path, case):
    node = json.loads(path.read_text("utf-8-sig"))[case("Charts")]["Strategy Equity"][case("Series")]["Equity"]
    points = {p["x"]: p["y"] for p in node["Values"]} if "Values" in node else {p[0]: p[4] for p in node["values"]}
    stamps = pd.to_datetime(list(points), unit="s", utc=True).tz_convert("UTC" if "Values" in node else "EST")
    levels = pd.Series(points.values(), stamps.tz_localize(None) - pd.Timedelta("1s")).resample("B").last()
    return levels.pct_change()[1:]


def freqtrade(path):
    def returns(result):
        balance = result["starting_balance"] + pd.Series(dict(result["daily_profit"])).cumsum()
        return balance / balance.shift(fill_value=result["starting_balance"]) - 1

    return pd.DataFrame({name: returns(result) for name, result in json.loads(path.read_text())["strategy"].items()})


PERCENT = {"units": "percent"}
FILES = {
    "PredictorLSretWide.csv": (PERCENT, lambda path: table(path) / 100),
    "jkp_usa_all_themes_monthly_vw_cap.csv": ({}, lambda path: table(path).pivot(index="date", columns="name")["ret"]),
    "49_Industry_Portfolios.CSV": (PERCENT, lambda path: french(path, 11, 1138)),
    "F-F_Research_Data_Factors.CSV": (PERCENT, lambda path: french(path, 3, 1080)),
    "edhec.csv": ({}, table),
    "managers.csv": ({}, table),
    "SP500.csv": ({"kind": "equity"}, lambda path: table(path)["Close"].pct_change()[1:]),
    "zipline_perf_rsi.csv": ({}, lambda path: table(path)["returns"]),
    "pyfolio_test_returns.csv.gz": ({}, lambda path: table(path, header=None)[1]),
    "backtestingpy_equity_curve.csv": ({"periods_per_year": 252}, lambda path: table(path)["Equity"].pct_change()[1:]),
    "quantconnect_BasicTemplateAlgorithm.json": ({}, lambda path: lean(path, str)),
    "quantconnect_2025_rsi.json": ({}, lambda path: lean(path, str.lower)),
    "freqtrade_backtest-result_multistrat.json": ({}, freqtrade),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_matches_an_independent_reading(real_data, name):
    options, independent = FILES[name]
    found, expected = read_returns(real_data / name, **options).to_pandas(), independent(real_data / name)
    if isinstance(expected, pd.Series):
        expected = expected.to_frame(name.partition(".")[0])
    if "date" in found:
        assert [str(day)[:10] for day in found.pop("date")] == [str(day)[:10] for day in expected.index]
    assert set(found) == set(expected)
    assert_allclose(found, expected[found.columns], atol=1e-14)
    if name.endswith(".json"):
        with pytest.raises(InputError, match="too few periods"):
            check(real_data / name, "zero")


def test_daily_prices_are_compounded_to_months(real_data):
    sweep = read(real_data / "edhec.csv", str(real_data / "SP500.csv"), ReadOptions(benchmark_kind="equity"))
    monthly = table(real_data / "SP500.csv", parse_dates=True)["Close"].resample("ME").last().pct_change()
    assert_allclose(sweep.benchmark, monthly[sweep.returns.calendar.dates], atol=1e-13)


def test_percent_factors_against_decimal_strategies_are_caught(real_data):
    for column in ("Mkt-RF", "RF"):
        with pytest.raises(InputError, match=f"{column}.*--benchmark-units percent"):
            read(real_data / "edhec.csv", f"{real_data}/F-F_Research_Data_Factors.CSV:{column}", ReadOptions())
