"""Writing a workspace out: its tables as Parquet, its files as they are, and what is sealed apart."""

import json
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from nullsift.drafts import DRAFT
from nullsift.errors import InputError, NullsiftError
from nullsift.store.archive import MANIFEST, PLACES, SEALED, digest, grouped, new_folder, sealed_rows, shown_rows
from nullsift.store.database import Database, transaction
from nullsift.store.workspace import Workspace, moment, now

PIECES = 2048


def export(workspace: Workspace, folder: Path) -> None:
    if not workspace.database.exists():
        raise InputError(f"There is no store in {workspace.root} to export. Name the workspace with --workspace.")
    if folder.is_relative_to(workspace.root):
        raise InputError(f"{folder} is inside the workspace, and would be lost with it. Choose a folder elsewhere.")
    with new_folder(folder, "Name a new folder for the export.") as draft:
        (draft / "tables").mkdir()
        (draft / SEALED).mkdir(mode=0o700)
        with transaction(workspace) as database:
            _write_tables(database, draft)
            schema, sequences = database.value("workspace/version"), dict(database.rows("export/sequences"))
        # A report is written before its row, so every row that was exported has its report by now.
        _copy_files(workspace, draft)
        files = {
            path.relative_to(draft).as_posix(): digest(path) for path in sorted(draft.rglob("*")) if path.is_file()
        }
        manifest = {"schema": schema, "exported_at": moment(now()), "sequences": sequences, "files": files}
        (draft / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")


def _write_tables(database: Database, folder: Path) -> None:
    for (table,) in database.rows("export/tables"):
        count, shown = database.value("export/count", name=table), folder / shown_rows(table)
        if table == "piece":
            # A whole scan would hold a row group of series for each of the machine's cores.
            last = database.value("export/last_piece")
            parts = [{"first": first, "last": first + PIECES - 1} for first in range(0, last + 1, PIECES)]
        elif table == "reference":
            parts = [{"revisions": database.value("export/sealed_revisions")}]
        else:
            _write_parquet(database.batches("export/whole", name=table), shown, count)
            continue
        _write_parquet(_in_parts(database, f"export/{table}_shown", parts), shown, count)
        rows = _in_parts(database, f"export/{table}_sealed", parts)
        with pa.ipc.new_stream(str(folder / sealed_rows(table)), rows.schema) as writer:
            _write(rows, writer, pq.read_table(shown, columns=[SEALED])[SEALED].to_numpy().sum())


def _in_parts(database: Database, name: str, parts: Sequence[Mapping[str, object]]) -> pa.RecordBatchReader:
    readers = (database.batches(name, **part) for part in parts)
    first = next(readers)
    return pa.RecordBatchReader.from_batches(first.schema, chain(first, chain.from_iterable(readers)))


def _write_parquet(rows: pa.RecordBatchReader, path: Path, count: int) -> None:
    with pq.ParquetWriter(path, rows.schema, use_dictionary=False) as writer:
        _write(rows, writer, count)


def _write(rows: pa.RecordBatchReader, writer: pq.ParquetWriter | pa.RecordBatchStreamWriter, count: int) -> None:
    for group in grouped(rows):
        writer.write_table(group)
        count -= len(group)
    if count:
        raise NullsiftError("A table of the store was not read whole, so nothing was exported. Try again.")


def _copy_files(workspace: Workspace, folder: Path) -> None:
    for entry, place in PLACES.items():
        top = workspace.root / entry
        for path in (top, *top.rglob("*")):
            # Hidden files are locks.
            if path.is_file() and not path.name.startswith(".") and DRAFT not in str(path.relative_to(top)):
                copy = folder / place / path.relative_to(workspace.root)
                copy.parent.mkdir(parents=True, exist_ok=True)
                with suppress(FileNotFoundError):
                    shutil.copyfile(path, copy)
