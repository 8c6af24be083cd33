import numpy as np
import pytest
from numpy.testing import assert_allclose

from benchmarks import worlds
from nullsift.stats.marginal import robust_test
from nullsift.stats.profile import profile
from nullsift.stats.studentised import long_run_variances, studentise
from tests.stats import twins

CASES = [("mixed", 900, 21), ("wandering", 120, 3), ("smoothed_left_skew", 252, 30), ("crashes", 400, 25)]


def drawn(world, periods, count):
    x = worlds.plant(*worlds.WORLDS[world](np.random.default_rng(0), periods, count), columns=count // 3, t=3)
    series = np.ascontiguousarray(x.T)
    tested = profile(series)
    assert tested.testable.all()
    return series, tested


@pytest.mark.parametrize(("world", "periods", "count"), CASES)
def test_the_robust_test_equals_its_twin(world, periods, count):
    series, tested = drawn(world, periods, count)
    found, (p, inflation) = robust_test(tested, periods, (5.0,)), twins.robust_test(series.T, 5)
    # The chance of dodging crashes is interpolated.
    assert_allclose(found.p, p, rtol=0.02 if world == "crashes" else 1e-3)
    assert_allclose(found.inflation[:, 0], inflation, rtol=1e-4)


@pytest.mark.parametrize("length", [1.0, 4.0, 30.0])
@pytest.mark.parametrize(("world", "periods", "count"), CASES)
def test_the_studentised_statistic_equals_its_twin(world, periods, count, length):
    series, tested = drawn(world, periods, count)
    p, inflation = np.geomspace(1e-3, 0.6, count), np.linspace(1, 1.4, count)
    found = studentise(tested, long_run_variances(series, np.arange(count), [length])[0], p, inflation, length)
    expected = [twins.studentise(*each, length) for each in zip(series, p, inflation, strict=True)]
    assert_allclose(np.c_[found.t, found.variance_ratio, found.trust], expected, rtol=1e-8)
