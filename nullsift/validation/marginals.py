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
    """`everyone` covers all stored strategies. `rows` are those that are tested, which the rest describes.

    `p` is from the plan's marginal test. `robust.inflation` has a column for each of `settings`. Both
    p-values have paid the `charges`.
    """

    everyone: Profile
    rows: Ints
    tested: Profile
    p: Floats
    robust: RobustTest
    charges: Charges
    settings: tuple[Setting, ...]
    fingerprint: str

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

    def among(self, places: Ints) -> "Marginals":
        """Of some of the tested strategies, in ascending order."""
        old = self.charges
        charged = Charges(old.search, old.ceiling[places], old.price[places], old.terms[places])
        tested, robust = take(self.tested, places), take(self.robust, places)
        return replace(self, rows=self.rows[places], tested=tested, p=self.p[places], robust=robust, charges=charged)


def marginal_tests(universe: Universe, excess: ExcessSeries) -> Marginals:
    everyone = excess.profile
    rows = np.flatnonzero(everyone.testable & ~universe.among(universe.audited.leak))
    tested = take(everyone, rows)
    settings = _settings(universe, tested)
    robust = robust_test(tested, len(universe.calendar), tuple(s.block_length for s in settings))
    charged = charges(universe, excess.sample, rows, tested, robust.p)
    least = ndtr(-charged.ceiling)
    robust = replace(robust, p=np.maximum(robust.p, least))
    p = np.maximum(plain_p(tested), least) if universe.plan.marginal_test == "t" else robust.p
    return Marginals(everyone, rows, tested, p, robust, charged, settings, excess.fingerprint)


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
