"""The jobs on a study's shards, as tasks on threads or on a Dask cluster."""

import gc
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextvars import copy_context
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from prefect import Task
from prefect.client.schemas.objects import State
from prefect.context import FlowRunContext
from prefect.futures import PrefectFuture
from prefect.states import Completed
from prefect.task_runners import ThreadPoolTaskRunner

from nullsift.machine import free_memory
from nullsift.stats.threads import cores, on_one_core
from nullsift.store.cache import StudyCache
from nullsift.store.stored_returns import OutOfReachError
from nullsift.store.universe import StoredUniverse
from nullsift.tasks.step import step
from nullsift.validation.shards import Job, R

# What a task may take of this process's memory, on a thread or as it carries its shard to a cluster.
BYTES_PER_TASK = 1 << 28
# Prefect spends half a second on each task that it sends to a cluster.
CLUSTER_COARSENESS = 2
# Prefect leaves what a task took and gave in reference cycles, which are too few objects to prompt a collection.
TASKS_BETWEEN_COLLECTIONS = 8


def carry_out(work: Callable[[], R]) -> R | None:
    """None on a worker that has no store to read."""
    try:
        return on_one_core(work)
    except OutOfReachError:
        return None


@cache
def task_of(name: str) -> Task[[Callable[[], Any]], Any]:
    return step(name, retries=2)(carry_out)


class Pending(NamedTuple):
    """A job with its `file` in the cache, if any, and its `future` or else the result that was `kept`."""

    job: Job[Any]
    file: Path | None
    future: PrefectFuture[Any] | None
    kept: Any


class Tasks:
    """Runs a universe's jobs as tasks of the flow in which it is made, unless the `cache` has their results.

    The submitting process keeps those: Prefect would have each worker write to that machine's disk.
    In Prefect's graph the tasks come `after` some states, and `finished` has the states of the last jobs' tasks.
    """

    def __init__(self, universe: StoredUniverse, cache: StudyCache) -> None:
        self._universe, self._cache, self._threads = universe, cache, cluster_threads()
        universe.workers, universe.coarseness = self, CLUSTER_COARSENESS if self._threads else 1
        # Submitted from inside a step, a task would take that step's parameters to its worker.
        self._flow, self._carry_returns = copy_context(), False
        self.after, self.finished, self.reused = list[State](), list[State](), Counter[str]()

    def __call__(self, jobs: Iterable[Job[R]], /) -> Iterator[R]:
        pending, self.finished = deque[Pending](), []
        wanted, affordable = (
            2 * (self._threads or cores()),
            max(free_memory() // BYTES_PER_TASK // self._universe.coarseness, 1),
        )
        for job in jobs:
            pending.append(self._start(job))
            room = wanted if self._threads and not self._carry_returns else min(wanted, affordable)
            while pending and (len(pending) >= room or pending[0].future is None):
                yield self._finish(pending.popleft())
        while pending:
            yield self._finish(pending.popleft())

    def _start(self, job: Job[Any]) -> Pending:
        if job.rows is None or job.decided_by is None:
            return Pending(job, None, self._submit(job), None)
        file = self._cache.file(job.step, (self._universe.identity(job.rows), job.decided_by))
        if (kept := self._cache.get(file)) is not None and job.serves(kept):
            self.reused[job.step] += 1
            return Pending(job, file, None, kept)
        return Pending(job, file, self._submit(job), None)

    def _submit(self, job: Job[R]) -> PrefectFuture[R | None]:
        universe, work = self._universe, job.work
        if job.rows is not None:
            load = None
            if self._threads:
                load = universe.load(job.rows).__getitem__ if self._carry_returns else universe.returns.afar(job.rows)
            work = partial(work, universe.shard(job.rows, load))
        submit: Callable[..., PrefectFuture[R | None]] = task_of(job.step).submit
        return self._flow.run(submit, work, wait_for=self.after)

    def _finish(self, pending: Pending) -> Any:
        if (future := pending.future) is None:
            return pending.kept
        if (result := future.result()) is None:
            self._carry_returns = True
            result = (future := self._submit(pending.job)).result()
        if pending.file:
            self._cache.put(pending.file, result)
        self.finished.append(mark(future.state))
        if not len(self.finished) % TASKS_BETWEEN_COLLECTIONS:
            gc.collect()
        return result


def mark(state: State) -> State:
    """A finished task's place in the graph, without a result to send along or to keep in a cluster's memory."""
    return Completed(data=state.name, state_details=state.state_details)


def cluster_threads() -> int | None:
    """The threads of the flow's Dask cluster, or None if it runs on this machine's."""
    context = FlowRunContext.get()
    if context is None or isinstance(context.task_runner, ThreadPoolTaskRunner):
        return None
    return max(int(sum(context.task_runner.client.nthreads().values())), 1)  # type: ignore[attr-defined]
