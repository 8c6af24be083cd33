import json
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

from benchmarks.declared_trials import supported
from nullsift import InputError, Study
from nullsift.store.universe import load_universe


def test_a_loop_is_one_sweep_with_its_failures(frame):
    returns, market, study = frame(count=4), frame(count=1, seed=1), Study("one")

    def search():
        with study.recorder(market, note="grid") as log:
            for j in range(4):
                log.record(f"rule{j}", returns.select("date", f"s{j}"), window=j)
            log.record("rule0", returns.select("date", "s3"))
            log.fail("slow", "timed out")
            assert study.workspace.database.exists() == written
            with log.trial("broken", window=9):
                raise ZeroDivisionError

    for written in (False, True):  # noqa: B007
        with pytest.raises(ZeroDivisionError):
            search()
    universe = load_universe(study.workspace, "one")
    assert (universe.names[-1], universe.trials, universe.parameters["rule2"]) == ("rule0 (2)", 7, {"window": 2})
    np.testing.assert_array_equal(universe.excess(slice(0, 4)).T, returns.drop("date").to_numpy() - market[:, 1:])
    [sweep] = study.status()["sweep_list"]
    assert (sweep["new"], sweep["failed"], sweep["note"]) == (5, 2, "grid")


def test_failures_count_even_before_any_returns(frame):
    study = Study("one")
    with study.recorder("zero") as log, pytest.raises(InputError):
        log.record("blown", frame(count=1)[:5])
    with pytest.raises(InputError, match="nothing to test"):
        study.validate()
    assert study.add(frame(count=2)).trials == 3


@pytest.mark.parametrize(("example", "trials"), [("grid_search", 24), ("optuna_search", 40)])
def test_the_examples_count_every_trial(example, trials, on_prefect, monkeypatch):
    folder = Path(__file__).parents[2] / "examples"
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setattr(sys, "argv", [example])
    result = runpy.run_path(str(folder / f"{example}.py"), run_name="__main__")["result"]
    saved = json.loads((result.report.parent / "result.json").read_text())
    assert (saved["trials"], saved["verdict"]) == (trials, "not_supported")
    assert saved["strategies"] < trials


def test_declaring_the_rest_keeps_the_best_of_noise_unsupported(tmp_path):
    outcomes = np.array([supported("gaussian", seed, tmp_path, periods=250, replications=200) for seed in range(12)])
    declared, hidden = outcomes.sum(axis=0)
    assert declared <= 1
    assert hidden >= 3


def test_failures_under_one_name_each_count_and_a_rerun_adds_none():
    study = Study("one")
    for _ in range(2):
        with study.recorder("zero") as log:
            for k in range(5):
                log.fail("pruned")
                if k == 2:
                    log.flush()
        assert study.status()["trials"] == 5
