from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy.optimize import minimize

from benchmarks import decisions
from nullsift.api.checking import universe_of
from nullsift.decision import survivors
from nullsift.decision.drawdowns import likely_drawdowns
from nullsift.decision.pipeline import validate
from nullsift.decision.weighting import RiskModel, best_mix
from nullsift.validation import universe


@pytest.fixture(scope="module")
def families():
    """Three edges with 12, 4 and 1 variants, among noise."""
    rng, columns = np.random.default_rng(0), {}
    for name, variants in {"AAPL": 12, "gold": 4, "carry": 1}.items():
        edge = rng.normal(0.002, 0.01, 1000)
        columns |= {f"{name}_{k}": edge + rng.normal(0, 0.004, 1000) for k in range(variants)}
    columns |= {f"noise_{k}": rng.normal(0, 0.01, 1000) for k in range(40)}
    return pl.DataFrame({"date": np.busday_offset("2020-01-01", np.arange(1000)), **columns})


def earned(returns, weights):
    return returns.select(list(weights)).to_numpy() @ np.array(list(weights.values()))


def test_variants_are_one_bet_and_gain_no_weight_by_their_number(check, families):
    result = check(families)
    bets = {bet.representative.split("_")[0]: bet for bet in result.portfolio.bet_details}
    assert sorted(map(len, result.portfolio.bets)) == [1, 4, 12]
    assert sorted(sum(result.portfolio.bets, [])) == sorted(result.strategies.filter(status="confirmed")["strategy"])  # noqa: RUF017
    assert [(trait.value, trait.members) for trait in bets["AAPL"].shared] == [("AAPL", 12)]
    assert [(trait.value, trait.members) for trait in result.portfolio.shared] == [("AAPL", 12)]
    assert bets["AAPL"].correlation == pytest.approx(1 / 1.16, abs=0.03)
    assert all(0.15 < bet.risk_share < 0.55 for bet in bets.values())
    walk = result.portfolio.walk_forward
    assert walk.p < 0.001
    assert walk.information_ratio > walk.champion


@pytest.mark.parametrize("volatility", [0.05, 0.2])
def test_the_weights_give_the_target_volatility(check, families, volatility, tmp_path):
    result = check(families, target_volatility=volatility)
    assert min(result.portfolio.weights.values()) > 0
    assert earned(families, result.portfolio.weights).std() * 252**0.5 == pytest.approx(volatility, rel=0.03)
    saved = pl.read_csv(result.save(tmp_path).with_name("portfolio.csv"))
    assert dict(saved["strategy", "weight"].rows()) == result.portfolio.weights
    assert check(families.select("date", "^noise.*$")).save(tmp_path).exists()
    assert not (tmp_path / "portfolio.csv").exists()


def test_a_short_history_does_not_pass_for_a_calm_one(check, families):
    young = families.with_columns(pl.when(pl.int_range(1000) >= 600).then(pl.col("carry_0") + 0.002))
    weights = check(young).portfolio.weights
    assert earned(young[600:], weights).std() * 252**0.5 == pytest.approx(0.1, rel=0.15)


def test_the_mix_is_the_best_that_a_general_optimiser_finds():
    rng = np.random.default_rng(0)
    risk = RiskModel(rng.normal(size=(6, 400)) + rng.normal(size=(6, 1)) * rng.normal(size=400), 12)
    forecasts, correlation = rng.uniform(0.1, 1, 6), 0.9 * risk.correlation() + 0.1 * np.eye(6)
    best = minimize(lambda w: w @ correlation @ w / 2 - w @ forecasts, np.ones(6), bounds=[(0, None)] * 6, tol=1e-12).x
    risks = best_mix(risk, forecasts, 0.1).weights * risk.deviation
    assert risks / risks.sum() == pytest.approx(best / best.sum(), abs=0.003)


@pytest.mark.parametrize("measure", ["excess", "alpha"])
def test_the_walk_forward_never_sees_the_future(check, families, measure):
    returns = families.with_columns(pl.exclude("date", "noise_0") + pl.col("noise_0"))
    changed = returns.with_columns(pl.exclude("date") * np.where(np.arange(1000) < 877, 1, -0.5))
    options = {"measure": measure, "cash": "zero"}
    ours, theirs = (check(each, "noise_0", **options).portfolio.walk_forward.folds for each in (returns, changed))
    for own, other in zip(ours[:-1], theirs[:-1], strict=True):
        assert (own.survivors, own.held) == (other.survivors, other.held)
        # Under alpha, the forecasts rest on betas of the whole history.
        assert own.information_ratio == pytest.approx(other.information_ratio, abs=0 if measure == "excess" else 0.2)
    assert ours[-1].information_ratio > 0 > theirs[-1].information_ratio


