"""`benchmarks.ageing` does this at full size, and times it."""

import shutil

import numpy as np

import nullsift
from nullsift import Study
from nullsift.store import compaction, opening
from nullsift.store.database import transaction
from nullsift.store.universe import load_universe


def add_sweeps(study, frame, count):
    for k in range(count):
        study.add(frame(300, 5, seed=k, prefix=f"k{k}_").with_columns(market=frame(seed=999)["s0"]), "market")


def test_many_small_sweeps_stay_small_and_whole(frame):
    study = Study("one")
    study.add(frame(300, 1).with_columns(market=frame(seed=999)["s0"]), "market")
    study.workspace.database.chmod(0o640)
    with transaction(study.workspace) as database:
        drawn = database.value("runs/next")
    add_sweeps(study, frame, 45)
    assert study.workspace.database.stat().st_size < 4 << 20
    assert study.workspace.database.stat().st_mode & 0o777 == 0o640
    universe = load_universe(study.workspace, "one")
    np.testing.assert_array_equal(universe.load(slice(6, 11)).T, frame(300, 5, seed=1).drop("date"))
    np.testing.assert_array_equal(universe.benchmarks[0], frame(seed=999)["s0"])
    with transaction(study.workspace) as database:
        assert (database.value("workspace/writes") < 25, database.value("runs/next")) == (True, drawn + 1)


def test_a_bloated_store_shrinks(frame, monkeypatch):
    study = Study("one")
    with monkeypatch.context() as patch:
        patch.setitem(opening.SETTINGS, "default_block_size", 1 << 18)
        patch.setattr(compaction, "FEWEST_WRITES", 1000)
        add_sweeps(study, frame, 30)
    bloated, before = study.workspace.database.stat().st_size, nullsift.status()
    opening._idle.clear()
    Study("two").add(frame(count=1), "zero")
    assert study.workspace.database.stat().st_size < bloated / 10
    assert nullsift.status()[:1] == before


def test_no_room_to_compact_fails_no_write(frame, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(shutil, "copymode", full)
    monkeypatch.setattr(compaction, "FEWEST_WRITES", 2)
    add_sweeps(study := Study("one"), frame, 3)
    assert study.status()["trials"] == 15
    assert not list(study.workspace.root.glob(".*/"))
