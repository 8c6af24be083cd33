import shutil
import subprocess
import sys
import threading
import time
from collections import Counter

import pytest
from distributed import Client

import nullsift
from benchmarks.audits import markets
from nullsift.report.page import render
from nullsift.stats.threads import cores
from nullsift.store.stored_returns import StoredReturns
from nullsift.tasks import shards
from nullsift.validation import universe


def figures(result):
    return {key: value for key, value in result.to_dict().items() if key not in ("study", "ledger")}


@pytest.fixture
def study(frame, monkeypatch, on_prefect):
    """Ten shards, and the result that threads give without Prefect."""
    monkeypatch.setattr(universe, "CELLS_PER_SHARD", 1)
    returns = frame(600, 320, edges=[0.002] * 40)
    stored = nullsift.Study("one")
    stored.add(returns, "zero")
    return stored, nullsift.check(returns, "zero")


@pytest.fixture
def done(monkeypatch):
    """How many jobs of each step were carried out."""
    counts, task_of = Counter(), shards.task_of
    monkeypatch.setattr(shards, "task_of", lambda step: counts.update([step]) or task_of(step))
    return counts


def files(result):
    return {name: result.report.with_name(name).read_bytes() for name in ("strategies.csv", "portfolio.csv")}


def test_a_validation_pays_for_what_changed_and_equals_a_fresh_one(study, done, frame):
    stored, expected = study
    assert figures(first := stored.validate()) == figures(expected)
    assert (done["summarise a shard"], done["bootstrap chunk"]) == (10, 9 + cores())

    done.clear()
    again = stored.validate()
    assert (figures(again), files(again), done) == (figures(first), files(first), {})
    assert again.report.read_text() == render(stored.reproduce(2), "../../../index.html")

    stored.add(frame(600, 9, seed=1, prefix="t"))
    grown = stored.validate()
    assert done["summarise a shard"] == 1
    assert done["bootstrap chunk"] <= 2 + cores()
    assert (grown.strategies.filter(strategy="s0")["t"] != first.strategies.filter(strategy="s0")["t"]).all()
    stored.reproduce(3)

    chunks = sorted(stored.workspace.cache.glob("*/bootstrap-chunk-*"))
    whole = chunks[0].read_bytes()
    chunks[0].write_bytes(whole[:2000] + b"\x7f" * 400 + whole[2400:])
    chunks[1].write_bytes(whole[:100])
    done.clear()
    stored.validate(trials=1000)
    assert (done["summarise a shard"], done["bootstrap chunk"]) == (0, 2)
    stored.reproduce(4)
    assert len(list(stored.workspace.cache.glob("*/findings-*"))) == 1


@pytest.mark.usefixtures("on_prefect")
def test_nothing_is_recalled_of_other_returns_or_another_benchmark(frame):
    study, returns = nullsift.Study("one"), frame(300, 4)
    study.add(returns[:200], "s0", replications=200)
    study.validate()
    study.workspace.database.unlink()
    study.add(frame(200, 4, seed=1), "s0", replications=200)
    study.validate()
    study.reproduce(1)
    study.add(frame(200, 4, seed=1).vstack(returns[200:]))
    study.validate()
    study.reproduce(2)
    study.validate(amend="another yardstick", benchmark="zero")
    study.reproduce(3)


@pytest.fixture
def cluster(tmp_path, on_prefect):
    """A scheduler and two worker processes, which run in a folder of their own."""
    (elsewhere := tmp_path / "elsewhere").mkdir()
    dask = [sys.executable, "-m", "dask"]
    shared = ["--scheduler-file", "scheduler.json", "--host", "127.0.0.1", "--no-dashboard"]
    shared += ["--dashboard-address", "127.0.0.1:0"]
    lines = [["scheduler", "--port", "0"], *[["worker", "--nthreads", "1", "--no-nanny"]] * 2]
    processes = [subprocess.Popen([*dask, *line, *shared], cwd=elsewhere, stderr=subprocess.DEVNULL) for line in lines]
    try:
        with Client(scheduler_file=elsewhere / "scheduler.json", set_as_default=False, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
            yield client, processes[1]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_dask_gives_the_threaded_results_though_a_worker_is_killed_or_lacks_the_store(study, cluster, monkeypatch):
    (stored, expected), (client, victim) = study, cluster
    unfinished = []

    def kill_after_the_first_chunk():
        deadline = time.monotonic() + 240
        while not list(stored.workspace.cache.glob("*/bootstrap-chunk-*")) and time.monotonic() < deadline:
            time.sleep(0.01)
        victim.kill()
        unfinished.append(10 - len(list(stored.workspace.cache.glob("*/bootstrap-chunk-*"))))

    reads, read = [], StoredReturns.read
    monkeypatch.setattr(
        StoredReturns, "read", lambda _, ids, *column: reads.append((len(ids), *column)) or read(_, ids, *column)
    )
    killer = threading.Thread(target=kill_after_the_first_chunk, daemon=True)
    killer.start()
    result = stored.validate(dask=client.scheduler.address)
    killer.join()
    assert 0 < unfinished[0] < 10
    assert len(client.nthreads()) == 1
    assert figures(result) == figures(expected)
    assert result.strategies.equals(expected.strategies)

    assert (32,) not in reads

    def lose_the_store():
        from nullsift.store import opening

        opening.is_writable = lambda _: False

    client.run(lose_the_store)
    shutil.rmtree(stored.workspace.cache)
    assert figures(stored.validate(dask=client.scheduler.address)) == figures(expected)
    assert reads.count((32,)) == 10

    def search(prices):
        returns = prices.pct_change()
        return returns.shift().gt(0) * returns

    prices = markets.closes(0, days=200)
    found = nullsift.Study("two").audit(search, prices, "zero", replays=19, dask=client.scheduler.address)
    assert found.replay_t == nullsift.audit(search, prices, replays=19).replay_t
