"""The steps of a validation, but for the bootstrap's."""

import re
import textwrap
from functools import partial
from pathlib import Path
from typing import Any

from prefect.artifacts import create_markdown_artifact

from nullsift.ledger import history, publishing
from nullsift.ledger.collecting import collect
from nullsift.report.summary import summary
from nullsift.stats.arrays import Floats
from nullsift.store.universe import StoredUniverse, load_universe
from nullsift.store.workspace import Workspace
from nullsift.tasks.bootstrap import fan_out
from nullsift.tasks.step import step
from nullsift.validation import tiers
from nullsift.validation.champion import Dsr, Spa
from nullsift.validation.excess import ExcessSeries, excess_series
from nullsift.validation.findings import Findings
from nullsift.validation.marginals import Marginals, marginal_tests
from nullsift.validation.pipeline import Steps, findings_of
from nullsift.validation.resampling import Resampled
from nullsift.validation.universe import Universe
from nullsift.validation.verdict import Outcome


def as_tasks(workspace: Workspace) -> Steps:
    return Steps(build_excess, test_each, partial(fan_out, workspace), screen, confirm, test_spa, deflate, decide)


@step("pull returns")
def pull_returns(workspace: Workspace, study: str, trials: int | None) -> StoredUniverse:
    collect(workspace, study)
    return load_universe(workspace, study, trials).pull()


@step("build the excess series")
def build_excess(universe: Universe) -> ExcessSeries:
    return excess_series(universe)


@step("test each strategy")
def test_each(universe: Universe, excess: ExcessSeries) -> Marginals:
    return marginal_tests(universe, excess)


@step("screen with BH")
def screen(universe: Universe, marginals: Marginals) -> Floats:
    return tiers.screen(universe, marginals)


@step("confirm with Holm")
def confirm(universe: Universe, marginals: Marginals, resampled: Resampled) -> Floats:
    return tiers.confirm(universe, marginals, resampled)


@step("test the champion with SPA")
def test_spa(universe: Universe, marginals: Marginals, resampled: Resampled) -> Spa:
    return Spa(universe, marginals, resampled)


@step("deflate its Sharpe ratio")
def deflate(universe: Universe, marginals: Marginals, resampled: Resampled) -> Dsr:
    return Dsr(universe, marginals, resampled)


@step("reach the verdict")
def decide(*found: Any) -> Outcome:
    return Outcome(*found)


@step("tabulate and diagnose")
def diagnose(outcome: Outcome) -> Findings:
    return findings_of(outcome)


@step("read the ledger")
def read_ledger(findings: Findings, universe: StoredUniverse, original: Outcome | None) -> Findings:
    return history.with_ledger(findings, universe, original)


@step("write the report")
def write_report(universe: StoredUniverse, findings: Findings, out: str | None) -> Path:
    return publishing.publish_run(universe, findings, out)


@step("show the verdict")
def show_verdict(findings: Findings, report: Path) -> None:
    key = "-".join(["verdict", *re.findall("[a-z0-9]+", str(findings.study).lower())])
    # Indented lines are code to Markdown, so strategies' names stay text.
    text = textwrap.indent(f"{summary(findings)}\nReport     {report}", "    ")
    create_markdown_artifact(f"## {findings.verdict}\n\n{text}", key, findings.verdict)
