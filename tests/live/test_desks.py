"""Files as a desk really sends them: late, out of order, with holidays and with mistakes."""

from datetime import date, datetime, timedelta

import duckdb
import numpy as np
import polars as pl
import pytest

from nullsift import InputError, Study
from nullsift.inputs.reading import read
from nullsift.live.nightly import Judged
from nullsift.live.nights import Tonight


@pytest.fixture
def judged(home):
    def strategies(study):
        return Judged(study.name, Tonight(home, date(2026, 1, 1))).strategies

    return strategies


@pytest.fixture
def desk(frame):
    """Live strategies s0 and s1 against the column `market`, whose history ends on Tuesday 2021-02-23."""

    def make(name="desk", benchmark="market", **options):
        (made := Study(name)).add(frame(300, 3).rename({"s2": "market"}), benchmark, replications=200, **options)
        made.promote("s0", "s1", claim=1)
        return made

    return make


@pytest.fixture
def rows(later):
    return later(12, count=3).rename({"s2": "market"})


def without(rows, column, *places):
    return rows.with_columns(pl.when(~pl.int_range(pl.len()).is_in(places)).then(column))


@pytest.mark.parametrize("seed", range(4))
def test_any_order_of_feeds_gives_the_result_of_one(desk, judged, rows, seed):
    random = np.random.default_rng(seed)
    for column in ("s0", "s1", "market"):
        rows = without(rows, column, *random.choice(12, 2).tolist())
    whole, pieces = desk("whole"), desk("pieces")
    whole.feed(rows)
    # Each return comes once, on one of six nights, and its cell is blank on the others.
    nights = random.integers(6, size=(3, 12))
    for night in range(6):
        part = rows
        for column, own in zip(("s0", "s1", "market"), nights, strict=True):
            part = without(part, column, *np.flatnonzero(own != night).tolist())
        pieces.feed(
            part.filter(pl.any_horizontal(pl.exclude("date").is_not_null())).sample(fraction=1, shuffle=True, seed=0)
        )
    for one, other in zip(judged(whole), judged(pieces), strict=True):
        assert one.periods >= 8
        assert (one.track.dates.tolist(), one.track.excess.tolist()) == (
            other.track.dates.tolist(),
            other.track.excess.tolist(),
        )
        assert (one.proof, one.decay, one.forecast) == (other.proof, other.decay, other.forecast)


def test_a_late_monday_leaves_no_excess_before_or_after_it_comes(frame, later, judged, tmp_path):
    live = later(8, count=1).with_columns(s0=pl.when(date=date(2021, 3, 1)).then(-0.05).otherwise("s0"))
    pl.concat([frame(300, 1), live]).rename({"s0": "index"}).write_csv(tmp_path / "index.csv")
    (study := Study("tracker")).add(frame(300, 1), tmp_path / "index.csv", replications=200)
    study.promote("s0")
    for part in (live.remove(date=date(2021, 3, 1)), live.filter(date=date(2021, 3, 1))):
        study.feed(part)
        assert judged(study)[0].total_excess == pytest.approx(0, abs=1e-12)
    assert judged(study)[0].periods == 8


def test_holidays_on_either_side_count_as_in_a_sweep(frame, later, judged, query, tmp_path):
    live = later(30, count=2)
    own, index = live.select("date", "s0").remove(date=date(2021, 3, 2)), live.select("date", "s1")
    index = index.remove(pl.col("date").is_in([date(2021, 3, 8), date(2021, 3, 15)]))
    own = own.with_columns(s0=pl.when(date=date(2021, 3, 8)).then(0).otherwise("s0"))
    pl.concat([frame(300, 2).select("date", "s1"), index]).write_csv(tmp_path / "index.csv")
    (study := Study("abroad")).add(frame(300, 1), tmp_path / "index.csv", replications=200)
    study.promote("s0")
    for row in own.iter_slices(7):
        study.feed(row)
    swept = read(own, str(tmp_path / "index.csv"), {})
    assert judged(study)[0].track.excess == pytest.approx(swept.returns.values[:, 0] - swept.benchmark)


