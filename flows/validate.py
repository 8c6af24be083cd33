"""The validation of a stored study."""

from pathlib import Path

from prefect import flow
from prefect.task_runners import ThreadPoolTaskRunner

from nullsift.stats.threads import cores
from nullsift.store.workspace import Workspace
from nullsift.tasks import stages
from nullsift.tasks.artifacts import show_verdict
from nullsift.tasks.bootstrap import fan_out_bootstrap
from nullsift.validation.findings import Findings


@flow(
    name="nullsift-validate",
    flow_run_name="validate {study}",
    task_runner=ThreadPoolTaskRunner(max_workers=cores()),
    persist_result=False,
)
def validate_study(
    study: str, workspace: str | None = None, trials: int | None = None, out: str | None = None
) -> tuple[Findings, Path]:
    """Test every trial of a study against its benchmark, and write the report."""
    home = Workspace.at(workspace)
    universe = stages.pull_returns(home, study, trials)
    survey = stages.test_each(universe)
    resampled = fan_out_bootstrap(home, universe, survey)
    p_bh = stages.screen(universe, survey)
    p_holm = stages.confirm(universe, survey, resampled)
    contest = stages.test_champion(universe, survey, resampled)
    findings = stages.decide(universe, survey, resampled, p_bh, p_holm, contest)
    findings = stages.diagnose(findings, universe, survey, resampled, contest)
    findings = stages.read_ledger(findings, universe, stages.test_original_plan(universe))
    report = stages.write_report(universe, findings, out)
    show_verdict(findings, report)
    return findings, report
