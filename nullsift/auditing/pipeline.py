"""The order of an audit's steps. The flow and `nullsift.audit` both run this."""

from dataclasses import dataclass

from nullsift.auditing import conclusions
from nullsift.auditing.case import Case
from nullsift.auditing.look_ahead import Investigation
from nullsift.auditing.probes import Prober
from nullsift.auditing.replays import Replays, rank
from nullsift.auditing.subject import Run
from nullsift.auditing.tracing import finding, trace
from nullsift.validation.audited import TrialAudit
from nullsift.validation.audits import AuditFindings


@dataclass(frozen=True)
class Conclusion:
    """An audit's findings, and what it found of each trial by name."""

    findings: AuditFindings
    trials: dict[str, TrialAudit]


def run_audit(case: Case, run: Run, replays: int, seed: int, kept: Replays) -> Conclusion:
    scores, alpha = case.scores, case.universe.plan.alpha
    ranking = rank(run, scores, replays, seed, alpha, kept)
    p, champion = ranking.p, ranking.champion
    found = Investigation(Prober(run, case.subject.market, case.trials), champion, seed)
    found.examine(thoroughly=p[champion] <= alpha)
    look_ahead, chosen = trace(found)
    # Other columns are changed only to make sure of a pass.
    if p[champion] <= alpha and case.subject.market.outside and not found.leaks[champion]:
        found.look_outside()
        look_ahead += [finding(found, "outside", found.outside)] if found.outside.any() else []
    findings = conclusions.conclude(case.subject, case.universe, scores, ranking, found, look_ahead, chosen, seed)
    kinds = {name: each.kind for each in look_ahead for name in each.trials}
    rows = zip(scores.names, p.tolist(), ranking.refutes, conclusions.cleared(found).tolist(), strict=True)
    return Conclusion(findings, {row[0]: TrialAudit(*row[1:], kinds.get(row[0])) for row in rows})