def test_a_source_whose_benchmark_is_a_day_late_is_judged_up_to_that_day(desk, rows, night, tmp_path):
    study = desk()
    for count in (1, 2, 3):
        without(rows[:count], "market", count - 1).write_csv(tmp_path / "desk.csv")
        if count == 1:
            assert study.set_source(tmp_path / "desk.csv").waiting == 1
        found = night(str(rows["date"][count - 1]))
        assert (found.problems, found.live[0].periods, found.live[0].waiting) == ([], count - 1, 1)
    study.feed(rows[2].select("date", "market"))
    assert night("2021-02-26").live[0].total_excess == pytest.approx((rows["s0"] - rows["market"])[:3].sum())


def test_a_month_waits_for_the_last_day_of_a_daily_benchmark(frame, judged, tmp_path):
    days = frame(1100, 2, start="2015-01-01")
    months = days.group_by_dynamic("date", every="1mo").agg((pl.col("s0", "s1") + 1).product() - 1)
    months = months.with_columns(pl.col("date").dt.month_end())
    days.select("date", "s1").filter(pl.col("date") < date(2019, 1, 20)).write_csv(tmp_path / "index.csv")
    (study := Study("monthly")).add(months.select("date", "s0")[:48], tmp_path / "index.csv", replications=200)
    study.promote("s0")
    assert study.feed(months.select("date", "s0")[48]).waiting == 1
    days.select("date", "s1").write_csv(tmp_path / "index.csv")
    study.feed(months.select("date", "s0")[49])
    assert judged(study)[0].track.excess == pytest.approx((months["s0"] - months["s1"])[48:50].to_numpy())


def test_a_mistyped_year_is_refused_by_feed_and_add(study, later, frame, query):
    study.promote("s0")
    slip = later(30).with_columns(date=pl.when(date=date(2021, 3, 1)).then(date(2121, 3, 1)).otherwise("date"))
    for refused in (
        lambda: study.feed(slip),
        lambda: study.add(slip),
        lambda: study.add(slip[3]),
        lambda: Study("new").add(slip, "zero"),
    ):
        with pytest.raises(InputError, match="2121-03-01, which has yet to come"):
            refused()
    assert query("SELECT (SELECT count(*) FROM feeds), (SELECT count(*) FROM sweeps)") == [(0, 1)]


def test_a_mistyped_year_that_is_stored_already_counts_for_nothing(study, later, judged, home):
    study.promote("s0")
    study.feed(later(3))
    with duckdb.connect(home.database) as store:
        store.execute("UPDATE live_return SET date = '2121-02-26' WHERE date = '2021-02-26'")
        store.execute("UPDATE block SET dates = list_append(dates[:-2], TIMESTAMP '2121-02-23')")
    assert Judged(study.name, Tonight(home, None)).strategies[0].periods == 2
    study.retire("s0")
    assert study.promote("s0", claim=0)[0].live_from == datetime(2021, 2, 26)


def bars(first, days, seed):
    """Every half hour of New York's session."""
    stamps = [first + timedelta(day, minutes=30 * k) for day in range(days) for k in range(13)]
    returns = np.random.default_rng(seed).normal(0, 0.002, len(stamps))
    return pl.DataFrame({"time": stamps, "s0": returns}).with_columns(
        pl.col("time").dt.replace_time_zone("America/New_York")
    )


@pytest.mark.parametrize("zoned", [True, False])
def test_a_changed_time_zone_is_refused(judged, zoned):
    def on(rows, zone):
        return rows.with_columns(pl.col("time").dt.convert_time_zone(zone).dt.replace_time_zone(None))

    history, live, more = (bars(datetime(2021, month, 1, 10), 15, month) for month in (2, 4, 5))
    usual = (lambda rows: rows) if zoned else (lambda rows: on(rows, "America/New_York"))
    (study := Study("bars")).add(usual(history), "zero", replications=200)
    study.promote("s0")
    study.feed(usual(live))
    changed = (
        [on(live, "America/New_York"), on(live, "UTC")]
        if zoned
        else [live, on(live, "America/Chicago"), on(more, "UTC")]
    )
    for each in changed:
        with pytest.raises(InputError, match="zone"):
            study.feed(each)
    assert judged(study)[0].periods == 195
    assert study.feed(usual(more)).new == 195


