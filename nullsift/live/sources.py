"""A study's source: files that it is fed from before every nightly run."""

from collections.abc import Mapping, Sequence
from contextlib import chdir
from dataclasses import asdict
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from nullsift.errors import InputError
from nullsift.inputs.options import ReadOptions
from nullsift.live import store
from nullsift.live.feeding import Fed, feed
from nullsift.plan import ROLES, Role
from nullsift.progress import log
from nullsift.store.studies import visit
from nullsift.store.workspace import Workspace


def set_source(
    workspace: Workspace, name: str, files: Sequence[Any], given: Mapping[Role, Any], reading: ReadOptions
) -> Fed:
    """Feed from some files now and, if that works, before every nightly run."""
    named = [each for each in (*files, *given.values()) if each is not None]
    if not all(isinstance(each, str | PathLike) for each in named):
        raise InputError("A source is read again every night, so it must be files. Use `feed` for data in memory.")
    outcome = feed(workspace, name, list(files), given, reading)
    settings = {
        "folder": str(Path.cwd()),
        "files": [fspath(each) for each in files],
        **{str(role): each and fspath(each) for role, each in given.items()},
        "reading": asdict(reading),
    }
    with visit(workspace, name) as (database, _):
        store.set_source(database, name, settings)
    log.info("Every nightly run will read this again.")
    return outcome


def clear_source(workspace: Workspace, name: str) -> None:
    with visit(workspace, name) as (database, _):
        store.set_source(database, name, None)
    log.info("Study %r has no source now.", name)


def pull(workspace: Workspace, name: str) -> None:
    """Feed a study from its source, if it has one."""
    with visit(workspace, name) as (database, _):
        source = store.source(database, name)
    if source:
        # Paths may be relative, also inside a blend or a query.
        with chdir(source["folder"]):
            reading = ReadOptions(**source["reading"])
            feed(workspace, name, source["files"], {role: source.get(role) for role in ROLES}, reading)
