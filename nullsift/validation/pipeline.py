"""The order of a validation's steps. The flow, `check` and the simulations all run this."""

from collections.abc import Callable
from dataclasses import dataclass

from nullsift.stats.arrays import Floats
from nullsift.validation import tiers
from nullsift.validation.champion import Dsr, Spa
from nullsift.validation.diagnostics.diagnosis import diagnose
from nullsift.validation.excess import ExcessSeries, excess_series
from nullsift.validation.findings import Findings
from nullsift.validation.marginals import Marginals, marginal_tests
from nullsift.validation.resampling import Resampled, resample
from nullsift.validation.tabulation import tabulate
from nullsift.validation.universe import Universe
from nullsift.validation.verdict import Outcome


@dataclass(frozen=True)
class Steps:
    """What carries out each step: a plain call, unless the flow puts its task in that place."""

    excess_series: Callable[[Universe], ExcessSeries] = excess_series
    marginal_tests: Callable[[Universe, ExcessSeries], Marginals] = marginal_tests
    bootstrap: Callable[[Universe, Marginals], Resampled] = resample
    screen: Callable[[Universe, Marginals], Floats] = tiers.screen
    confirm: Callable[[Universe, Marginals, Resampled], Floats] = tiers.confirm
    spa: Callable[[Universe, Marginals, Resampled], Spa] = Spa
    dsr: Callable[[Universe, Marginals, Resampled], Dsr] = Dsr
    verdict: Callable[[Universe, Marginals, Resampled, Floats, Floats, Spa | None, Dsr | None], Outcome] = Outcome


PLAIN = Steps()


def run_tiers(universe: Universe, steps: Steps = PLAIN) -> Outcome:
    excess = steps.excess_series(universe)
    marginals = steps.marginal_tests(universe, excess)
    resampled = steps.bootstrap(universe, marginals)
    p_bh = steps.screen(universe, marginals)
    p_holm = steps.confirm(universe, marginals, resampled)
    spa = steps.spa(universe, marginals, resampled) if len(marginals.rows) else None
    dsr = steps.dsr(universe, marginals, resampled) if len(marginals.rows) else None
    return steps.verdict(universe, marginals, resampled, p_bh, p_holm, spa, dsr)


def findings_of(outcome: Outcome) -> Findings:
    """An outcome as tables and diagnostics."""
    return diagnose(tabulate(outcome), outcome)
