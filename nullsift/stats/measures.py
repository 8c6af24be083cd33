"""Three ways to beat a benchmark, each turned into a series whose mean is the estimate.

The series is the estimate plus its influence function, so its mean has the estimate's sampling error, and
every test of a mean applies to it unchanged.
"""

import math
from dataclasses import dataclass
from typing import get_args

import numpy as np
from numpy.typing import ArrayLike

from nullsift.errors import require
from nullsift.options import Measure, Metric
from nullsift.stats._kernels.compiled import inner_kernel, kernel, summing_kernel
from nullsift.stats._kernels.sums import dot
from nullsift.stats.arrays import Floats, Ints, Mask, as_series
from nullsift.stats.profile import ABSOLUTE_ROUNDING, MIN_PERIODS, RELATIVE_ROUNDING

# A strategy that the benchmark explains to within this share of its deviation is a copy, rounded in a file.
COPY_TOLERANCE = 1e-3
# Interest rates are this persistent, and no traded asset's returns are.
CASH_AUTOCORRELATION = 0.8
# With fewer, the intercept's error is itself too uncertain for its t to mean much.
PERIODS_PER_REGRESSOR = 8
# When a mark may show a risk's move: the period before it (a later clock), or a band of periods after it (stale
# prices), out to a month of days. Each band is its first and last lag.
DELAYS = ((-1, -1), (1, 1), (2, 2), (3, 4), (5, 8), (9, 16), (17, 32))
# The t at which a delay is believed: within two periods, and further off. What slips under them moves alpha's t
# by less than twice the risk's ratio per period, and most strategies keep the textbook regression.
NEAR_DELAY_T, FAR_DELAY_T = 2.0, 3.0


@dataclass(frozen=True)
class Measured:
    """`series` has a row for each strategy.

    So has `weights`, on the strategy, the benchmark, each factor and cash: a fixed portfolio with the same mean.
    """

    series: Floats
    weights: Floats


def influence_series(
    x: ArrayLike,
    benchmark: ArrayLike,
    measure: Measure = "excess",
    factors: ArrayLike | None = None,
    cash: ArrayLike | None = None,
) -> Floats:
    """Periods × strategies, to pass to any test of the mean. With r a strategy and b the benchmark, less `cash`:

    - `excess`: r − b.
    - `sharpe`: sd(b)·(h(r) − h(b)), where h = s + z − s·(z² − 1)/2 for a series with Sharpe ratio s and
      standard scores z (the delta method, as in Ledoit and Wolf 2008). Its mean is the excess return of
      the strategy when levered to the benchmark's risk. Where r is clearly smoother than b, h(r) is divided
      by the ratio of their long-run deviations as AR(1) series.
    - `alpha`: α + e·(1 − μ'Σ⁻¹(f − μ)), from regressing r − b on f, which is b and any `factors` (periods ×
      factors), with mean μ, covariance Σ and residuals e. Its mean is the intercept. Where r clearly follows
      one of them late or early, and gains by it, f also has those lags or that lead (Dimson 1979).

    A benchmark that is zero or cash is only subtracted: it has no risk to match or to regress on. Without
    `cash`, each period's interest, the returns must be in excess of it already.

    Parameters
    ----------
    x
        Returns, periods × strategies. NaN means no observation.
    benchmark
        Its return in each period.
    measure
        `excess`, `sharpe` or `alpha`.
    factors
        Further regressors for `alpha`, periods × factors.
    cash
        The interest in each period.

    Returns
    -------
    numpy.ndarray
        The series to test, periods × strategies.

    References
    ----------
    Ledoit and Wolf (2008). Robust performance hypothesis testing with the Sharpe ratio. Journal of Empirical Finance
    15(5).

    Dimson (1979). Risk measurement when shares are subject to infrequent trading. Journal of Financial Economics 7(2).

    Examples
    --------
    Leverage earns an excess return, and no alpha:

    >>> market = np.random.default_rng(0).normal(0.002, 0.01, 1000)
    >>> [bool(stats.influence_series(2 * market, market, each).mean() > 0) for each in ("excess", "alpha")]
    [True, False]
    """
    require(measure in get_args(Measure), "measure", measure, "excess, sharpe or alpha")
    series, market = as_series(x), as_series(benchmark, "benchmark")[0]
    others = None if factors is None else as_series(factors, "factors")
    interest = None if cash is None else as_series(cash, "cash")[0]
    lengths = {each.shape[-1] for each in (series, market, others, interest) if each is not None}
    require(len(lengths) == 1, "The number of periods", sorted(lengths), "the same in every argument")
    return measured(series, market, measure, others, interest).series.T


