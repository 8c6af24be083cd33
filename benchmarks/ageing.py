"""How a workspace ages, and what recording costs: `python -m benchmarks.ageing`. It takes about six minutes."""

import logging
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

import nullsift

RANDOM, PERIODS, STEPS_TIMED = np.random.default_rng(0), 1260, 20
DATES = np.busday_offset("2010-01-01", np.arange(3000))
MARKET = pl.DataFrame({"date": DATES, "market": RANDOM.normal(0, 0.01, len(DATES))})


def sweep(periods, count, prefix="s"):
    names = [f"{prefix}{j}" for j in range(count)]
    return MARKET[:periods].hstack(pl.DataFrame(RANDOM.normal(0, 0.01, (periods, count)), names))


def timed(call, *arguments, **options):
    start = time.perf_counter()
    call(*arguments, **options)
    return time.perf_counter() - start


def show(what, study, returns, seconds):
    """The first step also loads libraries, so it is left out."""
    first, last = np.median(seconds[1 : 1 + STEPS_TIMED]), np.median(seconds[-STEPS_TIMED:])
    store, root = study.workspace.database.stat().st_size, study.workspace.root
    reports = sum(file.stat().st_size for file in root.glob("nightly/**/*.*"))
    sizes = " | ".join(f"{size / 2**20:.1f}" for size in (8 * returns, store, reports))
    print(f"| {what} | {sizes} | {first:.3f} | {last:.3f} | {last / first:.2f} |", flush=True)


def sweeps(study, growth):
    lengths = PERIODS + growth * np.arange(300)
    seconds = [timed(study.add, sweep(periods, 5, f"k{k}_"), "market") for k, periods in enumerate(lengths)]
    show("300 sweeps of 5" + ", each a day longer" * growth, study, 5 * lengths.sum(), seconds)


def nights(study):
    whole = sweep(PERIODS + 250, 10)
    study.add(whole[:PERIODS], "market")
    study.promote(*whole.columns[2:], claim=1)
    seconds = [
        timed(study.feed, whole[day]) + timed(nullsift.nightly, study.workspace.root, as_of=whole["date"][day])
        for day in range(PERIODS, len(whole))
    ]
    show("250 nights of 10", study, 10 * len(whole), seconds)


def recording(study, trials=2000):
    whole, log = sweep(2520, trials), study.recorder(MARKET)
    series = [whole["date", f"s{j}"] for j in range(trials)]
    recorded = sum(timed(log.record, f"s{j}", each, window=j) for j, each in enumerate(series))
    print(f"record: {1000 * recorded / trials:.2f} ms a trial, and {1000 * timed(log.flush) / trials:.2f} to store it")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder:
        studies = (nullsift.Study("one", Path(folder) / str(k)) for k in range(4))
        recording(next(studies))
        print("| steps | returns, MiB | store, MiB | reports, MiB | first, s | last, s | ratio |")
        sweeps(next(studies), 0)
        sweeps(next(studies), 1)
        nights(next(studies))
