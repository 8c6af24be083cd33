"""Whole runs beside `stats.spa` on the same returns: `python -m benchmarks.speed.runs [PERIODS STRATEGIES WORLD]`.

Each flow's time is less that of a flow on 200 strategies, in the same process.
"""

import os
import shutil
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

import nullsift
from benchmarks.speed.timing import dated, heading, row
from nullsift import stats

PER_FILE, SWEEP = 10_000, 200


def returns(periods, count, seed, world):
    """Noise, or variants of eight rules whose histories start at any time. One in a sweep has an edge."""
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((count, periods), np.float32) * 0.01
    if world == "families":
        rules = np.random.default_rng(1 << 30).standard_t(5, (8, periods)) * 0.01
        x = 0.4 * x + rules[rng.integers(8, size=count)].astype(np.float32)
        x[np.arange(periods) < rng.integers(periods // 4, size=(count, 1))] = np.nan
    x[0] += 0.065 / periods**0.5
    return x.T


def timed(job):
    """Wall seconds, the CPU seconds of this process, and those of its children."""

    def used():
        own = psutil.Process().cpu_times()
        children = [each.cpu_times() for each in psutil.Process().children(recursive=True)]
        theirs = own.children_user + own.children_system + sum(each.user + each.system for each in children)
        return np.array([time.perf_counter(), own.user + own.system, theirs])

    before = used()
    job()
    return used() - before


def measure(periods, count, world):
    def sweep(number, size):
        dated(returns(periods, size, number, world), f"p{number}_").write_parquet(file := Path(f"{number}.parquet"))
        return file

    def fresh(study, **options):
        shutil.rmtree(study.workspace.cache, ignore_errors=True)
        return timed(lambda: study.validate(**options))

    sizes = [min(PER_FILE, count - start) for start in range(0, count, PER_FILE)]
    files, small, large = [*map(sweep, range(len(sizes)), sizes)], nullsift.Study("small"), nullsift.Study("large")
    small.add(sweep(1000, SWEEP), "zero")
    floor = min(fresh(small)[0] for _ in range(3))
    small_on_dask = fresh(small, dask="local")
    x = np.hstack([returns(periods, size, number, world) for number, size in enumerate(sizes)]).astype(np.float64)
    stats.spa(x[:, :SWEEP])
    spa = timed(lambda: stats.spa(x))[0]  # noqa: F821  (it is deleted later)
    del x

    heading(f"{periods:,} × {count:,}, {world}", "job", "seconds", "beside", "ratio")
    row("`stats.spa`", spa, "", "")
    row("`add`", added := timed(lambda: large.add(files, "zero"))[0], "`stats.spa`", added / spa)
    on_dask = fresh(large, dask="local") - small_on_dask
    row("a fresh validation", whole := fresh(large)[0] - floor, "`stats.spa`", whole / spa)
    row("the same on two Dask workers", on_dask[0], "on threads", on_dask[0] / whole)
    row("its CPU time in the submitting process", on_dask[1], "in all", on_dask[1] / on_dask[1:].sum())
    row("unchanged", again := timed(large.validate)[0] - floor, "fresh", again / whole)
    for number in (1001, 1002):
        large.add(sweep(number, SWEEP))
        row(f"after a sweep of {SWEEP}", more := timed(large.validate)[0] - floor, "fresh", more / whole)
    row("a flow on 200 strategies", floor, "", "")


if __name__ == "__main__":
    periods, count, world = sys.argv[1:] or (2520, 60_000, "noise")
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["NULLSIFT_WORKSPACE"] = "workspace"
        measure(int(periods), int(count), world)
