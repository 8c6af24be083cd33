"""What trials are compared with: the stored benchmark, and any factors and interest on cash."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from nullsift.errors import InputError
from nullsift.panel import (
    Dates,
    Floats,
    Mask,
    Period,
    Sweep,
    coalesce,
    date_label,
    period_keys,
    reindexed,
    union_of_dates,
)
from nullsift.plan import Role, source_of
from nullsift.store.database import Database
from nullsift.store.revisions import is_revision
from nullsift.store.series import differs, to_lists
from nullsift.store.studies import StoredStudy


@dataclass(frozen=True)
class Reference:
    """A row for each series. `reading` holds the options that it was read with, for later sweeps to reuse.

    Where each strategy has its own benchmark, the series have `names`, and are matched by them.
    """

    period: Period
    dates: Dates
    rows: Floats
    reading: dict[str, Any]
    names: Sequence[str] = ()

    @classmethod
    def of(cls, sweep: Sweep, role: str, reading: dict[str, Any]) -> "Reference | None":
        calendar = sweep.returns.calendar
        values = getattr(sweep, role)
        names = sweep.assets if role == "benchmark" else ()
        return None if values is None else cls(calendar.period, calendar.dates, np.atleast_2d(values.T), reading, names)

    def options(self, role: str) -> dict[str, Any]:
        """Those of `reading` that are this role's own."""
        return {option: value for option, value in self.reading.items() if option.startswith(role)}

    def on(self, dates: Dates, names: Sequence[str] = ()) -> Floats:
        """All its rows, or one for each of some names."""
        rows = reindexed(self.rows, period_keys(self.dates, self.period), period_keys(dates, self.period))
        if not names or names == self.names:
            return rows
        own = dict(zip(self.names, rows, strict=False))
        return np.array([own.get(name, np.full(len(dates), np.nan)) for name in names])

    def then(self, later: "Reference | None") -> "Reference":
        """Both together. Where both have a value, this one's stands."""
        if later is None:
            return self
        dates = union_of_dates([self.dates, later.dates], self.period)
        names = sorted({*self.names, *later.names})
        return Reference(
            self.period, dates, coalesce(self.on(dates, names), later.on(dates, names)), self.reading, names
        )

    def revised(self, later: "Reference") -> "Reference":
        """Both together. Where they really differ, the later value stands."""
        whole = self.then(later)
        given = later.on(whole.dates, whole.names)
        return replace(whole, rows=np.where(whole._apart(given), given, whole.rows))

    def _apart(self, rows: Floats) -> Mask:
        return np.array([differs(*pair) for pair in zip(self.rows, rows, strict=True)])

    def changes(self, given: "Reference") -> int:
        return int(self._apart(given.on(self.dates, self.names)).sum())

    def is_revised_by(self, given: "Reference") -> bool:
        pairs = zip(self.rows, given.on(self.dates, self.names), strict=False)
        return self.is_like(given) and all(is_revision(*pair) for pair in pairs if differs(*pair).any())

    def is_like(self, given: "Reference") -> bool:
        return bool(self.names) == bool(given.names) and (bool(self.names) or len(given.rows) == len(self.rows))

    @property
    def observations(self) -> int:
        return int(np.count_nonzero(~np.isnan(self.rows)))

    def overlaps(self, other: "Reference") -> bool:
        """Or brings new assets alone, which have nothing to agree with."""
        if self.names and set(self.names).isdisjoint(other.names):
            return True
        return not np.isnan(self.rows + other.on(self.dates, self.names)).all()

    def disagreement(self, given: "Reference") -> str | None:
        """Where `given` first departs from this one, in words. No value is quoted, since it may be sealed."""
        if not self.is_like(given):
            return f"in the number of series, {len(given.rows)} against {len(self.rows)}"
        apart = self._apart(given.on(self.dates, self.names)).any(axis=0)
        return f"on {date_label(self.dates[apart.argmax()], self.period)}" if apart.any() else None


def stored(database: Database, study: StoredStudy, role: Role, label: str | None) -> Reference | None:
    """All that the standing sweeps and the amendments gave under a label."""
    return _merged(database, study, role, label, [*study.standing, *(plan.revision for plan in study.plans)])


def book(database: Database, study: StoredStudy) -> Reference | None:
    """The values that were last given for the mandate's book."""
    if study.mandate.book is None:
        return None
    last = database.value("references/last_book", study=study.name, revision=study.revision)
    return _merged(database, study, "book", study.mandate.book, [last or 0])


def _merged(
    database: Database, study: StoredStudy, role: str, label: str | None, revisions: list[int]
) -> Reference | None:
    copies = database.rows("references/copies", revisions=revisions, role=role, label=label)
    table = database.table("references/values", rows=[row for *_, row in copies])
    values = dict(zip(table["row"].to_pylist(), zip(table["dates"], table["returns"], strict=True), strict=True))
    whole = None
    for reading, names, row in copies:
        days, returns = values[row]
        dates = np.asarray(days.values)
        part = Reference(
            study.period, dates, np.asarray(returns.values).reshape(len(dates), -1).T, json.loads(reading), names
        )
        whole = whole.revised(part) if whole else part
    return whole


def save(
    database: Database, revision: int, role: str, label: str, reference: Reference, *, complete: bool = False
) -> None:
    lists = {"dates": to_lists(reference.dates[None]), "returns": to_lists(reference.rows.T.reshape(1, -1))}
    digest = hashlib.sha256(reference.dates.tobytes() + reference.rows.tobytes()).digest()
    row = {
        "role": role,
        "label": label,
        "reading": json.dumps(reference.reading),
        "digest": digest,
        "names": list(reference.names) or None,
    }
    database.rows("references/add", pa.table(lists), revision=revision, complete=complete, **row)


def check_agrees(study: StoredStudy, role: Role, label: str, known: Reference | None, given: Reference) -> None:
    """Under the plan's label it may be a revision. Under another, as for a moved file, it must agree and overlap."""
    fixed = getattr(study.plan, role)
    way_out = f'Give the same series, or change the plan with --{role} and --amend "reason".'
    own = label in (fixed, source_of(fixed))
    if known and (place := known.disagreement(given)) and not (own and known.is_revised_by(given)):
        raise InputError(
            f"--{role} {label!r} disagrees {place} with the values that study {study.name!r} "
            f"stored for {fixed!r}. {way_out}"
        )
    if not own and not (known and known.overlaps(given)):
        raise InputError(f"Study {study.name!r} fixed --{role} at {fixed!r}. {way_out}")
