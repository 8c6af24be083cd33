"""A night that meets trouble, and knowing that nights still run."""

import subprocess
import sys

import pytest
from prefect import flow, get_client, states

import nullsift
from nullsift import Study
from nullsift.live import sources
from nullsift.runtime.recovery import close
from nullsift.store import opening

pytestmark = pytest.mark.usefixtures("on_prefect")


@pytest.fixture
def study(frame):
    made = Study("momentum")
    made.add(frame(320, 2)[:300], "zero", replications=200)
    made.promote("s0", claim=1)
    return made


def test_a_night_is_tried_again_when_another_program_held_the_store(study, home, monkeypatch):
    monkeypatch.setattr(opening, "SECONDS_FOR_OTHER_PROGRAMS", 0.1)
    hold = "import duckdb, sys; held = duckdb.connect(sys.argv[1]); print(flush=True); sys.stdin.read()"
    listing, tries = sources.studies, []
    with subprocess.Popen([sys.executable, "-c", hold, home.database], stdin=-1, stdout=-1) as holder:
        holder.stdout.readline()

        def let_go_before_the_second(workspace):
            tries.append(workspace)
            if tries[1:]:
                holder.stdin.close()
                holder.wait()
            return listing(workspace)

        monkeypatch.setattr(sources, "studies", let_go_before_the_second)
        assert (nullsift.nightly().night, len(tries)) == (1, 2)
    assert not list(home.alerts.glob("*.waiting"))


def test_the_last_night_shows_and_the_monitor_hears_of_it(study, home, cli, webhook, monkeypatch):
    monkeypatch.setenv("NULLSIFT_HEARTBEAT", webhook.url + "/ping")
    assert "No night has run yet." in cli("status").stdout
    nullsift.nightly()
    last = study.status()["last_night_at"]
    assert f"The last night ran at {last} UTC." in cli("status").stdout
    assert f"ran at {last[:16]}" in home.index.read_text()
    assert webhook.pinged == [f"/{webhook.secret}/ping"]


def test_an_absolute_source_outlives_its_working_folder(study, frame, tmp_path, monkeypatch):
    (first := tmp_path / "first").mkdir()
    monkeypatch.chdir(first)
    frame(320, 2)[300:310].write_csv(source := tmp_path / "live.csv")
    study.set_source(source)
    monkeypatch.chdir(tmp_path)
    first.rmdir()
    frame(320, 2)[300:].write_csv(source)
    night = nullsift.nightly()
    assert (night.problems, night.live[0].periods) == ([], 20)


def test_a_killed_runs_tasks_are_all_closed_however_many(home):
    with get_client(sync_client=True) as client:
        run = client.create_flow_run(flow(lambda: None, name="many"), state=states.Running())
        for k in range(201):
            made = {"flow_run_id": str(run.id), "task_key": "step", "dynamic_key": str(k), "state": {"type": "RUNNING"}}
            client.request("POST", "/task_runs/", json=made)
        close(home, client, run.id, states.Crashed())
        crashed = {
            "flow_runs": {"id": {"any_": [str(run.id)]}},
            "task_runs": {"state": {"type": {"any_": ["CRASHED"]}}},
        }
        assert client.request("POST", "/task_runs/count", json=crashed).json() == 201
