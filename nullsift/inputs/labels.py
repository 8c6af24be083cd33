"""The dates and names of a long table, which has millions of rows and few of either."""

from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np
import polars as pl
from numpy.typing import NDArray

Codes = NDArray[np.integer]
_LONGEST_CYCLE = 1 << 18


@dataclass(frozen=True)
class Positions:
    """Where each of some `rows` is among a column's distinct values: the `pattern`, repeated.

    Each of its entries stands for `runs` rows. A sorted table has one label in runs and the other in cycles, which
    is far quicker to see than to hash.
    """

    pattern: Codes
    rows: int
    runs: int | NDArray[np.intp] = 1

    def every(self, count: int) -> int | None:
        """The length of the runs, if they are all alike and go through the `count` values once each in turn."""
        return self.runs if isinstance(self.runs, int) and len(self.pattern) == count else None

    @cached_property
    def each(self) -> Codes:
        if not isinstance(self.runs, int) or self.runs > 1:
            return self.pattern.repeat(self.runs)
        return self.pattern if len(self.pattern) == self.rows else np.resize(self.pattern, self.rows)


def factorised(column: pl.Series) -> tuple[pl.Series, Positions]:
    """A column's distinct values in their order, and each row's position among them."""
    column, rows = column.alias(""), len(column)
    cells, runs = column.to_physical(), cast(int | NDArray[np.intp], 1)
    if rows > 2 and not cells.has_nulls():
        if cells[0] == cells[1]:
            changes = _differences(cells, 1)
            lengths = np.diff(starts := np.r_[0, changes + 1], append=rows)
            column, runs = column.gather(starts), lengths if np.ptp(lengths) else int(lengths[0])
        else:
            cycle = ((cells[1:_LONGEST_CYCLE] == cells[:1]).arg_max() or 0) + 1
            # Ragged histories seldom pass the first look.
            repeats = cells[-1] == cells[(rows - 1) % cycle] and not len(_differences(cells, cycle))
            column = column[:cycle] if repeats else column
    distinct, pattern = _hashed(column)
    return distinct, Positions(pattern, rows, runs)


def _differences(cells: pl.Series, step: int) -> Codes:
    """The rows that differ from the one `step` further on."""
    pairs = pl.LazyFrame({"early": cells[:-step], "late": cells[step:]})
    return (
        pairs.select(pl.arg_where(pl.col("early") != pl.col("late"))).collect(engine="streaming").to_series().to_numpy()
    )


def _hashed(column: pl.Series) -> tuple[pl.Series, Codes]:
    if (
        column.dtype == pl.String
        and not column.has_nulls()
        and column.is_sorted()
        and (column[1:] != column[:-1]).all()
    ):
        # A wide table's dates are distinct already.
        return column, np.arange(len(column), dtype=np.uint32)
    if column.dtype == pl.String:
        as_codes = pl.all().cast(pl.Categorical(pl.Categories.random())).to_physical()
        codes = column.to_frame("cell").lazy().select(as_codes).collect(engine="streaming").to_series()
    elif isinstance(column.dtype, pl.Categorical | pl.Enum):
        codes = column.to_physical().cast(pl.UInt32)
    else:
        codes = column.replace_strict(distinct := column.unique(), np.arange(len(distinct), dtype=np.uint32))
    if codes.has_nulls():
        codes = codes.fill_null(cast(int, codes.max() or 0) + 1)
    firsts = codes.arg_unique()
    found = codes.gather(firsts).to_numpy()
    positions = np.empty(found.max(initial=0) + 1, np.uint32)
    positions[found] = np.arange(len(found))
    return column.gather(firsts), pl.Series(positions).gather(codes).to_numpy()
