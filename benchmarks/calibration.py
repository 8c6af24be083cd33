"""Error rates and power of the default path in simulated worlds: `python -m benchmarks.calibration`.

Prints Markdown tables. Every cell has its own seed, so a part gives the same figures as the whole.
"""

import os

os.environ.update(dict.fromkeys(("NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1"))

import argparse
import zlib
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass

import numpy as np

from benchmarks.worlds import CORE, WORLDS, correlated, leverage, plant
from nullsift import stats
from nullsift.plan import Plan
from nullsift.validation.simulation import TIERS, passes, simulated

STRATEGIES, EDGES = 200, 20
# The true t of the one edge that the verdict should find.
PLAIN_EDGE = 6.0
# The worlds have deviations near 1, and returns of that size would compound to ruin.
UNIT = 0.01
# With (B + 1)·alpha a whole number, a small B changes a bootstrap test's power but not its level.
NULL_REPLICATIONS, POWER_REPLICATIONS = 199, 999
COLUMNS = (
    "world", "plain t", "arch", "BH", "Holm", "Romano-Wolf", "SPA", "supported",
    "power: t / Holm / Romano-Wolf", "power: verdict",
)  # fmt: skip


@dataclass(frozen=True)
class Cell:
    world: str
    periods: int
    runs: int
    measure: str = "excess"
    strategies: int = STRATEGIES

    def draws(self, runs):
        """Each run's number, null excess returns, their long-run deviation, and the benchmark."""
        random = np.random.default_rng([zlib.crc32(self.world.encode()), self.periods])
        for run in range(runs):
            x, long_run = WORLDS[self.world](random, self.periods, self.strategies)
            market = np.zeros(self.periods)
            if self.measure != "excess":
                x, long_run, market = self._geared(random, x, long_run)
            yield run, x, long_run, market

    def _geared(self, random, x, long_run):
        """Strategies that out-earn a rising market only through leverage: no alpha, or its Sharpe ratio."""
        sharpe = 0.1
        market = sharpe + leverage(random, self.periods, 1)[0][:, 0]
        beta = np.linspace(0.5, 2, self.strategies)
        if self.measure == "alpha":
            return x + beta * market[:, None], long_run, market
        risk = np.sqrt(beta**2 + _variance(self.world))
        spread = np.hypot(long_run, risk - beta)
        return x + beta * market[:, None] + sharpe * (risk - beta), spread, market

    def passes(self, x, market, run, replications):
        plan = Plan("market", measure=self.measure, cash="zero", replications=replications, seed=run)
        return passes(simulated(UNIT * x.T, plan, benchmark=UNIT * market))


def _variance(world):
    """The worlds that the Sharpe measure is tried in have a variance of 1, but for these."""
    return {"autoregressive": 1 / (1 - 0.3**2), "crashes": 0.16 + 64 * 0.01 * 0.99, "sparse": 0.05}.get(world, 1.0)


def textbook(cell, x, market):
    """Who passes the plain t-test and Holm."""
    return stats.adjust(stats.marginal_p(stats.influence_series(x, market, cell.measure), "t")) <= 0.05


def false_alarms(cell):
    """The share of runs with no edge in which each tier passed anything."""
    counts = dict.fromkeys(("t", *TIERS), 0)
    for run, x, _, market in cell.draws(cell.runs):
        found = cell.passes(x, market, run, NULL_REPLICATIONS)
        counts["t"] += textbook(cell, x, market).any()
        for tier in TIERS:
            counts[tier] += len(getattr(found, tier)) > 0
    return {tier: count / cell.runs for tier, count in counts.items()}


def power(cell, runs):
    """The share of planted edges that each test found."""
    found = np.zeros(3)
    for run, x, long_run, market in cell.draws(runs):
        planted = plant(x, long_run, EDGES)
        series = stats.influence_series(planted, market, cell.measure)
        stepped = stats.spa(series, replications=POWER_REPLICATIONS, seed=run).romano_wolf <= 0.05
        confirmed = stats.adjust(stats.marginal_p(series)) <= 0.05
        found += [passed[:EDGES].mean() for passed in (textbook(cell, planted, market), confirmed, stepped)]
    return found / runs


def verdict_power(cell, runs):
    """How often one plain edge among the worthless is the champion, and supported."""
    found = 0
    for run, x, long_run, market in cell.draws(runs):
        found += 0 in cell.passes(plant(x, long_run, 1, PLAIN_EDGE), market, run, NULL_REPLICATIONS).supported
    return found / runs


def arch_false_alarms(cell, runs):
    """arch takes no gaps, so they are given to it as zero returns."""
    from arch.bootstrap import SPA

    alarms = 0
    for run, x, _, _ in cell.draws(runs):
        varying = np.nan_to_num(x[:, np.nanstd(x, axis=0) > 0])
        test = SPA(np.zeros(cell.periods), -varying, reps=100, seed=run)
        test.compute()
        alarms += test.pvalues["consistent"] < 0.05
    return alarms / runs


def shared_edge(periods, runs):
    """300 variants correlated at 0.9, all with a true t of 2.5: how often Holm and SPA find anything."""
    random, found = np.random.default_rng(periods), np.zeros(2)
    for run in range(runs):
        x = plant(*correlated(random, periods, 300), columns=300, t=2.5)
        outcome = passes(simulated(UNIT * x.T, Plan("zero", replications=NULL_REPLICATIONS, seed=run)))
        found += len(outcome.confirmed) > 0, len(outcome.spa) > 0
    return found / runs


def row(cell, arch_runs):
    alarms = false_alarms(cell)
    compared = arch_runs and cell.measure == "excess" and WORLDS[cell.world] in CORE
    cells = [
        f"{alarms.pop('t'):.3f}",
        f"{arch_false_alarms(cell, arch_runs):.2f}" if compared else "",
        *(f"{rate:.3f}" for rate in alarms.values()),
        " / ".join(
            f"{share:.2f}" for share in power(cell, max(cell.runs // (4 if cell.world == "gaussian" else 25), 1))
        ),
        f"{verdict_power(cell, max(cell.runs // 10, 1)):.2f}",
    ]
    name = cell.world.replace("_", " ") + ("" if cell.measure == "excess" else f", {cell.measure}")
    return f"| {name} | {' | '.join(cells)} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000)
    parser.add_argument("--arch-runs", type=int, default=60)
    parser.add_argument("--periods", type=int, nargs="+", default=[120, 252, 1260])
    parser.add_argument("--worlds", nargs="+", default=list(WORLDS), choices=WORLDS)
    parser.add_argument("--strategies", type=int, default=STRATEGIES)
    options = parser.parse_args()
    measured = [name for name in ("gaussian", "autoregressive", "left_skew", "ragged") if name in options.worlds]
    with ProcessPoolExecutor(os.cpu_count()) as pool:
        for periods in options.periods:
            kinds = [(name, "excess") for name in options.worlds]
            kinds += [(name, measure) for measure in ("sharpe", "alpha") for name in measured]
            cells = [Cell(name, periods, options.runs, measure, options.strategies) for name, measure in kinds]
            print(f"\n### {periods} periods\n")
            print(f"| {' | '.join(COLUMNS)} |\n{'| --- ' * len(COLUMNS)}|")
            for line in pool.map(row, cells, [options.arch_runs] * len(cells)):
                print(line, flush=True)
            holm, spa = shared_edge(periods, options.runs // 10)
            print(f"\nAn edge shared by 300 correlated variants is found by Holm {holm:.2f} and by SPA {spa:.2f}.")


if __name__ == "__main__":
    main()