def measured(
    returns: Floats,
    benchmark: Floats,
    measure: Measure | Metric,
    factors: Floats | None = None,
    cash: Floats | None = None,
) -> Measured:
    """`influence_series` with a row for each strategy and for each factor. A loss or a score is only subtracted."""
    factors = np.empty((0, len(benchmark))) if factors is None else factors
    weights = np.zeros((len(returns), 3 + len(factors)))
    benchmark = benchmark_or_cash(benchmark, cash)
    excess, risky = np.subtract(returns, benchmark, order="C"), not is_cash(benchmark)
    weights[:, 0], weights[:, 1] = 1, -1
    if measure in get_args(Metric):
        return Measured(-excess, -weights) if measure == "loss" else Measured(excess, weights)
    risks = np.vstack([benchmark if cash is None else benchmark - cash, factors])
    used = np.flatnonzero([measure != "excess" and risky, *[measure == "alpha"] * len(factors)])
    if len(used):
        excess[:, np.isnan(risks[used]).any(axis=0)] = np.nan
        interest = np.zeros(len(benchmark)) if cash is None or not risky else np.ascontiguousarray(cash)
        fitted = _adjust(excess, np.ascontiguousarray(benchmark), interest, _delayed(risks[used]), measure == "sharpe")
        weights[:, [0] if measure == "sharpe" else 1 + used] += fitted
    # Whatever is borrowed or left idle earns interest.
    weights[:, -1] = -weights[:, 0] - (0 if benchmark is cash else weights[:, 1])
    return Measured(excess, weights)


def benchmark_or_cash(benchmark: Floats, cash: Floats | None) -> Floats:
    """Against zero, cash is the benchmark."""
    return benchmark if cash is None or benchmark.any() else cash


def is_cash(benchmark: Floats) -> bool:
    seen = benchmark[~np.isnan(benchmark)]
    if len(seen) < 2 or seen.std() <= max(RELATIVE_ROUNDING * abs(seen.mean()), ABSOLUTE_ROUNDING):
        return True
    centred = seen - seen.mean()
    return bool(dot(centred[1:], centred[:-1]) > CASH_AUTOCORRELATION * dot(centred, centred))


def _delayed(risks: Floats) -> Floats:
    """Risks × (now, then each of DELAYS) × periods. A band is its lags' mean, and what is unknown is the risk's."""
    reach, periods = DELAYS[-1][1], risks.shape[1]
    known = ~np.isnan(risks)
    usual = np.where(known, risks, 0).sum(axis=1, keepdims=True) / np.maximum(known.sum(axis=1, keepdims=True), 1)
    padded = np.pad(np.where(known, risks - usual, 0), ((0, 0), (reach, reach)))
    bands = [
        usual + np.mean([padded[:, reach - lag :][:, :periods] for lag in range(first, last + 1)], axis=0)
        for first, last in DELAYS
    ]
    return np.stack([risks, *bands], axis=1)


@kernel
def _adjust(excess: Floats, benchmark: Floats, cash: Floats, risks: Floats, by_sharpe: bool) -> Floats:
    """In place, each strategy over its own life. Returns what that adds to its own weight, or to each risk's."""
    weights = np.zeros((len(excess), len(risks)))
    for j, row in enumerate(excess):
        life = np.flatnonzero(~np.isnan(row))
        ahead, market = row[life], benchmark[life]
        own = ahead + market
        # Adjusting would disguise too little evidence as plenty, so such a series is left to go untested.
        if _is_thin(ahead):
            continue
        if _is_thin(own):
            row[life] = own
            continue
        if len(life) < PERIODS_PER_REGRESSOR * len(risks):
            row[life] = 0.0
            continue
        own, market = own - cash[life], market - cash[life]
        if not by_sharpe:
            adjusted = _alpha_series(ahead, risks, life, weights[j])
        elif _is_thin(market) or _is_thin(own):
            adjusted = ahead
        else:
            smoothing = _smoothing(own, market)
            adjusted = market.std() * (_sharpe_series(own) / smoothing - _sharpe_series(market))
            weights[j, 0] = market.std() / own.std() / smoothing - 1
        row[life] = adjusted if adjusted.std() > COPY_TOLERANCE * min(own.std(), market.std() or np.inf) else 0 * own
    return weights


