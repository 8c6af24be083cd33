"""Helpers for processes and threads."""

import gc
import os
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import copy_context
from typing import TypeVar

import psutil

T = TypeVar("T")
SECONDS_BETWEEN_LOOKS = 0.2


def end_with(parent: int) -> None:
    """End this process as soon as that one has ended, however it does."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(SECONDS_BETWEEN_LOOKS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def off_loop(call: Callable[[], T]) -> T:
    """On a thread of its own. Where an event loop is running, as in a notebook, Prefect would return a coroutine."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(copy_context().run, call).result()


@contextmanager
def importing() -> Iterator[None]:
    """Imports make a great many objects and little garbage, so the collector is paused."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()
