"""The steps of a night, as tasks."""

from dataclasses import asdict

from prefect.artifacts import create_markdown_artifact

from nullsift.live.nightly import Watch
from nullsift.live.nights import recent_alerts
from nullsift.live.records import Night
from nullsift.store.workspace import Workspace
from nullsift.tasks.alerts import alert, deliver
from nullsift.tasks.stages import stage


def _show_statuses(night: Night) -> None:
    create_markdown_artifact(f"## {night.headline}\n\n    {night.report}", "live-strategies", f"As of {night.as_of}")


def _send_alerts(workspace: Workspace) -> None:
    for each in recent_alerts(workspace):
        alert(workspace, **asdict(each))
    deliver(workspace)


pull_sources = stage(Watch.pull, "pull live returns")
judge = stage(Watch.judge, "weigh the evidence").with_options(task_run_name="weigh the evidence in {study}")
take_snapshot = stage(Watch.snapshot, "take a snapshot").with_options(task_run_name="take a snapshot of {study}")
write_report = stage(Watch.report, "write the nightly report")
send_alerts = stage(_send_alerts, "send alerts")
show_statuses = stage(_show_statuses, "show the statuses")
