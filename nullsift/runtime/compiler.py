"""A second process for an installation's first run, since numba compiles one kernel at a time.

`python -m nullsift.runtime.compiler PARENT` puts the kernels that a run needs last into numba's cache.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

import numpy as np

from nullsift import stats
from nullsift.decision.drawdowns import likely_drawdowns
from nullsift.decision.weighting import RiskModel, best_mix
from nullsift.runtime.processes import end_with
from nullsift.stats._kernels.compiled import on_compiling
from nullsift.stats.threads import cores


@contextmanager
def compiling_ahead() -> Iterator[None]:
    """The process starts only if a kernel has to be compiled, and does not outlast this."""
    with ExitStack() as running:

        def start() -> None:
            line = [sys.executable, "-P", "-m", __name__, str(os.getpid())]
            quiet = subprocess.DEVNULL
            with suppress(OSError):
                helper = subprocess.Popen(line, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)
                running.callback(running.enter_context(helper).kill)

        if cores() > 1:
            running.enter_context(on_compiling(start))
        yield


def main(parent: int) -> None:
    end_with(parent)
    x = np.random.default_rng(0).normal(0.001, 0.01, (200, 4))
    stats.pbo(x)
    stats.shrink(x[0], 0.01)
    stats.model_confidence_set(x, block_length=2)
    stats.walk_forward(x)
    mix = best_mix(RiskModel(x.T, 252.0), np.ones(4), 0.1)
    likely_drawdowns(mix.series, 100, 0.01, 0.001, 0.001, 0)


if __name__ == "__main__":
    main(int(sys.argv[1]))
