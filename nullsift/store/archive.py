"""The layout of an export, which writing and restoring share."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pyarrow as pa

from nullsift.drafts import drafts
from nullsift.errors import InputError

MANIFEST = "manifest.json"
SEALED = "sealed"
# Where each of the workspace's own entries goes. The inbox may hold sealed returns, and the settings a secret.
PLACES = {
    "reports": "files",
    "nightly": "files",
    "index.html": "files",
    "alerts": "files",
    "inbox": SEALED,
    "recorded": SEALED,
    "settings.toml": SEALED,
}
BYTES_PER_GROUP = 32 << 20


def shown_rows(table: str) -> str:
    return f"tables/{table}.parquet"


def sealed_rows(table: str) -> str:
    """Not Parquet, so that a query over all of an export's Parquet files can't come upon them."""
    return f"{SEALED}/{table}.sealed"


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def grouped(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.Table]:
    """Tables of a bounded size, whether a row is one number or a whole series."""
    group, size = [], 0
    for batch in batches:
        group.append(batch)
        size += batch.nbytes
        if size >= BYTES_PER_GROUP:
            yield pa.Table.from_batches(group)
            group, size = [], 0
    if group:
        yield pa.Table.from_batches(group)


@contextmanager
def new_folder(folder: Path, way_out: str) -> Iterator[Path]:
    """A draft that becomes the folder if all goes well. The system refuses to rename over anything that has content."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is already in use, and is never overwritten. {way_out}")
    if folder.is_mount():
        raise InputError(f"{folder} is the top of a disk. {way_out}")
    with drafts(folder.parent, folder.name) as place:
        (draft := place / folder.name).mkdir()
        if folder.exists():
            shutil.copymode(folder, draft)
        yield draft
        # Windows renames nothing over a folder, even an empty one.
        with suppress(FileNotFoundError):
            folder.rmdir()
