"""Events and notifications, each sent once.

The record is kept in files rather than in the store, so that a run that fails on a damaged store can say so.
"""

import hashlib
import html
import json
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import httpx
from filelock import FileLock
from prefect.blocks.abstract import NotificationBlock
from prefect.blocks.core import Block
from prefect.events import emit_event

from nullsift.drafts import write_files
from nullsift.errors import NullsiftError
from nullsift.progress import log
from nullsift.runtime.processes import off_loop
from nullsift.runtime.settings import Settings
from nullsift.store.workspace import Workspace

SECONDS_TO_DELIVER = 10
# Discord refuses a message of more than 2,000 characters.
LONGEST_BODY = 1700
# These write the address of each request to their logs.
TALKATIVE = ("httpx", "httpcore", "apprise", "urllib3")


def alert(workspace: Workspace, key: str, event: str, subject: str, body: str) -> None:
    """Emit a Prefect event, such as `nullsift.run.failed`, and send a notification if one is configured.

    A `key` that was seen before does neither. A notification that fails is kept for `deliver`. Nothing is raised.
    """
    with _outbox(workspace):
        identity = hashlib.sha256(key.encode()).hexdigest()[:32]
        waiting = workspace.alerts / f"{identity}.waiting"
        if not waiting.exists() and not waiting.with_suffix(".done").exists():
            message = {"id": identity, "event": event, "subject": subject, "body": body}
            write_files(workspace.alerts, {waiting.name: json.dumps(message)})
            resource = {"prefect.resource.id": f"nullsift.alert.{identity}", "prefect.resource.name": subject}
            emit_event(event, resource, payload=message)
    deliver(workspace)


def deliver(workspace: Workspace) -> None:
    """Send the notifications that are waiting, oldest first. Nothing is raised.

    A process that has nowhere to send them leaves them for one that has.
    """
    if not any(workspace.alerts.glob("*.waiting")):
        return
    with _outbox(workspace), _hushed():
        settings = Settings.of(workspace)
        for waiting in sorted(workspace.alerts.glob("*.waiting"), key=lambda path: path.stat().st_mtime_ns):
            if settings.notify_block or settings.webhook:
                # One that fails goes to the back, so that it can't hold up the rest for ever.
                waiting.touch()
                off_loop(partial(_send, settings, json.loads(waiting.read_bytes())))
                waiting.replace(waiting.with_suffix(".done"))


def heartbeat(workspace: Workspace) -> None:
    """Tell a monitor that a night has run, if one is configured. Nothing is raised."""
    try:
        if address := Settings.of(workspace).heartbeat:
            with _hushed():
                httpx.get(address, timeout=SECONDS_TO_DELIVER, follow_redirects=True).raise_for_status()
    except Exception as error:
        log.warning("The heartbeat was not sent (%s).", _cause(error))


def _send(settings: Settings, message: dict[str, str]) -> None:
    # A space of no width keeps a chat service from reading a name as a mention or a link.
    subject, body = (re.sub(r"[<@\]]", "\\g<0>\u200b", message[part]) for part in ("subject", "body"))
    if settings.notify_block:
        block = Block.load(settings.notify_block)
        if not isinstance(block, NotificationBlock):
            raise NullsiftError(f"the block {settings.notify_block} does not send notifications")
        with block.raise_on_failure():
            block.notify(body, subject)  # type: ignore[unused-coroutine]
        return
    from apprise import Apprise, AppriseAsset, NotifyFormat

    # Apprise knows the addresses of Slack, Discord, Teams and other services, and what each accepts.
    service = Apprise(asset=AppriseAsset(app_id="nullsift", image_url_mask="", image_url_logo=""))
    if service.add(str(settings.webhook)):
        if not service.notify(body[:LONGEST_BODY], subject, body_format=NotifyFormat.TEXT):
            raise NullsiftError("the chat service did not take it")
        return
    content = message | {"text": html.escape(f"{subject}\n{body}", quote=False)}
    answer = httpx.post(str(settings.webhook), json=content, timeout=SECONDS_TO_DELIVER)
    if not answer.is_success:
        raise NullsiftError(f"the webhook answered {answer.status_code}")


def _cause(error: Exception) -> str:
    """Another library's message may quote the address."""
    return str(error).rstrip(".") if isinstance(error, NullsiftError) else type(error).__name__


@contextmanager
def _outbox(workspace: Workspace) -> Iterator[None]:
    try:
        workspace.alerts.mkdir(parents=True, exist_ok=True)
        with FileLock(workspace.alerts / ".lock"):
            yield
    except Exception as error:
        log.warning("A notification was not sent (%s). It will be tried again.", _cause(error))


@contextmanager
def _hushed() -> Iterator[None]:
    levels = {logger: logger.level for logger in map(logging.getLogger, TALKATIVE)}
    for logger in levels:
        logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)
