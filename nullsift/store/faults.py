"""What DuckDB's errors mean for the owner of a workspace."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from nullsift.errors import MORE_MEMORY, NullsiftError, disk_fault, holder, is_interrupt
from nullsift.store.workspace import Workspace

DAMAGED = re.compile(
    r"not a valid DuckDB database|Could not read enough bytes|Corrupt|Serialization Error|replaying WAL"
    r"|schema_version does not exist"
)


def read_only(workspace: Workspace) -> NullsiftError:
    return NullsiftError(
        f"The workspace {workspace.root} is read-only, so nothing was recorded. "
        "Get permission to write to it, or copy it and give the copy as --workspace."
    )


@contextmanager
def explained(workspace: Workspace) -> Iterator[None]:
    """Faults of the disk, the file or its other users get a message. Those of nullsift itself keep their traceback."""
    try:
        yield
    except (duckdb.Error, OSError, RuntimeError) as error:
        if meaning := _meaning(workspace, error):
            raise meaning from error
        if is_interrupt(error):
            raise KeyboardInterrupt from None
        raise


def _meaning(workspace: Workspace, error: Exception) -> NullsiftError | None:
    store, text = workspace.database, str(error)
    if program := holder(error):
        return NullsiftError(f"{store} is held open by {program}. Close that connection, and try again.")
    if isinstance(error, duckdb.ResourceInUseException):
        return NullsiftError(f"{store} is held open by a DuckDB connection in this process. Close it, and try again.")
    if isinstance(error, duckdb.OutOfMemoryException) or "failed to pin block" in text:
        return NullsiftError(
            f"Memory ran out. {MORE_MEMORY} Very long series must be added in sweeps of at most 30 million returns."
        )
    if "read-only mode" in text:
        return read_only(workspace)
    if "database file with version number" in text or "newer version of DuckDB" in text:
        return NullsiftError(f"{store} is in a format that DuckDB {duckdb.__version__} can't read. Upgrade nullsift.")
    if DAMAGED.search(text):
        return NullsiftError(
            f"{store} is damaged, or is not a nullsift store ({text.splitlines()[0]}). It is left as it is. "
            "Put back a copy of it, or make a new workspace from an export with `nullsift restore`."
        )
    # The system's own errors may be about any file, and name it themselves.
    if isinstance(error, duckdb.Error) and (fault := disk_fault(error)):
        return NullsiftError(f"{store}: {fault}")
    return None
