"""Kills, crowds and Ctrl-C, on real processes: `python -m benchmarks.faults [PART...]`. Exits 1 on any fault.

The seed fixes the data and each signal's delay. Where exactly a signal lands still depends on the scheduler.
"""

import io
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, redirect_stderr, redirect_stdout
from pathlib import Path

import numpy as np
import polars as pl
import psutil

import nullsift
from benchmarks import aftermath, recording
from benchmarks.processes import Command, appearing
from nullsift.api.opening import collected
from nullsift.cli import main as in_process
from nullsift.runtime.server import OwnServer
from nullsift.stats.threads import cores
from nullsift.store import opening
from nullsift.store.workspace import Workspace

SEED, PERIODS, LIVE, DAYS_FED, WRITERS, MISSES = 0, 400, 20, 30, 8, 5
RECORDED_FIRST = 300
LONG_BOOTSTRAP = {"strategies": 640, "replications": 1_000_000}
VALIDATE = ("validate", "--study", "base", "--json")
NIGHTLY = ("nightly", "--as-of", "2030-01-01", "--json")


class Trial:
    """A workspace with a study and live strategies. Without a `server`, flows use the embedded one."""

    def __init__(self, folder, server=None, *, strategies=300, replications=20_000):
        self.home, self.random = Workspace.at(folder / "workspace"), np.random.default_rng(SEED)
        self.server = server
        self.counts, self.faults, self.files, self.fed = Counter(), [], 0, 0
        self.spans, self.expected = {}, {}
        folder.mkdir(parents=True, exist_ok=True)
        study = nullsift.Study("base", self.home.root)
        study.add(self.sweep(strategies), "zero", replications=replications)
        study.promote(*(f"s{k}" for k in range(LIVE)), claim=1.0)
        study.feed(self.next_feed(150))

    def sweep(self, count, periods=PERIODS, first=0):
        dates = np.busday_offset("2020-01-01", first + np.arange(periods))
        values = pl.DataFrame(self.random.normal(0.0003, 0.01, (periods, count)), [f"s{k}" for k in range(count)])
        self.files += 1
        values.insert_column(0, pl.Series("date", dates)).write_parquet(
            file := self.home.root.parent / f"{self.files}.parquet"
        )
        return file

    def next_feed(self, days):
        self.fed += days
        return self.sweep(LIVE, days, PERIODS + self.fed - days)

    def note(self, what, *faults):
        for fault in faults:
            self.faults.append(f"{what}: {fault}")
            print("FAULT", self.faults[-1], flush=True)

    def start(self, *arguments):
        # The threads decide how a shard is divided, and so which chunks a rerun in this process can use.
        return Command(self.home, *arguments, server=self.server, NUMBA_NUM_THREADS=str(cores()))

    def finish(self, command, status=0):
        ended, name = command.end(), command.process.args[3]
        self.note(name, *(f"{each} outlived it" for each in ended.survivors))
        if ended.returncode != status or re.search(r"Traceback|Error|\block(ed)?\b", ended.stderr):
            self.note(name, f"it exited {ended.returncode}, saying: {ended.stderr}")
        return ended

    def rerun(self, *arguments):
        """In this process, which saves the imports. Returns the output and the log."""
        from prefect.settings import PREFECT_API_AUTH_STRING, PREFECT_API_URL, temporary_settings

        shared = self.server and {PREFECT_API_URL: self.server.url, PREFECT_API_AUTH_STRING: self.server.secret}
        with (
            temporary_settings(shared or {}),
            redirect_stdout(io.StringIO()) as out,
            redirect_stderr(io.StringIO()) as log,
        ):
            status = in_process([*map(str, arguments), "--workspace", str(self.home.root)])
        assert status == 0, log.getvalue()
        return out.getvalue(), log.getvalue()

    def mark(self, aim):
        """The first sign of a stage of the work."""
        if aim == "store":
            (self.home.root / "nullsift.lock").unlink(missing_ok=True)
        if aim == "third chunk":
            return lambda: len(list(self.home.root.glob(aftermath.CHUNKS))) >= 3
        patterns = {
            "store": ["nullsift.lock"],
            "commit": ["nullsift.duckdb.wal"],
            "first start": ["prefect/prefect.db"],
            "flow": ["prefect/claims/*.lock"],
            "chunk": [aftermath.CHUNKS],
            "report": ["out/*/*.csv", "reports/base/**/*.csv", "nightly/*/*.csv", "nightly/*/snapshots"],
        }
        return appearing(self.home.root, *patterns[aim])

    def strike(self, number, aim, arguments):
        """Signal a command at a random moment after the aim's mark. Returns whether that ended it."""
        name, mark = arguments[0], self.mark(aim)
        command = self.start(*arguments)
        if aim in ("store", "flow") and name not in self.spans:
            done = (lambda: False) if aim == "store" else self.mark("report")
            self.spans[name] = command.cpu_between(mark, done)
            self.finish(command)
            return False
        cpu = self.random.uniform(0, self.spans[name]) if aim in ("store", "flow") else 0
        seconds = self.random.uniform(
            0, {"first start": 1, "third chunk": 1, "chunk": 0.05, "commit": 0.15}.get(aim, 0.01)
        )
        sent = command.strike(number, mark, cpu, seconds)
        command.until(lambda: False)
        if not sent or command.process.returncode == 0:
            self.counts["signals that came too late"] += 1
            self.finish(command)
            return False
        ended = self.finish(command, 130 if number == signal.SIGINT else -number)
        if number == signal.SIGINT:
            if not ended.stderr.splitlines()[-1].startswith("nullsift: Interrupted.") or "Crash" in ended.stderr:
                self.note(f"Ctrl-C in {name}", f"it said: {ended.stderr}")
            self.note(f"Ctrl-C in {name}", *aftermath.still_running(self.home, self.server))
        where = (
            "" if aim in ("store", "commit") else " on a shared server" if self.server else " on the embedded server"
        )
        self.counts[f"{'Ctrl-C in' if number == signal.SIGINT else 'kills of'} {name}{where}"] += 1
        self.counts["of which in a first start"] += aim == "first start"
        return True

    def kill_writer(self, name, aim):
        """A sweep or a feed is wholly there or absent, and there once after the rerun."""
        if name == "add":
            arguments = ("add", self.sweep(1000), "--study", "grown", "--benchmark", "zero", "--no-validate")
            query = "SELECT count(DISTINCT strategy), count(*) FROM returns WHERE study = 'grown'"
            gain = (1000, 1000 * PERIODS)
        else:
            arguments = ("feed", self.next_feed(DAYS_FED), "--study", "base")
            query = "SELECT count(DISTINCT date), count(*) FROM live_returns WHERE role = 'strategy'"
            gain = (DAYS_FED, DAYS_FED * LIVE)
        before = aftermath.stored(self.home, query)
        whole = tuple(map(sum, zip(before, gain, strict=True)))
        if landed := self.strike(signal.SIGKILL, aim, arguments):
            if (found := aftermath.stored(self.home, query)) not in (before, whole):
                self.note(name, f"the store has {found}, neither {before} nor {whole}")
            self.counts[f"{name} was {'wholly there' if found == whole else 'absent'}"] += 1
            self.rerun(*arguments)
        if (found := aftermath.stored(self.home, query)) != whole:
            self.note(name, f"after the rerun the store has {found}, not {whole}")
        self.expected.pop("nightly", None)
        return landed

    def stop_flow(self, arguments, aim, number=signal.SIGKILL):
        """Nothing half written shows, and the rerun finishes the work and tidies up."""
        name = arguments[0]
        if name not in self.expected and aim != "first start":
            self.expected[name] = _figures(self.rerun(*arguments)[0])
        # An unchanged study would leave no work to interrupt.
        shutil.rmtree(self.home.cache, ignore_errors=True)
        if not self.strike(number, aim, arguments):
            return False
        aftermath.stored(self.home, "SELECT count(*) FROM runs")
        self.note(name, *aftermath.half_written(self.home))
        finished = aftermath.sound_chunks(self.home) if name == "validate" else 0
        result, log = self.rerun(*arguments)
        reused = sum(map(int, re.findall(r"Reused (\d+) bootstrap chunks", log)))
        self.counts["chunks reused"] += reused
        if reused != finished and "Nothing has changed" not in log:
            self.note(name, f"the rerun reused {reused} of {finished} finished chunks")
        if _figures(result) != self.expected.setdefault(name, _figures(result)):
            self.note(name, "the rerun's result differs")
        for faults in (
            aftermath.half_written(self.home),
            aftermath.drafts(self.home),
            aftermath.still_running(self.home, self.server),
        ):
            self.note(f"after the rerun of {name}", *faults)
        return True

    def kill_recorder(self, number, aim):
        """Every trial whose `record` had returned is there once, with its returns, however far storing them had got."""
        # This loads numba, which must first see the number of threads that is set below.
        from nullsift.store.universe import load_universe

        study = f"recorded{self.counts['recorders killed']}"
        line = [sys.executable, "-m", "benchmarks.recording", str(self.home.root), study]
        with psutil.Popen(line, stdout=subprocess.PIPE, text=True, start_new_session=True) as search:
            said = [search.stdout.readline() for _ in range(RECORDED_FIRST)]
            mark = self.mark(aim) if aim else lambda: True
            while not mark():
                time.sleep(0.001)
            time.sleep(self.random.uniform(0, {"store": 0.15, "commit": 0.02, None: 0.5}[aim]))
            os.killpg(search.pid, number)
            returned = {int(each) for each in [*said, *search.stdout]}
        universe = load_universe(collected(self.home), study)
        rows = {int(name.split()[0]): row for name, row in zip(universe.names, universe.load(slice(None)), strict=True)}
        if lost := returned - rows.keys():
            self.note("recorder", f"{len(lost)} of {len(returned)} trials were lost")
        if universe.trials != len(rows) or any((row != recording.returns(k)).any() for k, row in rows.items()):
            self.note("recorder", "a trial counts twice, or has other returns")
        self.counts.update({"recorders killed": 1, "trials that they had recorded": len(returned)})

    def land(self, attempt, *arguments):
        if not any(attempt(*arguments) for _ in range(MISSES)):
            self.note(attempt.__name__, f"no signal landed with {arguments}")

    def crowd(self):
        """Half the writers add to the study that is being validated. The others create one, two with one sweep."""
        files, size = [self.sweep(50) for _ in range(WRITERS - 1)], 50
        sweeps = list(zip(["new"] * 4 + ["base"] * 4, [files[0], *files], strict=True))
        first = nullsift.Study("base", self.home.root).status()["trials"]
        # Writers load faster than flows, so they queue at the store's lock and are paused there until a flow begins.
        with opening.turn(self.home):
            writers = [
                self.start("add", file, "--study", study, "--benchmark", "zero", "--no-validate")
                for study, file in sweeps
            ]
            for writer in writers:
                writer.pause_when_logged("Waiting for another")
        flows = [self.start(*VALIDATE), self.start(*NIGHTLY)]
        flows[0].until(self.mark("flow"))
        for writer in writers:
            writer.process.resume()
        ended = [self.finish(command) for command in flows + writers]
        self.counts["concurrent writers that succeeded"] += sum(each.returncode == 0 for each in ended[2:])
        for study, trials in {"base": first + 4 * size, "new": 3 * size}.items():
            found = aftermath.stored(self.home, f"SELECT strategies, trials FROM studies WHERE study = '{study}'")
            if found != (trials, trials):
                self.note("writers", f"study {study} counts {found}, not {trials}")
        result = json.loads(ended[0].stdout)
        seen, part = divmod(result["strategies"] - first, size)
        self.counts["concurrent sweeps that the validation saw, of 4"] += seen
        if part or result["trials"] != result["strategies"]:
            self.note("writers", f"the validation saw part of a sweep: {result['strategies']} strategies")
        self.rerun("reproduce", result["ledger"]["run"], "--study", "base")
        night = _figures(ended[1].stdout)
        self.note("writers", *aftermath.half_written(self.home), *aftermath.still_running(self.home, self.server))
        if night != _figures(self.rerun(*NIGHTLY)[0]):
            self.note("writers", "the night differs from one that ran alone")
        self.counts["concurrent runs reproduced"] += 2

    def demo(self):
        """With a home folder of its own, and every address that it or its children use traced."""
        (outside := self.home.root.parent / "outside").mkdir()
        trace = outside.with_name("trace")
        strace = (
            "strace",
            "-f",
            "--seccomp-bpf",
            "-qq",
            "-o",
            trace,
            "-e",
            "trace=connect,sendto,sendmsg,sendmmsg,bind",
        )
        ended = Command(
            Workspace.at(outside / "workspace"), "demo", under=strace, HOME=str(outside), TMPDIR=str(outside)
        ).end()
        if ended.returncode or ended.survivors:
            self.note("demo", ended.stderr)
        calls = [line for line in trace.read_text().splitlines() if "sa_family=AF_INET" in line]
        self.counts["addresses that the demo bound or connected to"] += len(calls)
        self.note(
            "demo", *(line for line in calls if "htons(53)" in line or not re.search(r'"(127\.0\.0\.1|::1)"', line))
        )
        self.note("demo", *(f"it left {path}" for path in outside.iterdir() if path.name != "workspace"))


