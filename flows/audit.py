"""The audit of a study's search."""

from prefect import Flow, flow
from prefect.task_runners import ThreadPoolTaskRunner

from nullsift.ledger.audits import StudyAudit
from nullsift.stats.threads import cores
from nullsift.tasks.audit import record_audit, replay_and_probe
from nullsift.validation.audits import AuditFindings


def audit_flow(audit: StudyAudit) -> Flow[..., AuditFindings]:
    """The search is no parameter and the flow has no deployment, so no server, event or file can name code to run."""

    @flow(
        name="nullsift-audit",
        flow_run_name="audit {study}",
        # One more than the helpers, so that none waits while a task begins or ends.
        task_runner=ThreadPoolTaskRunner(max_workers=cores() + 1),
        persist_result=False,
    )
    def audit_search(study: str, workspace: str) -> AuditFindings:
        """Replay the search on markets with no edge, look for look-ahead, and record what was found."""
        conclusion = replay_and_probe(audit)
        return record_audit(audit, conclusion)

    return audit_search
