"""A time limit on a call of code that knows nothing of it."""

import ctypes
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from contextvars import copy_context
from typing import TypeVar

R = TypeVar("R")


class _Abandoned(BaseException):
    """Raised inside a call whose time is up. Code that catches every `Exception` does not stop it."""


def within(seconds: float, call: Callable[[], R]) -> R:
    """Raises `TimeoutError` when the time is up.

    A call is faster on the main thread, and may hold things that no other thread can use. Only there can an alarm ring.
    """
    has_alarm = hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()
    is_free = has_alarm and not signal.getitimer(signal.ITIMER_REAL)[0]
    return _by_alarm(seconds, call) if is_free else _on_a_thread(seconds, call)


def _by_alarm(seconds: float, call: Callable[[], R]) -> R:
    rung = []

    def ring(*_: object) -> None:
        rung.append(True)
        raise _Abandoned

    earlier = signal.signal(signal.SIGALRM, ring)
    try:
        with suppress(_Abandoned):
            # It rings again, for code that catches everything.
            signal.setitimer(signal.ITIMER_REAL, seconds, 0.1)
            try:
                result = call()
            finally:
                signal.setitimer(signal.ITIMER_REAL, 0)
    finally:
        signal.signal(signal.SIGALRM, earlier)
    if rung:
        raise TimeoutError
    return result


def _on_a_thread(seconds: float, call: Callable[[], R]) -> R:
    """A call that is stuck outside Python is left behind."""
    result = Future[R]()

    def work() -> None:
        with suppress(_Abandoned):
            try:
                result.set_result(call())
            except BaseException as error:
                result.set_exception(error)

    (thread := threading.Thread(target=copy_context().run, args=(work,), daemon=True)).start()
    try:
        return result.result(seconds)
    finally:
        if not result.done():
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident or 0), ctypes.py_object(_Abandoned))