def test_a_fold_holds_about_what_a_check_of_its_past_does(check, families):
    fold = check(families).portfolio.walk_forward.folds[-1]
    then = pl.col("date") < pl.lit(fold.first_date).str.to_date()
    past = check(families.filter(then))
    later = earned(families.filter(~then), past.portfolio.weights)
    assert fold.survivors == past.counts.confirmed
    assert fold.information_ratio == pytest.approx(later.mean() / later.std(ddof=1) * 252**0.5, abs=0.2)


def test_a_mix_that_hardly_ever_loses_passes(check):
    walk = check(np.random.default_rng(0).normal(0.01, 0.02, (180, 40)), periods_per_year=12).portfolio.walk_forward
    assert walk.information_ratio > 6
    assert walk.p < 1e-6


def test_noise_gets_no_portfolio_and_no_group():
    assert max(decisions.noise(40, 15, 150).values()) <= 0.1


def test_on_the_published_predictors_it_beats_the_champion_and_equal_weights(check, real_data):
    walk = check(decisions.predictors(real_data)).portfolio.walk_forward
    assert walk.information_ratio > 2 > max(walk.champion, walk.equal_weights)


def test_survivors_that_are_unfit_are_left_out(check, frame):
    returns = frame(900, 4, [0.003] * 3).with_columns(market=pl.col("s3") + 0.002, s1=pl.col("s1").shift(-200))
    returns = returns.with_columns(
        pl.col("s0", "s1", "s2") + pl.col("market"), s3=3 * pl.col("market") + pl.col("s0") / 99 - 0.00003
    )
    sweep = universe_of(returns, "market", replications=300)
    sweep.closed = {"s2"}
    found = validate(sweep)
    assert (found.counts.confirmed, list(found.portfolio.weights)) == (4, ["s0"])
    assert [text.split("since ")[1][:10] for text in found.withheld] == ["closed tra", "the lead c", "the histor"]
    assert (found.portfolio.walk_forward.folds[-1].survivors, found.portfolio.walk_forward.folds[-1].held) == (3, 1)
    assert found.portfolio.hedges == {"market": -found.portfolio.weights["s0"]}


def test_alpha_is_held_with_its_hedge(check, frame):
    returns = frame(900, 3, [0.002]).with_columns(s0=pl.col("s0") + 0.5 * pl.col("s1") + 0.8 * pl.col("s2"))
    found = check(
        returns["date", "s0", "s1"], "s1", measure="alpha", cash="zero", factors=returns["date", "s2"]
    ).portfolio
    assert [each / found.weights["s0"] for each in found.hedges.values()] == pytest.approx([-0.5, -0.8], abs=0.08)


def test_order_shards_and_a_short_list_change_no_bet(check, families, monkeypatch):
    expected = check(families, search="fixed")
    monkeypatch.setattr(universe, "CELLS_PER_SHARD", 1)
    again = check(families.select(reversed(families.columns)), search="fixed")
    assert replace(again, search=expected.search) == expected
    assert np.array_equal(again.views.curves, expected.views.curves, equal_nan=True)
    monkeypatch.setattr(survivors, "MOST_CONSIDERED", 9)
    assert sorted(map(sorted, check(families).portfolio.bets)) == sorted(map(sorted, expected.portfolio.bets))


def test_the_likely_drawdown_is_that_of_a_random_walk():
    rng = np.random.default_rng(0)
    levels = np.cumprod(1 + rng.normal(0.0004, 0.006, (2000, 756)), axis=1)
    falls = 1 - (levels / np.maximum.accumulate(np.maximum(levels, 1), axis=1)).min(axis=1)
    found = likely_drawdowns(rng.normal(0, 0.02, 50_000), 756, 0.006, 0.0004, 0, 0)
    assert found == pytest.approx(np.quantile(falls, [0.5, 0.9]), rel=0.08)


def test_what_it_adds_to_a_book(check, families):
    returns = families.with_columns(held=pl.col("noise_0") + 0.3 * pl.col("gold_0"))
    result, plain = check(returns, book="held"), check(families)
    assert (result.trials, result.champion, result.portfolio.weights) == (
        plain.trials,
        plain.champion,
        plain.portfolio.weights,
    )
    own, held, book = earned(returns, result.portfolio.weights), returns["held"].to_numpy(), result.portfolio.book
    assert (book.beta, book.alpha / 252) == pytest.approx(np.polyfit(held, own, 1), rel=1e-4)
    assert book.correlation == pytest.approx(np.corrcoef(held, own)[0, 1], rel=1e-4)
    means = np.array([result.portfolio.forecast * own.std(ddof=1) / 252**0.5, held.mean()])
    tangency = np.linalg.solve(np.cov(own, held), means)
    assert book.weight == pytest.approx(min(tangency[0] / tangency.sum(), 1), abs=0.01)
    assert book.ratio_after > book.ratio_before == pytest.approx(held.mean() / held.std(ddof=1) * 252**0.5, rel=1e-4)
    assert check(families, book=families.select("date", same=pl.lit(own))).portfolio.book.weight == 0
