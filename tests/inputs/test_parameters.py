import gzip

import numpy as np
import pandas as pd
import polars as pl
import pytest

import nullsift
from nullsift import InputError
from nullsift.inputs.attributes import Attributes

EXPECTED = {
    "s0": {"family": "动量, fast", "code": "000777", "size": 0.5, "since": "2020-03-02"},
    "s1": {"family": "value", "code": "000001", "days": 20, "size": 2},
}
TEXT = (
    'family,rule,code,days,size,since\n"动量, fast",s0,000777,,0.5,2020-03-02\nvalue,s1,000001,20,2,NA\nx,gone,1,1,1,\n'
)
FRAME = pl.DataFrame([{"rule": name, **each} for name, each in EXPECTED.items()]).with_columns(
    pl.col("since").str.to_date()
)
SEMICOLONS = (
    "family ; rule;code;days;size;since\r\n动量, fast; s0 ;000777;;0,5;2020-03-02\r\n\r\nvalue;s1;000001;20;2,0;\r\n"
)


@pytest.mark.parametrize(
    "write",
    [
        lambda path: path.write_text(TEXT, "utf-8-sig"),
        lambda path: path.write_text(TEXT, "utf-16"),
        lambda path: path.write_bytes(SEMICOLONS.encode()),
        lambda path: path.write_bytes(gzip.compress(TEXT.encode())),
        lambda path: FRAME.write_parquet(path),
        lambda path: FRAME.write_excel(path),
        lambda path: FRAME.to_pandas().to_csv(path),
    ],
)
def test_a_table_is_read_as_people_save_it(write, tmp_path):
    write(path := tmp_path / "about.xlsx")
    assert Attributes(path).of(["s0", "s1", "s2"]) == EXPECTED


def test_titles_dates_and_numbers_are_read_as_a_spreadsheet_writes_them(tmp_path):
    rows = [
        "My rules,,,,",
        "rule,seen,size,windows,pair",
        '0.50,6/30/2014,"1,500.5",10/20/50,"50,200"',
        '1.0,1/2/2015,(2.5),5/10/20,"20,100"',
    ]
    (tmp_path / "about.csv").write_text("\n".join([*rows, "other,1/3/2015,3,1/2/3,"]))
    assert Attributes(tmp_path / "about.csv").of(["0.50", "1.0"]) == {
        "0.50": {"seen": "2014-06-30", "size": 1500.5, "windows": "10/20/50", "pair": "50,200"},
        "1.0": {"seen": "2015-01-02", "size": -2.5, "windows": "5/10/20", "pair": "20,100"},
    }


@pytest.mark.parametrize("source", [EXPECTED, FRAME, FRAME.to_pandas(), pd.DataFrame(EXPECTED).T])
def test_or_given_in_python(source):
    assert Attributes(source).of(["s0", "s1"]) == EXPECTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("rule,a\nx,1\n", "names none of the strategies"),
        ("rule,a\ns0,1\ns0,2\n", "two rows that differ"),
        ("rule,a,a\ns0,1,2\n", '2 columns are headed "a"'),
        ("rule,a\ns0,1\ns1\n", "line 3"),
        ('rule,a\ns0,"1\n', "end of data"),
        ("", "no rows"),
        ("rule,published\ns0,01/02/2014\n", "Write them as 2014-06-30"),
    ],
)
def test_a_bad_table_is_refused(text, message, frame, tmp_path):
    (tmp_path / "about.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        nullsift.check(frame(30, 2), "zero", parameters=tmp_path / "about.csv")


def test_its_file_among_the_returns_is_no_strategy(frame, tmp_path):
    frame(30, 2).write_csv(tmp_path / "sweep.csv")
    (tmp_path / "about.csv").write_text(TEXT, "utf-8")
    table = nullsift.check(tmp_path, "zero", parameters=tmp_path / "about.csv", replications=20).strategies
    assert table.sort("strategy")["code", "days", "size"].rows() == [("000777", None, 0.5), ("000001", 20, 2)]


def test_a_running_total_of_log_returns_is_refused(frame):
    total = frame(500, 1).with_columns(s0=np.cumsum(np.random.default_rng(1).normal(0.0002, 0.002, 500)) - 0.01)
    with pytest.raises(InputError, match="give them as simple returns and add --kind returns"):
        nullsift.read_returns(total, kind="log-returns")
