"""How work shares the cores."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from functools import cache
from typing import TypeVar

import numba

from nullsift.machine import processor_quota

A = TypeVar("A")
R = TypeVar("R")
_confined = ContextVar("confined", default=False)


@cache
def cores() -> int:
    """Threads to use: NUMBA_NUM_THREADS, or else every core that this process may run on and has the quota for."""
    threads = int(numba.config.NUMBA_NUM_THREADS)
    return threads if os.environ.get("NUMBA_NUM_THREADS") else int(min(threads, processor_quota()))


def on_all_cores(function: Callable[[A], R], items: Iterable[A]) -> list[R]:
    """`map` on threads, in order. Called from one of those threads, it stays there."""
    return list(as_they_come(function, items))


def as_they_come(function: Callable[[A], R], items: Iterable[A]) -> Iterator[R]:
    """`on_all_cores`, for results that should not all be held at once."""
    items = list(items)
    if len(items) == 1 or cores() == 1 or _confined.get():
        yield from map(function, items)
        return
    pool = ThreadPoolExecutor(cores(), "nullsift-core", _confined.set, (True,))
    try:
        yield from pool.map(function, items)
    finally:
        pool.shutdown(cancel_futures=True)


def on_one_core(function: Callable[[], R]) -> R:
    """For work that runs beside others like it."""
    context = copy_context()
    context.run(_confined.set, True)
    return context.run(function)


def one_ahead(items: Iterator[A]) -> Iterator[A]:
    """The same items, each made on another thread while the caller uses the one before."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item
