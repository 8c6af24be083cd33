"""Taking a sweep or a single trial out of the tests. It stays in m."""

from nullsift.errors import InputError
from nullsift.ledger import versions
from nullsift.ledger.plans import checked_reason
from nullsift.progress import log
from nullsift.store import studies
from nullsift.store.workspace import Workspace


def retract_sweep(workspace: Workspace, study: str, sweep: int, reason: str | None) -> None:
    """The periods that it added to other trials go too, and so do its revisions of them."""
    reason = checked_reason(reason, "A retraction")
    with studies.visit(workspace, study) as (database, found):
        if not 1 <= sweep <= len(found.sweeps):
            raise InputError(f"Study {study!r} has no sweep {sweep}. `nullsift status --study` lists its sweeps.")
        if (chosen := found.sweeps[sweep - 1]).entry.retracted is None:
            revision = studies.revise(database, study, "retraction")
            database.rows("sweeps/retract", revision=revision, sweep=chosen.revision, reason=reason)
    log.info("Sweep %d of study %r is retracted. Its trials still count.", sweep, study)


def retract_trial(workspace: Workspace, study: str, strategy: str, reason: str | None) -> None:
    reason = checked_reason(reason, "A retraction")
    with studies.visit(workspace, study) as (database, _):
        [trial] = versions.chosen(database, study, [strategy]).values()
        revision = studies.revise(database, study, "retraction")
        database.rows("trials/retract", revision=revision, trial=trial, reason=reason)
    log.info("%r of study %r is retracted. It still counts.", strategy, study)
