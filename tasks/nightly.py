"""The steps of a night."""

from collections.abc import Mapping
from dataclasses import asdict
from datetime import date
from typing import Any

from prefect import Task, allow_failure, unmapped
from prefect.artifacts import create_markdown_artifact

from nullsift.live import nightly, sources
from nullsift.live.nightly import Judged, Snapshot
from nullsift.live.nights import Tonight, recent_alerts
from nullsift.live.records import Night
from nullsift.runtime.alerts import alert, deliver, heartbeat
from nullsift.store.workspace import Workspace
from nullsift.tasks.step import step

# A source may be half written, or the store held by another program.
RETRIED: dict[str, Any] = {"retries": 2, "retry_delay_seconds": [1, 3]}


def for_each(task: Task[..., Any], studies: list[str], shared: object, **mapped: Any) -> dict[str, Any]:
    """Map a task over studies. Each gets its future, which a later task receives as the result or the error."""
    futures = task.map(studies, unmapped(shared), **mapped)
    futures.wait()
    return dict(zip(studies, map(allow_failure, futures), strict=True))


@step("pull live returns", task_run_name="pull the live returns of {study}", **RETRIED)
def pull_source(study: str, workspace: Workspace) -> None:
    sources.pull(workspace, study)


@step("read the promotions")
def read_promotions(workspace: Workspace, as_of: date | None) -> Tonight:
    return Tonight(workspace, as_of)


@step("weigh the evidence", task_run_name="weigh the evidence in {study}", **RETRIED)
def judge(study: str, tonight: Tonight) -> Judged:
    return Judged(study, tonight)


@step("take a snapshot", task_run_name="take a snapshot of {study}", **RETRIED)
def take_snapshot(study: str, tonight: Tonight, judged: Judged | Exception) -> Snapshot | None:
    return nightly.snapshot(judged, tonight) if isinstance(judged, Judged) else None


@step("write the nightly report")
def write_report(tonight: Tonight, *outcomes: Mapping[str, Any]) -> Night:
    return nightly.report(tonight, *outcomes)


@step("send alerts")
def send_alerts(workspace: Workspace) -> None:
    for each in recent_alerts(workspace):
        alert(workspace, **asdict(each))
    deliver(workspace)


@step("send the heartbeat")
def send_heartbeat(workspace: Workspace, night: Night) -> None:
    if night.night is not None:
        heartbeat(workspace)


@step("show the statuses")
def show_statuses(night: Night) -> None:
    create_markdown_artifact(
        f"## {night.to_do}\n\n{night.headline}\n\n    {night.report}", "live-strategies", f"As of {night.as_of}"
    )
