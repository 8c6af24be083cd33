"""Running a flow's mapped tasks on Dask."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from typing import Any, ParamSpec, TypeVar

from prefect import Flow

from nullsift.errors import InputError, NullsiftError
from nullsift.stats.threads import cores

P = ParamSpec("P")
R = TypeVar("R")
SECONDS_TO_CONNECT, SECONDS_FOR_A_WORKER = 10, 60
# Shards travel inside their tasks by design, so Dask's advice to scatter them is noise.
DASK_SETTINGS = {"distributed.admin.large-graph-warning-threshold": "1 TB", "logging.distributed": "error"}
# A local cluster serves no pages, and its connections need a key that only its own processes have.
NO_PAGES: dict[str, Any] = {"distributed.scheduler.http.routes": [], "distributed.worker.http.routes": []}
LOCAL_OPTIONS: dict[str, Any] = {
    "threads_per_worker": 1,
    "host": "127.0.0.1",
    "security": True,
    "dashboard_address": None,
    "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    # Ctrl-C reaches the workers too, and it is for the command to stop them.
    "preload": ["import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)"],
}


@contextmanager
def on_cluster(flow: Flow[P, R], address: str | None) -> Iterator[Flow[P, R]]:
    """The flow on a scheduler's address, on `local` worker processes, or, for None, as it is."""
    if address is None:
        yield flow
        return
    if find_spec("prefect_dask") is None:
        raise InputError('--dask needs prefect-dask. Install nullsift with its extra: pip install ".[dask]".')
    import dask
    from distributed import Client, LocalCluster
    from prefect_dask.task_runners import DaskTaskRunner

    with ExitStack() as running:
        running.enter_context(dask.config.set(DASK_SETTINGS))
        keys: dict[str, Any] = {}
        if address == "local":
            logging.getLogger("distributed").setLevel(logging.ERROR)
            running.enter_context(dask.config.set(NO_PAGES))
            cluster = running.enter_context(LocalCluster(n_workers=cores(), **LOCAL_OPTIONS))
            address, keys = cluster.scheduler_address, {"security": cluster.security}
        try:
            with Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False, **keys) as client:
                client.wait_for_workers(1, timeout=SECONDS_FOR_A_WORKER)
        except (OSError, ValueError) as error:
            raise NullsiftError(f"No Dask scheduler with a worker answered at {address}: {error}") from None
        yield flow.with_options(task_runner=DaskTaskRunner(address=address, client_kwargs=keys))
