"""How work shares the cores."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import numba

from nullsift.machine import processor_quota

A = TypeVar("A")
R = TypeVar("R")
_WORKER = "nullsift-core"


@cache
def cores() -> int:
    """Threads to use: NUMBA_NUM_THREADS, or else every core that this process may run on and has the quota for."""
    threads = int(numba.config.NUMBA_NUM_THREADS)
    return threads if os.environ.get("NUMBA_NUM_THREADS") else int(min(threads, processor_quota()))


def on_all_cores(function: Callable[[A], R], items: Iterable[A]) -> list[R]:
    """`map` on threads, in order. Called from one of those threads, it stays there."""
    items = list(items)
    if len(items) == 1 or cores() == 1 or threading.current_thread().name.startswith(_WORKER):
        return [function(item) for item in items]
    pool = ThreadPoolExecutor(cores(), _WORKER)
    try:
        return list(pool.map(function, items))
    finally:
        pool.shutdown(cancel_futures=True)
