"""Making a new workspace from an export. The schema comes from nullsift's own migrations: an export gives only rows."""

import json
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from nullsift.errors import InputError, NullsiftError
from nullsift.sql import migrations
from nullsift.store.archive import MANIFEST, PLACES, SEALED, digest, grouped, new_folder, sealed_rows, shown_rows
from nullsift.store.database import ROWS_PER_BATCH, Database, transaction
from nullsift.store.workspace import Workspace, checked_name

BAD_ROWS = (pa.ArrowInvalid, duckdb.DataError, duckdb.IntegrityError, duckdb.InvalidInputException)


@dataclass(frozen=True)
class Export:
    """`files` has each file's SHA-256, by its path in the folder."""

    folder: Path
    schema: int
    sequences: dict[str, int | None]
    files: dict[str, str]

    @classmethod
    def at(cls, folder: Path) -> "Export":
        try:
            manifest = json.loads((folder / MANIFEST).read_bytes())
            sequences = {name: last and int(last) for name, last in manifest["sequences"].items()}
            found = cls(folder, int(manifest["schema"]), sequences, dict(manifest["files"].items()))
        except (FileNotFoundError, NotADirectoryError, ValueError, LookupError, TypeError, AttributeError):
            raise InputError(
                f"{folder} has no readable {MANIFEST}. Give a folder that `nullsift export` wrote."
            ) from None
        if found.schema > len(migrations()):
            raise NullsiftError(
                f"{folder} has schema version {found.schema}, newer than this nullsift's {len(migrations())}. "
                "Upgrade nullsift."
            )
        return found

    def refusal(self, name: str, cause: str) -> InputError:
        return InputError(f"{self.folder / name} {cause}, so nothing was restored. Use a whole, unedited export.")

    def file(self, name: str) -> Path:
        """A file of the export, once it is known to be as it was written."""
        path = self.folder / name
        if name not in self.files or not path.is_file():
            lost = ", and any sealed returns would be lost" if name.startswith(SEALED) else ""
            raise self.refusal(name, f"is missing{lost}")
        if not path.resolve().is_relative_to(self.folder):
            raise self.refusal(name, "lies outside the export")
        if digest(path) != self.files[name]:
            raise self.refusal(name, "is damaged or was changed")
        return path


def restore(folder: Path, workspace: Workspace) -> None:
    export = Export.at(folder)
    with new_folder(workspace.root, "Name a new folder with --workspace.") as root:
        draft = Workspace(root)
        with transaction(draft, export.schema) as database:
            for (table,) in database.rows("export/tables"):
                _load(database, export, table)
            for name, _ in database.rows("export/sequences"):
                if name not in export.sequences:
                    raise export.refusal(MANIFEST, f"lacks the sequence {name}")
                if last := export.sequences[name]:
                    database.rows("export/set_sequence", name=name, value=last)
        # This visit also migrates the store of an older export.
        with transaction(draft) as database:
            for study in database.records("studies/all"):
                checked_name(study["study"])
        _copy_files(export, root)


def _load(database: Database, export: Export, table: str) -> None:
    columns = database.connection.table(table).columns
    try:
        for group in _rows(export, table):
            if group.column_names != columns:
                raise export.refusal(shown_rows(table), f"does not have the columns {', '.join(columns)}")
            database.connection.from_arrow(group).insert_into(table)
    except BAD_ROWS as error:
        raise export.refusal(shown_rows(table), f"can't be loaded ({str(error).splitlines()[0]})") from None


def _rows(export: Export, table: str) -> Iterator[pa.Table]:
    """Rows marked as sealed are cut short in the Parquet file, and whole in the sealed one."""
    with pq.ParquetFile(export.file(shown_rows(table)), pre_buffer=False) as shown:
        batches = shown.iter_batches(ROWS_PER_BATCH)
        if SEALED not in shown.schema_arrow.names:
            yield from grouped(batches)
            return
        with pa.OSFile(str(export.file(sealed_rows(table)))) as whole:
            yield from grouped(batch.filter(pc.invert(batch[SEALED])).drop_columns(SEALED) for batch in batches)
            yield from grouped(pa.ipc.open_stream(whole))


def _copy_files(export: Export, root: Path) -> None:
    for name in export.files:
        parts = PurePosixPath(name).parts
        if parts[1:] and PLACES.get(parts[1]) == parts[0]:
            copy = root.joinpath(*parts[1:]).resolve()
            if not copy.is_relative_to(root / parts[1]):
                raise export.refusal(name, "would leave its folder")
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.touch(0o600 if parts[0] == SEALED else 0o666)
            shutil.copyfile(export.file(name), copy)
