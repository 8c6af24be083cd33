"""The statistics on one thread, beside their fastest peers and on awkward shapes."""

from functools import partial

import holdout
import numba
import numpy as np
from arch.bootstrap import SPA
from phacker.cscv import cscv
from scipy.stats import false_discovery_control
from skepsis.core.bootstrap import politis_white_block_length
from statsmodels.stats.multitest import multipletests

from benchmarks.speed.timing import heading, noise, race, row, seconds
from benchmarks.worlds import ragged
from nullsift import stats
from nullsift.stats._kernels.simd import WIDTH, largest, load, repeat


@numba.njit
def only_load(tile, rows):
    """The bootstrap's memory traffic with no arithmetic but one addition for each load."""
    a = b = c = d = repeat(0.0)
    for k in range(0, len(rows), 2):
        head, tail = rows[np.uint64(k)], rows[np.uint64(k + 1)]
        a, b = a + load(tile, head), b + load(tile, head + WIDTH)
        c, d = c + load(tile, tail), d + load(tile, tail + WIDTH)
    return largest(a + b + c + d)


def memory_floor(periods, count, replications, block_length):
    buffer = np.ones(periods * 2 * WIDTH + WIDTH, np.float32)
    tile = buffer[-buffer.ctypes.data % 64 // 4 :]
    rows = np.random.default_rng(0).integers(0, periods, 2 * replications * periods // block_length, np.int32)
    return seconds(partial(only_load, tile, rows * 2 * WIDTH), 9) * count / (2 * WIDTH)


def vectorbt_dsr(x):
    import pandas as pd
    import vectorbt  # noqa: F401  (adds the accessor)

    return pd.DataFrame(x).vbt.returns(freq="D").deflated_sharpe_ratio


def against_peers():
    x, p = noise(2520, 1000), np.random.default_rng(0).random(1_000_000) ** 2
    heading("One thread, 2,520 periods × 1,000 strategies", "job", "nullsift, s", "peer", "peer, s", "ratio")
    spa = seconds(lambda: stats.spa(x, block_length=15), 7)
    peer = seconds(lambda: holdout.superior_predictive_ability(x, n_bootstrap=10_000, block_length=15, seed=0), 1)
    race("SPA, Reality Check and Romano-Wolf, B = 10,000, L = 15", spa, "holdout-backtest, SPA alone", peer)
    small = seconds(lambda: SPA(np.zeros(2520), -x, block_size=15, reps=200).compute(), 1)
    race("the same, B = 200", seconds(lambda: stats.spa(x, 15, 200)), "arch", small)
    races = [
        ("PBO, 16 blocks", lambda: stats.pbo(x), "phacker", lambda: cscv(x, 16)),
        (
            "model confidence set",
            lambda: stats.model_confidence_set(x, block_length=15),
            "holdout-backtest",
            lambda: holdout.model_confidence_set(x, block_length=15, seed=0),
        ),
        (
            "block lengths",
            lambda: stats.optimal_block_length(x),
            "skepsis",
            lambda: [*map(politis_white_block_length, x.T)],
        ),
        ("DSR of every column", lambda: stats.deflated_sharpe(x), "vectorbt", vectorbt_dsr(x)),
        ("BH, a million p-values", lambda: stats.adjust(p, "bh"), "SciPy", lambda: false_discovery_control(p)),
        ("Holm, a million", lambda: stats.adjust(p, "holm"), "statsmodels", lambda: multipletests(p, method="holm")),
        (
            "Hommel, 10,000",
            lambda: stats.adjust(p[:10_000], "hommel"),
            "statsmodels",
            lambda: multipletests(p[:10_000], method="hommel"),
        ),
    ]
    for job, ours, name, theirs in races:
        race(job, seconds(ours, 5), name, seconds(theirs, 2))
    floor = memory_floor(2520, 1000, 10_000, 15)
    print(f"\nOnly loading the block sums takes {floor:.3f} s: SPA is {spa / floor:.1f} times that.")


def awkward_shapes():
    heading("One thread, awkward shapes, seconds", "periods × strategies", "SPA", "PBO", "confidence set", "p-values")
    shapes = {
        "2,520 × 1,000, ragged": ragged(np.random.default_rng(0), 2520, 1000)[0],
        "2,520 × 5": noise(2520, 5),
        "120 × 100,000": noise(120, 100_000),
        "500,000 × 50": noise(500_000, 50),
    }
    for name, x in shapes.items():
        jobs = (stats.spa, stats.pbo, stats.model_confidence_set, stats.marginal_p)
        row(name, *(seconds(partial(job, x), 1 if x.size > 1e7 else 3) for job in jobs))
    for length in (1, 2):
        row(f"2,520 × 1,000, L = {length}", seconds(partial(stats.spa, noise(2520, 1000), length), 1), "", "", "")


if __name__ == "__main__":
    against_peers()
    awkward_shapes()
