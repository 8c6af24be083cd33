"""Who passes each tier of the default path, without the tables and diagnostics that a report needs."""

from dataclasses import dataclass

import numpy as np

from nullsift.panel import Calendar
from nullsift.plan import Plan
from nullsift.stats.arrays import Floats, Ints
from nullsift.validation.champion import Spa
from nullsift.validation.marginals import Marginals
from nullsift.validation.pipeline import Steps, run_tiers
from nullsift.validation.resampling import Resampled, resample
from nullsift.validation.tiers import step_down
from nullsift.validation.universe import Universe

TIERS = ("screened", "confirmed", "romano_wolf", "spa", "supported")


@dataclass(frozen=True)
class Passes:
    """The strategies that each tier passed. `spa` and `supported` hold the champion, or nothing."""

    screened: Ints
    confirmed: Ints
    romano_wolf: Ints
    spa: Ints
    supported: Ints


def simulated(series: Floats, plan: Plan, trials: int | None = None, benchmark: Floats | None = None) -> Universe:
    """Undated series, a row for each strategy."""
    count, periods = series.shape
    calendar = Calendar(np.arange(periods).astype("datetime64[us]"), "undated", 1.0)
    against = np.zeros(periods) if benchmark is None else benchmark
    return Universe(calendar, [str(j) for j in range(count)], series.__getitem__, against, plan, trials)


def passes(universe: Universe) -> Passes:
    outcome, plan = run_tiers(universe, Steps(bootstrap=_as_far_as_needed)), universe.plan
    rows = outcome.marginals.rows
    champion = rows[:0] if outcome.verdict == "not_supported" else rows[[outcome.resampled.champion]]
    return Passes(
        screened=rows[outcome.p_bh <= plan.fdr],
        confirmed=rows[outcome.p_holm <= plan.alpha],
        romano_wolf=rows[step_down(universe, outcome.marginals, outcome.resampled) <= plan.alpha],
        spa=champion,
        supported=champion if outcome.verdict == "supported" else rows[:0],
    )


def _as_far_as_needed(universe: Universe, marginals: Marginals) -> Resampled:
    """The other block lengths matter only once the main one has passed."""
    main = resample(universe, marginals.at_main_length())
    passed = len(main.t) and Spa(universe, marginals, main).in_force(universe.trials).p_spa <= universe.plan.alpha
    return resample(universe, marginals) if passed else main
