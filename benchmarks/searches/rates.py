"""How often a world passes, through the reader and the tiers but without a report's diagnostics."""

import zlib

import numpy as np

from benchmarks.searches import edges, learning, no_skill, prices  # noqa: F401
from benchmarks.searches.parts import WORLDS
from nullsift.api.checking import universe_of
from nullsift.validation.simulation import passes

REPLICATIONS = 399


def rates(name, runs):
    """The shares of runs that are supported, and that confirm a strategy."""
    found = np.zeros(2)
    for run in range(runs):
        options = WORLDS[name](np.random.default_rng([zlib.crc32(name.encode()), run]))
        outcome = passes(universe_of(**options, replications=REPLICATIONS, seed=run))
        found += len(outcome.supported) > 0, len(outcome.confirmed) > 0
    return found / runs
