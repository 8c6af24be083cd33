"""The parameters of a study's trials: those that they came with, and any that were given later."""

import json
from typing import NamedTuple

import pyarrow as pa

from nullsift.parameters import Settings
from nullsift.store.database import Database
from nullsift.store.studies import StoredStudy


class StoredTrial(NamedTuple):
    id: int
    label: str
    name: str
    parameters: Settings


def standing_table(database: Database, study: StoredStudy) -> pa.Table:
    """Each trial's id, label, name and sweep, and its parameters as JSON."""
    trials = {"sweeps": study.standing, "but": list(study.retractions), "revision": study.revision}
    return database.table("trials/of_sweeps", **trials)


def standing_trials(database: Database, study: StoredStudy) -> list[StoredTrial]:
    table = standing_table(database, study)
    rows = zip(*(table[column].to_pylist() for column in StoredTrial._fields), strict=True)
    return [StoredTrial(trial, label, name, json.loads(text) if text else {}) for trial, label, name, text in rows]
