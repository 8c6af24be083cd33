"""The nightly re-validation of live strategies."""

from prefect import flow
from prefect.client.schemas.objects import State
from prefect.task_runners import ThreadPoolTaskRunner

from nullsift.live import sources
from nullsift.live.nightly import turn
from nullsift.live.nights import checked_day
from nullsift.live.records import Night
from nullsift.runtime.recovery import announce, with_problems
from nullsift.store.workspace import Workspace
from nullsift.tasks import nightly as steps
from nullsift.tasks.nightly import for_each


@flow(
    name="nullsift-nightly",
    flow_run_name="re-validate live strategies",
    # A study's steps use every core.
    task_runner=ThreadPoolTaskRunner(max_workers=1),
    persist_result=False,
    retries=2,
    retry_delay_seconds=2,
    on_failure=[announce],
    on_crashed=[announce],
)
def nightly(workspace: str | None = None, as_of: str | None = None) -> Night | State:
    """Weigh the evidence on every live strategy, write the report, and tell of what changed."""
    home, day = Workspace.at(workspace), checked_day(as_of)
    with turn(home):
        pulled = for_each(steps.pull_source, sources.studies(home), home)
        tonight = steps.read_promotions(home, day, wait_for=list(pulled.values()))
        judged = for_each(steps.judge, tonight.studies, tonight)
        snapshots = for_each(steps.take_snapshot, tonight.studies, tonight, judged=list(judged.values()))
        night = steps.write_report(tonight, pulled, judged, snapshots)
        steps.send_alerts(home, wait_for=[night])
    steps.send_heartbeat(home, night)
    steps.show_statuses(night)
    return with_problems(night.headline, night) if night.problems else night
