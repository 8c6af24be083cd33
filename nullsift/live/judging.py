"""From a study's live returns to each strategy's status."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import cast

import numpy as np

from nullsift.live.records import LiveStrategy, Promotion, Series, Status, Track
from nullsift.panel import Calendar, Dates, Floats, Period, period_keys
from nullsift.stats.evidence import await_losses, claimed_range, e_values, periods_to_decide
from nullsift.stats.profile import MIN_PERIODS
from nullsift.stats.status import NEVER, statuses
from nullsift.validation.diagnostics.values import finite
from nullsift.validation.universe import Universe

# How far the last return may lag today: a week of days outlasts holidays, and a longer period may be reported late.
LATE_DAYS, LATE_PERIODS = 7, 2


@dataclass(frozen=True)
class LiveReturns:
    """Every promotion of one study, retired ones too, with a row of `histories` for each, and what was fed."""

    promotions: Sequence[Promotion]
    histories: Floats
    calendar: Calendar
    returns: dict[Series, Floats]

    def own(self, promotion: Promotion) -> Floats:
        """A strategy's returns for as long as this promotion had it live. A portfolio needs all its members'."""
        dates, until = self.calendar.dates, promotion.live_until if promotion.retired_at else datetime.max
        within = (dates >= np.datetime64(promotion.live_from)) & (dates <= np.datetime64(until or datetime.min))
        parts = zip(promotion.held, promotion.member_weights or [1.0], strict=True)
        return np.where(within, sum(weight * self.returns["strategy", label] for label, weight in parts), np.nan)

    def references(self, promotion: Promotion) -> Floats:
        rows = np.array([self.returns[series] for series in promotion.references])
        promotion.fill_constants(rows, self.calendar.periods_per_year)
        return rows

    def excess(self, promotion: Promotion) -> Floats:
        weights = np.array(promotion.weights)
        return np.asarray(weights[0] * self.own(promotion) + weights[1:] @ self.references(promotion))


def judge(fed: LiveReturns, promoted: int, today: date) -> list[LiveStrategy]:
    """The strategies that are not retired. `promoted` counts all that were ever promoted, in any study."""
    calendar, yearly = fed.calendar, fed.calendar.periods_per_year
    live = np.array([fed.excess(each) for each in fed.promotions]).T
    history, claims = fed.histories.T, np.array([each.claimed_mean for each in fed.promotions])
    alpha = next(each.plan.alpha for each in fed.promotions if not each.retired_at)
    proof = e_values(live, history, periods_per_year=yearly)
    for j, each in enumerate(fed.promotions):
        # The benchmark's moves must not hide that a strategy has had no losses. One that was tested has had them.
        if each.standing == "untested" and not each.plan.against_zero:
            await_losses(proof[:, j], fed.own(each), np.empty(0))
    decay = e_values(live, history, below=claims, periods_per_year=yearly)
    decided, band = statuses(proof, decay, alpha, promoted), claimed_range(live, history, claims)
    to_proof = periods_to_decide(live, history, claims, decided.bar, periods_per_year=yearly)
    to_decay = periods_to_decide(live, history, 0, 1 / alpha, below=claims, periods_per_year=yearly)

    found = []
    for j, (promotion, label) in enumerate(zip(fed.promotions, decided.labels, strict=True)):
        if promotion.retired_at:
            continue
        rows = np.flatnonzero(~np.isnan(live[:, j]))
        ahead, dates = live[rows, j], calendar.dates[rows]
        stopped = _has_stopped(promotion, dates, calendar.period, today)
        status = cast(Status, "stale" if stopped and label == "watching" else label)
        proven_on, decayed_on = (
            None if at[j] == NEVER else calendar.label(at[j]) for at in (decided.proven_at, decided.decayed_at)
        )
        strategy = replace(
            unjudged(promotion, status, stopped),
            periods_per_year=yearly,
            proof=1.0,
            proof_bar=decided.bar,
            proven_on=proven_on,
            periods_to_proof=None if proven_on or decayed_on else finite(to_proof[j]),
            decay=1.0,
            decay_bar=1 / alpha,
            decayed_on=decayed_on,
            periods_to_decay=None if decayed_on else finite(to_decay[j]),
        )
        if len(rows):
            paths = (band.low, band.expected, band.high, proof, decay)
            track = Track(dates, ahead.cumsum(), *(path[rows, j] for path in paths))
            varies = len(rows) >= MIN_PERIODS and np.ptp(ahead) > 0
            strategy = replace(
                strategy,
                periods=len(rows),
                backdated=int(np.searchsorted(dates, np.datetime64(promotion.promoted_at.date()))),
                last_date=calendar.label(rows[-1]),
                total_excess=float(track.total[-1]),
                claimed_low=finite(track.low[-1]),
                claimed_high=finite(track.high[-1]),
                information_ratio=float(ahead.mean() / ahead.std(ddof=1) * np.sqrt(yearly)) if varies else None,
                proof=float(track.proof[-1]),
                decay=float(track.decay[-1]),
                track=track,
            )
        found.append(strategy)
    return found


def unjudged(promotion: Promotion, status: Status, stopped: bool) -> LiveStrategy:
    """A strategy with only what its promotion says."""
    return LiveStrategy(
        study=promotion.study,
        strategy=promotion.strategy,
        status=status,
        data_stopped=stopped,
        promotion=promotion.id,
        promoted_on=str(promotion.promoted_at.date()),
        live_from=promotion.first_day,
        verdict_at_promotion=promotion.verdict,
        status_at_promotion=promotion.standing,
        claim=promotion.claim,
        benchmark=promotion.benchmarks[0][1] if len(promotion.assets) == 1 else promotion.plan.benchmark,
        measure=promotion.plan.measure,
    )


def snapshot_universe(fed: LiveReturns, promoted: int) -> Universe | None:
    """The live strategies' returns since promotion, to test like a sweep. None until one has enough to test.

    A portfolio is no trial, and is left out.
    """
    if not (live := [each for each in fed.promotions if not (each.retired_at or each.members)]):
        return None
    assets = {asset: fed.references(each)[0] for each in live for asset in each.assets}
    returns, references = np.array([fed.own(each) for each in live]), fed.references(live[0])
    observed = ~np.isnan(returns)
    if observed.sum(axis=1).max() < MIN_PERIODS:
        return None
    kept = observed.any(axis=0)
    return Universe(
        replace(fed.calendar, dates=fed.calendar.dates[kept]),
        [each.strategy for each in live],
        returns[:, kept].__getitem__,
        np.array([*assets.values()] or references[:1])[:, kept].T,
        replace(live[-1].plan, holdout_from=None, block_length=None),
        promoted,
        live[0].study,
        factors=references[1 : 1 + live[0].factors, kept].T if live[0].factors else None,
        cash=references[-1, kept] if live[0].plan.earns_interest else None,
        parameters={each.strategy: {str(each.plan.benchmark_by): asset} for each in live for asset in each.assets},
        assets=list(assets),
        out_of_sample=True,
    )


def _has_stopped(promotion: Promotion, dates: Dates, period: Period, today: date) -> bool:
    # A row with a mistyped year must not vouch for the data until then.
    if len(arrived := dates[dates < np.datetime64(today) + 1]):
        last = arrived[-1]
    else:
        # No return was due before the promotion was made, unless the night is a replay of an earlier date.
        made = promotion.promoted_at if promotion.promoted_at.date() <= today else promotion.live_from
        last = np.datetime64(max(made, promotion.live_from))
    by_day = period in ("intraday", "daily")
    then, now = period_keys(np.array([last, today], dtype="datetime64[us]"), "daily" if by_day else period)
    return bool(now - then > (LATE_DAYS if by_day else LATE_PERIODS))
