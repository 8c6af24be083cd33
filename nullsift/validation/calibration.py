"""Error rates and power on a study's own returns.

Every edge is removed, and whole rows are resampled in long blocks, which keeps the tails, the gaps, the
correlation between strategies and their dependence over time. Each resample then goes through the tiers.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import ndtri

from nullsift import progress
from nullsift.errors import InputError, require
from nullsift.records import to_json
from nullsift.stats._kernels.blocks import draw_blocks
from nullsift.stats.arrays import Floats, Ints
from nullsift.stats.superiority import longest_block
from nullsift.stats.threads import on_all_cores
from nullsift.validation.calibration_text import calibration_summary
from nullsift.validation.excess import excess_series
from nullsift.validation.findings import POWER
from nullsift.validation.marginals import Marginals, marginal_tests
from nullsift.validation.simulation import TIERS, Passes, passes, simulated
from nullsift.validation.universe import Universe

# Longer than the test's own blocks, so that the test is tried on dependence that it could miss.
BLOCK_MULTIPLE = 3
MAX_CELLS, MIN_SAMPLE = 600_000, 50
# Planted edges, as multiples of the one that Holm would find half the time in independent Gaussian returns.
EDGE_MULTIPLES = (0.6, 1, 1.3, 1.6, 2, 2.7, 4)
NULL_RUNS_PER_POWER_RUN = 5


@dataclass(frozen=True)
class FalseAlarms:
    """How often a tier passed anything when nothing had an edge, with the standard error of that rate."""

    tier: str
    promised: float
    rate: float
    error: float


@dataclass(frozen=True)
class Power:
    """How often each tier found one strategy that was given this annual information ratio."""

    information_ratio: float
    found: dict[str, float]


@dataclass(frozen=True)
class Calibration:
    """`sampled` of the testable `strategies` were simulated.

    `detectable` is, for each tier, the smallest annual information ratio found 80% of the time, or None if
    even the largest that was planted fell short.
    """

    study: str | None
    strategies: int
    sampled: int
    trials: int
    simulations: int
    block_length: float
    false_alarms: list[FalseAlarms]
    power: list[Power]
    detectable: dict[str, float | None]

    def to_dict(self) -> dict[str, Any]:
        """The figures as plain values.

        Returns
        -------
        dict
            As `calibrate --json` prints it.

        Examples
        --------
        >>> study = nullsift.Study("momentum")
        >>> _ = study.add(nullsift.synthetic_returns()[:500, :20], "synthetic_market")
        >>> study.calibrate(20).to_dict()["simulations"]
        20
        """
        return dict(to_json(self))

    def __repr__(self) -> str:
        return calibration_summary(self)


def calibrate(universe: Universe, simulations: int = 500) -> Calibration:
    require(20 <= simulations <= 100_000, "--simulations", simulations, "from 20 to 100,000")
    marginals = marginal_tests(universe, excess_series(universe))
    if not len(marginals.rows):
        raise InputError("No strategy in this study can be tested, so there is nothing to calibrate. Add more history.")
    world = _World(universe, marginals)
    runs = simulations // NULL_RUNS_PER_POWER_RUN
    advance = progress.meter("Calibration", simulations + runs * len(EDGE_MULTIPLES))

    def simulate(number: int, sharpe: float = 0) -> Passes:
        outcome = world.simulate(number, sharpe)
        advance(1)
        return outcome

    outcomes = on_all_cores(simulate, range(simulations))
    alarms = [_false_alarms(tier, outcomes, universe) for tier in TIERS]
    hurdle = max(-ndtri(universe.plan.alpha / universe.trials), 1) / np.sqrt(np.median(marginals.tested.periods))

    def power_at(multiple: float) -> Power:
        outcomes = on_all_cores(lambda number: simulate(number, multiple * hurdle), range(runs))
        found = {
            tier: sum(world.planted(k) in getattr(o, tier) for k, o in enumerate(outcomes)) / runs for tier in TIERS
        }
        return Power(float(multiple * hurdle * np.sqrt(universe.calendar.periods_per_year)), found)

    power = [power_at(multiple) for multiple in EDGE_MULTIPLES]
    detectable = {tier: _smallest_found(tier, power) for tier in TIERS}
    sizes = len(marginals.rows), len(world.series), universe.trials
    return Calibration(universe.study, *sizes, simulations, world.block_length, alarms, power, detectable)


class _World:
    """The study's testable strategies, or a random sample of them, with their means removed."""

    def __init__(self, universe: Universe, marginals: Marginals) -> None:
        periods, rows = len(universe.calendar), marginals.rows
        size = min(len(rows), max(MAX_CELLS // periods, MIN_SAMPLE))
        by_name = np.array(sorted(rows.tolist(), key=universe.names.__getitem__))
        chosen = np.random.default_rng(universe.plan.seed).permutation(by_name)[:size]
        self.series = universe.excess(np.sort(chosen))[np.argsort(np.argsort(chosen))]
        self.series -= marginals.excess.profile.mean[chosen, None]
        self.deviation = marginals.excess.profile.deviation[chosen]
        self.block_length = min(BLOCK_MULTIPLE * marginals.main.block_length, longest_block(periods))
        # The series are already measured, and a p-value near alpha needs no more replications than these.
        replications = min(universe.plan.replications, round(20 / universe.plan.alpha) - 1)
        self.plan = replace(
            universe.plan, measure="excess", factors=None, cash=None, search="fixed", replications=replications
        )
        self.trials = universe.trials
        self.trials_of_sample = max(round(universe.trials * size / len(rows)), size)

    def planted(self, number: int) -> int:
        return number % len(self.series)

    def simulate(self, number: int, sharpe: float) -> Passes:
        """With no edge, the sample stands for the search. An edge must pay for the whole search."""
        series = self._resampled(number)
        series[self.planted(number)] += sharpe * self.deviation[self.planted(number)]
        plan = replace(self.plan, seed=(self.plan.seed + 1 + number) % 2**63)
        return passes(simulated(series, plan, self.trials if sharpe else self.trials_of_sample))

    def _resampled(self, number: int) -> Floats:
        periods = self.series.shape[1]
        _, starts, lengths = draw_blocks(periods, float(self.block_length), self.plan.seed, number, number + 1)
        rows: Ints = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths) + np.arange(periods)
        return np.take(self.series, rows, axis=1, mode="wrap")


def _false_alarms(tier: str, outcomes: list[Passes], universe: Universe) -> FalseAlarms:
    rate = sum(len(getattr(outcome, tier)) > 0 for outcome in outcomes) / len(outcomes)
    promised = universe.plan.fdr if tier == "screened" else universe.plan.alpha
    return FalseAlarms(tier, promised, rate, float(np.sqrt(promised * (1 - promised) / len(outcomes))))


def _smallest_found(tier: str, power: list[Power]) -> float | None:
    """By linear interpolation, from no edge and no power."""
    ratio = found = 0.0
    for row in power:
        if row.found[tier] >= POWER:
            return ratio + (row.information_ratio - ratio) * (POWER - found) / (row.found[tier] - found)
        ratio, found = row.information_ratio, row.found[tier]
    return None
