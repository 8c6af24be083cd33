"""The validation of a stored study."""

from pathlib import Path

from prefect import flow, tags
from prefect.task_runners import ThreadPoolTaskRunner

from nullsift.decision.pipeline import decide
from nullsift.runtime.recovery import announce
from nullsift.stats.threads import cores
from nullsift.store.cache import StudyCache
from nullsift.store.universe import StoredUniverse, under_original_plan
from nullsift.store.workspace import Workspace
from nullsift.tasks.decision import DECISION_TASKS
from nullsift.tasks.validation import (
    as_tasks,
    diagnose,
    keep,
    pull_returns,
    read_ledger,
    recall,
    show_verdict,
    write_report,
)
from nullsift.validation.findings import Findings, Verdict
from nullsift.validation.pipeline import run_tiers


@flow(
    name="nullsift-validate",
    flow_run_name="validate {study}",
    task_runner=ThreadPoolTaskRunner(max_workers=cores()),
    persist_result=False,
    on_failure=[announce],
    on_crashed=[announce],
)
def validate_study(
    study: str, workspace: str | None = None, trials: int | None = None, out: str | None = None
) -> tuple[Findings, Path]:
    """Test every trial of a study against its benchmark, decide what to hold, and write the report."""
    home = Workspace.at(workspace)
    universe, cache = pull_returns(home, study, trials), StudyCache(home, study)
    findings, original = recall(universe, cache) or _test_and_decide(universe, cache)
    findings = read_ledger(findings, universe, original)
    report = write_report(universe, findings, out)
    show_verdict(findings, report)
    return findings, report


def _test_and_decide(universe: StoredUniverse, cache: StudyCache) -> tuple[Findings, Verdict | None]:
    """The findings, and the verdict under the study's first plan if that was amended."""
    outcome = run_tiers(universe, as_tasks(universe, cache))
    findings = decide(diagnose(outcome), outcome, DECISION_TASKS)
    with tags("original plan"):
        amended = under_original_plan(universe)
        original = run_tiers(amended, as_tasks(amended, cache)).verdict if amended else None
    keep(universe, cache, findings, original)
    return findings, original
