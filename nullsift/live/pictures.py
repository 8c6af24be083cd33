"""The charts of a live strategy, and of the book."""

import math

import numpy as np

from nullsift.figures import figure
from nullsift.live.records import Book, LiveStrategy, Track
from nullsift.panel import Dates, Floats
from nullsift.report.chart import Axis, Chart, Marker, Series, band, date_axis, linear_axis
from nullsift.validation.diagnostics.values import thinned

SMALLEST_E = 0.01
# How far above the higher bar the evidence is followed.
HEADROOM = 10


def against_claim(track: Track) -> Chart:
    total, expected = _shown(track.total), _shown(track.expected)
    # The range has no width until the noise can be estimated.
    low, high = (_shown(np.where(np.isnan(edge), track.expected, edge)) for edge in (track.low, track.high))
    return Chart(
        description="The running sum of live excess returns, against the range that the claim implies.",
        x=_dates(track.dates),
        y=linear_axis("Sum of excess returns", [0, *total, *low, *high], 100, "%"),
        series=[
            Series("95% range", "luck", band(low, high), "area"),
            Series("Claimed", "luck", list(enumerate(expected))),
            Series("Live", "found", list(enumerate(total))),
        ],
    )


def evidence(strategy: LiveStrategy) -> Chart:
    track, to_prove, to_decay = strategy.track, strategy.proof_bar, strategy.decay_bar
    assert track is not None
    assert to_prove is not None
    assert to_decay is not None
    x, top = _dates(track.dates), HEADROOM * max(to_prove, to_decay)
    powers = range(-2, int(math.log10(top)) + 1, 1 if top < 1e5 else 2)
    days = track.dates[thinned(len(track.dates))]
    return Chart(
        description="The evidence for an edge and the evidence for decay, each with the level at which it decides.",
        x=x,
        y=Axis("Evidence (e-value)", SMALLEST_E, top, math.log10, {10.0**n: figure(10.0**n, "amount") for n in powers}),
        series=[
            Series(f"Bar for decay, {figure(to_decay, 'amount')}", "bad bar-line", [(0, to_decay), (x.high, to_decay)]),
            Series("Decay", "bad", list(enumerate(_shown(track.decay)))),
            Series(
                f"Bar for an edge, {figure(to_prove, 'amount')}", "found bar-line", [(0, to_prove), (x.high, to_prove)]
            ),
            Series("Edge", "found", list(enumerate(_shown(track.proof)))),
        ],
        markers=[
            Marker(f"{label} {day}", int(np.searchsorted(days, np.datetime64(day))))
            for label, day in (("Proven", strategy.proven_on), ("Decayed", strategy.decayed_on))
            if day
        ],
    )


def growth(book: Book) -> Chart:
    whole, sized = map(_shown, book.totals)
    return Chart(
        description="The running sum of the book's excess returns, held in full and at the sizes that were advised.",
        x=_dates(book.dates),
        y=linear_axis("Sum of excess returns", [0, *whole, *sized], 100, "%"),
        series=[
            Series("All held in full", "luck", list(enumerate(whole))),
            Series("At the advised sizes", "found", list(enumerate(sized))),
        ],
    )


def _shown(path: Floats) -> list[float]:
    return list(path[thinned(len(path))].tolist())


def _dates(dates: Dates) -> Axis:
    return date_axis(np.datetime_as_string(dates[thinned(len(dates))], "D").tolist())
