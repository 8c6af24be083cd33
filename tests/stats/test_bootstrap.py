import numpy as np
import pytest
from arch.bootstrap import SPA
from scipy.stats import chisquare

from benchmarks import worlds
from nullsift import InputError, stats
from nullsift.stats import bootstrap
from nullsift.stats._kernels.blocks import draw_blocks
from nullsift.stats.bootstrap import Setting, Tally, Tiles
from nullsift.stats.profile import profile
from nullsift.stats.studentised import TRUSTED_BLOCKS, Studentised


def blocks_of(periods, length, seed, replication):
    _, starts, lengths = draw_blocks(periods, float(length), seed, replication, replication + 1)
    return [np.arange(start, start + size) % periods for start, size in zip(starts, lengths, strict=True)]


def slow_spa(x, t, length, replications, seed):
    """The textbook procedure on resampled rows, for strategies with blocks enough to be studentised in full."""
    n, mean = (~np.isnan(x)).sum(axis=0), np.nanmean(x, axis=0)
    assert n.min() > TRUSTED_BLOCKS * length
    kept_means = [np.minimum(mean, 0), np.where(t < -np.sqrt(2 * np.log(np.log(n))), mean, 0), 0 * mean]
    draws = []
    for replication in range(replications):
        blocks = blocks_of(len(x), length, seed, replication)
        sums = np.array([np.nansum(x[rows] - mean, axis=0) for rows in blocks])
        sizes = np.array([(~np.isnan(x[rows])).sum(axis=0) for rows in blocks])
        total, count = sums.sum(axis=0), sizes.sum(axis=0)
        variance = ((sums - sizes * total / count) ** 2).sum(axis=0) / (1 - (sizes**2).sum(axis=0) / count**2)
        draws.append([(total + count * kept) / np.sqrt(variance) for kept in kept_means])
    draws = np.array(draws)
    spa = (1 + (draws.max(axis=2) >= t.max()).sum(axis=0)) / (replications + 1)
    steps = np.array([1 + (draws[:, 2, t <= own].max(axis=1) >= own).sum() for own in t]) / (replications + 1)
    return spa, [steps[t >= own].max() if own > 0 else 1 for own in t]


@pytest.mark.parametrize("world", [worlds.autoregressive, worlds.left_skew, worlds.ragged])
def test_kernel_equals_the_slow_twin(world):
    x, _ = world(np.random.default_rng(3), 400, 45)
    x += np.linspace(-0.2, 0.06, 45)
    result = stats.spa(x, block_length=4, replications=200, seed=5)
    spa, romano_wolf = slow_spa(x, result.t, 4, 200, 5)
    assert 0.01 < result.lower < result.upper
    np.testing.assert_allclose([result.lower, result.consistent, result.upper], spa)
    np.testing.assert_allclose(result.romano_wolf, romano_wolf)


def test_romano_wolf_steps_down_past_strong_strategies():
    x = np.random.default_rng(0).standard_normal((300, 70)) + np.linspace(0, 0.4, 70)
    result = stats.spa(x, block_length=3, replications=300)
    np.testing.assert_allclose(result.romano_wolf, slow_spa(x, result.t, 3, 300, 0)[1])
    assert len(np.unique(result.romano_wolf)) > 10


def test_reality_check_equals_arch_on_the_same_indices():
    x = np.random.default_rng(1).standard_normal((250, 12)) * np.linspace(0.5, 2, 12) + 0.03
    indices = (np.concatenate(blocks_of(250, 8, 2, replication)) for replication in range(400))
    oracle = SPA(np.zeros(250), -x, block_size=8, reps=400, studentize=False)
    oracle.bootstrap.update_indices = lambda: next(indices)
    oracle.compute()
    exceedances = stats.spa(x, 8, 400, seed=2).reality_check * 401 - 1
    assert 0 < exceedances == pytest.approx(oracle.pvalues["upper"] * 400)


@pytest.mark.parametrize("seed", range(3))
def test_studentised_p_values_agree_with_arch(seed):
    x = np.random.default_rng(seed).standard_normal((1000, 10)) + np.linspace(-0.08, 0.03, 10)
    oracle = SPA(np.zeros(1000), -x, block_size=5, reps=2000, seed=0)
    oracle.compute()
    result = stats.spa(x, block_length=5)
    # Ours allows for dependence that outlasts the blocks, so it may be a little larger, but not smaller.
    gap = np.array([result.lower, result.consistent, result.upper]) - oracle.pvalues.to_numpy()
    assert ((gap > -0.02) & (gap < 0.05)).all()


