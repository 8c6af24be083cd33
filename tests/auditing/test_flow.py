"""The command, and the flow on processes."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

import nullsift

SEARCH = """
import os, time
import numpy as np

def search(prices):
    print("Searching.")
    with open({log!r}, "a+") as log:
        print(os.getpid(), file=log, flush=True)
        while log.tell() > {stall} and os.path.exists({log!r} + ".stall"):
            time.sleep(0.05)
    returns = prices["close"].pct_change()
    return (np.sign(returns).shift() * returns).rename("<b>rule</b>")
"""


@pytest.fixture
def research(tmp_path, trending, monkeypatch):
    """A search that logs its process, and stalls after some 25 calls for as long as there is a `.stall` file."""
    log = tmp_path / "calls"
    (tmp_path / "research.py").write_text(SEARCH.format(log=str(log), stall=25 * (len(str(os.getpid())) + 1)))
    trending.rename_axis("date")[::-1].to_csv(tmp_path / "prices.csv", date_format="%d.%m.%Y", sep=";", decimal=",")
    monkeypatch.setattr(sys, "path", sys.path.copy())
    yield log
    for name in ("research", "research_search", "prices"):
        sys.modules.pop(name, None)


def test_the_command_reads_a_file_as_people_save_it(cli, research, trending, tmp_path):
    done = cli("audit", "research.py:search", "prices.csv", "--replays", 19, "--json", "--require", "supported")
    found = json.loads(done.stdout)
    assert (done.returncode, found) == (0, json.loads((tmp_path / "nullsift-audit/result.json").read_text()))
    assert found["replay_t"] == nullsift.audit(sys.modules["research"].search, trending, replays=19).replay_t
    assert "<b>" not in (tmp_path / "nullsift-audit/report.html").read_text()
    short = cli("audit", "research.py:search", "prices.csv", "--last-date", "2020-03-20", "--require", "supported")
    assert (short.returncode, "to 2020-03-20" in short.stdout) == (3, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["research.py", "prices.csv"], "FILE.py:FUNCTION"),
        (["research.py:serch", "prices.csv"], 'Did you mean "search"'),
        (["prices.csv:search", "prices.csv"], "can't be loaded"),
        (["research.py:search", "prices.csv", "--dask", "local"], "no effect"),
    ],
)
def test_bad_usage_is_refused(arguments, message, cli, research):
    done = cli("audit", *arguments)
    assert (done.returncode, message in done.stderr) == (2, True)


def test_a_killed_audit_resumes_on_other_processes_with_the_same_answer(cli, research, trending, on_prefect, tmp_path):
    line = ["audit", "research.py:search", "prices.csv", "--study", "one", "--benchmark", "zero", "--replays", "59"]
    (stall := Path(f"{research}.stall")).touch()
    cache, deadline = tmp_path / "workspace/cache", time.monotonic() + 120
    with subprocess.Popen([sys.executable, "-m", "nullsift", *line], cwd=tmp_path, stderr=subprocess.DEVNULL) as first:
        while len(list(cache.glob("*/*.json"))) < 15 and time.monotonic() < deadline and first.poll() is None:
            time.sleep(0.05)
        first.kill()
    stall.unlink()
    research.unlink()
    done = cli(*line, "--json")
    found, callers = json.loads(done.stdout), research.read_text().split()
    assert "Reused 15 replays" in done.stderr
    assert callers.count(str(os.getpid())) == 1 < len(callers)
    search, study = sys.modules["research"].search, nullsift.Study("one")
    assert found["replay_t"] == nullsift.audit(search, trending, replays=59).replay_t
    assert (study.status()["verdict"], study.reproduce(1).audited, list(cache.glob("*/*.json"))) == (
        "supported",
        True,
        [],
    )
