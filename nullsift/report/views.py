"""Each strategy's own curves, packed for the page's script."""

import json
from dataclasses import dataclass

import numpy as np

from nullsift.report.table import packed
from nullsift.stats.arrays import Singles
from nullsift.validation.decisions import Views
from nullsift.validation.findings import Findings

# For a study of up to `SMALL` strategies, and for a larger one.
SMALL, BYTES_IF_SMALL, MOST_BYTES = 1000, 950_000, 2_100_000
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


def packed_views(findings: Findings, held: int) -> PackedViews | None:
    """As many as fit, of those among the table's first `held` rows."""
    if (views := findings.views) is None:
        return None
    rank = {name: row for row, name in enumerate(findings.strategies["strategy"].head(held))}
    shown = [place for place, name in enumerate(views.names) if name in rank]
    most = BYTES_IF_SMALL if len(findings.strategies) <= SMALL else MOST_BYTES
    while shown:
        found = _pack(views, shown, [rank[views.names[place]] for place in shown])
        if (size := len(found.about) + len(found.figures) + len(found.codes)) <= most:
            return found
        shown = shown[: int(0.97 * len(shown) * most / size)]
    return None


def _pack(views: Views, shown: list[int], rows: list[int]) -> PackedViews:
    (curve_scales, curves), (year_scales, yearly) = (
        _coded(views.curves[shown], CURVE_STEPS),
        _coded(views.yearly[shown], YEAR_STEPS),
    )
    figures = np.hstack([curve_scales, year_scales, views.costs[shown], views.betas[shown]]).astype("<f4")
    about = {"rows": rows, "dates": views.dates, "years": views.years, "window": views.window}
    data = json.dumps(about).encode(), figures.tobytes(), np.hstack([curves, yearly]).astype("<i2").tobytes()
    return PackedViews(len(shown), *map(packed, data))


def _coded(series: Singles, steps: int) -> tuple[Singles, Singles]:
    known = np.isfinite(series)
    values = np.where(known, series, 0)
    scales = np.maximum(np.abs(values).max(axis=2) / steps, 1e-30)
    return scales, np.where(known, np.round(values / scales[:, :, None]), MISSING).reshape(len(series), -1)
