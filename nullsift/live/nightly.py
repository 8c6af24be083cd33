"""The steps of one night. A study that fails at any of them becomes a problem in the report, and the rest go on."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, datetime, time, timedelta

from filelock import FileLock

from nullsift.errors import InputError, NullsiftError, is_interrupt
from nullsift.ledger import publishing
from nullsift.live import nights, sources, store
from nullsift.live.changes import KINDS, alerts, other_changes, status_changes
from nullsift.live.judging import LiveReturns, judge, snapshot_universe, unjudged
from nullsift.live.records import STATUSES, LiveStrategy, Night, Problem, Retired, SnapshotResult
from nullsift.live.report import night_files, snapshot_files
from nullsift.progress import log
from nullsift.report.files import REPORT, write
from nullsift.store.workspace import Workspace, now
from nullsift.validation.run import run


def checked_day(as_of: object) -> date | None:
    try:
        day = None if as_of is None else datetime.fromisoformat(str(as_of)).date()
    except ValueError:
        day = date.max
    if day == date.max:
        raise InputError(f"--as-of is {as_of!r}. Give a day such as 2024-01-31.")
    return day


class Watch:
    """One night's work. It is a plain class because Prefect walks through the fields of a dataclass."""

    def __init__(self, workspace: Workspace, as_of: date | None) -> None:
        self.workspace, self.today = workspace, as_of or now().date()
        self._before = datetime.combine(as_of + timedelta(days=1), time()) if as_of else None
        self._state = nights.state(workspace)
        self._folder = publishing.new_night_folder(workspace)
        self._fed: LiveReturns | None = None
        self._judged: dict[int, LiveStrategy] = {}
        self._snapshots: list[SnapshotResult] = []
        self._files: dict[str, str] = {}
        self._problems: list[Problem] = []

    @property
    def studies(self) -> list[str]:
        """Those with a live strategy."""
        return sorted({each.study for each in self._state.promotions if not each.retired_at})

    def pull(self) -> None:
        for study in self.studies:
            with self._apart(study, "Its source could not be read, so only returns fed earlier are judged"):
                sources.pull(self.workspace, study)
        self._state = nights.state(self.workspace)

    def judge(self, study: str) -> None:
        promotions, self._fed = self._state.promotions, None
        with self._apart(study, "It could not be judged, so its strategies keep their last statuses"):
            fed = store.live_returns(self.workspace, [each for each in promotions if each.study == study], self._before)
            self._judged |= {each.promotion: each for each in judge(fed, len(promotions), self.today)}
            self._fed = fed

    def snapshot(self, study: str) -> None:
        """Put the study that was just judged through the tiers of a validation."""
        with self._apart(study, "Its snapshot failed, which affects no status"):
            if self._fed and (universe := snapshot_universe(self._fed, len(self._state.promotions))):
                found, folder = run(universe), f"snapshots/{study}"
                self._files |= {f"{folder}/{name}": text for name, text in snapshot_files(found).items()}
                sizes = (found.periods, len(found.strategies), found.counts.confirmed)
                self._snapshots.append(
                    SnapshotResult(study, found.verdict, *sizes, str(self._folder / folder / REPORT))
                )

    def report(self) -> Night:
        """Write the report, and only then record the night: a run that is killed first has used up no news."""
        state, past, today = self._state, self._state.past, str(self.today)
        strategies = [
            self._judged.get(each.id) or unjudged(each, *past.status(each.id))
            for each in state.promotions
            if not each.retired_at
        ]
        strategies.sort(
            key=lambda each: (STATUSES.index(each.status), not each.data_stopped, each.study, each.strategy)
        )
        retired = [
            Retired(each.study, each.strategy, str(each.retired_at.date()), past.status(each.id)[0], each.reason)
            for each in state.promotions
            if each.retired_at
        ]
        promoted, page = len(state.promotions), self._folder / REPORT
        night = Night(None, today, promoted, [], self._problems, strategies, retired, self._snapshots, page)
        # Hiding returns that were already judged must not take a status back.
        if self._before and self._before <= past.last_date:
            self._write(night)
            return night

        changed = status_changes(strategies, past, today)
        changes = changed + other_changes(state.promotions, state.restatements, past, today)
        changes.sort(key=lambda change: KINDS.index(change.kind))
        # Until a new return is judged, the last night's news is still the news.
        latest = max((datetime.fromisoformat(each.last_date) for each in strategies if each.last_date), default=None)
        if state.seen == past.seen and (latest is None or latest <= past.last_date):
            changes += past.changes
        night = replace(night, night=past.night + 1, changes=changes)
        files = self._write(night)
        nights.record(self.workspace, night, state.seen, alerts(night, changed, past))
        publishing.publish_night(self.workspace, page, files)
        return night

    def _write(self, night: Night) -> dict[str, str]:
        files = night_files(night, publishing.index(self.workspace))
        write(self._folder, self._files | files)
        return files

    @contextmanager
    def _apart(self, study: str, consequence: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if is_interrupt(error):
                raise
            expected = isinstance(error, NullsiftError | OSError)
            self._problems.append(Problem(study, f"{consequence}: {error if expected else repr(error)}"))
            if not expected:
                log.exception("Study %r failed.", study)


@contextmanager
def watch(workspace: Workspace, as_of: object = None) -> Iterator[Watch]:
    """Nights take turns, so that each starts from the one before. A killed process drops the lock."""
    day = checked_day(as_of)
    workspace.root.mkdir(parents=True, exist_ok=True)
    with FileLock(workspace.root / "nightly.lock"):
        yield Watch(workspace, day)
