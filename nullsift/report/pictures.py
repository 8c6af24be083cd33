"""The report's charts, one function each. None draws more than a few hundred points, whatever the study's size."""

import statistics

import numpy as np
import polars as pl

from nullsift.figures import figure
from nullsift.report.chart import (
    Chart,
    Marker,
    Series,
    band,
    bars,
    count_axis,
    date_axis,
    linear_axis,
    probability_axis,
    staircase,
)
from nullsift.report.wording import nouns
from nullsift.validation.decisions import Checkpoint, PortfolioWalk
from nullsift.validation.diagnostics.records import Costs, Grid, Luckiest, Overfitting, Path, Walk
from nullsift.validation.diagnostics.values import POINTS, thinned
from nullsift.validation.findings import Findings

BASIS_POINTS = 10_000
# How far below Holm's cut-off the sorted p-values are followed.
DEPTH = 1e-4


def discovery_curve(findings: Findings) -> Chart:
    """Strategies that pass each threshold, beside what luck would give, with the three cut-offs."""
    cutoffs, counts = findings.cutoffs, findings.counts
    tiers = [
        ("Raw", cutoffs.raw, counts.raw),
        ("BH", cutoffs.bh, counts.screened),
        ("Holm", cutoffs.holm, counts.confirmed),
    ]
    curve, stored, many = findings.discovery_curve, len(findings.strategies), nouns(findings.plan)[1].capitalize()
    return Chart(
        description=f"{many} passing each p-value threshold, and the number that luck alone would give.",
        x=probability_axis("Threshold on the raw p-value (stricter to the left)", curve[0].threshold),
        y=count_axis(f"{many} passing", stored),
        series=[
            Series("Expected from luck alone", "luck", [(p.threshold, min(p.expected_by_luck, stored)) for p in curve]),
            Series("Found in this search", "found", staircase((p.threshold, p.passing) for p in curve)),
        ],
        markers=[Marker(f"{name}: {figure(count, 'count')}", p, count) for name, p, count in tiers],
    )


def sorted_p(findings: Findings) -> Chart:
    p, m, plan = findings.strategies["p"].sort().to_numpy(), findings.trials, findings.plan
    ranks = np.unique(np.geomspace(1, len(p), POINTS).round().astype(int)).tolist()
    lowest = min(plan.alpha / findings.looks.cost, plan.fdr) / m
    return Chart(
        description="Raw p-values from the smallest up, against the lines that BH and Holm set.",
        x=count_axis("Rank, smallest p-value first", len(p), smallest=1),
        y=probability_axis("Raw p-value", max(min(p[0], lowest) / 3, lowest * DEPTH)),
        series=[
            Series("Holm", "limit", [(k, plan.alpha / findings.looks.cost / (m - k + 1)) for k in ranks]),
            Series("BH", "luck", [(k, plan.fdr * k / m) for k in ranks]),
            Series(nouns(plan)[1].capitalize(), "found", [(k, p[k - 1]) for k in ranks], "dots"),
        ],
    )


def luckiest(found: Luckiest) -> Chart:
    edges, total = found.histogram.edges, sum(found.histogram.counts)
    shares = [count / total for count in found.histogram.counts]
    markers = [Marker(f"Champion: {figure(found.t, 'ratio')}", found.t, 0, "found")]
    if (critical := found.critical_for_trials) is not None:
        markers.append(Marker(f"Needed: {figure(critical, 'ratio')}", critical))
    return Chart(
        description="The largest t in each simulated search with no edge, beside the champion's t.",
        x=linear_axis("t: the average edge, in standard errors", [*edges, *(marker.x for marker in markers)]),
        y=linear_axis("Share of simulations", [0, *shares], 100, "%"),
        series=[Series("The luckiest, when none has an edge", "luck", bars(edges, shares), "area")],
        markers=markers,
    )


def cumulative(path: Path, edge: str) -> Chart:
    luck = [
        Series("Luck's range", "luck", band(path.luck_low, path.luck_high), "area"),
        Series("Typical luck", "luck", list(enumerate(path.luck_median))),
    ]
    return Chart(
        description=f"The champion's cumulative {edge}, against the range that luck gives the best of the search.",
        x=date_axis(path.dates),
        y=linear_axis(f"Summed {edge}", [0, *path.cumulative, *path.luck_low, *path.luck_high], 100, "%"),
        series=[*(luck if path.luck_high else []), Series("Champion", "found", list(enumerate(path.cumulative)))],
    )


