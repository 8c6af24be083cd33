"""The e-value of a live strategy, from a track of its noise: a mixture of bets, which may restart."""

import math

import numpy as np

from nullsift.stats._kernels.compiled import kernel
from nullsift.stats._kernels.noise import COLUMNS, COUNT, MEMORY, SQUARES, THIRD, TOTAL, VARIANCE, WORST, follow
from nullsift.stats.arrays import Floats

Weights = tuple[float, ...]
# The alternatives, as annual information ratios away from the hypothesis, and the prior weight of each.
GAPS = (0.3, 0.8, 1.7, 3.2, 7.0, 18.0)
WEIGHTS = (0.02, 0.1, 0.61, 0.25, 0.015, 0.005)
# Evidence of decay starts at promotion with this stake, less if the history is too short to show a long memory. It
# starts again every so often with a smaller one.
FIRST_STAKE, MEMORY_YEARS = 0.9, 1.7
RESTART_YEARS = 0.25
STAKE_A_YEAR = 0.06
# Until then a restart adds little to the first start, and the noise is too little known to trust it.
FULL_STAKE_YEARS = 4.0
# A restart is for a collapse, since the first start will find a slow decay.
RESTART_WEIGHTS = (0.0, 0.0, 0.2, 0.78, 0.02, 0.0)
RESTARTS_KEPT = 40
# A restart with a smaller t is worth a few times its stake at most, which is too little to work out.
LEAST_T = 1.5
# A loss that has yet to be seen may be this many daily deviations, or this multiple of the worst so far.
UNSEEN_LOSS = 25.0
BEYOND_WORST = 1.25
# A proof fears so many times the worst more, fading over the first year: a position can be larger than in its backtest.
UNTRIED_MARGIN = 2.0
# A search can find a history that has dodged its crashes for this long. It hides losses, never windfalls.
LUCKY_YEARS = 3.0
DAYS = 252.0
LARGEST_LOG = 700.0
LONGEST_WAIT_YEARS = 100


@kernel
def run(live: Floats, history: Floats, claims: Floats, decay: bool, yearly: float, out: Floats) -> None:
    """Fill `out` with each strategy's evidence after each period. For `decay`, the returns are upside down."""
    track, every = np.empty((live.shape[1], COLUMNS)), _restart_periods(yearly)
    for j in range(len(live)):
        _, past = follow(live[j], history[j], claims[j], decay, yearly, track)
        marks = _marks(track, every)
        for t in range(len(track)):
            out[j, t] = _evidence(track[t, COUNT], track[t, TOTAL], marks, track[t], past, decay, yearly)


@kernel
def wait(
    live: Floats, history: Floats, claims: Floats, drifts: Floats, bar: float, decay: bool, yearly: float
) -> Floats:
    """The periods until each strategy's evidence reaches the bar, if its total grows by its drift in each."""
    track, every = np.empty((live.shape[1], COLUMNS)), _restart_periods(yearly)
    waits = np.full(len(live), np.inf)
    for j in range(len(live)):
        unit, past = follow(live[j], history[j], claims[j], decay, yearly, track)
        now, drift, more = track[-1], drifts[j] / unit, 0
        if np.isinf(now[VARIANCE]):
            waits[j] = np.nan
            continue
        # Of the restarts to come, the first decides soonest.
        marks = _marks(track, every)
        marks[-1, TOTAL] = now[TOTAL] + ((len(marks) - 1) * every - now[COUNT]) * drift
        marks[-1, MEMORY], marks[-1, SQUARES] = now[MEMORY], now[SQUARES]
        while more <= LONGEST_WAIT_YEARS * yearly:
            if _evidence(now[COUNT] + more, now[TOTAL] + more * drift, marks, now, past, decay, yearly) >= bar:
                waits[j] = more
                break
            more += 1 + more // 40
    return waits


@kernel
def _restart_periods(yearly: float) -> int:
    return max(round(RESTART_YEARS * yearly), 1)


@kernel
def _marks(track: Floats, every: int) -> Floats:
    """The track's row at each start so far, and a row for the next."""
    marks = np.zeros((int(track[-1, COUNT]) // every + 2 if len(track) else 1, COLUMNS))
    for t in range(len(track)):
        if int(track[t, COUNT]) % every == 0:
            for column in range(COLUMNS):
                marks[int(track[t, COUNT]) // every, column] = track[t, column]
    return marks


@kernel
def _evidence(n: float, total: float, marks: Floats, noise: Floats, past: int, decay: bool, yearly: float) -> float:
    """The e-value after n periods, with the noise of one row of a track and `past` periods of history."""
    if n == 0 or np.isinf(noise[VARIANCE]):
        return 1.0
    variance, third, seen = noise[VARIANCE], noise[THIRD], BEYOND_WORST * noise[WORST]
    if not decay:
        seen += UNTRIED_MARGIN * max(1 - n / yearly, 0.0) * noise[WORST]
        return _mixture(n, total, WEIGHTS, variance, third, seen, max(past - LUCKY_YEARS * yearly, 0.0), yearly)
    stake = FIRST_STAKE / (1 + MEMORY_YEARS * yearly / max(past, yearly))
    evidence = 1 - stake + stake * _mixture(n, total, WEIGHTS, variance, third, seen, float(past), yearly)
    every = _restart_periods(yearly)
    starts = min(math.ceil(n / every), len(marks))
    for k in range(max(starts - RESTARTS_KEPT, 1), starts):
        since, gained = float(k * every), total - marks[k, TOTAL]
        # A collapse looks like a long memory, so that is taken from before it.
        memory = marks[k, MEMORY] / noise[MEMORY]
        if gained > 0 and gained**2 > LEAST_T**2 * (n - since) * variance * memory:
            stake = STAKE_A_YEAR * every / yearly * min(since / yearly / FULL_STAKE_YEARS, 1.0) ** 2
            # A few large losses are less surprising than as many small ones that add up to them.
            own = (noise[SQUARES] - marks[k, SQUARES]) / (n - since) - (gained / (n - since) - total / n) ** 2
            wide = max(variance * memory, own * marks[k, MEMORY])
            evidence += stake * _mixture(
                n - since, gained, RESTART_WEIGHTS, wide, third * memory**2, seen, past + since, yearly
            )
    return evidence


@kernel
def _mixture(
    n: float, total: float, weights: Weights, variance: float, third: float, seen: float, trusted: float, yearly: float
) -> float:
    """What a stake of 1 has become after n periods.

    It fears the loss that those `seen` suggest, or an unseen one, the less the more periods before them are `trusted`.
    """
    annual = math.sqrt(variance * yearly)
    gain, years, skew = total / annual, n / yearly, n * third / annual**3
    mixture = 0.0
    for k in range(len(GAPS)):
        exponent = GAPS[k] * (gain - GAPS[k] * (years / 2 - GAPS[k] * skew / 3))
        # Any other term would be lost in rounding.
        if weights[k] > 0 and (exponent > -40 or mixture < 1e-3):
            mixture += weights[k] * math.exp(min(max(exponent, -LARGEST_LOG), LARGEST_LOG))
    if mixture <= 1:
        return mixture
    feared = max(seen, UNSEEN_LOSS * annual / math.sqrt(DAYS) * n / (n + trusted))
    return min(mixture, math.exp(min(total / feared, LARGEST_LOG)))
