"""Files from more markets: their encodings, headings and layouts."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from nullsift import InputError
from nullsift.inputs.reading import read
from tests.inputs.markets import assert_reads, bars, read_back, returns

BARS = bars()
MOVES = BARS["close"].pct_change()


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        *((each, ["日期", "动量", "基准"]) for each in ("gbk", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")),
        ("cp1252", ["Datum", "Größe", "Référence €"]),
        ("cp1252", ["date", "café", "b"]),
        ("shift_jis", ["日付", "日経平均", "戦略"]),
        ("euc-kr", ["날짜", "전략", "종가"]),
    ],
)
def test_encodings(tmp_path, encoding, names):
    table = pd.DataFrame({names[1]: returns(), names[2]: returns(1)}).rename_axis(names[0])
    table.to_csv(tmp_path / "sweep.csv.gz", encoding=encoding, date_format="%Y%m%d")
    found = read_back(tmp_path / "sweep.csv.gz")
    assert list(found) == names[1:]
    assert_allclose(found, table)


@pytest.mark.parametrize(("encoding", "name"), [("cp1252", "Société"), ("gbk", "动量"), ("utf-8", "动量")])
def test_a_name_far_down_a_file(tmp_path, encoding, name):
    names = [*map("rule_{}".format, range(40)), name]
    pd.concat(dict.fromkeys(names, returns()), names=["strategy"]).to_csv(tmp_path / "long.csv", encoding=encoding)
    assert list(read_back(tmp_path / "long.csv")) == names


def test_a_stated_encoding(tmp_path):
    returns(name="Фонд").to_csv(own := tmp_path / "own.csv", encoding="cp1251")
    pd.DataFrame({"Индекс": returns(1), "b": 0}).to_csv(other := tmp_path / "other.csv", encoding="cp1251")
    assert read(own, f"{other}:Индекс", {"encoding": "cp1251"}).returns.names == ["Фонд"]
    for encoding, message in [("utf-8", "Name its encoding"), ("rot13", "a text encoding")]:
        with pytest.raises(InputError, match=message):
            read_back(own, encoding=encoding)


def investing(table):
    shown = (
        table[["close", "open", "high", "low"]].map("{:,.2f}".format).set_axis(["Price", "Open", "High", "Low"], axis=1)
    )
    more = {
        "Vol.": (table["volume"] / 1e6).map("{:.2f}M".format),
        "Change %": table["close"].pct_change().map("{:.2%}".format),
    }
    return shown.assign(**more).rename_axis("Date")[:0:-1].to_csv(date_format="%m/%d/%Y", quoting=1)


def binance(table, unit="ms"):
    opens = table.index.as_unit(unit).asi8
    more = {"close_time": opens + 86_399_999, "quote_volume": table["volume"] * table["close"], "count": 99}
    return table.assign(**more, taker_buy_volume=7.5, taker_buy_quote_volume=8.5, ignore=0).set_axis(opens)


VENDORS = {
    "Binance": lambda t: binance(t).rename_axis("open_time").to_csv(),
    "Binance without headings": lambda t: (
        binance(t[:99]).to_csv(header=False) + binance(t[99:], "us").to_csv(header=False)
    ),
    "MetaTrader 4": lambda t: t.to_csv(header=False, date_format="%Y.%m.%d,00:00").replace('"', ""),
    "MetaTrader 5": lambda t: (
        t.assign(vol=0, spread=2)
        .set_axis(["<OPEN>", "<HIGH>", "<LOW>", "<CLOSE>", "<TICKVOL>", "<VOL>", "<SPREAD>"], axis=1)
        .to_csv(sep="\t", index_label="<DATE>", date_format="%Y.%m.%d")
    ),
    "Tushare": lambda t: (
        t.rename(columns={"volume": "vol"})
        .reset_index(names="trade_date")
        .assign(ts_code="000001.SZ")[::-1]
        .to_csv(date_format="%Y%m%d")
    ),
    "Wind": lambda t: (
        t.set_axis(["开盘价(元)", "最高价(元)", "最低价(元)", "收盘价(元)", "成交量(股)"], axis=1)
        .reset_index(names="日期")
        .assign(代码="600000.SH", 名称="浦发银行", 市盈率="--")
        .to_csv(index=False, date_format="%Y年%m月%d日")
        + "\n\n数据来源：Wind\n"
    ),
    "Nasdaq": lambda t: (
        t.map("${}".format).rename(columns={"close": "Close/Last"})[::-1].to_csv(date_format="%m/%d/%Y")
    ),
}


@pytest.mark.parametrize("write", VENDORS.values(), ids=VENDORS)
def test_vendors(save, write):
    assert_reads(save(write(BARS)), MOVES)


def test_investing_com(save):
    days, weeks = bars(start=4000), bars(dates=pd.date_range("2020-01-05", periods=80, freq="W-SUN"))
    assert_reads(save(investing(days)), days["close"].pct_change()[2:], kind="equity")
    german = investing(days).translate(str.maketrans(",.", ".,")).replace('"."', '","').partition("\n")[2]
    path = save("Datum,Zuletzt,Eröffn.,Hoch,Tief,Vol.,+/- %\n" + german)
    assert_reads(path, days["close"].pct_change()[2:], kind="equity")
    assert_reads(save(investing(weeks)), weeks["close"].pct_change()[2:].shift(freq="D"), kind="equity")


@pytest.mark.parametrize("marks", [",.", ".,"])
def test_whole_prices_take_their_decimal_mark_from_the_table(save, marks):
    days = bars(start=1000).round()
    text = investing(days).replace('.00"', '"').translate(str.maketrans(",.", marks)).replace('"."', '","')
    assert_reads(save(text), days["close"].pct_change()[2:], kind="equity")


@pytest.mark.parametrize("heading", ["Stkcd", "wertpapier"])
@pytest.mark.parametrize("codes", [["600777", "000777"], ["000777"]])
def test_codes_stay_text(save, heading, codes):
    table = pd.concat({code: returns(int(code), name="Dretwd") for code in codes}, names=[heading, "Trddt"])
    assert list(read_back(save(table.to_csv()))) == codes


def test_csmar_has_three_rows_of_headings(tmp_path):
    rows = [["Stkcd", "Trddt", "Dsmvosd", "Dretwd"], ["证券代码", "交易日期", "日个股流通市值", "日个股回报率"]]
    rows.append(["没有单位", "没有单位", "千元", "没有单位"])
    rows += [[code, str(day.date()), 5e6, value] for code in ("000001", "000002") for day, value in returns().items()]
    pd.DataFrame(rows).to_excel(tmp_path / "TRD_Dalyr.xlsx", header=False, index=False)
    assert_reads(tmp_path / "TRD_Dalyr.xlsx", returns(), columns="000002")


@pytest.mark.parametrize("spelling", ["%G-W%V", "period"])
def test_weeks(save, spelling):
    series = returns(0, pd.date_range("2020-11-01", periods=60, freq="W-SUN", name="week"))
    assert_reads(
        save(series.to_period().to_csv() if spelling == "period" else series.to_csv(date_format=spelling)), series
    )


MONTH_NAMES = {
    "English": "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec YTD",
    "Italian": "Gen Feb Mar Apr Mag Giu Lug Ago Set Ott Nov Dic",
    "Chinese": "1月 2月 3月 4月 5月 6月 7月 8月 9月 10月 11月 12月 全年",
    "Polish": "sty lut mar kwi maj cze lip sie wrz paź lis gru rok",
    "numbers": "1 2 3 4 5 6 7 8 9 10 11 12",
}
MONTHLY = returns(0, pd.date_range("2015-04-30", periods=64, freq="ME"), 0.03).round(4)


def factsheet(series, names):
    table = (
        series.set_axis([series.index.year, series.index.month])
        .unstack()
        .assign(all=lambda t: (1 + t).prod(axis=1) - 1)
    )
    return table.iloc[::-1, : len(names)].set_axis(names, axis=1).rename_axis("Year")


@pytest.mark.parametrize("names", MONTH_NAMES.values(), ids=MONTH_NAMES)
def test_factsheets(save, tmp_path, names):
    table = factsheet(MONTHLY, names.split())
    assert_reads(save(table.map("{:.2%}".format).replace("nan%", "-").to_csv()), MONTHLY)
    assert_reads(save("Net returns\n\n" + (100 * table).to_csv(index_label="")), MONTHLY, units="percent")
    table.to_excel(tmp_path / "fund.xlsx")
    for source in (table, tmp_path / "fund.xlsx"):
        assert_reads(source, MONTHLY)


def test_a_factsheet_with_its_benchmark(tmp_path):
    names = MONTH_NAMES["English"].split()
    both = pd.concat({"Fund": factsheet(MONTHLY, names), "Index": factsheet(MONTHLY / 2, names)})
    both.swaplevel().sort_index().to_excel(tmp_path / "fund.xlsx")
    sweep = read(tmp_path / "fund.xlsx", "Index", {})
    assert_allclose(np.c_[sweep.returns.values, sweep.benchmark], np.c_[MONTHLY, MONTHLY / 2])


def test_yearly_returns_of_thirteen_strategies_are_no_factsheet():
    table = pd.DataFrame(np.random.default_rng(0).normal(0, 0.1, (30, 13)), pd.RangeIndex(1990, 2020, name="year"))
    assert read_back(table.add_prefix("rule_")).shape == (30, 13)


def test_cells_formatted_as_percentages(tmp_path):
    book = openpyxl.Workbook()
    book.active.append([None, "date", "formatted", "plain", "decorated"])
    for day, value in returns().items():
        book.active.append([None, day, value, 100 * value, 100 * value])
        book.active.cell(book.active.max_row, 3).number_format = "0.00%"
        book.active.cell(book.active.max_row, 5).number_format = '0.00"%"'
    book.save(path := tmp_path / "book.xlsx")
    assert_allclose(read_back(path, units="percent"), np.tile(returns(), (3, 1)).T)
    assert_allclose(read(returns(1), f"{path}:formatted", {"benchmark_units": "percent"}).benchmark, returns())
