"""Whatever is read, the outcome is a sound result or an InputError. NULLSIFT_FUZZ_CASES sets how many are tried."""

import gzip
import io
import json
import os

import numpy as np
import polars as pl
import pytest
from hypothesis import HealthCheck, given, seed, settings, strategies as st

from nullsift.errors import InputError
from nullsift.inputs.reading import read
from nullsift.options import ReadOptions
from tests.inputs.markets import DAYS, bars

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def fuzz(*arguments):
    cases = int(os.environ.get("NULLSIFT_FUZZ_CASES", 60))
    profile = settings(max_examples=cases, deadline=None, database=None, suppress_health_check=list(HealthCheck))
    return lambda test: seed(0)(profile(given(st.tuples(*arguments))(test)))


NAMES = st.sampled_from(
    [*"ab*0", "", "date", "time", "year", "month", "strategy", "returns", "turnover", "a_turnover", "^a$", "RF", "{x}"]
) | st.sampled_from(["open", "high", "low", "close", "volume", "pre_close", "code", "close_a", "日期", "cum"])
CELLS = (
    NAMES
    | st.text(max_size=4)
    | st.sampled_from(
        [
            *(
                "0.01",
                "-0.02",
                "0,5",
                "1,234",
                "1.2%",
                "(0.5)",
                "-99.99",
                "1e308",
                "inf",
                "NA",
                '"',
                "#",
                "Total",
                "100",
            ),
            *("2021-03-04", "2021-03-04 10:00+09:00", "9999-12-31", "01/02/03", "192607", "44000", "Jan-99", "2020Q1"),
            *("000777", "1614556800", "2021-W09", "2021-03-04 16:00Z", "0", "-"),
        ]
    )
)
OPTIONS = st.lists(
    st.sampled_from(
        [
            *({"kind": kind} for kind in ("equity", "log-returns", "cumulative")),
            *({"shift": periods} for periods in (1, -20)),
            {"benchmark_shift": -1},
            {"benchmark_kind": "yield"},
            {"timezone": "Asia/Tokyo"},
            {"encoding": "utf-16"},
            {"kind": "pnl", "capital": 10},
            {"units": "percent"},
            {"periods_per_year": 12},
            {"cost_bps": 5},
            {"decimal_mark": "comma"},
            {"first_date": "2021-03-05"},
            {"last_date": "2000-01-01"},
            *({"date_format": form} for form in ("%d/%m/%y", "%Y", "%", "%H")),
        ]
    )
    | st.dictionaries(
        st.sampled_from(["columns", "ignore", "date_column", "strategy_column", "value_column", "turnover"]),
        NAMES,
        max_size=1,
    ),
    max_size=2,
).map(lambda parts: {name: value for part in parts for name, value in part.items()})
BENCHMARKS = st.sampled_from(["zero", "zero", "a", "b", "a - b", "benchmark"])


def clean(step="1d"):
    dates = pl.datetime_range(pl.datetime(2021, 3, 1), pl.datetime(2061, 1, 1), step).head(16)
    return pl.select(date=dates, a=pl.Series(np.linspace(-0.02, 0.02, 16)), b=0.01)


WIDE = clean().with_columns(pl.col("date").dt.date())
STEPS = {step: clean(step) for step in ("6h", "1d", "3d", "1w", "1mo", "1q", "1y")}


def outcome(source, benchmark, options, **more):
    try:
        sweep = read(source, benchmark, ReadOptions(**options), minimum=1, **more)
    except InputError:
        return
    returns = sweep.returns
    assert returns.values.shape == (len(returns.calendar), len(set(returns.names)))
    assert sweep.benchmark.shape == (len(returns.calendar),)
    assert (np.diff(returns.calendar.keys) > 0).all()
    assert not np.isinf(returns.values).any()
    assert not np.isinf(sweep.benchmark).any()


BARS = pl.from_pandas(bars(0, DAYS[:16]).reset_index()).with_columns(
    date=WIDE["date"], pre_close=pl.col("close").shift()
)
KNOWN = [
    BARS,
    BARS.rename(lambda name: name[::-1]),
    pl.concat([BARS.with_columns(code=pl.lit(code)) for code in "ab"]),
    WIDE.select("date", **dict.fromkeys(["return", "cost", "bench", "turnover"], "b")),
    WIDE.select("date", **dict.fromkeys(["Equity", "Balance", "Deposit load"], "b")),
    WIDE.select(year=pl.int_range(2000, 2016), **dict.fromkeys(map(str, range(1, 13)), "a")),
    WIDE.select(
        **dict.fromkeys(["", "period_open", "period_close"], "date"),
        **dict.fromkeys(["returns", "portfolio_value", "algorithm_period_return", "benchmark_period_return"], "a"),
    ),
]


