"""Alarms on a live strategy: losses and changes that its own history and claim make very unlikely."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from nullsift.errors import require
from nullsift.stats._kernels import surprises
from nullsift.stats._kernels.bets import DAYS
from nullsift.stats._kernels.noise import COLUMNS, VARIANCE, follow
from nullsift.stats._kernels.surprises import SEEN, SPAN, USUAL
from nullsift.stats.arrays import Floats, one_series
from nullsift.stats.profile import MIN_PERIODS

Kind = Literal["loss", "drawdown", "volatility", "beta", "flat"]
# Rolling spans, in periods. Each has what is assumed, until the history says otherwise, of how much its logarithm of
# volatility varies, and its correlation with the benchmark.
SPANS = {20: (0.4, 0.35), 60: (0.3, 0.25)}
PRIOR_SPANS = 4.0
# A span's levels are about as good as this many independent ones. Were they Gaussian, one would alarm in so many years.
LOOKS_A_SPAN, JUMP_YEARS = 4, 1500
# Beta may move either way, so its bar is this much higher.
BOTH_WAYS = 0.2
LEAST_GROWTH, LEAST_BETA = 1.5, 0.1
# A condition that comes back within this many periods is the same one.
PAUSE = 60


@dataclass(frozen=True)
class Alarm:
    """It was raised on the `row`, looking back over a `span` of periods, and held `until` another.

    `seen` and `usual` are a loss and the limit that it passed; a drawdown and what the claim expected meanwhile; two
    annual volatilities; two betas; or the lengths of a flat run and of the longest before it.
    """

    kind: Kind
    row: int
    until: int
    span: int
    seen: float
    usual: float


def alarms(
    live: ArrayLike,
    history: ArrayLike,
    claim: float,
    *,
    own: ArrayLike | None = None,
    benchmark: ArrayLike | None = None,
    periods_per_year: float = DAYS,
) -> list[Alarm]:
    """One strategy's losses, drawdowns, jumps in volatility or beta, and flat runs that its past makes very unlikely.

    Together they are raised falsely less than once in ten years, with fat tails and volatility clustering. An alarm
    depends on no later row.

    Parameters
    ----------
    live
        Excess returns since promotion, with NaN for no observation.
    history
        Those before it.
    claim
        The claimed mean per period.
    own
        The strategy's own returns, through history and live (default: the excess returns).
    benchmark
        The benchmark's, likewise. Without them there is no beta to watch.
    periods_per_year
        Of the returns.

    Returns
    -------
    list of Alarm
        Each has its `kind` and its `row` of `live`, in that order.

    Examples
    --------
    >>> history, live = np.random.default_rng(0).normal(0.001, 0.01, (2, 1260))
    >>> live[100] = -0.12
    >>> [(each.kind, each.row) for each in stats.alarms(live, history, 0.001)]
    [('loss', 100)]
    """
    before, yearly = one_series(history, "history"), float(periods_per_year)
    require(0 < yearly < np.inf, "periods_per_year", periods_per_year, "above zero")
    require(math.isfinite(claim), "the claim", claim, "a finite mean per period")
    excess = np.r_[before, one_series(live, "live")]
    returns = excess if own is None else one_series(own, "own", len(excess))
    market = np.zeros(len(excess)) if benchmark is None else one_series(benchmark, "benchmark", len(excess))
    seen = ~np.isnan(excess)
    rows = np.flatnonzero(seen[len(before) :])
    x, past = excess[seen], int(seen.sum()) - len(rows)
    known = seen & ~np.isnan(returns + market)
    require(known[len(before) :][rows].all(), "own and benchmark", "NaN", "known in every live period")
    returns, market, known_past = returns[known], market[known], int(known.sum()) - len(rows)

    track = np.empty((1 + len(rows), COLUMNS))
    unit, _ = follow(np.r_[np.nan, x[past:]], x[:past], float(claim), False, yearly, track)
    variance = track[:-1, VARIANCE] * unit**2
    signals: dict[Kind, Floats] = {
        "loss": surprises.losses(x, past, variance, yearly),
        "drawdown": surprises.drawdowns(x[past:], variance, float(claim), yearly),
        "flat": surprises.flat_runs(returns, known_past),
        **_jumps(returns, market, known_past, yearly),
    }
    found = [each for kind, signal in signals.items() for each in _episodes(kind, signal, rows)]
    return sorted(found, key=lambda each: each.row)


def _jumps(own: Floats, market: Floats, past: int, yearly: float) -> dict[Kind, Floats]:
    """In the volatility that the benchmark does not explain, and in beta. A strategy's first spans set the usual."""
    settled = max(past, MIN_PERIODS)
    square = float(market[:settled] @ market[:settled])
    beta = float(own[:settled] @ market[:settled]) / square if square else 0.0
    residual = own - beta * market
    residual[np.abs(residual) <= 1e-9 * np.abs(own)] = 0
    residual, market = surprises.clipped(residual), surprises.clipped(market)
    volatility, drift = np.zeros((2, len(own), 3))
    for span, (of_volatility, of_correlation) in SPANS.items():
        level, correlation, change = surprises.rolling(residual, market, span)
        bar, annual = -ndtri(span / (LOOKS_A_SPAN * yearly * JUMP_YEARS)), math.sqrt(math.pi / 2 * yearly)
        usual, distance = surprises.departures(level, span, of_volatility, PRIOR_SPANS)
        for t in np.flatnonzero((distance > bar) & (level - usual > math.log(LEAST_GROWTH))):
            volatility[t] = span, annual * math.exp(level[t]), annual * math.exp(usual[t])
        if square:
            _, distance = surprises.departures(correlation, span, of_correlation, PRIOR_SPANS)
            for t in np.flatnonzero((np.abs(distance) > bar + BOTH_WAYS) & (np.abs(change) > LEAST_BETA)):
                drift[t] = span, beta + change[t], beta
    return {"volatility": volatility[past:], "beta": drift[past:]}


def _episodes(kind: Kind, signal: Floats, rows: np.ndarray) -> list[Alarm]:
    """Each loss is news. Any other condition is news when it begins."""
    if not len(raised := np.flatnonzero(signal[:, SPAN])):
        return []
    pause = 0 if kind in ("loss", "drawdown") else PAUSE
    return [
        Alarm(
            kind, int(rows[first]), int(rows[last]), int(signal[first, SPAN]), *signal[first, SEEN : USUAL + 1].tolist()
        )
        for first, last in (run[[0, -1]] for run in np.split(raised, np.flatnonzero(np.diff(raised) > pause) + 1))
    ]
