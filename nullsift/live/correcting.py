"""Undoing a feed, and renaming a live strategy. Both stay on record."""

from nullsift.errors import InputError
from nullsift.figures import counted
from nullsift.live import store
from nullsift.live.records import labels_by_name
from nullsift.messages import offer
from nullsift.progress import log
from nullsift.store.studies import visit
from nullsift.store.workspace import Workspace, now


def unfeed(workspace: Workspace, study: str, feed: int | None, reason: str | None) -> None:
    """A feed's returns stop counting, and those that it restated count again. By default it is the last that stands."""
    with visit(workspace, study) as (database, _):
        feeds = {each["feed"]: each for each in database.records("feeds/listed", study=study)}
        if feed is None:
            feed = max((number for number, each in feeds.items() if not each["undone_at"]), default=None)
        if feed not in feeds:
            raise InputError(
                f"Study {study!r} has no feed {feed or 'to undo'}. `nullsift status --study` lists its feeds."
            )
        database.rows("feeds/undo", feed=feed, now=now(), reason=reason)
        has_source = store.source(database, study)
    if feeds[feed]["undone_at"]:
        log.info("Feed %d was undone already.", feed)
    else:
        log.info(
            "Undid feed %d, of %s. It stays on record.", feed, counted(feeds[feed]["returns"], "return", "returns")
        )
    if has_source:
        log.warning("The next night reads the study's source again, so correct that too.")


def rename(workspace: Workspace, study: str, strategy: str, name: str) -> None:
    """Feeds find it under any name that it has had."""
    if not (name := name.strip()):
        raise InputError("Give the strategy a name that is not blank.")
    with visit(workspace, study) as (database, _):
        ever = store.promotions(database, study)
        owners = labels_by_name(ever)
        live = {label: each.names_of(label)[-1] for each in ever if not each.retired_at for label in each.labels}
        if (label := owners.get(strategy)) not in live:
            raise InputError(f"{strategy!r} is not live in study {study!r}. {offer(strategy, list(live.values()))}")
        trials = {label: label for _, label, *_ in database.rows("trials/standing", study=study)}
        if (trials | owners).get(name, label) != label:
            raise InputError(f"{name!r} names another strategy of study {study!r}. Choose another name.")
        if live[str(label)] != name:
            database.rows("promotions/rename", study=study, strategy=label, name=name, now=now())
    log.info("%r is now %r. A feed may use either name.", strategy, name)
