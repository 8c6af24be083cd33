"""Runs that end badly: a failure is announced, and a run whose process was killed does not stay `Running`.

Whoever runs a flow holds a lock named after the run. A lock that nobody holds marks a run that has died.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, cast
from uuid import UUID

from filelock import FileLock
from prefect import Flow, get_client, runtime, states
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import FlowRunFilter, TaskRunFilter
from prefect.client.schemas.objects import FlowRun, FlowRunPolicy, State
from prefect.deployments import run_deployment
from prefect.exceptions import ObjectNotFound

from nullsift.runtime.address import try_lock
from nullsift.runtime.alerts import alert
from nullsift.runtime.processes import off_loop
from nullsift.runtime.server import DAYS_KEPT
from nullsift.store.workspace import Workspace, now

SECONDS_KEPT = DAYS_KEPT * 24 * 3600
# The tag of a run that repeats a crashed one, and the failed state of a flow that has told of its problems itself.
RETRY, PROBLEMS = "retry", "Problems"


def announce(flow: Flow[..., Any], flow_run: FlowRun, state: State) -> None:
    """A hook for failures and crashes. A command that is interrupted has someone watching it."""
    if state.name != PROBLEMS and (state.is_failed() or flow_run.deployment_id):
        _alert(Workspace.at(flow_run.parameters.get("workspace")), flow_run, state)


def with_problems(message: str, result: object) -> State:
    """The failed state of a flow whose steps have had their own tries, so that it is not tried again as a whole."""
    with get_client(sync_client=True) as client:
        client.update_flow_run(UUID(runtime.flow_run.id), empirical_policy=FlowRunPolicy(retries=0))
    return states.Failed(name=PROBLEMS, message=message, data=result)


def _alert(workspace: Workspace, ended: FlowRun, state: State) -> None:
    """The same fault in the same job is announced once a day."""
    study, outcome = ended.parameters.get("study"), state.type.value.lower()
    work = "audit" if ended.name == f"audit {study}" else "validation"
    job = f"The {work} of study {study!r}" if study else "The nightly run"
    body = f"{state.message}\nWorkspace: {workspace.root}"
    alert(workspace, f"{now().date()} {job} {body}", f"nullsift.run.{outcome}", f"{job} {outcome}", body)


@contextmanager
def claimed(workspace: Workspace, run_id: UUID) -> Iterator[None]:
    """The claim is left behind unless all went well, for `tidy` to see how the run ended."""
    workspace.claims.mkdir(parents=True, exist_ok=True)
    claim = workspace.claims / str(run_id)
    with FileLock(workspace.claims / f"{run_id}.lock"):
        claim.touch()
        yield
        claim.unlink()
    claim.with_suffix(".lock").unlink(missing_ok=True)


def tidy(workspace: Workspace, client: SyncPrefectClient) -> None:
    """Mark dead runs Crashed, and remove what has lain unread."""
    for claim in workspace.claims.glob("*-????????????"):
        if lock := try_lock(claim.with_suffix(".lock")):
            try:
                # A run that this server does not know belongs to another.
                with suppress(ObjectNotFound):
                    close(workspace, client, UUID(claim.name), states.Crashed(message="Its process was killed."))
                    claim.unlink(missing_ok=True)
            finally:
                lock.release()
            claim.with_suffix(".lock").unlink(missing_ok=True)
    for path in (*workspace.claims.glob("*"), *workspace.alerts.glob("[!.]*"), *workspace.prefect.glob("results/*")):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > SECONDS_KEPT:
                path.unlink()


def close(workspace: Workspace, client: SyncPrefectClient, run_id: UUID, state: State) -> None:
    """Give a run that no process is working on, and its unfinished tasks, a final state."""
    found = client.read_flow_run(run_id)
    if found.state and found.state.is_final():
        state = found.state
    # A served run may have crashed after its runner, which would have told of it.
    if state.is_crashed() and (state is not found.state or found.deployment_id):
        _alert(workspace, found, state)
    if state.is_completed() or state.is_failed():
        return
    of_run = FlowRunFilter.model_validate({"id": {"any_": [run_id]}})
    unfinished = TaskRunFilter.model_validate({"state": {"type": {"any_": ["PENDING", "RUNNING"]}}})
    while tasks := client.read_task_runs(flow_run_filter=of_run, task_run_filter=unfinished):
        for task in tasks:
            client.set_task_run_state(task.id, State(type=state.type, message=state.message), force=True)
    if state.is_crashed():
        retry(found)
    if state is not found.state:
        client.set_flow_run_state(run_id, state, force=True)


def retry(crashed: FlowRun) -> FlowRun | None:
    """A deployment's run is tried once more."""
    return again(crashed, [RETRY]) if crashed.deployment_id and RETRY not in crashed.tags else None


def again(run: FlowRun, tags: list[str]) -> FlowRun:
    """The run that takes this one's place. Asking twice gives the same."""
    repeated: dict[str, Any] = {"parameters": run.parameters, "flow_run_name": run.name, "tags": tags}
    return schedule(str(run.deployment_id), idempotency_key=f"after {run.id}", **repeated)


def schedule(deployment: str, **options: Any) -> FlowRun:
    """A run that is due now. It is not waited for."""
    return cast(FlowRun, off_loop(lambda: run_deployment(deployment, timeout=0, as_subflow=False, **options)))
