"""Each correction beside a world whose error rate is too high without it."""

import numpy as np
import pytest

from benchmarks import worlds
from nullsift import stats
from nullsift.stats.profile import profile
from nullsift.stats.studentised import long_run_variances, studentise


def share(passes, world, periods, count, runs):
    random = np.random.default_rng(0)
    return np.mean([passes(world(random, periods, count)[0], run) for run in range(runs)])


def holm(x, _):
    return stats.adjust(stats.marginal_p(x)).min() <= 0.05


def spa(x, seed):
    return stats.spa(x, replications=99, seed=seed).consistent <= 0.05


@pytest.mark.parametrize("world", [worlds.lognormal_losses, worlds.smoothed_left_skew])
def test_skew_that_luck_or_smoothing_hides_is_allowed_for(world):
    p = stats.marginal_p(world(np.random.default_rng(0), 120, 150_000)[0])
    assert np.mean(p <= 0.0005) <= 0.0005


def test_histories_that_dodged_their_crashes_are_not_screened_in():
    assert (
        share(lambda x, _: stats.adjust(stats.marginal_p(x), "bh").min() <= 0.1, worlds.crashes, 252, 200, 100) <= 0.1
    )


def test_a_few_short_histories_are_suspected_of_wandering():
    assert share(holm, worlds.wandering, 120, 10, 1000) <= 0.065


def test_spa_allows_for_dependence_that_outlasts_its_blocks():
    assert share(spa, worlds.wandering, 252, 200, 150) <= 0.1


def statistics(x, length):
    """Without the help of the robust test, as the long-run variance ratio that each statistic implies."""
    series = np.ascontiguousarray(x.T)
    tested, count = profile(series), len(series)
    (long_run,) = long_run_variances(series, np.arange(count), [length])
    found = studentise(tested, long_run, stats.marginal_p(x, "t"), np.ones(count), length)
    return (tested.plain_t / found.t) ** 2


def test_estimating_the_mean_does_not_shrink_the_long_run_variance():
    assert statistics(np.random.default_rng(0).standard_normal((400, 4000)), 20.0).mean() == pytest.approx(1, abs=0.02)


def test_fat_tails_raise_the_long_run_variance():
    assert 1.05 < statistics(np.random.default_rng(0).standard_t(3, (1000, 500)), 3.0).mean() < 1.12


def test_a_history_needs_five_real_losses():
    x = np.random.default_rng(0).uniform(0.5, 1.5, (60, 3))
    x[:4, 0], x[:5, 1], x[:20, 2] = -1, -1, -0.01
    assert list(stats.marginal_p(x) < 1) == [False, True, False]
