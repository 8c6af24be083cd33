"""A study's audits."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict

import pyarrow as pa

from nullsift.plan import Plan
from nullsift.records import from_json, to_json
from nullsift.store.database import Database
from nullsift.store.studies import StoredStudy, revise
from nullsift.validation.audited import Recorded, TrialAudit
from nullsift.validation.audits import AuditFindings


def of_study(database: Database, study: StoredStudy) -> list[Recorded]:
    """Oldest first."""
    found = []
    for revision, identity, plan, text in database.rows("audits/of_study", study=study.name, revision=study.revision):
        rows = database.rows("audits/trials", revision=revision)
        trials, sweeps = {trial: TrialAudit(*rest) for trial, _, *rest in rows}, Counter(row[1] for row in rows)
        findings = from_json(AuditFindings, json.loads(text))
        found.append(Recorded(identity, Plan(**json.loads(plan)), findings, trials, sweeps))
    return found


def sizes(study: StoredStudy) -> dict[int, int]:
    """The trials with returns that each sweep began or declared, by its revision."""
    found = Counter[int]()
    for sweep in study.sweeps:
        found[sweep.tops_up or sweep.revision] += sweep.entry.new + sweep.entry.unkept
    return found


def add(
    database: Database, study: str, identity: str, plan: Plan, findings: AuditFindings, trials: Mapping[int, TrialAudit]
) -> None:
    revision, texts = revise(database, study, "audit"), map(json.dumps, (asdict(plan), to_json(findings)))
    database.rows("audits/add", revision=revision, identity=identity, plan=next(texts), findings=next(texts))
    if trials:
        rows = [{"trial": trial, **own._asdict()} for trial, own in trials.items()]
        database.rows("audits/add_trials", pa.Table.from_pylist(rows), revision=revision)
