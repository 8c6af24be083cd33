"""Figures that are large, and needed only much later."""

import weakref
from tempfile import SpooledTemporaryFile

import numpy as np

from nullsift.stats.arrays import Floats

BYTES_IN_MEMORY = 1 << 26


class SetAside:
    """An array that grows along its last axis. A large one waits in a temporary file, which has no name."""

    def __init__(self) -> None:
        self._file, self._shapes = SpooledTemporaryFile(BYTES_IN_MEMORY), list[tuple[int, ...]]()  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def append(self, part: Floats) -> None:
        self._file.write(part.tobytes())
        self._shapes.append(part.shape)

    def whole(self) -> Floats:
        joined, done = np.empty((*self._shapes[0][:-1], sum(shape[-1] for shape in self._shapes))), 0
        self._file.seek(0)
        for shape in self._shapes:
            self._file.readinto((part := np.empty(shape)).data)
            joined[..., done : done + shape[-1]] = part
            done += shape[-1]
        return joined