@st.composite
def grids(draw):
    frame = draw(st.sampled_from([WIDE, WIDE[:, :2], WIDE[:, 1:], WIDE.unpivot(index="date"), WIDE[:1], *KNOWN]))
    rows = [line.split(",") for line in frame.write_csv().splitlines()]
    for _ in range(draw(st.integers(0, 3))):
        at = draw(st.integers(-2, 2)) % len(rows)
        change = draw(st.sampled_from(["cell", "cell", "row", "column", "drop"]))
        if change == "cell" and rows[at]:
            rows[at][draw(st.integers(0, len(rows[at]) - 1))] = draw(CELLS)
        elif change == "row":
            rows.insert(at, draw(st.lists(CELLS, max_size=4)))
        elif change == "column":
            heading, cell = draw(NAMES), draw(CELLS)
            rows = [[*row, cell if number else heading] for number, row in enumerate(rows)]
        elif len(rows) > 1:
            del rows[at]
    return "\n".join(map(draw(st.sampled_from(",;\t")).join, rows))


@fuzz(grids(), BENCHMARKS, OPTIONS)
def test_text_files(save, case):
    text, benchmark, options = case
    outcome(save(text), benchmark, options)


def containers():
    files = [gzip.compress(WIDE.write_csv().encode(), mtime=0), WIDE.write_csv().encode()]
    for write in (WIDE.write_parquet, WIDE.write_ipc, WIDE.write_excel):
        write(buffer := io.BytesIO())
        files.append(buffer.getvalue())
    equity = {"Series": {"Equity": {"Values": [{"x": 86_400 * day, "y": 100 + day} for day in range(4)]}}}
    profits = {"daily_profit": [["2021-03-02", 1]], "backtest_start": "2021-03-01", "backtest_end": "2021-03-04"}
    results = [{"Charts": {"Strategy Equity": equity}}, {"strategy": {"a": {**profits, "starting_balance": 50}}}]
    return files + [json.dumps(result).encode() for result in results]


@fuzz(st.sampled_from(containers()), st.floats(0, 1), st.integers(0, 9) | st.just(10**6), st.binary(max_size=3))
def test_damaged_files(tmp_path, case):
    data, where, lost, patch = case
    at = int(where * len(data))
    (tmp_path / "file").write_bytes(data[:at] + patch + data[at + lost :])
    outcome(tmp_path / "file", "zero", {})


COLUMNS = st.sampled_from(
    [
        *(pl.lit(cell) for cell in (None, True, 1, 0.0, 1e308, "x", "2021-03-01", [1], b"1")),
        *(pl.col("date").cast(dtype) for dtype in (pl.String, pl.Int32, pl.Datetime("ms", "Asia/Tokyo"))),
        pl.col("date").cast(pl.String).cast(pl.Categorical),
        pl.col("date").shift(),
        pl.col("a").cast(pl.Decimal(9, 4)),
        pl.col("a").shift(15),
        pl.int_range(pl.len()) % 2,
        pl.struct("a"),
        pl.time(9),
    ]
)


@fuzz(
    st.dictionaries(NAMES, COLUMNS, max_size=3),
    st.integers(0, 16),
    BENCHMARKS,
    OPTIONS,
    st.sampled_from([WIDE] * 4 + KNOWN[:2] + KNOWN[3:]),
)
def test_frames(case):
    columns, rows, benchmark, options, frame = case
    cells = {name: WIDE.with_columns(new=column)["new"] for name, column in columns.items()}
    outcome(pl.DataFrame(frame.to_dict() | cells).head(rows), benchmark, options)


HISTORIES = st.builds(
    lambda step, rows: STEPS[step][sorted(rows)],
    st.sampled_from(list(STEPS)),
    st.sets(st.integers(0, 15), min_size=1) | st.just(range(16)),
)


@fuzz(HISTORIES, HISTORIES, st.sampled_from([None, "intraday", "daily", "weekly", "monthly", "undated"]))
def test_calendars(case):
    strategies, other, period = case
    outcome(strategies, other[:, :2], {}, factors=other, joins=period and (period, 252))


WORDS = st.sampled_from([*"ab+-*:%,. ~\0\n", " + ", " - ", "0.6", "1e9", "9" * 400, "zero", "FILE", "date"])


@fuzz(st.lists(WORDS | st.text(max_size=2), max_size=7).map("".join))
def test_benchmark_syntax(save, case):
    text = case[0].replace("FILE", str(save(WIDE)))
    outcome(WIDE, text, {})
    outcome(WIDE, "zero", {}, factors=text)
