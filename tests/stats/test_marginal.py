import numpy as np
import pytest
from scipy.stats import t as student, ttest_1samp

from benchmarks import worlds
from nullsift import InputError, stats
from nullsift.stats.marginal import _student_tail


def test_textbook_test_equals_scipy_on_ragged_histories():
    x, _ = worlds.ragged(np.random.default_rng(0), 200, 30)
    expected = ttest_1samp(x, 0, alternative="greater", nan_policy="omit").pvalue
    np.testing.assert_allclose(stats.marginal_p(x, "t"), expected)


@pytest.mark.parametrize("freedom", [23, 119, 2519])
def test_student_tail_is_accurate_far_out(freedom):
    t = np.linspace(-5, 20, 26)
    np.testing.assert_allclose([_student_tail(each, freedom) for each in t], student.sf(t, freedom), rtol=0.02)


def test_robust_test_is_never_bolder_than_the_textbook():
    x = worlds.plant(*worlds.mixed(np.random.default_rng(0), 600, 70), columns=20)
    assert (stats.marginal_p(x) >= stats.marginal_p(x, "t")).all()


def test_tiny_p_values_stay_tiny():
    x = np.random.default_rng(0).standard_normal((1000, 50))
    x[:, 0] += 0.6
    assert 0 < stats.marginal_p(x)[0] < 1e-20


def test_missing_periods_are_not_zero_returns():
    x = np.random.default_rng(0).standard_normal(250) + 0.15
    late = np.concatenate([np.full(250, np.nan), x])
    assert stats.marginal_p(late) == pytest.approx(stats.marginal_p(x), rel=0.1)


def test_columns_without_evidence_get_p_of_one():
    x = np.random.default_rng(0).standard_normal((250, 5)) + 1
    x[:, 0], x[:, 1], x[:, 2], x[23:, 3] = 0.001, 0, np.nan, 0
    p = stats.marginal_p(x)
    assert list(p[:4]) == [1, 1, 1, 1]
    assert p[4] < 1e-6


def test_infinity_is_refused():
    with pytest.raises(InputError, match="infinity"):
        stats.marginal_p([[0.1], [np.inf]])
