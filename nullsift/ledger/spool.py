"""A sweep's batches, between their reading and their storing."""

import pickle
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from nullsift.panel import Sweep
from nullsift.stats.threads import one_ahead
from nullsift.store.series import digests

Digested = tuple[Sweep, list[bytes | None]]


class Spool:
    """Only the latest batch stays in memory. Another thread digests each, and writes it while the next is read."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._pool, self._writes = folder, ThreadPoolExecutor(1), list[Future[None]]()
        self._latest: Future[Digested] | None = None
        self._file: IO[bytes] | None = None

    def put(self, batch: Sweep) -> None:
        self._finish_writing()
        if self._latest:
            self._writes.append(self._pool.submit(self._write, self._latest))
        self._latest = self._pool.submit(_digested, batch)

    def replay(self) -> Iterator[Digested]:
        """Each batch in its turn, with the `digests` of its series."""
        self._finish_writing()
        if file := self._file:
            file.seek(0)
            yield from one_ahead(pickle.load(file) for _ in self._writes)
        if self._latest:
            yield self._latest.result()

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
        if self._file:
            self._file.close()

    def _write(self, batch: Future[Digested]) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        # The file has no name, so a killed process leaves nothing.
        self._file = self._file or TemporaryFile(dir=self._folder)  # noqa: SIM115
        pickle.dump(batch.result(), self._file, protocol=5)

    def _finish_writing(self) -> None:
        if self._writes:
            self._writes[-1].result()


def _digested(batch: Sweep) -> Digested:
    return batch, digests(batch.returns.values.T, batch.returns.calendar.keys)
