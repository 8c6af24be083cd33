"""The commands that test a search."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import nullsift
from nullsift import Study
from nullsift.cli.commands import Require, command, show
from nullsift.errors import InputError
from nullsift.progress import log
from nullsift.report.folder import check_writable


@command(Study.validate)
def demo(*, workspace: Path | None = None, out: Path | None = None, json: bool = False, require: Require = None) -> int:
    """Validate a synthetic study of 500 strategies, five of them with a planted edge."""
    _prepare(study := Study("synthetic-demo", workspace), out)
    study.add(nullsift.synthetic_returns(), "synthetic_market", note="Invented returns, for the demonstration.")
    return _announce(validated(study, out), json, require)


@command(nullsift.check)
def check(*returns: Path, out: Path | None = None, json: bool = False, require: Require = None, **options: Any) -> int:
    """Give a one-off answer: in process, with no server and nothing recorded.

    Parameters
    ----------
    out
        The folder for report.html, result.json and the CSV files (default: ./nullsift-report).
    """
    check_writable(folder := (out or Path("nullsift-report")).resolve())
    result = nullsift.check(returns, **options)
    return _announce(nullsift.Result.of(result, result.save(folder)), json, require)


@command(Study.add, Study.validate)
def add(
    *returns: Path,
    study: Study,
    no_validate: bool = False,
    dask: str | None = None,
    out: Path | None = None,
    json: bool = False,
    require: Require = None,
    **options: Any,
) -> int:
    """Record a sweep in a study, then validate the study.

    Parameters
    ----------
    no_validate
        Only record the sweep.
    """
    if not no_validate:
        _prepare(study, out)
        study.add(returns, **options)
        return _announce(validated(study, out, dask), json, require)
    if dask or out or require:
        raise InputError("--dask, --out and --require have no effect with --no-validate. Leave them out.")
    show(json, asdict(study.add(returns, **options)))
    return 0


@command(Study.validate)
def validate(*, study: Study, json: bool = False, require: Require = None, **options: Any) -> int:
    """Run the Prefect flow on every trial of a stored study. With --amend, change its plan first."""
    return _announce(study.validate(**options), json, require)


@command(Study.reproduce)
def reproduce(run: int, /, *, study: Study, json: bool = False, require: Require = None, **options: Any) -> int:
    """Repeat a recorded run on the study as it stood then, and check that every figure is the same."""
    return _announce(study.reproduce(run, **options), json, require)


@command(Study.calibrate)
def calibrate(*, study: Study, json: bool = False, **options: Any) -> None:
    """Simulate error rates and power from a study's own returns."""
    found = study.calibrate(**options)
    show(json, found.to_dict(), found)


def _prepare(study: Study, out: Path | None) -> None:
    """Before a sweep is read, for the validation that follows."""
    from nullsift.runtime.server import head_start

    if out:
        check_writable(out)
    head_start(study.workspace)


def validated(study: Study, out: Path | None, dask: str | None = None) -> "nullsift.Result":
    """By a running `serve`, or here if there is none or it stops first."""
    from nullsift.runtime import served

    found = not dask and served.validate(study.workspace, study.name, str(out.resolve()) if out else None)
    return nullsift.Result.of(*found) if found else study.validate(out=out, dask=dask)


def _announce(result: "nullsift.Result", json: bool, require: Require) -> int:
    """Print the summary or the JSON, and return the exit status."""
    show(json, result.to_dict(), f"{result}\nReport     {result.report}")
    if json:
        log.info("Report     %s", result.report)
    return 3 if require not in (None, result.verdict) else 0
