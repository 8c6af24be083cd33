"""Which trial a user means by a name. Where it has several versions, none is guessed."""

from collections import defaultdict
from collections.abc import Iterable

from nullsift.errors import InputError
from nullsift.messages import offer
from nullsift.store.database import Database

FIRST = " (1)"
VERSIONS_LISTED = 5


def chosen(database: Database, study: str, asked: Iterable[str]) -> dict[str, int]:
    """Each standing trial's label and id. The version labelled with the bare name is asked for as `name (1)`."""
    versions, trials = defaultdict[str, dict[str, int]](dict), {}
    for trial, label, name, sweep in database.rows("trials/standing", study=study):
        versions[name][label], trials[label] = sweep, trial
    found = {}
    for name in asked:
        label = name if name in trials else name.removesuffix(FIRST)
        if len(own := versions.get(name, {})) > 1 or (own and label not in trials):
            listed = [f"{each + FIRST * (each == name)!r} of sweep {sweep}" for each, sweep in own.items()]
            raise InputError(
                f"Study {study!r} has had several trials named {name!r}, with other returns. "
                f"Say which: {' or '.join(listed[-VERSIONS_LISTED:])}."
            )
        if label not in trials:
            raise InputError(f"Study {study!r} tests no strategy {name!r}. {offer(name, list(trials))}")
        found[label] = trials[label]
    return found
