"""From a study's live returns to each strategy's status, alarms and size."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import cast

import numpy as np

from nullsift.live.advice import advised, told
from nullsift.live.aligning import Aligned, LiveReturns, Periods
from nullsift.live.book import live_ratio
from nullsift.live.records import Holding, LiveStrategy, Promotion, Raised, Standing, Status, Track
from nullsift.panel import Calendar, Dates, Floats, Period, date_label, period_keys
from nullsift.stats.evidence import await_losses, claimed_range, e_values, periods_to_decide
from nullsift.stats.sizes import first_size, sizing
from nullsift.stats.status import NEVER, statuses
from nullsift.stats.watching import alarms
from nullsift.validation.diagnostics.values import finite

# How far the last return may lag today: a week of days outlasts holidays, and a longer period may be reported late.
LATE_DAYS, LATE_PERIODS = 7, 2
# An alarm calls for a review until this long after it last held.
REVIEW_YEARS = 1 / 12


def judge(fed: LiveReturns, promoted: int, today: date) -> list[LiveStrategy]:
    """The strategies that are not retired. `promoted` counts all that were ever promoted, in any study."""
    calendar, yearly = fed.calendar, fed.calendar.periods_per_year
    aligned = list(map(fed.aligned, fed.promotions, fed.histories))
    live, history = np.array([each.excess for each in aligned]).T, _padded([each.excess for each in fed.histories]).T
    claims = np.array([each.claimed_mean for each in fed.promotions])
    alpha = next(each.plan.alpha for each in fed.promotions if not each.retired_at)
    proof = e_values(live, history, periods_per_year=yearly)
    for j, each in enumerate(fed.promotions):
        # The benchmark's moves must not hide that a strategy has had no losses. One that was tested has had them.
        if each.standing == "untested" and not each.plan.against_zero:
            await_losses(proof[:, j], aligned[j].own, np.empty(0))
    decay = e_values(live, history, below=claims, periods_per_year=yearly)
    decided, band = statuses(proof, decay, alpha, promoted), claimed_range(live, history, claims)
    to_proof = periods_to_decide(live, history, claims, decided.bar, periods_per_year=yearly)
    to_decay = periods_to_decide(live, history, 0, 1 / alpha, below=claims, periods_per_year=yearly)

    found = []
    for j, (promotion, label) in enumerate(zip(fed.promotions, decided.labels, strict=True)):
        if promotion.retired_at:
            continue
        rows = np.flatnonzero(~np.isnan(live[:, j]))
        stopped = _has_stopped(promotion, calendar.dates[rows], calendar.period, today)
        proven_at, decayed_at = (
            None if at[j] == NEVER else int(at[j]) for at in (decided.proven_at, decided.decayed_at)
        )
        proven_on, decayed_on = (None if at is None else calendar.label(at) for at in (proven_at, decayed_at))
        status = cast(Status, "stale" if stopped and label == "watching" else label)
        strategy = replace(
            _as_promoted(promotion, Standing(status, stopped)),
            periods_per_year=yearly,
            waiting=aligned[j].waiting,
            forecast=promotion.claim,
            proof=1.0,
            proof_bar=decided.bar,
            proven_on=proven_on,
            periods_to_proof=None if proven_on or decayed_on else finite(to_proof[j]),
            decay=1.0,
            decay_bar=1 / alpha,
            decayed_on=decayed_on,
            periods_to_decay=None if decayed_on else finite(to_decay[j]),
            holdings=_holdings(promotion, aligned[j]),
        )
        if len(rows):
            at = {"proven_at": proven_at, "decayed_at": decayed_at}
            sized = sizing(aligned[j].excess, fed.histories[j].excess, promotion.claim, **at, periods_per_year=yearly)
            paths = (path[rows, j] for path in (live, band.low, band.expected, band.high, proof, decay))
            strategy = replace(
                _with_track(strategy, Track(calendar.period, calendar.dates[rows], sized.size[rows], *paths), yearly),
                status="proven" if proven_on and sized.is_earning[-1] else status,
                forecast=float(sized.forecast[-1]),
                alarms=_raised(promotion, aligned[j], fed.histories[j], calendar),
            )
        found.append(_with_advice(strategy))
    return found


def unjudged(promotion: Promotion, last: Standing) -> LiveStrategy:
    """A strategy with only what its promotion says, and how it last stood."""
    return _with_advice(_as_promoted(promotion, last))


def _as_promoted(promotion: Promotion, standing: Standing) -> LiveStrategy:
    return LiveStrategy(
        study=promotion.study,
        strategy=promotion.called,
        status=standing.status,
        action="none",
        size=first_size(promotion.claim) if standing.size is None else standing.size,
        first_size=first_size(promotion.claim),
        advice="",
        data_stopped=standing.data_stopped,
        trial=promotion.strategy,
        promotion=promotion.id,
        promoted_on=str(promotion.promoted_at.date()),
        live_from=promotion.first_day,
        verdict_at_promotion=promotion.verdict,
        status_at_promotion=promotion.standing,
        claim=promotion.claim,
        benchmark=promotion.benchmarks[0][1] if len(promotion.assets) == 1 else promotion.plan.benchmark,
        measure=promotion.plan.measure,
    )


def _with_track(strategy: LiveStrategy, track: Track, periods_per_year: float) -> LiveStrategy:
    return replace(
        strategy,
        size=float(track.size[-1]),
        periods=len(track.dates),
        backdated=int(np.searchsorted(track.dates, np.datetime64(strategy.promoted_on))),
        last_date=date_label(track.dates[-1], track.period),
        total_excess=float(track.total[-1]),
        claimed_low=finite(track.low[-1]),
        claimed_high=finite(track.high[-1]),
        information_ratio=live_ratio(track.excess, periods_per_year),
        proof=float(track.proof[-1]),
        decay=float(track.decay[-1]),
        track=track,
    )


def _with_advice(strategy: LiveStrategy) -> LiveStrategy:
    action, advice = advised(strategy)
    return replace(strategy, action=action, advice=advice)


def _padded(histories: Sequence[Floats]) -> Floats:
    rows = np.full((len(histories), max(map(len, histories))), np.nan)
    for row, each in zip(rows, histories, strict=True):
        row[len(row) - len(each) :] = each
    return rows


def _raised(promotion: Promotion, live: Periods, history: Periods, calendar: Calendar) -> list[Raised]:
    own, benchmark = np.r_[history.own, live.own], np.r_[history.benchmark, live.benchmark]
    yearly, periods = calendar.periods_per_year, np.cumsum(~np.isnan(live.excess))
    found = alarms(
        live.excess, history.excess, promotion.claimed_mean, own=own, benchmark=benchmark, periods_per_year=yearly
    )
    days = [calendar.label(each.row) for each in found]
    return [
        Raised(each.kind, day, told(each, day), bool(periods[-1] - periods[each.until] < REVIEW_YEARS * yearly))
        for each, day in zip(found, days, strict=True)
    ]


def _holdings(promotion: Promotion, live: Aligned) -> list[Holding]:
    return [
        Holding(promotion.names_of(label)[-1], weight, float(weight * np.nansum(returns)))
        for label, weight, returns in zip(promotion.members, promotion.member_weights, live.held, strict=False)
    ]


def _has_stopped(promotion: Promotion, dates: Dates, period: Period, today: date) -> bool:
    # No return was due before the promotion was made, unless the night is a replay of an earlier date.
    made = promotion.promoted_at if promotion.promoted_at.date() <= today else promotion.live_from
    last = dates[-1] if len(dates) else np.datetime64(max(made, promotion.live_from))
    by_day = period in ("intraday", "daily")
    then, now = period_keys(np.array([last, today], dtype="datetime64[us]"), "daily" if by_day else period)
    return bool(now - then > (LATE_DAYS if by_day else LATE_PERIODS))
