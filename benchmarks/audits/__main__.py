import os
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from benchmarks.audits import rates

sys.stdout.reconfigure(line_buffering=True)
# Each process has a core, and so starts no helpers of its own.
os.environ.update(NUMBA_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", POLARS_MAX_THREADS="1")
with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
    for part in sys.argv[2:] or ("level", "power", "accusations", "look_ahead"):
        getattr(rates, part)(pool, int(sys.argv[1]) if sys.argv[1:] else 1000)
