"""Telling a revision of the data from another backtest.

A mistake one way counts a trial twice, and the other way hides one. So a revision must be small, show no pattern, and
leave the evidence about where it was.
"""

import numpy as np

from nullsift.panel import Floats
from nullsift.store.series import differs

# A change of more than this many deviations is a corrected value or another trade. Less is rounding.
LARGE = 0.5
FEWEST_LARGE, SHARE_LARGE, MOST_LARGE = 2, 0.004, 0.1
VARIANCE_OF_ROUNDING = 0.05
PATTERN_T = 5
SHIFT_IN_T = 0.5


def is_revision(stored: Floats, given: Floats, first: Floats | None = None, benchmark: Floats | None = None) -> bool:
    """Whether `given` is the `stored` series again, from revised data. Sizes are judged beyond any `benchmark`.

    `first` has the values as first stored, so that many small steps can't add up to a large one.
    """
    seen = np.flatnonzero(~np.isnan(stored))
    shared = seen[~np.isnan(given[seen])]
    deviation = _deviation(stored[seen], None if benchmark is None else benchmark[seen])
    if not deviation:
        return False
    change = np.where(differs(stored, given), given - stored, 0)
    drift = 0 if first is None else np.nansum(stored - first)
    if abs(change.sum() + drift) > SHIFT_IN_T * deviation * np.sqrt(len(seen)):
        return False
    # The last bar may have been provisional.
    settled = shared[shared < seen[-1]]
    change, level = change[settled], (stored + given)[settled]
    large, active = np.abs(change) > LARGE * deviation, np.count_nonzero(stored[settled])
    return bool(
        large.sum() <= min(max(FEWEST_LARGE, SHARE_LARGE * active), MOST_LARGE * active)
        and np.sum(change[~large] ** 2) <= VARIANCE_OF_ROUNDING * deviation**2 * len(settled)
        # Other costs move the mean, and another leverage the slope.
        and all(abs(each.sum()) <= PATTERN_T * np.linalg.norm(each) for each in (change, change * level))
    )


def _deviation(returns: Floats, benchmark: Floats | None) -> float:
    residual = returns - returns.mean() if len(returns) else np.zeros(1)
    if benchmark is not None and (market := np.nan_to_num(benchmark)).any():
        residual = residual - market * (market @ residual) / (market @ market)
    return float(residual.std())
