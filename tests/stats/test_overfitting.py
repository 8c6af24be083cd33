from itertools import combinations

import numpy as np
import pytest
from scipy.stats import linregress, rankdata

from nullsift import InputError, stats
from nullsift.stats import overfitting


def ratio_and_t(x):
    ratio = np.nanmean(x, axis=0) / np.nanstd(x, axis=0, ddof=1)
    return ratio, ratio * np.sqrt((~np.isnan(x)).sum(axis=0))


def slow_pbo(x, blocks):
    """Rows of (in-sample ratio, out-of-sample ratio, logit)."""
    parts = np.array_split(np.arange(len(x)), blocks)
    for chosen in combinations(range(blocks), blocks // 2):
        inside = np.isin(np.arange(len(x)), np.concatenate([parts[k] for k in chosen]))
        able = np.minimum(*((~np.isnan(x[rows])).sum(axis=0) for rows in (inside, ~inside))) >= 12
        (before, t), (after, later_t) = (ratio_and_t(x[rows][:, able]) for rows in (inside, ~inside))
        place = rankdata(later_t)[t.argmax()] / (able.sum() + 1)
        yield before[t.argmax()], after[t.argmax()], np.log(place / (1 - place))


@pytest.mark.parametrize(("count", "ragged"), [(7, False), (300, False), (150, True)])
def test_pbo_equals_the_slow_twin(count, ragged):
    rng = np.random.default_rng(count)
    x = rng.standard_normal((131, count))
    x[:, 1] = x[:, 0] = x[:, 0] + 0.2
    if ragged:
        x[np.arange(131)[:, None] < rng.integers(0, 120, count)] = np.nan
    expected, result = np.array(list(slow_pbo(x, 8))), stats.pbo(x, 8)
    found = np.column_stack([result.in_sample, result.out_of_sample, result.logits])
    np.testing.assert_allclose(*(rows[np.lexsort(rows.round(9).T)] for rows in (found, expected)), atol=1e-9)
    assert result.probability == np.mean(expected[:, 2] <= 0)
    assert (result.slope, result.intercept) == pytest.approx(linregress(*expected.T[:2])[:2])
    np.testing.assert_array_equal(result.left_out, (~np.isnan(x)).sum(axis=0) < 24)


@pytest.mark.parametrize("sparse", [False, True])
def test_parts_and_the_skipping_of_hopeless_columns_change_nothing(sparse, monkeypatch):
    rng = np.random.default_rng(0)
    x = rng.standard_t(4, (240, 600)) * rng.uniform(0.1, 10, 600) * (rng.random((240, 600)) < (0.1 if sparse else 1))
    x[:100, ::5] = np.nan
    expected, searched, winners = stats.pbo(x, 8), [], overfitting.winners
    monkeypatch.setattr(overfitting, "FIRST_COLUMNS", 200)
    monkeypatch.setattr(overfitting, "COLUMNS_PER_CALL", 100)
    monkeypatch.setattr(overfitting, "winners", lambda *given: searched.append(given[0].shape[2]) or winners(*given))
    assert stats.pbo(x, 8) == expected
    assert sum(searched[1:]) < 600


def test_the_top_rank_has_a_finite_logit():
    result = stats.pbo([[3, 1, -1], [5, 3, 1]] * 2, blocks=2)
    assert result.probability == 0
    assert result.logits == pytest.approx([np.log(3)] * 2)


def test_every_period_is_used():
    x = np.random.default_rng(0).standard_normal((47, 3)) + np.array([5, 0, 0])
    before = stats.pbo(x, 16).in_sample
    for row in range(47):
        changed = x.copy()
        changed[row, 0] += 1
        assert np.mean(stats.pbo(changed, 16).in_sample != before) == 0.5


def test_pbo_is_a_half_on_noise_and_low_on_an_edge():
    rng = np.random.default_rng(0)
    assert np.mean([stats.pbo(rng.standard_normal((200, 20)), 8).probability for _ in range(200)]) == pytest.approx(
        0.5, abs=0.04
    )
    assert stats.pbo(rng.standard_normal((500, 20)) + 0.4 * np.eye(20)[0]).probability < 0.01


def test_pbo_does_not_apply_to_one_strategy():
    x = np.column_stack([np.random.default_rng(0).standard_normal(250), np.full(250, 0.001), np.zeros(250)])
    result = stats.pbo(x)
    assert np.isnan(result.probability)
    assert (list(result.left_out), result.skipped) == ([False, True, True], 12_870)


@pytest.mark.parametrize(
    ("shape", "blocks", "message"), [((100, 3), 5, "even"), ((100, 3), 40, "to 24"), ((1, 3), 16, "at least 16")]
)
def test_refusals(shape, blocks, message):
    with pytest.raises(InputError, match=message):
        stats.pbo(np.ones(shape), blocks)


def test_walk_forward_picks_from_the_past_alone():
    x = np.random.default_rng(0).standard_normal((205, 30))
    x[:, 0] += 2
    x[90:, 0] = np.nan
    result = stats.walk_forward(x, folds=5)
    assert list(result.picks[:4]) == [-1, 0, 0, 0]
    ratios, t = ratio_and_t(x[:164, 1:])
    assert (result.picks[4], result.in_sample[4]) == pytest.approx((1 + t.argmax(), ratios.max()))
    expected = np.concatenate([np.full(41, np.nan), x[41:164, 0], x[164:, result.picks[4]]])
    np.testing.assert_array_equal(result.returns, expected)
    assert result.sharpe == pytest.approx(ratio_and_t(expected)[0])
