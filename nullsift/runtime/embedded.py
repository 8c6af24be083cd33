"""The process of the workspace's own Prefect server: `python -m nullsift.runtime.embedded PARENT PORT`.

It prints its port at once, and touches nothing until the first connection, which waits while it starts.
"""

import asyncio
import gc
import os
import select
import socket
import stat
import sys
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from nullsift.drafts import write_files
from nullsift.runtime.processes import end_with, importing
from nullsift.runtime.server import HOST, JOURNAL

if TYPE_CHECKING:
    from starlette.types import ASGIApp, Receive, Scope, Send

UNFINISHED = "being created"


def main(parent: int, port: int) -> None:
    end_with(parent)
    listener, home = socket.create_server((HOST, port)), Path(os.environ["PREFECT_HOME"])
    print(listener.getsockname()[1], flush=True)
    with importing():
        import uvicorn
        from prefect.server.api.server import create_app
        from starlette.middleware.trustedhost import TrustedHostMiddleware

        # A web page could otherwise reach the server through a name that resolves to loopback.
        # It wraps the app, since Prefect's automations call the app itself under another name.
        app = TrustedHostMiddleware(_same_origin(create_app()), allowed_hosts=[HOST, "localhost"])
        select.select([listener], [], [])
        home.mkdir(parents=True, exist_ok=True)
        # Its database holds the blocks' secrets, so whoever may not write here may not read either.
        with suppress(PermissionError):
            home.chmod(home.stat().st_mode & (0o7770 if home.stat().st_mode & stat.S_IWGRP else 0o7700))
        with (home / JOURNAL).open("a") as journal:
            journal.truncate(0)
            for stream in (sys.stdout, sys.stderr):
                os.dup2(journal.fileno(), stream.fileno())
        # Two first starts would race in Prefect's migrations.
        with FileLock(home / "start.lock"):
            _migrate(home)
        gc.freeze()
    uvicorn.Server(uvicorn.Config(app, log_level="error", lifespan="on", timeout_graceful_shutdown=1)).run([listener])


def _same_origin(app: "ASGIApp") -> "ASGIApp":
    """CORS does not cover WebSockets, so a browser lets any page open one, and only says which page it is."""
    from starlette.datastructures import Headers
    from starlette.websockets import WebSocketClose

    async def guarded(scope: "Scope", receive: "Receive", send: "Send") -> None:
        headers = Headers(scope=scope) if scope["type"] == "websocket" else Headers()
        foreign = "origin" in headers and headers["origin"] != f"http://{headers.get('host')}"
        await (WebSocketClose() if foreign else app)(scope, receive, send)

    return guarded


def _migrate(home: Path) -> None:
    """Prefect's own check takes seconds, so it is made only when its version has changed."""
    stamp, wanted = home / "version", version("prefect")
    found = stamp.read_text() if stamp.exists() else None
    if found == UNFINISHED or not (home / "prefect.db").exists():
        for part in home.glob("prefect.db*"):
            part.unlink()
        write_files(home, {stamp.name: UNFINISHED})
    elif found == wanted:
        return
    from prefect.server.database import provide_database_interface

    asyncio.run(provide_database_interface().create_db())
    write_files(home, {stamp.name: wanted})


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
