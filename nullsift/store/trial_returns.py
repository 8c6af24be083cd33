"""Trials' returns. Each sweep stores only the periods that it adds to a trial, or revises."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nullsift.panel import Dates, Floats, Keys, coalesce, reindexed
from nullsift.store.database import Database
from nullsift.store.series import to_lists, to_ragged_rows, to_rows
from nullsift.store.studies import StoredStudy

Ids = NDArray[np.int64]


@dataclass(frozen=True)
class DateIndex:
    """The dates that one sweep's returns share. Their trials' ids lie from `first` to `last`."""

    id: int
    sweep: int
    dates: Dates
    keys: Keys
    first: int
    last: int


@dataclass(frozen=True)
class NewReturns:
    """What to store for some trials, a row for each."""

    trials: Sequence[int]
    given: Sequence[bytes | None]
    unsealed: Sequence[bytes | None]
    dates: Dates
    returns: Floats
    turnover: Floats | None
    closed: Sequence[bool]


def indexes(database: Database, study: StoredStudy, sweeps: Sequence[int]) -> list[DateIndex]:
    table = database.table("returns/indexes", sweeps=sweeps)
    ids = table["id"].to_pylist()
    spans = {index: span for index, *span in database.rows("returns/spans", blocks=ids)}
    found: list[DateIndex] = []
    rows = (dates for lists in table["dates"].chunks for dates in to_ragged_rows(lists))
    for index, sweep, dates in zip(ids, table["sweep"].to_pylist(), rows, strict=True):
        again = found and found[-1].dates.tobytes() == dates.tobytes()
        shared = (found[-1].dates, found[-1].keys) if again else (dates, study.keys(dates))
        found.append(DateIndex(index, sweep, *shared, *spans[index]))
    return found


def gather(
    database: Database,
    among: Sequence[DateIndex],
    trials: Ids,
    keys: Keys,
    column: Literal["returns", "turnover"] = "returns",
) -> Floats:
    """A row for each of some ascending trials, on the periods `keys` and no others. The last index stands."""
    series, begun = np.empty((len(trials), len(keys))), np.zeros(len(trials), dtype=bool)
    for index in among:
        inside = trials[np.searchsorted(trials, index.first) : np.searchsorted(trials, index.last, "right")]
        if not len(inside):
            continue
        for batch in database.batches(f"returns/{column}", block=index.id, first=int(inside[0]), last=int(inside[-1])):
            found = np.asarray(batch["trial"])
            wanted = np.isin(found, inside)
            if wanted.any():
                values = to_rows(batch[column])
                rows = reindexed(values if wanted.all() else values[wanted], index.keys, keys)
                at = np.searchsorted(trials, found[wanted])
                if (again := begun[at]).any():
                    rows = np.where(again[:, None], coalesce(rows, series[at]), rows)
                series[at], begun[at] = rows, True
    series[~begun] = np.nan
    return series


def save(database: Database, study: StoredStudy, sweep: int, new: NewReturns) -> None:
    dates = pa.table({"dates": to_lists(new.dates[None])})
    index = database.value("returns/add_index", dates, sweep=sweep, unsealed=study.unsealed(new.dates))
    table = pa.table(
        {
            "trial": pa.array(new.trials, pa.int64()),
            "given": pa.array([digest or b"" for digest in new.given], pa.binary()),
            "unsealed": pa.array(new.unsealed, pa.binary()),
            "returns": to_lists(new.returns),
            "turnover": pa.nulls(len(new.trials)) if new.turnover is None else to_lists(new.turnover),
            "closed": pa.array(new.closed, pa.bool_()),
        }
    )
    database.rows("returns/add", table, block=index)
