"""Evidence about a live strategy's mean that may be looked at every night."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from nullsift.errors import require
from nullsift.records import ByValue
from nullsift.stats._kernels.bets import DAYS, run, wait
from nullsift.stats._kernels.compiled import kernel
from nullsift.stats._kernels.noise import COLUMNS, COUNT, VARIANCE, follow
from nullsift.stats.arrays import Floats, Mask, as_series
from nullsift.stats.profile import MIN_LOSSES, SLIGHT_LOSS
from nullsift.stats.threads import on_all_cores

ROWS_PER_BATCH = 64


@dataclass(frozen=True, eq=False)
class ClaimedRange(ByValue):
    """The sum of live excess returns that a claim implies, each with the shape of live."""

    low: Floats
    expected: Floats
    high: Floats


def e_values(
    live: ArrayLike, history: ArrayLike, *, below: ArrayLike | None = None, periods_per_year: float = DAYS
) -> Floats:
    """Running evidence that the mean of `live` is above zero or, given `below`, that it is below that claim.

    If the hypothesis holds, the chance that it ever reaches 1/alpha is about alpha at most (Ville's inequality).

    With S the sum of n live returns, and ω² and κ the long-run variance and negative third moment, it is
    Robbins's mixture Σ w·exp(λS − nλ²ω²/2 + nλ³κ/3), held under exp(S/L) for a feared loss L. The history
    informs ω, κ and L only; its mean is never evidence.

    Evidence against a claim also restarts every quarter with a small stake (after Shiryaev and Roberts), so that
    old success can't hide a collapse. Its chance of a false alarm is then about alpha at most in ten years.

    A row depends on no later row and no other column. NaN carries the value forward. It is 1 until there
    is a live return, and until history and live hold 24 non-zero returns that vary. Evidence of a mean
    above zero stays at or below 1 until they hold 5 losses.

    Parameters
    ----------
    live
        Excess returns since promotion: one series, or periods × strategies.
    history
        Those before it, with the same columns.
    below
        The claimed mean per period, one for all or one for each. Without it, the evidence is of a mean above zero.
    periods_per_year
        Of the returns.

    Returns
    -------
    numpy.ndarray
        The e-value after each period, in the shape of `live`.

    References
    ----------
    Robbins (1970). Statistical methods related to the law of the iterated logarithm. Annals of Mathematical Statistics
    41(5).

    Examples
    --------
    >>> history, live = np.random.default_rng(0).normal(0.002, 0.01, (2, 1260))
    >>> bool(stats.e_values(live, history)[-1] > 20), bool(stats.e_values(live, history, below=0.002).max() > 20)
    (True, False)
    """
    series, past, claims = _facing(live, history, below, periods_per_year)
    evidence, decay = np.empty(series.shape), below is not None
    on_all_cores(
        lambda rows: run(series[rows], past[rows], claims[rows], decay, float(periods_per_year), evidence[rows]),
        (slice(start, start + ROWS_PER_BATCH) for start in range(0, len(series), ROWS_PER_BATCH)),
    )
    if below is None:
        for row, own, before in zip(evidence, series, past, strict=True):
            await_losses(row, own, before)
    return evidence.T.reshape(np.shape(live))


def claimed_range(live: ArrayLike, history: ArrayLike, claim: ArrayLike, coverage: float = 0.95) -> ClaimedRange:
    """Where the running sum of `live` should lie if its mean is `claim`: n·claim ± z·ω·√n.

    The coverage is that of one date, so a sound strategy leaves the range now and then; only `e_values`
    may decide anything. The bounds are NaN while there is too little to estimate ω from. A crash does not
    widen them.

    Parameters
    ----------
    live
        Excess returns since promotion: one series, or periods × strategies.
    history
        Those before it, with the same columns.
    claim
        The claimed mean per period, one for all or one for each.
    coverage
        The chance that the sum lies in the range, on any one date.

    Returns
    -------
    ClaimedRange
        `low`, `expected` and `high`, each in the shape of `live`.

    Examples
    --------
    >>> history, live = np.random.default_rng(0).normal(0.002, 0.01, (2, 1260))
    >>> band = stats.claimed_range(live, history, 0.002)
    >>> bool(band.low[-1] < live.sum() < band.high[-1])
    True
    """
    require(0 < coverage < 1, "coverage", coverage, "between 0 and 1")
    series, past, claims = _checked(live, history, claim)
    expected = np.cumsum(~np.isnan(series), axis=1) * claims[:, None]
    spread, track = np.empty(series.shape), np.empty((series.shape[1], COLUMNS))
    for j in range(len(series)):
        unit, _ = follow(-series[j], -past[j], -claims[j], True, DAYS, track)
        variance = np.where(np.isinf(track[:, VARIANCE]), np.nan, track[:, VARIANCE])
        spread[j] = ndtri((1 + coverage) / 2) * unit * np.sqrt(track[:, COUNT] * variance)
    return ClaimedRange(*(x.T.reshape(np.shape(live)) for x in (expected - spread, expected, expected + spread)))


def periods_to_decide(
    live: ArrayLike,
    history: ArrayLike,
    mean: ArrayLike,
    bar: float = 20.0,
    *,
    below: ArrayLike | None = None,
    periods_per_year: float = DAYS,
) -> Floats:
    """For each strategy, about how many more periods `e_values` needs to reach `bar` if it earns `mean` from now on.

    It follows the average path, with the noise as estimated today. The answer is 0 where the evidence is
    there now, infinite beyond 100 years, and NaN while there are too few returns, or losses, to tell.

    Parameters
    ----------
    live
        Excess returns since promotion: one series, or periods × strategies.
    history
        Those before it, with the same columns.
    mean
        What each strategy earns in a period from now on.
    bar
        The e-value that decides.
    below
        The claimed mean per period, one for all or one for each. Without it, the evidence is of a mean above zero.
    periods_per_year
        Of the returns.

    Returns
    -------
    numpy.ndarray
        The periods, for each strategy.

    Examples
    --------
    >>> history, live = np.random.default_rng(0).normal(0.002, 0.01, (2, 1260))
    >>> fast, slow = (stats.periods_to_decide(live[:10], history, mean)[0] for mean in (0.002, 0.001))
    >>> bool(0 < fast < slow)
    True
    """
    require(1 < bar < np.inf, "bar", bar, "above 1")
    series, past, claims = _facing(live, history, below, periods_per_year)
    drifts = _one_each(mean, len(series), "mean") * (1 if below is None else -1) - claims
    # A last row with no observation gives today's state even where nothing has been observed yet.
    series = np.pad(series, ((0, 0), (0, 1)), constant_values=np.nan)
    waits = wait(series, past, claims, drifts, float(bar), below is not None, float(periods_per_year))
    if below is None:
        waits[[not _has_lost(own, before)[-1] for own, before in zip(series, past, strict=True)]] = np.nan
    return waits


def await_losses(proof: Floats, live: Floats, history: Floats) -> None:
    """In place, keep one strategy's evidence at or below 1 until these returns hold enough losses."""
    np.minimum(proof, 1, out=proof, where=~_has_lost(live, history))


@kernel
def _has_lost(live: Floats, history: Floats) -> Mask:
    """Whether, by each live period, there have been enough losses to show their size."""
    enough, n, total, losses = np.empty(len(history) + len(live), np.bool_), 0, 0.0, 0
    for t, value in enumerate(np.concatenate((history, live))):
        if not np.isnan(value):
            n, total = n + 1, total + value
            losses += value < -SLIGHT_LOSS * max(total / n, 0.0)
        enough[t] = losses >= MIN_LOSSES
    return enough[len(history) :]


def _facing(
    live: ArrayLike, history: ArrayLike, below: ArrayLike | None, periods_per_year: float
) -> tuple[Floats, Floats, Floats]:
    """Live, history and claims, signed so that evidence lies upwards."""
    require(0 < periods_per_year < np.inf, "periods_per_year", periods_per_year, "above zero")
    series, past, claims = _checked(live, history, 0.0 if below is None else below)
    return (series, past, claims) if below is None else (-series, -past, -claims)


def _checked(live: ArrayLike, history: ArrayLike, claim: ArrayLike) -> tuple[Floats, Floats, Floats]:
    series, past = _possibly_empty(live, "live"), _possibly_empty(history, "history")
    require(len(past) == len(series), "history's number of columns", len(past), f"that of live, {len(series)}")
    return series, past, _one_each(claim, len(series), "the claim")


def _possibly_empty(x: ArrayLike, name: str) -> Floats:
    values = np.asarray(x, dtype=np.float64)
    return np.atleast_2d(values.T) if values.size == 0 and values.ndim <= 2 else as_series(values, name)


def _one_each(x: ArrayLike, count: int, name: str) -> Floats:
    values = np.asarray(x, dtype=np.float64)
    holds = values.shape in ((), (1,), (count,)) and np.isfinite(values).all()
    require(holds, name, x, f"a finite mean per period, or one for each of the {count} strategies")
    return np.full(count, values)
