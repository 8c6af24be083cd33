"""Recording a run with its report, the stable `latest` folders, the index of every report, and thinning old ones."""

import shutil
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from nullsift.drafts import write_files
from nullsift.report.files import LATEST, REPORT, RUN_FILES, SNAPSHOTS, replace_files, save
from nullsift.report.index import index_page, link
from nullsift.store import runs
from nullsift.store.database import transaction
from nullsift.store.universe import StoredUniverse
from nullsift.store.workspace import FOLDER_TIME, Workspace
from nullsift.validation.findings import METHOD, Findings

REPORTS_KEPT = 30


def publish_night(workspace: Workspace, report: Path, files: Mapping[str, str]) -> None:
    with indexing(workspace):
        write_files(report.parent.with_name(LATEST), files)
        with transaction(workspace) as database:
            outdated = database.rows("nights/outdated", kept=REPORTS_KEPT)
        _remove(outdated, files)


def publish_run(universe: StoredUniverse, findings: Findings, out: str | None) -> Path:
    """Write a run's report, and only then record the run.

    `latest` holds copies, since a folder given with --out may be reused, and links don't work everywhere.
    """
    workspace, study = universe.workspace, universe.stored.name
    report = save(findings, Path(out) if out else workspace.new_report_folder(study), workspace.index)
    runs.record(universe, findings, report)
    with indexing(workspace):
        with transaction(workspace) as database:
            [(_, latest)] = database.rows("runs/latest", study=study)
            outdated = database.rows("runs/outdated", study=study, kept=REPORTS_KEPT, method=METHOD)
        # Runs may finish out of order.
        if latest == str(report):
            folder, written = workspace.reports / study / LATEST, filter(Path.exists, map(report.with_name, RUN_FILES))
            files = {file.name: file.read_bytes().decode() for file in written}
            theirs, ours = (f'href="{link(workspace.index, each)}"' for each in (report.parent, folder))
            replace_files(folder, files | {REPORT: files[REPORT].replace(theirs, ours, 1)})
        _remove(outdated, RUN_FILES)
    return report


@contextmanager
def indexing(workspace: Workspace) -> Iterator[None]:
    """Write the index after a change. Processes take turns, so that an older view never replaces a newer."""
    with FileLock(workspace.root / "index.lock"):
        yield
        _write_index(workspace)


def _remove(reports: Iterable[tuple[str, ...]], files: Collection[str]) -> None:
    """Only from folders that nullsift named, and only the files that it wrote."""
    for (report,) in reports:
        with suppress(OSError, ValueError):
            time.strptime((folder := Path(report).parent).name, FOLDER_TIME)
            shutil.rmtree(folder / SNAPSHOTS, ignore_errors=True)
            for name in files:
                (folder / name).unlink(missing_ok=True)
            folder.rmdir()


def _write_index(workspace: Workspace) -> None:
    with transaction(workspace) as database:
        rows = {kind: database.records(f"{kind}/for_index") for kind in ("studies", "runs", "nights")}
    for study in rows["studies"]:
        study["report"] = workspace.reports / study["study"] / LATEST / REPORT
    page = index_page(workspace.root, **{kind: _present(found) for kind, found in rows.items()})
    write_files(workspace.root, {workspace.index.name: page})


def _present(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Reports that were deleted keep their rows and lose their links."""
    return [row if Path(row["report"]).is_file() else row | {"report": None} for row in rows]
