"""The steps of one night. A study that fails at any of them becomes a problem in the report, and the rest go on."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime

from filelock import FileLock

from nullsift.decision.pipeline import validate
from nullsift.drafts import write_files
from nullsift.errors import NullsiftError
from nullsift.ledger import publishing
from nullsift.live import nights, store
from nullsift.live.book import book
from nullsift.live.changes import KINDS, alerts, other_changes, status_changes
from nullsift.live.judging import judge, unjudged
from nullsift.live.nights import Tonight
from nullsift.live.records import ACTIONS, STATUSES, Night, Problem, Retired, SnapshotResult
from nullsift.live.report import night_files, snapshot_files
from nullsift.live.snapshots import snapshot_universe
from nullsift.progress import log
from nullsift.report.files import LATEST, REPORT, SNAPSHOTS
from nullsift.store.workspace import Workspace

# A study's snapshot, and its files by their paths in the night's folder.
Snapshot = tuple[SnapshotResult, dict[str, str]]


def turn(workspace: Workspace) -> FileLock:
    """Nights take turns, so that each starts from the one before. A killed process drops the lock."""
    workspace.root.mkdir(parents=True, exist_ok=True)
    return FileLock(workspace.root / "nightly.lock")


class Judged:
    """One study's live `returns`, and what they say of its `strategies`."""

    def __init__(self, study: str, tonight: Tonight) -> None:
        own = [each for each in tonight.promotions if each.study == study]
        self.study, self.returns = study, store.live_returns(tonight.workspace, own, tonight.before)
        self.strategies = judge(self.returns, len(tonight.promotions), tonight.today)


def snapshot(judged: Judged, tonight: Tonight) -> Snapshot | None:
    """A study's live returns put through the tiers of a validation. None until there are enough."""
    if (universe := snapshot_universe(judged.returns, len(tonight.promotions))) is None:
        return None
    found, folder = validate(universe), f"{SNAPSHOTS}/{judged.study}"
    sizes = (found.periods, len(found.strategies), found.counts.confirmed)
    result = SnapshotResult(judged.study, found.verdict, *sizes, str(tonight.folder / folder / REPORT))
    return result, {f"{folder}/{name}": text for name, text in snapshot_files(found).items()}


def report(
    tonight: Tonight,
    pulled: Mapping[str, object],
    judged: Mapping[str, Judged | Exception],
    snapshots: Mapping[str, Snapshot | Exception | None],
) -> Night:
    """Write the report, and only then record the night: a run that is killed first has used up no news.

    Each step's outcome is given by study, and is the error where it failed.
    """
    problems = [
        *_problems(pulled, "Its source could not be read, so only returns fed earlier are judged"),
        *_problems(judged, "It could not be judged, so its strategies keep their last statuses"),
        *_problems(snapshots, "Its snapshot failed, which affects no status"),
    ]
    taken = [each for each in snapshots.values() if isinstance(each, tuple)]
    found = {each.promotion: each for one in judged.values() if isinstance(one, Judged) for each in one.strategies}
    promotions, past, today, page = tonight.promotions, tonight.past, str(tonight.today), tonight.folder / REPORT
    live = [found.get(each.id) or unjudged(each, past.standing(each.id)) for each in promotions if not each.retired_at]
    live.sort(key=lambda each: (ACTIONS.index(each.action), STATUSES.index(each.status), each.study, each.strategy))
    retired = [
        Retired(each.study, each.called, str(each.retired_at.date()), past.standing(each.id).status, each.reason)
        for each in promotions
        if each.retired_at
    ]
    results = [result for result, _ in taken]
    night = Night(None, today, len(promotions), [], problems, live, book(live), retired, results, page)
    changed = status_changes(live, past, today)
    # Hiding returns that were already judged must not take a status back.
    if not tonight.before or tonight.before > past.last_date:
        changes = changed + other_changes(promotions, tonight.restatements, tonight.undone, past, today)
        changes.sort(key=lambda change: KINDS.index(change.kind))
        # Until a new return is judged, the last night's news is still the news.
        latest = max((datetime.fromisoformat(each.last_date) for each in live if each.last_date), default=None)
        if tonight.seen == past.seen and (latest is None or latest <= past.last_date):
            changes += past.changes
        night = replace(night, night=past.night + 1, changes=changes)
    reports = {study: tonight.workspace.reports / study / LATEST / REPORT for study in tonight.studies}
    files = night_files(
        night, tonight.workspace.index, {study: file for study, file in reports.items() if file.exists()}
    )
    write_files(tonight.folder, {name: text for _, own in taken for name, text in own.items()} | files)
    if night.night is not None:
        nights.record(tonight.workspace, night, tonight.seen, alerts(night, changed, past))
        publishing.publish_night(tonight.workspace, page, files)
    return night


def _problems(outcomes: Mapping[str, object], consequence: str) -> list[Problem]:
    problems = []
    for study, error in outcomes.items():
        if isinstance(error, Exception):
            if not (expected := isinstance(error, NullsiftError | OSError)):
                log.error("Study %r failed.", study, exc_info=error)
            problems.append(Problem(study, f"{consequence}: {error if expected else repr(error)}"))
    return problems
