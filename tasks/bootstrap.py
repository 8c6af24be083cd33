"""The bootstrap, fanned out as tasks on threads or on a Dask cluster."""

from collections import deque
from collections.abc import Iterator, Sequence
from functools import partial

from prefect.client.schemas.objects import State
from prefect.context import FlowRunContext
from prefect.futures import PrefectFuture
from prefect.states import Completed
from prefect.task_runners import ThreadPoolTaskRunner

from nullsift.progress import log
from nullsift.stats import bootstrap
from nullsift.stats.arrays import Floats
from nullsift.stats.bootstrap import Chunk, Draws, Tally
from nullsift.stats.threads import cores
from nullsift.store.cache import ChunkCache
from nullsift.store.workspace import Workspace
from nullsift.tasks.step import step
from nullsift.validation import resampling
from nullsift.validation.marginals import Marginals
from nullsift.validation.resampling import Resampled, Shard
from nullsift.validation.tabulation import versions
from nullsift.validation.universe import Universe

# Each chunk in flight holds up to 64 MB of the submitting process's memory.
MAX_IN_FLIGHT = 128


@step("split a shard into chunks")
def split_shard(universe: Universe, marginals: Marginals, shard: slice, workers: int) -> Shard:
    return resampling.split_shard(universe, marginals, shard, workers)


# The submitting process keeps the results: Prefect would have each worker write to that machine's disk.
@step("bootstrap chunk", retries=2)
def bootstrap_chunk(chunk: Chunk) -> Draws:
    return bootstrap.run(chunk)


@step("merge the chunks")
def merge_chunks(universe: Universe, marginals: Marginals, t: Floats, tally: Tally) -> Resampled:
    return resampling.merge_chunks(universe, marginals, t, tally)


def fan_out(workspace: Workspace, universe: Universe, marginals: Marginals) -> Resampled:
    """Submit each shard's chunks, splitting the next shard while they run."""
    cache = ChunkCache(workspace, (marginals.fingerprint, list(universe.names), universe.plan, versions()))
    threads, running, finished = cluster_threads(), deque[tuple[str, PrefectFuture[Draws]]](), list[State]()

    def finish(until: int) -> Iterator[Draws]:
        while len(running) > until:
            key, future = running.popleft()
            cache.put(key, draws := future.result())
            # The future itself would keep its shard in a cluster's memory.
            finished.append(Completed(data=key, state_details=future.state.state_details))
            yield draws

    def run(shards: Iterator[Sequence[Chunk]]) -> Iterator[Draws]:
        reused = 0
        for number, chunks in enumerate(shards):
            for chunk in chunks:
                if draws := cache.get(key := f"{number}-{chunk.part}-of-{chunk.parts}"):
                    reused += 1
                    yield draws
                else:
                    running.append((key, bootstrap_chunk.submit(chunk)))
            yield from finish(min(2 * (threads or cores()), MAX_IN_FLIGHT))
        yield from finish(0)
        if reused:
            log.info("Reused %d bootstrap chunks from a run that was interrupted.", reused)

    # A cluster gets whole shards where there are enough, so that each is sent once.
    sharing = cores() if threads is None else -(-threads // universe.shard_count)
    merge = partial(merge_chunks, wait_for=finished)
    resampled = resampling.resample(universe, marginals, split_shard, run, merge, sharing)
    cache.clear()
    return resampled


def cluster_threads() -> int | None:
    """The threads of the flow's Dask cluster, or None if it runs on this machine's."""
    context = FlowRunContext.get()
    if context is None or isinstance(context.task_runner, ThreadPoolTaskRunner):
        return None
    return max(int(sum(context.task_runner.client.nthreads().values())), 1)  # type: ignore[attr-defined]
