from dataclasses import replace

import numpy as np
import pytest

from nullsift.report import pictures
from nullsift.report.chart import date_axis, linear_axis
from nullsift.validation.diagnostics.records import Axis, Costs, Grid
from nullsift.validation.looks import Looks


def test_no_point_of_a_chart_is_cut_off(findings):
    found = findings.diagnostics
    for chart in (
        pictures.discovery_curve(findings),
        pictures.luckiest(found.luckiest),
        pictures.cumulative(found.path, "alpha"),
        pictures.shrinkage(findings, findings.champion.name),
        pictures.logits(found.overfitting),
        pictures.walk_forward(found.walk_forward, "alpha"),
    ):
        x, y = np.array([point for series in chart.series for point in series.points]).T
        assert chart.x.low <= x.min() <= x.max() <= chart.x.high, chart.description
        assert chart.y.low <= y.min() <= y.max() <= chart.y.high, chart.description


def test_the_sorted_p_values_cross_the_lines_where_the_tiers_stop(findings):
    holm, bh, p = (np.array(series.points) for series in pictures.sorted_p(findings).series)
    assert p[p[:, 1] <= bh[:, 1], 0].max() == findings.counts.screened
    assert p[p[:, 1] > holm[:, 1], 0].min() == findings.counts.confirmed + 1


def test_each_cost_line_ends_at_its_break_even():
    chart = pictures.costs(Costs(0.2, 0.002, 0.001, 0.0), ratio=1.2)
    assert {series.label: series.points for series in chart.series} == {
        "Backtest": [(0, 1.2), (20, 0)],
        "Shrunken": [(0, 0.6), (10, 0)],
    }


@pytest.mark.parametrize(("beside", "shape"), [(0.9, "A plateau."), (0.1, "A spike.")])
def test_the_heat_map_marks_the_champion_and_names_its_surroundings(view, findings, awkward_names, beside, shape):
    ratio = findings.champion.information_ratio
    cells = [[beside * ratio, ratio, None, -9.0], [beside * ratio, beside * ratio, 0.0, -9.0]]
    grid = Grid(
        Axis(awkward_names[0], awkward_names[-4:], 1),
        Axis("b", ["1", "2"], 0),
        cells,
        [[0, 1, 0, 0], [0] * 4],
        {"c": 1.5},
        ["d"],
    )
    diagnostics = replace(findings.diagnostics, grid=grid, costs=Costs(0.2, 0.002, 0.001, 0.0))
    page = view(replace(findings, diagnostics=diagnostics), viewport={"width": 360, "height": 700})
    assert page.text_content("#parameters .reading strong") == shape
    assert page.text_content(".heat .own") == f"★ {ratio:.2f} ✓"
    assert {awkward_names[0], *awkward_names[-4:]} <= set(page.locator(".heat th").all_text_contents())
    assert "A further 10 basis points" in page.text_content("#costs")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_an_axis_has_a_few_distinct_ticks_at_any_scale():
    rng = np.random.default_rng(0)
    for values in [[0, 0], [3, 3], *(rng.normal(size=(300, 2)) * 10 ** rng.uniform(-8, 8, (300, 1)))]:
        axis = linear_axis("", values, 100, "%")
        assert 2 <= len(set(axis.ticks.values())) == len(axis.ticks) <= 7
        assert all(axis.low <= tick <= axis.high for tick in axis.ticks)


def test_dates_are_labelled_where_they_fall():
    months = [f"{year}-{month:02}-28" for year in range(1926, 2025) for month in range(1, 13)]
    assert {months[k]: label for k, label in date_axis(months).ticks.items()} == {
        f"{year}-01-28": str(year) for year in range(1940, 2025, 20)
    }
    assert date_axis([f"period {k}" for k in range(6)]).ticks == {k: f"period {k}" for k in (1, 3, 5)}


def test_holms_line_pays_for_earlier_looks(findings):
    once, again = (
        pictures.sorted_p(each).series[0].points for each in (findings, replace(findings, looks=Looks(1, 99, 8)))
    )
    assert [p for _, p in again] == pytest.approx([p / 8 for _, p in once])
