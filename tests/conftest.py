import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import settings

from nullsift.cli import main
from nullsift.runtime.server import OwnServer, send_events_to
from nullsift.store.workspace import Workspace

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The longest files first, or one worker is left with them at the end."""
    longest = "serve", "docs", "processes", "searches", "honest_studies", "error_rates", "interface", "reports"
    items.sort(key=lambda item: item.path.stem.removeprefix("test_") not in longest)


@pytest.fixture(autouse=True)
def _own_workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("NULLSIFT_WORKSPACE", str(tmp_path / "workspace"))


@pytest.fixture(scope="session")
def real_data():
    if not (folder := os.environ.get("NULLSIFT_REAL_DATA")):
        pytest.skip("NULLSIFT_REAL_DATA is not set")
    return Path(folder).resolve()


def started(folder, *without):
    with pytest.MonkeyPatch.context() as patch:
        for service in without:
            patch.setenv(f"PREFECT_SERVER_SERVICES_{service}_ENABLED", "false")
        return closing(OwnServer(Workspace.at(folder)))


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One real Prefect server for the tests of what Prefect is told."""
    with started(tmp_path_factory.mktemp("server")) as own:
        assert own.url
        yield own


@pytest.fixture(scope="session")
def forgetful_server(tmp_path_factory):
    """One for those that need only somewhere to run a flow. Recording tasks and events is most of a server's work."""
    with started(tmp_path_factory.mktemp("server"), "TASK_RUN_RECORDER", "EVENT_PERSISTER", "TRIGGERS") as own:
        assert own.url
        yield own


@pytest.fixture
def on_prefect(request, monkeypatch):
    """Flows in this process, and in those it starts, run on a shared server as on a user's own."""
    from prefect.settings import PREFECT_API_AUTH_STRING, PREFECT_API_URL, temporary_settings

    asks_prefect = request.path.parent.name in ("cli", "faults", "flows", "serving")
    server = request.getfixturevalue("server" if asks_prefect else "forgetful_server")
    send_events_to(server.url)
    monkeypatch.setenv("PREFECT_API_URL", server.url)
    monkeypatch.setenv("PREFECT_API_AUTH_STRING", server.secret)
    with temporary_settings({PREFECT_API_URL: server.url, PREFECT_API_AUTH_STRING: server.secret}):
        yield


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run a command in this process, from a scratch folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        return subprocess.CompletedProcess(arguments, status, *capsys.readouterr())

    return run


@pytest.fixture
def command(tmp_path):
    """Run a command as a process of its own, from a scratch folder."""

    def run(*arguments, **options):
        line = [sys.executable, "-m", "nullsift", *map(str, arguments)]
        return subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, timeout=300, **options)

    return run


@pytest.fixture(scope="session")
def frame():
    """Seeded daily noise with a deviation of 1%, in which the first strategies have the given mean returns."""

    def build(periods=300, count=20, edges=(), seed=0, prefix="s", start="2020-01-01"):
        values = np.random.default_rng(seed).normal(0, 0.01, (periods, count)) + np.pad(edges, (0, count - len(edges)))
        dates = np.busday_offset(start, np.arange(periods), roll="forward")
        return pl.DataFrame({"date": dates, **{f"{prefix}{j}": values[:, j] for j in range(count)}})

    return build
