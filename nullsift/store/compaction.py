"""Rewriting the DuckDB file without the fragments that small writes leave, which cost space and time."""

import shutil
from contextlib import suppress
from pathlib import Path

import duckdb

from nullsift.drafts import drafts
from nullsift.sql import statement
from nullsift.store import opening
from nullsift.store.workspace import Workspace

# A larger store waits longer, so that the copying costs each write about the same at any size.
FEWEST_WRITES, BYTES_PER_WRITE = 20, 8 << 20


def note_if_due(workspace: Workspace, connection: duckdb.DuckDBPyConnection) -> bool:
    """Whether to `compact` now. It is noted first, so that one which fails is not tried again at every write."""
    if not workspace.write_ahead_log.exists():
        return False
    with suppress(duckdb.Error):
        [(writes,)] = connection.execute(statement("workspace/writes")).fetchall()
        if writes >= FEWEST_WRITES + workspace.database.stat().st_size // BYTES_PER_WRITE:
            connection.execute(statement("workspace/note_compaction"), {"writes": writes})
            return True
    return False


def compact(workspace: Workspace) -> None:
    """The store stays as it is without room for a copy, or with a log left over, which would be applied twice."""
    if not workspace.write_ahead_log.exists():
        with suppress(duckdb.Error, OSError):
            copy(workspace, workspace.database.resolve())


def copy(workspace: Workspace, target: Path) -> None:
    with drafts(target.parent, target.name) as folder:
        with opening.attached(workspace.database, read_only=True) as connection:
            connection.execute(statement("workspace/attach_copy"), {"path": str(folder / target.name)})
            connection.execute(statement("workspace/copy"))
            connection.execute(statement("workspace/checkpoint_copy"))
            connection.execute(statement("workspace/detach_copy"))
        shutil.copymode(workspace.database, folder / target.name)
