"""What an audit costs beside its search, on one core and on two: python -m benchmarks.audits.timing"""

import json
import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import nullsift
from benchmarks.audits import markets

SECONDS = 0.1
# The trials that the search returns, the assets, the days, and the autocorrelation.
SHAPES = {
    "20 trials, 3 years": (20, 1, 756, 0.25),
    "the same, with no edge": (20, 1, 756, 0.0),
    "200 trials, 10 years": (200, 1, 2520, 0.25),
    "20 trials on 100 assets": (20, 100, 756, 0.25),
}


def search(prices, trials, log):
    """Momentum, padded with arithmetic to a tenth of a second of processor time."""
    began, started, level = time.perf_counter(), time.thread_time(), np.log(prices.to_numpy())
    returns = np.expm1(np.diff(level, axis=0))
    sides = (np.sign(level - np.vstack([level[:back], level[:-back]]))[:-1] for back in range(1, trials + 1))
    found = pd.DataFrame({f"mom_{k}": (side * returns).mean(axis=1) for k, side in enumerate(sides)}, prices.index[1:])
    while time.thread_time() - started < SECONDS:
        sum(range(20_000))
    with log.open("a") as file:
        print(time.perf_counter() - began, file=file)
    return found


def measured(shape, in_study):
    """An audit's seconds, those inside the search, and its calls, once a first has started any server."""
    trials, assets, days, autocorrelation = SHAPES[shape]
    with TemporaryDirectory() as folder:
        for seed, replays in ((1, 19), (0, 199)):
            prices = markets.closes(seed, assets=assets, days=days, autocorrelation=autocorrelation)
            audit = nullsift.Study(f"timed-{seed}", folder).audit if in_study else nullsift.audit
            log, started = Path(folder, f"calls-{seed}"), time.perf_counter()
            found = audit(partial(search, trials=trials, log=log), prices, "zero", replays=replays)
        seconds, calls = time.perf_counter() - started, np.loadtxt(log)
    return seconds, calls.sum(), len(calls), found.replays


def on_cores(count, shape, in_study):
    line = ["taskset", "-c", ",".join(map(str, sorted(os.sched_getaffinity(0))[:count])), sys.executable, "-m"]
    done = subprocess.run([*line, __spec__.name, json.dumps([shape, in_study])], stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout.splitlines()[-1])


if __name__ == "__main__":
    if sys.argv[1:]:
        print(json.dumps(measured(*json.loads(sys.argv[1]))))
        sys.exit()
    print("| audit | replays | calls | one core, s | own cost | two cores, s | speed-up |\n" + "| --- " * 7 + "|")
    for shape, in_study in [*((shape, False) for shape in SHAPES), (next(iter(SHAPES)), True)]:
        (one, inside, calls, replays), (two, *_) = (on_cores(count, shape, in_study) for count in (1, 2))
        figures = f"{replays} | {calls} | {one:.1f} | {one / inside - 1:.1%} | {two:.1f} | {one / two:.2f}"
        print(f"| {shape}{', in a study' * in_study} | {figures} |", flush=True)
