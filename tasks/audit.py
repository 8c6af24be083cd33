"""An audit's calls of the search, fanned out as tasks on processes or on a Dask cluster."""

import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import lru_cache, partial
from itertools import islice

from prefect.futures import PrefectFuture

from nullsift.auditing.pipeline import Conclusion, run_audit
from nullsift.auditing.replays import Replays
from nullsift.auditing.subject import Best, Failed, Job, Reply, Run, Subject
from nullsift.errors import InputError
from nullsift.ledger.audits import StudyAudit
from nullsift.progress import log
from nullsift.runtime.crew import Crew, agrees, attempt, pack
from nullsift.stats.threads import cores
from nullsift.store.cache import ReplayCache
from nullsift.tasks.shards import cluster_threads
from nullsift.tasks.step import step
from nullsift.validation.audits import AuditFindings
from nullsift.validation.tabulation import versions

# A task should last long enough to hide its own cost, on this machine and on a cluster.
SECONDS_OF_A_TASK, SECONDS_ON_DASK, MOST_IN_A_TASK = 1.0, 2.0, 10


@step("replay the search")
def call_search(call: Callable[[Job], Reply], jobs: list[Job]) -> list[Reply]:
    return list(map(call, jobs))


@step("record the audit")
def record_audit(audit: StudyAudit, conclusion: Conclusion) -> AuditFindings:
    return audit.record(conclusion)


def replay_and_probe(audit: StudyAudit) -> Conclusion:
    """Replays that an interrupted run had finished are not made again."""
    cache = ReplayCache(audit.workspace, (audit.identity, audit.seed, versions()))
    done = {number: Best(*values) if len(values) > 1 else Failed(*values) for number, values in cache.read().items()}
    if done:
        log.info("Reused %d replays from an audit that was interrupted.", len(done))
    with _fanned_out(audit) as run:
        conclusion = run_audit(audit.case, run, audit.replays, audit.seed, Replays(done, cache.put))
    cache.clear()
    return conclusion


@contextmanager
def _fanned_out(audit: StudyAudit) -> Iterator[Run]:
    subject, threads = audit.case.subject, cluster_threads()
    if threads is None:
        with closing(Crew(subject, audit.case.best, cores(), apart=True)) as crew:
            yield partial(_as_tasks, crew.call, crew.size, SECONDS_OF_A_TASK / subject.seconds)
        return
    if subject.outputs.writes_files or (packed := pack(subject)) is None:
        raise InputError("The search can't be sent to Dask: it returns a file, or can't be pickled. Leave out --dask.")
    run = partial(_as_tasks, partial(_on_a_worker, packed), threads, SECONDS_ON_DASK / subject.seconds)
    if not agrees(reply := next(run([Job(scored=True)])), audit.case.best):
        cause = reply.cause if isinstance(reply, Failed) else "finds another champion"
        raise InputError(f"On Dask and the real prices, the search {cause}. Seed it, and give the workers its code.")
    yield run


def _as_tasks(call: Callable[[Job], Reply], workers: int, size: float, jobs: Iterable[Job]) -> Iterator[Reply]:
    waiting = list(jobs)
    rest, most = iter(waiting), max(min(int(size), MOST_IN_A_TASK, -(-len(waiting) // workers)), 1)
    running = deque[PrefectFuture[list[Reply]]]()
    while batch := list(islice(rest, most)):
        running.append(call_search.submit(call, batch))
        if len(running) > workers:
            yield from running.popleft().result()
    while running:
        yield from running.popleft().result()


def _on_a_worker(packed: bytes, job: Job) -> Reply:
    try:
        subject = _unpacked(packed)
    except ImportError as error:
        return Failed(f"can't be loaded ({error})")
    return attempt(subject, job)


@lru_cache(maxsize=1)
def _unpacked(packed: bytes) -> Subject:
    subject: Subject = pickle.loads(packed)
    return subject
