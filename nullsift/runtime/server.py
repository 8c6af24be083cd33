"""Which Prefect server a flow reports to. Prefect is imported late, so that a server can be started first."""

import atexit
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from nullsift.errors import NullsiftError
from nullsift.progress import log
from nullsift.runtime import address
from nullsift.runtime.processes import off_loop
from nullsift.store.workspace import Workspace

HOST, JOURNAL = "127.0.0.1", "server.log"
SECONDS_TO_ANSWER, SECONDS_TO_STOP = 5, 5
DAYS_KEPT = 90
SETTINGS = {
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
    "PREFECT_SERVER_UI_API_URL": "/api",
    # By default any web page may call the API.
    "PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS": f"http://{HOST}",
    "PREFECT_SERVER_DATABASE_MIGRATE_ON_START": "false",
    "PREFECT_SERVER_SERVICES_DB_VACUUM_ENABLED": "events,flow_runs",
    "PREFECT_SERVER_SERVICES_DB_VACUUM_RETENTION_PERIOD": f"P{DAYS_KEPT}D",
    "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_FLUSH_INTERVAL": "1",
}
# What a server that runs no deployments has no use for.
SERVED_ONLY = (
    "PREFECT_SERVER_UI_ENABLED",
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START",
    "PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION",
    *(
        f"PREFECT_SERVER_SERVICES_{service}_ENABLED"
        for service in ("SCHEDULER", "LATE_RUNS", "FOREMAN", "PAUSE_EXPIRATIONS", "CANCELLATION_CLEANUP", "REPOSSESSOR")
    ),
)


class UnreachableError(NullsiftError):
    def __init__(self, url: str, error: BaseException) -> None:
        # The error's own message may quote the address in full.
        cause = getattr(getattr(error, "response", None), "status_code", type(error).__name__)
        super().__init__(
            f"Prefect's server at {shown(url)} can't be used ({cause}). All that was added is kept. "
            "Start that server, or unset PREFECT_API_URL to use the workspace's own, and run `nullsift validate` "
            "or `nullsift nightly` again."
        )


class OwnServer:
    """The workspace's server, which ends with this process. It loads at once, and writes nothing until it is woken.

    With a `port` it is that of `serve`, and has a scheduler and a UI. It answers only those who give its `secret`.
    """

    def __init__(self, workspace: Workspace, port: int | None = None, secret: str | None = None) -> None:
        self.journal, self.users, self.secret = workspace.prefect / JOURNAL, 0, secret or address.new_secret()
        self._asking: HTTPConnection | None = None
        elsewhere = ("PREFECT_API_URL", "PREFECT_PROFILE", "PREFECT_API_DATABASE", "PREFECT_SERVER_DATABASE")
        environment = {name: value for name, value in os.environ.items() if not name.startswith(elsewhere)} | SETTINGS
        environment |= {"PREFECT_HOME": str(workspace.prefect)} | dict.fromkeys(SERVED_ONLY, str(port is not None))
        environment["PREFECT_SERVER_UI_STATIC_DIRECTORY"] = str(workspace.prefect / "ui")
        environment["PREFECT_SERVER_API_AUTH_STRING"] = self.secret
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "nullsift.runtime.embedded", str(os.getpid()), str(port or 0)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=environment,
            # Prefect would take settings from files in the user's working folder, and Ctrl-C is for the parent.
            cwd=Path(__file__).parent,
            start_new_session=True,
        )

    def wake(self) -> None:
        """Let it start, without waiting for that."""
        assert self.process.stdout is not None
        if self._asking is None:
            with suppress(OSError, ValueError):
                self._asking = HTTPConnection(HOST, int(self.process.stdout.readline()))
                self._asking.request("GET", "/api/health", headers={"Connection": "close"})

    @cached_property
    def url(self) -> str:
        """The API's address, once it answers."""
        assert self.process.stdout is not None
        self.wake()
        with suppress(OSError, HTTPException):
            if self._asking:
                self._asking.getresponse().close()
                return f"http://{HOST}:{self._asking.port}/api"
        self.process.kill()
        said = self.process.stdout.read() + (self.journal.read_bytes() if self.journal.exists() else b"")
        cause = next(filter(None, said.decode(errors="replace").splitlines()[::-1]), "it was killed")
        raise NullsiftError(
            f"Prefect's server did not start ({cause}). Its log is {self.journal}. "
            f"If its database is damaged, delete {self.journal.parent}, which holds no results."
        )

    @property
    def is_sound(self) -> bool:
        """Its folder may have been deleted under it."""
        return self.process.poll() is None and ("url" not in vars(self) or self.journal.exists())

    def close(self) -> None:
        with self.process, suppress(subprocess.TimeoutExpired):
            try:
                self.process.terminate()
                self.process.wait(SECONDS_TO_STOP)
            finally:
                self.process.kill()


