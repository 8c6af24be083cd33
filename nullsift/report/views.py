"""Each strategy's own curves, packed for the page's script."""

import json
from dataclasses import dataclass

import numpy as np
import polars as pl

from nullsift.report.table import packed
from nullsift.stats.arrays import Singles
from nullsift.validation.decisions import Views
from nullsift.validation.findings import Findings

# A curve needs only the steps that a chart can show. A year's return is read as a number.
CURVE_STEPS, YEAR_STEPS, MISSING = 400, 30_000, -32768


@dataclass(frozen=True)
class PackedViews:
    """The views of `count` strategies.

    `about` is JSON. `figures` has single-precision numbers for each view: a scale for each of its six series, its two
    costs, and its betas. `codes` has the series, as 16-bit multiples of those scales.
    """

    count: int
    about: str
    figures: str
    codes: str

    @property
    def size(self) -> int:
        return len(self.about) + len(self.figures) + len(self.codes)


def packed_views(findings: Findings, most_bytes: int) -> PackedViews | None:
    """As many as fit, the strongest first."""
    if (views := findings.views) is None:
        return None
    names = findings.strategies["strategy"]
    rows = pl.Series(views.names).replace_strict(names, pl.int_range(len(names), eager=True)).to_list()
    while rows:
        if (found := _pack(views, rows)).size <= most_bytes:
            return found
        rows = rows[: max(int(0.97 * len(rows) * most_bytes / found.size), 0)]
    return None


def _pack(views: Views, rows: list[int]) -> PackedViews:
    shown = slice(len(rows))
    (curve_scales, curves), (year_scales, yearly) = (
        _coded(views.curves[shown], CURVE_STEPS),
        _coded(views.yearly[shown], YEAR_STEPS),
    )
    figures = np.hstack([curve_scales, year_scales, views.costs[shown], views.betas[shown]]).astype("<f4")
    about = {"rows": rows, "dates": views.dates, "years": views.years, "window": views.window}
    data = json.dumps(about).encode(), figures.tobytes(), np.hstack([curves, yearly]).astype("<i2").tobytes()
    return PackedViews(len(rows), *map(packed, data))


def _coded(series: Singles, steps: int) -> tuple[Singles, Singles]:
    known = np.isfinite(series)
    values = np.where(known, series, 0)
    scales = np.maximum(np.abs(values).max(axis=2) / steps, 1e-30)
    return scales, np.where(known, np.round(values / scales[:, :, None]), MISSING).reshape(len(series), -1)
