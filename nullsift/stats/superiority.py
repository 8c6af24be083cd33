"""Hansen's SPA, White's Reality Check and Romano-Wolf, from one set of bootstrap draws."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from nullsift.errors import require
from nullsift.records import ByValue
from nullsift.stats.arrays import REALITY_CHECK, Floats, Mask, Singles, as_series, take
from nullsift.stats.bootstrap import Setting, Tally, Tiles, count_parts
from nullsift.stats.marginal import robust_test
from nullsift.stats.profile import Profile, profile
from nullsift.stats.studentised import long_run_variances, studentise
from nullsift.stats.threads import cores, on_all_cores

MIN_BLOCKS = 4


@dataclass(frozen=True, eq=False)
class SpaResult(ByValue):
    """`lower` ≤ `consistent` ≤ `upper` are SPA's p-values; use `consistent`.

    `t` and `romano_wolf` (adjusted p-values) have an entry for each column: NaN and 1 where it is untested.
    """

    lower: float
    consistent: float
    upper: float
    reality_check: float
    romano_wolf: Floats = field(repr=False)
    t: Floats = field(repr=False)
    block_length: float
    replications: int


def spa(x: ArrayLike, block_length: float | None = None, replications: int = 10_000, seed: int = 0) -> SpaResult:
    """Test whether any column's mean is above zero, allowing for the search over all of them.

    The statistic is the largest √n·mean/ω. Its distribution comes from the stationary bootstrap, with the same time
    indices for every column and ω estimated again in every replication; p = (1 + exceedances)/(replications + 1).

    ω is more cautious than Hansen's, which passes too much noise in short or dependent histories. It is raised for
    the estimated mean, for the dependence that outlasts the blocks (learnt from all the columns, as in `marginal_p`),
    and for fat tails. A column with few blocks or losses takes part of its variance from that test.

    SPA (Hansen 2005) lets losers keep their negative mean in the resamples: all of them for `lower`,
    those with t < −√(2 ln ln n) for `consistent`, none for `upper`. The Reality Check (White 2000) is
    `upper` without studentising. Romano and Wolf's (2016) step-down p-values control the family-wise error.

    Parameters
    ----------
    x
        Excess returns, periods × strategies. NaN means no observation.
    block_length
        The mean length of the bootstrap's blocks (default: from the data).
    replications
        Of the bootstrap.
    seed
        Of the bootstrap.

    Returns
    -------
    SpaResult
        The p-values of the whole search, and each column's t and Romano-Wolf p-value.

    References
    ----------
    Hansen (2005). A test for superior predictive ability. Journal of Business & Economic Statistics 23(4).

    White (2000). A reality check for data snooping. Econometrica 68(5).

    Romano and Wolf (2016). Efficient computation of adjusted p-values for resampling-based stepdown multiple testing.
    Statistics & Probability Letters 113.

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(0, 0.01, (1000, 20))
    >>> stats.spa(x).consistent < 0.05
    False
    >>> x[:, 0] += 0.002
    >>> stats.spa(x).consistent < 0.05
    True
    """
    series = as_series(x)
    periods = series.shape[1]
    require(replications >= 1, "replications", replications, "1 or more")
    require(0 <= seed < 2**63, "seed", seed, "from 0 to 2^63 − 1")
    universe = profile(series)
    rows = np.flatnonzero(universe.testable)
    tested = take(universe, rows)
    setting = Setting(choose_block_length(tested, periods, block_length), int(replications), stepwise=True)
    t, romano_wolf = np.full(len(series), np.nan), np.ones(len(series))
    if not len(rows):
        return SpaResult(1.0, 1.0, 1.0, 1.0, romano_wolf, t, setting.block_length, replications)

    marginals = robust_test(tested, periods, (setting.block_length,))
    (variance,) = long_run_variances(series, rows, [setting.block_length])
    observed = studentise(tested, variance, marginals.p, marginals.inflation[:, 0], setting.block_length)
    tiles, tally = Tiles(series, rows, tested, {setting: observed}), Tally([setting])
    parts = count_parts(len(rows) * periods, [setting], cores())
    for (draws,) in on_all_cores(lambda part: Tiles.draw([tiles], seed, part, parts), range(parts)):
        tally.add(draws, draws.least, tested.periods)
    t[rows], romano_wolf[rows] = observed.t, romano_wolf_p(observed.t, tally.spans, replications)
    lower, consistent, upper, white = maximum_p(tested, observed.t.max(), tally.maxima[0])
    return SpaResult(lower, consistent, upper, white, romano_wolf, t, setting.block_length, replications)


def longest_block(periods: int) -> float:
    """The longest mean block length worth trying unasked."""
    return max(periods / MIN_BLOCKS, 1)


def check_block_length(asked: float, periods: int) -> None:
    limit = max(periods / 2, 1)
    require(1 <= asked <= limit, "The block length", asked, f"from 1 to {limit:g} for {periods:,} periods")


def choose_block_length(tested: Profile, periods: int, asked: float | None) -> float:
    """The length asked for, or the larger of a floor and the columns' upper-quartile Politis-White length."""
    if asked is not None:
        check_block_length(asked, periods)
        return float(asked)
    floor = min(periods ** (1 / 3), np.sqrt(periods) / 4)
    from_data = np.quantile(tested.block_length, 0.75) if len(tested.periods) else 0
    return float(max(round(min(max(floor, from_data), periods / 12)), 1))


def maximum_p(tested: Profile, largest_t: float, maxima: Singles) -> list[float]:
    """The p-values of the four maxima, in the kernel's order. All are 1 if nothing beats the benchmark."""
    observed = np.full(4, largest_t, np.float32)
    observed[REALITY_CHECK] = np.max(np.sqrt(tested.periods) * tested.mean)
    return list(map(bootstrap_p, (maxima >= observed).T, observed.tolist()))


def bootstrap_p(reached: Mask, observed: float) -> float:
    """Given the replications that reached an observed maximum. It is 1 unless that is above zero."""
    return float((1 + reached.sum()) / (len(reached) + 1)) if observed > 0 else 1.0


def romano_wolf_p(t: Floats, spans: Floats, replications: int) -> Floats:
    """Adjusted p-values: the share of replications whose spans hold each t, made monotone from the top."""
    order = np.argsort(-t)
    descending = t[order].astype(np.float32)
    opened = np.searchsorted(np.sort(spans[:, 1]), descending, side="right")
    closed = np.searchsorted(np.sort(spans[:, 2]), descending, side="left")
    p = np.empty(len(t))
    p[order] = np.maximum.accumulate((1 + opened - closed) / (replications + 1))
    return np.where(t > 0, p, 1.0)


def monte_carlo_error(p: float, replications: int) -> float:
    """The standard error of a bootstrap p-value."""
    return float(np.sqrt(p * (1 - p) / replications))
