"""Series on different calendars: laying them on one, and telling whether they are the same."""

import hashlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from nullsift.panel import Dates, Floats, Period, period_keys

Keys = NDArray[np.int64]
# What writing six decimals can do to a return. It is allowed only where it is small beside the series.
ROUNDING = 5.01e-7
ROUNDING_SHARE = 1e-3


def union_of_dates(calendars: Sequence[Dates], period: Period) -> Dates:
    """Every period of some calendars, under the date that it was first given."""
    dates = np.concatenate([np.empty(0, "datetime64[us]"), *calendars])
    return dates[np.unique(period_keys(dates, period), return_index=True)[1]]


def reindexed(values: Floats, own: Keys, keys: Keys) -> Floats:
    """Rows with a value for each of `own`, as rows with a value or NaN for each of `keys`."""
    if np.array_equal(own, keys):
        return values
    _, source, target = np.intersect1d(own, keys, assume_unique=True, return_indices=True)
    rows = np.full((len(values), len(keys)), np.nan)
    rows[:, target] = values[:, source]
    return rows


def coalesce(first: Floats, second: Floats) -> Floats:
    return np.where(np.isnan(first), second, first)


def differs(stored: Floats, given: Floats) -> NDArray[np.bool_]:
    """Where both have a value, and the two are further apart than a trip through a text file could take them."""
    size = np.sqrt(np.nansum(stored**2) / max(int(np.count_nonzero(~np.isnan(stored))), 1))
    return np.asarray(np.abs(stored - given) > min(ROUNDING, ROUNDING_SHARE * size))


def digests(rows: Floats, keys: Keys) -> list[bytes | None]:
    """Equal for rows with the same observations in single precision, whatever the calendar. None for none."""
    everywhere = hashlib.sha256(keys.tobytes())
    found: list[bytes | None] = []
    # Adding zero turns −0 into 0.
    for row in np.add(rows, 0, dtype=np.float32, order="C"):
        missing = np.isnan(row)
        gaps = missing.any()
        digest = hashlib.sha256(keys[~missing].tobytes()) if gaps else everywhere.copy()
        observed = row[~missing] if gaps else row
        digest.update(observed.data)
        found.append(digest.digest()[:16] if len(observed) else None)
    return found
