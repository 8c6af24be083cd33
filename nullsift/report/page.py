"""Render findings as one self-contained HTML page, or as a summary for a notebook."""

import shlex
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from nullsift.figures import at_floor, counted, figure, simulated_p, stated
from nullsift.parameters import spelt
from nullsift.report import audit, pictures, wording
from nullsift.report.answers import answers
from nullsift.report.decision import by_mean, forecast_of, yearly
from nullsift.report.notices import champion_in_holdout, notices
from nullsift.report.repeating import command
from nullsift.report.spreadsheet import FORMULA
from nullsift.report.table import PAGE_ROWS, strategy_table
from nullsift.report.views import packed_views
from nullsift.validation.diagnostics import grid
from nullsift.validation.findings import DSR_LEVEL, Findings

# The page's limits: for a study of up to `SMALL` strategies, and for any. What is not data is usually `USUAL_BYTES`.
SMALL, BYTES_IF_SMALL, MOST_BYTES = 1000, 1_490_000, 4_990_000
USUAL_BYTES, SLACK = 600_000, 2000


def render(findings: Findings, index: str | None = None, template: str = "report.html.j2", **context: Any) -> str:
    """The text of report.html, with any link to an `index`. A repeated run gives the same bytes."""
    is_small = len(findings.strategies) <= SMALL
    most, room = (BYTES_IF_SMALL, BYTES_IF_SMALL) if is_small else (MOST_BYTES, MOST_BYTES - USUAL_BYTES)
    while True:
        # A small study keeps its whole table, and a large one its views.
        views = None if is_small else packed_views(findings, room // 2)
        table = strategy_table(findings, room - (views.size if views else 0))
        views = packed_views(findings, room - len(table.packed)) if is_small else views
        everything = {**page_context(findings), "table": table, "views": views, "index": index, **context}
        page = environment().get_template(template).render(everything)
        data = len(table.packed) + (views.size if views else 0)
        if (excess := len(page.encode()) - most) <= 0 or excess >= data:
            return page
        room = data - excess - SLACK


def notebook_summary(findings: Findings) -> str:
    """A fragment with no script and no style sheet, so that it leaves the notebook around it alone."""
    return environment().get_template("notebook.html.j2").render(page_context(findings))


@cache
def environment() -> Environment:
    """Templates that escape all text, with the formatter as filters."""
    made = Environment(
        loader=PackageLoader("nullsift.templates", ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.filters.update(
        figure=figure,
        simulated_p=simulated_p,
        counted=counted,
        strategies=wording.strategies,
        quoted=shlex.quote,
        spelt=spelt,
    )
    made.tests.update(at_floor=at_floor)
    made.globals.update(wording=wording, pictures=pictures, stated=stated, yearly=yearly, by_mean=by_mean)
    made.globals.update(forecast_of=forecast_of, command=command, MAX_LABELS=grid.MAX_LABELS, GROUPS=grid.GROUPS)
    made.globals.update(DSR_LEVEL=DSR_LEVEL, PAGE_ROWS=PAGE_ROWS, FORMULA=FORMULA, auditing=audit)
    return made


def page_context(findings: Findings) -> dict[str, Any]:
    return {
        "findings": findings,
        "plan": findings.plan,
        "counts": findings.counts,
        "champion": findings.champion,
        "diagnostics": findings.diagnostics,
        "settings": {name: value for name, value in vars(findings.plan).items() if value is not None},
        "one": wording.nouns(findings.plan)[0],
        "many": wording.nouns(findings.plan)[1],
        "portfolio": findings.portfolio,
        "stored": len(findings.strategies),
        "edge": wording.EDGES[findings.plan.measure],
        "answers": answers(findings),
        "opened": champion_in_holdout(findings),
        "notices": notices(findings),
    }
