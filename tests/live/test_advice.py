import duckdb
import numpy as np
import polars as pl
import pytest

from benchmarks.decisions import predictors
from nullsift import Study
from nullsift.live.nights import recent_alerts


def events(home):
    return [each.event.removeprefix("nullsift.") for each in recent_alerts(home)]


def test_a_sound_strategy_needs_no_action(study, later, night):
    study.promote("s0", claim=3)
    study.feed(later(400, [0.003]))
    found = night("2022-09-06")
    assert (found.live[0].action, found.live[0].size, found.to_do) == ("none", 1, "No action needed.")
    assert "<h1>No action needed.</h1>" in found.report.read_text()


def test_each_crash_is_taken_alone_and_alerts_that_night(study, later, night, home):
    study.promote("s0", claim=3)
    rows = later(440, [0.003])
    study.feed(rows[:400])
    assert night("2022-09-06").live[0].status == "proven"
    for k in (400, 401):
        study.feed(rows[k].select("date", s0=-0.4))
        found = night(day := str(rows["date"][k]))
        assert (found.live[0].action, found.live[0].size < 0.5) == ("review", True)
        assert f"It lost 40.0% on {day}" in recent_alerts(home)[-1].body
    assert events(home) == ["strategy.proven", "strategy.alarm", "strategy.alarm"]
    study.feed(rows[402:])
    found = night(str(rows["date"][-1]))
    assert (found.live[0].action, len(found.live[0].alarms), len(events(home))) == ("resize", 2, 2)


def test_a_real_edge_below_its_claim_is_resized_until_it_collapses(study, later, night, home):
    study.promote("s0", claim=6)
    rows = later(1400).with_columns(s0=pl.col("s0") + np.where(np.arange(1400) < 900, 0.002, -0.002))
    study.feed(rows)
    (real,) = night(str(rows["date"][899])).live
    assert (real.status, real.action, bool(real.decayed_on)) == ("proven", "resize", True)
    assert (0.3 <= real.size <= 0.7, real.advice.startswith("Real, but below its claim")) == (True, True)
    found = night(str(rows["date"][-1]))
    assert (found.live[0].status, found.live[0].action, found.live[0].size) == ("decayed", "stop", 0)
    assert events(home) == ["strategy.proven", "strategy.decayed"]
    assert found.book.total_excess == pytest.approx(rows["s0"].sum())
    assert found.book.sized_total_excess == pytest.approx(
        rows["s0"][0] + found.live[0].track.size[:-1] @ rows["s0"][1:].to_numpy()
    )
    assert found.book.sized_drawdown < found.book.drawdown / 2


@pytest.mark.parametrize("with_history", [True, False])
def test_a_jump_in_beta_and_a_flat_run_are_reviewed(frame, later, night, home, with_history):
    (study := Study("relative")).add(frame(300, 3), "s2", replications=200)
    study.promote("s0", "s1", claim=0)
    if not with_history:
        with duckdb.connect(home.database) as store:
            store.execute("UPDATE promotion SET own_history = NULL, benchmark_history = NULL")
    rows, late = later(300, count=3), pl.int_range(pl.len()) >= 250
    study.feed(rows.with_columns(s0=pl.col("s0") + 2 * pl.col("s2") * late, s1=pl.col("s1") * ~late))
    found = night(str(rows["date"][-1]))
    kinds = [{alarm.kind for alarm in each.alarms} - {"volatility"} for each in found.live]
    assert (kinds[0], "flat" in kinds[1], found.to_do) == ({"beta"}, True, "Review 2 strategies.")


def test_the_book_holds_portfolios_and_other_frequencies(frame, later, night):
    (study := Study("daily")).add(frame(300, 4, [0.004, 0.004]), "zero", replications=200)
    (promotion,) = study.promote("portfolio")
    study.feed(rows := later(47, [0.004, 0.004]))
    months = frame(62, 1).with_columns(date=pl.date_range(pl.date(2016, 3, 1), pl.date(2021, 4, 1), "1mo"))
    (other := Study("monthly")).add(months[:60], "zero", replications=200)
    other.promote("s0")
    other.feed(months[60:])
    found = night("2021-04-30")
    held = rows.select(promotion.members).sum().to_numpy()[0] * promotion.member_weights
    portfolio = next(each for each in found.live if each.holdings)
    assert [each.contribution for each in portfolio.holdings] == pytest.approx(held)
    assert (found.book.periods, found.book.total_excess) == (
        3,
        pytest.approx((held.sum() + months["s0"][60:].sum()) / 2),
    )


def test_following_the_sizes_of_published_predictors_beats_holding_them(real_data, validated, night):
    returns, year = predictors(real_data), pl.col("date").dt.year()
    (study := Study("predictors")).add(returns.filter(year <= 2004), "zero")
    study.promote("SmileSlope", claim=4)
    study.promote(*validated(study)[0].strategies.filter(status="confirmed")["strategy"])
    study.feed(returns.filter(year > 2004))
    found = night("2024-12-31")
    best = max(found.live, key=lambda each: each.information_ratio or 0)
    assert (best.status, best.action, best.advice.startswith("Real, but below its claim")) == ("proven", "resize", True)
    assert found.book.sized_information_ratio > found.book.information_ratio
