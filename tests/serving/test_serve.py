"""Long scenarios on a real `nullsift serve`, since each start takes seconds."""

import json
import sys
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from subprocess import PIPE
from uuid import uuid4

import httpx
import psutil
import pytest
from filelock import FileLock

from nullsift import Study
from nullsift.runtime import address

NIGHTLY, VALIDATE = "re-validate live strategies", "validate momentum"
# A new client takes far longer than a request, and these tests poll.
CLIENT = httpx.Client(timeout=60, limits=httpx.Limits(max_keepalive_connections=0))


class Serve:
    def __init__(self, home, log, until, *options):
        self.log = log
        with log.open("w") as output:
            command = [sys.executable, "-m", "nullsift", "serve", "--port", "0", *options]
            self.process = psutil.Popen(command, stdout=output, stderr=output, cwd=log.parent)
        until(lambda: "Alerts" in log.read_text() or self.process.poll() is not None)
        assert self.process.poll() is None, log.read_text()
        self.api, self.auth = address.find(home).url, tuple(home.secret.read_text().split(":"))

    def post(self, path, content=None):
        # The server answers 503 while its SQLite file is busy, and expects clients to try again.
        for _ in range(60):
            answer = CLIENT.post(self.api + path, json={} if content is None else content, auth=self.auth)
            if answer.status_code != 503:
                break
            time.sleep(0.5)
        return answer.json() if answer.raise_for_status().content else None

    def runs(self, name=None, state=None):
        found = self.post("/flow_runs/filter")
        return [run for run in found if name in (None, run["name"]) and state in (None, run["state_name"])]

    def is_idle(self):
        due = {"flow_runs": {"expected_start_time": {"before_": datetime.now(UTC).isoformat()}}}
        return all(run["end_time"] or run["state_name"] == "Merged" for run in self.post("/flow_runs/filter", due))

    def children(self, word):
        return [child for child in self.process.children() if is_alive(child) and word in " ".join(child.cmdline())]


def sweep_finished(study):
    event = {"event": "nullsift.sweep.finished", "resource": {"prefect.resource.id": "their-pipeline"}}
    return event | {"id": str(uuid4()), "occurred": datetime.now(UTC).isoformat(), "payload": {"study": study}}


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.fixture
def start(home, tmp_path, until):
    started = []

    def one(*options):
        started.append(Serve(home, tmp_path / f"serve{len(started)}.log", until, *options))
        return started[-1]

    yield one
    for each in started:
        with suppress(psutil.NoSuchProcess):
            for process in (*each.process.children(recursive=True), each.process):
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        each.process.wait()
        print(each.log.read_text())


def test_unattended_from_sweep_to_alert_and_through_kills(start, home, cli, frame, webhook, until, tmp_path):
    study = Study("momentum")

    def sweep(prefix):
        return frame(300, 4, edges=[0.004], seed=ord(prefix), prefix=prefix)

    def covers(trials):
        status = study.status()
        return status["trials"] == trials and not status["needs_validation"] and served.is_idle()

    def alerts(word):
        return [message for message in webhook.received if word in message["event"]]

    # A sweep added while nothing is serving, and a promoted strategy that has collapsed.
    study.add(sweep("a"), "zero", replications=200)
    study.promote("a0", claim=5)
    study.feed(frame(400, 1, edges=[-0.004], prefix="a", start="2021-02-24"))
    served = start("--cron", "* * * * *", "--timezone", "Europe/Oslo")
    assert f"Prefect UI {served.api.removesuffix('/api')}\n" in served.log.read_text()
    assert httpx.get(served.api.removesuffix("api"), follow_redirects=True).text.startswith("<!")
    assert httpx.get(served.api + "/admin/settings", auth=served.auth).json()["server"]["analytics_enabled"] is False
    (server,) = served.children("embedded")
    assert {each.laddr.ip for each in server.net_connections()} == {"127.0.0.1"}
    second = cli("serve")
    assert (second.returncode, "already running" in second.stderr) == (2, True)

    # The schedule fires, and the collapse is announced. A night each minute would leave a slow machine never idle.
    night = until(lambda: [run for run in served.runs(NIGHTLY) if run["start_time"]])[0]
    assert night["auto_scheduled"]
    served.post(f"/deployments/{night['deployment_id']}/pause_deployment")
    assert len(until(lambda: alerts("decayed"))) == 1
    until(lambda: covers(4))
    assert [
        artifact["description"] for artifact in served.post("/artifacts/filter") if "momentum" in artifact["key"]
    ] == ["supported"]

    # `add` waits for the served run.
    sweep("b").write_csv(tmp_path / "b.csv")
    added = cli("add", "b.csv", "--study", "momentum", "--json", "--out", "here", "--require", "supported")
    assert (added.returncode, json.loads(added.stdout)["trials"]) == (0, 8), added.stderr
    assert json.loads((tmp_path / "here/result.json").read_text()) == json.loads(added.stdout)
    assert [bool(run["deployment_id"]) for run in served.runs(VALIDATE, "Completed")] == [True, True]

    # A burst whose commands do not wait, and a file in the inbox.
    (home.inbox / "momentum").mkdir(parents=True)
    sweep("c").write_parquet(home.inbox / "momentum/c.parquet")
    for prefix in "defghi":
        study.add(sweep(prefix))
        served.post("/events", [sweep_finished("momentum")])
    until(lambda: (home.inbox / "momentum/added/c.parquet").exists() and covers(36))
    assert len(served.runs(VALIDATE, "Completed")) - 2 < 7

    # Another pipeline's event starts a run, in which `serve` is killed, after missing three nights.
    study.add(sweep("j"))
    now = datetime.now(UTC)
    served.post("/events", [sweep_finished("momentum")])
    (killed,) = until(lambda: served.runs(VALIDATE, "Running"), every=0.1)
    family, workers = served.process.children(recursive=True), served.children("spawn_main")
    for process in (served.process, *workers):
        process.suspend()
    nights = len(served.runs(NIGHTLY, "Completed"))
    for days in (1, 2, 3):
        state = {"type": "SCHEDULED", "state_details": {"scheduled_time": (now - timedelta(days)).isoformat()}}
        served.post(f"/deployments/{night['deployment_id']}/create_flow_run", {"state": state})
    served.process.kill()
    for process in workers:
        process.resume()
    until(lambda: not any(map(is_alive, family)))

    served = start("--cron", "0 0 29 2 *")
    assert [run["id"] for run in served.runs(state="Crashed")] == [killed["id"]]
    until(lambda: len(served.runs(NIGHTLY, "Completed")) > nights and covers(40))
    assert len(served.runs(NIGHTLY, "Completed")) == nights + 1
    assert len(served.runs(NIGHTLY, "Merged")) >= 2
    assert (len(alerts("decayed")), len(alerts("crashed"))) == (1, 1)
    assert not served.runs(state="Running")
    assert "Running" not in {
        task["state_name"] for task in served.post("/task_runs/filter", {"flow_runs": {"id": {"any_": [killed["id"]]}}})
    }

    # The server alone is killed, and a command waits for it and then runs its flow there.
    served.children("embedded")[0].kill()
    until(lambda: "has gone" in served.log.read_text())
    before = study.status()["run"]
    done = cli("validate", "--study", "momentum")
    assert (done.returncode, "embedded" in done.stderr, study.status()["run"] > before) == (0, False, True)
    assert any(not run["deployment_id"] for run in served.runs(VALIDATE, "Completed"))

    family = served.process.children(recursive=True)
    served.process.terminate()
    assert served.process.wait(60) == 0
    until(lambda: not any(map(is_alive, family)))
    written = [*tmp_path.glob("*.log"), *(path for path in home.root.rglob("*") if path.is_file())]
    assert not [path for path in written if webhook.secret.encode() in path.read_bytes()]


