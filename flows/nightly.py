"""The nightly re-validation of live strategies."""

from prefect import flow

from nullsift.live.nightly import watch
from nullsift.live.records import Night
from nullsift.store.workspace import Workspace
from nullsift.tasks import nightly as steps


@flow(name="nullsift-nightly", flow_run_name="re-validate live strategies", persist_result=False)
def nightly(workspace: str | None = None, as_of: str | None = None) -> Night:
    """Weigh the evidence on every live strategy, write the report, and tell of what changed."""
    home = Workspace.at(workspace)
    with watch(home, as_of) as tonight:
        steps.pull_sources(tonight)
        for study in tonight.studies:
            steps.judge(tonight, study)
            steps.take_snapshot(tonight, study)
        night = steps.write_report(tonight)
        steps.send_alerts(home)
    steps.show_statuses(night)
    return night
