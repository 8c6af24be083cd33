"""Write a run's three files: strategies.csv, result.json and report.html."""

import json
from pathlib import Path
from typing import Any

from nullsift.drafts import write_files
from nullsift.report.folder import unwritable
from nullsift.report.page import render
from nullsift.report.spreadsheet import spreadsheet_csv
from nullsift.validation.findings import Findings

TABLE, RESULT, REPORT = "strategies.csv", "result.json", "report.html"
LATEST, SNAPSHOTS = "latest", "snapshots"


def save(findings: Findings, folder: Path) -> Path:
    """Write the files into `folder`, replacing earlier ones, and return the report's path.

    No file is ever visible half-written, and the report appears last.
    """
    contents = run_files(findings, findings.to_dict(), render(findings))
    try:
        write_files(folder, contents)
    except (FileExistsError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise unwritable(folder, error) from error
    return folder / REPORT


def run_files(findings: Findings, result: dict[str, Any], page: str) -> dict[str, str]:
    return {TABLE: spreadsheet_csv(findings.strategies), RESULT: json_text(result), REPORT: page}


def json_text(result: dict[str, Any]) -> str:
    return json.dumps(result, indent=2, allow_nan=False) + "\n"
