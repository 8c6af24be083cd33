import socket
import subprocess
import sys

import psutil
import pytest
from prefect import states
from prefect.client.orchestration import get_client
from prefect.client.schemas.actions import WorkPoolCreate
from prefect.client.schemas.filters import FlowRunFilter
from prefect.flows import load_flow_from_entrypoint
from prefect.settings import PREFECT_API_AUTH_STRING, PREFECT_API_URL, temporary_settings

from nullsift import Study
from nullsift.flows.validate import validate_study
from nullsift.runtime.recovery import claimed, tidy


@pytest.fixture
def client(on_prefect):
    with get_client(sync_client=True) as connected:
        yield connected


def test_only_a_run_that_nobody_holds_is_marked_crashed(home, client, webhook):
    dead, living = (
        client.create_flow_run(validate_study, parameters={"study": "one"}, state=states.Running()) for _ in "ab"
    )
    with pytest.raises(SystemExit), claimed(home, dead.id):
        raise SystemExit
    with claimed(home, living.id):
        tidy(home, client)
    assert [client.read_flow_run(run.id).state_name for run in (dead, living)] == ["Crashed", "Running"]
    assert [message["subject"] for message in webhook.received] == ["The validation of study 'one' crashed"]
    assert not list(home.claims.iterdir())


def test_a_failed_run_is_announced_once(cli, on_prefect, webhook, frame, tmp_path):
    Study("one").add(frame(count=2), "zero", replications=200)
    (tmp_path / "taken/report.html").mkdir(parents=True)
    for _ in range(2):
        done = cli("validate", "--study", "one", "--out", "taken")
        assert (done.returncode, "Traceback" in done.stderr) == (2, False)
    assert [message["event"] for message in webhook.received] == ["nullsift.run.failed"]
    assert "can't write the report" in webhook.received[0]["body"]


def test_an_unreachable_server_is_named_and_the_sweep_kept(cli, frame, tmp_path, monkeypatch):
    frame().write_csv(tmp_path / "sweep.csv")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{deaf.getsockname()[1]}/api"
        monkeypatch.setenv("PREFECT_API_URL", url := f"http://me:s3cret@{place}")
        with temporary_settings({PREFECT_API_URL: url}):
            done = cli("add", "sweep.csv", "--study", "one", "--benchmark", "zero")
    assert (done.returncode, place in done.stderr, "s3cret" in done.stderr) == (1, True, False)
    assert Study("one").status()["needs_validation"]


def test_task_states_reach_a_second_server(cli, frame, tmp_path, server, until):
    frame().write_csv(tmp_path / "sweep.csv")
    assert (
        "embedded" in cli("add", "sweep.csv", "--study", "moving", "--benchmark", "zero", "--replications", 99).stderr
    )
    with temporary_settings({PREFECT_API_URL: server.url, PREFECT_API_AUTH_STRING: server.secret}):
        assert cli("validate", "--study", "moving").returncode == 0
        with get_client(sync_client=True) as client:
            own = FlowRunFilter(name={"any_": ["validate moving"]})
            assert until(lambda: client.read_task_runs(flow_run_filter=own))


def test_the_deployments_go_on_a_work_pool(cli, client, home):
    client.create_work_pool(WorkPoolCreate(name="desk", type="process"))
    names = cli("deploy", "--work-pool", "desk", "--cron", "30 18 * * 1-5", "--timezone", "Asia/Tokyo").stdout.split()
    deployments = [client.read_deployment_by_name(name) for name in names]
    assert {(each.work_pool_name, each.parameters["workspace"]) for each in deployments} == {("desk", str(home.root))}
    assert [load_flow_from_entrypoint(each.entrypoint).name for each in deployments] == [
        "nullsift-validate",
        "nullsift-nightly",
    ]
    assert [each.schedule.timezone for each in deployments[1].schedules] == ["Asia/Tokyo"]
    missing = cli("deploy", "--work-pool", "absent")
    assert (missing.returncode, "absent" in missing.stderr) == (2, True)


def test_a_server_that_is_loading_ends_with_its_killed_parent(home, until):
    script = (
        "from nullsift.runtime.server import OwnServer, Workspace;"
        "server = OwnServer(Workspace.at()); print(server.process.pid, flush=True); input()"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        server = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    until(lambda: not server.is_running() or server.status() == psutil.STATUS_ZOMBIE)
    assert not home.root.exists()
