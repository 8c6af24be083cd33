"""Each strategy's own test, and the settings of the bootstrap."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import ndtr

from nullsift.stats.arrays import Floats, Ints, take
from nullsift.stats.bootstrap import Setting
from nullsift.stats.marginal import RobustTest, plain_p, robust_test
from nullsift.stats.profile import Profile
from nullsift.stats.superiority import choose_block_length, longest_block
from nullsift.validation.excess import ExcessSeries
from nullsift.validation.learning import Charges, charges
from nullsift.validation.universe import Universe

# The block-length table, as multiples of the main length.
BLOCK_MULTIPLES = (1 / 3, 1, 2, 3)
EXTRA_ROW_REPLICATIONS = 2000


@dataclass(frozen=True)
class Marginals:
    """`excess` covers all stored strategies. `rows` are those that are tested, which the rest describes.

    `p` is from the plan's marginal test. `robust.inflation` has a column for each of `settings`. Both
    p-values have paid the `charges`.
    """

    excess: ExcessSeries
    rows: Ints
    tested: Profile
    p: Floats
    robust: RobustTest
    charges: Charges
    settings: tuple[Setting, ...]

    @property
    def main(self) -> Setting:
        return next(setting for setting in self.settings if setting.stepwise)

    @cached_property
    def order(self) -> Ints:
        """The places of the tested strategies, from the smallest p up."""
        return np.argsort(self.p)

    def at_main_length(self) -> "Marginals":
        """Without the other rows of the block-length table."""
        inflation = self.robust.inflation[:, [self.settings.index(self.main)]]
        return replace(self, settings=(self.main,), robust=RobustTest(self.robust.p, inflation))


def marginal_tests(universe: Universe, excess: ExcessSeries) -> Marginals:
    rows = np.flatnonzero(excess.profile.testable & ~universe.among(universe.audited.leak))
    tested = excess.profile if len(rows) == len(universe.names) else take(excess.profile, rows)
    settings = _settings(universe, tested)
    robust = robust_test(tested, len(universe.calendar), tuple(s.block_length for s in settings))
    charged = charges(universe, rows, tested, robust.p)
    least = ndtr(-charged.ceiling)
    robust = replace(robust, p=np.maximum(robust.p, least))
    p = np.maximum(plain_p(tested), least) if universe.plan.marginal_test == "t" else robust.p
    return Marginals(excess, rows, tested, p, robust, charged, settings)


def _settings(universe: Universe, tested: Profile) -> tuple[Setting, ...]:
    plan, periods = universe.plan, len(universe.calendar)
    main = choose_block_length(tested, periods, plan.block_length)
    others = {float(max(int(min(main * k + 0.5, longest_block(periods))), 1)) for k in BLOCK_MULTIPLES if k != 1}
    # The extra rows need fewer replications, but always enough to resolve a p-value near alpha.
    fewer = min(plan.replications, max(EXTRA_ROW_REPLICATIONS, plan.replications // 5, round(100 / plan.alpha)))
    return tuple(
        Setting(length, plan.replications if length == main else fewer, stepwise=length == main)
        for length in sorted({main, *others})
    )
