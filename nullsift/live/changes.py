"""What has changed since the last night, in words, and which of it is worth an alert."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from nullsift.figures import counted, figure
from nullsift.live.advice import silence
from nullsift.live.records import STATUSES, Change, LiveStrategy, Night, Problem, Promotion, Standing, Status

KINDS = ("alarm", *STATUSES, "resized", "stopped", "resumed", "restated", "undone", "retired", "promoted")
ALARMS_TOLD = 3
# More alike changes than this in one study make one alert, as when a shared source stops.
ALERTS_APART = 10
# A feed's number, its study, and why it was undone.
Undone = tuple[int, str, str | None]


@dataclass(frozen=True)
class Seen:
    """How far a night had read: the last feed, the number of promotions, those retired, and the feeds undone."""

    feed: int = 0
    promotions: int = 0
    retired: list[int] = field(default_factory=list)
    undone: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Past:
    """The last night. `standings` has each promotion's."""

    night: int = 0
    seen: Seen = field(default_factory=Seen)
    changes: list[Change] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    standings: dict[int, Standing] = field(default_factory=dict)
    last_date: datetime = datetime.min

    def standing(self, promotion: int) -> Standing:
        return self.standings.get(promotion, Standing())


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
    return [
        Change(today, each.study, each.strategy, kind, text)
        for each in live
        if each.proof is not None
        for kind, text in _news(each, past.standing(each.promotion)).items()
    ]


def _news(each: LiveStrategy, was: Standing) -> dict[str, str]:
    """By its kind. A new size is told with what caused it, and so is an alarm that comes with decay."""
    news: dict[str, str] = {}

    def tell(kind: str, text: str) -> None:
        news[kind] = f"{news[kind]} {text}" if kind in news else text

    if each.status != was.status:
        tell(each.status, f"Went from {was.status} to {each.status}. {_why(each, was.status)}")
        if each.data_stopped and each.status != "stale":
            tell(each.status, silence(each))
    elif each.data_stopped != was.data_stopped:
        text = silence(each) if each.data_stopped else "Its returns are arriving again."
        tell("stopped" if each.data_stopped else "resumed", f"Still {was.status}. {text}")
    if fresh := [alarm.text for alarm in each.alarms if (alarm.kind, alarm.on) not in was.alarms]:
        earlier = f" It had {len(fresh) - ALARMS_TOLD:,} more alarms before." * (len(fresh) > ALARMS_TOLD)
        tell("decayed" if "decayed" in news else "alarm", " ".join(fresh[-ALARMS_TOLD:]) + earlier)
    size = each.first_size if was.size is None else was.size
    if each.size != size or (each.is_real_but_short and not was.decayed):
        reading = "Real, but below its claim. " * each.is_real_but_short
        moves = f"goes from {size:.2f} to" if each.size != size else "stays at"
        tell(next(reversed(news), "resized"), f"{reading}Its size {moves} {each.size:.2f}.")
    return news


def other_changes(
    promotions: Sequence[Promotion],
    restatements: Sequence[Restatement],
    undone: Sequence[Undone],
    past: Past,
    today: str,
) -> list[Change]:
    changes = [Change(today, each.study, each.name, "restated", str(each)) for each in restatements]
    changes += [
        Change(today, study, f"Feed {feed}", "undone", f"Undone: {reason}" if reason else "Undone.")
        for feed, study, reason in undone
        if feed not in past.seen.undone
    ]
    known = set(past.seen.retired)
    for each in promotions:
        if each.retired_at and each.id not in known:
            text = f"Retired: {each.reason}" if each.reason else "Retired."
            changes.append(Change(today, each.study, each.called, "retired", text))
        elif each.id > past.seen.promotions:
            text = f"Promoted with a claimed information ratio of {figure(each.claim, 'ratio')}. {each.backing}"
            changes.append(Change(today, each.study, each.called, "promoted", text))
    return changes


def alerts(night: Night, changed: Sequence[Change], past: Past) -> list[Alert]:
    """One for each piece of a strategy's news, and one for each study that was sound last night and is not now.

    A sound strategy's size moves now and then, so that is worth an alert only once it has decayed.
    """
    alike, short = defaultdict(list), {(each.study, each.strategy) for each in night.live if each.decayed_on}
    for change in changed:
        if change.kind != "resized" or (change.study, change.strategy) in short:
            alike[change.study, change.kind].append(change)
    told = []
    for (study, kind), changes in alike.items():
        event, state = (
            (f"data.{kind}", f"data {kind}") if kind in ("stopped", "resumed") else (f"strategy.{kind}", kind)
        )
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
        return (
            f"By {each.decayed_on} its returns had shown an edge below the claimed information ratio of "
            f"{figure(each.claim, 'ratio')}. Expect {figure(each.forecast, 'ratio')} of it now."
        )
    if was == "decayed" and not each.decayed_on:
        return "Its decay no longer shows: returns were corrected, or the method has changed."
    if each.status == "proven":
        return f"By {each.proven_on} its returns had shown an edge above zero, allowing for all that were promoted."
    if was == "proven":
        return (
            "Its proof no longer holds: more strategies were promoted, returns were corrected, or the method changed."
        )
    return silence(each) if each.data_stopped else "Its returns are arriving again."