def shrinkage(findings: Findings, champion: str) -> Chart:
    ratios = pl.col("information_ratio", "shrunken_information_ratio")
    tested = findings.strategies.select(ratios).drop_nulls().sort("information_ratio", descending=True)
    points = tested[np.union1d(np.arange(min(len(tested), POINTS // 2)), thinned(len(tested)))].rows()
    [own] = findings.strategies.filter(strategy=champion).select(ratios).rows()
    values = [0, *own, *(ratio for point in points for ratio in point)]
    ends = min(values), max(values)
    return Chart(
        description="Each strategy's information ratio in the backtest, against its shrunken ratio.",
        x=linear_axis("Information ratio in the backtest", values),
        y=linear_axis("Shrunken ratio", values),
        series=[
            Series("If none of it were luck", "luck", [(end, end) for end in ends]),
            Series("Strategies", "found", points, "dots"),
        ],
        markers=[Marker("Champion", own[0], own[1], "found")],
    )


def logits(found: Overfitting) -> Chart:
    edges, middle = found.logits.edges, len(found.logits.counts) // 2
    shares = [count / found.splits for count in found.logits.counts]
    return Chart(
        description="Where the winner of half the history ranks in the other half, over all splits.",
        x=linear_axis("Logit of its rank in the other half (better to the right)", edges),
        y=linear_axis("Share of splits", [0, *shares], 100, "%"),
        series=[
            Series("Better half", "found", bars(edges[middle:], shares[middle:]), "area"),
            Series("Worse half", "bad", bars(edges[: middle + 1], shares[:middle]), "area"),
        ],
        markers=[Marker("Median strategy", 0)],
    )


def walk_forward(walk: Walk, edge: str) -> Chart:
    return Chart(
        description=f"Cumulative {edge} from always holding the best strategy so far, beside the champion's.",
        x=date_axis(walk.dates),
        y=linear_axis(f"Summed {edge}", [0, *walk.cumulative, *walk.champion], 100, "%"),
        series=[
            Series("Champion, with hindsight", "luck", list(enumerate(walk.champion))),
            Series("Best so far", "found", list(enumerate(walk.cumulative))),
        ],
    )


def portfolio_walk(walk: PortfolioWalk, edge: str) -> Chart:
    lines = [
        ("equal_weights", "Equal weights", "limit"),
        ("champion", "Best so far", "luck"),
        ("portfolio", "Portfolio", "found"),
    ]
    return Chart(
        description=f"Cumulative {edge} of the portfolio as chosen at the time, the champion and equal weights.",
        x=date_axis(walk.dates),
        y=linear_axis(
            f"Summed {edge}", [0, *(value for curve in walk.cumulative.values() for value in curve)], 100, "%"
        ),
        series=[Series(label, style, list(enumerate(walk.cumulative[key]))) for key, label, style in lines],
    )


def track_record(record: list[Checkpoint]) -> Chart:
    lines = [("backtest", "Backtest", "limit"), ("forecast", "Forecast", "luck"), ("outcome", "What followed", "found")]
    series = [
        Series(label, style, [(k, getattr(each, key)) for k, each in enumerate(record)]) for key, label, style in lines
    ]
    dates = [each.date for each in record]
    return Chart(
        description="The winners' mean ratio at earlier dates: in their backtests, as forecast, and as it turned out.",
        x=date_axis(dates),
        y=linear_axis("Information ratio", [0, *(y for each in series for _, y in each.points)]),
        series=series,
    )


def costs(found: Costs, ratio: float) -> Chart:
    """Each estimate of the edge falls at the same rate, to zero at its break-even cost."""
    estimates = [
        ("Lower bound", "limit", found.break_even_lower_bound),
        ("Backtest", "luck", found.break_even),
        ("Shrunken", "found", found.break_even_shrunken),
    ]
    series = [
        Series(label, style, [(0, ratio * cost / found.break_even), (cost * BASIS_POINTS, 0)])
        for label, style, cost in estimates
        if cost > 0
    ]
    gone = found.break_even_shrunken * BASIS_POINTS
    return Chart(
        description="The champion's information ratio as the cost of trading rises.",
        x=linear_axis("Further cost, in basis points of turnover", (x for each in series for x, _ in each.points)),
        y=linear_axis("Information ratio", (y for each in series for _, y in each.points)),
        series=series,
        markers=[Marker(f"Gone at {figure(gone, 'amount')} bp", gone, 0, "found")],
    )


def neighbours(grid: Grid) -> float | None:
    """The median ratio of the cells that touch the champion's."""
    row, column = grid.rows.champion if grid.rows else 0, grid.columns.champion
    around = [
        ratio
        for i, cells in enumerate(grid.information_ratio)
        for j, ratio in enumerate(cells)
        if ratio is not None and max(abs(i - row), abs(j - column)) == 1
    ]
    return statistics.median(around) if around else None
