"""Finished work, kept on disk so that the next run, or one that follows a kill, need not repeat it."""

import hashlib
import io
import json
import os
import pickle
import shutil
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from llvmlite.binding import get_host_cpu_name
from xxhash import xxh3_128_digest

import nullsift
from nullsift.store.workspace import Workspace
from nullsift.validation.tabulation import versions

SECONDS_KEPT, BYTES_KEPT = 30 * 24 * 3600, 4 << 30
DIGEST_BYTES = 16
# A workspace may come from anyone, so a file in its cache can build these and nothing else.
RECORDS = ("nullsift.stats.", "nullsift.validation.", "nullsift.plan", "nullsift.mandate")
CONTAINERS = {
    ("numpy", "dtype"),
    ("numpy._core.numeric", "_frombuffer"),
    ("numpy._core.multiarray", "scalar"),
    ("numpy._core.multiarray", "_reconstruct"),
    ("numpy", "ndarray"),
    ("polars.dataframe.frame", "DataFrame"),
}


class Cache:
    """The work of one `owner`. What can't be saved, or is lost, costs only time."""

    def __init__(self, workspace: Workspace, owner: object) -> None:
        self.folder = workspace.cache / _digest(owner)

    def trim(self) -> None:
        """Remove, from the whole workspace's cache, what is too old and then the oldest of what is too much."""
        room, files = BYTES_KEPT, []
        with suppress(OSError):
            files = [(file.stat(), file) for file in self.folder.parent.glob("*/*")]
        for found, file in sorted(files, key=lambda each: -each[0].st_mtime):
            room -= found.st_size
            if room < 0 or time.time() - found.st_mtime > SECONDS_KEPT:
                with suppress(OSError):
                    file.unlink()
                    file.parent.rmdir()


class StudyCache(Cache):
    """The results of a study's jobs, each under all that decides it, with the software and the processor."""

    def __init__(self, workspace: Workspace, study: str) -> None:
        super().__init__(workspace, study)
        self._used: set[Path] = set()

    def file(self, kind: str, identity: object) -> Path:
        self._used.add(file := self.folder / f"{kind.replace(' ', '-')}-{_digest((identity, _software()))}")
        return file

    def get(self, file: Path) -> Any:
        """None for what is absent, half written or damaged."""
        with suppress(Exception):
            whole = file.read_bytes()
            if whole[-DIGEST_BYTES:] == xxh3_128_digest(memoryview(whole)[:-DIGEST_BYTES]):
                with suppress(OSError):
                    os.utime(file)
                return _Records(io.BytesIO(whole)).load()
        return None

    def put(self, file: Path, value: object) -> None:
        with suppress(OSError):
            self.folder.mkdir(parents=True, exist_ok=True)
            with file.open("wb") as saved:
                saved.writelines([pickled := pickle.dumps(value, protocol=5), xxh3_128_digest(pickled)])

    def keep_only_used(self) -> None:
        for file in set(self.folder.glob("*")) - self._used:
            with suppress(OSError):
                file.unlink()
        self.trim()


class _Records(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) in CONTAINERS:
            return super().find_class(module, name)
        if module.startswith(RECORDS):
            found = super().find_class(module, name)
            if isinstance(found, type) and found.__module__ == module:
                return found
        raise pickle.UnpicklingError(f"{module}.{name} is no record.")


class ReplayCache(Cache):
    def read(self) -> dict[int, list[Any]]:
        """The values of each replay, by its number. One that is half written is left out."""
        found = {}
        for file in self.folder.glob("*.json"):
            with suppress(OSError, ValueError):
                found[int(file.stem)] = json.loads(file.read_bytes())
        return found

    def put(self, number: int, values: tuple[Any, ...]) -> None:
        with suppress(OSError):
            self.folder.mkdir(parents=True, exist_ok=True)
            (self.folder / f"{number}.json").write_text(json.dumps(values))

    def clear(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        self.trim()


def _digest(identity: object) -> str:
    return hashlib.sha256(repr(identity).encode()).hexdigest()[:32]


@cache
def _software() -> str:
    """An install from git changes its code and not its version."""
    code = b"".join(file.read_bytes() for file in sorted(Path(nullsift.__file__).parent.rglob("*.py")))
    return _digest((xxh3_128_digest(code), versions(), get_host_cpu_name()))
