"""Served runs: asking for one, waiting for it, and how each takes its turn.

A study has one run at work and one waiting, which covers every trigger that comes meanwhile. Prefect's list of runs is
the queue, so nothing is left to unlock after a kill.
"""

import os
import signal
import time
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from functools import wraps
from pathlib import Path
from typing import Any
from uuid import UUID

import httpx
from prefect import Flow, states
from prefect.client.orchestration import SyncPrefectClient, get_client
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.objects import FlowRun, State, StateDetails
from prefect.context import FlowRunContext
from prefect.settings import PREFECT_CLIENT_MAX_RETRIES, temporary_settings

from nullsift import progress
from nullsift.errors import InputError, NullsiftError
from nullsift.ledger.collecting import collect
from nullsift.progress import log
from nullsift.runtime import address
from nullsift.runtime.execution import quieten
from nullsift.runtime.processes import end_with
from nullsift.runtime.recovery import claimed, close, retry, schedule
from nullsift.runtime.server import connected, shown, users_server
from nullsift.store import runs
from nullsift.store.database import transaction
from nullsift.store.status import overview
from nullsift.store.workspace import Workspace
from nullsift.validation.findings import Findings

MERGED, REFUSED, RUN_LABEL = "Merged", "Refused", "nullsift.run"
UNFINISHED = ("SCHEDULED", "PENDING", "RUNNING")
SECONDS_BETWEEN_LOOKS = 0.25
# Nobody waits for a night, so it can outlast whatever made it fail.
PATIENT: dict[str, Any] = {"retries": 20, "retry_delay_seconds": 30}
# `serve` gives up on a request soon, to notice that its server has gone. A run must outlast one that is only busy.
RUNS_RETRIES = 5
# A run keeps its claim between tries.
_until_exit = ExitStack()


def ask(deployments: str, study: str, out: str | None = None) -> FlowRun:
    parameters = {"study": study, "out": out}
    return schedule(f"nullsift-validate/{deployments}", parameters=parameters, flow_run_name=f"validate {study}")


def catch_up(workspace: Workspace, deployments: str, client: SyncPrefectClient) -> None:
    """Ask for each study that has changed since its last validation. Events can be lost, and the store can't."""
    deployment = client.read_deployment_by_name(f"nullsift-validate/{deployments}").id
    asked = [run.parameters.get("study") for run in runs_in(client, deployment, *UNFINISHED)]
    try:
        collect(workspace)
        for study in overview(workspace):
            if study["needs_validation"] and study["strategies"] and study["study"] not in asked:
                ask(deployments, study["study"])
    except NullsiftError as error:
        log.error("nullsift: %s", error)


def validate(workspace: Workspace, study: str, out: str | None) -> tuple[Findings, Path] | None:
    """Have `serve` validate a study. Returns what its flow did, or None if there is no `serve` or it stops first."""
    if (served := address.find(workspace)) is None:
        return None
    theirs = (url := users_server()) and shown(url) == served.url
    with connected(workspace, url if url and theirs else served.url):
        run = ask(served.deployments, study, out)
        log.info("Waiting for `nullsift serve` to validate the study. It does so even if this command is stopped.")
        with temporary_settings({PREFECT_CLIENT_MAX_RETRIES: 1}), get_client(sync_client=True) as client:
            while address.find(workspace):
                if run.state and run.state.is_final():
                    return _outcome(workspace, study, run, run.state)
                time.sleep(SECONDS_BETWEEN_LOOKS)
                # `serve` starts its own server again.
                with suppress(*() if theirs else (httpx.HTTPError,)):
                    run = _followed(client, run.id)
    log.info("`nullsift serve` has stopped, so the study is validated here.")
    return None


def _followed(client: SyncPrefectClient, run_id: UUID) -> FlowRun:
    """The run, or the one that has taken its place."""
    run = client.read_flow_run(run_id)
    if run.state and run.state.name == MERGED and (later := run.state.state_details.child_flow_run_id):
        return _followed(client, later)
    return (run.state and run.state.is_crashed() and retry(run)) or run


def _outcome(workspace: Workspace, study: str, run: FlowRun, state: State) -> tuple[Findings, Path]:
    if state.is_completed():
        with transaction(workspace) as database:
            recorded = runs.find(database, study, int(run.labels[RUN_LABEL]))
            if findings := runs.load_findings(database, recorded):
                return findings, Path(recorded.report)
        raise NullsiftError("`nullsift serve` is of another version. Restart it, and validate the study again.")
    if state.is_failed():
        raise (InputError if state.name == REFUSED else NullsiftError)(state.message)
    raise NullsiftError(f"The run was {state.type.value.lower()} in Prefect. All that was added is kept.")


