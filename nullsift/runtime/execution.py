"""Running a flow in this process."""

import logging
from typing import Any, cast

from prefect import Flow, states
from prefect.client.orchestration import get_client
from prefect.client.schemas.objects import State
from prefect.flow_engine import run_flow
from prefect.logging.handlers import PrefectConsoleHandler

from nullsift.runtime.alerts import deliver
from nullsift.runtime.compiler import compiling_ahead
from nullsift.runtime.processes import off_loop
from nullsift.runtime.recovery import PROBLEMS, claimed, close, tidy
from nullsift.runtime.rehearsal import rehearse
from nullsift.runtime.server import prefect_server
from nullsift.store.workspace import Workspace

OF_RUNS = ("prefect.flow_runs", "prefect.task_runs", "prefect.engine")


def run(home: Workspace, flow: Flow[..., Any], /, **parameters: Any) -> Any:
    """What the flow returns, on the workspace's choice of server."""
    quieten()
    with compiling_ahead(), prefect_server(home, rehearse), get_client(sync_client=True) as client:
        tidy(home, client)
        deliver(home)
        parameters["workspace"] = str(home.root)
        created = client.create_flow_run(flow, parameters=parameters, state=states.Pending())
        with claimed(home, created.id):
            try:
                state = cast(State, run_flow(flow, flow_run=created, return_type="state"))
            except KeyboardInterrupt:
                # Prefect ends the run itself only if the signal finds it inside the flow.
                close(home, client, created.id, states.Cancelled(message="It was interrupted."))
                raise
        return off_loop(lambda: state.result(raise_on_failure=state.name != PROBLEMS))


def quieten() -> None:
    """A run's error reaches its caller, so Prefect need not print it too. The server still gets it."""
    for name in (None, "prefect", *OF_RUNS):
        for handler in logging.getLogger(name).handlers:
            if isinstance(handler, PrefectConsoleHandler):
                handler.addFilter(_is_news)


def _is_news(record: logging.LogRecord) -> bool:
    ours = getattr(record, "flow_name", "").startswith("nullsift-")
    return record.levelno < logging.ERROR or not ours
