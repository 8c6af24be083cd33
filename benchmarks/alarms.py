"""False alarms on live strategies, and how soon true ones come: `python -m benchmarks.alarms [STRATEGIES]`."""

import sys
from collections import Counter
from typing import get_args

import numpy as np

from benchmarks import worlds
from benchmarks.live import HISTORIES, LOOKS, WORLDS
from nullsift import stats
from nullsift.stats.watching import Kind

RATIO = 1.5 / np.sqrt(252)
KINDS = get_args(Kind)


def fat_garch(random, periods, count):
    """GARCH(0.08, 0.90) with shocks of Student's t(4)."""
    x, variance = random.standard_t(4, (periods + worlds.BURN_IN, count)) / np.sqrt(2), np.ones(count)
    for row in x:
        row *= np.sqrt(variance)
        variance = 0.02 + 0.08 * row**2 + 0.9 * variance
    return x[worlds.BURN_IN :], np.ones(count)


def raised(excess, market, past, claim, beta=0.0):
    """The alarms of a strategy that holds the market and an excess return, and from its promotion `beta` more."""
    excess = excess + beta * market * (np.arange(len(market)) >= past)
    return stats.alarms(excess[past:], excess[:past], claim, own=excess + market, benchmark=market)


def false_alerts(world, random, past, count):
    """Nights with an alarm in ten strategy-years, and each kind's alarms."""
    x, long_run = world(random, past + LOOKS, count)
    markets, _ = fat_garch(random, past + LOOKS, count)
    nights, kinds = 0, Counter()
    for excess, market, claim in zip(x.T, markets.T, RATIO * long_run, strict=True):
        found = raised(excess + claim * (excess != 0) / np.mean(excess != 0), market, past, claim)
        nights += len({each.row for each in found})
        kinds.update(each.kind for each in found)
    return nights / count, [kinds[kind] / count for kind in KINDS]


def error_rates(count):
    print("| world |", " | ".join(map(str, (*HISTORIES, *KINDS))), "|\n|" + " --- |" * 9)
    for name, world in ({"fat_garch": fat_garch} | WORLDS).items():
        random = np.random.default_rng(list(name.encode()))
        rates = [false_alerts(world, random, past, count) for past in HISTORIES]
        cells = [*(nights for nights, _ in rates), *rates[1][1]]
        print(f"| {name} |", " | ".join(f"{cell:.2f}" for cell in cells), "|", flush=True)


def delays(count, past=1260):
    changes = {
        "a day of −8 deviations": ("loss", lambda x: np.r_[-8, x[1:]], 0),
        "a day of −20 deviations": ("loss", lambda x: np.r_[-20, x[1:]], 0),
        "a week of −4 deviations a day": ("loss", lambda x: np.r_[x[:5] - 4, x[5:]], 0),
        "a ratio of −3": ("drawdown", lambda x: x - 3 * RATIO, 0),
        "volatility doubles": ("volatility", lambda x: 2 * x, 0),
        "volatility triples": ("volatility", lambda x: 3 * x, 0),
        "beta rises by 0.5": ("beta", lambda x: x, 0.5),
        "beta rises by 1": ("beta", lambda x: x, 1),
    }
    noises = {"Gaussian": worlds.gaussian, "fat-tailed GARCH": fat_garch}
    print("\n| change |", " | ".join(noises), "|\n| --- | --- | --- |")
    for name, (kind, change, beta) in changes.items():
        cells = []
        for world in noises.values():
            x, markets = (world(np.random.default_rng(seed), past + 252, count)[0].T for seed in (0, 1))
            days = []
            for excess, market in zip(x + RATIO, markets, strict=True):
                found = raised(np.r_[excess[:past], change(excess[past:])], market, past, RATIO, beta)
                days.append(next((each.row + 1 for each in found if each.kind == kind), np.inf))
            caught = np.isfinite(days)
            cells.append(
                f"{caught.mean():.0%}" + (f", day {np.median(np.array(days)[caught]):.0f}" * bool(caught.any()))
            )
        print(f"| {name} |", " | ".join(cells), "|")


if __name__ == "__main__":
    strategies = int(sys.argv[1]) if len(sys.argv) > 1 else 300
    error_rates(strategies)
    delays(strategies)
