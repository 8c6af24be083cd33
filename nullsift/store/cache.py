"""Finished bootstrap chunks and replays, kept on disk so that a run which was killed need not repeat them."""

import hashlib
import json
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from nullsift.stats.bootstrap import Draws
from nullsift.store.workspace import Workspace

SECONDS_KEPT = 7 * 24 * 3600


class Cache:
    """The work of one `identity`: all that decides it, such as the data, the plan and the code version.

    What cannot be saved costs only time, and only if the run is killed.
    """

    def __init__(self, workspace: Workspace, identity: object) -> None:
        self.folder = workspace.cache / hashlib.sha256(repr(identity).encode()).hexdigest()

    def clear(self) -> None:
        """Remove this work, and that of runs that were abandoned a week ago."""
        for folder in self.folder.parent.glob("*"):
            with suppress(OSError):
                if folder == self.folder or time.time() - folder.stat().st_mtime > SECONDS_KEPT:
                    shutil.rmtree(folder)


class ChunkCache(Cache):
    def get(self, key: str) -> Draws | None:
        """None for a chunk that is absent, half written or damaged: the archive's checksums tell."""
        with suppress(Exception), self._path(key).open("rb") as file, np.load(file) as saved:
            firsts = saved["firsts"].tolist()
            return Draws(firsts, [saved[f"arr_{setting}"] for setting in range(len(firsts))], saved["spans"])
        return None

    def put(self, key: str, draws: Draws) -> None:
        with suppress(OSError):
            self.folder.mkdir(parents=True, exist_ok=True)
            np.savez(self._path(key), *draws.maxima, firsts=draws.firsts, spans=draws.spans)

    def _path(self, key: str) -> Path:
        return self.folder / f"{key}.npz"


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
