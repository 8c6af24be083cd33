"""The life of `nullsift serve`: a server, the deployments on it, and Prefect's runner."""

import asyncio
import multiprocessing
import os
import socket
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing, suppress
from contextvars import copy_context
from functools import partial
from typing import Any, cast
from uuid import UUID

import httpx
from prefect import Flow, states
from prefect.client.orchestration import SyncPrefectClient, get_client
from prefect.client.schemas.objects import FlowRun, State
from prefect.runner import Runner
from prefect.settings import PREFECT_CLIENT_MAX_RETRIES, PREFECT_UI_URL, temporary_settings

from nullsift.errors import InputError, NullsiftError
from nullsift.progress import log
from nullsift.runtime import address, served
from nullsift.runtime.alerts import alert, deliver
from nullsift.runtime.inbox import Inbox
from nullsift.runtime.recovery import again, close, tidy
from nullsift.runtime.server import HOST, OwnServer, UnreachableError, connected, shown, users_server
from nullsift.store.workspace import Workspace

# Each flow, with the options of its deployment.
Deployments = Mapping[Flow[..., Any], dict[str, Any]]
USUAL_PORT, RUNS_AT_ONCE = 4200, 3
SECONDS_BETWEEN_STEPS, SECONDS_BETWEEN_TRIES, SECONDS_BETWEEN_CHORES = 1, 3, 60


def serve(
    workspace: Workspace, deployments: Deployments, port: int | None, on_ready: Callable[[str, str], None]
) -> None:
    """Serve until interrupted. A server that goes away is started again, or waited for if it is the user's.

    `on_ready` is given the addresses of the UI and the API.
    """
    theirs = users_server() if port is None else None
    port, name = (0, workspace.shared_name) if theirs else (_free_port(port), "nullsift")
    secret = None if theirs else address.keep_secret(workspace)
    inbox = Inbox(workspace, partial(alert, workspace), partial(served.ask, name))
    ever_ready = False
    while True:
        ready = False
        try:
            with ExitStack() as running:
                url = theirs or running.enter_context(closing(OwnServer(workspace, port, secret))).url
                # The runner's processes take their server from here.
                os.environ.update({"PREFECT_API_URL": url} | ({"PREFECT_API_AUTH_STRING": secret} if secret else {}))
                running.enter_context(connected(workspace, url, secret))
                # Prefect's five retries would take a minute to notice that the server has gone.
                running.enter_context(temporary_settings({PREFECT_CLIENT_MAX_RETRIES: 2}))
                client = running.enter_context(get_client(sync_client=True))
                thread = _start_runner(workspace, deployments, name, client, running)
                address.publish(workspace, address.Address(shown(url), name, own=not theirs))
                if ever_ready:
                    log.info("Prefect's server is back.")
                else:
                    on_ready(shown(PREFECT_UI_URL.value() or url.removesuffix("/api")), shown(url))
                ever_ready = ready = True
                _repeat(inbox.scan, SECONDS_BETWEEN_STEPS, running)
                _repeat(partial(deliver, workspace), SECONDS_BETWEEN_CHORES, running)
                _repeat(partial(tidy, workspace, client), SECONDS_BETWEEN_CHORES, running)
                while thread.is_alive() and client.hello():
                    time.sleep(SECONDS_BETWEEN_STEPS)
        except NullsiftError as error:
            if not ever_ready:
                raise
            if ready:
                log.warning("Prefect's server has gone. %s.", "Waiting for it" if theirs else "Starting it again")
            elif not isinstance(error, UnreachableError):
                log.error("nullsift: %s", error)
            if theirs:
                # Commands find it unreachable for themselves, and say so.
                address.publish(workspace, address.Address(shown(theirs), name, own=False))
        time.sleep(SECONDS_BETWEEN_TRIES)


def _start_runner(
    workspace: Workspace, deployments: Deployments, name: str, client: SyncPrefectClient, running: ExitStack
) -> threading.Thread:
    """Register the deployments, and run them until `running` is closed. What is under way then is done again later."""
    runner = Runner("nullsift", SECONDS_BETWEEN_STEPS, prefetch_seconds=0, limit=RUNS_AT_ONCE, pause_on_shutdown=False)
    ids = [
        cast(UUID, runner.add_flow(served.in_turn(flow, workspace, name), name, **deployments[flow]))
        for flow in deployments
    ]

    def end_runs(state: State) -> list[FlowRun]:
        runs = [run for each in ids for run in served.runs_in(client, each, "PENDING", "RUNNING", "CANCELLING")]
        for run in runs:
            close(workspace, client, run.id, state.fresh_copy())
        return runs

    def stop() -> None:
        address.publish(workspace, None)
        stopped = []
        with suppress(httpx.HTTPError):
            stopped = end_runs(states.Cancelled(message="`nullsift serve` was stopped. It resumes at the next start."))
        for process in multiprocessing.active_children():
            process.kill()
        if runner.started:
            runner.execute_in_background(runner.astop)
            thread.join(SECONDS_BETWEEN_CHORES)
        for run in stopped:
            again(run, run.tags)

    def work() -> None:
        # It gives up when its server has gone, which `serve` sees for itself.
        with suppress(Exception):
            asyncio.run(runner.start())

    tidy(workspace, client)
    end_runs(states.Crashed(message="Its process was killed."))
    served.catch_up(workspace, name, client)
    thread = threading.Thread(target=copy_context().run, args=[work], daemon=True)
    thread.start()
    running.callback(stop)
    return thread


def _repeat(chore: Callable[[], None], seconds: float, running: ExitStack) -> None:
    """On a thread of its own, so that it holds nothing up, until `running` is closed."""
    running.callback((stopped := threading.Event()).set)

    def loop() -> None:
        while not stopped.is_set():
            try:
                chore()
            except Exception as error:
                log.error("nullsift: %s", error)
                stopped.wait(SECONDS_BETWEEN_CHORES)
            stopped.wait(seconds)

    threading.Thread(target=copy_context().run, args=[loop], daemon=True).start()


def _free_port(asked: int | None) -> int:
    """The port stays the same when the server is started again."""
    for port in [USUAL_PORT, 0] if asked is None else [asked]:
        with suppress(OSError, OverflowError), socket.create_server((HOST, port)) as listener:
            return int(listener.getsockname()[1])
    raise InputError(f"Port {asked} is not free. Choose another with --port, or 0 for any.")
