from datetime import date

import duckdb
import numpy as np
import polars as pl
import pytest

from nullsift import InputError, Study

STORED = "SELECT role, name, date, return FROM live_returns ORDER BY ALL"


@pytest.fixture
def against_s3(frame):
    made = Study("relative")
    made.add(frame(300, 4), "s3", replications=200)
    made.promote("s0")
    return made


def test_row_by_row_is_the_same_as_all_at_once_and_repeats_add_nothing(against_s3, later, query, tmp_path):
    rows = later(4)
    for k in (2, 0, 1, 3):
        rows[k].write_csv(tmp_path / "today.csv")
        assert against_s3.feed(tmp_path / "today.csv").new == 1
    stored = query(STORED)
    again = against_s3.feed(rows)
    assert (again.new, again.unchanged, again.restated, again.left_out) == (0, 4, [], ["s1", "s2"])
    assert query(STORED) == stored
    assert [value for *_, value in stored] == pytest.approx([*rows["s3"], *rows["s0"]])


def test_a_restatement_keeps_both_versions_and_is_reported(study, later, query, night):
    study.promote("s0")
    rows = later(3)
    study.feed(rows)
    night("2021-02-26")
    for value in (0.002, 0.003):
        (restated,) = study.feed(rows[1].with_columns(s0=value)).restated
    assert (restated.date, restated.was, restated.now) == ("2021-02-25", 0.002, 0.003)
    assert query("SELECT was, return FROM restatements ORDER BY feed") == [(rows["s0"][1], 0.002), (0.002, 0.003)]
    found = night("2021-02-26")
    assert [change.kind for change in found.changes] == ["restated"]
    assert found.changes[0].text.startswith("1 return of the strategy was restated: 2021-02-25")
    assert found.live[0].total_excess == pytest.approx(rows["s0"][0] + 0.003 + rows["s0"][2])


def test_a_feed_without_the_benchmark_stores_nothing_unless_it_was_fed_before(against_s3, later, query):
    against_s3.feed(later(2))
    stored = query(STORED)
    with pytest.raises(InputError, match="no return for 2021-02-26"):
        against_s3.feed(later(3).select("date", s0=0.001))
    with pytest.raises(InputError, match="can't change"):
        against_s3.feed(later(3), "zero")
    assert query(STORED) == stored
    assert against_s3.feed(later(2).select("date", s0=0.001)).restated[0].count == 2


def test_one_row_of_percentages_is_not_taken_for_decimals(study):
    study.promote("s0")
    row = pl.DataFrame({"date": [date(2021, 2, 24)], "s0": [0.4]})
    with pytest.raises(InputError, match="--units percent"):
        study.feed(row)
    assert study.feed(row, units="percent").new == 1


def test_a_feed_needs_a_live_column(study, later):
    with pytest.raises(InputError, match="no live strategy"):
        study.feed(later(2))
    study.promote("s0", "s1")
    study.retire("s1")
    with pytest.raises(InputError, match="None of"):
        study.feed(later(2).select("date", "s1"))


def test_months_match_whichever_day_labels_them(night):
    months = pl.date_range(date(2015, 1, 1), date(2019, 12, 1), "1mo", eager=True).dt.month_end()
    monthly = Study("monthly")
    monthly.add(pl.DataFrame({"date": months, "a": np.random.default_rng(0).normal(0, 0.03, 60)}), "zero")
    monthly.promote("a")
    assert monthly.feed(pl.DataFrame({"date": [date(2020, 1, 31)], "a": [0.01]})).new == 1
    assert monthly.feed(pl.DataFrame({"date": [date(2020, 1, 1)], "a": [0.01]})).unchanged == 1
    assert [night(day).live[0].status for day in ("2020-03-31", "2020-04-01")] == ["watching", "stale"]


def test_alpha_is_hedged_with_the_betas_of_the_history(frame, later, night, tmp_path):
    past, live = (
        each.with_columns(s0=pl.col("s0") + 2 * pl.col("s1") - pl.col("s2")) for each in (frame(300, 4), later(30))
    )
    pl.concat([past, live]).select("date", "s2").write_csv(tmp_path / "factors.csv")
    hedged = Study("hedged")
    hedged.add(past.drop("s2"), "s1", measure="alpha", cash="zero", factors=tmp_path / "factors.csv", replications=200)
    hedged.promote("s0")
    hedged.feed(live.drop("s2"))
    _, *betas = np.linalg.lstsq(np.c_[np.ones(300), past["s1", "s2"].to_numpy()], past["s0"].to_numpy())[0]
    found = night("2021-04-07", snapshots=True)
    assert found.live[0].track.total == pytest.approx(
        (live["s0"].to_numpy() - live["s1", "s2"].to_numpy() @ betas).cumsum()
    )
    assert (found.problems, found.snapshots[0].periods) == ([], 30)


def test_a_query_is_pulled_every_night_from_any_folder(cli, study, later, night, tmp_path, monkeypatch):
    def fill(periods):
        rows = later(periods).unpivot(index="date", variable_name="strategy", value_name="return")  # noqa: F841
        with duckdb.connect(tmp_path / "desk.duckdb") as connection:
            connection.execute("CREATE OR REPLACE TABLE pnl AS FROM rows")

    study.promote("s0")
    fill(2)
    assert cli("source", "desk.duckdb", "--study", "momentum", "--query", "SELECT * FROM pnl").returncode == 0
    fill(5)
    monkeypatch.chdir(tmp_path / "workspace")
    assert night("2021-03-10").live[0].periods == 5
    fill(8)
    assert cli("source", "--clear", "--study", "momentum").returncode == 0
    assert night("2021-03-10").live[0].periods == 5
