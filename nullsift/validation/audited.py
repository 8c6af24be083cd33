"""What a study's audits count for. No number of attempts can turn a failure into a pass."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from nullsift.figures import figure
from nullsift.plan import Plan
from nullsift.validation.audits import LEAKS, AuditFindings, LookAheadKind

# A failure is overtaken only by an audit on a history this much longer.
NEW_EVIDENCE = 1.25
NOTES = {"ahead": "an audit found that it sees later prices", "own_bar": "an audit found that it sees its own bar"}


class TrialAudit(NamedTuple):
    """Its `p` among the replays' champions, whether that `refutes` it, and whether it was `cleared` of look-ahead."""

    p: float
    refutes: bool
    cleared: bool
    look_ahead: LookAheadKind | None


@dataclass(frozen=True)
class Recorded:
    """An audit under the `plan` of its day, with the stored `trials` that it reproduced, by id, and their sweeps."""

    identity: str
    plan: Plan
    findings: AuditFindings
    trials: Mapping[int, TrialAudit]
    sweeps: Mapping[int, int]


@dataclass(frozen=True)
class Audited:
    """Trials by label. Those that `passed` have the ratio that their search finds by luck, and the `rebuilt` ones came
    from a search that makes its choices anew on each market. Those that `leak` have a note, and `suspects` came with
    one that does. `remarks` say why a pass does not count. `records` are the audits, oldest first.
    """

    passed: Mapping[str, float] = field(default_factory=dict)
    rebuilt: Collection[str] = ()
    failed: Collection[str] = ()
    leak: Mapping[str, str] = field(default_factory=dict)
    suspects: Collection[str] = ()
    remarks: Mapping[str, str] = field(default_factory=dict)
    records: Sequence[AuditFindings] = ()


def searches(audits: Mapping[str, Collection[int]], sizes: Mapping[int, int]) -> int:
    """How many had a chance to pass: each audit, given with its sweeps, and each sweep that none has touched."""
    touched = {sweep for sweeps in audits.values() for sweep in sweeps}
    return sum(map(bool, audits.values())) + sum(size > 0 for sweep, size in sizes.items() if sweep not in touched)


def standing(
    audits: Sequence[Recorded],
    plan: Plan,
    sizes: Mapping[int, int],
    trials: Sequence[tuple[int, str, int]],
    held_up: Collection[str],
) -> Audited:
    """`sizes` has the trials that each sweep began, and `trials` the id, label and sweep of those that stand."""
    labels = {trial: label for trial, label, _ in trials}
    count = searches({audit.identity: audit.sweeps for audit in audits}, sizes)
    passed, remarks, refuted = dict[str, float](), dict[str, str](), dict[str, int]()
    rebuilt, failed = set[str](), set[str]()
    for audit in audits:
        found, is_alike, has_leaks = audit.findings, question(audit.plan) == question(plan), _has_leaks(audit)
        is_whole = all(reproduced >= sizes[sweep] for sweep, reproduced in audit.sweeps.items())
        for label, own in ((labels[trial], own) for trial, own in audit.trials.items() if trial in labels):
            # A leak wins every replay, which says nothing against the trials beside it.
            if own.refutes and is_alike and not has_leaks:
                refuted[label] = found.periods
                passed.pop(label, None)
                failed.update([label] if found.p > plan.alpha else [])
            elif own.p <= plan.alpha and own.cleared:
                stands = found.periods < NEW_EVIDENCE * refuted.get(label, 0)
                if remark := _remark(
                    own.p * count > plan.alpha and count, is_alike, found.responds or is_whole, stands
                ):
                    remarks[label] = f"It passed an audit (p {figure(own.p, 'p')}), which does not count: {remark}."
                else:
                    passed[label] = found.luck_information_ratio or 0.0
                    rebuilt.update([label] if found.responds else [])
                    failed.discard(label)
    leak, suspects = _look_ahead(audits, trials)
    remarks = {label: remark for label, remark in remarks.items() if label not in passed}
    records = list({audit.identity: audit.findings for audit in audits}.values())
    return Audited(passed, rebuilt & passed.keys(), failed.difference(held_up), leak, suspects, remarks, records)


def _has_leaks(audit: Recorded) -> bool:
    return any(each.kind in LEAKS for each in audit.findings.look_ahead)


def _look_ahead(audits: Sequence[Recorded], trials: Sequence[tuple[int, str, int]]) -> tuple[dict[str, str], set[str]]:
    """A note on each trial that leaks, and the trials that are in doubt or came with one and were not cleared."""
    tainted = {sweep for audit in audits if _has_leaks(audit) for sweep in audit.sweeps}
    labels = {trial: label for trial, label, _ in trials}
    found = [(labels[trial], own) for audit in audits for trial, own in audit.trials.items() if trial in labels]
    leak = {label: NOTES[str(own.look_ahead)] for label, own in found if own.look_ahead in LEAKS}
    cleared = {label for label, own in found if own.cleared}
    doubted = {label for label, own in found if not own.cleared and own.look_ahead == "outside"}
    beside = {label for _, label, sweep in trials if sweep in tainted and label not in cleared}
    return leak, (doubted | beside) - leak.keys()


def question(plan: Plan) -> tuple[str | None, ...]:
    """The settings that say what is to be beaten."""
    return plan.benchmark, plan.benchmark_by, plan.measure, plan.factors, plan.cash


def _remark(rivals: int, is_alike: bool, covers: bool, failure_stands: bool) -> str | None:
    if not is_alike:
        return "the plan's benchmark or measure has changed since"
    if failure_stands:
        return "it had failed an earlier one, and that stands until the history is a quarter longer"
    if not covers:
        return "that function chooses nothing and gives only some of its sweep's trials, so it is not the search"
    return f"the study has had {rivals:,} searches and audits, and p is multiplied by that" if rivals else None