def in_turn(flow: Flow[..., Any], workspace: Workspace, deployments: str) -> Flow[..., Any]:
    """The flow as the runner starts it, in a process of its own."""
    parent = os.getpid()

    @wraps(flow.fn)
    def body(*_: Any, **__: Any) -> Any:
        end_with(parent)
        # Ctrl-C reaches this process too, and it is for `serve` to stop it.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        progress.show()
        quieten()
        context = FlowRunContext.get()
        assert context
        assert context.flow_run
        if context.flow_run.run_count <= 1:
            _claim(workspace, context.flow_run.id)
        with temporary_settings({PREFECT_CLIENT_MAX_RETRIES: RUNS_RETRIES}), get_client(sync_client=True) as client:
            run = client.read_flow_run(context.flow_run.id)
            return _wait_for_turn(client, run) or _work(flow, workspace, deployments, client, run)

    def recover(flow: Flow[..., Any], flow_run: FlowRun, state: State) -> None:
        with get_client(sync_client=True) as client:
            close(workspace, client, flow_run.id, state)

    served = flow.with_options(on_crashed=[*flow.on_crashed_hooks, recover], **PATIENT if flow.retries else {})
    served.fn = body
    return served


def _claim(workspace: Workspace, run_id: UUID) -> None:
    _until_exit.enter_context(claimed(workspace, run_id))


def _work(flow: Flow[..., Any], workspace: Workspace, deployments: str, client: SyncPrefectClient, run: FlowRun) -> Any:
    # The run may have been scheduled before the workspace was moved or copied.
    parameters, study = run.parameters | {"workspace": str(workspace.root)}, run.parameters.get("study")
    client.update_flow_run(run.id, parameters=parameters)
    log.info("Started: %s.", run.name)
    try:
        if study is None:
            catch_up(workspace, deployments, client)
            return flow.fn(**parameters)
        collect(workspace, study)
        # On a team's server the event may be meant for another workspace.
        if all(each["study"] != study for each in overview(workspace)):
            log.warning("%s", lacking := workspace.lacks(study))
            return states.Cancelled(name="Skipped", message=str(lacking))
        findings, _ = flow.fn(**parameters)
        return client.update_flow_run_labels(run.id, {RUN_LABEL: findings.ledger.run})
    except Exception as error:
        expected = isinstance(error, NullsiftError)
        log.error("nullsift: %s", error, exc_info=not expected)
        if flow.retries and not isinstance(error, InputError):
            raise
        message = str(error) if expected else f"The run failed: {error!r}"
        return states.Failed(name=REFUSED if isinstance(error, InputError) else "Failed", message=message)
    finally:
        log.info("Finished: %s.", run.name)


def _wait_for_turn(client: SyncPrefectClient, run: FlowRun) -> State | None:
    """Wait for the study's earlier runs, and cover its later ones. Returns this run's end if another covers it."""
    while True:
        others = [
            each
            for each in runs_in(client, run.deployment_id, *UNFINISHED)
            if each.id != run.id and each.parameters.get("study") == run.parameters.get("study")
        ]
        ahead = sorted((each for each in others if _start(each) < _start(run)), key=_start)
        for place, each in enumerate(ahead):
            # It will see all that this run would, if it has yet to begin its work or began after this was due.
            if _is_alike(each, run) and (place or _start(each) >= (run.expected_start_time or _start(run))):
                return _merged(each)
        for each in others:
            if not each.start_time and _is_alike(each, run):
                client.set_flow_run_name(each.id, run.name)
                client.set_flow_run_state(each.id, _merged(run), force=True)
        if not ahead:
            return None
        time.sleep(4 * SECONDS_BETWEEN_LOOKS)


def runs_in(client: SyncPrefectClient, deployment: UUID | None, *types: str) -> list[FlowRun]:
    """A deployment's runs that are due, and in one of these types of state."""
    wanted = {
        "deployment_id": {"any_": [deployment]},
        "state": {"type": {"any_": types}},
        "expected_start_time": {"before_": datetime.now(UTC)},
    }
    return client.read_flow_runs(flow_run_filter=FlowRunFilter.model_validate(wanted))


def _start(run: FlowRun) -> datetime:
    return run.start_time or datetime.max.replace(tzinfo=UTC)


def _is_alike(one: FlowRun, other: FlowRun) -> bool:
    names = {*one.parameters, *other.parameters} - {"workspace"}
    return all(one.parameters.get(name) == other.parameters.get(name) for name in names)


def _merged(into: FlowRun) -> State:
    details = StateDetails(child_flow_run_id=into.id)
    return states.Cancelled(name=MERGED, message="Another run covers this one.", state_details=details)
