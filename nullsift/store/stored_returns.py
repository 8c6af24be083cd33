"""Some trials' returns on one calendar, read from the store when they are asked for, by this process or another."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from xxhash import xxh3_128_hexdigest

from nullsift.machine import free_memory
from nullsift.panel import Floats, Keys
from nullsift.store.database import glance, transaction
from nullsift.store.trial_returns import DateIndex, Ids, gather, stamps
from nullsift.store.workspace import Workspace
from nullsift.validation.shards import Rows

BYTES_KEPT = 3 << 29


class OutOfReachError(Exception):
    """This machine does not have the store."""


class StoredReturns:
    """Those of the ascending trials `ids` on the periods `keys`. If all fit in memory, each is read once."""

    def __init__(self, workspace: Workspace, indexes: Sequence[DateIndex], ids: Ids, keys: Keys) -> None:
        self._workspace, self._indexes, self._ids, self._keys = workspace, indexes, ids, keys
        self._fit = 8 * len(ids) * len(keys) <= min(BYTES_KEPT, free_memory() // 4)
        self._reads, self._rows = dict[bytes, Floats](), dict[int, Floats]()

    def __call__(self, rows: Rows) -> Floats:
        ids = self._ids[rows]
        if not self._fit:
            return self.read(ids)
        if (key := ids.tobytes()) not in self._reads and (
            missing := [each for each in ids.tolist() if each not in self._rows]
        ):
            found = self._reads[np.array(missing).tobytes()] = self.read(np.array(missing))
            self._rows.update(zip(missing, found, strict=True))
        if key in self._reads:
            return self._reads[key]
        return np.array([self._rows[trial] for trial in ids.tolist()]).reshape(len(ids), len(self._keys))

    def read(self, ids: Ids, column: Literal["returns", "turnover"] = "returns") -> Floats:
        with transaction(self._workspace) as database:
            return gather(database, self._indexes, ids, self._keys, column)

    def identity(self, rows: Rows) -> object:
        """Stored returns never change, so the writes that hold some trials' say what they are."""
        ids = self._ids[rows]
        return xxh3_128_hexdigest(ids.tobytes() + self._keys.tobytes()), [each.stamp for each in self._holding(ids)]

    def afar(self, rows: Rows) -> "Afar":
        return Afar(self._workspace, self._holding(self._ids[rows]), self._ids[rows], self._keys)

    def _holding(self, ids: Ids) -> list[DateIndex]:
        return [index for index in self._indexes if len(index.inside(ids))]


class Afar:
    """The same for a cluster's worker, which may find no store at that path, or another."""

    def __init__(self, workspace: Workspace, indexes: Sequence[DateIndex], ids: Ids, keys: Keys) -> None:
        self._workspace, self._indexes, self._ids, self._keys = workspace, indexes, ids, keys

    def __call__(self, rows: Rows) -> Floats:
        with glance(self._workspace) as database:
            if database is None or stamps(database, self._indexes) != [each.stamp for each in self._indexes]:
                raise OutOfReachError
            return gather(database, self._indexes, self._ids[rows], self._keys)
