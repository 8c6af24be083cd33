"""Calling a user's search: in this process, and in helper processes that can be ended."""

import os
import pickle
import subprocess
import sys
import sysconfig
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from itertools import islice
from queue import Empty, SimpleQueue

import cloudpickle

from nullsift.auditing.subject import Best, Failed, Job, Reply, Subject
from nullsift.progress import log
from nullsift.runtime.deadlines import within

# A quicker search is done before a helper could start.
SECONDS_WORTH_HELP = 0.02
SECONDS_TO_START = 120
# A helper's reply waits several turns for the interpreter while this process runs the search.
SECONDS_A_TURN = 0.0005
# Each process has one core to itself.
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "POLARS_MAX_THREADS", "NUMBA_NUM_THREADS"), "1"
)


def attempt(subject: Subject, job: Job) -> Reply:
    try:
        return within(subject.timeout, lambda: subject.attempt(job))
    except TimeoutError:
        return _hung(subject.timeout)


def _hung(seconds: float) -> Failed:
    return Failed(f"hung: it had not returned after {seconds:.3g} s, which --timeout sets")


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


def agrees(reply: Reply | None, expected: Best) -> bool:
    """Whether another process finds the same champion on the real prices."""
    return isinstance(reply, Best) and abs(reply.t - expected.t) <= 1e-4


class Helper:
    """A process that has the search, and ends when this one does. What the search prints there is dropped."""

    def __init__(self, packed: bytes) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "nullsift.runtime.helper", str(os.getpid())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=ONE_THREAD | os.environ | {"PYTHONPATH": os.pathsep.join(each or "." for each in sys.path)},
        )
        self._introduction = packed

    def ask(self, job: Job, seconds: float) -> Reply | None:
        """None if the process has ended."""
        assert self._process.stdin
        assert self._process.stdout
        late = threading.Event()

        def end() -> None:
            late.set()
            self._process.kill()

        (alarm := threading.Timer(seconds, end)).daemon = True
        try:
            self._process.stdin.write(self._introduction + pickle.dumps(job))
            self._process.stdin.flush()
            self._introduction = b""
            alarm.start()
            reply: Reply | None = pickle.load(self._process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            self.close()
            reply = _hung(seconds) if late.is_set() else None
        alarm.cancel()
        return reply

    @property
    def is_alive(self) -> bool:
        return self._process.returncode is None

    def close(self) -> None:
        self._process.kill()
        with suppress(OSError, ValueError), self._process:
            pass


class Crew:
    """`size` workers, which take jobs from one queue. This process is one of them, unless the crew is `apart`.

    A helper begins once it has found the `expected` champion on the real prices.
    """

    def __init__(self, subject: Subject, expected: Best, size: int, *, apart: bool = False) -> None:
        self._subject, self._expected, self._apart = subject, expected, apart
        self._queue, self._helpers = SimpleQueue[tuple[Job, Future[Reply]] | None](), list[Helper]()
        self._closed, self._hiring, self._standing_in = False, threading.Lock(), threading.Lock()
        self._wanted = size if apart else (size - 1) * (subject.seconds >= SECONDS_WORTH_HELP)
        self._packed = pack(subject) if self._wanted and not subject.outputs.writes_files else None
        self.size, self._turn = self._wanted + (not apart), sys.getswitchinterval()
        sys.setswitchinterval(SECONDS_A_TURN if self._wanted and not apart else self._turn)
        for _ in range(self._wanted):
            threading.Thread(target=self._serve, daemon=True).start()

    def call(self, job: Job) -> Reply:
        return self._submit(job).result()

    def run(self, jobs: Iterable[Job]) -> Iterator[Reply]:
        """While the next reply is not in, this thread takes the next job."""
        jobs, asked = iter(jobs), deque[Future[Reply]]()
        try:
            while True:
                asked.extend(map(self._submit, islice(jobs, 2 * self.size - 1 - len(asked))))
                if not asked:
                    return
                with suppress(Empty):
                    while not asked[0].done() and (taken := self._queue.get_nowait()):
                        self._do_here(*taken)
                yield asked.popleft().result()
        finally:
            for future in asked:
                future.cancel()

    def close(self) -> None:
        sys.setswitchinterval(self._turn)
        with self._hiring:
            self._closed = True
        for helper in self._helpers:
            helper.close()
        with suppress(Empty):
            while taken := self._queue.get_nowait():
                taken[1].cancel()
        for _ in range(self._wanted):
            self._queue.put(None)

    def _submit(self, job: Job) -> Future[Reply]:
        future = Future[Reply]()
        with self._hiring:
            if self._closed:
                future.set_result(Failed("was not called"))
            else:
                self._queue.put((job, future))
        return future

    def _do_here(self, job: Job, future: Future[Reply]) -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(attempt(self._subject, job))
            except Exception as error:
                future.set_exception(error)

    def _serve(self) -> None:
        """A helper may be killed from outside, so only a job that ends two is to blame."""
        helper = self._hire()
        while helper and (taken := self._queue.get()):
            job, future = taken
            if future.set_running_or_notify_cancel():
                if (reply := helper.ask(job, self._subject.timeout)) is None and (helper := self._hire()):
                    reply = helper.ask(job, self._subject.timeout)
                future.set_result(reply or Failed("ended its process"))
            helper = helper if helper and helper.is_alive else self._hire()
        if not self._closed and self._standing_in.acquire(blocking=False):
            log.info("Other processes can't repeat the search, so it runs in this one.")
            while self._apart and (taken := self._queue.get()):
                self._do_here(*taken)

    def _hire(self) -> Helper | None:
        with self._hiring:
            if self._closed or self._packed is None:
                return None
            self._helpers.append(helper := Helper(self._packed))
        if agrees(helper.ask(Job(scored=True), SECONDS_TO_START + self._subject.timeout), self._expected):
            return helper
        helper.close()
        return None
