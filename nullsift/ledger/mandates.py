"""What a study is told beside its plan: the mandate, the book, and parameters for trials that it has already."""

import json
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import pyarrow as pa

from nullsift.errors import InputError
from nullsift.inputs.attributes import Attributes
from nullsift.mandate import BY_SWEEP
from nullsift.parameters import Parameters, check_known, spelt
from nullsift.store import references, studies
from nullsift.store.attributes import StoredTrial, standing_trials
from nullsift.store.database import Database
from nullsift.store.references import Reference
from nullsift.store.studies import StoredStudy


@dataclass(frozen=True)
class MandateChange:
    """The `settings` that a user named, and any values of the `book`."""

    settings: Mapping[str, Any] = field(default_factory=dict)
    parameters: Attributes | None = None
    book: Reference | None = None


def with_attributes(trials: Collection[StoredTrial], given: Attributes | None) -> Parameters:
    """Each trial's parameters by its label, as they would be with those given."""
    found = given.of([trial.label for trial in trials]) if given else {}
    return {trial.label: {**trial.parameters, **found.get(trial.label, {})} for trial in trials}


def settle(database: Database, before: StoredStudy, change: MandateChange, met: Collection[int] | None = None) -> None:
    """Store what has changed. Parameters are for the trials that a sweep `met` again, or else for all, by label."""
    if change == MandateChange():
        return
    study = studies.load(database, before.name)
    assert study is not None
    mandate = replace(study.mandate, **change.settings)
    trials = standing_trials(database, study) if change.parameters or change.settings.get("group_by") else []
    keys = {trial.label if met is None else trial.name: trial for trial in trials if met is None or trial.id in met}
    given = change.parameters.of(keys) if change.parameters else {}
    merged = {keys[key].id: {**keys[key].parameters, **settings} for key, settings in given.items()}
    changed = [trial for trial in trials if merged.get(trial.id, trial.parameters) != trial.parameters]
    _check_assets(before, changed, merged)
    if change.parameters:
        change.parameters.check_used()
    if change.settings.get("group_by") not in (None, "", BY_SWEEP):
        check_known(
            "--group-by", str(mandate.group_by), {each.label: merged.get(each.id, each.parameters) for each in trials}
        )

    known = references.book(database, study) if mandate.book == study.mandate.book else None
    # Under the same label it may be the same book for longer, or another.
    book = change.book and change.book.then(known if known and known.is_revised_by(change.book) else None)
    is_new = book is not None and (known is None or book.observations != known.observations or known.changes(book) > 0)
    if changed or is_new or mandate != study.mandate:
        revision = studies.revise(database, study.name, "mandate")
        database.rows("mandates/add", revision=revision, settings=json.dumps(asdict(mandate)))
        if changed:
            rows = {
                "trial": [each.id for each in changed],
                "parameters": [json.dumps(merged[each.id]) for each in changed],
            }
            database.rows("mandates/annotate", pa.table(rows), revision=revision)
        if book and is_new:
            references.save(database, revision, "book", str(mandate.book), book)


def _check_assets(
    study: StoredStudy, changed: Collection[StoredTrial], merged: Mapping[int, Mapping[str, Any]]
) -> None:
    """Choosing another benchmark for a trial would change the verdict with no amendment to show for it."""
    for by in {each.plan.benchmark_by for each in study.plans if each.plan.benchmark_by}:
        for trial in changed:
            if by in trial.parameters and spelt(trial.parameters[by]) != spelt(merged[trial.id][by]):
                raise InputError(
                    f"{trial.label!r} is tested against {spelt(trial.parameters[by])!r}, and --parameters can't change "
                    f"its {by!r}. Give the new one under another heading, and amend --benchmark-by to that."
                )
