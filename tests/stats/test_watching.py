import numpy as np
import pytest

from benchmarks import alarms, worlds
from nullsift import InputError, stats

CLAIM, PAST = 1.5 / np.sqrt(252), 1260


def noise(seed, periods=PAST + 252):
    return np.random.default_rng(seed).standard_normal(periods)


@pytest.mark.parametrize("world", [alarms.fat_garch, worlds.student_3, worlds.crashes, worlds.sparse, worlds.smoothed])
def test_a_sound_strategy_alarms_less_than_once_in_ten_years(world):
    assert alarms.false_alerts(world, np.random.default_rng(0), PAST, 60)[0] < 1


@pytest.mark.parametrize(
    ("kind", "change", "within"),
    [
        ("loss", lambda own, market: np.r_[-10, own[1:]], 1),
        ("loss", lambda own, market: np.r_[np.full(5, -4.5), own[5:]], 5),
        ("drawdown", lambda own, market: own - 0.6, 120),
        ("volatility", lambda own, market: 3 * own, 25),
        ("beta", lambda own, market: own + 1.5 * market, 60),
        ("flat", lambda own, market: 0 * own, 5),
        ("flat", lambda own, market: 0 * own + 0.01, 6),
    ],
)
def test_each_kind_of_trouble_is_named_soon(kind, change, within):
    for seed in range(5):
        own, market = noise(seed) + CLAIM, noise(100 + seed)
        own[PAST:] = change(own[PAST:], market[PAST:])
        found = stats.alarms(own[PAST:], own[:PAST], CLAIM, benchmark=market)
        assert min(each.row for each in found if each.kind == kind) < within


def test_a_second_crash_alarms_too_and_neither_is_a_change_in_volatility():
    history, live = np.split(noise(0), [PAST])
    live[[20, 21]] = -40
    assert [(each.kind, each.row) for each in stats.alarms(live, history, 0)] == [("loss", 20), ("loss", 21)]


def test_the_markets_turmoil_is_not_the_strategys():
    market = noise(0) * np.where(np.arange(PAST + 252) < PAST, 1, 5)
    excess = 0.2 * noise(1)
    assert stats.alarms(excess[PAST:], excess[:PAST], 0, own=excess + market, benchmark=market) == []


def test_alarms_and_sizes_depend_on_no_later_row_no_gap_and_no_unit():
    history, live = np.split(noise(0, PAST + 600), [PAST])
    live = np.r_[live[:100], 3 * live[100:] - 0.5]
    whole, sizes = stats.alarms(live, history, CLAIM), stats.sizing(live, history, 1.5).size
    assert len(whole) > 1
    assert len(set(sizes)) > 1
    for rows in (0, 110, 300):
        part = stats.alarms(live[:rows], history, CLAIM)
        assert [(each.kind, each.row) for each in part] == [(each.kind, each.row) for each in whole if each.row < rows]
        assert stats.sizing(live[:rows], history, 1.5).size.tolist() == sizes[:rows].tolist()
    gaps = np.r_[np.nan, live] / 100, np.r_[history, np.nan] / 100
    assert [each.row - 1 for each in stats.alarms(*gaps, CLAIM / 100)] == [each.row for each in whole]
    assert stats.sizing(*gaps, 1.5).size[1:].tolist() == sizes.tolist()


@pytest.mark.parametrize("history", [[], [np.nan] * 50, [0.0] * 50])
def test_without_a_history_the_live_returns_become_one(history):
    live = noise(0, 300)
    live[200] = -30
    assert [(each.kind, each.row) for each in stats.alarms(live, history, 0)] == [("loss", 200)]
    assert np.isfinite(stats.sizing(live, history, 0).forecast).all()


def test_the_forecast_is_calibrated_where_ratios_are_as_it_assumes():
    random = np.random.default_rng(0)
    true = np.where(random.random(300) < 0.5, 1.5, random.normal(1.5, 0.75, 300))
    forecasts = [
        stats.sizing(noise(k, 504) + each / 252**0.5, noise(-1 - k + 999), 1.5).forecast[-1]
        for k, each in enumerate(true)
    ]
    assert np.polyfit(forecasts, true, 1)[0] == pytest.approx(1, abs=0.35)
    assert np.mean((true - forecasts) ** 2) < np.mean((true - 1.5) ** 2)


@pytest.mark.parametrize(
    ("claim", "true", "low", "high"), [(1.5, 1.5, 0.9, 1), (3, 1.5, 0.4, 0.65), (1.5, -1, 0, 0.05)]
)
def test_the_size_comes_to_the_share_of_the_claim_that_is_earned(claim, true, low, high):
    sizes = [stats.sizing(noise(k, 1500) + true / 252**0.5, noise(k + 99), claim).size[-1] for k in range(40)]
    assert low <= np.mean(sizes) <= high


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: stats.alarms([[1.0]], [1.0], 0), "one series"),
        (lambda: stats.alarms([1.0], [1.0], 0, own=[1.0]), "own"),
        (lambda: stats.alarms([1.0], [1.0], 0, benchmark=[1.0, np.nan]), "every live period"),
        (lambda: stats.sizing([np.inf], [1.0], 0), "infinite"),
        (lambda: stats.sizing([1.0], [1.0], np.nan), "claim"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
