import os
import subprocess
import sys
import threading
import time

import pytest
from distributed import Client

import nullsift
from benchmarks.audits import markets
from nullsift.stats import bootstrap
from nullsift.store.cache import ChunkCache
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


def test_a_rerun_reuses_sound_chunks_and_repeats_damaged_ones(study, monkeypatch):
    stored, expected = study
    with monkeypatch.context() as interrupted:
        interrupted.setattr(ChunkCache, "clear", lambda _: None)
        stored.validate()
    chunks = sorted(stored.workspace.cache.glob("*/*.npz"))
    whole = chunks[0].read_bytes()
    chunks[0].write_bytes(whole[:2000] + b"\x7f" * 400 + whole[2400:])
    chunks[1].write_bytes(whole[:100])
    abandoned = stored.workspace.cache / "abandoned"
    abandoned.mkdir()
    os.utime(abandoned, (0, 0))

    ran, run = [], bootstrap.run
    monkeypatch.setattr(bootstrap, "run", lambda chunk: ran.append(chunk) or run(chunk))
    result = stored.validate()
    assert len(chunks) > len(ran) == 2
    assert figures(result) == figures(expected)
    assert list(stored.workspace.cache.iterdir()) == []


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


def test_dask_gives_the_threaded_results_though_a_worker_is_killed(study, cluster):
    (stored, expected), (client, victim) = study, cluster
    unfinished = []

    def kill_after_the_first_chunk():
        deadline = time.monotonic() + 240
        while not list(stored.workspace.cache.glob("*/*.npz")) and time.monotonic() < deadline:
            time.sleep(0.01)
        victim.kill()
        unfinished.append(10 - len(list(stored.workspace.cache.glob("*/*.npz"))))

    killer = threading.Thread(target=kill_after_the_first_chunk, daemon=True)
    killer.start()
    result = stored.validate(dask=client.scheduler.address)
    killer.join()
    assert 0 < unfinished[0] < 10
    assert len(client.nthreads()) == 1
    assert figures(result) == figures(expected)
    assert result.strategies.equals(expected.strategies)

    def search(prices):
        returns = prices.pct_change()
        return returns.shift().gt(0) * returns

    prices = markets.closes(0, days=200)
    found = nullsift.Study("two").audit(search, prices, "zero", replays=19, dask=client.scheduler.address)
    assert found.replay_t == nullsift.audit(search, prices, replays=19).replay_t
