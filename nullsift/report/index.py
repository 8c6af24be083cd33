"""The page that links to every report of a workspace."""

from collections.abc import Mapping, Sequence
from os.path import relpath
from pathlib import Path
from typing import Any
from urllib.parse import quote

from nullsift.report.page import environment


def index_page(folder: Path, **rows: Sequence[Mapping[str, Any]]) -> str:
    """`rows` has the `studies`, their `runs` and the `nights`, newest first, each with a `report` or None."""
    return environment().get_template("index.html.j2").render(rows, link=lambda report: link(Path(report), folder))


def link(target: Path, folder: Path) -> str:
    """Relative, so that it survives the workspace being copied or served."""
    return quote(Path(relpath(target, folder)).as_posix()) if target.drive == folder.drive else target.as_uri()
