"""The verdict on searches as people run them: `python -m benchmarks.searches [--runs 1000] [WORLD...]`."""

import os

os.environ.update(dict.fromkeys(("NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1"))

import argparse
from concurrent.futures import ProcessPoolExecutor

from benchmarks.searches.parts import EDGES, REAL, WORLDS
from benchmarks.searches.rates import rates

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("worlds", nargs="*")
    options = parser.parse_args()
    names = options.worlds or [name for name in WORLDS if name not in REAL or "NULLSIFT_REAL_DATA" in os.environ]
    print("| search | edge | supported | confirms a strategy |\n" + "| --- " * 4 + "|")
    with ProcessPoolExecutor(os.cpu_count()) as pool:
        for name, found in zip(names, pool.map(rates, names, [options.runs] * len(names)), strict=True):
            cells = [name.replace("_", " "), "yes" if name in EDGES else "no", *(f"{rate:.3f}" for rate in found)]
            print(f"| {' | '.join(cells)} |", flush=True)
