"""Write a run's files: strategies.csv, portfolio.csv, result.json and report.html."""

import json
from pathlib import Path
from typing import Any

import polars as pl

from nullsift.drafts import write_files
from nullsift.records import to_json
from nullsift.report.folder import unwritable
from nullsift.report.index import link
from nullsift.report.page import environment, render
from nullsift.report.spreadsheet import spreadsheet_csv
from nullsift.validation.audits import AuditFindings
from nullsift.validation.findings import Findings

TABLE, PORTFOLIO, RESULT, REPORT = RUN_FILES = "strategies.csv", "portfolio.csv", "result.json", "report.html"
LATEST, SNAPSHOTS = "latest", "snapshots"


def save(findings: Findings, folder: Path, index: Path | None = None) -> Path:
    """Write the files into `folder`, replacing earlier ones, and return the report's path. It links to any `index`.

    No file is ever visible half-written, and the report appears last.
    """
    contents = run_files(findings, findings.to_dict(), render(findings, link(index, folder) if index else None))
    return _saved(folder, contents)


def save_audit(audit: AuditFindings, folder: Path) -> Path:
    page = environment().get_template("audit.html.j2").render(audit=audit)
    return _saved(folder, {RESULT: json_text(to_json(audit)), REPORT: page})


def _saved(folder: Path, contents: dict[str, str]) -> Path:
    try:
        replace_files(folder, contents)
    except (FileExistsError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise unwritable(folder, error) from error
    return folder / REPORT


def replace_files(folder: Path, contents: dict[str, str]) -> None:
    """An earlier run's portfolio must not be left to be traded."""
    write_files(folder, contents)
    if TABLE in contents and PORTFOLIO not in contents:
        (folder / PORTFOLIO).unlink(missing_ok=True)


def run_files(findings: Findings, result: dict[str, Any], page: str) -> dict[str, str]:
    files = {TABLE: spreadsheet_csv(findings.strategies)}
    if findings.portfolio:
        files[PORTFOLIO] = spreadsheet_csv(pl.DataFrame(findings.portfolio.holdings))
    return files | {RESULT: json_text(result), REPORT: page}


def json_text(result: dict[str, Any]) -> str:
    return json.dumps(result, indent=2, allow_nan=False) + "\n"
