"""What concerns a whole workspace."""

from datetime import date
from pathlib import Path
from typing import Any, cast

import nullsift
from nullsift.api.opening import collected
from nullsift.options import File
from nullsift.report.folder import check_writable
from nullsift.runtime.processes import importing
from nullsift.store.workspace import Workspace


def status(workspace: File | None = None) -> list[dict[str, Any]]:
    """List a workspace's studies.

    Parameters
    ----------
    workspace
        The folder of the store and the reports (default: NULLSIFT_WORKSPACE, else ./nullsift-workspace).

    Returns
    -------
    list of dict
        Each study's row of the `studies` view, with its `live` strategies.

    Examples
    --------
    >>> study = nullsift.Study("momentum")
    >>> _ = study.add(nullsift.synthetic_returns(), "synthetic_market")
    >>> [(each["study"], each["trials"], each["needs_validation"]) for each in nullsift.status()]
    [('momentum', 500, True)]
    """
    from nullsift.store.status import overview

    return overview(collected(Workspace.at(workspace)))


def nightly(workspace: File | None = None, *, as_of: str | date | None = None) -> "nullsift.Night":
    """Re-validate every live strategy once, through the Prefect flow.

    Parameters
    ----------
    workspace
        The folder of the store and the reports (default: NULLSIFT_WORKSPACE, else ./nullsift-workspace).
    as_of
        Take this day for today, and leave later returns out.

    Returns
    -------
    Night
        Each live strategy's status, what changed, any study's `problems`, and the path of the `report`.

    References
    ----------
    Wang and Ramdas (2022), False discovery rate control with e-values.

    Examples
    --------
    >>> study, returns = nullsift.Study("momentum"), nullsift.synthetic_returns()
    >>> _ = study.add(returns[:2000], "synthetic_market")
    >>> _ = study.promote("synthetic_edge_2.2")
    >>> _ = study.feed(returns[2000:2020])
    >>> nullsift.nightly(as_of=returns["date"][2019]).headline
    '1 live strategy: 1 watching.'
    """
    from nullsift.runtime.server import head_start

    head_start(home := Workspace.at(workspace))
    with importing():
        from nullsift.flows import nightly as flows
        from nullsift.live.nights import checked_day
        from nullsift.runtime.execution import run

    day = checked_day(as_of)
    check_writable(home.root, chosen=False)
    return cast(nullsift.Night, run(home, flows.nightly, as_of=day and str(day)))


def export(folder: File, workspace: File | None = None) -> Path:
    """Back up a whole workspace, its tables as Parquet.

    No Parquet file holds a sealed return. Those go into the subfolder `sealed`, which `restore` needs.

    Parameters
    ----------
    folder
        A new or empty folder, outside the workspace.
    workspace
        The folder of the store and the reports (default: NULLSIFT_WORKSPACE, else ./nullsift-workspace).

    Returns
    -------
    Path
        The folder.

    Examples
    --------
    >>> study = nullsift.Study("momentum")
    >>> _ = study.add(nullsift.synthetic_returns(), "synthetic_market")
    >>> (nullsift.export("backup") / "tables/trial.parquet").exists()
    True
    """
    from nullsift.store import exporting

    exporting.export(collected(Workspace.at(workspace)), target := Path(folder).expanduser().resolve())
    return target


def restore(folder: File, workspace: File | None = None) -> Path:
    """Make a new workspace from an export, wholly or not at all. An existing workspace is never overwritten.

    Parameters
    ----------
    folder
        A folder that `export` wrote.
    workspace
        The folder of the store and the reports (default: NULLSIFT_WORKSPACE, else ./nullsift-workspace).

    Returns
    -------
    Path
        The new workspace's folder.

    Examples
    --------
    >>> study = nullsift.Study("momentum")
    >>> _ = study.add(nullsift.synthetic_returns(), "synthetic_market")
    >>> nullsift.status(nullsift.restore(nullsift.export("backup"), "copy")) == nullsift.status()
    True
    """
    from nullsift.store import restoring

    restoring.restore(Path(folder).expanduser().resolve(), home := Workspace.at(workspace))
    return home.root
