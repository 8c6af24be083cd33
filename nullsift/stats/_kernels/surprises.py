"""Live returns that a strategy's own past makes very unlikely. Each limit comes from the periods before it alone.

A kernel gets history and live returns as one series without NaN, of which the first `past` are history. It returns a
row for each live period: how many periods it looked back over to raise an alarm, or 0; what it saw; and what is usual.
"""

import math

import numpy as np

from nullsift.stats._kernels.compiled import kernel
from nullsift.stats.arrays import Floats
from nullsift.stats.profile import MIN_PERIODS

SPAN, SEEN, USUAL = range(3)
# The tail of losses is Pareto beyond the largest few, with an exponent that leans on a fat prior.
TAIL, TAIL_SHARE, PRIOR_TAIL, PRIOR_LOSSES, FATTEST_TAIL = 25, 0.2, 0.3, 6.0, 0.5
LOSS_YEARS = 60.0
# The limit lies between these multiples of the worst loss. A live one counts as the worst once it has come twice.
BEYOND_WORST, FAR_BEYOND_WORST = 1.25, 2.5
# A loss over several periods may hold one such day, and this many deviations of the rest.
LOSS_SPANS, OTHER_DAYS = (1, 5, 20), 4.0
DRAWDOWN_YEARS = 50.0
# A period counts towards volatility, and beta, for at most this many times the usual size.
CLIP = 8.0
SHORTEST_FLAT_RUN = 5


@kernel
def losses(x: Floats, past: int, variance: Floats, yearly: float) -> Floats:
    """Losses over one period or several that should come once in `LOSS_YEARS`. The usual is the limit passed.

    `variance` is the long-run one before each live period.
    """
    found, totals = np.zeros((len(x) - past, 3)), np.zeros(len(x) + 1)
    worst, past_worst, limit = np.zeros(TAIL + 1), 0.0, np.inf
    squares, active, quiet = 0.0, 0, past
    for t in range(len(x)):
        totals[t + 1] = totals[t] + x[t]
        if t == past:
            past_worst = worst[0]
        for span in LOSS_SPANS:
            # A loss that was told of is not told of again as a part of a longer one.
            if t + 1 - span >= quiet:
                least = max(limit, BEYOND_WORST * max(past_worst, worst[1]))
                if span > 1:
                    least += OTHER_DAYS * math.sqrt(variance[t + 1 - span - past] * (span - 1))
                if totals[t + 1] - totals[t + 1 - span] < -least:
                    row, quiet = found[t - past], t + 1
                    row[SPAN], row[SEEN], row[USUAL] = span, totals[t + 1] - totals[t + 1 - span], -least
        squares, active = squares + min(x[t] ** 2, limit**2), active + (x[t] != 0)
        place = TAIL + 1
        while place > 0 and -x[t] > worst[place - 1]:
            place -= 1
            if place < TAIL:
                worst[place + 1] = worst[place]
            worst[place] = -x[t]
        if active >= MIN_PERIODS and (place <= TAIL or t % 16 == 0 or np.isinf(limit)):
            limit = _rare_loss(worst, math.sqrt(squares / active), active, yearly * active / (t + 1))
    return found


@kernel
def _rare_loss(worst: Floats, deviation: float, n: int, yearly: float) -> float:
    """Weissman's quantile from the `worst` losses of n periods in the market, with Hill's exponent."""
    count, logs = min(TAIL, int(TAIL_SHARE * n)), 0.0
    edge = max(worst[count], deviation)
    for k in range(count):
        logs += math.log(max(worst[k] / edge, 1.0))
    exponent = min((logs + PRIOR_LOSSES * PRIOR_TAIL) / (count + PRIOR_LOSSES), FATTEST_TAIL)
    return float(
        min(edge * (count / n * yearly * LOSS_YEARS) ** exponent, FAR_BEYOND_WORST * max(worst[0], 2 * deviation))
    )


