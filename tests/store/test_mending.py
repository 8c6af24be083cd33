"""A kill between two pages of a block that DuckDB writes in place."""

import duckdb
import pytest

from nullsift import NullsiftError, Study
from nullsift.store import mending
from nullsift.store.universe import load_universe

PAGE, BLOCK = 4096, 1 << 16


@pytest.fixture
def interrupted(frame):
    """A study, its file before a checkpoint, the journal of that checkpoint, and the file after it."""
    study = Study("one")
    for prefix in "ab":
        study.add(frame(count=2, prefix=prefix), "zero")
    home = study.workspace
    with duckdb.connect(home.database) as connection:
        connection.execute("PRAGMA disable_checkpoint_on_shutdown; UPDATE sweep SET note = 'kept'")
    before, journal, blocks = (
        home.database.read_bytes(),
        home.write_ahead_log.read_bytes(),
        mending._metadata_blocks(home),
    )
    study.status()
    after = home.database.read_bytes()
    home.write_ahead_log.write_bytes(journal)
    return study, before, after, blocks


def test_a_torn_block_is_mended_and_the_write_kept(interrupted, frame):
    study, before, after, blocks = interrupted
    home, torn = study.workspace, 0
    journal = home.write_ahead_log.read_bytes()
    for place in blocks:
        if before[place + PAGE : place + BLOCK] != after[place + PAGE : place + BLOCK]:
            home.database.write_bytes(before[:place] + after[place : place + PAGE] + before[place + PAGE :])
            home.write_ahead_log.write_bytes(journal)
            with pytest.raises(duckdb.Error, match="checksum"):
                mending._metadata_blocks(home)
            assert [sweep["note"] for sweep in study.status()["sweep_list"]] == ["kept", "kept"]
            assert (frame(count=2).drop("date").to_numpy() == load_universe(home, "one").load(slice(0, 2)).T).all()
            torn += 1
    assert torn


def test_without_an_unfinished_write_damage_is_left_alone(interrupted):
    study, before, _, blocks = interrupted
    damaged = bytearray(before)
    for place in blocks:
        damaged[place + BLOCK - 1] ^= 1
    study.workspace.database.write_bytes(damaged)
    study.workspace.write_ahead_log.unlink()
    with pytest.raises(NullsiftError, match="is damaged"):
        study.status()
    assert study.workspace.database.read_bytes() == damaged
