"""The commands for live strategies."""

from dataclasses import asdict
from typing import Annotated

from cyclopts import Parameter

from nullsift.cli.options import Files, Json, Reading, StudyName, WorkspaceFolder
from nullsift.errors import InputError
from nullsift.inputs.options import ReadOptions
from nullsift.progress import log

Names = Annotated[str, Parameter(name="NAME", help="Strategies, as strategies.csv names them.")]
LiveBenchmark = Annotated[
    str | None,
    Parameter(help="Where the benchmark's returns are, if not where the plan says.", allow_leading_hyphen=True),
]
LiveFactors = Annotated[str | None, Parameter(help="Where the factors' returns are, if not where the plan says.")]
LiveCash = Annotated[str | None, Parameter(help="Where the interest on cash is, if not where the plan says.")]


def promote(
    *names: Names,
    study: StudyName,
    start: Annotated[
        str | None, Parameter(name="--from", help="The first live day, if later than the day after the stored history.")
    ] = None,
    claim: Annotated[
        float | None, Parameter(help="The annual information ratio to hold it to. Default: the shrunken estimate.")
    ] = None,
    workspace: WorkspaceFolder = None,
) -> None:
    """Mark strategies as live, and fix the edge that they claim."""
    from nullsift.api.study import Study

    Study(study, workspace).promote(*names, start=start, claim=claim)


def retire(
    *names: Names,
    study: StudyName,
    reason: Annotated[str | None, Parameter(help="Why. Nightly reports show this.")] = None,
    workspace: WorkspaceFolder = None,
) -> None:
    """Stop watching live strategies. They still count among those promoted."""
    from nullsift.api.study import Study

    Study(study, workspace).retire(*names, reason=reason)


def feed(
    *files: Files,
    study: StudyName,
    benchmark: LiveBenchmark = None,
    factors: LiveFactors = None,
    cash: LiveCash = None,
    json: Json = False,
    workspace: WorkspaceFolder = None,
    reading: Reading = None,
) -> None:
    """Append live returns, with the benchmark's where it is not zero."""
    from nullsift.api.study import Study
    from nullsift.cli.tables import print_json

    fed = Study(study, workspace).feed(
        list(files), benchmark, factors=factors, cash=cash, **asdict(reading or ReadOptions())
    )
    if json:
        print_json({"study": study, **asdict(fed)})


def source(
    *files: Files,
    study: StudyName,
    clear: Annotated[bool, Parameter(help="Stop reading the study's source.")] = False,
    benchmark: LiveBenchmark = None,
    factors: LiveFactors = None,
    cash: LiveCash = None,
    workspace: WorkspaceFolder = None,
    reading: Reading = None,
) -> None:
    """Feed a study from files or a DuckDB query, now and before every nightly run."""
    from nullsift.api.study import Study

    if clear == bool(files):
        raise InputError("Give either the files to read every night, or --clear to stop reading them.")
    if clear:
        Study(study, workspace).clear_source()
    else:
        Study(study, workspace).set_source(
            *files, benchmark=benchmark, factors=factors, cash=cash, **asdict(reading or ReadOptions())
        )


def nightly(
    *,
    as_of: Annotated[str | None, Parameter(help="Take this day for today, and leave later returns out.")] = None,
    json: Json = False,
    workspace: WorkspaceFolder = None,
) -> int:
    """Re-validate all live strategies once. Exits 1, after the report, if a study had a problem."""
    from nullsift.flows.server import head_start
    from nullsift.store.workspace import Workspace

    with head_start(Workspace.at(workspace)):
        from nullsift.api import live
        from nullsift.cli.tables import night_text, print_json

        night = live.nightly(workspace, as_of=as_of)
    if json:
        print_json(night.to_dict())
    else:
        print(night_text(night))
    for problem in night.problems:
        log.error("nullsift: study %r: %s", problem.study, problem.text)
    return 1 if night.problems else 0
