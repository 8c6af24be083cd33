"""The bootstrap, fanned out as mapped tasks on threads or on a Dask cluster."""

from collections import deque
from collections.abc import Iterator

from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.context import FlowRunContext
from prefect.futures import PrefectFuture
from prefect.task_runners import ThreadPoolTaskRunner

from nullsift.progress import log
from nullsift.stats import bootstrap
from nullsift.stats.bootstrap import Chunk, Draws
from nullsift.stats.threads import cores
from nullsift.store.cache import ChunkCache
from nullsift.store.workspace import Workspace
from nullsift.validation.marginals import Survey
from nullsift.validation.resampling import Resampled, resample
from nullsift.validation.universe import Universe
from nullsift.validation.verdict import versions

# Each chunk in flight holds up to 64 MB of the submitting process's memory.
MAX_IN_FLIGHT = 128


# The submitting process keeps the results: Prefect would have each worker write to that machine's disk.
@task(name="bootstrap chunk", retries=2, cache_policy=NO_CACHE, persist_result=False)
def bootstrap_chunk(chunk: Chunk) -> Draws:
    return bootstrap.run(chunk)


def fan_out_bootstrap(workspace: Workspace, universe: Universe, survey: Survey) -> Resampled:
    """Map each shard's chunks, preparing the next shard while they run."""
    cache = ChunkCache(workspace, (survey.fingerprint, list(universe.names), universe.plan, versions()))
    threads = _threads()
    # A cluster gets whole shards where there are enough, so that each is sent once.
    sharing = cores() if threads is None else -(-threads // universe.shard_count)
    in_flight = min(2 * (threads or cores()), MAX_IN_FLIGHT)
    resampled = resample(universe, survey, lambda shards: _mapped(shards, cache, in_flight), sharing)
    cache.clear()
    return resampled


def _mapped(shards: Iterator[list[Chunk]], cache: ChunkCache, in_flight: int) -> Iterator[Draws]:
    running: deque[tuple[str, PrefectFuture[Draws]]] = deque()
    reused = 0

    def finish(until: int) -> Iterator[Draws]:
        while len(running) > until:
            key, future = running.popleft()
            draws = future.result()
            cache.put(key, draws)
            yield draws

    for number, chunks in enumerate(shards):
        wanted = {}
        for chunk in chunks:
            key = f"{number}-{chunk.part}-of-{chunk.parts}"
            if (draws := cache.get(key)) is None:
                wanted[key] = chunk
            else:
                reused += 1
                yield draws
        if wanted:
            running.extend(zip(wanted, bootstrap_chunk.map(list(wanted.values())), strict=True))
        yield from finish(in_flight)
    yield from finish(0)
    if reused:
        log.info("Reused %d bootstrap chunks from a run that was interrupted.", reused)


def _threads() -> int | None:
    """The threads of the flow's Dask cluster, or None if it runs on this machine's."""
    context = FlowRunContext.get()
    if context is None or isinstance(context.task_runner, ThreadPoolTaskRunner):
        return None
    return max(int(sum(context.task_runner.client.nthreads().values())), 1)  # type: ignore[attr-defined]
