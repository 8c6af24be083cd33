"""The commands that correct and open a study's ledger."""

from dataclasses import asdict

from nullsift import Study
from nullsift.cli.commands import Require, command, show


@command(Study.retract)
def retract(sweep: int | None = None, /, *, study: Study, reason: str, strategy: str | None = None) -> None:
    """Take a wrongly imported sweep, or a single trial, out of the tests. Its trials still count."""
    study.retract(sweep, reason, strategy=strategy)


@command(Study.rename)
def rename(name: str, /, *, study: Study, strategy: str | None = None) -> None:
    """Give a study, or one of its live strategies, another name."""
    study.rename(name, strategy=strategy)


@command(Study.archive)
def archive(*, study: Study, undo: bool = False) -> None:
    """Put a study away until it next changes. Its trials stay on record."""
    study.archive(undo=undo)


@command(Study.holdout)
def holdout(*strategies: str, study: Study, json: bool = False, require: Require = None) -> int:
    """Open the periods sealed by --holdout-from, once, for the strategies named.

    Parameters
    ----------
    require
        Exit 3 unless one of them is confirmed.
    """
    answer = study.holdout(*strategies)
    show(json, {"study": study.name, **asdict(answer)}, answer)
    return 3 if require and not any(row.status == "confirmed" for row in answer.strategies) else 0
