"""How commands find a running `serve`."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from nullsift.drafts import write_files
from nullsift.errors import InputError
from nullsift.store.workspace import Workspace

SECONDS_BETWEEN_LOOKS = 0.2


class Address(NamedTuple):
    """Of Prefect's API, with no password, and the name of the deployments there."""

    url: str
    deployments: str


@contextmanager
def sole_server(workspace: Workspace) -> Iterator[None]:
    """Hold the workspace for one `serve`. The system lets go for a process that is killed."""
    workspace.prefect.mkdir(parents=True, exist_ok=True)
    with _looking(workspace):
        if (lock := try_lock(workspace.prefect / "serve.lock")) is None:
            raise InputError(
                f"`nullsift serve` is already running on {workspace.root}. Stop it, or choose another --workspace."
            )
        publish(workspace, None)
    try:
        yield
    finally:
        lock.release()


def is_served(workspace: Workspace) -> bool:
    if not (workspace.prefect / "serve.lock").exists():
        return False
    with _looking(workspace):
        if lock := try_lock(workspace.prefect / "serve.lock"):
            lock.release()
        return lock is None


def publish(workspace: Workspace, address: Address | None) -> None:
    """None while `serve` is starting or stopping."""
    write_files(workspace.prefect, {"address": json.dumps(address)})


def find(workspace: Workspace) -> Address | None:
    """That of a running `serve`. One that is starting or stopping is waited for."""
    while is_served(workspace):
        if published := json.loads((workspace.prefect / "address").read_bytes()):
            return Address(*published)
        time.sleep(SECONDS_BETWEEN_LOOKS)
    return None


def try_lock(path: Path) -> FileLock | None:
    lock = FileLock(path, thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return None
    return lock


def _looking(workspace: Workspace) -> FileLock:
    """A look takes the lock of `serve` for an instant, which another look must not mistake for `serve`."""
    return FileLock(workspace.prefect / "look.lock")
