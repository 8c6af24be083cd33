"""Whole commands with default settings, on all cores."""

import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import holdout

import nullsift
from benchmarks.speed.timing import NULLSIFT, ONE_THREAD, dated, heading, noise, process, race, row, seconds

ARCH = "import numpy as np; from arch.bootstrap import SPA; SPA(np.zeros(1188), np.random.randn(1188, 212)).compute()"
SPA = (
    "import timeit, numpy as np; from nullsift import stats; x = np.random.randn(2520, 4000);"
    "print(min(timeit.repeat(lambda: stats.spa(x, 15), number=1, repeat=4)))"
)
EMPTY_FLOW = """
from nullsift.runtime import processes, server
from nullsift.store.workspace import Workspace
server.head_start(home := Workspace.at("small"))
with processes.importing():
    from prefect import flow
with server.prefect_server(home):
    flow(lambda: None, name="empty")()
"""


def command(*line, repeats=1):
    return seconds(partial(subprocess.run, list(map(str, line)), capture_output=True, check=True), repeats)


def predictors():
    """The 212 published predictors where NULLSIFT_REAL_DATA has them, else noise of that size."""
    if folder := os.environ.get("NULLSIFT_REAL_DATA"):
        return Path(folder, "PredictorLSretWide.csv"), "--units", "percent"
    dated(noise(1188, 212)).write_csv("predictors.csv")
    return ("predictors.csv",)


def against_peers(x):
    heading("Whole runs", "job", "nullsift, s", "beside", "that, s", "ratio")
    imports = command(sys.executable, "-c", "import numpy, polars", repeats=7)
    race("`--help`", command(*NULLSIFT, "--help", repeats=7), "importing NumPy and Polars", imports)
    check = command(*NULLSIFT, "check", *predictors(), "--benchmark", "zero", repeats=3)
    race(
        "`check`, 1,188 × 212, with its report",
        check,
        "importing arch and its default SPA",
        command(sys.executable, "-c", ARCH, repeats=2),
    )
    peer = seconds(lambda: holdout.superior_predictive_ability(x, n_bootstrap=1000, seed=0), 1)
    for job in ("`validate`, 2,520 × 10,000, a workspace's first", "the same, later, without its cache"):
        race(job, command(*NULLSIFT, "validate", "--study", "wide"), "one holdout-backtest SPA, B = 1,000", peer)
        shutil.rmtree("workspace/cache")
    dated(noise(2520, 200)).write_parquet("small.parquet")
    add = *NULLSIFT, "add", "small.parquet", "--benchmark", "zero", "--workspace", "small", "--study"
    times = [(command(*add, f"small{k}"), command(sys.executable, "-c", EMPTY_FLOW)) for k in range(5)]
    added, empty = map(min, zip(*times, strict=True))
    race("`add`, 2,520 × 200, with its validation", added, "an empty flow on the same server", empty)
    one, every = (float(subprocess.check_output([sys.executable, "-c", SPA], env=env)) for env in (ONE_THREAD, None))
    race("`stats.spa`, 2,520 × 4,000, all cores", every, "one thread", one)


def other_commands(added):
    heading("Other commands", "job", "seconds", "peak GiB")
    row("`add --no-validate`, 2,520 × 10,000 Parquet", *added)
    row("`check` on the same", *process(*NULLSIFT, "check", "sweep.parquet", "--benchmark", "zero"))
    row("`validate --dask local` on the same", *process(*NULLSIFT, "validate", "--study", "wide", "--dask", "local"))
    cold = os.environ | {"NUMBA_CACHE_DIR": "kernels"}
    row(
        "a first `check`, which compiles",
        *process(*NULLSIFT, "check", "small.parquet", "--benchmark", "zero", env=cold),
    )
    row("`calibrate` on the same", *process(*NULLSIFT, "calibrate", "--study", "wide"))
    row("`status`", *process(*NULLSIFT, "status"))
    returns = dated(noise(1260 + 756, 1000))
    study = nullsift.Study("live")
    study.add(returns[:1260], "zero")
    study.promote(*returns.columns[1:], claim=1)
    study.feed(returns[1260:-1])
    returns[-1].write_csv("today.csv")
    row("`feed`, a row of 1,000 strategies", *process(*NULLSIFT, "feed", "today.csv", "--study", "live"))
    row("`nightly`, 1,000 strategies live for 756 days", *process(*NULLSIFT, "nightly"))


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["NULLSIFT_WORKSPACE"] = "workspace"
        x = noise(2520, 10_000)
        dated(x).write_parquet("sweep.parquet")
        added = process(*NULLSIFT, "add", "sweep.parquet", "--study", "wide", "--benchmark", "zero", "--no-validate")
        against_peers(x)
        other_commands(added)
