"""How commands find a running `serve`, and the secret that lets them in."""

import json
import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from nullsift.drafts import drafts, write_files
from nullsift.errors import InputError
from nullsift.store.workspace import Workspace

SECONDS_BETWEEN_LOOKS = 0.2


class Address(NamedTuple):
    """Of Prefect's API, with no password; the name of the deployments there; and whether `serve` started it."""

    url: str
    deployments: str
    own: bool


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
        if published := _published(workspace):
            return published
        time.sleep(SECONDS_BETWEEN_LOOKS)
    return None


def new_secret() -> str:
    return f"nullsift:{secrets.token_urlsafe(32)}"


def keep_secret(workspace: Workspace) -> str:
    """That of `serve`'s own server: the user's if Prefect's setting has one, or else the same as last time."""
    kept = workspace.secret.read_text().strip() if workspace.secret.exists() else None
    secret = os.environ.get("PREFECT_SERVER_API_AUTH_STRING") or kept or new_secret()
    with drafts(workspace.root, workspace.secret.name) as draft:
        (file := draft / workspace.secret.name).touch(0o600)
        file.write_text(secret)
    return secret


def secret_of(workspace: Workspace, url: str) -> str | None:
    """The secret, if this is the address of `serve`'s own server. No other server is ever shown it."""
    with suppress(OSError):
        served = _published(workspace) if is_served(workspace) else None
        if served and served.own and served.url == url.rstrip("/").replace("//localhost:", "//127.0.0.1:"):
            return workspace.secret.read_text()
    return None


def _published(workspace: Workspace) -> Address | None:
    published = json.loads((workspace.prefect / "address").read_bytes())
    return Address(*published) if published else None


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
