"""The commands for live strategies."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import nullsift
from nullsift import Study
from nullsift.cli.commands import command, show
from nullsift.errors import InputError
from nullsift.progress import log


@command(Study.promote)
def promote(*strategies: str, study: Study, **options: Any) -> None:
    """Mark strategies as live, and fix the edge that they claim."""
    study.promote(*strategies, **options)


@command(Study.retire)
def retire(*strategies: str, study: Study, **options: Any) -> None:
    """Stop watching live strategies. They still count among those promoted."""
    study.retire(*strategies, **options)


@command(Study.feed)
def feed(*returns: Path, study: Study, json: bool = False, **options: Any) -> None:
    """Append live returns. The benchmark, factors and cash are looked for where the plan says, unless given."""
    show(json, {"study": study.name, **asdict(study.feed(returns, **options))})


@command(Study.unfeed)
def unfeed(feed: int | None = None, /, *, study: Study, reason: str | None = None) -> None:
    """Undo a feed, by default the last. It stays on record."""
    study.unfeed(feed, reason)


@command(Study.set_source)
def source(*files: Path, study: Study, clear: bool = False, **options: Any) -> None:
    """Feed a study from files or a DuckDB query, now and before every nightly run.

    Parameters
    ----------
    clear
        Stop reading the study's source.
    """
    if files and not clear:
        study.set_source(*files, **options)
    elif clear and not (files or options):
        study.clear_source()
    else:
        raise InputError("Give either the files to read every night, or --clear alone to stop reading them.")


@command(nullsift.nightly)
def nightly(*, json: bool = False, **options: Any) -> int:
    """Re-validate all live strategies once. Exits 1, after the report, if a study had a problem."""
    night = nullsift.nightly(**options)
    show(json, night.to_dict(), night)
    for problem in night.problems:
        log.error("nullsift: study %r: %s", problem.study, problem.text)
    return 1 if night.problems else 0
