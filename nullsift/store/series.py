"""Stored series: as Arrow's lists, and telling whether two are the same."""

import hashlib
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nullsift.panel import Floats, Keys

# What writing six decimals can do to a return. It is allowed only where it is small beside the series.
ROUNDING = 5.01e-7
ROUNDING_SHARE = 1e-3


def to_lists(rows: NDArray[Any]) -> pa.Array:
    """A list for each row of a matrix."""
    return pa.LargeListArray.from_arrays(np.arange(len(rows) + 1) * rows.shape[1], rows.ravel())


def to_rows(lists: pa.Array) -> NDArray[Any]:
    """A matrix from lists of one length."""
    return np.asarray(lists.flatten()).reshape(len(lists), -1)


def to_ragged_rows(lists: pa.Array) -> list[NDArray[Any]]:
    values = np.asarray(lists.values)
    return [values[start:end] for start, end in pairwise(lists.offsets.to_pylist())]


def differs(stored: Floats, given: Floats) -> NDArray[np.bool_]:
    """Where both have a value, and the two are further apart than a trip through a text file could take them."""
    size = np.sqrt(np.nansum(stored**2) / max(int(np.count_nonzero(~np.isnan(stored))), 1))
    return np.asarray(np.abs(stored - given) > min(ROUNDING, ROUNDING_SHARE * size))


def digests(rows: Floats, keys: Keys) -> list[bytes | None]:
    """Equal for rows with the same observations in single precision, whatever the calendar. None for none."""
    everywhere = hashlib.sha256(keys.tobytes())
    found: list[bytes | None] = []
    for given in rows:
        # Adding zero turns −0 into 0.
        row = np.add(given, 0, dtype=np.float32)
        missing = np.isnan(row)
        gaps = missing.any()
        digest = hashlib.sha256(keys[~missing].tobytes()) if gaps else everywhere.copy()
        observed = row[~missing] if gaps else row
        digest.update(observed.data)
        found.append(digest.digest()[:16] if len(observed) else None)
    return found
