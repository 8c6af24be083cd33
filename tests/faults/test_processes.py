"""A few of the trials of benchmarks/faults.py, on the shared server."""

import signal

import pytest

from benchmarks import faults


@pytest.fixture
def trial(tmp_path, server):
    made = faults.Trial(tmp_path, server, strategies=100, replications=5000)
    yield made
    assert made.faults == []


@pytest.mark.parametrize(("name", "aim"), [("add", "commit"), ("feed", "store")])
def test_a_killed_write_is_wholly_there_or_absent(trial, name, aim):
    trial.land(trial.kill_writer, name, aim)
    assert trial.counts[f"kills of {name}"] == 1


@pytest.mark.parametrize(
    ("arguments", "aim", "number"),
    [(faults.VALIDATE, "chunk", signal.SIGKILL), (faults.NIGHTLY, "report", signal.SIGINT)],
)
def test_a_stopped_flow_leaves_nothing_behind_and_the_rerun_agrees(trial, arguments, aim, number):
    trial.land(trial.stop_flow, arguments, aim, number)
    assert trial.faults == []


def test_eight_writers_beside_a_validation_and_a_night(trial):
    trial.crowd()
    assert trial.counts["concurrent writers that succeeded"] == 8
