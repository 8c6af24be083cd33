"""Renaming a study, and putting it away. Its trials stay on record."""

from nullsift.errors import InputError
from nullsift.ledger.publishing import indexing
from nullsift.progress import log
from nullsift.store import studies
from nullsift.store.workspace import Workspace, checked_name, now


def rename(workspace: Workspace, study: str, name: str) -> None:
    checked_name(name)
    if studies.find(workspace, study) is None:
        raise workspace.lacks(study)
    with indexing(workspace), studies.visit(workspace, study) as (database, _):
        if studies.load(database, name):
            raise InputError(f"There is a study {name!r} already. Choose another name.")
        studies.check_unlike(database, name, but=study)
        moves = [
            (old, old.with_name(name)) for old in (workspace.reports / study, workspace.inbox / study) if old.exists()
        ]
        for old, new in moves:
            if new.exists() and not new.samefile(old):
                raise InputError(f"{new} is in the way. Move it, or choose another name.")
        database.rows("studies/note_renaming", study=study, now=now())
        database.rows("runs/move_reports", study=study, old=f"reports/{study}/", new=f"reports/{name}/")
        for table, column in database.rows("studies/tables"):
            database.connection.execute(f"UPDATE {table} SET {column} = ? WHERE {column} = ?", [name, study])
        for old, new in moves:
            old.rename(new)
    log.info("Study %r is now %r.", study, name)


def archive(workspace: Workspace, study: str, *, undo: bool) -> None:
    if studies.find(workspace, study) is None:
        raise workspace.lacks(study)
    with indexing(workspace), studies.visit(workspace, study) as (database, _):
        live = [each for each in database.records("promotions/all", study=study) if not each["retired_at"]]
        if live and not undo:
            raise InputError(f"{live[0]['strategy']!r} of study {study!r} is live. Retire its live strategies first.")
        database.rows("studies/set_archived", study=study, at=None if undo else now())
    log.info("Study %r is %s.", study, "back in use" if undo else "archived. Its trials stay on record")
