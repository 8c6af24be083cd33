import numpy as np
import pytest
from scipy.signal import lfilter

from benchmarks import worlds
from nullsift import stats
from nullsift.errors import InputError
from nullsift.stats._kernels.bets import GAPS, WEIGHTS

DAILY = 1 / np.sqrt(252)


def noise(periods, count, seed=0):
    return np.random.default_rng(seed).standard_normal((periods, count))


def alarms(e):
    return (e.max(axis=0) >= 20).mean()


def median_delay(e):
    return np.median(stats.statuses(e, e).decayed_at % (len(e) + 1) + 1)


def test_it_is_near_the_likelihood_ratio_with_the_variance_known():
    live, bets = noise(1000, 50) + 1.5 * DAILY, np.array(GAPS) * DAILY
    exact = np.exp(np.outer(live.sum(axis=0), bets) - 1000 * bets**2 / 2) @ WEIGHTS
    shortfall = np.log(exact / stats.e_values(live, noise(20_000, 50, 1))[-1])
    assert sum(WEIGHTS) == pytest.approx(1)
    assert shortfall.min() > -0.2
    assert np.median(shortfall) < 0.3


@pytest.mark.parametrize("world", [*worlds.CORE, worlds.smoothed, worlds.second_lag], ids=lambda w: w.__name__)
def test_false_alarms_are_rare_after_a_selected_history_and_with_doubled_volatility(world):
    random = np.random.default_rng(0)
    tried, _ = world(random, 120, 2000)
    best = tried[:, np.argsort(np.nanmean(tried, axis=0))[-50:]]
    history = np.tile(best, 6)
    live = 2 * np.hstack([world(random, 1260, 30)[0] for _ in range(10)])
    assert alarms(stats.e_values(live, history)) <= 0.07
    assert alarms(stats.e_values(live + 0.1, history + 0.1, below=0.1)) <= 0.07


def test_edges_and_collapses_are_caught():
    live, history = noise(1500, 300), noise(1260, 300, 1)
    assert median_delay(stats.e_values(live + 3 * DAILY, history)) < 230
    assert median_delay(stats.e_values(live - 1.5 * DAILY, history, below=1.5 * DAILY)) < 230
    assert median_delay(stats.e_values(live, history, below=1.5 * DAILY)) < 750


def test_old_success_hides_no_collapse_and_a_crash_never_slows_the_news():
    history, live = np.split(noise(3300, 300) + 1.5 * DAILY, [1260])
    live[1260:] -= 3 * DAILY
    crashed = live.copy()
    crashed[1260:1262] = -40
    without, with_crash = (stats.e_values(each, history, below=1.5 * DAILY)[1260:] for each in (live, crashed))
    assert median_delay(with_crash) < median_delay(without) < 1.4 * 252
    assert (with_crash[252] > without[252]).mean() > 0.95


@pytest.mark.parametrize("world", [worlds.regimes, worlds.crashes], ids=lambda w: w.__name__)
def test_restarts_raise_few_false_alarms_in_ten_years(world):
    x, long_run = world(np.random.default_rng(0), 3780, 300)
    claim = 1.5 * DAILY * long_run
    assert alarms(stats.e_values(x[1260:] + claim, x[:1260] + claim, below=claim)) <= 0.065


def test_a_row_depends_on_no_later_row_and_no_other_column():
    live, history = noise(300, 70) + 0.1, noise(100, 70, 1)
    e = stats.e_values(live, history)
    assert e.shape == live.shape
    for rows in (0, 1, 16, 171):
        np.testing.assert_array_equal(stats.e_values(live[:rows], history), e[:rows])
    np.testing.assert_array_equal(stats.e_values(live[:, 66], history[:, 66]), e[:, 66])


def test_gaps_carry_the_value_forward():
    live, history = noise(200, 1)[:, 0], noise(100, 1, 1)[:, 0]
    e = stats.e_values(live, history)
    gaps = [0, 32, 32, 200]
    with_gaps = stats.e_values(np.insert(live, gaps, np.nan), np.insert(history, [0, 50], np.nan))
    np.testing.assert_array_equal(with_gaps, np.insert(e, gaps, [1, e[31], e[31], e[-1]]))


@pytest.mark.parametrize("scale", [1e-200, 1e-4, 1e200])
def test_the_unit_changes_nothing(scale):
    live, history = noise(300, 3), noise(100, 3, 1)
    scaled = stats.e_values(live * scale, history * scale, below=0.1 * scale)
    np.testing.assert_allclose(scaled, stats.e_values(live, history, below=0.1), rtol=1e-9)


