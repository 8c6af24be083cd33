"""The nightly report's files and a snapshot's, as text by file name."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from nullsift.figures import counted, figure
from nullsift.live import pictures
from nullsift.live.records import ACTIONS, Night
from nullsift.report.files import LATEST, REPORT, RESULT, json_text, run_files
from nullsift.report.index import link
from nullsift.report.page import environment, render
from nullsift.report.spreadsheet import spreadsheet_csv
from nullsift.validation.findings import Findings

# Charts take 15 kB a strategy. The table has every strategy.
STRATEGIES_DRAWN = 40
KINDS_IN_HEADLINE = 3
LARGEST_E = 1_000_000
NEWS = {
    "alarm": ("strategy raised an alarm", "strategies raised alarms"),
    "decayed": ("strategy has decayed", "strategies have decayed"),
    "stale": ("strategy has gone stale", "strategies have gone stale"),
    "proven": ("strategy is proven", "strategies are proven"),
    "watching": ("strategy is back under watch", "strategies are back under watch"),
    "resized": ("strategy has a new size", "strategies have new sizes"),
    "stopped": ("strategy's data has stopped", "strategies' data has stopped"),
    "resumed": ("strategy's data has resumed", "strategies' data has resumed"),
    "restated": ("series was restated", "series were restated"),
    "undone": ("feed was undone", "feeds were undone"),
    "retired": ("strategy was retired", "strategies were retired"),
    "promoted": ("strategy was promoted", "strategies were promoted"),
}


def night_files(night: Night, index: Path, study_reports: Mapping[str, Path]) -> dict[str, str]:
    """The report comes last. Its links also hold from any folder beside its own, so a copy can be the `latest`."""
    assert night.report is not None
    beside, result = night.report.parent.with_name(LATEST), night.to_dict()
    changed = {(change.study, change.strategy) for change in night.changes if change.kind != "promoted"}
    drawn = sorted(
        night.live, key=lambda each: (ACTIONS.index(each.action), (each.study, each.strategy) not in changed)
    )
    del drawn[STRATEGIES_DRAWN:]
    page = (
        environment()
        .get_template("nightly.html.j2")
        .render(
            night=night,
            news=_news(night),
            drawn=drawn,
            anchors={(each.study, each.strategy): f"live-{each.promotion}" for each in drawn},
            charts=pictures,
            e_value=_e_value,
            wait=_wait,
            index=link(index, beside),
            studies={
                each.study: link(study_reports[each.study], beside)
                for each in night.live
                if each.study in study_reports
            },
            snapshots=[(each, link(Path(each.report), beside)) for each in night.snapshots],
        )
    )
    return {"live.csv": _table(result["live"]), RESULT: json_text(result), REPORT: page}


def snapshot_files(findings: Findings) -> dict[str, str]:
    """A validation's files, with a warning in place of the advice on what to do next."""
    page = render(findings, template="nightly-snapshot.html.j2", answers={})
    return run_files(findings, findings.to_dict() | {"snapshot": True}, page)


def _news(night: Night) -> str:
    if night.night is None:
        return f"How things stood on {night.as_of}."
    kinds = Counter(change.kind for change in night.changes)
    told = [counted(kinds[kind], *words) for kind, words in NEWS.items() if kinds[kind]]
    if not told:
        return "Nothing has changed since the last night." if night.live else night.headline
    *first, last = told[:KINDS_IN_HEADLINE]
    return f"{', '.join(first)} and {last}." if first else f"{last}."


def _table(live: Sequence[dict[str, Any]]) -> str:
    """The advice tells of any alarms that matter."""
    rows = [{name: value for name, value in each.items() if not isinstance(value, list)} for each in live]
    return spreadsheet_csv(pl.DataFrame(rows, infer_schema_length=None)) if rows else ""


def _e_value(value: float | None, bar: float | None) -> str:
    if value is not None and not 0.01 <= value <= LARGEST_E:
        return "<0.01" if value < 1 else f">{LARGEST_E:,}"
    return figure(value, "amount", bar)


def _wait(periods: float, periods_per_year: float) -> str:
    years = periods / periods_per_year
    if years > 2:
        return f"about {counted(round(years), 'year', 'years')}"
    return f"about {counted(max(math.ceil(12 * years), 1), 'month', 'months')}"