def test_a_level_that_fills_a_gap_needs_the_next_one(study, judged):
    study.promote("s0")
    levels = pl.DataFrame({"date": [date(2021, 3, day) for day in (1, 2, 3, 4)], "s0": [100.0, 95, 96, 97.0]})
    study.feed(levels[[0, 2, 3]], kind="equity")
    with pytest.raises(InputError, match="level of 2021-03-03 too"):
        study.feed(levels[:2], kind="equity")
    study.feed(levels[:3], kind="equity")
    assert (1 + judged(study)[0].track.excess).prod() == pytest.approx(0.97)


def test_any_feed_can_be_undone_on_record(cli, study, later, night, query):
    study.promote("s0")
    rows = later(6)
    numbers = [study.feed(each).feed for each in (rows[:4], rows[2].with_columns(s0=0.02), rows[4:], rows[4:])]
    assert numbers == [1, 2, 3, None]
    night("2021-03-03")
    assert cli("unfeed", 2, "--study", "momentum", "--reason", "Another account").returncode == 0
    found = night("2021-03-03")
    assert found.live[0].total_excess == pytest.approx(rows["s0"].sum())
    assert [(each.kind, each.text) for each in found.changes] == [("undone", "Undone: Another account")]
    study.unfeed()
    assert (night("2021-03-03").live[0].periods, query("SELECT count(*) FROM live_returns")) == (4, [(4,)])
    assert [bool(each["undone_at"]) for each in study.status()["feed_list"]] == [False, True, True]
    assert "Another account" in cli("status", "--study", "momentum").stdout
    assert study.feed(rows).new == 2
    assert cli("unfeed", 9, "--study", "momentum").returncode == 2


def test_a_renamed_strategy_keeps_its_record_under_either_name(cli, study, later, night, query):
    study.promote("s0", "s1")
    rows = later(6)
    study.feed(rows[:2])
    assert cli("rename", "carry", "--strategy", "s0", "--study", "momentum").returncode == 0
    study.feed(rows[2:4].rename({"s0": "carry"}))
    study.feed(rows[4:])
    found = night("2021-03-03")
    assert [(each.strategy, each.trial, each.periods) for each in found.live] == [("carry", "s0", 6), ("s1", "s1", 6)]
    assert query("SELECT count(*) FROM live_returns WHERE name = 'carry'") == [(6,)]
    for old, new, cause in (
        ("s1", "carry", "another"),
        ("s1", "s0", "another"),
        ("s1", "s3", "another"),
        ("s2", "x", "not live"),
    ):
        with pytest.raises(InputError, match=cause):
            study.rename(new, strategy=old)
    assert study.promote("carry")[0].id == found.live[0].promotion
    study.retire("carry")
    assert [each["strategy"] for each in study.status()["live"] if each["retired_at"]] == ["carry"]


def test_a_file_with_the_benchmark_and_no_live_strategy_is_refused(desk, rows):
    with pytest.raises(InputError, match='None of "other"'):
        desk().feed(rows.select("date", "market", other="s0"))


def test_a_loss_without_its_benchmark_is_not_carried_into_the_next(frame, rows, judged):
    losses, history = (each.with_columns(pl.exclude("date").abs()) for each in (rows, frame(300, 3)))
    (study := Study("models")).add(history.rename({"s2": "market"}), "market", kind="loss", replications=200)
    study.promote("s0")
    study.feed(gapped := without(losses, "market", 4))
    assert judged(study)[0].total_excess == pytest.approx((gapped["market"] - gapped["s0"]).sum())


def test_undoing_a_feed_leaves_later_ones_their_benchmark(desk, rows, judged):
    study, index = desk(), rows.select("date", "market")
    for part in (rows[:6], rows[6:]):
        study.feed(part.drop("market"), index)
    study.unfeed(1)
    assert judged(study)[0].total_excess == pytest.approx((rows["s0"] - rows["market"])[6:].sum())
