"""Brief visits to the DuckDB file, and bringing its schema up to date."""

import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from nullsift.drafts import drafts
from nullsift.errors import NullsiftError, disk_fault
from nullsift.progress import log
from nullsift.sql import migrations, statement
from nullsift.store import compaction, faults, mending, opening
from nullsift.store.workspace import Workspace

if TYPE_CHECKING:
    import pyarrow as pa

ROWS_PER_BATCH, ROW_GROUP = 256, 2048
REPORT = "report"
# Opening the file twice in one process would drop DuckDB's lock.
_glancing = threading.Lock()


class Database:
    """Runs the statements in sql/ by name. `incoming` is an Arrow table that a statement may read.

    A parameter or column named `report` is a full path. One inside the workspace is stored relative to it,
    so that the workspace can move.
    """

    def __init__(self, connection: duckdb.DuckDBPyConnection, workspace: Workspace) -> None:
        self.connection, self.workspace, self._root = connection, workspace, workspace.root

    def rows(self, name: str, /, incoming: "pa.Table | None" = None, **parameters: object) -> list[tuple[Any, ...]]:
        if incoming is not None:
            self.connection.register("incoming", _read_once(incoming))
        if isinstance(path := parameters.get(REPORT), Path):
            parameters[REPORT] = (path.relative_to(self._root) if path.is_relative_to(self._root) else path).as_posix()
        rows = self.connection.execute(statement(name), parameters or None).fetchall()
        if REPORT not in (columns := self._columns()):
            return rows
        at = columns.index(REPORT)
        return [(*row[:at], row[at] and str(self._root / row[at]), *row[at + 1 :]) for row in rows]

    def value(self, name: str, /, incoming: "pa.Table | None" = None, **parameters: object) -> Any:
        """The first cell of the answer, or None."""
        rows = self.rows(name, incoming, **parameters)
        return rows[0][0] if rows else None

    def records(self, name: str, /, **parameters: object) -> list[dict[str, Any]]:
        """Each row by its columns' names."""
        rows, columns = self.rows(name, **parameters), self._columns()
        return [dict(zip(columns, row, strict=True)) for row in rows]

    def table(self, name: str, /, **parameters: object) -> "pa.Table":
        return self.connection.sql(statement(name), params=parameters or None).to_arrow_table()

    def batches(self, name: str, /, **parameters: object) -> "pa.RecordBatchReader":
        """For rows that are whole series: small batches reuse memory, where one table would ask for it all."""
        return self.connection.sql(statement(name), params=parameters).to_arrow_reader(ROWS_PER_BATCH)

    def _columns(self) -> list[str]:
        return [column[0] for column in self.connection.description or ()]


def _read_once(table: "pa.Table") -> "pa.RecordBatchReader":
    """DuckDB holds all that was registered until its transaction ends, so it gets a reader that lets go.

    Its threads each take a row group.
    """
    import pyarrow as pa

    batches = table.to_batches(ROW_GROUP)[::-1]
    return pa.RecordBatchReader.from_batches(table.schema, (batches.pop() for _ in range(len(batches))))


@contextmanager
def transaction(workspace: Workspace, schema: int | None = None) -> Iterator[Database]:
    """The store, brought up to a schema version, by default the current one.

    What is written inside is kept whole or not at all. A workspace that can't be written can still be read.
    """
    wanted = schema or len(migrations())
    workspace.root.mkdir(parents=True, exist_ok=True)
    writable = opening.is_writable(workspace)
    with faults.explained(workspace), opening.turn(workspace) if writable else nullcontext():
        if not workspace.database.exists():
            if not writable:
                raise faults.read_only(workspace)
            opening.create(workspace)
        if writable:
            mending.mend(workspace)
        while True:
            with opening.attached(workspace.database, read_only=not writable) as connection:
                database = Database(connection, workspace)
                if (version := _version(database)) == wanted:
                    connection.begin()
                    yield database
                    connection.commit()
                    fragmented = writable and compaction.note_if_due(workspace, connection)
                    break
            _check_migratable(workspace, version, wanted, writable)
            _migrate(workspace, version, wanted)
            if version:
                compaction.compact(workspace)
        if fragmented:
            compaction.compact(workspace)


@contextmanager
def glance(workspace: Workspace) -> Iterator[Database | None]:
    """The store to read, beside other processes that do so, or None if this machine has none that it can use.

    The turn is held only while opening it. A writer then keeps later readers out, and waits for these to end.
    """
    with _glancing, ExitStack() as visit:
        database = None
        if os.path.isfile(workspace.database) and opening.is_writable(workspace):  # noqa: PTH113  (it never raises)
            with suppress(duckdb.Error, OSError), opening.turn(workspace):
                opened = Database(visit.enter_context(opening.attached(workspace.database, read_only=True)), workspace)
                database = opened if _version(opened) == len(migrations()) else None
        yield database


def _version(database: Database) -> int:
    try:
        return int(database.value("workspace/version"))
    except duckdb.CatalogException:
        if database.value("workspace/is_new"):
            return 0
        raise


def _check_migratable(workspace: Workspace, version: int, wanted: int, writable: bool) -> None:
    found = f"{workspace.database} has schema version {version}"
    if version > wanted:
        raise NullsiftError(f"{found}, newer than this nullsift's {wanted}. It is left as it is. Upgrade nullsift.")
    if not writable:
        raise NullsiftError(f"{found}, and is read-only, so it can't be brought to {wanted}. Work on a copy.")


def _migrate(workspace: Workspace, version: int, wanted: int) -> None:
    """All the steps are one transaction, so a failure leaves a store that the earlier nullsift still opens."""
    if version:
        backup = _back_up(workspace, version)
        log.warning("Bringing the store from schema version %d to %d. Its backup is %s.", version, wanted, backup)
    with opening.attached(workspace.database) as connection:
        database = Database(connection, workspace)
        connection.begin()
        for migration in migrations()[version:wanted]:
            try:
                database.rows(migration)
            except duckdb.Error as error:
                cause = disk_fault(error) or f"{str(error).splitlines()[0]}. Go back to the earlier nullsift."
                raise NullsiftError(
                    f"{workspace.database} stays at schema version {version}, since {migration} failed: {cause}"
                ) from error
        database.rows("workspace/set_version", version=wanted)
        connection.commit()


def _back_up(workspace: Workspace, version: int) -> Path:
    """The file is copied while it is closed: opening it twice in one process would drop DuckDB's lock."""
    with opening.attached(workspace.database) as connection:
        connection.execute(statement("workspace/checkpoint"))
    backup = workspace.root / "backups" / f"schema-{version}.duckdb"
    with drafts(backup.parent, backup.name) as draft:
        shutil.copy(workspace.database, draft / backup.name)
    return backup