# Task states travel as events, some after their flow has ended, so an embedded server is kept until the process ends
# or needs another. This module loads before Prefect, whose own handler at exit therefore sends the last ones first.
_embedded: dict[Path, OwnServer] = {}
_events_url: str | None = None
_choosing = threading.RLock()


def send_events_to(url: str | None) -> None:
    """Prefect has one sender of events in a process, which stays with the first server until it is stopped."""
    global _events_url
    with _choosing:
        if url != _events_url and (events := sys.modules.get("prefect.events.worker")):
            off_loop(partial(events.EventsWorker.drain_all, SECONDS_TO_STOP, at_exit=False))
        _events_url = url


def _close_idle(but: Path | None = None) -> None:
    with _choosing:
        for root, server in list(_embedded.items()):
            if not server.users and not (root == but and server.is_sound):
                if _events_url and vars(server).get("url") == _events_url:
                    send_events_to(None)
                _embedded.pop(root).close()


@atexit.register
def _close_all() -> None:
    for server in _embedded.values():
        server.close()


def _embedded_server(workspace: Workspace) -> OwnServer:
    with _choosing:
        _close_idle(but=workspace.root)
        if workspace.root not in _embedded:
            _embedded[workspace.root] = OwnServer(workspace)
        return _embedded[workspace.root]


def head_start(workspace: Workspace) -> None:
    """Load the server that a flow will probably need, while the caller imports and reads."""
    if not os.environ.get("PREFECT_API_URL") and not address.is_served(workspace):
        _embedded_server(workspace)


@contextmanager
def prefect_server(workspace: Workspace, meanwhile: Callable[[], object] = lambda: None) -> Iterator[None]:
    """The user's own server where Prefect is configured with one, else that of `serve`, else an embedded one.

    `meanwhile` is called if that has yet to start.
    """
    if url := users_server() or ((served := address.find(workspace)) and served.url):
        _close_idle()
        with connected(workspace, url):
            yield
        return
    log.info("Using Prefect's embedded server.")
    with _choosing:
        server = _embedded_server(workspace)
        if "url" not in vars(server):
            server.wake()
            meanwhile()
        url, server.users = server.url, server.users + 1
    try:
        with connected(workspace, url, server.secret):
            yield
    finally:
        server.users -= 1


def users_server() -> str | None:
    from prefect.settings import get_current_settings

    return get_current_settings().api.url


@contextmanager
def connected(workspace: Workspace, url: str, secret: str | None = None) -> Iterator[None]:
    """Point Prefect at a server. One that does not answer, now or later, raises `UnreachableError`."""
    import httpx
    from prefect import settings
    from prefect.client.orchestration import get_client

    # A proxy can't reach this machine's loopback.
    if urlsplit(url).hostname == HOST:
        bypassed = os.environ.get("no_proxy") or os.environ.get("NO_PROXY") or HOST
        os.environ["no_proxy"] = bypassed if HOST in bypassed or bypassed == "*" else f"{bypassed},{HOST}"
    send_events_to(url)
    results = workspace.prefect / "results"
    changed: dict[Any, Any] = {settings.PREFECT_API_URL: url, settings.PREFECT_LOCAL_STORAGE_PATH: results}
    if secret := secret or address.secret_of(workspace, url):
        changed[settings.PREFECT_API_AUTH_STRING] = secret
    with settings.temporary_settings(changed):
        try:
            with (
                settings.temporary_settings({settings.PREFECT_CLIENT_MAX_RETRIES: 0}),
                get_client({"timeout": SECONDS_TO_ANSWER}, sync_client=True) as client,
            ):
                client.hello()
        except Exception as error:
            raise UnreachableError(url, error) from None
        try:
            yield
        except httpx.HTTPError as error:
            raise UnreachableError(url, error) from None


def shown(url: str) -> str:
    """An address without the password or token that it may hold."""
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="").geturl()
