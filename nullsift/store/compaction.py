"""Rewriting the DuckDB file without the fragments that small writes leave, which cost space and time."""

import shutil
from contextlib import suppress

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
    """Without the room or the memory for a copy, the store stays as it is."""
    # A log that is left over would be applied to the copy a second time.
    if workspace.write_ahead_log.exists():
        return
    store = workspace.database.resolve()
    with suppress(duckdb.Error, OSError), drafts(store.parent, store.name) as folder:
        with opening.attached(workspace.database, read_only=True) as connection:
            connection.execute(statement("workspace/attach_copy"), {"path": str(folder / store.name)})
            for step in ("copy", "checkpoint_copy", "detach_copy"):
                connection.execute(statement(f"workspace/{step}"))
        shutil.copymode(store, folder / store.name)
