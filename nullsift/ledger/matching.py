"""Which arriving series are new trials, which extend or revise a stored one, and which are there already."""

import json
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from nullsift.errors import InputError
from nullsift.panel import Floats, Sweep, coalesce, reindexed, union_of_dates
from nullsift.store import studies, trial_returns
from nullsift.store.database import Database
from nullsift.store.references import Reference
from nullsift.store.revisions import is_revision
from nullsift.store.series import differs, digests
from nullsift.store.studies import StoredStudy
from nullsift.store.trial_returns import NewReturns


@dataclass(frozen=True)
class Failure:
    """A trial that gave no returns, and so counts only in m. It is this `entry` of this `search`'s recorder."""

    name: str
    error: str
    parameters: Mapping[str, Any]
    search: str
    entry: str


class Known(NamedTuple):
    """A stored trial, with the digest of one series that it was given as."""

    trial: int
    sweep: int
    stands: bool
    parameters: str | None
    given: bytes | None


class Matcher:
    """Stores the batches of the sweep `revision`, and counts what became of their series.

    `origins` are the sweeps that began the trials which were met again.
    """

    def __init__(self, database: Database, study: StoredStudy, revision: int) -> None:
        self.database, self.study, self.revision = database, study, revision
        self.standing = {*study.standing, revision}
        self.last_id: int = database.value("trials/last")
        self.known: dict[str, list[Known]] = defaultdict(list)
        # The holdout's answer goes by label, so a retracted trial that it tested must not pass its label on.
        holdout = studies.holdout(database, study)
        self.labels = {row.strategy for row in holdout.strategies} if holdout else set()
        known = database.rows(
            "trials/known", study=study.name, revised=any(each.entry.revised for each in study.sweeps)
        )
        for trial, sweep, name, label, parameters, given in known:
            stands = sweep in self.standing and trial not in study.retractions
            self.known[name].append(Known(trial, sweep, stands, parameters, given or None))
            if stands:
                self.labels.add(label)
        self.new = self.extended = self.revised = self.repeated = self.retracted = self.failed = 0
        self.renamed: list[str] = []
        self.origins: set[int] = set()
        self.met: set[int] = set()

    def take(self, batch: Sweep, given: list[bytes | None], benchmark: Reference | None) -> None:
        panel, new, clashing = batch.returns, [], []
        for column, name in enumerate(panel.names):
            if name not in self.known:
                new.append(column)
            elif same := next((known for known in self.known[name] if known.given == given[column]), None):
                self._meet(same)
            else:
                clashing.append(column)
        if clashing:
            new = sorted(new + self._compare(batch, clashing, given, benchmark))
        if new:
            self._begin(batch, new, given)

    def take_failures(self, failures: Sequence[Failure]) -> None:
        """Each counts, unless an earlier search logged as many with the same name and parameters."""
        if not failures:
            return
        rows = [vars(each) | {"parameters": _encoded(each.parameters)} for each in failures]
        self.database.rows("trials/log_failures", pa.Table.from_pylist(rows))
        uncounted = set(self.database.value("trials/uncounted", study=self.study.name, search=failures[0].search))
        if fresh := [each for each in failures if each.entry in uncounted]:
            names = [each.name for each in fresh]
            self._enter(names, names, [_encoded(each.parameters) for each in fresh], [each.error for each in fresh])
        self.failed += len(fresh)
        self.repeated += len(failures) - len(fresh)

    def _meet(self, known: Known) -> None:
        self.origins.add(known.sweep)
        self.met.add(known.trial)
        if known.stands:
            self.repeated += 1
        else:
            self.retracted += 1

    def _compare(
        self, batch: Sweep, columns: list[int], given: list[bytes | None], benchmark: Reference | None
    ) -> list[int]:
        """Extend or revise the stored trials of these series' names, and return the columns that are new."""
        panel = batch.returns
        sweeps = [*(sweep.revision for sweep in self.study.sweeps), self.revision]
        indexes = trial_returns.indexes(self.database, self.study, sweeps)
        standing = [index for index in indexes if index.sweep in self.standing]
        dates = union_of_dates([panel.calendar.dates, *(index.dates for index in indexes)], self.study.period)
        keys, own, unsealed = self.study.keys(dates), self.study.keys(panel.calendar.dates), self.study.unsealed(dates)
        rivals = {known.trial: known.stands for column in columns for known in self.known[panel.names[column]]}
        histories: dict[int, Floats] = {}
        for among, stands in ((standing, True), (indexes, False)):
            ids = sorted(trial for trial, own_stands in rivals.items() if own_stands == stands)
            histories.update(zip(ids, trial_returns.gather(self.database, among, np.array(ids), keys), strict=True))

        @cache
        def firsts() -> dict[int, Floats]:
            """The returns as first stored, but for bars that were the latest then."""
            ids, ends = sorted(rivals), np.maximum.accumulate([index.keys[-1] for index in standing])
            rows = trial_returns.gather(self.database, standing[::-1], np.array(ids), keys)
            return dict(zip(ids, np.where(np.isin(keys, ends), np.nan, rows), strict=True))

        market = benchmark.on(dates)[0] if benchmark and not benchmark.names else None

        def revises(known: Known, name: str, row: Floats) -> bool:
            """Two series of one sweep are two trials, and so are two with other parameters."""
            fewer, more = sorted([json.loads(known.parameters or "{}"), batch.parameters.get(name, {})], key=len)
            alike = fewer.items() <= more.items()
            if not (known.stands and alike and known.trial not in self.met and known.sweep != self.revision):
                return False
            return is_revision(histories[known.trial], row, firsts()[known.trial], market)

        new, longer, trials, whole, gains = [], [], [], [], []
        for column, row in zip(columns, reindexed(panel.values.T[columns], own, keys), strict=True):
            name = panel.names[column]
            match = self._match(name, row, histories) or self._closest(name, row, histories, revises)
            if match is None:
                new.append(column)
                continue
            changed = differs(history := histories[match.trial], row)
            gain = np.where(np.isnan(history) | changed, row, np.nan)
            if not match.stands or np.isnan(gain).all():
                self._meet(match)
                continue
            self.origins.add(match.sweep)
            self.met.add(match.trial)
            self.revised += bool(changed.any())
            self.extended += not changed.any()
            longer.append(column)
            trials.append(match.trial)
            gains.append(gain)
            whole += digests(coalesce(gain, history)[None, :unsealed], keys[:unsealed])
        if longer:
            added = np.array(gains)
            used = ~np.isnan(added).all(axis=0)
            turnover = None if batch.turnover is None else reindexed(batch.turnover.T[longer], own, keys[used])
            digested, closed = [given[j] for j in longer], [panel.names[j] in batch.closed for j in longer]
            arrived = NewReturns(trials, digested, whole, dates[used], added[:, used], turnover, closed)
            trial_returns.save(self.database, self.study, self.revision, arrived)
        return new

    def _match(self, name: str, row: Floats, histories: Mapping[int, Floats]) -> Known | None:
        """The stored trial of this name that agrees with the row wherever both have returns."""
        seen, scores = ~np.isnan(row), {}
        for known in {known.trial: known for known in self.known[name]}.values():
            history, stands = histories[known.trial], known.stands
            shared = int(np.count_nonzero(seen & ~np.isnan(history)))
            # Without a shared period, nothing says that a retracted trial's fault is in this series.
            if (shared or stands) and not differs(history, row).any():
                scores[known] = (shared, stands)
        if not scores:
            return None
        best = max(scores.values())
        leaders = [known for known, score in scores.items() if score == best]
        if len(leaders) > 1 and best[1] and best[0] < seen.sum():
            raise InputError(
                f"Study {self.study.name!r} has {len(leaders)} trials named {name!r} that these returns could "
                "continue. Include enough of the earlier periods to tell which."
            )
        return leaders[0]

    def _closest(
        self, name: str, row: Floats, histories: Mapping[int, Floats], revises: Callable[[Known, str, Floats], bool]
    ) -> Known | None:
        """The stored trial of this name that the row revises least."""
        versions = {known.trial: known for known in self.known[name]}.values()
        revised = [known for known in versions if revises(known, name, row)]
        return min(revised, key=lambda known: np.nansum((histories[known.trial] - row) ** 2), default=None)

    def _begin(self, batch: Sweep, columns: list[int], given: list[bytes | None]) -> None:
        panel, dates = batch.returns, batch.returns.calendar.dates
        chosen = slice(None) if len(columns) == len(panel.names) else columns
        names, rows, own = [panel.names[j] for j in columns], panel.values.T[chosen], [given[j] for j in columns]
        parameters = [_encoded(batch.parameters.get(name)) for name in names]
        ids = self._enter(names, [self._label(name) for name in names], parameters, [None] * len(names))
        cut = self.study.unsealed(dates)
        unsealed = own if cut == len(dates) else digests(rows[:, :cut], self.study.keys(dates[:cut]))
        turnover = None if batch.turnover is None else batch.turnover.T[chosen]
        arrived = NewReturns(ids, own, unsealed, dates, rows, turnover, [name in batch.closed for name in names])
        trial_returns.save(self.database, self.study, self.revision, arrived)
        for name, trial, settings, digest in zip(names, ids, parameters, own, strict=True):
            self.known[name].append(Known(trial, self.revision, True, settings, digest))
        self.new += len(names)

    def _label(self, name: str) -> str:
        label = name
        if name in self.labels:
            label = next(free for k in count(2) if (free := f"{name} ({k})") not in self.labels)
            self.renamed.append(label)
        self.labels.add(label)
        return label

    def _enter(
        self, names: list[str], labels: list[str], parameters: list[str | None], failures: Sequence[str | None]
    ) -> range:
        ids = range(self.last_id + 1, self.last_id + 1 + len(names))
        table = pa.table({"id": ids, "name": names, "label": labels, "parameters": parameters, "failure": failures})
        self.database.rows("trials/add", table, sweep=self.revision)
        self.last_id = ids[-1]
        return ids


def _encoded(parameters: Mapping[str, Any] | None) -> str | None:
    return json.dumps(dict(parameters)) if parameters else None
