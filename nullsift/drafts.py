"""Writing so that no reader, and no process that follows a killed one, finds a file half-written."""

import os
import shutil
import socket
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import psutil

DRAFT = ".nullsift-draft"


@contextmanager
def drafts(place: Path, *names: str) -> Iterator[Path]:
    """A hidden folder in which to write these files or folders. If all goes well, each then moves into `place`, whole.

    It is named after its process, so that the next writer can remove those of killed ones.
    """
    ours = f"{DRAFT}-{socket.gethostname()}"
    for left in place.glob(f"{ours}-*-*"):
        if (process := left.name.split("-")[-2]).isdecimal() and not psutil.pid_exists(int(process)):
            shutil.rmtree(left, ignore_errors=True)
    draft = place / f"{ours}-{os.getpid()}-{uuid.uuid4().hex}"
    try:
        draft.mkdir(parents=True)
        yield draft
        for path in filter(Path.is_file, draft.rglob("*")):
            with path.open("rb+") as file:
                os.fsync(file.fileno())
        for name in names:
            (draft / name).replace(place / name)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def write_files(folder: Path, contents: Mapping[str, str]) -> None:
    """A new folder appears whole. In an old one, every file is drafted before any is replaced, in their order."""
    new = not folder.exists()
    try:
        with drafts(folder.parent, folder.name) if new else drafts(folder, *contents) as draft:
            for name, text in contents.items():
                (file := draft / folder.name / name if new else draft / name).parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(text.encode())
    except OSError:
        # Another process may have made the folder first.
        if not (new and folder.exists()):
            raise
        write_files(folder, contents)
