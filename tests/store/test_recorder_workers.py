"""Once `record` has returned, the trial counts: from any thread or process, and whatever then befalls it."""

import multiprocessing
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import optuna
import polars as pl
import pytest

import nullsift
from nullsift import InputError, Study
from nullsift.store.universe import load_universe

DATES = np.busday_offset("2020-01-01", np.arange(300))


def noise(seed):
    return pl.DataFrame({"date": DATES, "rule": np.random.default_rng(seed).normal(0, 0.01, 300)})


def by_joblib(call, arguments):
    from joblib import Parallel, delayed

    Parallel(2)(delayed(call)(*each) for each in arguments)


def by_multiprocessing(call, arguments):
    with multiprocessing.get_context("spawn").Pool(2) as pool:
        pool.starmap(call, arguments)


def by_dask(call, arguments):
    from distributed import Client

    with Client(n_workers=2, threads_per_worker=2, host="127.0.0.1", dashboard_address=None) as client:
        client.gather([client.submit(call, *each, pure=False) for each in arguments])


@pytest.mark.parametrize("spread", [by_joblib, by_multiprocessing, by_dask])
def test_workers_trials_count_against_the_winner(spread, on_prefect):
    study, trials = Study("one"), [(f"rule{k}", noise(k)) for k in range(300)]
    with study.recorder("zero", replications=200) as log:
        spread(log.record, trials)
        log.record(*max(trials, key=lambda each: each[1]["rule"].mean()))
    result = study.validate()
    assert (result.trials, len(result.strategies), result.verdict) == (300, 300, "not_supported")


def test_threads_share_a_recorder_across_flushes():
    study = Study("one")

    def record(k):
        log.record(f"rule{k}", noise(k), k=k)
        if k % 400 == 0:
            log.flush()

    with study.recorder("zero") as log, ThreadPoolExecutor(8) as threads:
        list(threads.map(record, range(2500)))
    universe = load_universe(study.workspace, "one")
    assert (universe.trials, sorted(universe.names)) == (2500, sorted(f"rule{k}" for k in range(2500)))
    row = universe.names.index("rule1234")
    np.testing.assert_array_equal(universe.load(slice(row, row + 1))[0], noise(1234)["rule"])


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_killed_search_keeps_every_trial(number, tmp_path):
    script = f"""
import os, nullsift
returns = nullsift.synthetic_returns()[:300]
with nullsift.Study("one").recorder(returns["date", "synthetic_market"], note="grid") as log:
    for k in range(200):
        log.record(f"rule{{k}}", returns["date", f"synthetic_noise_{{k:03}}"])
    log.fail("slow")
    os.kill(os.getpid(), {number})
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == -number
    assert [(each["strategies"], each["trials"]) for each in nullsift.status()] == [(200, 201)]
    market = nullsift.synthetic_returns()["synthetic_market"][:300]
    np.testing.assert_array_equal(load_universe(Study("one").workspace, "one").benchmarks[0], market)
    assert Study("one").status()["sweep_list"][0]["note"] == "grid"


def test_abandoned_trials_that_cannot_be_stored_still_count():
    study = Study("one")
    log = study.recorder(noise(99))
    log.record("fits", noise(0))
    log.record("later", noise(1).with_columns(pl.col("date").dt.offset_by("364d")))
    with pytest.raises(InputError):
        log.flush()
    assert (study.status()["strategies"], study.status()["trials"]) == (1, 2)


@pytest.mark.parametrize("way", ["column", "series", "block"])
def test_turnover_is_kept(way):
    study, turnover = Study("one"), noise(1).with_columns(pl.col("rule").abs())
    with study.recorder("zero") as log:
        log.record("none", noise(2))
        if way == "column":
            log.record("traded", noise(0).with_columns(turnover=turnover["rule"]))
        elif way == "series":
            log.record("traded", noise(0), turnover=turnover)
        else:
            with log.trial("traded") as trial:
                trial.returns, trial.turnover = noise(0), turnover
    universe = load_universe(study.workspace, "one")
    assert universe.turnover([0]) is None
    np.testing.assert_array_equal(universe.turnover([1])[0], turnover["rule"])


def test_optuna_in_parallel_counts_finished_pruned_and_failed_trials(tmp_path):
    def objective(trial):
        trial.suggest_float("x", 0, 1)
        if trial.number % 4 < 2:
            raise (optuna.TrialPruned, ValueError)[trial.number % 4]
        trial.set_user_attr("returns", noise(trial.number).cast({"date": str}).to_dict(as_series=False))
        return 0

    study, search = Study("one"), optuna.create_study(storage=f"sqlite:///{tmp_path}/optuna.db")
    with study.recorder("zero") as log:
        search.optimize(objective, n_trials=20, n_jobs=3, catch=ValueError, callbacks=[log.optuna_callback])
    universe = load_universe(study.workspace, "one")
    assert (len(universe.names), universe.trials) == (10, 20)
    assert universe.parameters["trial_2"] == search.trials[2].params
