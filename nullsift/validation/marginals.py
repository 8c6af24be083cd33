"""The first pass over a universe: each strategy's own test, and the settings of the bootstrap."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import ndtr

from nullsift.stats.arrays import Floats, Ints, stack, take
from nullsift.stats.bootstrap import Setting
from nullsift.stats.marginal import Marginals, plain_p, robust_test
from nullsift.stats.measures import is_cash
from nullsift.stats.profile import Profile, activity, profile
from nullsift.stats.superiority import choose_block_length, longest_block
from nullsift.validation.learning import Charges, Sample, charges
from nullsift.validation.universe import Universe

# The block-length table, as multiples of the main length.
BLOCK_MULTIPLES = (1 / 3, 1, 2, 3)
EXTRA_ROW_REPLICATIONS = 2000


@dataclass(frozen=True)
class Survey:
    """`everyone` covers all stored strategies. `rows` are the testable ones, which the rest describes.

    `p` is from the plan's marginal test. `robust.inflation` has a column for each of `settings`. Both
    p-values have paid the `charges`.
    """

    everyone: Profile
    rows: Ints
    tested: Profile
    p: Floats
    robust: Marginals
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

    def at_main_length(self) -> "Survey":
        """Without the other rows of the block-length table."""
        inflation = self.robust.inflation[:, [self.settings.index(self.main)]]
        return replace(self, settings=(self.main,), robust=Marginals(self.robust.p, inflation))


def survey(universe: Universe) -> Survey:
    """Profile every strategy's excess series and test it on its own."""
    profiles, digests, sample = [], [], Sample(universe)
    for shard, returns, series in universe.read():
        profiles.append(_unmasked(profile(series), returns, universe))
        sample.offer(shard.start, returns, profiles[-1].plain_t)
        digests += [_digest(name, row) for name, row in zip(universe.names[shard], series, strict=True)]
    everyone = stack(profiles)
    rows = np.flatnonzero(everyone.testable)
    tested = take(everyone, rows)
    settings = _settings(universe, tested)
    robust = robust_test(tested, len(universe.calendar), tuple(s.block_length for s in settings))
    charged = charges(universe, sample, rows, tested, robust.p)
    least = ndtr(-charged.ceiling)
    robust = replace(robust, p=np.maximum(robust.p, least))
    p = np.maximum(plain_p(tested), least) if universe.plan.marginal_test == "t" else robust.p
    # Sorted, so that the order of the columns is no part of the data.
    fingerprint = hashlib.sha256(universe.calendar.keys.tobytes() + b"".join(sorted(digests))).hexdigest()
    return Survey(everyone, rows, tested, p, robust, charged, settings, fingerprint)


def _unmasked(found: Profile, returns: Floats, universe: Universe) -> Profile:
    """The benchmark's moves must not hide that a strategy has had no losses, or that it seldom trades."""
    if not universe.benchmark.any() and universe.cash is None and universe.factors is None:
        return found
    interest = universe.benchmark if universe.cash is None and is_cash(universe.benchmark) else universe.cash
    # Interest forgone while out of the market is no loss.
    own = activity(returns if interest is None else np.where(returns > 0, returns - interest, returns))
    # Holding cash is no claim to an edge until it is ahead.
    losses, moves, spells = np.where(found.mean > 0, np.minimum(own[0], found.losses), found.losses), *own[1:]
    if universe.plan.measure == "excess":
        return replace(found, losses=losses)
    lead = activity(returns - universe.benchmark)
    return replace(
        found, losses=np.minimum(losses, lead[0]), moves=np.minimum(moves, lead[1]), spells=np.minimum(spells, lead[2])
    )


def _digest(name: str, series: Floats) -> bytes:
    digest = hashlib.sha256(series.data)
    digest.update(name.encode())
    return digest.digest()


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
