"""What has changed since the last night, in words, and which of it is worth an alert."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from nullsift.figures import counted, figure
from nullsift.live.records import STATUSES, Change, LiveStrategy, Night, Problem, Promotion, Status

KINDS = (*STATUSES, "stopped", "resumed", "restated", "retired", "promoted")
# More alike changes than this in one study make one alert, as when a shared source stops.
ALERTS_APART = 10


@dataclass(frozen=True)
class Seen:
    """How far a night had read: the last feed, the number of promotions, and those that were retired."""

    feed: int = 0
    promotions: int = 0
    retired: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Past:
    """The last night. `statuses` has each promotion's, and whether its data had stopped."""

    night: int = 0
    seen: Seen = field(default_factory=Seen)
    changes: list[Change] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    statuses: dict[int, tuple[Status, bool]] = field(default_factory=dict)
    last_date: datetime = datetime.min

    def status(self, promotion: int) -> tuple[Status, bool]:
        return self.statuses.get(promotion, ("watching", False))


@dataclass(frozen=True)
class Restatement:
    """The `count` restated returns of one series, with the earliest of them as it was and as it is."""

    study: str
    role: str
    name: str
    count: int
    date: str
    was: float
    now: float

    def __str__(self) -> str:
        digits = 2 if figure(self.was, "return") != figure(self.now, "return") else 5
        return (
            f"{counted(self.count, 'return', 'returns')} of the {self.role} {'was' if self.count == 1 else 'were'} "
            f"restated{':' if self.count == 1 else '. The first:'} {self.date} went from "
            + f"{self.was:.{digits}%} to {self.now:.{digits}%}.".replace("-", "−")
        )


@dataclass(frozen=True)
class Alert:
    key: str
    event: str
    subject: str
    body: str


def status_changes(live: Sequence[LiveStrategy], past: Past, today: str) -> list[Change]:
    """At most one for each strategy."""
    changes = []
    for each in live:
        was, had_stopped = past.status(each.promotion)
        if each.status != was:
            kind, text = str(each.status), f"Went from {was} to {each.status}. {_why(each, was)}"
            if each.data_stopped and each.status != "stale":
                text += f" {_silence(each)}"
        elif each.data_stopped != had_stopped:
            kind = "stopped" if each.data_stopped else "resumed"
            text = f"Still {was}. {_silence(each) if each.data_stopped else 'Its returns are arriving again.'}"
        else:
            continue
        changes.append(Change(today, each.study, each.strategy, kind, text))
    return changes


def other_changes(
    promotions: Sequence[Promotion], restatements: Sequence[Restatement], past: Past, today: str
) -> list[Change]:
    changes = [Change(today, each.study, each.name, "restated", str(each)) for each in restatements]
    known = set(past.seen.retired)
    for each in promotions:
        if each.retired_at and each.id not in known:
            text = f"Retired: {each.reason}" if each.reason else "Retired."
            changes.append(Change(today, each.study, each.strategy, "retired", text))
        elif each.id > past.seen.promotions:
            text = f"Promoted with a claimed information ratio of {figure(each.claim, 'ratio')}. {each.backing}"
            changes.append(Change(today, each.study, each.strategy, "promoted", text))
    return changes


def alerts(night: Night, changed: Sequence[Change], past: Past) -> list[Alert]:
    """One for each change of status, and one for each study that was sound last night and is not now."""
    alike = defaultdict(list)
    for change in changed:
        alike[change.study, change.kind].append(change)
    told = []
    for (study, kind), changes in alike.items():
        event, state = (f"strategy.{kind}", kind) if kind in STATUSES else (f"data.{kind}", f"data {kind}")
        if len(changes) <= ALERTS_APART:
            told += [(event, f"{each.strategy} in {study}: {state}", each.text) for each in changes]
        else:
            names = ", ".join(each.strategy for each in changes[:ALERTS_APART])
            told.append((event, f"{len(changes):,} strategies in {study}: {state}", f"{names} and more."))
    known = {problem.study for problem in past.problems}
    for study in dict.fromkeys(problem.study for problem in night.problems if problem.study not in known):
        text = " ".join(problem.text for problem in night.problems if problem.study == study)
        told.append(("study.broken", f"Study {study} has a problem", text))
    return [
        Alert(f"{night.report}#{k}", f"nullsift.{event}", subject, f"{text}\nReport: {night.report}")
        for k, (event, subject, text) in enumerate(told, 1)
    ]


def _why(each: LiveStrategy, was: Status) -> str:
    if each.status == "decayed":
        ratio = (
            "" if each.information_ratio is None else f" Its live ratio is {figure(each.information_ratio, 'ratio')}."
        )
        return (
            f"By {each.decayed_on} its returns had shown an edge below the claimed information ratio of "
            f"{figure(each.claim, 'ratio')}.{ratio}"
        )
    if was == "decayed":
        return "The returns that showed its decay have been corrected."
    if each.status == "proven":
        return f"By {each.proven_on} its returns had shown an edge above zero, allowing for all that were promoted."
    if was == "proven":
        return "Its proof no longer holds: more strategies were promoted, or returns were corrected."
    return _silence(each) if each.data_stopped else "Its returns are arriving again."


def _silence(each: LiveStrategy) -> str:
    return f"No return has come since {each.last_date}." if each.last_date else "No live return has come."
