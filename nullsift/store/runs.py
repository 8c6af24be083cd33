"""Recording each run, with enough to repeat it."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import polars as pl

from nullsift.errors import InputError
from nullsift.records import from_json
from nullsift.store.database import Database, transaction
from nullsift.store.universe import StoredUniverse
from nullsift.store.workspace import now
from nullsift.validation.findings import METHOD, Findings


@dataclass(frozen=True)
class StoredRun:
    """`result` is the run's result.json, and `revision` the last change to the study that it saw."""

    id: int
    revision: int
    confirmed: list[str]
    table_digest: str
    report: str
    result: dict[str, Any]

    @property
    def is_current(self) -> bool:
        """Whether today's method made it. The first method's runs have no number."""
        return bool(self.result["provenance"].get("method") == METHOD)


def find(database: Database, study: str, run: int) -> StoredRun:
    for row in database.records("runs/find", study=study, run=run):
        return StoredRun(**row | {"result": json.loads(row["result"])})
    raise InputError(f"Study {study!r} has no run {run}. `nullsift status --study` lists its runs.")


def load_findings(database: Database, run: StoredRun) -> Findings | None:
    """What a run found. None where it was made by another method, or before its table was stored."""
    table = pl.DataFrame(database.table("runs/strategies", run=run.id))
    if not (run.is_current and len(table)):
        return None
    rows = table.drop_in_place("parameters")
    if run.result["parameters"]:
        table = table.hstack(pl.read_ndjson(rows.str.join("\n").item().encode(), infer_schema_length=None))
    return cast(Findings, from_json(Findings, run.result | {"strategies": table}))


def record(universe: StoredUniverse, findings: Findings, report: Path) -> None:
    assert findings.ledger is not None
    fixed = findings.strategies.width - len(findings.parameters)
    figures = findings.strategies[:, :fixed].with_row_index("rank", 1)
    if findings.parameters:
        figures = figures.with_columns(parameters=findings.strategies[:, fixed:].to_struct().struct.json_encode())
    table = figures.to_arrow()
    row = {"result": json.dumps(findings.to_dict()), "confirmed": confirmed(findings), "digest": table_digest(findings)}
    with transaction(universe.workspace) as database:
        database.rows("runs/add", None, revision=universe.stored.revision, now=now(), report=report, **row)
        database.rows("runs/add_strategies", table, run=findings.ledger.run)


def confirmed(findings: Findings) -> list[str]:
    return findings.strategies.filter(status="confirmed")["strategy"].to_list()


def table_digest(findings: Findings) -> str:
    return hashlib.sha256(findings.strategies.write_csv().encode()).hexdigest()


def differences(recorded: StoredRun, findings: Findings) -> list[str]:
    """The parts of a repeated run that differ from the record. The software's versions may, and the study's name."""

    def compared(result: dict[str, Any], table: str) -> dict[str, Any]:
        return result | {
            "study": None,
            "provenance": result["provenance"]["fingerprint"],
            "ledger": result["ledger"]["original_verdict"],
            "strategies.csv": table,
        }

    now = compared(json.loads(json.dumps(findings.to_dict())), table_digest(findings))
    return [part for part, was in compared(recorded.result, recorded.table_digest).items() if now.get(part) != was]
