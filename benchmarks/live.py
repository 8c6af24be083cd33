"""Error rates, delays and speed of the nightly evidence: `python -m benchmarks.live [SIMULATIONS [WORLD...]]`."""

import os

os.environ.update(dict.fromkeys(("NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1"))

import sys
import time

import numpy as np

from benchmarks import worlds
from benchmarks.searches.parts import sold_puts
from nullsift.stats.evidence import e_values

LOOKS = 2520
HISTORIES = (1260, 252, 120)
BAR = 20
SEARCH = 200
# In these worlds the strategies of one draw share their luck, so each draw gives only a few.
SHARED_LUCK = {"student_correlated": 10, "correlated": 2, "moving_averages": 10, "mixed": 70}


def windfalls(random, periods, count):
    """The crash world upside down: the hard case for `decayed`."""
    x, long_run = worlds.crashes(random, periods, count)
    return -x, long_run


WORLDS = {name: world for name, world in worlds.WORLDS.items() if name != "deep_losers"} | {"windfalls": windfalls}


def draw(name, random, periods, count):
    each = SHARED_LUCK.get(name, count)
    parts = [WORLDS[name](random, periods, each) for _ in range(-(-count // each))]
    x = np.concatenate([x.T for x, _ in parts])[:count].T
    return x, np.concatenate([long_run for _, long_run in parts])[:count]


def winners(name, random, periods, count):
    """Histories with the best t of SEARCH. A hundred searches are run, and their winners used in turn."""
    best = []
    for _ in range(100):
        x, _ = WORLDS[name](random, periods, SEARCH)
        t = np.nansum(x, axis=0) / np.sqrt(np.nansum(x**2, axis=0) + 1e-12)
        best.append(x[:, t.argmax()])
    return np.array(best)[np.arange(count) % len(best)].T


def false_alarms(live, history, long_run):
    """The shares ever proven with no edge, and ever decayed with a true and claimed information ratio of 1.5."""
    claim = 1.5 / np.sqrt(252) * long_run
    # The edge is earned only when active.
    edge = claim / (live != 0).mean(axis=0)
    proof = e_values(live, history)
    decay = e_values(live + edge * (live != 0), history + edge * (history != 0), below=claim)
    return [(e.max(axis=0) >= BAR).mean() for e in (proof, decay)]


def error_rates(names, count):
    cases = [f"{case}{periods}" for case in ("", "winner ", "wilder ") for periods in HISTORIES]
    print("| world |", " | ".join(cases), "|\n|" + " --- |" * (len(cases) + 1))
    for name in names:
        random = np.random.default_rng(list(name.encode()))
        live, long_run = draw(name, random, LOOKS, count)
        plain = [draw(name, random, periods, count)[0] for periods in HISTORIES]
        selected = [winners(name, random, periods, count) for periods in HISTORIES]
        cells = [false_alarms(live, history, long_run) for history in plain + selected]
        cells += [false_alarms(2 * live, history, long_run) for history in selected]
        print(f"| {name} |", " | ".join(f"{100 * p:.1f} / {100 * d:.1f}" for p, d in cells), "|", flush=True)


def short_puts(count):
    """Fairly priced monthly puts, with five years of history and ten live."""
    x = sold_puts(np.random.default_rng(0), (180, count))
    proven = e_values(x[60:], x[:60], periods_per_year=12).max(axis=0) >= BAR
    edge = 1.5 / np.sqrt(12) * x.std()
    decayed = e_values(x[60:] + edge, x[:60] + edge, below=edge, periods_per_year=12).max(axis=0) >= BAR
    print(f"\nShort puts are falsely proven {proven.mean():.1%} of the time, and decayed {decayed.mean():.1%}.")


def delays(count):
    print("\n| claimed | true | status |", " | ".join(map(str, HISTORIES)), "|\n|" + " --- |" * 6)
    random, daily = np.random.default_rng(0), 1 / np.sqrt(252)
    noise, history = (worlds.gaussian(random, periods, count)[0] for periods in (LOOKS, max(HISTORIES)))
    for claim, true in ((1.5, 0), (1.5, -1.5), (1.5, -6), (None, 1), (None, 1.5), (None, 3)):
        cells = []
        for periods in HISTORIES:
            reached = e_values(noise + true * daily, history[:periods], below=claim and claim * daily) >= BAR
            first = np.where(reached.any(axis=0), reached.argmax(axis=0) + 1, np.inf)
            low, median, high = np.quantile(first, (0.25, 0.5, 0.75), method="lower")
            cells.append(f"{median:.0f} ({low:.0f} to {high:.0f})")
        print(f"| {claim or 'any'} | {true} | {'decayed' if claim else 'proven'} |", " | ".join(cells), "|")


def collapses(count):
    """Five live years at a ratio of 1.5, after five of history, and then a change."""
    print("\n| claimed | then | periods a year | years until decayed | with a crash of 40 deviations at the change |")
    print("|" + " --- |" * 5)
    for claim, then, yearly in ((1.5, -1.5, 252), (1, -1.5, 252), (1.5, 0, 252), (1.5, -1.5, 12)):
        unit, change = 1 / np.sqrt(yearly), 5 * yearly
        history, live = np.split(
            worlds.gaussian(np.random.default_rng(0), 20 * yearly, count)[0] + 1.5 * unit, [change]
        )
        live[change:] += (then - 1.5) * unit
        cells = []
        for crash in (0, -40):
            live[change] += crash
            reached = e_values(live, history, below=claim * unit, periods_per_year=yearly) >= BAR
            first = np.where(reached.any(axis=0), reached.argmax(axis=0) + 1, np.inf) - change
            low, median, high = np.quantile(first[first > 0] / yearly, (0.25, 0.5, 0.75), method="lower")
            cells.append(f"{median:.2f} ({low:.2f} to {high:.2f})")
        print(f"| {claim} | {then} | {yearly} |", " | ".join(cells), "|")


def speed():
    x = np.random.default_rng(0).standard_normal((1260 + LOOKS, 1000))
    started = time.process_time()
    for claim in (None, 0):
        e_values(x[1260:], x[:1260], below=claim)
    print(f"\nBoth e-values of 1,000 strategies × {LOOKS} periods: {time.process_time() - started:.2f} CPU s")


if __name__ == "__main__":
    simulations = int(sys.argv[1]) if len(sys.argv) > 1 else 2000
    error_rates(sys.argv[2:] or WORLDS, simulations)
    short_puts(simulations)
    delays(simulations)
    collapses(simulations)
    speed()