@inner_kernel
def _is_thin(x: Floats) -> bool:
    if np.count_nonzero(np.abs(x) > ABSOLUTE_ROUNDING) < MIN_PERIODS:
        return True
    return bool(x.std() <= RELATIVE_ROUNDING * abs(x.mean()))


@inner_kernel
def _sharpe_series(x: Floats) -> Floats:
    mean, deviation = x.mean(), x.std()
    z = (x - mean) / deviation
    series: Floats = z + mean / deviation * (1.5 - z * z / 2)
    return series


@inner_kernel
def _smoothing(own: Floats, market: Floats) -> float:
    """How much of a gaining strategy's risk its marks hide, beside the benchmark's: a factor of 1 or more."""
    ours, theirs = (own - own.mean()) / own.std(), (market - market.mean()) / market.std()
    lagged = ours[1:] * ours[:-1], theirs[1:] * theirs[:-1]
    gap = lagged[0] - lagged[1]
    if own.mean() <= 0 or gap.mean() * math.sqrt(len(gap)) <= NEAR_DELAY_T * gap.std():
        return 1.0
    first, second = lagged[0].sum() / len(own), lagged[1].sum() / len(own)
    return math.sqrt((1 + first) / (1 - first) * (1 - second) / (1 + second))


@inner_kernel
def _alpha_series(ahead: Floats, risks: Floats, life: Ints, weights: Floats) -> Floats:
    """The regression on the risks, with more of their delays for as long as its residuals show any."""
    wanted = np.zeros(risks.shape[:2], np.bool_)
    wanted[:, 0] = True
    while True:
        series, residual = _regress(ahead, risks, wanted, life, weights)
        before = np.count_nonzero(wanted)
        for k in range(len(risks)):
            gain = math.copysign(1, risks[k, 0][life].mean())
            for band, (_, last) in enumerate(DELAYS):
                if wanted[k, band + 1] or last * PERIODS_PER_REGRESSOR > len(life):
                    continue
                if gain * _slope_t(residual, risks[k, band + 1], life) > (NEAR_DELAY_T if last <= 2 else FAR_DELAY_T):
                    # Staleness fades, so the nearer lags and the next band hold some of it too.
                    for column in range(1, 2) if last < 0 else range(2, min(band + 3, risks.shape[1])):
                        wanted[k, column] |= (np.count_nonzero(wanted) + 1) * PERIODS_PER_REGRESSOR <= len(life)
        if np.count_nonzero(wanted) == before:
            return series


@summing_kernel
def _slope_t(residual: Floats, regressor: Floats, life: Ints) -> float:
    """Of residuals on one more regressor, robust to changing variance."""
    mean = shared = squares = 0.0
    for t in range(len(life)):
        mean += regressor[life[t]]
    mean /= len(life)
    for t in range(len(life)):
        product = residual[t] * (regressor[life[t]] - mean)
        shared, squares = shared + product, squares + product * product
    return shared / math.sqrt(squares)


@inner_kernel
def _regress(ahead: Floats, risks: Floats, wanted: Mask, life: Ints, weights: Floats) -> tuple[Floats, Floats]:
    """The intercept's series and the residuals, by Gram-Schmidt, which also drops a regressor that repeats others."""
    n, most = len(life), np.count_nonzero(wanted)
    alpha = ahead.mean()
    residual, weight = ahead - alpha, np.ones(n)
    # Each basis vector's mean, and how much of each risk it holds.
    basis, means, holds, used = np.empty((most, n)), np.empty(most), np.zeros((most, len(risks))), 0
    weights[:] = 0
    for risk, band in np.argwhere(wanted):
        factor, held = risks[risk, band][life], np.zeros(len(risks))
        mean, size, held[risk] = factor.mean(), np.sqrt(dot(factor, factor)), 1
        factor -= mean
        for k in range(used):
            overlap = dot(factor, basis[k])
            factor -= overlap * basis[k]
            mean -= overlap * means[k]
            held -= overlap * holds[k]
        length = np.sqrt(dot(factor, factor))
        if length > COPY_TOLERANCE * size:
            basis[used], means[used], holds[used] = factor / length, mean / length, held / length
            beta = dot(residual, basis[used])
            residual -= beta * basis[used]
            alpha -= beta * means[used]
            weights -= beta * holds[used]
            weight -= n * means[used] * basis[used]
            used += 1
    noise = residual * weight
    # Fitted residuals are smaller than the errors that they stand for.
    series: Floats = alpha + (noise - noise.mean()) * np.sqrt((n - 1) / (n - 1 - used))
    return series, residual