def test_result_depends_on_the_seed_alone(monkeypatch):
    x = worlds.plant(*worlds.mixed(np.random.default_rng(0), 500, 75), columns=10, t=3)
    expected = stats.spa(x, replications=1500)
    order = np.random.default_rng(1).permutation(75)
    monkeypatch.setattr(bootstrap, "MIN_CHUNK_WORK", 0)
    monkeypatch.setattr(bootstrap, "CHUNK_WORK", 1e6)
    shuffled = stats.spa(x[:, order], replications=1500)
    assert repr(shuffled) == repr(expected)
    np.testing.assert_array_equal(shuffled.t, expected.t[order])
    np.testing.assert_array_equal(shuffled.romano_wolf, expected.romano_wolf[order])
    assert (stats.spa(x, replications=1500, seed=1).romano_wolf != expected.romano_wolf).any()


@pytest.mark.parametrize(("own_share", "level"), [(1, 0), (0.3, 0.05), (0.01, 0.05), (0.05, -0.11), (0, 0.05)])
@pytest.mark.parametrize("seed", range(3))
def test_draws_serve_exactly_for_any_t_within_their_bounds(own_share, level, seed):
    rng, settings = np.random.default_rng(seed), [Setting(2.0, 300, False), Setting(5.0, 700, True)]
    common = rng.standard_normal(300)
    series = own_share * rng.standard_normal((200, 300)) + (common - common.mean()) * (own_share < 1) + level
    series[:50, : 40 * seed] = np.nan
    tested, rows = profile(series), np.arange(200)

    def tally(t, at, leeway):
        observed = {each: Studentised(own, np.ones(200), np.ones(200)) for each, own in zip(settings, t, strict=True)}
        (draws,) = Tiles.draw([Tiles(series, rows, tested, observed, leeway)], 0)
        at = at(draws)
        (found := Tally(settings)).add(draws, at, tested.periods)
        return draws, at, found

    t = np.array([tested.plain_t, 0.9 * tested.plain_t])
    draws, moved, kept = tally(t, lambda each: rng.uniform(each.least, each.most).astype(np.float32), 0.2)
    _, _, fresh = tally(moved, lambda each: each.least, 0)
    assert draws.serves(moved)
    assert not draws.serves(1.3 * moved)
    np.testing.assert_array_equal(np.vstack(kept.maxima), np.vstack(fresh.maxima))
    np.testing.assert_array_equal(kept.spans, fresh.spans)
    assert len(draws.spans) < 2 * bootstrap.MOST_PASSED * 700


def test_tiles_drawn_together_get_what_each_would_alone():
    series = np.random.default_rng(0).standard_normal((50, 200))
    series[40:, :30] = np.nan

    def tiles(rows):
        tested, ones = profile(series[rows]), np.ones(len(rows))
        return Tiles(series, rows, tested, {Setting(4.0, 700, True): Studentised(tested.plain_t, ones, ones)})

    several = [*map(tiles, np.split(np.arange(50), [3, 40]))]
    for each, together in zip(several, Tiles.draw(several, 1), strict=True):
        np.testing.assert_equal(vars(together), vars(Tiles.draw([each], 1)[0]))
    assert len({each.maxima.tobytes() for each in Tiles.draw(several, 1)}) == 3


def test_a_sweep_hardly_moves_the_t_of_the_rest():
    x = np.random.default_rng(0).standard_normal((120, 20_020))
    before, after = (stats.spa(x[:, :count], replications=1).t[:20_000] for count in (20_000, 20_020))
    np.testing.assert_allclose(after, before, rtol=0.02)


def test_blocks_have_uniform_starts_and_geometric_lengths():
    bounds, starts, lengths = draw_blocks(5000, 4.0, 0, 0, 50)
    assert (np.add.reduceat(lengths, bounds[:-1]) == 5000).all()
    assert chisquare(np.bincount(starts // 100)).pvalue > 0.001
    shares = np.bincount(lengths)[1:6] / len(lengths)
    np.testing.assert_allclose(shares, 0.25 * 0.75 ** np.arange(5), atol=0.005)


def test_no_strategy_beats_the_benchmark():
    result = stats.spa(np.random.default_rng(0).standard_normal((200, 5)) - 0.5, replications=100)
    assert (result.lower, result.consistent, result.upper, result.reality_check) == (1, 1, 1, 1)


def test_every_strategy_is_rejected():
    result = stats.spa(np.random.default_rng(0).standard_normal((200, 2)) + 1, replications=999)
    np.testing.assert_allclose(result.romano_wolf, 0.001)


def test_one_short_episode_does_not_blind_the_rest():
    x = np.random.default_rng(0).standard_normal((1000, 2))
    x[:, 0] += 0.15
    x[30:, 1] = 0
    x[:30, 1] -= 0.3
    assert stats.spa(x, block_length=15, replications=999).upper < 0.01


@pytest.mark.parametrize("options", [{"block_length": 0.5}, {"block_length": 80}, {"replications": 0}, {"seed": -1}])
def test_refusals(options):
    with pytest.raises(InputError, match="must be"):
        stats.spa(np.random.default_rng(0).standard_normal((100, 2)), **options)