@kernel
def drawdowns(live: Floats, variance: Floats, claim: float, yearly: float) -> Floats:
    """Falls from a peak that a walk with the claimed drift makes once in `DRAWDOWN_YEARS`. One alarm starts it anew.

    A fall of d takes (e^y − 1 − y)·ω²/2μ² periods on average, with y = 2μd/ω². That is for a walk without jumps, so
    the fall's worst period is left out. `variance` is ω² before each period.
    """
    found, fall, worst, since = np.zeros((len(live), 3)), 0.0, 0.0, 0
    for t in range(len(live)):
        fall, worst, since = fall - live[t], max(worst, -live[t]), since + 1
        if fall > worst and np.isfinite(variance[t]):
            y = 2 * claim * (fall - worst) / variance[t]
            slowing = 2 * (math.expm1(min(y, 700.0)) - y) / y**2 if abs(y) > 1e-4 else 1.0
            if (fall - worst) ** 2 / variance[t] * slowing > DRAWDOWN_YEARS * yearly:
                found[t, SPAN], found[t, SEEN], found[t, USUAL] = since, -fall, since * claim
                fall = 0.0
        if fall <= 0:
            fall, worst, since = 0.0, 0.0, 0
    return found


@kernel
def clipped(x: Floats) -> Floats:
    """So that one wild period is a loss, and no jump in volatility or beta as well."""
    out, sizes, moves = x.copy(), 0.0, 0
    for t in range(len(x)):
        if moves >= MIN_PERIODS:
            out[t] = min(max(x[t], -CLIP * sizes / moves), CLIP * sizes / moves)
        sizes, moves = sizes + abs(out[t]), moves + (x[t] != 0)
    return out


@kernel
def rolling(residual: Floats, market: Floats, span: int) -> Floats:
    """Over each span, rows of the logarithm of the mean move, Fisher's z of the correlation, and the slope."""
    out, sizes, moves, squares, products, variance = np.full((3, len(residual)), np.nan), 0.0, 0, 0.0, 0.0, 0.0
    for t in range(len(residual)):
        for at, sign in ((t, 1), (t - span, -1)):
            if at >= 0:
                x, b = residual[at], market[at]
                sizes, moves = sizes + sign * abs(x), moves + sign * (x != 0)
                squares, products, variance = squares + sign * x * x, products + sign * x * b, variance + sign * b * b
        # Days out of the market say nothing of the size of the others.
        if t >= span and 2 * moves >= span:
            out[0, t] = math.log(sizes / moves)
        if t >= span and moves and squares * variance > 0:
            out[1, t] = math.atanh(min(max(products / math.sqrt(squares * variance), -0.999), 0.999))
            out[2, t] = products / variance
    return out


@kernel
def departures(level: Floats, span: int, prior: float, prior_spans: float) -> Floats:
    """For a rolling `level`, a row of its mean over the spans that ended before this one began, and one of how many
    of their deviations it lies from that. Few spans hide how much it varies, so the deviation leans on a `prior`.
    """
    out, n, mean, squares = np.full((2, len(level)), np.nan), 0, 0.0, 0.0
    for t in range(span, len(level)):
        if np.isfinite(level[t - span]):
            n += 1
            step = level[t - span] - mean
            mean += step / n
            squares += step * (level[t - span] - mean)
        if n:
            variance = (
                (squares + prior**2 * prior_spans * span) / (n + prior_spans * span) * (1 + 3 * span / (n + span))
            )
            out[0, t], out[1, t] = mean, (level[t] - mean) / math.sqrt(variance)
    return out


@kernel
def flat_runs(own: Floats, past: int) -> Floats:
    """Runs of zero or unchanged returns over twice as long as any before. The usual is the longest."""
    found, run, longest = np.zeros((len(own) - past, 3)), 0, 0
    for t in range(len(own)):
        if own[t] == 0 or (t > 0 and own[t] == own[t - 1]):
            run += 1
        else:
            run, longest = 0, max(longest, run)
        if t >= past and t - run >= MIN_PERIODS - 1 and run >= max(SHORTEST_FLAT_RUN, 2 * longest + 1):
            found[t - past, SPAN], found[t - past, SEEN], found[t - past, USUAL] = run, run, longest
    return found
