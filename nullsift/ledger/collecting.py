"""Storing the trials that recorders have logged. All that reads a study's count does this first."""

import shutil
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from nullsift.errors import InputError
from nullsift.inputs.attributes import Attributes
from nullsift.inputs.calendars import merge
from nullsift.inputs.files import relative_to
from nullsift.inputs.limits import BATCH_CELLS
from nullsift.ledger import adding, journal
from nullsift.ledger.given import Sources, beside, check_trial
from nullsift.ledger.journal import Entry, Search
from nullsift.ledger.matching import Failure
from nullsift.ledger.plans import PlanChange
from nullsift.options import ReadOptions
from nullsift.panel import Frequency, Notes, Panel, Sweep
from nullsift.progress import log
from nullsift.store import studies
from nullsift.store.workspace import Workspace


def collect(workspace: Workspace, study: str | None = None, own: str | None = None) -> None:
    """Store a study's recorded trials, or every study's, or those of one's `own` search.

    A refusal of one's own is raised, and the trials wait. Any other's are then counted as failed, for they were tried.
    """
    if not workspace.has_recorded_trials:
        return
    with FileLock(workspace.recorded / ".lock"):
        for folder, search in journal.take(workspace, study, own):
            for files, entries in _sweeps(folder):
                with relative_to(search.folder):
                    try:
                        _store(workspace, search, entries)
                    except InputError as error:
                        if own:
                            raise
                        _store_what_fits(workspace, search, entries, error)
                for file in files:
                    file.unlink()
            shutil.rmtree(folder, ignore_errors=True)


def _sweeps(folder: Path) -> Iterator[tuple[list[Path], list[Entry]]]:
    """In the order of recording, as many at a time as fit in memory."""
    files, entries, cells = [], [], 0
    for file in sorted(folder.glob("*.trial")):
        if entry := journal.read(file):
            files.append(file)
            entries.append(entry)
            cells += len(entry.returns.calendar) if entry.returns else 0
        if cells >= BATCH_CELLS // 2:
            yield files, entries
            files, entries, cells = [], [], 0
    if entries:
        yield files, entries


def _store(workspace: Workspace, search: Search, entries: Sequence[Entry]) -> None:
    study = studies.find(workspace, search.study)

    def batches(sources: Sources, reading: ReadOptions) -> Iterator[Sweep]:
        """A name that was logged twice goes into two batches, which the store then compares."""
        seen, groups = Counter[str](), defaultdict[tuple[int, int], list[tuple[Entry, Panel]]](list)
        frequency: Frequency | None = study.frequency if study else None
        for entry in entries:
            if returns := entry.returns:
                seen[entry.name] += 1
                frequency = frequency or returns.calendar.frequency
                length = len(returns.calendar) if returns.calendar.period == "undated" else 0
                groups[seen[entry.name], length].append((entry, returns))
        for group in groups.values():
            rate = frequency and frequency[1]
            whole = merge([returns for _, returns in group], [entry.name for entry, _ in group], rate)
            traded = [replace(own, values=e.turnover[:, None]) for e, own in group if e.turnover is not None]
            turnover = merge(traded, [each.names[0] for each in traded], rate) if traded else None
            parameters = Attributes({entry.name: entry.parameters for entry, _ in group})
            closed = {entry.name for entry, _ in group if entry.closed}
            yield replace(
                beside(whole, {**sources, "parameters": parameters}, reading, turnover), notes=Notes(), closed=closed
            )

    failures = [Failure(each.name, each.error, each.parameters, search.id, each.id) for each in entries if each.error]
    adding.add(workspace, search.study, batches, search.given, failures=failures)


def _store_what_fits(workspace: Workspace, search: Search, entries: Sequence[Entry], refusal: InputError) -> None:
    log.warning("Recorded trials of study %r that can't be stored are counted as failed: %s", search.study, refusal)

    def failed(entry: Entry, error: InputError) -> Entry:
        return replace(entry, returns=None, error=entry.error or f"its returns could not be stored: {error}")

    def checked(entry: Entry) -> Entry:
        try:
            if entry.returns:
                check_trial(entry.returns, entry.parameters, search.given, studies.find(workspace, search.study))
        except InputError as error:
            return failed(entry, error)
        return entry

    try:
        _store(workspace, search, list(map(checked, entries)))
    except InputError as error:
        if studies.find(workspace, search.study):
            search = replace(search, given=replace(search.given, change=PlanChange({}), sources={}, reading={}))
        _store(workspace, search, [failed(entry, error) for entry in entries])
