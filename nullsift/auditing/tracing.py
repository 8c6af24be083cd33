"""From an investigation's evidence to findings that lead to the bug: which trials, since when, and how far ahead."""

from collections.abc import Callable
from operator import methodcaller

import numpy as np

from nullsift.auditing.look_ahead import Investigation
from nullsift.auditing.probes import ROUNDING
from nullsift.auditing.subject import Job
from nullsift.figures import counted
from nullsift.messages import listed
from nullsift.panel import Floats, Mask
from nullsift.validation.audits import LookAhead, LookAheadKind

MOST_HALVINGS, HALVINGS_OF_A_JUMP, FEW = 14, 5, 2
# Of a trial's usual return.
SLIGHT = 0.05
NAMES_LISTED = 3


def trace(found: Investigation) -> tuple[list[LookAhead], Mask]:
    """The findings, and the trials that were only chosen on the whole sample."""
    prober, findings = found.prober, list[LookAhead]()

    def sees_ahead(trial: int, bar: int) -> bool:
        changes = found.changes([(bar + 1, found.future(bar + 1))]) if bar + 1 < len(prober.market) else []
        return any(each.near[trial] for each in changes)

    def sees_own_bar(trial: int, bar: int) -> bool:
        return prober.by_bar and 0 < bar < len(prober.market) and bool(found.bends([bar])[trial])

    tests: dict[LookAheadKind, tuple[Mask, Callable[[int, int], bool]]] = {
        "ahead": (found.ahead, sees_ahead),
        "own_bar": (found.own_bar, sees_own_bar),
    }
    whole = found.responds & found.repeatable & ~found.leaks
    fitted = whole & found.far & _changes_by_degrees(found) if (whole & found.far).any() else whole & False
    for kind, (trials, test) in tests.items():
        if trials.any():
            _go_back(found, found.champion if trials[found.champion] else int(trials.argmax()), test)
            findings.append(finding(found, kind, trials))
    if fitted.any():
        found.first = np.where(fitted, prober.active.argmax(axis=0), found.first)
        findings.append(finding(found, "fitted", fitted))
    return findings, whole & ~fitted


def finding(found: Investigation, kind: LookAheadKind, trials: Mask) -> LookAhead:
    prober = found.prober
    rows = sorted(np.flatnonzero(trials).tolist(), key=lambda row: row != found.champion)
    names, reach = [prober.names[row] for row in rows], int(found.reach[trials].max())
    date = prober.calendar.label(int(found.first[trials].min().clip(max=len(prober.real) - 1)))
    who = f"{listed(names, NAMES_LISTED)} {'sees' if len(names) == 1 else 'see'}"
    later = counted(reach, "bar", "bars")
    texts: dict[LookAheadKind, str] = {
        "ahead": f"{who} {reach + 1:,} bars ahead, from {date} at the latest: a past return changes with later prices. "
        + (
            "Look for shift(-1), a value filled backwards, or a join on the wrong date."
            if reach <= 1
            else "Look for a negative shift, a centred window, a value filled backwards or interpolated, or a "
            "resampled bar that is dated by its start."
        ),
        "own_bar": f"{who} 1 bar ahead, from {date} at the latest: the position on a bar depends on that same bar, "
        "which lets a rule win where nothing can be predicted. Look for a missing shift(1) between a signal or a size "
        "and the return that it earns, or for a fill at the bar's own high or low.",
        "outside": f"{who} a column that is no price {f'{later} early' if reach else 'on the date that it earns on'}, "
        f"from {date} at the latest. That is look-ahead unless the value was known before that bar began. Date each "
        f"value by when it was known, and shift it in the search. The columns are {listed(prober.market.outside)}.",
        "fitted": f"{who} the whole sample: returns from {date} on change by degrees with much later prices, as when a "
        "model, a mean or a threshold is fitted to all the dates. The p-value pays for this, but the backtest could "
        "not have been traded. Fit on a rolling or an expanding window.",
    }
    return LookAhead(kind, names, date, None if kind == "fitted" else reach + 1, texts[kind])


def _go_back(found: Investigation, trial: int, leaks_at: Callable[[int, int], bool]) -> None:
    """Look for the first of a trial's turning points that shows its leak. Most leaks are there from the start."""
    prober, known = found.prober, int(found.first[trial])
    rows = np.flatnonzero(
        prober.switched[:known, trial] if prober.switched[:, trial].any() else prober.active[:known, trial]
    )
    low, high, step = 0, len(rows), 0
    while low < high and not prober.has_given_up:
        middle, step = low if step < FEW else (low + high) // 2, step + 1
        if leaks_at(trial, int(prober.bars[rows[middle], trial])):
            high = middle
        else:
            low = middle + 1


def _changes_by_degrees(found: Investigation) -> bool:
    """As the future is changed less and less, a fit changes less and less of the past. A choice jumps all at once."""
    assert found.deepest
    prober, (cut, trial, make) = found.prober, found.deepest
    past, tolerance = prober.bars[:, trial] < cut, ROUNDING * prober.usual[trial]

    def past_at(share: float) -> Floats | None:
        returns = next(prober.returns([Job(methodcaller("towards", make, share))]))
        return None if returns is None or np.isnan(returns[0, trial]) else returns[past, trial]

    def apart(one: Floats, other: Floats) -> int:
        return int(np.count_nonzero(np.abs(one - other) > tolerance))

    low, high, whole_steps = 0.0, 1.0, 0
    ends = prober.real[past, trial], past_at(1)
    for _ in range(MOST_HALVINGS):
        if ends[1] is None or not apart(*ends) or (middle := past_at((low + high) / 2)) is None:  # type: ignore[arg-type]
            return False
        lower, upper = apart(ends[0], middle), apart(middle, ends[1])
        is_slight = np.abs(middle - ends[0]).max() < SLIGHT * prober.usual[trial]
        if 0 < min(lower or upper, upper or lower) <= FEW or (lower and is_slight):
            return True
        whole_steps = 0 if lower and upper else whole_steps + 1
        if whole_steps == HALVINGS_OF_A_JUMP:
            return False
        if lower and (lower <= upper or not upper):
            high, ends = (low + high) / 2, (ends[0], middle)
        else:
            low, ends = (low + high) / 2, (middle, ends[1])
    return not whole_steps