def _figures(output):
    result = json.loads(output)
    return result.get("live") or {key: value for key, value in result.items() if key != "ledger"}


def writes(trial):
    for name, kills in (("add", 16), ("feed", 14)):
        for kill in range(kills):
            trial.land(trial.kill_writer, name, "commit" if kill % 3 == 2 else "store")


def recorders(trial):
    for number in (signal.SIGKILL, signal.SIGKILL, signal.SIGTERM):
        for aim in (None, "store", "store", "commit"):
            trial.kill_recorder(number, aim)


def flows(trial):
    for aim in ("flow", "chunk", "report") * 2:
        trial.land(trial.stop_flow, VALIDATE, aim)
    for aim in ("flow", "flow", "report") * 2:
        trial.land(trial.stop_flow, NIGHTLY, aim)
    for aim in ("report", "report"):
        trial.land(trial.stop_flow, (*VALIDATE, "--out", trial.home.root / "out"), aim)


def chunks(trial):
    """A bootstrap long enough for its chunks to finish in several waves."""
    for _ in range(2):
        trial.land(trial.stop_flow, VALIDATE, "third chunk")
    if not trial.counts["chunks reused"]:
        trial.note("validate", "no chunk was reused")


def embedded(trial):
    for aim in ("first start", "chunk", "flow", "report"):
        trial.land(trial.stop_flow, VALIDATE, aim)
    for aim in ("flow", "flow"):
        trial.land(trial.stop_flow, NIGHTLY, aim)


