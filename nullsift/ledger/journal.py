"""Recorded trials on their way to the store, as files that any process can write and that outlast it.

A search's folder has its settings, and a file for each trial. Whoever stores them first takes the folder away by
renaming it. A writer that finds its file gone writes it again in a new one, and the store ignores what it has twice.
"""

import errno
import json
import time
import uuid
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from nullsift.drafts import drafts
from nullsift.errors import NullsiftError
from nullsift.inputs.files import as_path
from nullsift.inputs.formats.frames import from_memory
from nullsift.ledger.given import Given, remembered
from nullsift.ledger.plans import PlanChange
from nullsift.options import SpellingOptions
from nullsift.panel import Calendar, Floats, Panel
from nullsift.store.workspace import Workspace

SETTINGS = "search.json"


@dataclass(frozen=True)
class Entry:
    """A trial with its `returns` and any `turnover`, or with the `error` that it gave instead.

    `closed` returns count only closed trades.
    """

    name: str
    parameters: dict[str, str | float]
    returns: Panel | None = None
    turnover: Floats | None = None
    error: str | None = None
    closed: bool = False
    id: str = field(default_factory=lambda: f"{time.time_ns():020}-{uuid.uuid4().hex}")


@dataclass(frozen=True)
class Search:
    """What a recorder was given. Relative paths start at `folder`."""

    study: str
    given: Given
    folder: str
    id: str = field(default_factory=lambda: uuid.uuid4().hex)


def append(workspace: Workspace, search: Search, entry: Entry) -> None:
    head: dict[str, Any] = {"name": entry.name, "parameters": entry.parameters, "error": entry.error}
    columns = []
    if entry.returns:
        calendar = entry.returns.calendar
        head |= {"frequency": calendar.frequency, "periods": len(calendar), "turnover": entry.turnover is not None}
        head |= {"zoned": calendar.zoned, "closed": entry.closed}
        columns = [calendar.dates, entry.returns.values, *([] if entry.turnover is None else [entry.turnover])]
    content = b"".join([json.dumps(head).encode(), b"\n", *(column.tobytes() for column in columns)])
    file = workspace.recorded / search.id / f"{entry.id}.trial"
    while not file.exists():
        try:
            file.write_bytes(content)
        except FileNotFoundError:
            _begin(workspace, search)


def age(workspace: Workspace, search: Search) -> float:
    """The seconds that the search's oldest trial has waited."""
    with suppress(FileNotFoundError):
        return time.time() - (workspace.recorded / search.id / SETTINGS).stat().st_mtime
    return 0


def take(workspace: Workspace, study: str | None, only: str | None) -> Iterator[tuple[Path, Search]]:
    """The folders of a study's searches, or of one, oldest first. Those that a killed process took come too."""
    for settings in sorted(
        workspace.recorded.glob(f"{only or '[!.]'}*/{SETTINGS}"), key=lambda file: file.stat().st_mtime
    ):
        said, folder = json.loads(settings.read_bytes()), settings.parent
        if study in (None, said["study"]):
            if not folder.suffix:
                folder = folder.rename(folder.with_suffix(f".{uuid.uuid4().hex}"))
            sources = said["sources"] | {file.stem: pl.read_ipc(file.read_bytes()) for file in folder.glob("*.arrow")}
            given = Given(PlanChange(said["plan"]), sources, said["reading"], said["note"], said["reason"])
            yield folder, Search(said["study"], given, said["folder"], folder.stem)


def read(file: Path) -> Entry | None:
    """None for a file that was cut short, whose writer either died before it could return or writes it again."""
    line, ended, body = file.read_bytes().partition(b"\n")
    head = json.loads(line) if ended else None
    if head is None or len(body) != 8 * head.get("periods", 0) * (2 + head.get("turnover", 0)):
        return None
    entry = Entry(head["name"], head["parameters"], error=head["error"], id=file.stem)
    if not body:
        return entry
    dates, values, *turnover = np.frombuffer(body).reshape(-1, head["periods"])
    (period, rate), traded = head["frequency"], turnover[0] if turnover else None
    returns = Panel(Calendar(dates.view("datetime64[us]"), period, rate, head["zoned"]), [entry.name], values[:, None])
    return replace(entry, returns=returns, turnover=traded, closed=head["closed"])


def _begin(workspace: Workspace, search: Search) -> None:
    if not workspace.recorded.is_dir():
        raise NullsiftError(
            f"This process can't reach the workspace {workspace.root}, so the trial is not recorded. Share that folder "
            "with every worker, or return each trial's returns and record them where the search began."
        )
    given = search.given
    files = {role: str(source) for role, source in given.sources.items() if as_path(source)}
    spelling = {
        name: given.reading.get(name) for name in (*SpellingOptions.__annotations__, "shift") if name in given.reading
    }
    said = {"study": search.study, "folder": search.folder, "note": given.note, "reason": given.reason}
    settings = {"plan": given.change.settings, "sources": files, "reading": spelling | remembered(given.reading)}
    try:
        with drafts(workspace.recorded, search.id) as place:
            (draft := place / search.id).mkdir()
            (draft / SETTINGS).write_text(json.dumps(said | settings, default=_plain))
            for role in given.sources.keys() - files.keys():
                from_memory(given.sources[role], role).frame.write_ipc(draft / f"{role}.arrow")
    except OSError as error:
        # Another writer began it first.
        if error.errno not in (errno.EEXIST, errno.ENOTEMPTY):
            raise


def _plain(value: object) -> object:
    return value.item() if isinstance(value, np.generic) else str(value)
