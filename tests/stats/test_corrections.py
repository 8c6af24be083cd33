import numpy as np
import pytest
from hypothesis import given, strategies as st
from statsmodels.stats.multitest import multipletests

from nullsift import InputError, stats

ORACLE_NAMES = {
    "bonferroni": "bonferroni",
    "holm": "holm",
    "hochberg": "simes-hochberg",
    "hommel": "hommel",
    "bh": "fdr_bh",
    "by": "fdr_by",
}


@pytest.mark.parametrize(
    ("p", "m", "rejections"),
    [
        ([0.021, 0.004, 0.130, 0.018, 0.049, 0.001], None, [2, 2, 4, 2]),
        ([0.002, 0.012, 0.016, 0.038, 0.30], None, [1, 3, 4, 1]),
        ([0.003, 0.0055, 0.006, 0.02, 0.03, 0.2, 0.35, 0.5, 0.7, 0.9], None, [1, 3, 4, 0]),
        ([0.001, 0.008, 0.039, 0.041, 0.20], None, [2, 2, 2, 2]),
        ([0.0004, 0.0026, 0.008, 0.015, 0.024, 0.041], 20, [1, 2, 2, 1]),
        ([0.00017, 0.00448, 0.00671, 0.00907, 0.0122, 0.336, 0.393, 0.539, 0.581, 0.986], None, [2, 2, 5, 1]),
    ],
)
def test_worked_examples(p, m, rejections):
    assert [(stats.adjust(p, method, m) <= 0.05).sum() for method in ("bonferroni", "holm", "bh", "by")] == rejections


@pytest.mark.parametrize(
    ("p", "method", "expected"),
    [
        ([0.021, 0.004, 0.130, 0.018, 0.049, 0.001], "bh", [0.0315, 0.012, 0.13, 0.0315, 0.0588, 0.006]),
        ([0.001, 0.002, 0.003], "holm", [0.003, 0.004, 0.004]),
        ([0.01, 0.04, 0.045], "bh", [0.03, 0.045, 0.045]),
        ([0.01, 0.04, 0.045], "holm", [0.03, 0.08, 0.08]),
        ([0.001, np.nan, 0.02, 0.5], "bh", [0.004, np.nan, 0.04, 2 / 3]),
        ([], "holm", []),
    ],
)
def test_adjusted_values(p, method, expected):
    np.testing.assert_allclose(stats.adjust(p, method), expected)


def test_screen_over_more_trials_than_were_kept():
    assert (stats.adjust([0.0004, 0.0026, 0.008, 0.015, 0.024, 0.041], "bh", 20) <= 0.10).sum() == 5


@given(st.lists(st.floats(0, 1), min_size=1, max_size=30), st.integers(0, 20), st.sampled_from(list(ORACLE_NAMES)))
def test_unkept_trials_are_p_values_of_one_in_statsmodels(p, unkept, method):
    expected = multipletests(p + [1.0] * unkept, method=ORACLE_NAMES[method])[1][: len(p)]
    np.testing.assert_allclose(stats.adjust(p, method, len(p) + unkept), expected, atol=1e-300)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(([0.1, 1.2],), "number 2 is 1.2"), (([-0.1],), "from 0 to 1"), (([0.1, 0.2], "holm", 1), "at least the 2")],
)
def test_refusals(arguments, message):
    with pytest.raises(InputError, match=message):
        stats.adjust(*arguments)


@pytest.mark.parametrize("seed", range(9))
def test_hommel_equals_statsmodels_with_ties_zeros_and_unkept_trials(seed):
    rng = np.random.default_rng(seed)
    p, unkept = (rng.random(rng.integers(1, 150)) ** rng.integers(1, 9)).round(rng.integers(2, 7)), seed % 3 * 7
    expected = multipletests([*p, *[1.0] * unkept], method="hommel")[1][: len(p)]
    np.testing.assert_allclose(stats.adjust(p, "hommel", len(p) + unkept), expected)


def test_hommel_rejects_more_than_holm():
    p = [0.00017, 0.00448, 0.00671, 0.00907, 0.0122, 0.336, 0.393, 0.539, 0.581, 0.986]
    assert (stats.adjust(p, "hommel") <= 0.05).sum() == 3


@pytest.mark.parametrize("m", [100_000, 10**12])
def test_hommel_at_scale_lies_between_bh_and_hochberg(m):
    p = np.random.default_rng(0).random(100_000) ** 8
    bh, hommel, hochberg = (stats.adjust(p, method, m) for method in ("bh", "hommel", "hochberg"))
    assert (bh <= hommel * (1 + 1e-12)).all()
    assert (hommel <= hochberg * (1 + 1e-12)).all()


@pytest.mark.parametrize("method", [*ORACLE_NAMES, "storey"])
def test_untested_and_unkept_hypotheses_count_as_ones(method):
    p = np.linspace(0.0001, 0.2, 30)
    expected = stats.adjust([*p, 1, 1, 1], method)[:30]
    np.testing.assert_allclose(stats.adjust([*p, np.nan], method, 33), [*expected, np.nan])
    assert len(stats.adjust([], method)) == 0


def test_storey_on_hedenfalks_genes(real_data):
    p = np.loadtxt(real_data / "hedenfalk_pvals.txt")
    assert stats.pi0(p) == pytest.approx(0.67634, abs=5e-6)
    assert (stats.adjust(p, "bh") <= 0.05).sum() == 94
    np.testing.assert_allclose(stats.adjust(p, "storey"), 0.67634 * multipletests(p, method="fdr_bh")[1], rtol=1e-5)


def test_storey_keeps_its_level_on_short_lists():
    p = np.random.default_rng(0).random((4000, 4))
    assert np.mean([stats.adjust(row, "storey").min() <= 0.1 for row in p]) < 0.115
    assert stats.pi0([0.01] * 10) == 0.2


def test_the_estimated_false_share_is_near_the_real_one():
    rng = np.random.default_rng(0)
    null, real = rng.random(16_000), rng.random(4000) * 0.02
    p = np.concatenate([null, real])
    assert stats.pi0(p) == pytest.approx(0.8, abs=0.02)
    share = (null <= 0.05).sum() / (p <= 0.05).sum()
    assert stats.false_discovery_proportion(p, 0.05) == pytest.approx(share, abs=0.015)
    assert stats.false_discovery_proportion(p, 0) == 0


def test_simes():
    p = [0.001, 0.008, 0.039, 0.041, 0.20]
    assert (stats.simes(p), stats.simes(p, 50), stats.simes([np.nan])) == pytest.approx((0.005, 0.05, 1))


def test_t_hurdles():
    hurdles = [stats.t_hurdle(m, two_sided=True) for m in (1, 20, 100, 316, 1000)]
    assert hurdles == pytest.approx([1.96, 3.02, 3.48, 3.78, 4.06], abs=0.005)
    assert stats.t_hurdle(1, n=11) == pytest.approx(1.812, abs=0.0005)


def test_the_chance_that_a_pass_is_real():
    # Of 1000 ideas 10 are real: 8 of those pass, and 49.5 of the rest.
    assert stats.chance_real(0.01, alpha=0.05, power=0.8) == pytest.approx(8 / 57.5)