def test_a_waiting_command_follows_its_run_through_merges_kills_and_a_stop(start, home, frame, until, tmp_path):
    Study("momentum").add(frame(300, 4, edges=[0.004]), "zero", replications=200)
    served = start("--cron", "0 0 29 2 *")
    until(served.is_idle)

    def add(prefix, *options):
        frame(300, 2, seed=ord(prefix), prefix=prefix).write_csv(file := tmp_path / f"{prefix}.csv")
        line = [sys.executable, "-m", "nullsift", "add", file, "--study", "momentum", "--json", *options]
        return psutil.Popen(line, stdout=PIPE, stderr=PIPE, text=True)

    def held(prefix):
        """A command, and its run, which is kept from finishing."""
        reports.acquire()
        before, command = Study("momentum").status()["run"], add(prefix)
        until(lambda: Study("momentum").status()["run"] > before)
        return command, served.runs(VALIDATE, "Running")[0]

    def ending(command):
        out, errors = command.communicate(timeout=120)
        return json.loads(out)["trials"] if command.returncode == 0 else (command.returncode, errors.splitlines()[-1])

    reports = FileLock(home.root / "index.lock")

    # While one run is at work, three more commands share one more.
    first, _ = held("a")
    others = [add(prefix) for prefix in "bcd"]
    until(lambda: len(served.runs(VALIDATE, "Merged")) == 2)
    reports.release()
    assert [ending(each) for each in (first, *others)] == [6, 12, 12, 12]
    assert len(served.runs(VALIDATE, "Completed")) == 3

    # A killed run is tried once more.
    command, killed = held("e")
    served.children("spawn_main")[0].kill()
    reports.release()
    assert ending(command) == 14
    assert [run["id"] for run in served.runs(state="Crashed")] == [killed["id"]]

    # One that is cancelled in Prefect is not, and one that is refused says why.
    command, run = held("f")
    served.post(f"/flow_runs/{run['id']}/set_state", {"state": {"type": "CANCELLING"}})
    assert ending(command) == (1, "nullsift: The run was cancelled in Prefect. All that was added is kept.")
    reports.release()
    (tmp_path / "taken/report.html").mkdir(parents=True)
    status, message = ending(add("g", "--out", tmp_path / "taken"))
    assert (status, "can't write the report" in message) == (2, True)
    served.post("/events", [sweep_finished("absent")])
    until(lambda: served.runs("validate absent", "Skipped"))

    # When `serve` is stopped the command validates the study itself, and the next `serve` does the run again.
    command, run = held("h")
    served.process.terminate()
    assert served.process.wait(60) == 0
    reports.release()
    assert ending(command) == 20
    assert "Traceback" not in served.log.read_text()
    served = start("--cron", "0 0 29 2 *")
    assert run["id"] in [each["id"] for each in served.runs(state="Cancelled")]
    until(lambda: len([each for each in served.runs(VALIDATE, "Completed") if each["deployment_id"]]) == 5)


@pytest.mark.parametrize("options", [("--cron", "at night"), ("--timezone", "Mars/Olympus")])
def test_a_bad_schedule_is_refused(cli, home, options):
    done = cli("serve", *options)
    assert (done.returncode, options[1] in done.stderr) == (2, True)
    assert not home.root.exists()
