"""The stages before and after the bootstrap. Their values are large, so they are never hashed or persisted."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import ParamSpec, TypeVar

from prefect import Task
from prefect.cache_policies import NO_CACHE

from nullsift.errors import is_interrupt
from nullsift.ledger import history
from nullsift.ledger.publishing import publish_run
from nullsift.report.files import save
from nullsift.store import runs
from nullsift.store.universe import StoredUniverse, load_universe
from nullsift.validation import champion, marginals, tiers, verdict
from nullsift.validation.diagnostics import stage as diagnostics
from nullsift.validation.findings import Findings

P = ParamSpec("P")
R = TypeVar("R")


def stage(function: Callable[P, R], name: str) -> Task[P, R]:
    @wraps(function)
    def step(*args: P.args, **kwargs: P.kwargs) -> R:
        try:
            return function(*args, **kwargs)
        except Exception as error:
            # Prefect would take a disguised Ctrl-C for a failure, and announce it.
            if is_interrupt(error):
                raise KeyboardInterrupt from None
            raise

    return Task(step, name=name, cache_policy=NO_CACHE, persist_result=False)


def _write_report(universe: StoredUniverse, findings: Findings, out: str | None) -> Path:
    report = save(findings, Path(out) if out else universe.workspace.new_report_folder(str(findings.study)))
    runs.record(universe, findings, report)
    publish_run(universe.workspace, universe.stored.name, report)
    return report


pull_returns = stage(load_universe, "pull returns")
test_each = stage(marginals.survey, "test each excess series")
screen = stage(tiers.screen, "screen with BH")
confirm = stage(tiers.confirm, "confirm with Holm")
test_champion = stage(champion.contest, "test the champion")
decide = stage(verdict.decide, "decide")
diagnose = stage(diagnostics.diagnose, "diagnose")
test_original_plan = stage(history.original_verdict, "test under the original plan")
read_ledger = stage(history.with_ledger, "read the ledger")
write_report = stage(_write_report, "write the report")
