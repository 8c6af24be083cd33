"""The steps of a validation."""

import re
import textwrap
from functools import partial
from pathlib import Path
from typing import Any

from prefect.artifacts import create_markdown_artifact

from nullsift.ledger import history, publishing
from nullsift.ledger.collecting import collect
from nullsift.progress import log
from nullsift.report.summary import summary
from nullsift.stats.arrays import Floats
from nullsift.stats.bootstrap import Tally
from nullsift.store.cache import StudyCache
from nullsift.store.universe import StoredUniverse, load_universe
from nullsift.store.workspace import Workspace
from nullsift.tasks.shards import Tasks, mark
from nullsift.tasks.step import step
from nullsift.validation import tiers
from nullsift.validation.champion import Dsr, Spa
from nullsift.validation.excess import ExcessSeries, excess_series
from nullsift.validation.findings import Findings, Verdict
from nullsift.validation.marginals import Marginals, marginal_tests
from nullsift.validation.pipeline import Steps, findings_of
from nullsift.validation.resampling import BOOTSTRAP_CHUNK, Resampled, Split, draw_chunks, merge_chunks
from nullsift.validation.universe import Universe
from nullsift.validation.verdict import Outcome

FINDINGS = "findings"


def as_tasks(universe: StoredUniverse, cache: StudyCache) -> Steps:
    """The steps as tasks, as the universe's jobs now are too."""
    tasks = Tasks(universe, cache)
    return Steps(build_excess, test_each, partial(fan_out, tasks), screen, confirm, test_spa, deflate, decide)


def fan_out(tasks: Tasks, universe: Universe, marginals: Marginals) -> Resampled:
    split = split_bootstrap(universe, marginals, return_state=True)
    tasks.after = [mark(split)]
    t, tally = draw_chunks(universe, marginals, split.result())
    if reused := tasks.reused[BOOTSTRAP_CHUNK]:
        log.info("Reused %d bootstrap chunks of an earlier run.", reused)
    return merge(universe, marginals, t, tally, wait_for=tasks.finished)


@step("pull returns")
def pull_returns(workspace: Workspace, study: str, trials: int | None) -> StoredUniverse:
    collect(workspace, study)
    return load_universe(workspace, study, trials)


@step("recall an unchanged study's findings")
def recall(universe: StoredUniverse, cache: StudyCache) -> tuple[Findings, Verdict | None] | None:
    found: tuple[Findings, Verdict | None] | None = cache.get(cache.file(FINDINGS, universe.state))
    if found:
        log.info("Nothing has changed since the last run, whose findings stand.")
    return found


@step("keep the findings")
def keep(universe: StoredUniverse, cache: StudyCache, findings: Findings, original: Verdict | None) -> None:
    cache.put(cache.file(FINDINGS, universe.state), (findings, original))
    cache.keep_only_used()


@step("build the excess series")
def build_excess(universe: Universe) -> ExcessSeries:
    return excess_series(universe)


@step("test each strategy")
def test_each(universe: Universe, excess: ExcessSeries) -> Marginals:
    return marginal_tests(universe, excess)


@step("split the bootstrap into chunks")
def split_bootstrap(universe: Universe, marginals: Marginals) -> Split:
    return Split(universe, marginals)


@step("merge the chunks")
def merge(universe: Universe, marginals: Marginals, t: Floats, tally: Tally) -> Resampled:
    return merge_chunks(universe, marginals, t, tally)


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
def read_ledger(findings: Findings, universe: StoredUniverse, original: Verdict | None) -> Findings:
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