def interrupts(trial):
    for arguments, aim in ((VALIDATE, "chunk"), (VALIDATE, "flow"), (NIGHTLY, "flow"), (NIGHTLY, "report")):
        trial.land(trial.stop_flow, arguments, aim, signal.SIGINT)


# The crowd's two flows are both first starts of the workspace's embedded server.
PARTS = {
    "writes": writes,
    "recorders": recorders,
    "flows": flows,
    "chunks": chunks,
    "embedded": embedded,
    "crowd": Trial.crowd,
    "interrupts": interrupts,
    "demo": Trial.demo,
}


def main(parts):
    counts, faults = Counter(), 0
    for part in parts or PARTS:
        folder = Path(tempfile.mkdtemp(prefix=f"nullsift-{part}-"))
        host = Workspace.at(folder / "server")
        with closing(OwnServer(host)) as server:
            trial = Trial(
                folder, server if part in ("flows", "chunks") else None, **(LONG_BOOTSTRAP if part == "chunks" else {})
            )
            PARTS[part](trial)
        counts, faults = counts + trial.counts, faults + len(trial.faults)
        if not trial.faults:
            shutil.rmtree(folder)
    for what, count in [*sorted(counts.items()), ("faults", faults)]:
        print(f"{count:5} {what}")
    return int(faults > 0)


if __name__ == "__main__":
    # A shard is split into at least one chunk for each thread.
    os.environ["NUMBA_NUM_THREADS"] = "4"
    sys.exit(main(sys.argv[1:]))
