"""The decision's sections and each strategy's own view, on a desk, on a phone and on paper."""

from itertools import product

import numpy as np
import polars as pl
import pytest

import nullsift
from nullsift.decision.pipeline import validate
from nullsift.ledger import history
from nullsift.store.universe import load_universe

PHONE, A4 = {"width": 360, "height": 700}, {"width": 703, "height": 1000}


@pytest.fixture(scope="module")
def sweep(frame):
    """A grid of 36 rules that hold the market, with costs. One is a spike, and another's edge has decayed."""
    grid = {
        f"r{fast}_{slow}_{side}": {"fast": fast, "slow": slow, "side": side}
        for fast, slow, side in product((1, 2, 3), (10, 20, 30, 40), "abc")
    }
    noise = frame(1300, 37)
    rules = {name: noise[f"s{j}"] / 2 + noise["s36"] for j, name in enumerate(grid)}
    rules["r2_20_b"] += 0.0016
    rules["r1_40_c"] += pl.Series(np.where(np.arange(1300) < 600, 0.003, -0.0008))
    returns = pl.DataFrame({"date": noise["date"], "market": noise["s36"], **rules})
    parameters = {name: each | {"published": 2021} for name, each in grid.items()}
    turnover = returns.drop("market").with_columns(pl.exclude("date") * 0 + 0.2)
    return returns, {
        "parameters": parameters,
        "turnover": turnover,
        "replications": 300,
        "group_by": "side",
        "book": noise["date", "s36"],
    }


@pytest.fixture(scope="module")
def decided(sweep):
    return nullsift.check(sweep[0], "market", **sweep[1])


def figures(page):
    return dict(zip(*(page.locator(f"#view .figures {tag}").all_text_contents() for tag in ("dt", "dd")), strict=True))


def last_value(page, chart, line, ticks):
    """A line's last point, read off the chart between two of its labelled rules."""
    figure = page.locator("#view figure", has_text=chart)
    tops = [float(figure.locator("text", has_text=label).first.get_attribute("y")[:-1]) for label in ticks]
    top = float(figure.locator("polyline").nth(line).get_attribute("points").split(",")[-1])
    low, high = ticks.values()
    return low + (high - low) * (top - tops[0]) / (tops[1] - tops[0])


def test_a_strategy_opens_to_its_own_record(view, decided, sweep):
    page, own, market = view(decided), sweep[0]["r2_20_b"], sweep[0]["market"]
    page.locator("#portfolio").get_by_role("link", name="r2_20_b").first.click()
    assert "its lead stands after paying for 36 trials" in page.inner_text("#view .why")
    assert page.locator("#view figure h3").all_text_contents() == ["Growth", "Drawdowns", "Rolling ratio", "By year"]
    shown = figures(page)
    assert shown["Beta to the benchmark"] == f"{np.polyfit(market, own, 1)[0]:.2f}"
    assert (shown["Turnover a year"], shown["slow"]) == ("50.4", "20")
    assert float(shown["Cost that erases it"].removesuffix(" bp")) == round((own - market).mean() / 0.2 * 1e4, 1)
    for line, series in enumerate((market, own)):
        assert last_value(page, "Growth", line, {"1": 0, "3": np.log(3)}) == pytest.approx(
            series.log1p().sum(), abs=0.01
        )
    yearly = sweep[0].group_by(pl.col("date").dt.year()).agg((pl.col("r2_20_b", "market") + 1).product() - 1)
    rows = [row.replace("−", "-").replace("%", "").split() for row in page.locator(".years tbody tr").all_inner_texts()]
    assert np.array(rows, float)[:, :3] == pytest.approx(
        yearly.sort("date", descending=True).to_numpy() * [1, 100, 100], abs=0.06
    )
    page.keyboard.press("Escape")
    assert page.locator("#view").is_hidden()

    page.locator("#rows").get_by_role("link", name="r1_10_a").click()
    assert "so luck could explain it" in page.inner_text("#view .why")


