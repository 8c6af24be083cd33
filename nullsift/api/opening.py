"""The way in to a workspace."""

from nullsift.store.workspace import Workspace


def collected(workspace: Workspace, study: str | None = None) -> Workspace:
    """The workspace, with any recorded trials stored. Where there are none, no numerical code is loaded."""
    if workspace.has_recorded_trials:
        from nullsift.ledger.collecting import collect

        collect(workspace, study)
    return workspace
