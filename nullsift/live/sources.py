"""A study's source: files that it is fed from before every nightly run."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from nullsift.errors import InputError
from nullsift.inputs.files import relative_to
from nullsift.inputs.options import reading_options
from nullsift.live import store
from nullsift.live.feeding import Fed, feed
from nullsift.plan import ROLES
from nullsift.progress import log
from nullsift.store.database import transaction
from nullsift.store.studies import visit
from nullsift.store.workspace import Workspace


def set_source(workspace: Workspace, name: str, files: Sequence[Any], options: Mapping[str, Any]) -> Fed:
    """Feed from some files now and, if that works, before every nightly run."""
    named = [each for each in (*files, *map(options.get, (*ROLES, "turnover"))) if each is not None]
    if not all(isinstance(each, str | PathLike) for each in named):
        raise InputError("A source is read again every night, so it must be files. Use `feed` for data in memory.")
    outcome = feed(workspace, name, list(files), options)
    settings = {"folder": Path.cwd(), "files": files, "reading": reading_options(options)}
    with visit(workspace, name) as (database, _):
        store.set_source(database, name, settings | {role: options.get(role) for role in ROLES})
    log.info("Every nightly run will read this again.")
    return outcome


def clear_source(workspace: Workspace, name: str) -> None:
    with visit(workspace, name) as (database, _):
        store.set_source(database, name, None)
    log.info("Study %r has no source now.", name)


def studies(workspace: Workspace) -> list[str]:
    """Those that have a source, and a live strategy to feed."""
    with transaction(workspace) as database:
        return [name for (name,) in database.rows("feeds/to_pull")]


def pull(workspace: Workspace, name: str) -> None:
    """Feed a study from its source, if it has one."""
    with visit(workspace, name) as (database, _):
        source = store.source(database, name)
    if source:
        # Paths may be relative, also inside a blend or a query.
        with relative_to(source["folder"]):
            feed(workspace, name, source["files"], source | source["reading"])