@pytest.mark.parametrize("shift", [-1e250, -50, 50, 1e250])
def test_extreme_returns_do_not_overflow(shift):
    e = stats.e_values(shift * (1 + noise(20_000, 1) / 10), noise(100, 1))
    assert np.isfinite(e).all()
    assert e.min() > 0
    assert (e[-1, 0] > 1e6) == (shift > 0)


@pytest.mark.parametrize("day", [0, 1, 100])
def test_one_wild_day_decides_nothing(day):
    live, history = noise(200, 1) / 10, noise(2520, 1, 1)
    live[day] = 500
    assert stats.e_values(live, history).max() < 3
    assert stats.e_values(-live, history, below=0).max() < 3


@pytest.mark.parametrize("history", [[], [np.nan] * 50, [0.0] * 50, [0.01] * 50])
def test_without_a_useful_history_the_evidence_waits_for_live_returns(history):
    e = stats.e_values(1 + noise(400, 1)[:, 0], history)
    assert (e[:23] == 1).all()
    assert e[-1] > 20
    assert (stats.e_values(np.full(100, 0.01), history) == 1).all()


def test_monthly_returns_are_judged_in_months():
    e = stats.e_values(noise(240, 200) + 1.5 / np.sqrt(12), noise(120, 200, 1), periods_per_year=12)
    assert median_delay(e) < 48


def test_the_claimed_range_covers_autocorrelated_returns():
    x = 0.05 + lfilter([0.01], [1, -0.3], noise(1500, 1000), axis=0)
    band = stats.claimed_range(x[1000:], x[:1000], 0.05)
    total = x[1000:].sum(axis=0)
    np.testing.assert_allclose(band.expected[-1], 25)
    assert 0.93 < ((band.low[-1] < total) & (total < band.high[-1])).mean() < 0.985
    assert np.isnan(stats.claimed_range([0.1], [], 0.05).low).all()


def test_the_wait_is_near_the_simulated_delay():
    history, claim = noise(1260, 200, 1), 1.5 * DAILY
    wait = stats.periods_to_decide(np.empty((0, 200)), history, -claim, below=claim)
    delay = median_delay(stats.e_values(noise(1000, 200) - claim, history, below=claim))
    assert np.median(wait) == pytest.approx(delay, rel=0.25)


def test_the_wait_may_be_over_endless_or_unknown():
    live, history = noise(500, 3) + np.array([1, 0, np.nan]), noise(500, 3, 1) * [1, 1, np.nan]
    np.testing.assert_array_equal(stats.periods_to_decide(live, history, 0.0), [0, np.inf, np.nan])


def test_e_bh_steps_up_and_counts_every_promotion():
    proof = np.array([[45.0, 41, 21, 1]])
    found = stats.statuses(proof, np.ones((1, 4)))
    assert found.labels == ["proven", "proven", "watching", "watching"]
    assert found.bar == pytest.approx(80 / 3)
    assert stats.statuses(proof, np.ones((1, 4)), promoted=5).labels == ["watching"] * 4


def test_a_proof_lasts_but_peaks_on_different_nights_do_not_add_up():
    quiet = np.ones((3, 2))
    assert stats.statuses([[30, 1], [1, 30], [1, 1]], quiet).labels == ["watching"] * 2
    assert stats.statuses([[40, 1], [1, 20], [1, 1]], quiet).proven_at.tolist() == [0, 1]


def test_decay_lasts_and_outranks_proof():
    found = stats.statuses([25, 25, 25], [1, 20, 1])
    assert (found.labels, found.proven_at[0], found.decayed_at[0]) == (["decayed"], 0, 1)
    assert stats.statuses([], []).labels == ["watching"]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: stats.e_values(noise(5, 2), noise(5, 3)), "number of columns"),
        (lambda: stats.e_values([np.inf], [1.0]), "infinity"),
        (lambda: stats.e_values([1.0], [1.0], below=np.nan), "claim"),
        (lambda: stats.e_values([1.0], [1.0], periods_per_year=0), "periods_per_year"),
        (lambda: stats.claimed_range([1.0], [1.0], [0.1, 0.2]), "claim"),
        (lambda: stats.statuses([np.nan], [1.0]), "e-value"),
        (lambda: stats.statuses([[1.0, 1.0]], [[1.0, 1.0]], promoted=1), "promoted"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_a_worthless_family_is_rarely_given_a_proof():
    e = stats.e_values(noise(800, 1000), noise(1260, 1000, 1))
    families = [stats.statuses(ten, np.ones_like(ten)).labels for ten in np.hsplit(e, 100)]
    assert np.mean(["proven" in labels for labels in families]) <= 0.05
    assert np.mean([alarms(ten) > 0 for ten in np.hsplit(e, 100)]) > 0.05
