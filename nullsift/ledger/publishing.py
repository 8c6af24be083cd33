"""Where nightly reports go, the stable `latest` folders, and the index of every report."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from filelock import FileLock

from nullsift.report.files import LATEST, REPORT, RESULT, TABLE, write
from nullsift.report.index import index_page
from nullsift.store.database import transaction
from nullsift.store.workspace import Workspace, now, write_whole


def index(workspace: Workspace) -> Path:
    return workspace.root / "index.html"


def new_night_folder(workspace: Workspace) -> Path:
    return workspace.root / "nightly" / now().strftime("%Y-%m-%d_%H-%M-%S_%f")


def publish_night(workspace: Workspace, report: Path, files: Mapping[str, str]) -> None:
    with _turn(workspace):
        write(report.parent.with_name(LATEST), files)
        _write_index(workspace)


def publish_run(workspace: Workspace, study: str, report: Path) -> None:
    """`latest` holds copies, since a folder given with --out may be reused, and links don't work everywhere."""
    with _turn(workspace):
        with transaction(workspace) as database:
            latest = database.value("runs/latest_report", study=study)
        # Runs may finish out of order.
        if latest == str(report):
            files = {name: report.with_name(name).read_bytes().decode() for name in (TABLE, RESULT, REPORT)}
            write(workspace.reports / study / LATEST, files)
        _write_index(workspace)


def _turn(workspace: Workspace) -> FileLock:
    """Held from reading the store until the files are in place, so that an older view never replaces a newer."""
    return FileLock(workspace.root / "index.lock")


def _write_index(workspace: Workspace) -> None:
    with transaction(workspace) as database:
        studies, runs, nights = map(database.records, ("studies/for_index", "runs/for_index", "nights/for_index"))
    for study in studies:
        study["report"] = workspace.reports / study["study"] / LATEST / REPORT
    page = index_page(workspace.root, studies=_present(studies), runs=_present(runs), nights=_present(nights))
    write_whole(index(workspace), page.encode())


def _present(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Reports that were deleted keep their rows and lose their links."""
    return [row if Path(row["report"]).is_file() else row | {"report": None} for row in rows]
