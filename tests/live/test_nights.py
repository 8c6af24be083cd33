import json
import shutil
from pathlib import Path
from urllib.parse import unquote, urlparse

import duckdb
import pytest
from playwright.sync_api import sync_playwright

from nullsift import Study, stats
from nullsift.live.nights import recent_alerts

EDGES = [-0.004, 0.005, 0.001]


def statuses(night):
    return {each.strategy: (each.status, each.data_stopped) for each in night.live}


@pytest.fixture
def decided(study, later):
    """By 2022-09-06, s0 has collapsed, s1 has earned a great deal, and s2 a little."""
    study.promote("s0", "s1", "s2", claim=1)
    study.feed(later(400, EDGES))
    return study


@pytest.mark.parametrize("claim", [None, 0, -0.5])
def test_a_strategy_just_promoted_is_watching(study, night, home, claim):
    study.promote("s1", claim=claim)
    found = night(snapshots=True)
    assert (statuses(found), found.problems, found.snapshots) == ({"s1": ("watching", False)}, [], [])
    assert [change.kind for change in found.changes] == ["promoted"]
    assert recent_alerts(home) == []


def test_the_evidence_is_that_of_the_toolbox(decided, night, frame, later):
    found = {each.strategy: each for each in night("2022-09-07").live}["s2"]
    history, live = frame(300, 4)["s2"].to_numpy(), later(400, EDGES)["s2"].to_numpy()
    assert found.track.proof == pytest.approx(stats.e_values(live, history))
    assert found.track.decay == pytest.approx(stats.e_values(live, history, below=history.std(ddof=1) / 252**0.5))


def test_old_data_makes_only_the_undecided_stale(decided, night, home):
    assert statuses(night("2022-09-13")) == {
        "s0": ("decayed", False),
        "s1": ("proven", False),
        "s2": ("watching", False),
    }
    assert statuses(night("2022-09-14")) == {"s0": ("decayed", True), "s1": ("proven", True), "s2": ("stale", True)}
    assert [each.event.removeprefix("nullsift.") for each in recent_alerts(home)] == [
        *("strategy.decayed", "strategy.proven"),
        *("data.stopped", "data.stopped", "strategy.stale"),
    ]


def test_a_rerun_keeps_the_news_and_adds_no_alert(decided, night, home, later):
    first, alerts = night("2022-09-07"), recent_alerts(home)
    assert night("2022-09-07").changes == first.changes
    assert (len(alerts), recent_alerts(home)) == (2, alerts)
    decided.feed(later(401, EDGES))
    assert night("2022-09-08").changes == []


def test_a_look_at_the_past_takes_no_status_back(decided, night, query, home):
    first = night("2022-09-07")
    earlier = night("2021-03-02")
    assert (earlier.night, {(each.status, each.periods) for each in earlier.live}) == (None, {("watching", 5)})
    assert query("SELECT strategy, status FROM live_strategies WHERE strategy = 's0'") == [("s0", "decayed")]
    assert (home.root / "nightly/latest/report.html").read_bytes() == first.report.read_bytes()


def test_retired_strategies_and_other_studies_raise_the_bar(study, frame, night):
    study.promote("s0", "s1", "s2")
    study.retire("s1", "s2")
    other = Study("other")
    other.add(frame(100, 2), "zero", replications=200)
    other.promote("s0")
    found = night()
    assert [each.proof_bar for each in found.live] == [4 / 0.05] * 2
    assert [each.strategy for each in found.retired] == ["s1", "s2"]


def test_broken_studies_are_told_of_once_and_stop_no_other(decided, frame, later, night, home, tmp_path):
    later(5).write_csv(tmp_path / "live.csv")
    for name in ("damaged", "lost"):
        Study(name).add(frame(300, 1, prefix="s"), "zero", replications=200)
        Study(name).promote("s0")
    Study("lost").set_source(tmp_path / "live.csv")
    (tmp_path / "live.csv").unlink()
    with duckdb.connect(home.database) as connection:
        connection.execute("UPDATE promotion SET claimed_mean = 'nan' WHERE study = 'damaged'")
    for _ in range(2):
        found = night("2022-09-07")
    periods = {(each.study, each.strategy): each.periods for each in found.live}
    assert (periods["momentum", "s0"], periods["lost", "s0"], periods["damaged", "s0"]) == (400, 5, 0)
    assert [problem.study for problem in found.problems] == ["lost", "damaged"]
    assert "live.csv" in found.problems[0].text
    assert [each.event for each in recent_alerts(home)].count("nullsift.study.broken") == 2


def test_many_alike_changes_make_one_alert(frame, later, night, home):
    wide = Study("wide")
    wide.add(frame(300, 12), "zero", replications=200)
    wide.promote(*(f"s{j}" for j in range(12)))
    wide.feed(later(3, count=12))
    assert night().counts["stale"] == 12
    assert [each.subject for each in recent_alerts(home)] == ["12 strategies in wide: stale"]


def test_latest_follows_the_newest_run(study, validated, home, tmp_path):
    validated(study)
    _, report = validated(study, str(tmp_path / "elsewhere"))
    for name in ("report.html", "result.json", "strategies.csv", "portfolio.csv"):
        expected = report.with_name(name).read_bytes().replace(b'"../workspace/index.html"', b'"../../../index.html"')
        assert (home.reports / "momentum/latest" / name).read_bytes() == expected


def test_the_index_leads_to_every_report_and_names_stay_text(frame, later, validated, night, home):
    name = "<img src=x onerror=alert(1)>"
    odd = Study("動量 1+1")
    odd.add(frame(300, 2).rename({"s0": name}), "zero", replications=200)
    _, validation = validated(odd)
    odd.promote(name, claim=1.5)
    odd.feed(later(120, [-0.008]).rename({"s0": name}))
    nights = [night(day, snapshots=True) for day in ("2021-03-01", "2021-08-11")]
    assert json.loads(nights[1].report.with_name("result.json").read_text())["live"][0]["status"] == "decayed"

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(
            viewport={"width": 390, "height": 800}
        )

        def visit(path):
            page.goto(path.as_uri())
            assert page.locator("img").count() == 0
            assert page.evaluate("document.documentElement.scrollWidth") <= 390
            addresses = page.locator("a:not([href^='#'])").evaluate_all("links => links.map(link => link.href)")
            return {Path(unquote(urlparse(address).path)) for address in addresses}

        latest, snapshot = home.root / "nightly/latest/report.html", Path(nights[1].snapshots[0].report)
        expected = {
            latest,
            validation,
            home.reports / odd.name / "latest/report.html",
            *(each.report for each in nights),
        }
        assert visit(home.root / "index.html") == expected
        assert visit(validation) == {home.root / "index.html"}
        assert visit(latest) == {home.root / "index.html", snapshot, home.reports / odd.name / "latest/report.html"}
        assert "Stop\n" + name in page.inner_text("#actions")
        assert {"Bar for decay, 20", "Bar for an edge, 20"} <= set(page.locator(".legend li").all_inner_texts())
        assert (
            max(each.bounding_box()["x"] + each.bounding_box()["width"] for each in page.locator(".plot text").all())
            <= 390
        )
        assert page.inner_text("h1") == "Stop 1 strategy."
        assert "1 strategy has decayed." in page.inner_text("#changes")
        assert page.locator("#book figure").count() == 1
        assert name in page.inner_text("#changes")
        assert page.locator(".live figure").count() == 2
        assert nights[1].report in visit(snapshot)
        assert "decides nothing" in page.inner_text("#snapshot")
        assert page.locator("#discovery-curve").count() == 1
