"""Calling a user's search within a time limit: in this process, and in helper processes that can be ended."""

import ctypes
import os
import pickle
import subprocess
import sys
import sysconfig
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from queue import SimpleQueue
from typing import Any, TypeVar

import cloudpickle

from nullsift.auditing.subject import Best, Failed, Job, Reply, Subject
from nullsift.progress import log

A = TypeVar("A")
R = TypeVar("R")
# A quicker search is done before a helper could start.
SECONDS_WORTH_HELP = 0.02
SECONDS_TO_START = 120
# Each process has one core to itself.
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "POLARS_MAX_THREADS", "NUMBA_NUM_THREADS"), "1"
)


class _Abandoned(BaseException):
    """Raised inside a call whose time is up. A search that catches every `Exception` does not stop it."""


def within(seconds: float, call: Callable[[], R]) -> R:
    """Raises `TimeoutError` when the time is up. A call that is stuck outside Python is left behind."""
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


def attempt(subject: Subject, job: Job) -> Reply:
    try:
        return within(subject.timeout, lambda: subject.attempt(job))
    except TimeoutError:
        return Failed(f"hung: it had not returned after {subject.timeout:.3g} s, which --timeout sets")


def pack(subject: Subject) -> bytes | None:
    """The user's own module travels whole, with the values that it has now. None for a search that can't travel."""
    module = sys.modules.get(getattr(getattr(subject.search, "func", subject.search), "__module__", ""))
    installed = str(getattr(module, "__file__", "")).startswith(sysconfig.get_path("purelib"))
    if module and not installed:
        cloudpickle.register_pickle_by_value(module)
        try:
            with suppress(Exception):
                return bytes(cloudpickle.dumps(subject))
        finally:
            cloudpickle.unregister_pickle_by_value(module)
    with suppress(Exception):
        return bytes(cloudpickle.dumps(subject))
    return None


def agrees(reply: Reply, expected: Reply) -> bool:
    """Whether another process finds the same champion on the real prices."""
    return isinstance(reply, Best) and isinstance(expected, Best) and abs(reply.t - expected.t) <= 1e-4


def in_order(submit: Callable[[A], Any], items: Iterable[A], ahead: int) -> Iterator[Any]:
    """The results of futures, of which only so many are asked for ahead of need."""
    running = deque[Any]()
    for item in items:
        running.append(submit(item))
        if len(running) > ahead:
            yield running.popleft().result()
    while running:
        yield running.popleft().result()


class Helper:
    """A process that has the search, and ends when this one does. What the search prints there is dropped."""

    def __init__(self, packed: bytes) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-m", "nullsift.runtime.helper", str(os.getpid())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=ONE_THREAD | os.environ | {"PYTHONPATH": os.pathsep.join(each or "." for each in sys.path)},
        )
        self._introduction = packed

    def ask(self, job: Job, seconds: float) -> Reply | None:
        """None if the process has ended."""

        def exchange() -> Any:
            assert self._process.stdin
            assert self._process.stdout
            self._process.stdin.write(self._introduction + pickle.dumps(job))
            self._process.stdin.flush()
            self._introduction = b""
            return pickle.load(self._process.stdout)

        try:
            return within(seconds, exchange)  # type: ignore[no-any-return]
        except TimeoutError:
            self.close()
            return Failed(f"hung: it had not returned after {seconds:.3g} s, which --timeout sets")
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            self.close()
            return None

    @property
    def is_alive(self) -> bool:
        return self._process.returncode is None

    def close(self) -> None:
        self._process.kill()
        with suppress(OSError, ValueError), self._process:
            pass


class Crew:
    """`size` seats, each of which makes one call at a time. None among them is this process.

    Helpers take their seats as they become ready, once they have found the `expected` champion on the real prices.
    Unless the crew is `apart`, this process works from the start, and it takes the place of helpers that can't.
    """

    def __init__(self, subject: Subject, expected: Best, size: int, *, apart: bool = False) -> None:
        self._subject, self._expected, self._seats = subject, expected, SimpleQueue[Helper | None]()
        wanted = size if apart else (size - 1) * (subject.seconds >= SECONDS_WORTH_HELP)
        self._packed = pack(subject) if wanted and not subject.writes_files else None
        self._helpers, self._lock = list[Helper](), threading.Lock()
        self._closed = self._has_seat = self._has_told = False
        self._threads = ThreadPoolExecutor(size + 1)
        self.size = size if self._packed else 1
        if wanted and not self._packed:
            log.info("The search can't be sent to other processes, so it runs in this one alone.")
        if not (apart and self._packed):
            self._sit()
        for _ in range(wanted if self._packed else 0):
            self._hire()

    def call(self, job: Job) -> Reply:
        """A helper may be killed from outside, so only a job that ends two is to blame."""
        for _ in range(2):
            seat = self._seats.get()
            try:
                if self._closed:
                    break
                reply = seat.ask(job, self._subject.timeout) if seat else attempt(self._subject, job)
            finally:
                self._seats.put(seat) if self._closed or seat is None or seat.is_alive else self._hire()
            if reply is not None:
                return reply
        return Failed("ended its process")

    def run(self, jobs: Iterable[Job]) -> Iterator[Reply]:
        if self.size == 1:
            return map(self.call, jobs)
        return in_order(lambda job: self._threads.submit(self.call, job), jobs, self.size)

    def close(self) -> None:
        with self._lock:
            self._closed = True
        self._seats.put(None)
        self._threads.shutdown(wait=False, cancel_futures=True)
        for helper in self._helpers:
            helper.close()

    def _sit(self) -> None:
        with self._lock:
            if not self._has_seat:
                self._has_seat = True
                self._seats.put(None)

    def _hire(self) -> None:
        def induct() -> None:
            with self._lock:
                if self._closed or self._packed is None:
                    return
                self._helpers.append(helper := Helper(self._packed))
            reply = helper.ask(Job(scored=True), SECONDS_TO_START + self._subject.timeout)
            if reply is not None and agrees(reply, self._expected):
                self._seats.put(helper)
            else:
                helper.close()
                if not self._closed and not self._has_told:
                    self._has_told = True
                    log.info("Another process did not find the same champion, so the search runs in this one.")
                self._sit()

        threading.Thread(target=induct, daemon=True).start()
