"""A small, seeded version of benchmarks/searches, and the rules that it rests on."""

import numpy as np
import optuna
import pytest
from hypothesis import given, strategies as st
from scipy.stats import norm

import nullsift
from benchmarks.searches import edges, learning, no_skill
from benchmarks.searches.parts import EDGES, REAL, WORLDS, best, noise, one_edge
from benchmarks.searches.rates import rates
from nullsift import InputError, stats
from nullsift.report.answers import answers, next_step
from nullsift.report.notices import notices
from nullsift.report.page import render
from nullsift.report.summary import summary
from nullsift.stats.combinations import paid_score
from nullsift.validation.looks import Looks

RUNS = 20


def check(returns, benchmark="zero", **options):
    return nullsift.check(returns, benchmark, replications=999, **options)


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.mark.parametrize("name", WORLDS)
def test_edges_are_supported_and_nothing_else(name, request):
    if name in REAL:
        request.getfixturevalue("real_data")
    supported, confirmed = rates(name, RUNS)
    # Rates of 0.9 and 0.065 break these bounds once in a hundred times.
    if name in EDGES:
        assert supported >= 0.75
    else:
        assert supported <= 0.2
        assert confirmed <= 0.2 or name.startswith("levered")


def test_luck_is_the_expected_best_of_independent_trials_and_less_among_near_copies(random):
    def luck(x):
        return check(x, periods_per_year=len(x)).champion.luck_information_ratio

    assert luck(noise(random, 100)) == pytest.approx(random.standard_normal((9999, 100)).max(axis=1).mean(), rel=0.03)
    alike = [luck(0.9 * noise(random, 1) + 0.436 * noise(random, 100)) for _ in range(8)]
    assert np.mean(alike) == pytest.approx(0.436 * 2.508, rel=0.06)


def test_losers_winners_and_short_histories_do_not_raise_the_threshold(random):
    x = noise(random, 100, 8 * np.eye(100)[0])
    varied = x + np.r_[0, np.linspace(-8, 4, 99)] / np.sqrt(len(x)) / 100
    varied[:-60, -20:] = np.nan
    plain, found = check(x).champion, check(varied).champion
    assert found.luck_information_ratio <= 1.02 * plain.luck_information_ratio
    assert found.dsr > 0.99 > 0.5 > found.dsr_trial_spread
    assert found.dsr_trial_spread == pytest.approx(stats.deflated_sharpe(varied)[0])


@given(st.integers(0, 999), st.integers(1, 30), st.sampled_from([0, 1, 3]))
def test_storing_a_trial_never_raises_the_threshold_above_declaring_it(seed, kept, common):
    random = np.random.default_rng(seed)
    x = noise(random, 40, np.r_[20, random.uniform(-6, 2, 39)], 250) + common * noise(random, 1, 0, 250)
    stored, declared = check(x).champion, check(x[:, :kept], trials=40).champion
    assert stored.luck_information_ratio <= declared.luck_information_ratio


def test_a_blend_pays_in_every_tier(random):
    found = check(**learning.blend_of_winners(random))
    blend = found.strategies.filter(strategy="strategy_100").row(0, named=True)
    assert blend["information_ratio"] * np.sqrt(5) > 4
    assert min(blend["p_bh"], blend["p_holm"], blend["p_romano_wolf"]) > 0.1
    assert "10" in blend["note"]
    assert (found.verdict, found.search.built) == ("not_supported", 1)


@pytest.mark.parametrize(("terms", "among"), [(2, 8), (5, 30), (12, 12)])
def test_the_price_of_a_combination_holds_for_the_best_that_noise_offers(random, terms, among):
    squares = np.sort(random.standard_normal((4000, among)) ** 2)
    paid = [paid_score(score, terms, among) for score in np.sqrt(squares[:, -terms:].sum(axis=1))]
    assert 0 < np.mean(np.array(paid) > norm.isf(0.05)) <= 0.06


def test_a_blend_of_histories_that_dodged_their_crashes_is_no_edge(random):
    x = noise(random, 200, 0, 252) * 0.4 + 0.0008 - 0.08 * (random.random((252, 200)) < 0.01)
    found = check(np.c_[x, x[:, np.argsort(-x.mean(axis=0))[:8]].mean(axis=1)])
    assert (found.verdict, found.counts.confirmed) == ("not_supported", 0)


def test_a_blend_of_real_edges_stays_the_champion_and_pays_in_its_dsr(random):
    found = [check(**edges.blend_of_real_edges(random)).champion for _ in range(10)]
    built = [each for each in found if each.built_from == 10]
    assert len(built) >= 8
    assert min(each.luck_information_ratio for each in built) > 1.5 * stats.expected_max_sharpe(101, 252 / 1260)


def test_a_blend_of_whichever_parts_are_alive_is_found(random):
    x = noise(random, 100)
    x[np.arange(1260)[:, None] < random.integers(0, 1000, 100) * (random.random(100) < 0.8)] = np.nan
    blend = np.ma.masked_invalid(best(x, 10)).mean(axis=1).filled(np.nan)
    assert check(np.c_[x, blend]).search.built == 1


