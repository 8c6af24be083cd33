"""Taking turns at the DuckDB file.

DuckDB fails at once when another process has the file open, so visitors queue on a lock file beside it.
"""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb
from filelock import FileLock, Timeout

from nullsift.drafts import drafts
from nullsift.errors import NullsiftError, holder
from nullsift.machine import free_memory
from nullsift.progress import log
from nullsift.sql import statement
from nullsift.store.workspace import Workspace

SETTINGS: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    # Returns are noise, which no codec shrinks enough to repay its time.
    "force_compression": "uncompressed",
    # Merging part-filled row groups would write most returns twice. `compaction` does it now and then instead.
    "max_vacuum_tasks": 0,
    # Each write takes a block for every table that it touches. Smaller ones slow the reading of large studies.
    "default_block_size": 1 << 16,
}
LEAST_MEMORY, MOST_MEMORY = 1 << 28, 1 << 30
SECONDS_SILENT = 3.0
SECONDS_FOR_OTHER_PROGRAMS = 60.0
SECONDS_BETWEEN_TRIES = 0.1
# A longer visit leaves the engine with memory that only closing it gives back.
SECONDS_OF_A_LIGHT_VISIT = 1.0

# Starting DuckDB costs several times as much as opening the file, so each process keeps its last engine.
# The key is the process, since a forked child has none of its parent's threads.
_idle: dict[int, tuple[Path, duckdb.DuckDBPyConnection]] = {}


def is_writable(workspace: Workspace) -> bool:
    return all(os.access(path, os.W_OK) for path in (workspace.root, workspace.database) if path.exists())


@contextmanager
def turn(workspace: Workspace) -> Iterator[None]:
    """Another nullsift process is waited for as long as it takes: the system lets go for one that dies."""
    lock = FileLock(workspace.root / "nullsift.lock")
    try:
        lock.acquire(SECONDS_SILENT)
    except Timeout:
        log.warning("Waiting for another nullsift command to finish with %s.", workspace.database)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def create(workspace: Workspace) -> None:
    """An empty store. It is drafted aside, since a file whose header was cut short would never open."""
    if (journal := workspace.write_ahead_log).exists():
        raise NullsiftError(
            f"{workspace.database} is missing, though its journal is there. Put the store back, "
            f"or delete {journal.name} to start afresh."
        )
    with drafts(workspace.root, workspace.database.name) as draft, attached(draft / workspace.database.name):
        pass


@contextmanager
def attached(file: Path, *, read_only: bool = False) -> Iterator[duckdb.DuckDBPyConnection]:
    """A connection to the file, which is closed to this process again afterwards."""
    folder, engine = _idle.pop(os.getpid(), (None, None))
    if engine is None or folder != file.parent:
        memory = min(max(free_memory() // 3, LEAST_MEMORY), MOST_MEMORY)
        room = {"memory_limit": f"{memory}B", "temp_directory": str(file.with_name("nullsift.duckdb.tmp"))}
        engine = duckdb.connect(config=SETTINGS | room)
    reusable, started = False, time.monotonic()
    try:
        with engine.cursor() as connection:
            _attach(connection, file, read_only)
            connection.execute(statement("workspace/use"))
            yield connection
        # What was committed is safe in the journal, even if there is no room to fold that into the file.
        with suppress(duckdb.Error):
            engine.execute(statement("workspace/detach"))
            reusable = time.monotonic() - started < SECONDS_OF_A_LIGHT_VISIT
    finally:
        if reusable:
            _idle[os.getpid()] = (file.parent, engine)
        else:
            engine.close()


def _attach(connection: duckdb.DuckDBPyConnection, file: Path, read_only: bool) -> None:
    started, silent = time.monotonic(), True
    while True:
        try:
            connection.execute(statement("workspace/attach"), {"path": str(file), "read_only": read_only})
        except duckdb.IOException as error:
            waited = time.monotonic() - started
            if (program := holder(error)) is None or waited > SECONDS_FOR_OTHER_PROGRAMS:
                raise
            if silent and waited >= SECONDS_SILENT:
                log.warning("Waiting up to %.0f s for %s to close %s.", SECONDS_FOR_OTHER_PROGRAMS, program, file)
                silent = False
            time.sleep(SECONDS_BETWEEN_TRIES)
        else:
            return
