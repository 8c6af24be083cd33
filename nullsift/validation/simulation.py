"""Who passes each tier of the default path, without the tables and diagnostics that a report needs."""

from dataclasses import dataclass

import numpy as np

from nullsift.panel import Calendar
from nullsift.plan import Plan
from nullsift.stats.arrays import Floats, Ints
from nullsift.validation.champion import contest
from nullsift.validation.marginals import survey
from nullsift.validation.resampling import resample
from nullsift.validation.tiers import confirm, screen, step_down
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
    plan, m = universe.plan, universe.trials
    surveyed = survey(universe)
    rows, nobody = surveyed.rows, surveyed.rows[:0]
    # The other block lengths matter only once the main one has passed.
    main = surveyed.at_main_length()
    resampled = resample(universe, main)
    contested = contest(universe, main, resampled)
    spa = rows[[contested.row]] if contested and contested.verdict(m) != "not_supported" else nobody
    in_full = contest(universe, surveyed, resample(universe, surveyed)) if len(spa) else None
    return Passes(
        screened=rows[screen(universe, surveyed) <= plan.fdr],
        confirmed=rows[confirm(universe, surveyed, resampled) <= plan.alpha],
        romano_wolf=rows[step_down(universe, surveyed, resampled) <= plan.alpha],
        spa=spa,
        supported=spa if in_full and in_full.verdict(m) == "supported" else nobody,
    )
