"""The nightly re-validation, on demand."""

from datetime import date
from os import PathLike

from nullsift.flows.tether import importing
from nullsift.live.nightly import checked_day
from nullsift.live.records import Night
from nullsift.report.folder import check_writable
from nullsift.store.workspace import Workspace


def nightly(workspace: str | PathLike[str] | None = None, *, as_of: str | date | None = None) -> Night:
    """Re-validate every live strategy once, through the Prefect flow. The result's `report` is its page.

    `as_of` takes that day for today, and leaves later returns out.
    """
    home, day = Workspace.at(workspace), checked_day(as_of)
    check_writable(home.root, chosen=False)

    with importing():
        from nullsift.flows import nightly as flows
        from nullsift.flows import running

    return running.run(home, flows.nightly, str(home.root), str(day) if day else None)
