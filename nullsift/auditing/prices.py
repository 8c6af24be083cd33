"""The user's prices as a grid of dates × assets, and the way back to a frame like theirs."""

import hashlib
from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl

from nullsift.auditing.assets import find_assets
from nullsift.auditing.frames import refilled, some_rows, width_of
from nullsift.errors import InputError
from nullsift.inputs.calendars import dated, period_of, undated
from nullsift.inputs.cells import legible
from nullsift.inputs.columns import date_column, name_columns
from nullsift.inputs.dates import parse_dates
from nullsift.inputs.formats.frames import from_memory
from nullsift.inputs.table import check_present, pick, without
from nullsift.messages import listed, quoted
from nullsift.options import ReadOptions
from nullsift.panel import Floats, Mask
from nullsift.stats.arrays import Ints

# Each field's price, dates × assets. NaN where there is none.
Bars = dict[str, Floats]
FIELDS = ("close", "open", "high", "low", "adjusted")
FEWEST_DATES = 48


class Prices:
    """The frame's row `r` is on the calendar's date `day[r]`, and of the ticker `ticker[r]` if the table is long.

    `moving` names the columns that hold prices, and `outside` has the values of the other numeric ones.
    """

    def __init__(self, source: Any, place: str, options: ReadOptions, named: Collection[str] = ()) -> None:
        self.source, self.place, self._options, self._named = source, place, options, named
        table = from_memory(source, place).frame
        self._positions = {name: at for at, name in enumerate(table.columns, width_of(source) - table.width)}
        tickers, rest = self._label_rows(table)
        kept = [each.name for each in rest if each.dtype.is_numeric() or each.dtype == pl.Boolean]
        kept = [name for name in kept if self._positions[name] >= 0]
        columns = dict(zip(kept, legible(pick(rest, kept).cast(pl.Float64), None).T, strict=True)) if kept else {}
        for name in named:
            check_present(place, name, kept)
        longest = np.flatnonzero(self.ticker == np.bincount(self.ticker).argmax())
        longest = longest[np.argsort(self.day[longest])]
        histories = {name: values[longest] for name, values in columns.items()}
        self._assets = assets = find_assets(histories, self.calendar.periods_per_year, named)
        if not assets:
            raise InputError(
                f"{place}: no column looks like a price, among {listed(kept) or 'none that are numbers'}. Give prices "
                "and not returns, or name the columns with --price-columns."
            )
        self.moving = [name for asset in assets for name in asset.columns]
        self.outside = {name: columns[name] for name in kept if name not in set(self.moving)}
        self.names = [
            f"{ticker} {asset.name}".strip() if len(assets) > 1 else ticker or asset.name
            for ticker in tickers
            for asset in assets
        ]
        self._values = np.column_stack([columns[name] for name in self.moving])
        self.bars = {field: bar for field in FIELDS if (bar := self._grid(field, columns)) is not None}

    def _label_rows(self, table: pl.DataFrame) -> tuple[list[str], pl.DataFrame]:
        """Set each row's date and ticker. Returns the tickers, and the other columns."""
        place, options, rate = self.place, self._options, self._options.get("periods_per_year")
        date = date_column(place, table, options)
        stamps = None if date is None else parse_dates(table[date], f"{place}, column {quoted(date)}", options)
        if table.height < FEWEST_DATES or (stamps and len(np.unique(stamps.dates)) < FEWEST_DATES):
            raise InputError(f"{place}: an audit needs at least {FEWEST_DATES} dates. Give a longer history.")
        self.calendar, day = undated(table.height, rate), np.arange(table.height)
        if date is not None and stamps:
            self.calendar, day = dated(stamps.dates, period_of(np.unique(stamps.dates)), rate, stamps.zoned)
            table = without(table, [date])
        naming = name_columns(place, table, stamps, options) if len(self.calendar) < len(day) else []
        tickers, ticker = np.array([""]), np.zeros(len(day), np.int64)
        if naming:
            labels = pick(table, naming).select(pl.concat_str(pl.all(), separator=" ", ignore_nulls=True))
            tickers, ticker = np.unique(labels.to_series().to_numpy().astype(str), return_inverse=True)
        self.day, self.ticker = day.astype(np.int64), ticker.astype(np.int64)
        if (counts := np.bincount(self.day * len(tickers) + self.ticker)).max() > 1:
            raise InputError(
                f"{place}, {self.calendar.label(int(counts.argmax()) // len(tickers))}: this date has more than one "
                "row. Keep one for each asset, and if a column tells the assets apart, name it with --asset-column."
            )
        return tickers.tolist(), without(table, naming)

    def _cells(self, assets: list[int]) -> tuple[Ints, Ints]:
        """Where each row's values of some assets are in a grid."""
        return self.day[:, None], self.ticker[:, None] * len(self._assets) + np.array(assets)

    def _grid(self, field: str, columns: Mapping[str, Floats]) -> Floats | None:
        if not (having := {at: asset.bar[field] for at, asset in enumerate(self._assets) if field in asset.bar}):
            return None
        grid = np.full((len(self.calendar), len(self.names)), np.nan)
        grid[self._cells(list(having))] = np.column_stack([columns[name] for name in having.values()])
        return np.where((grid > 0) & np.isfinite(grid), grid, np.nan)

    def within(self, dates: Mask) -> Self:
        """The rows on some of the calendar's dates."""
        if dates.all():
            return self
        return type(self)(some_rows(self.source, dates[self.day]), self.place, self._options, self._named)

    def of_rows(self, grid: Floats) -> Floats:
        """A grid's values for each row of the frame: a column for each asset that the row has."""
        return grid[self._cells(list(range(len(self._assets))))]

    def frame(self, bars: Bars, echoes: Mapping[str, Floats], taken: Mapping[str, Ints]) -> Any:
        """The user's frame with other `bars`, other values in the `echoes`, and some columns' cells reordered."""
        values = np.hstack([self._values, *(each[:, None] for each in echoes.values())])
        for (field, is_tied), (columns, cells) in self._anchors.items():
            if field == "previous":
                growth = bars["close"] / self.bars["close"]
                grid = before(growth, np.isfinite(growth))
            else:
                grid = bars[field] / self.bars[field] if is_tied else bars[field]
            new = grid.take(cells) * values[:, columns] if is_tied else grid.take(cells)
            values[:, columns] = np.where(np.isnan(new), values[:, columns], new) if np.isnan(new.sum()) else new
        for at, asset in enumerate(self._assets):
            for column in map(self.moving.index, asset.inside if asset.bar.keys() >= {"high", "low"} else ()):
                grids = bars["low"], bars["high"], self.bars["low"], self.bars["high"]
                low, high, *real = (each[self._cells([at])][:, 0] for each in grids)
                moved = ((low != real[0]) | (high != real[1])) & (low <= high)
                np.copyto(values[:, column], values[:, column].clip(low, high), where=moved)
        positions = [self._positions[name] for name in (*self.moving, *echoes)]
        reordered = {self._positions[name]: rows for name, rows in taken.items()}
        return refilled(self.source, positions, values, reordered)

    @cached_property
    def _anchors(self) -> dict[tuple[str, bool], tuple[list[int], Ints]]:
        """For each field, the columns that are it or are tied to it, and where their values are in a flat grid."""
        found: dict[tuple[str, bool], tuple[list[int], list[int]]] = {}
        places = {name: column for column, name in enumerate(self.moving)}
        for at, asset in enumerate(self._assets):
            for name, field in ({name: field for field, name in asset.bar.items()} | asset.tied).items():
                columns, assets = found.setdefault((field, name in asset.tied), ([], []))
                columns.append(places[name])
                assets.append(at)
        shape = self.bars["close"].shape
        return {key: (own, np.ravel_multi_index(self._cells(assets), shape)) for key, (own, assets) in found.items()}

    @cached_property
    def fingerprint(self) -> str:
        order = np.lexsort((self.ticker, self.day))
        values = np.column_stack([self._values, *self.outside.values()])[order]
        digest = hashlib.sha256(self.calendar.keys.tobytes())
        digest.update(np.where(np.isnan(values), np.nan, values).tobytes())
        return digest.hexdigest()


def before(grid: Floats, seen: Mask) -> Floats:
    """Each asset's value on the last earlier date on which it was `seen`. NaN before the first."""
    rows = np.maximum.accumulate(np.where(seen, np.arange(1, len(grid) + 1)[:, None], 0), axis=0)
    padded = np.vstack([np.full((1, grid.shape[1]), np.nan), grid])
    return np.vstack([padded[:1], np.take_along_axis(padded, rows, axis=0)[:-1]])
