"""Trials' returns. Each sweep stores only the periods that it adds to a trial, or revises."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nullsift.panel import Dates, Floats, Keys, coalesce, reindexed
from nullsift.store.database import ROW_GROUP, Database
from nullsift.store.series import to_lists, to_ragged_rows, to_rows
from nullsift.store.studies import StoredStudy

Ids = NDArray[np.int64]
# A scan reads whole row groups, and DuckDB looks up no more rows than one has.
ROWS_SCANNED_PER_LOOKUP = 4


@dataclass(frozen=True)
class DateIndex:
    """The dates that one sweep's returns share. Their trials' ids lie from `first` to `last`.

    The `stamp` tells this write from one with the same id in another store, or in one that was put back.
    """

    id: int
    sweep: int
    dates: Dates
    keys: Keys
    first: int
    last: int
    stamp: tuple[int, datetime | None]

    def inside(self, trials: Ids) -> Ids:
        """Of some ascending trials."""
        return trials[np.searchsorted(trials, self.first) : np.searchsorted(trials, self.last, "right")]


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
    times = dict(database.rows("returns/stamps", blocks=ids))
    found: list[DateIndex] = []
    rows = (dates for lists in table["dates"].chunks for dates in to_ragged_rows(lists))
    for index, sweep, dates in zip(ids, table["sweep"].to_pylist(), rows, strict=True):
        again = found and found[-1].dates.tobytes() == dates.tobytes()
        own, keys = (found[-1].dates, found[-1].keys) if again else (dates, study.keys(dates))
        first, last = spans[index]
        found.append(DateIndex(index, sweep, own, keys, first, last, (index, times.get(index))))
    return found


def holding(among: Sequence[DateIndex], trials: Ids) -> list[DateIndex]:
    """Those that may have returns of some ascending trials."""
    return [index for index in among if len(index.inside(trials))]


def stamps(database: Database, among: Sequence[DateIndex]) -> list[tuple[int, datetime]]:
    return database.rows("returns/stamps", blocks=[index.id for index in among])


def gather(
    database: Database,
    among: Sequence[DateIndex],
    trials: Ids,
    keys: Keys,
    column: Literal["returns", "turnover"] = "returns",
) -> Floats:
    """A row for each of some ascending trials, on the periods `keys` and no others. The last index stands."""
    series, begun = np.empty((len(trials), len(keys))), np.zeros(len(trials), dtype=bool)
    for index, batch in _pieces(database, among, trials, column):
        found = np.asarray(batch["trial"])
        at = np.minimum(np.searchsorted(trials, found), len(trials) - 1)
        if (wanted := trials[at] == found).any():
            values, at = to_rows(batch[column]), at[wanted]
            rows = reindexed(values if wanted.all() else values[wanted], index.keys, keys)
            if (again := begun[at]).any():
                rows = np.where(again[:, None], coalesce(rows, series[at]), rows)
            series[at], begun[at] = rows, True
    series[~begun] = np.nan
    return series


def _pieces(
    database: Database, among: Sequence[DateIndex], trials: Ids, column: str
) -> Iterator[tuple[DateIndex, pa.RecordBatch]]:
    """What is stored of some trials, and perhaps of others, each trial's in the order of the indexes."""
    spans = [(index, inside) for index in among if len(inside := index.inside(trials))]
    scanned = sum(min(inside[-1] - inside[0] + ROW_GROUP, index.last - index.first + 1) for index, inside in spans)
    if scanned <= ROWS_SCANNED_PER_LOOKUP * sum(len(inside) for _, inside in spans):
        for index, inside in spans:
            for batch in database.batches(
                f"returns/{column}", block=index.id, first=int(inside[0]), last=int(inside[-1])
            ):
                yield index, batch
        return
    for some in np.array_split(trials, len(trials) // ROW_GROUP + 1):
        table = database.table(f"returns/look_up_{column}", trials=some.tolist()).drop_null()
        blocks = table["block"].to_numpy()
        for index, _ in spans:
            for batch in table.take(np.flatnonzero(blocks == index.id)).to_batches():
                yield index, batch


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
