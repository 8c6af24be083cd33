"""Whether a report's advice is true: `python -m benchmarks.advice [RUNS]`.

It follows "Gather about ... more", counts the notices on plain noise, and validates growing histories every month.
"""

import os

os.environ.update(dict.fromkeys(("NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1"))

import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

import numpy as np

import nullsift
from nullsift.api.checking import universe_of
from nullsift.decision.pipeline import validate
from nullsift.report.answers import next_step
from nullsift.report.notices import notices
from nullsift.validation.looks import Looks
from nullsift.validation.simulation import passes

DAYS, REPLICATIONS = 1260, 999
# Each gives the trials' true t over five years, and their correlation.
SEARCHES = {
    "one strategy, t from 0 to 3": lambda random: (random.uniform(0, 3, 1), 0),
    "one of 100, t from 2 to 5": lambda random: (random.uniform(2, 5) * np.eye(100)[0], 0),
    "the same among costly losers": lambda random: (
        np.r_[random.uniform(2, 5), [0] * 49, random.uniform(-8, 0, 50)],
        0,
    ),
    "ten of 100, t from 1 to 3": lambda random: (random.uniform(1, 3) * (np.arange(100) < 10), 0),
    "a plateau, t from 1 to 4": lambda random: (random.uniform(1, 4) * np.exp(-(np.linspace(-2, 2, 100) ** 2)), 0.8),
    "100 with no edge": lambda _: (np.zeros(100), 0),
}
NOISE = ((1, 0), (5, 0), (100, 0), (100, 0.8))


def returns(random, periods, t, correlation):
    shared, own = random.standard_normal((periods, 1)), random.standard_normal((periods, len(t)))
    return 0.01 * (np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * own + t / np.sqrt(DAYS))


def gathering(name, stored, runs):
    """How often the advice to wait led to support. A `stored` study pays for its second look."""
    outcomes = []
    for seed in range(runs):
        random = np.random.default_rng([1, seed])
        truth = SEARCHES[name](random)
        first = returns(random, DAYS, *truth)
        universe = universe_of(first, "zero", replications=REPLICATIONS, seed=seed)
        universe.study = "stored" if stored else None
        found = validate(universe)
        if next_step(found).short.startswith("Gather about"):
            power = found.diagnostics.power
            wait = power.more_periods_in_study_if_shrunken if stored else power.more_periods_if_shrunken
            more = returns(random, wait, *truth)
            later = universe_of(np.vstack([first, more]), "zero", replications=REPLICATIONS, seed=seed)
            later.looks = Looks.after([DAYS] * stored, DAYS + len(more))
            outcomes.append(len(passes(later).supported))
    return f"{sum(outcomes)} of {len(outcomes)}"


def noticed(count, correlation, runs):
    """The commonest notice on plain noise, and its share of the runs."""
    titles = Counter({"none": 0})
    for seed in range(runs):
        noise = returns(np.random.default_rng([2, seed]), DAYS, np.zeros(count), correlation)
        titles.update(each.title for each in notices(nullsift.check(noise, "zero", replications=399, seed=seed)))
    ((title, times),) = titles.most_common(1)
    return f"{times / runs:.3f} ({title})"


def looking(count, runs):
    """The shares of worthless studies ever supported, and ever confirming, in monthly looks from year one to five."""
    ever, lengths = np.zeros(2), range(252, DAYS + 1, 21)
    for seed in range(runs):
        noise, seen = returns(np.random.default_rng([3, seed]), DAYS, np.zeros(count), 0), np.zeros(2, bool)
        for periods in lengths:
            # Nothing with a lower textbook t can pass, and skipping it saves most of the time.
            if (noise[:periods].mean(axis=0) / noise[:periods].std(axis=0)).max() * np.sqrt(periods) > 1.3 + np.log10(
                count
            ):
                universe = universe_of(noise[:periods], "zero", replications=REPLICATIONS, seed=seed)
                universe.looks = Looks.after(lengths, periods)
                found = passes(universe)
                seen |= [len(found.supported) > 0, len(found.confirmed) > 0]
        ever += seen
    return " / ".join(f"{share:.3f}" for share in ever / runs)


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 400
    with ProcessPoolExecutor(os.cpu_count()) as pool:
        jobs = {
            f"Supported after gathering, {name}{', stored' * stored}": pool.submit(gathering, name, stored, runs)
            for name in SEARCHES
            for stored in (False, True)
        }
        jobs |= {f"Commonest notice, {n} at correlation {c}": pool.submit(noticed, n, c, runs) for n, c in NOISE}
        jobs |= {
            f"Ever supported / confirmed, {n} looked at monthly": pool.submit(looking, n, 5 * runs) for n in (1, 10)
        }
        for name, job in jobs.items():
            print(f"{name}: {job.result()}", flush=True)
