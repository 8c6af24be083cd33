"""A strategy and its benchmark are never a period apart, and no return is lost."""

import os
import subprocess
import sys

import duckdb
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from nullsift import InputError, Study
from nullsift.inputs.reading import read
from nullsift.store.universe import load_universe
from nullsift.store.workspace import Workspace
from tests.inputs.markets import DAYS, assert_reads, growth, read_back, returns

MARKET = returns(1, name="market")
FUND = (MARKET + returns(2, volatility=0.002)).rename("fund")
HOURS = pd.date_range("2024-06-03", periods=300, freq="h", name="date")


def in_utc(series, zone):
    return series.tz_localize(zone).tz_convert("UTC")


def excess(strategy, benchmark, **options):
    sweep = read(strategy, benchmark, options)
    return pd.Series(sweep.returns.values[:, 0] - sweep.benchmark, sweep.returns.calendar.dates).dropna()


@pytest.mark.parametrize("zone", ["Asia/Tokyo", "Asia/Kolkata", "Europe/London", "Australia/Sydney", "America/Chicago"])
def test_local_midnights_in_utc(tmp_path, zone):
    series = in_utc(FUND, zone)
    series.to_csv(tmp_path / "text.csv")
    series.set_axis(series.index.as_unit("s").asi8).rename_axis("timestamp").to_csv(tmp_path / "unix.csv")
    for source in (series, *tmp_path.iterdir()):
        assert_reads(source, FUND)


@pytest.mark.parametrize("close", ["16:00 America/New_York", "16:00 UTC", "17:30 Europe/Berlin", "15:00 Asia/Tokyo"])
def test_closes_in_utc_keep_their_day(close):
    clock, zone = close.split()
    assert_reads(in_utc(FUND.shift(freq=pd.Timedelta(f"{clock}:00")), zone), FUND)


@pytest.mark.parametrize("dates", [pd.date_range("2020", periods=60, freq=step) for step in ("D", "MS")] + [DAYS[2:3]])
def test_a_midnight_that_may_be_a_close_is_refused(dates):
    series = returns(0, dates)
    with pytest.raises(InputError, match="--timezone Asia/Shanghai"):
        read_back(in_utc(series, "Asia/Shanghai"))
    assert_reads(in_utc(series, "Asia/Shanghai"), series, timezone="Asia/Shanghai")
    assert_reads(in_utc(series, "Asia/Shanghai"), series.shift(-1, freq="D"), timezone="UTC")
    assert_reads(series.tz_localize("UTC"), series, timezone="America/New_York")


def test_zoned_beside_plain_times(tmp_path):
    fund, market = FUND.set_axis(HOURS), MARKET.set_axis(HOURS)
    zoned = fund.tz_localize("Asia/Shanghai")
    for sources, benchmark in [(zoned, market), (fund, market.tz_localize("UTC")), ([zoned, market], "zero")]:
        with pytest.raises(InputError, match=r"plain ones.*--timezone"):
            read(sources, benchmark, {})
    assert_allclose(excess(zoned, market, timezone="Asia/Shanghai"), fund - market, atol=1e-15)
    (tmp_path / "both.csv").write_text(zoned[:100].to_csv() + fund[100:].to_csv(header=False))
    with pytest.raises(InputError, match="has no zone, unlike others"):
        read_back(tmp_path / "both.csv")


def test_a_study_remembers_its_clock(tmp_path):
    study, fund = Study("bars", workspace=tmp_path), FUND.set_axis(HOURS)
    with study.recorder("zero") as log:
        log.record("zoned", fund.tz_localize("Asia/Shanghai"))
    with pytest.raises(InputError, match="this sweep has plain ones"):
        study.add(fund)
    assert study.add(fund, timezone="Asia/Shanghai").new == 1


@pytest.mark.parametrize("zone", ["Australia/Sydney", "America/New_York"])
def test_bars_are_compounded_into_their_own_days(zone):
    hours = returns(0, pd.date_range("2021-03-01", "2021-11-30 23:00", freq="h", tz=zone), 0.002)
    days = (1 + hours).resample("D").prod().tz_localize(None) - 1
    assert_allclose(read(days, hours, {}).benchmark, days, atol=1e-12)


def test_the_machines_zone_plays_no_part(tmp_path):
    with duckdb.connect(path := tmp_path / "runs.duckdb") as database:
        database.from_df(FUND.tz_localize("UTC").reset_index()).create("runs")
    script = (
        "import nullsift, sys\nfor query in None, 'SELECT date::DATE AS day, fund FROM runs':"
        "print(nullsift.read_returns(sys.argv[1], query=query)[0, 0])"
    )
    shown = subprocess.check_output([sys.executable, "-c", script, path], env=os.environ | {"TZ": "America/New_York"})
    assert shown.split() == [b"2021-01-04"] * 2


