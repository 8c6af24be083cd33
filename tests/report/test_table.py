import csv
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import nullsift
from nullsift.figures import figure, simulated_p
from nullsift.report import table


def column(page, key):
    number = key if isinstance(key, int) else 1 + page.locator(f"[data-key={key}]").evaluate("th => th.cellIndex")
    return page.locator(f"#strategies tbody tr > :nth-child({number})").all_text_contents()


def saved(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Save as CSV").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_every_row_can_be_reached_by_paging_searching_and_sorting(view, findings):
    page = view(findings)
    first = column(page, 1)
    page.get_by_role("button", name="Next").click()
    assert first + column(page, 1) == findings.strategies["strategy"].to_list()

    page.get_by_role("searchbox").fill("IDLE")
    assert (column(page, 2), column(page, "t")) == (["Untested"], ["–"])
    page.get_by_role("searchbox").fill("")

    for descending in (True, False):
        page.get_by_role("button", name="Info. ratio").click()
        ratios = [float(cell.replace("−", "-")) for cell in column(page, "information_ratio")]
        expected = findings.strategies["information_ratio"].drop_nulls().sort(descending=descending)[:100]
        assert ratios == pytest.approx(expected.to_list(), abs=0.005)


def test_the_filtered_rows_are_saved_with_names_as_text_and_figures_as_numbers(view, findings):
    page, strategies = view(findings), findings.strategies
    rows = saved(page)
    inert = {"=1+1": "'=1+1", "'=1+1": "''=1+1", "@SUM(A1)": "'@SUM(A1)"}
    assert [row["Strategy"] for row in rows] == [inert.get(name, name) for name in strategies["strategy"]]
    assert [float(row["t"]) for row in rows if row["t"]] == pytest.approx(list(strategies["t"].drop_nulls()), rel=1e-5)
    assert [float(row["Romano-Wolf p"]) for row in rows] == pytest.approx(list(strategies["p_romano_wolf"]), rel=1e-5)

    page.get_by_label("Status").select_option("Confirmed")
    assert column(page, 1) == strategies.filter(status="confirmed")["strategy"].to_list()
    assert [row["Status"] for row in saved(page)] == ["Confirmed"] * findings.counts.confirmed
    assert page.text_content("output").endswith("that have the status “Confirmed”.")
    page.get_by_role("searchbox").fill("idle")
    assert page.text_content("output") == "Nothing matches."


def test_a_larger_study_gives_a_small_page_that_says_what_it_holds(view, findings, tmp_path):
    count, rng = 70_000, np.random.default_rng(0)
    many = findings.strategies.sample(count, with_replacement=True, seed=0).with_columns(
        pl.col(pl.Float64) * rng.uniform(0.2, 1, count), strategy=pl.format("trial_{}", pl.int_range(pl.len()))
    )
    page = view(replace(findings, strategies=pl.concat([findings.strategies, many]), trials=count + 130))
    assert (tmp_path / "report.html").stat().st_size < 5_000_000
    held = page.text_content("output").removeprefix("Rows 1 to 100 of ").removesuffix(".")
    assert f"This page holds the first {held}" in page.text_content("#strategies .reading")
    page.get_by_role("searchbox").fill("trial_39869")
    assert column(page, 1) == ["trial_39869"]


def test_long_names_cannot_swell_the_page(findings):
    rng = np.random.default_rng(0)
    many = findings.strategies.sample(5000, with_replacement=True, seed=0)
    many = many.with_columns(strategy=pl.Series([rng.bytes(150).hex() for _ in range(len(many))]))
    made = table.strategy_table(replace(findings, strategies=many), 500_000)
    assert 450_000 < len(made.packed) <= 500_000
    assert made.held < len(many)


def test_rows_are_sorted_by_their_values_and_not_their_text(view, findings):
    page = view(findings)
    page.get_by_role("button", name="Volatility").click()
    exact = dict(findings.strategies["strategy", "volatility"].rows())
    assert [exact[name] for name in column(page, 1)] == pytest.approx(sorted(exact.values())[:100], rel=1e-5)
    assert len(set(column(page, "volatility"))) < 50


def test_the_script_writes_each_figure_as_python_does(browser):
    rng, page = np.random.default_rng(0), browser.new_page()
    page.add_script_tag(path=Path(nullsift.__file__).parent / "templates/scripts/figures.js")
    sizes = [0, *(10 ** rng.uniform(-9, 9.5, 300)).tolist()]
    chances = [0, 1, 0.05, 0.0501, 1e-305, *(10 ** rng.uniform(-12, 0, 300)).tolist()]
    cases = [(sign * size, kind, None) for size in sizes for sign in (1, -1) for kind in ("ratio", "return", "value")]
    cases += [(p, "p", 0.05) for p in chances] + [(size, "amount", None) for size in sizes if size > 0.001]
    assert page.evaluate("all => all.map(each => figure(...each))", cases) == [figure(*each) for each in cases]
    cases = [(k / (count + 1), count, 0.05) for count in (20, 200, 500, 2000, 10_000) for k in (1, 1.5, 3)]
    assert page.evaluate("all => all.map(each => simulatedP(...each))", cases) == [simulated_p(*each) for each in cases]
