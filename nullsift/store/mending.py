"""Mending the one block that a kill can tear.

DuckDB adds metadata to a block that is in use by writing the whole block again in place. A kill can stop that write
between two pages. What was in use is the same in the old pages and the new, so only the block's checksum is wrong.
"""

import re

import duckdb

from nullsift.progress import log
from nullsift.sql import statement
from nullsift.store import opening
from nullsift.store.workspace import Workspace

MISMATCH = re.compile(r"computed checksum (\d+) does not match stored checksum (\d+) in block at location (\d+)")


def mend(workspace: Workspace) -> None:
    """Only after a write that did not finish, and only a block of metadata. Any other damage is left as it is."""
    if not workspace.write_ahead_log.exists():
        return
    try:
        _metadata_blocks(workspace)
    except duckdb.Error as error:
        if (found := MISMATCH.search(str(error))) is None:
            raise
        computed, stored, place = map(int, found.groups())
        _set_checksum(workspace, place, computed)
        try:
            if place not in _metadata_blocks(workspace):
                raise
        except BaseException:
            _set_checksum(workspace, place, stored)
            raise
        log.warning("A write to %s was cut short, and is mended. Nothing was lost.", workspace.database)


def _metadata_blocks(workspace: Workspace) -> list[int]:
    """Where they are in the file. Each table's are read, which checks them."""
    with opening.attached(workspace.database, read_only=True) as connection:
        for (table,) in connection.execute(statement("workspace/tables")).fetchall():
            connection.execute(statement("workspace/read_metadata"), {"table": table}).fetchall()
        return [place for (place,) in connection.execute(statement("workspace/metadata_blocks")).fetchall()]


def _set_checksum(workspace: Workspace, place: int, checksum: int) -> None:
    with workspace.database.open("rb+") as file:
        file.seek(place)
        file.write(checksum.to_bytes(8, "little"))
