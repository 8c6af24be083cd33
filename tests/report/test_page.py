import re
from dataclasses import replace

import numpy as np
import pytest

import nullsift
from benchmarks.audits import markets
from nullsift.validation.ledger import Amendment, Copy, Holdout, Opened, SweepEntry


def column(page, section, number):
    return page.locator(f"#{section} tbody tr > :nth-child({number})").all_text_contents()


@pytest.fixture
def eventful(findings, in_study, awkward_names):
    """A study that was amended, had a sweep retracted and opened its holdout, all with awkward text."""
    markup, long = awkward_names[1], awkward_names[-1]
    failed = Opened(findings.champion.name, "no_evidence", 60, 0.0, 0.1, 0.2, 0.4, 0.4)
    return in_study(
        findings,
        sweeps=[SweepEntry(1, "2024-01-02 09:00:00", 130, 0, 0, 0, markup, long, True, markup)],
        copies=[Copy(markup, long)],
        copy_count=1,
        amendments=[Amendment("2024-01-04 09:00:00", markup, {"benchmark": long}, {"benchmark": "zero"})],
        original_verdict="not_supported",
        holdout=Holdout("2022-01-01", "2024-01-03 09:00:00", 0.05, [failed]),
        previous_run=1,
        changes=["The verdict went from not supported to supported.", f"Newly confirmed: {long}."],
    )


def test_the_page_gives_the_findings_without_javascript(view, findings, tmp_path):
    page, counts = view(findings, java_script_enabled=False), findings.counts
    assert "Supported" in page.text_content(".verdict > .outcome")
    assert "look-ahead" in page.text_content(".verdict")
    assert page.locator(".reasons li").all_text_contents() == findings.reasons
    funnel = [130, counts.raw, counts.screened, counts.confirmed]
    assert page.locator("#funnel .value").all_text_contents() == [str(count) for count in funnel]
    assert set(page.locator("#discovery-curve .marker text").all_text_contents()) == {
        f"Raw: {counts.raw}",
        f"BH: {counts.screened}",
        f"Holm: {counts.confirmed}",
    }
    assert not re.search(r"[a-z]\.[A-Z\d]", page.inner_text("main")), "Two sentences have run together."
    assert page.locator("svg[role=img][aria-label]").count() == 9
    *trials, effective = column(page, "m-sensitivity", 1)
    assert [cell.split()[0] for cell in trials] == [f"{row.m:,}" for row in findings.m_sensitivity]
    assert effective == f"about {findings.diagnostics.effective_trials.implied_by_maximum:.0f} effective"
    assert page.text_content("#m-sensitivity .in_force th") == "130 this run"
    assert column(page, "block-sensitivity", 3) == ["<0.002"] * len(findings.block_sensitivity)
    assert column(page, "strategies", 1) == findings.strategies["strategy"].to_list()[:100]
    assert "consistent p < 0.002," in page.inner_text("#methods")
    assert findings.provenance.fingerprint in page.text_content("#methods")
    assert (tmp_path / "report.html").stat().st_size < 1_000_000


def test_the_first_screen_answers_the_questions_and_shows_what_bears_on_them(view, eventful):
    page = view(eventful, viewport={"width": 1280, "height": 800})
    assert page.locator("#verdict :is(.question, dt)").count() == 5
    for text in (
        "original plan the verdict is “not supported”",
        "1 sweep was retracted",
        "holdout did not",
        "went from",
    ):
        assert text in page.text_content("#verdict")
    answers = page.locator("#verdict").bounding_box()
    assert answers["y"] + answers["height"] <= 800
    assert page.evaluate("[...document.links].every(link => document.querySelector(link.hash))")


