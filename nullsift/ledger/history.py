"""The ledger that a run's report shows: the study's history up to that run, and what changed."""

import json
from dataclasses import asdict, replace
from itertools import pairwise

from nullsift.decision.pipeline import validate
from nullsift.errors import NullsiftError
from nullsift.figures import counted, figure
from nullsift.progress import log
from nullsift.store import audits, runs
from nullsift.store.database import Database, transaction
from nullsift.store.runs import StoredRun
from nullsift.store.studies import StoredPlan, StoredStudy, holdout, load, visit
from nullsift.store.universe import StoredUniverse, load_universe, under_original_plan
from nullsift.store.workspace import Workspace
from nullsift.validation.findings import Findings, Verdict
from nullsift.validation.ledger import Amendment, Copy, Ledger
from nullsift.validation.looks import Looks
from nullsift.validation.pipeline import run_tiers

COPIES_LISTED = 100
NAMES_LISTED = 5


def with_ledger(
    findings: Findings, universe: StoredUniverse, original: Verdict | None, repeating: StoredRun | None = None
) -> Findings:
    """The findings with their ledger, as a new run or as the one that they repeat.

    `original` is the verdict under the study's first plan, where that was amended.
    """
    study = universe.stored
    with transaction(universe.workspace) as database:
        if repeating:
            number, previous = repeating.id, repeating.result["ledger"]["previous_run"]
        else:
            number, previous = database.value("runs/next"), database.value("runs/latest", study=study.name)
        copies = database.rows(
            "trials/copies", sweeps=study.standing, but=list(study.retractions), listed=COPIES_LISTED
        )
        ledger = Ledger(
            run=number,
            sweeps=[sweep.entry for sweep in study.sweeps],
            copies=[Copy(name, source) for name, source, _ in copies],
            copy_count=copies[0][2] if copies else 0,
            amendments=[_amendment(*pair) for pair in pairwise(study.plans)],
            original_verdict=original,
            holdout=holdout(database, study),
            cash_assumed=study.plan.cash == "zero" and database.value("plans/assumes_cash", study=study.name),
            previous_run=previous,
            retractions=list(study.retractions.values()),
        )
        if previous is not None:
            before = runs.find(database, study.name, previous)
            ledger = replace(ledger, changes=_outcome_changes(before, findings) + _events(database, before, study))
    return replace(findings, ledger=ledger)


def reproduce(workspace: Workspace, study: str, run: int) -> Findings:
    """A recorded run again, on the study as it stood then. Raises unless every figure is the same."""
    with visit(workspace, study) as (database, _):
        recorded = runs.find(database, study, run)
    then, made_with = recorded.result, recorded.result["provenance"]["versions"]
    if not recorded.is_current:
        raise NullsiftError(
            f"Run {run} of study {study!r} can't be reproduced: the method has changed since nullsift "
            f"{made_with['nullsift']} made it. Its report and record stand. Validate the study for today's verdict."
        )
    universe = load_universe(workspace, study, then["trials"], recorded.revision, Looks(**then["looks"]))
    original = under_original_plan(universe)
    findings = with_ledger(validate(universe), universe, run_tiers(original).verdict if original else None, recorded)
    if differences := runs.differences(recorded, findings):
        raise NullsiftError(
            f"Run {run} of study {study!r} came out differently, in: {', '.join(differences)}. "
            f"It was made with {json.dumps(made_with)}. Install those versions."
        )
    log.info("Run %d is reproduced exactly.", run)
    return findings


def _amendment(before: StoredPlan, after: StoredPlan) -> Amendment:
    old, new = asdict(before.plan), asdict(after.plan)
    changed = [name for name in new if new[name] != old[name]]
    return Amendment(after.made_at, str(after.reason), {k: old[k] for k in changed}, {k: new[k] for k in changed})


def _outcome_changes(before: StoredRun, findings: Findings) -> list[str]:
    old, champion = before.result, findings.champion
    pairs = {
        "The verdict": (old["verdict"].replace("_", " "), findings.verdict.replace("_", " ")),
        "The champion": (old["champion"]["name"] if old["champion"] else "none", champion.name if champion else "none"),
        "The number of trials": (figure(old["trials"], "count"), figure(findings.trials, "count")),
        "The number stored": (figure(old["strategies"], "count"), figure(len(findings.strategies), "count")),
        "The first date": (old["first_date"], findings.first_date),
        "The last date": (old["last_date"], findings.last_date),
    }
    for package, version in findings.provenance.versions.items():
        pairs[f"The version of {package}"] = (old["provenance"]["versions"].get(package, "none"), version)
    changes = [f"{what} went from {was} to {now}." for what, (was, now) in pairs.items() if was != now]
    if not before.is_current:
        changes.insert(0, "The method has changed, so the same data can give another verdict.")
    confirmed = runs.confirmed(findings)
    for what, names, others in (
        ("Newly confirmed", confirmed, set(before.confirmed)),
        ("No longer confirmed", before.confirmed, set(confirmed)),
    ):
        if moved := [name for name in names if name not in others]:
            more = f" and {figure(len(moved) - NAMES_LISTED, 'count')} more" if moved[NAMES_LISTED:] else ""
            changes.append(f"{what}: {', '.join(moved[:NAMES_LISTED])}{more}.")
    return changes


def _events(database: Database, before: StoredRun, study: StoredStudy) -> list[str]:
    then = load(database, study.name, before.revision)
    assert then is not None
    events = []
    if added := study.sweeps[len(then.sweeps) :]:
        events.append(f"{counted(len(added), 'sweep was', 'sweeps were')} added.")
    if any(sweep.entry.revised or sweep.entry.corrected for sweep in added):
        events.append("Stored returns were revised.")
    events += [
        f"{each.strategy} was retracted: {each.reason}"
        for trial, each in study.retractions.items()
        if trial not in then.retractions
    ]
    gone = {sweep.revision for sweep in then.sweeps} - set(then.standing)
    events += [
        f"Sweep {sweep.entry.number} was retracted: {sweep.entry.retracted}"
        for sweep in study.sweeps
        if sweep.entry.retracted and sweep.revision not in gone
    ]
    events += [f"The plan was amended: {plan.reason}" for plan in study.plans[len(then.plans) :]]
    if then.mandate != study.mandate:
        events.append("The horizon, target volatility, grouping or book was changed.")
    if then.revision < study.revision and holdout(database, then) != holdout(database, study):
        events.append("The holdout was opened.")
    if len(audits.of_study(database, then)) < len(audits.of_study(database, study)):
        events.append("The search was audited.")
    return events
