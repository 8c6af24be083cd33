"""The commands that test a search."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from nullsift.cli.options import (
    Amend,
    Benchmark,
    Dask,
    Files,
    HoldoutFrom,
    Output,
    OutputOptions,
    PlanFile,
    Planning,
    Reading,
    StudyName,
    Trials,
    WorkspaceFolder,
)
from nullsift.inputs.options import BenchmarkKind, Units
from nullsift.progress import log
from nullsift.report.folder import check_writable

if TYPE_CHECKING:
    from nullsift.api.study import Study

DEMO = "synthetic-demo"


def demo(*, workspace: WorkspaceFolder = None, output: Output = None) -> int:
    """Validate a synthetic study of 500 strategies, five of them with a planted edge."""
    with _study(DEMO, workspace) as study:
        from nullsift.api.synthetic import synthetic_returns

        study.add(synthetic_returns(), "synthetic_market", note="Invented returns, for the demonstration.")
        return _trigger(study, None, output or OutputOptions())


def check(
    *files: Files,
    benchmark: Benchmark = None,
    trials: Trials = None,
    reading: Reading = None,
    plan: Planning = None,
    output: Output = None,
) -> int:
    """Give a one-off answer: in process, with no server and nothing recorded."""
    from nullsift.api import checking
    from nullsift.cli.output import announce

    output = output or OutputOptions()
    check_writable(folder := (output.out or Path("nullsift-report")).resolve())
    result = checking.check(files, benchmark, trials=trials, **_keywords(reading, plan))
    return announce(result, result.save(folder), output)


def add(
    *files: Files,
    study: StudyName,
    benchmark: Benchmark = None,
    trials: Annotated[int | None, Parameter(help="How many strategies this sweep tried, kept or not.")] = None,
    note: Annotated[str | None, Parameter(help="What this sweep is.")] = None,
    reason: Annotated[str | None, Parameter(help="The economic reason for trying it.")] = None,
    no_validate: Annotated[bool, Parameter(help="Only record the sweep.")] = False,
    workspace: WorkspaceFolder = None,
    reading: Reading = None,
    plan: Planning = None,
    plan_file: PlanFile = None,
    holdout_from: HoldoutFrom = None,
    amend: Amend = None,
    dask: Dask = None,
    output: Output = None,
) -> int:
    """Record a sweep in a study, then validate the study."""
    options: dict[str, Any] = _keywords(reading, plan) | (
        {} if holdout_from is None else {"holdout_from": holdout_from}
    )
    with _study(study, workspace, validating=not no_validate) as stored:
        stored.add(files, benchmark, trials=trials, note=note, reason=reason, plan=plan_file, amend=amend, **options)
        return 0 if no_validate else _trigger(stored, dask, output or OutputOptions())


def validate(
    *,
    study: StudyName,
    trials: Trials = None,
    workspace: WorkspaceFolder = None,
    benchmark: Benchmark = None,
    benchmark_kind: Annotated[BenchmarkKind | None, Parameter(help="What an amended benchmark's values are.")] = None,
    benchmark_units: Annotated[Units | None, Parameter(help="An amended benchmark's units.")] = None,
    cash_kind: Annotated[BenchmarkKind | None, Parameter(help="What an amended --cash series' values are.")] = None,
    cash_units: Annotated[Units | None, Parameter(help="An amended --cash series' units.")] = None,
    plan: Planning = None,
    plan_file: PlanFile = None,
    holdout_from: Annotated[HoldoutFrom, Parameter(show=False)] = None,
    amend: Amend = None,
    dask: Dask = None,
    output: Output = None,
) -> int:
    """Run the Prefect flow on every trial of a stored study. With --amend, change its plan first."""
    output = output or OutputOptions()
    given = {"holdout_from": holdout_from, "benchmark_kind": benchmark_kind, "benchmark_units": benchmark_units}
    given |= {"cash_kind": cash_kind, "cash_units": cash_units}
    options = _keywords(None, plan) | {name: value for name, value in given.items() if value is not None}
    with _study(study, workspace) as stored:
        return _validate(
            stored, output, trials=trials, dask=dask, benchmark=benchmark, plan=plan_file, amend=amend, **options
        )


@contextmanager
def _study(name: str, workspace: Path | None, *, validating: bool = True) -> Iterator["Study"]:
    """The study, with Prefect's server loading meanwhile if a validation will need it."""
    from nullsift.flows.server import head_start
    from nullsift.flows.tether import importing
    from nullsift.store.workspace import Workspace

    with head_start(Workspace.at(workspace)) if validating else nullcontext():
        with importing():
            from nullsift.api.study import Study

        yield Study(name, workspace)


def _trigger(study: "Study", dask: str | None, output: OutputOptions) -> int:
    """Validate on the running `serve`, or here if there is none or it stops first."""
    from nullsift.cli.output import print_outcome
    from nullsift.store import serving

    if dask is None and serving.is_served(study.workspace):
        out = output.out and str(output.out.resolve())
        request = serving.ask(study.workspace, "validate", study=study.name, out=out)
        log.info("Waiting for `nullsift serve` to validate the study. It does so even if this command is stopped.")
        if outcome := request.wait(study.workspace):
            return print_outcome(output, **outcome)
        log.info("`nullsift serve` has stopped, so the study is validated here.")
    return _validate(study, output, dask=dask)


def _validate(study: "Study", output: OutputOptions, **options: Any) -> int:
    from nullsift.cli.output import announce

    result = study.validate(out=output.out, **options)
    return announce(result, result.report, output)


def _keywords(reading: Reading, plan: Planning) -> dict[str, Any]:
    return {**(asdict(reading) if reading else {}), **(plan or {})}
