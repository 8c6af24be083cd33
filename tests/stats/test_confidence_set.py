import numpy as np
import pytest
from arch.bootstrap import MCS

from benchmarks.experiments import confidence_sets
from nullsift import InputError, stats
from nullsift.stats import confidence_set
from nullsift.stats._kernels.blocks import draw_blocks


def slow_p(x, block_length, replications):
    bounds, starts, lengths = draw_blocks(len(x), block_length, 0, 0, replications)
    indices = np.concatenate([start + np.arange(n) for start, n in zip(starts, lengths, strict=True)]) % len(x)
    means = np.nanmean(x, axis=0)
    errors = np.nansum((x - means)[indices.reshape(len(bounds) - 1, -1)], axis=1) / (~np.isnan(x)).sum(axis=0)
    left, p, so_far = list(range(x.shape[1])), np.ones(x.shape[1]), 0
    while len(left) > 1:
        gaps = errors[:, left, None] - errors[:, None, left]
        scale = np.sqrt((gaps**2).mean(axis=0)) + np.eye(len(left))
        t = (means[None, left] - means[left, None]) / scale
        so_far = max(so_far, (1 + ((gaps / scale).max(axis=(1, 2)) >= t.max()).sum()) / (replications + 1))
        p[left.pop(t.max(axis=1).argmax())] = so_far
    return p


@pytest.mark.parametrize("seed", range(3))
def test_equals_the_slow_twin_on_ragged_histories(seed):
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((150, 40)) * rng.uniform(0.2, 2, 40) + np.linspace(0, 0.8, 40)
    x[:60, ::3] = np.nan
    found = stats.model_confidence_set(x, block_length=4, replications=300)
    np.testing.assert_allclose(found.p, slow_p(x, 4.0, 300))
    np.testing.assert_array_equal(found.included, found.p > 0.1)


def test_agrees_with_arch():
    x = np.random.default_rng(0).standard_normal((300, 8)) + np.linspace(0, 0.4, 8)
    oracle = MCS(-x, 0.1, reps=3000, block_size=5, seed=0)
    oracle.compute()
    found = stats.model_confidence_set(x, block_length=5, replications=3000)
    np.testing.assert_allclose(found.p, oracle.pvalues.sort_index()["Pvalue"], atol=0.04)


def test_it_holds_the_best_at_its_level():
    found = confidence_sets(runs=150)
    assert 0.83 < found["covered"] < 0.97
    assert found["size"] < 6


def test_copies_flat_columns_and_short_ones():
    best = np.random.default_rng(0).standard_normal(200) + 1
    short = np.where(np.arange(200) < 5, 9, np.nan)
    result = stats.model_confidence_set(np.column_stack([best, best, best - 0.01, 0 * best, 0 * best, short]))
    assert list(result.included) == [True, True, False, False, False, False]
    assert list(result.left_out) == [False] * 5 + [True]
    assert list(stats.model_confidence_set(best).included) == [True]


@pytest.mark.parametrize(("best", "size"), [(3, 3), (200, 200)])
def test_large_universes_are_screened_first(monkeypatch, best, size):
    monkeypatch.setattr(confidence_set, "MAX_PAIRED", 100)
    rng = np.random.default_rng(1)
    x = rng.standard_normal((400, 300)) + 5 * rng.standard_normal((400, 1)) + (np.arange(300) < best)
    assert list(np.flatnonzero(stats.model_confidence_set(x, alpha=0.01).included)) == list(range(size))


@pytest.mark.parametrize("options", [{"alpha": 1}, {"replications": 5}, {"block_length": 500}, {"seed": -1}])
def test_refusals(options):
    with pytest.raises(InputError):
        stats.model_confidence_set(np.random.default_rng(0).random((100, 3)), **options)
