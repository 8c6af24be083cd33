"""Render findings as one self-contained HTML page, or as a summary for a notebook."""

import shlex
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from nullsift.figures import at_floor, counted, figure, simulated_p, stated
from nullsift.parameters import spelt
from nullsift.report import pictures, wording
from nullsift.report.answers import answers
from nullsift.report.decision import by_mean, forecast_of, yearly
from nullsift.report.notices import champion_in_holdout, notices
from nullsift.report.repeating import command
from nullsift.report.spreadsheet import FORMULA
from nullsift.report.table import PAGE_ROWS, strategy_table
from nullsift.report.views import packed_views
from nullsift.validation.diagnostics import grid
from nullsift.validation.findings import DSR_LEVEL, Findings


def render(findings: Findings, index: str | None = None) -> str:
    """The text of report.html, with any link to an `index`. A repeated run gives the same bytes."""
    return (
        environment().get_template("report.html.j2").render(page_context(findings), **page_data(findings), index=index)
    )


def page_data(findings: Findings) -> dict[str, Any]:
    """What the page's script works on."""
    table = strategy_table(findings)
    return {"table": table, "views": packed_views(findings, table.held)}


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
    made.globals.update(DSR_LEVEL=DSR_LEVEL, PAGE_ROWS=PAGE_ROWS, FORMULA=FORMULA)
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