@pytest.mark.parametrize("kind", ["returns", "equity"])
@pytest.mark.parametrize("closed", ["strategy", "benchmark"])
@pytest.mark.parametrize(("own", "theirs"), [("B", "B"), ("W-FRI", "B"), ("W-FRI", "W-FRI")])
def test_a_week_long_holiday_loses_no_return(kind, closed, own, theirs):
    level = growth(MARKET)
    shut = level.drop(pd.bdate_range("2021-10-04", "2021-10-08"))
    sides = [shut if side == closed else level for side in ("strategy", "benchmark")]
    sides = [side.resample(step).last().dropna() for side, step in zip(sides, (own, theirs), strict=True)]
    sides = [side if kind == "equity" else side.pct_change()[1:] for side in sides]
    sweep = read(*sides, {"kind": kind, "benchmark_kind": kind})
    assert_allclose(sweep.returns.values[:, 0], sweep.benchmark, atol=1e-12)
    assert np.prod(1 + sweep.benchmark) == pytest.approx(level.iloc[-1] / level.resample(own).last().iloc[0])


def test_files_from_markets_with_other_holidays():
    level = growth(MARKET)
    shut = level.drop(pd.bdate_range("2021-10-04", "2021-10-08"))
    sweep = read([level.rename("open"), shut.rename("shut")], MARKET, {"kind": "equity"})
    assert_allclose(sweep.returns.values.T, [sweep.benchmark] * 2, atol=1e-12)
    assert_allclose(sweep.benchmark, shut.pct_change()[1:], atol=1e-12)


def test_a_new_benchmark_with_holidays_of_its_own(tmp_path):
    shut = growth(MARKET).drop(DAYS[50:55]).pct_change()[1:]
    study = Study("amended", workspace=tmp_path)
    study.add(FUND, "zero")
    study.amend("another market", benchmark=shut)
    stored = load_universe(Workspace(tmp_path), "amended").benchmarks[0]
    assert_allclose(stored, MARKET.mask(DAYS.isin([DAYS[0], *DAYS[50:56]])), atol=1e-12)


def test_many_missing_rows_are_not_holidays():
    thinned = MARKET.sample(frac=0.85, random_state=0).sort_index()
    assert_allclose(excess(FUND, thinned), (FUND - MARKET).dropna()[thinned.index])


@pytest.mark.parametrize("late", [1, -1])
@pytest.mark.parametrize("step", ["B", "D", "W-FRI", "ME", "h"])
def test_a_strategy_a_period_from_its_benchmark(step, late):
    dates = pd.date_range("1990", periods=300, freq=step)
    fund, market = FUND.set_axis(dates), MARKET.set_axis(dates)
    wrong = fund.shift(-late).dropna()
    others = [returns(seed, dates, name=f"other_{seed}") for seed in range(3, 9)]
    with pytest.raises(InputError, match=f'"fund" tracks .* --shift {late}; .* --benchmark-shift {-late};'):
        read([*others, wrong], market, {})
    for option in ({"shift": late}, {"benchmark_shift": -late}):
        assert_allclose(excess(wrong, market, **option)[5:-5].std(), (fund - market).std(), rtol=0.03)
    assert_allclose(excess(wrong, market, shift=0), (wrong - market).dropna())


def test_weeks_named_by_the_sunday_before():
    market = returns(0, pd.bdate_range("2015-01-05", periods=1000))
    weeks = (1 + market).resample("W-SUN").prod() - 1
    for benchmark in (market, weeks.shift(-2, freq="D")):
        assert_allclose(excess(weeks, benchmark), 0, atol=1e-12)
        with pytest.raises(InputError, match="--shift 1"):
            read(weeks.shift(-7, freq="D"), benchmark, {})
        assert_allclose(excess(weeks.shift(-7, freq="D"), benchmark, shift=1), np.zeros(200), atol=1e-12)


@pytest.mark.parametrize("late", [1, -1])
def test_a_working_week_that_is_a_day_out(late):
    unrelated = returns(7)
    with pytest.raises(InputError, match=f"have {'Sun' if late > 0 else 'Satur'}days.*--shift {late};"):
        read(unrelated.shift(-late, freq="D"), MARKET, {})
    assert_allclose(excess(unrelated.shift(-late, freq="D"), MARKET, shift=late), unrelated - MARKET)


@pytest.mark.parametrize("periods", [24, 60, 300])
def test_honest_strategies_are_not_called_shifted(periods):
    random = np.random.default_rng(periods)
    market = 0.01 * random.standard_t(3, periods)
    market[10:12] = -0.2, 0.1
    stale = np.convolve(market, [0.4, 0.4, 0.2])[:periods]
    dips = np.roll(market, 1)[:, None] < np.linspace(-0.05, 0, 200)
    rules = np.column_stack([stale, dips * market[:, None], 0.01 * random.standard_t(3, (periods, 3000))])
    assert len(read(rules.clip(-0.9), market, {}).returns.names) == 3201


@pytest.mark.parametrize("spelling", ["%Y%m%d", "%s", "%s000"])
def test_newest_first_under_an_unknown_heading(tmp_path, spelling):
    stamps = DAYS.strftime(spelling) if "%Y" in spelling else [f"{t}{spelling[2:]}" for t in DAYS.as_unit("s").asi8]
    growth(FUND).set_axis(pd.Index(stamps, name="Tag"))[::-1].to_csv(tmp_path / "level.csv")
    assert_reads(tmp_path / "level.csv", FUND[1:], kind="equity", periods_per_year=252)


def test_dates_that_cannot_be_read_are_not_passed_over():
    table = pd.DataFrame({"Woche": [f"KW {week} 2021" for week in range(52, 0, -1)], "level": growth(FUND)[:52].values})
    with pytest.raises(InputError, match="can't be read as a date"):
        read(table, "zero", {"kind": "equity", "periods_per_year": 52})
