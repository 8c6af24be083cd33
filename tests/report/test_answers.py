import re
import shlex
from dataclasses import replace

import numpy as np
import pytest

import nullsift
from nullsift.report.answers import answers, next_step
from nullsift.report.notices import notices
from nullsift.report.page import render
from nullsift.report.repeating import command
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


def test_a_plain_winner_is_held_at_its_forecast_with_no_notice(winner):
    trade, expected, sure, step = answers(winner).values()
    assert trade.short == "1 strategy"
    assert "fewer than 1 in 1,000 searches" in sure.text
    assert "SPA p < 0.001" in sure.text
    assert expected.short == f"About {winner.portfolio.forecast * 0.1:.1%} a year"
    assert (step.short, step.command, titles(winner)) == ("Paper-trade it first", None, "")


def test_noise_is_told_how_many_lost_and_what_it_could_have_detected():
    noise = monthly(0.3, *np.linspace(-0.3, 0.2, 30))
    trade, expected, _, step = answers(noise).values()
    assert (trade.short, expected.short, step.short) == ("Nothing", "Plan on no edge", "Shrink the next search")
    assert "18 of 31 did not beat the benchmark" in trade.text
    assert f"information ratio of {noise.diagnostics.power.detectable:.2f}" in expected.text
    assert "%" not in expected.text
    overruled = replace(noise, counts=replace(noise.counts, confirmed=1))
    assert "confirms 1, but the search as a whole could be luck" in answers(overruled)["What should I trade?"].text


def test_luck_can_pass_only_the_trials_that_were_kept():
    assert "1.5 of those kept, or up to 30 if the best were kept" in render(monthly(*[0] * 30, trials=1000))


def test_a_confirmed_strategy_has_no_negative_lower_bound(real_data):
    table = nullsift.check(real_data / "PredictorLSretWide.csv", "zero", units="percent", replications=500).strategies
    assert table.filter(status="confirmed")["information_ratio_lower_bound"].min() == 0


def test_a_check_of_frames_is_repeated_by_a_call_that_runs():
    rng = np.random.default_rng(0)
    given = {"returns": rng.normal(0, 0.01, (99, 3)), "benchmark": rng.normal(0, 0.01, 99)}
    given["factors"] = rng.normal(0, 0.01, (99, 2))
    findings = nullsift.check(**given, measure="alpha", cash="zero", replications=200, horizon=2)
    assert eval(command(findings), {"nullsift": nullsift, **given}) == findings
    assert not re.search(r"factors\W+(bdi>)?factors", render(findings).split("nullsift.check")[0])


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
    assert set(shlex.split(step.command)) - {"--"} == {"nullsift", "holdout", name, "strategy_0", "--study", "momentum"}


def test_the_holdout_stays_sealed_for_a_loser_and_overrules_a_winner(winner, in_study):
    assert "Keep the holdout sealed" in next_step(in_study(monthly(0.1, 0), holdout=Holdout("2022-01-01"))).text
    failed = Opened(winner.champion.name, "no_evidence", 60, 0.0, 0.1, 0.2, 0.4, 0.4)
    opened = in_study(
        replace(winner, portfolio=None), holdout=Holdout("2022-01-01", "2024-01-03 09:00:00", 0.05, [failed])
    )
    assert next_step(opened).short == "Do not commit capital yet"
    assert "holdout did not confirm" in titles(opened)
    assert answers(opened)["What should I expect?"].short.endswith("at best")
    assert "spent on other" in titles(replace(opened, champion=replace(winner.champion, name="another")))


@pytest.mark.parametrize(
    ("ratios", "options", "noticed", "step"),
    [
        ([4, 0], {}, "too good to be true", "Audit the backtest first"),
        (np.linspace(0.2, 0.95, 20), {}, "Nearly every strategy wins", "Count the whole search"),
        (np.linspace(0.3, 1.8, 20), {}, "Nearly every strategy wins", "Paper-trade it first"),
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
