"""Noise, and searches that learn from their own results on it."""

from functools import partial

import numpy as np
import pandas as pd

from benchmarks.searches.parts import DAYS, against, against_zero, best, evolve, noise, ratio, shuffled, world


@world
def plain_noise(random):
    return against_zero(noise(random, 100))


@world
def blend_of_winners(random):
    x = noise(random, 100)
    return against_zero(x, best(x, 10).mean(axis=1))


@world
def blends_of_every_size(random):
    x = noise(random, 100)
    return against_zero(x, best(x, 30).cumsum(axis=1)[:, 1:] / np.arange(2, 31))


@world
def blend_from_a_wide_search(random):
    x = noise(random, 1500, periods=120)
    return against_zero(x, best(x, 15).mean(axis=1), periods_per_year=12)


@world
def blend_rounded_and_net_of_costs(random):
    x = noise(random, 100)
    return against_zero(np.column_stack([x, best(x, 10).mean(axis=1) - random.exponential(3e-5, DAYS)]).round(4))


@world
def blend_at_a_target_volatility(random):
    x = noise(random, 100)
    blend = pd.Series(best(x, 10).mean(axis=1))
    return against_zero(x, blend * 0.01 / blend.rolling(20).std().shift())


@world
def blend_of_ragged_histories(random):
    x = noise(random, 100)
    x[np.arange(DAYS)[:, None] < random.integers(0, DAYS // 2, 100)] = np.nan
    return against_zero(x, best(x, 10).mean(axis=1))


@world
def winners_less_losers(random):
    x = 0.9 * noise(random, 1) + 0.436 * noise(random, 100)
    return against_zero(x, best(x, 5).mean(axis=1) + best(-x, 5).mean(axis=1))


@world
def worst_loser_reversed(random):
    x = noise(random, 100)
    return against_zero(x, best(-x, 1))


@world
def vote_of_winners(random):
    positions, market = np.sign(random.standard_normal((DAYS, 100))), noise(random, 1)
    chosen = np.argsort(-ratio(positions * market))[:11]
    return against_zero(positions * market, np.sign(positions[:, chosen].sum(axis=1)) * market[:, 0])


@world
def mean_variance_blend(random):
    x = 0.7 * noise(random, 1) + 0.7 * noise(random, 50)
    weights = np.linalg.solve(np.cov(x.T), x.mean(axis=0))
    return against_zero(x, x @ weights / np.abs(weights).sum())


@world
def blend_by_sharpe(random):
    market = 0.0003 + noise(random, 1)[:, 0]
    x = noise(random, 100, np.sqrt(DAYS) * 0.003)
    return against(market, x, best(x, 20).mean(axis=1), measure="sharpe", cash="zero")


def _climb(start, steps, play):
    """Every trial of a search that keeps a step whenever it gains."""
    state, trials, record = start, [play(start)], ratio(play(start))
    for step in steps:
        trials.append(play(tried := step(state)))
        if ratio(trials[-1]) > record:
            state, record = tried, ratio(trials[-1])
    return against_zero(*trials)


@world
def greedy_signs(random):
    x = noise(random, 40)
    return _climb(np.ones(40), [partial(np.multiply, flip) for flip in 1 - 2 * np.eye(40)], lambda w: x @ w / 40)


@world
def hill_climb(random):
    x = noise(random, 20)

    def step(weights):
        return np.where(random.random(20) < 0.15, random.uniform(-1, 1, 20), weights)

    return _climb(random.uniform(-1, 1, 20), [step] * 200, lambda weights: x @ weights / 10)


@world
def greedy_signs_out_of_order(random):
    return shuffled(random, greedy_signs(random))


@world
def hill_climb_out_of_order(random):
    return shuffled(random, hill_climb(random))


@world
def genetic_search(random):
    return evolve(random, random.standard_normal((DAYS, 25)), noise(random, 1)[:, 0])