def test_a_strategy_is_not_built_from_its_own_portfolios(random):
    x = noise(random, 12, 7 * np.eye(12)[5])
    pairs = [(x[:, i] + x[:, j]) / 2 for i in range(12) for j in range(i)]
    found = check(random.permutation(np.column_stack([x, *pairs]), axis=1))
    assert (found.verdict, found.search.built) == ("supported", 0)


def test_an_adaptive_search_confirms_nothing_and_says_what_to_do(random):
    found = check(one_edge(random, 20), search="adaptive", periods_per_year=52)
    assert (found.verdict, found.objections) == ("fragile", ["adaptive"])
    assert (found.counts.confirmed, found.counts.romano_wolf) == (0, 0)
    assert {row.confirmed for row in found.m_sensitivity} == {0}
    assert "--holdout-from" in next_step(found).text
    assert "promises nothing after an adaptive search" in render(found)
    assert answers(found)["What should I expect?"].short == "Plan on no edge yet"


def test_the_plans_word_overrules_the_order_with_a_notice(random):
    world = learning.genetic_search(random)
    assert check(**world).search.kind == "adaptive"
    said = check(**world, search="fixed")
    assert said.search.kind == "fixed"
    assert any("look adaptive" in notice.title for notice in notices(said))


def test_an_adaptive_search_among_other_sweeps_is_found(random):
    assert check(np.c_[noise(random, 1500), learning.genetic_search(random)["returns"]]).search.kind == "adaptive"


def test_the_recorder_tells_an_optimiser_from_a_grid(random, frame, on_prefect):
    dates = frame(1260, 1).select("date")
    signals, market = random.standard_normal((1260, 25)), noise(random, 1)[:, 0]
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    with (tuned := nullsift.Study("tuned")).recorder("zero", replications=999) as log:

        def objective(trial):
            returns = np.sign(signals @ [trial.suggest_float(f"w{k}", -1, 1) for k in range(25)]) * market
            log.record(f"trial_{trial.number}", dates.with_columns(rule=returns), **trial.params)
            return returns.mean() / returns.std()

        optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=0)).optimize(objective, 150)
    found = tuned.validate()
    assert (found.search.kind, found.objections, found.counts.confirmed) == ("adaptive", ["adaptive"], 0)

    with (grid := nullsift.Study("grid")).recorder("zero", replications=999) as log:
        for k, returns in enumerate(edges.crossover_grid(random)["returns"].T):
            log.record(f"rule_{k}", frame(len(returns), 1).select("date").with_columns(rule=returns))
    assert grid.validate().verdict == "supported"


@pytest.mark.parametrize("measure", ["sharpe", "alpha"])
def test_interest_must_be_named_and_is_no_skill(measure, random):
    world = no_skill.part_in_cash(random, measure)
    with pytest.raises(InputError, match="needs --cash"):
        check(**world | {"cash": None})
    assert [check(**world | {"cash": cash}).verdict for cash in ("zero", world["cash"], "5%")] == [
        "supported",
        "not_supported",
        "not_supported",
    ]


def test_leverage_is_an_objection_and_the_report_shows_beta_and_growth(random):
    market = random.normal(0.01, 0.04, 480)
    fund = 1.5 * market + random.normal(0, 0.003, 480)
    found = check(fund, market, periods_per_year=12)
    assert (found.verdict, found.objections, next_step(found).short) == (
        "fragile",
        ["leverage"],
        "Test it at equal risk",
    )
    assert found.champion.beta == pytest.approx(np.polyfit(market, fund, 1)[0], abs=0.01)
    assert (found.champion.growth, found.champion.benchmark_growth) == pytest.approx(
        np.prod(1 + np.c_[fund, market], 0)
    )
    for text in (summary(found), render(found)):
        assert f"beta {found.champion.beta:.2f}; 1 compounded to {found.champion.growth:,.2f}" in text


def test_a_lead_that_compounds_to_less_is_an_objection(random):
    wild = random.normal(0, 0.3, 5000).clip(-0.9, 0.9)
    found = check(wild - wild.mean() + 0.02, periods_per_year=12)
    assert (found.verdict, found.objections) == ("fragile", ["compounding"])


def test_waiting_is_not_advised_where_it_could_not_help(random):
    market = random.normal(0, 0.04, 120)
    market += 0.005 - market.mean()
    found = check(1.3 * market, market, periods_per_year=12)
    assert (found.verdict, found.diagnostics.power.more_periods) == ("not_supported", None)


def test_plain_noise_gets_few_notices():
    shown = [notices(check(noise(np.random.default_rng(seed), 30, 0, 250))) for seed in range(60)]
    assert np.mean([bool(each) for each in shown]) <= 0.1


def test_monthly_looks_at_noise_keep_near_the_level(random):
    lengths = np.arange(12, 61)
    p = norm.sf(random.standard_normal((20_000, 60)).cumsum(axis=1)[:, 11:] / np.sqrt(lengths))
    costs = [Looks.after(lengths.tolist(), periods).cost for periods in lengths]
    assert (p <= 0.05).any(axis=1).mean() > 0.15
    assert (p * costs <= 0.05).any(axis=1).mean() <= 0.06
