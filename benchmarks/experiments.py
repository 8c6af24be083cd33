"""Simulated experiments on the toolbox: `python -m benchmarks.experiments [zoo averages curse sets]`."""

import sys

import numpy as np
from scipy.signal import lfilter
from scipy.special import stdtr

from nullsift import stats
from nullsift.panel import Calendar
from nullsift.plan import Plan
from nullsift.validation.diagnostics.outlook import Estimates
from nullsift.validation.pipeline import run_tiers
from nullsift.validation.universe import Universe

ANNUAL = np.sqrt(252)
PAIRS = [(fast, slow) for fast in range(5, 55, 5) for slow in range(20, 260, 20) if fast < slow]


def correlated(rng, periods, count, correlation):
    common, own = rng.standard_normal((periods, 1)), rng.standard_normal((periods, count))
    return np.sqrt(correlation) * common + np.sqrt(1 - correlation) * own


def factor_zoo(runs=300):
    """FWER, FDR and power among 500 factors, 50 with a monthly ratio of 0.3, under the plain two-sided t."""
    rng, real = np.random.default_rng(0), np.arange(500) < 50
    outcomes = {method: [] for method in ("raw", "bonferroni", "holm", "hochberg", "hommel", "bh", "by", "storey")}
    for _ in range(runs):
        x = correlated(rng, 120, 500, 0.3) + 0.3 * real
        p = 2 * stdtr(119, -np.abs(x.mean(axis=0) / x.std(axis=0, ddof=1)) * np.sqrt(120))
        for method, rows in outcomes.items():
            passed = (p if method == "raw" else stats.adjust(p, method)) <= 0.05
            false = passed[~real].sum()
            rows.append((false > 0, false / max(passed.sum(), 1), passed[real].mean()))
    return {method: np.mean(rows, axis=0) for method, rows in outcomes.items()}


def crossovers(rng, periods):
    """Long or short a random walk, by each of 110 pairs of moving averages."""
    warm = PAIRS[-1][1]
    moves = rng.normal(0, 0.01, warm + periods)
    total = np.concatenate([[0], np.cumsum(np.cumsum(moves))])
    now = np.arange(warm, warm + periods)
    average = {n: (total[now] - total[now - n]) / n for pair in PAIRS for n in pair}
    return np.column_stack([np.sign(average[fast] - average[slow]) for fast, slow in PAIRS]) * moves[warm:, None]


def moving_averages(runs=500):
    """The best rule's mean annual ratio in four years and the next four, and the effective number of rules."""
    rng, rows = np.random.default_rng(0), []
    for _ in range(runs):
        before, after = np.split(crossovers(rng, 2000), 2)
        ratios, later = (part.mean(axis=0) / part.std(axis=0, ddof=1) * ANNUAL for part in (before, after))
        counts = stats.effective_trials(before)
        best = ratios.argmax()
        rows.append((ratios[best], later[best], counts.participation_ratio, counts.clusters, counts.implied_by_maximum))
    names = ("in_sample", "out_of_sample", "participation_ratio", "clusters", "implied_by_maximum")
    found = dict(zip(names, np.mean(rows, axis=0), strict=True))
    best_t = found["in_sample"] / ANNUAL * np.sqrt(1000)
    return found | {"implied_by_mean_best": next(m for m in range(1, 999) if stats.expected_max_sharpe(m) >= best_t)}


SEARCHES = {
    "noise": {},
    "5 edges of t = 4": {"edges": [4] * 5},
    "5 edges of t = 2.5": {"edges": [2.5] * 5},
    "every edge, t spread 0 to 4": {"edges": np.linspace(0, 4, 200)},
    "noise, correlated 0.5": {"correlation": 0.5},
    "noise, AR(1) 0.3": {"ar": 0.3},
    "5 edges of t = 4, AR(1) 0.3, ragged": {"edges": [4] * 5, "ar": 0.3, "ragged": True},
    "noise, best 10 kept": {"kept": 10},
    "5 edges of t = 4, best 10 kept": {"edges": [4] * 5, "kept": 10},
    "one strategy, t = 3": {"edges": [3], "count": 1},
}


def estimates(x, trials, seed):
    """The stages of a run as far as the shrunken ratios and lower bounds."""
    calendar = Calendar(np.arange(len(x)).astype("datetime64[us]"), "undated", 252)
    names, plan = list(map(str, range(x.shape[1]))), Plan("zero", replications=500, seed=seed)
    universe = Universe(calendar, names, lambda rows: x.T[rows], np.zeros(len(x)), plan, trials)
    return Estimates(run_tiers(universe))


def winners_curse(runs=200, periods=756, count=200, edges=(), correlation=0.0, ar=0.0, ragged=False, kept=None):
    """The champion's mean true, raw and shrunken annual ratios, and how often every lower bound held."""
    rng, rows = np.random.default_rng([count, len(edges), kept or 0]), []
    truth = np.pad(edges, (0, count - len(edges))) * np.sqrt((1 + ar) / (1 - ar) / periods)
    for run in range(runs):
        noise = lfilter([np.sqrt(1 - ar**2)], [1, -ar], correlated(rng, periods + 20, count, correlation), axis=0)
        x = 0.01 * (noise[20:] + truth)
        if ragged:
            x[np.arange(periods)[:, None] < rng.integers(0, 0.75 * periods, count)] = np.nan
        columns = np.argsort(-np.nanmean(x, axis=0) / np.nanstd(x, axis=0))[:kept]
        found, real = estimates(x[:, columns], count, run), truth[columns]
        ratios = ANNUAL * np.array([real[found.row], found.sharpe, found.shrunken[found.row]])
        rows.append((*ratios, (found.lower <= real).all()))
    return dict(zip(("true", "raw", "shrunken", "covered"), np.mean(rows, axis=0), strict=True))


def confidence_sets(runs=300, periods=250, count=20):
    """How often the 90% set holds all of five equally best strategies, and its mean size."""
    rng, best = np.random.default_rng(0), np.arange(count) < 5
    sets = np.array(
        [stats.model_confidence_set(correlated(rng, periods, count, 0.5) + 0.3 * best).included for _ in range(runs)]
    )
    return {"covered": sets[:, best].all(axis=1).mean(), "size": sets.sum(axis=1).mean()}


def show(name, figures):
    print(f"{name:40}", "  ".join(f"{key} {value:.3f}" for key, value in figures.items()), flush=True)


if __name__ == "__main__":
    chosen = sys.argv[1:] or ["zoo", "averages", "curse", "sets"]
    if "zoo" in chosen:
        for method, figures in factor_zoo().items():
            show(method, dict(zip(("FWER", "FDR", "power"), figures, strict=True)))
    if "averages" in chosen:
        show("moving averages", moving_averages())
    if "sets" in chosen:
        show("model confidence set", confidence_sets())
    if "curse" in chosen:
        for name, search in SEARCHES.items():
            show(name, winners_curse(**search))
