"""How often the best 10 of 1000 worthless strategies are `supported`, with the rest declared and without.

python -m benchmarks.declared_trials [--studies 400] [--worlds gaussian garch]
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.worlds import WORLDS
from nullsift import Study
from nullsift.store.universe import load_universe
from nullsift.validation.pipeline import run_tiers

TRIED, KEPT = 1000, 10


def supported(world: str, seed: int, folder: Path, periods: int = 504, replications: int = 1000) -> tuple[bool, bool]:
    """Whether one stored null study is supported as declared, and had only the kept trials been counted."""
    x, _ = WORLDS[world](np.random.default_rng(seed), periods, TRIED)
    t = np.nanmean(x, axis=0) / np.nanstd(x, axis=0) * np.sqrt(np.count_nonzero(~np.isnan(x), axis=0))
    study = Study(f"{world}-{seed}", folder)
    study.add(0.005 * x[:, np.argsort(-t)[:KEPT]], "zero", trials=TRIED, replications=replications, seed=seed)
    outcome = run_tiers(load_universe(study.workspace, study.name))
    return outcome.verdict == "supported", outcome.verdict_at(KEPT) == "supported"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--studies", type=int, default=400, help="simulated studies in each world")
    parser.add_argument("--worlds", nargs="+", default=["gaussian"], choices=WORLDS)
    arguments = parser.parse_args()
    print(f"{'world':20} declared  not declared")
    for name in arguments.worlds:
        outcomes = []
        for number in range(arguments.studies):
            with TemporaryDirectory() as scratch:
                outcomes.append(supported(name, number, Path(scratch)))
        declared, hidden = np.mean(outcomes, axis=0)
        print(f"{name:20} {declared:8.2%}  {hidden:12.2%}", flush=True)
