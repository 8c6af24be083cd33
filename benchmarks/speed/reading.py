"""Reading CSV files into checked returns, beside Polars' bare reader: python -m benchmarks.speed.reading"""

import statistics
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import nullsift

COMMAS = {"separator": ";", "decimal_comma": True}
ROUNDS = 9


def wide(periods, strategies):
    values = np.random.default_rng(0).normal(0, 0.01, (periods, strategies)).round(6)
    dates = pl.Series("date", np.busday_offset("2010-01-04", np.arange(periods)))
    return pl.DataFrame(values, [f"rule_{number}" for number in range(strategies)]).insert_column(0, dates)


def long(periods, strategies):
    return wide(periods, strategies).unpivot(index="date", variable_name="strategy", value_name="return")


def ragged(periods, strategies):
    row = pl.int_range(pl.len())
    return long(periods, strategies).filter(row % periods > row // periods % (periods // 5))


FILES = {
    "wide, 2,520 × 10,000": (partial(wide, 2520, 10_000), {}),
    "the same, with decimal commas": (partial(wide, 2520, 10_000), COMMAS),
    "wide, 2,520 × 200, with decimal commas": (partial(wide, 2520, 200), COMMAS),
    "long, 2,520 × 2,000": (partial(long, 2520, 2000), {}),
    "the same, with decimal commas ": (partial(long, 2520, 2000), COMMAS),
    "the same, in order of date": (lambda: long(2520, 2000).sort("date", maintain_order=True), {}),
    "the same, with ragged starts": (partial(ragged, 2520, 2000), {}),
    "long, 2,520 × 200": (partial(long, 2520, 200), {}),
    "long, 120 × 30,000": (partial(long, 120, 30_000), {}),
}


def medians(*jobs):
    """Each job is timed after a run of its own, and they take turns, so that neither has the quieter machine."""
    times = [[] for _ in jobs]
    for _ in range(ROUNDS):
        for job, own in zip(jobs, times, strict=True):
            job()
            start = time.perf_counter()
            job()
            own.append(time.perf_counter() - start)
    return map(statistics.median, times)


if __name__ == "__main__":
    print("| file | `read_returns`, s | Polars, s | times as long |\n| --- | --- | --- | --- |")
    with TemporaryDirectory() as folder:
        for name, (table, spelling) in FILES.items():
            table().write_csv(path := Path(folder, "sweep.csv"), **spelling)
            ours, bare = medians(partial(nullsift.read_returns, path), partial(pl.read_csv, path, **spelling))
            print(f"| {name.strip()} | {ours:.3f} | {bare:.3f} | {ours / bare:.1f} |", flush=True)
