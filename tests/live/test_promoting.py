from datetime import datetime

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm

from nullsift import InputError, Study, stats
from nullsift.stats.measures import measured


def test_the_claim_is_the_forecast_with_or_without_a_run(study, validated, frame):
    (first,) = study.promote("s0")
    findings, report = validated(study)
    (second,) = study.promote("s1")
    report.with_name("strategies.csv").unlink()
    (third,) = study.promote("s2")

    table = findings.strategies.rows_by_key("strategy", named=True, unique=True)
    for each in (first, second, third):
        assert each.claim == pytest.approx(table[each.strategy]["forecast"])
        assert (each.verdict, each.standing) == (findings.verdict, table[each.strategy]["status"])
    assert (first.run, second.run, first.standing, second.standing) == (None, 1, "confirmed", "no_evidence")
    assert first.claimed_mean == pytest.approx(first.claim * frame(300, 4, [0.003])["s0"].std() / np.sqrt(252))
    assert first.live_from == datetime(2021, 2, 24)


def test_returns_that_it_was_selected_on_are_never_evidence(study, frame, night):
    (promotion,) = study.promote("s0", start="2020-01-01")
    fed = study.feed(frame(300, 4, [0.003]))
    assert (promotion.live_from, fed.new, fed.early) == (datetime(2021, 2, 24), 0, 300)
    assert (night().live[0].periods, night().live[0].proof) == (0, 1)


def test_sealed_and_retracted_periods_are_not_live_and_reach_no_figure(frame):
    sealed, whole = Study("sealed"), frame(300, 2)
    sealed.add(whole, "zero", holdout_from="2020-10-01", replications=200)
    sealed.add(frame(320, 1, prefix="other"))
    sealed.retract(2, "wrong")
    (promotion,) = sealed.promote("s0", start="2020-10-01", claim=1)
    assert promotion.live_from == datetime(2021, 3, 24)
    before = whole.filter(pl.col("date") < pl.date(2020, 10, 1))
    assert promotion.claimed_mean == pytest.approx(before["s0"].std() / np.sqrt(252))


def test_a_later_start_leaves_earlier_returns_out(study, later):
    study.promote("s0", start="2021-03-01")
    fed = study.feed(later(10))
    assert (fed.early, fed.new) == (3, 7)


def test_promoting_again_changes_nothing_and_other_terms_are_refused(study):
    assert study.promote("s0", claim=1) == study.promote("s0") == study.promote("s0", claim=1)
    with pytest.raises(InputError, match="retire it"):
        study.promote("s0", claim=0.5)


def test_a_second_promotion_starts_after_the_returns_already_seen(study, later, night):
    study.promote("s0")
    study.feed(later(5))
    study.retire("s0", reason="paused")
    (again,) = study.promote("s0")
    study.feed(later(8))
    found = night("2021-03-05")
    assert (again.live_from, found.promoted, found.live[0].periods) == (datetime(2021, 3, 3), 2, 3)


@pytest.mark.parametrize(
    ("names", "options", "message"),
    [
        (["s0", "nobody"], {}, "no strategy 'nobody'"),
        (["s0"], {"start": "soon"}, "--from"),
        (["s0"], {"claim": float("nan")}, "--claim"),
        ([], {}, "at least one"),
    ],
)
def test_a_bad_promotion_records_nothing(study, names, options, message):
    with pytest.raises(InputError, match=message):
        study.promote(*names, **options)
    assert study.status()["live"] == []


def test_an_amendment_does_not_reach_live_strategies(study):
    study.promote("s0")
    study.amend("easier", alpha=0.2)
    with pytest.raises(InputError, match="--alpha"):
        study.promote("s1")


def test_a_strategy_that_could_not_be_tested_may_go_live(frame, later, night):
    flat = Study("flat")
    flat.add(frame(300, 1).with_columns(s1=pl.lit(0.0)), "zero", replications=200)
    (promotion,) = flat.promote("s1")
    flat.feed(later(40))
    assert (promotion.standing, promotion.claim) == ("untested", 0)
    assert night("2021-04-21").live[0].status == "watching"


@pytest.mark.parametrize("measure", ["excess", "sharpe", "alpha"])
@pytest.mark.parametrize("market", ["risky", "zero"])
@pytest.mark.parametrize("interest", [0, 0.0002])
def test_the_fixed_weights_give_the_measure_on_the_history(measure, market, interest):
    random = np.random.default_rng(0)
    benchmark, factor, noise = random.normal(0.001, 0.01, (3, 500))
    benchmark *= market == "risky"
    returns, cash = 0.6 * benchmark + 0.3 * factor + 2 * noise, np.linspace(0, interest, 500)
    factors = factor[None] if measure == "alpha" else np.empty((0, 500))
    weights = measured(returns[None], benchmark, measure, factors, cash).weights[0]
    fixed = weights @ np.vstack([returns, benchmark, factors, cash])
    tested = stats.influence_series(returns, benchmark, measure, factors.T if len(factors) else None, cash)
    assert fixed.mean() == pytest.approx(tested.mean())
    if (measure, market) == ("alpha", "risky"):
        fit = sm.OLS(returns - cash, sm.add_constant(np.c_[benchmark - cash, factor])).fit()
        assert fixed == pytest.approx(fit.params[0] + fit.resid)