def test_an_untested_strategy_opens_to_its_reason_and_names_stay_text(view, findings, awkward_names):
    page = view(findings)
    page.locator("#rows a").first.click()
    assert page.text_content("#view header h3") == awkward_names[0]
    page.get_by_role("searchbox").fill("idle")
    page.locator("#rows a").click()
    assert "only 0 periods differ" in page.inner_text("#view .why")
    assert page.locator("img, b, #view figure").count() == 0


def test_the_heat_map_shows_a_spike_and_then_any_slice(view, decided):
    page = view(decided)
    heat, cells = page.locator("#parameters"), page.locator(".heat tbody td")
    first = cells.all_text_contents()
    assert (heat.locator(".reading strong").text_content(), sum("✓" in cell for cell in first)) == ("A spike.", 1)
    heat.get_by_label("side").last.select_option("c")
    expected = decided.strategies.filter(side="c").sort("fast", "slow")["information_ratio"]
    assert [float(cell.strip(" ✓").replace("−", "-")) for cell in cells.all_text_contents()] == pytest.approx(
        list(expected), abs=0.005
    )
    assert heat.locator(".key span").last.text_content() == f"{expected.abs().max():.2f}"
    heat.get_by_label("side").last.select_option("b")
    assert cells.all_text_contents() == first
    heat.get_by_label("Down").select_option("side")
    assert page.locator(".heat tbody th").all_text_contents() == ["a", "b", "c"]


def test_a_decayed_study_says_so_and_holds_nothing(view, frame):
    fading = pl.Series(np.where(np.arange(1500) < 800, 0.004, -0.001))
    result = nullsift.check(frame(1500, 6).with_columns(pl.exclude("date") + fading), "zero", replications=300)
    page = view(result, viewport=PHONE)
    assert result.forecasts.drift > 0.99
    assert result.strategies["forecast"].max() < 0.3 < 2 < result.strategies["shrunken_information_ratio"].min()
    assert "Its edges drift" in page.inner_text("#forecasts")
    assert "weaker lately" in page.inner_text("#verdict")


@pytest.fixture(scope="module")
def opened(sweep, tmp_path_factory):
    study = nullsift.Study("grid", tmp_path_factory.mktemp("opened"))
    study.add(sweep[0], "market", holdout_from="2022-06-01", **sweep[1])
    study.holdout("r2_20_b", "r1_40_c")
    universe = load_universe(study.workspace, study.name)
    return history.with_ledger(validate(universe), universe, None)


@pytest.mark.parametrize(("viewport", "media"), [(PHONE, "screen"), (A4, "print")])
def test_every_section_fits_with_an_opened_holdout_costs_and_a_view(view, opened, viewport, media):
    page = view(opened, viewport=viewport)
    page.locator("#rows a").first.click()
    page.emulate_media(media=media)
    assert "the holdout gave no confirmation" in page.inner_text("#portfolio")
    for part in ("#book", "#groups", "#before-after", "#costs", "#view .plot", "#ledger"):
        assert page.locator(part).first.is_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == viewport["width"]
    right = "all => Math.max(...all.map(each => each.getBoundingClientRect().right))"
    assert page.locator(".plot text").evaluate_all(right) <= viewport["width"]
    if media == "print":
        assert page.locator("#view button").is_hidden()
        assert page.pdf(format="A4").startswith(b"%PDF")
    else:
        page.locator("#rows").evaluate("rows => rows.scrollTo(500, 0)")
        assert page.locator("#rows tbody td").first.bounding_box()["x"] >= 0


def test_a_thousand_confirmed_strategies_all_open_from_a_small_page(view, tmp_path):
    rng = np.random.default_rng(0)
    market = rng.normal(0.005, 0.04, 360)
    result = nullsift.check(
        rng.normal(0.012, 0.02, (360, 1000)) + market[:, None], market, periods_per_year=12, replications=100
    )
    page = view(result)
    assert (result.counts.confirmed, (tmp_path / "report.html").stat().st_size < 1_500_000) == (1000, True)
    page.get_by_role("searchbox").fill(result.strategies["strategy"][-1])
    page.locator("#rows a").last.click()
    assert page.locator("#view figure").count() == 4
