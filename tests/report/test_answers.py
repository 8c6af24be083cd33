import shlex
from dataclasses import replace

import numpy as np
import pytest

import nullsift
from nullsift.report.answers import answers, next_step
from nullsift.report.notices import notices
from nullsift.report.page import render
from nullsift.validation.ledger import Holdout, Opened


def monthly(*ratios, periods=240, common=0.0, **options):
    """Strategies whose annual ratios in the sample are exactly those given."""
    rng = np.random.default_rng(1)
    noise = rng.normal(size=(periods, len(ratios))) + common * rng.normal(size=(periods, 1))
    returns = 0.02 * ((noise - noise.mean(axis=0)) / noise.std(axis=0, ddof=1) + np.array(ratios) / np.sqrt(12))
    return nullsift.check(returns, "zero", periods_per_year=12, **{"replications": 1000, **options})


def titles(findings):
    return " | ".join(notice.title for notice in notices(findings))


@pytest.fixture(scope="module")
def winner():
    return monthly(1.6, *[0] * 5)


def test_a_plain_winner_gets_its_shrunken_return_and_no_notice(winner):
    sure, expected, step = answers(winner).values()
    assert "fewer than 1 in 1,000 searches" in sure.text
    assert "SPA p < 0.001" in sure.text
    assert expected.short == f"About {winner.diagnostics.outlook.shrunken * 0.02 * np.sqrt(12):.1%} a year"
    assert (step.short, step.command, titles(winner)) == ("Paper-trade it first", None, "")


def test_noise_is_told_what_it_could_have_detected():
    noise = monthly(0.3, *np.linspace(-0.3, 0.2, 30))
    _, expected, step = answers(noise).values()
    assert (expected.short, step.short) == ("Plan on no edge", "Shrink the next search")
    assert f"information ratio of {noise.diagnostics.power.detectable:.2f}" in expected.text


def test_a_near_miss_is_told_how_long_to_wait():
    near = monthly(1.3, periods=24)
    assert near.verdict == "not_supported"
    wait = near.diagnostics.power.more_periods_if_shrunken
    assert next_step(near).short == f"Gather about {wait} periods more"
    assert next_step(replace(near, frequency="monthly")).short in (
        f"Gather about {wait} months more",
        f"Gather about {-(-wait // 12)} years more",
    )


@pytest.mark.parametrize("name", ["it's; $(x)", "-short"])
def test_a_sealed_holdout_is_the_next_step_and_its_command_keeps_the_name_whole(winner, in_study, name):
    named = replace(winner, champion=replace(winner.champion, name=name))
    step = next_step(in_study(named, holdout=Holdout("2022-01-01")))
    assert step.short == "Open the holdout"
    assert set(shlex.split(step.command)) - {"--"} == {"nullsift", "holdout", name, "--study", "momentum"}


def test_the_holdout_stays_sealed_for_a_loser_and_overrules_a_winner(winner, in_study):
    assert "Keep the holdout sealed" in next_step(in_study(monthly(0.1, 0), holdout=Holdout("2022-01-01"))).text
    failed = Opened(winner.champion.name, "no_evidence", 60, 0.0, 0.1, 0.2, 0.4, 0.4)
    opened = in_study(winner, holdout=Holdout("2022-01-01", "2024-01-03 09:00:00", 0.05, [failed]))
    assert next_step(opened).short == "Do not commit capital yet"
    assert "holdout did not confirm" in titles(opened)
    assert answers(opened)["What should I expect?"].short.endswith("at best")
    assert "spent on other" in titles(replace(opened, champion=replace(winner.champion, name="another")))


@pytest.mark.parametrize(
    ("ratios", "options", "noticed", "step"),
    [
        ([4, 0], {}, "too good to be true", "Audit the backtest first"),
        (np.linspace(0.3, 1.8, 20), {}, "Nearly every strategy wins", "Count the whole search"),
        ([0.55] * 40, {"common": 10, "trials": 40}, "(SPA) disagree", None),
        ([0.45, *[-3] * 40], {}, "Deep losers", None),
        ([0.38], {"replications": 200}, "within simulation error", None),
    ],
)
def test_what_a_careful_reader_would_notice_is_said(ratios, options, noticed, step):
    findings = monthly(*ratios, **options)
    assert noticed in titles(findings)
    assert step in (None, next_step(findings).short)


def test_declaring_the_dropped_trials_ends_the_suspicion():
    assert "Nearly every" not in titles(monthly(*np.linspace(0.3, 1.8, 20), trials=100))


def test_an_edge_that_faded_or_ended_is_not_promised():
    returns = np.random.default_rng(2).normal(0.015, 0.02, (300, 2)) - [0, 0.015]
    returns[230:, 0] -= 0.017
    returns[280:, 0] = np.nan
    findings = nullsift.check(returns, "zero", periods_per_year=12, replications=500)
    assert titles(findings) == "The champion has been weaker lately | The champion's history ends on period 280"
    assert answers(findings)["What should I expect?"].short.endswith("at best")


@pytest.mark.parametrize(
    ("measure", "hurdle", "edge"),
    [("sharpe", "Sharpe ratio", "risk-matched excess return"), ("alpha", "beta-adjusted", "alpha")],
)
def test_the_words_fit_the_measure(measure, hurdle, edge):
    rng = np.random.default_rng(0)
    market = rng.normal(0.005, 0.04, 240)
    returns = market[:, None] + rng.normal([0.01, 0], 0.02, (240, 2))
    findings = nullsift.check(returns, market, measure=measure, cash="zero", periods_per_year=12, replications=500)
    page = render(findings)
    assert hurdle in findings.reasons[0]
    assert hurdle in page.split("<h1>")[1].split("</h1>")[0]
    assert f"Summed {edge}" in page
    assert "Its excess return" not in page