def test_names_stay_text_and_fit_a_phone(view, eventful, awkward_names):
    named = replace(eventful, study=awkward_names[-1], plan=replace(eventful.plan, benchmark=awkward_names[1]))
    page = view(named, viewport={"width": 360, "height": 700})
    assert set(awkward_names) <= set(column(page, "strategies", 1))
    assert page.text_content(".champion strong") == awkward_names[0]
    assert page.locator("img, b").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_dark_screen_prints_on_white_with_no_table_cut_off(view, eventful):
    page = view(eventful, color_scheme="dark", viewport={"width": 700, "height": 1000})
    paper = "getComputedStyle(document.body).backgroundColor"
    assert page.evaluate(paper) == "rgb(20, 23, 28)"
    page.emulate_media(media="print")
    assert page.evaluate(paper) == "rgb(255, 255, 255)"
    assert page.evaluate("document.documentElement.scrollWidth") == 700


@pytest.mark.parametrize(
    ("edges", "options", "headline"),
    [
        ({}, {"flat": ["idle"]}, "No strategy has enough evidence"),
        ({"loser": -0.002}, {}, "did not beat the benchmark"),
        ({"sure_thing": 0.015}, {}, "beats the benchmark"),
        ({"a": 0.001, "b": 0}, {"trials": 10**15, "marginal_test": "t"}, "cannot be told apart from luck"),
    ],
)
def test_a_tiny_study_gives_a_whole_page(view, check, edges, options, headline):
    page = view(check(edges, **options))
    assert headline in page.text_content("h1")
    assert page.locator("#discovery-curve .marker").count() == 3
    assert {"None", "nan", "inf"}.isdisjoint(page.inner_text("main").split())


@pytest.mark.parametrize("seed", range(12))
def test_short_ragged_histories_always_give_a_report(seed, tmp_path):
    rng = np.random.default_rng(seed)
    periods, count = rng.choice([24, 30, 70]), rng.choice([1, 2, 5])
    returns = rng.normal(rng.choice([-0.01, 0, 0.02]), 0.01, (periods, count))
    returns[: rng.integers(periods // 2), 1:] = np.nan
    result = nullsift.check(
        returns, "zero", periods_per_year=12, replications=rng.choice([20, 200]), trials=5**seed * 5
    )
    assert "nan" not in result.save(tmp_path).read_text().split("<main>")[1].split("<script")[0]


def test_rows_that_flip_are_marked(view, check):
    findings = check({"modest": 0.002})
    fragile, lost = (row.m for row in findings.m_sensitivity if row.role == "breaking_point")
    blocks = [*findings.block_sensitivity[:-1], replace(findings.block_sensitivity[-1], p_spa=0.2)]
    page = view(replace(findings, block_sensitivity=blocks))
    assert page.locator("#m-sensitivity .reading strong").all_text_contents() == [
        f"The verdict falls to “fragile” at {fragile:,} trials.",
        f"The verdict falls to “not supported” at {lost:,} trials.",
    ]
    flipped = page.locator("#m-sensitivity th:has(.flips)").all_text_contents()
    assert flipped == [f"{row.m:,} flips" for row in findings.m_sensitivity if row.m >= fragile]
    assert ["flips" in cell for cell in column(page, "block-sensitivity", 1)] == [row.p_spa == 0.2 for row in blocks]


def test_a_notebook_shows_a_short_summary_with_names_as_text(browser, findings):
    page = browser.new_page()
    page.set_content(findings._repr_html_())
    text = page.inner_text("body")
    assert all(part in text for part in ("Supported", findings.champion.name, "130 tried", "What should I do next?"))
    assert page.locator("img, script, style").count() == 0
    assert len(text) < 1500


def test_an_audit_shows_its_replays_and_its_look_ahead(view, browser, findings, awkward_names, tmp_path):
    def search(prices):
        returns = prices.close.pct_change()
        return (np.sign(returns.rolling(3).mean()) * returns).rename(awkward_names[0])

    audit = nullsift.audit(search, markets.closes(0, days=200))
    (own := browser.new_page()).goto(audit.save(tmp_path / "audit").as_uri())
    for page in (own, view(replace(findings, audits=[audit]))):
        assert page.locator("#audit .marker text").all_text_contents() == [f"Real: {audit.information_ratio:.2f}"]
        cells = page.locator("#audit tbody td").all_text_contents()
        assert cells == ["Sees its own bar", audit.look_ahead[0].first_date, "1", awkward_names[0]]
