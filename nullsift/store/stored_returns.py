"""Some trials' returns on one calendar, read from the store when they are asked for, by this process or another."""

import threading
from collections.abc import Sequence
from functools import partial
from typing import Literal

import numpy as np
from xxhash import xxh3_128_hexdigest

from nullsift.machine import free_memory
from nullsift.panel import Floats, Keys
from nullsift.store.database import glance, transaction
from nullsift.store.trial_returns import DateIndex, Ids, gather, holding, stamps
from nullsift.store.workspace import Workspace
from nullsift.validation.shards import Load, Rows

BYTES_KEPT = 3 << 29


class OutOfReachError(Exception):
    """This machine does not have the store."""


class StoredReturns:
    """Those of the ascending trials `ids` on the periods `keys`. If all fit in memory, each is read once."""

    def __init__(self, workspace: Workspace, indexes: Sequence[DateIndex], ids: Ids, keys: Keys) -> None:
        self._workspace, self._indexes, self._ids, self._keys = workspace, indexes, ids, keys
        self._fit = 8 * len(ids) * len(keys) <= min(BYTES_KEPT, free_memory() // 4)
        self._reads, self._rows = dict[bytes, Floats](), dict[int, Floats]()
        # Threads queue here, since a wait for the store is announced as one for another command.
        self._turn = threading.RLock()

    def __call__(self, rows: Rows) -> Floats:
        ids = self._ids[rows]
        if not self._fit:
            return self.read(ids)
        with self._turn:
            missing = np.array([trial for trial in ids.tolist() if trial not in self._rows], np.int64)
            if len(missing):
                self._reads[missing.tobytes()] = self.read(missing)
                self._rows.update(zip(missing.tolist(), self._reads[missing.tobytes()], strict=True))
        if (whole := self._reads.get(ids.tobytes())) is not None:
            return whole
        return np.array([self._rows[trial] for trial in ids.tolist()]).reshape(len(ids), len(self._keys))

    def read(self, ids: Ids, column: Literal["returns", "turnover"] = "returns") -> Floats:
        with self._turn, transaction(self._workspace) as database:
            return gather(database, self._indexes, ids, self._keys, column)

    def identity(self, rows: Rows) -> object:
        """Stored returns never change, so the writes that hold some trials' say what they are."""
        ids = self._ids[rows]
        writes = [each.stamp for each in holding(self._indexes, ids)]
        return xxh3_128_hexdigest(ids.tobytes() + self._keys.tobytes()), writes

    def afar(self, rows: Rows) -> Load:
        """For a cluster's worker, which may find no store at that path, or another."""
        ids = self._ids[rows]
        return partial(_read_afar, self._workspace, holding(self._indexes, ids), ids, self._keys)


def _read_afar(workspace: Workspace, indexes: Sequence[DateIndex], ids: Ids, keys: Keys, rows: Rows) -> Floats:
    with glance(workspace) as database:
        if database is None or stamps(database, indexes) != [each.stamp for each in indexes]:
            raise OutOfReachError
        return gather(database, indexes, ids[rows], keys)
