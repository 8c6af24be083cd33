"""How work shares the cores."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numba

A = TypeVar("A")
R = TypeVar("R")
_WORKER = "nullsift-core"


def cores() -> int:
    """Threads to use: every core this process may run on, or NUMBA_NUM_THREADS."""
    return int(numba.config.NUMBA_NUM_THREADS)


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
