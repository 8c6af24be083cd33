"""Containers, read-only installs, narrow encodings and notebooks."""

import asyncio
import json
import os
import re
import resource
import subprocess
import sys
import warnings
from pathlib import Path

import polars as pl
import pytest

import nullsift
from nullsift import machine

GIB = 1 << 30


@pytest.fixture
def sweep(frame, tmp_path):
    frame(300, 4, edges=[0.004]).write_csv(tmp_path / "sweep.csv")
    return "sweep.csv", "--benchmark", "zero", "--replications", 200


def test_a_kernel_runs_with_nowhere_to_cache_it():
    script = "from nullsift.stats._kernels.compiled import kernel; import nullsift.validation.pipeline\n"
    script += "print(kernel(lambda x: x + 1)(1))"
    nowhere = {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator", "NUMBA_CACHE_DIR": "/dev/null/cache"}
    done = subprocess.run([sys.executable, "-c", script], env=os.environ | nowhere, capture_output=True, text=True)
    assert (done.stdout.split()[-1:], done.stderr) == (["2"], "")


def test_a_flow_runs_with_no_home(command, sweep):
    homeless = {name: value for name, value in os.environ.items() if not name.startswith(("PREFECT", "XDG"))}
    done = command("add", *sweep, "--study", "one", "--require", "supported", env=homeless | {"HOME": "/dev/null/home"})
    assert (done.returncode, "Warning" in done.stderr) == (0, False), done.stderr


def test_no_figure_depends_on_the_threads_of_blas(command, frame, tmp_path):
    returns = frame(500, 300, edges=[0.003] * 40)
    returns.with_columns(pl.exclude("date") + pl.col("s299") / 2).write_parquet(tmp_path / "wide.parquet")
    line = "check", "wide.parquet", "--benchmark", "zero", "--replications", 2000, "--json"
    one, two = (json.loads(command(*line, env=os.environ | {"OPENBLAS_NUM_THREADS": n}).stdout) for n in "12")
    assert one["portfolio"]
    assert one == two


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces it")
@pytest.mark.parametrize(("limit", "status"), [(GIB, 1), (8 * GIB, 0)])
def test_ulimit_refuses_quickly_or_runs(command, sweep, limit, status):
    done = command("check", *sweep, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (limit, limit)))
    assert (done.returncode, "ulimit -v" in done.stderr, "Traceback" in done.stderr) == (status, bool(status), False)


CGROUPS = {
    "0::/pod/job": {
        "pod/job/memory.max": "max",
        "pod/job/cpu.max": "max 100000",
        "pod/memory.max": 9_000_000,
        "pod/memory.current": 5_000_000,
        "pod/memory.stat": "anon 4000000\nactive_file 400000\ninactive_file 600000",
        "pod/cpu.max": "50000 100000",
    },
    "4:memory:/job\n3:cpu,cpuacct:/job": {
        "memory/memory.limit_in_bytes": 9_000_000,
        "memory/memory.usage_in_bytes": 5_000_000,
        "memory/memory.stat": "total_inactive_file 1000000",
        "cpu,cpuacct/job/cpu.cfs_quota_us": 100_000,
        "cpu,cpuacct/job/cpu.cfs_period_us": 100_000,
    },
}


@pytest.mark.parametrize("own", CGROUPS, ids=["version 2", "version 1"])
def test_a_containers_limits_count(own, tmp_path, monkeypatch, frame):
    for name, content in (CGROUPS[own] | {"own": own}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    monkeypatch.setattr(machine, "CGROUPS", tmp_path)
    monkeypatch.setattr(machine, "OWN_CGROUP", tmp_path / "own")
    assert (machine.free_memory(), machine.processor_quota()) == (5_000_000, 1)
    with pytest.raises(nullsift.NullsiftError, match="memory"):
        nullsift.check(frame(2000, 1500), "zero")


def test_output_prints_in_cp1252(command, sweep, tmp_path):
    (tmp_path / "sweep.csv").write_text((tmp_path / "sweep.csv").read_text().replace("s0", "动量≤1"))
    done = command("check", *sweep, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, encoding="cp1252")
    assert (done.returncode, r"\u52a8\u91cf<=1" in done.stdout) == (0, True), done.stderr


def test_no_process_waits_on_its_standard_input():
    """On Windows, a thread that does so hangs another that imports NumPy."""
    root = Path(nullsift.__file__).parents[1]
    sources = [file for folder in ("nullsift", "flows", "tasks") for file in (root / folder).rglob("*.py")]
    assert len(sources) > 100
    waiting = [file.name for file in sources if re.search(r"sys\.stdin|stdin=(subprocess\.)?PIPE", file.read_text())]
    # Its helpers wait between jobs, on the one thread that imports.
    assert waiting == ["crew.py"]


def test_validating_under_asyncio_is_silent(frame, on_prefect):
    async def notebook():
        study = nullsift.Study("one")
        study.add(frame(300, 4, edges=[0.004]), "zero", replications=200)
        return study.validate().verdict, study.promote("s0") and nullsift.nightly().night

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert asyncio.run(notebook()) == ("supported", 1)
    assert not [each for each in caught if "never awaited" in str(each.message)]
