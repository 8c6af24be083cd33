import os
import re
import weakref
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from nullsift import InputError, Study
from nullsift.inputs.reading import read
from nullsift.ledger.adding import add
from nullsift.ledger.given import Given
from nullsift.store.database import Database, transaction
from nullsift.store.series import to_lists
from nullsift.store.universe import load_universe


def test_sweeps_on_different_calendars_come_back_by_date(frame):
    early, late = frame(100, 2), frame(100, 3, seed=1, prefix="late", start="2020-03-02")
    study = Study("one")
    study.add(early, "zero")
    study.add(late)
    universe = load_universe(study.workspace, "one")
    expected = early.join(late, on="date", how="full", coalesce=True).sort("date").drop("date")
    assert list(universe.names) == expected.columns
    np.testing.assert_array_equal(universe.excess(slice(0, 5)).T, expected.to_numpy())


def test_a_failed_write_leaves_nothing(frame, monkeypatch):
    study = Study("one")
    study.add(frame(count=2), "zero")
    rows = Database.rows

    def fail_after_the_trials(self, name, *arguments, **parameters):
        answer = rows(self, name, *arguments, **parameters)
        if name == "trials/add":
            raise KeyboardInterrupt
        return answer

    monkeypatch.setattr(Database, "rows", fail_after_the_trials)
    with pytest.raises(KeyboardInterrupt):
        study.add(frame(seed=1, prefix="more"), trials=50)
    assert load_universe(study.workspace, "one").trials == 2


def test_batches_are_one_sweep_and_a_bad_one_stores_nothing(frame):
    study, parts = Study("one"), [frame(count=2, seed=k, prefix=f"p{k}_") for k in range(3)]

    def reader(given, reading):
        for part in parts:
            batch = read(part, given["benchmark"], reading)
            yield replace(batch, turnover=np.abs(batch.returns.values))

    asked = Given.of("zero", {})
    parts.append(frame(3))
    with pytest.raises(InputError, match="too few periods"):
        add(study.workspace, "one", reader, asked)
    assert list(study.workspace.root.iterdir()) == []
    parts.pop()
    added = add(study.workspace, "one", reader, asked, trials=10)
    assert (added.sweep, added.new, added.unkept) == (1, 6, 4)
    universe, expected = load_universe(study.workspace, "one"), np.hstack([part.drop("date") for part in parts])
    np.testing.assert_array_equal(universe.load(slice(1, 5)).T, expected[:, 1:5])
    np.testing.assert_array_equal(universe.turnover([3])[0], np.abs(expected[:, 3]))


def test_an_amended_benchmark_must_reach_the_earlier_trials(frame):
    study = Study("one")
    study.add(frame(count=2), "zero")
    with pytest.raises(InputError, match="only this sweep's dates"):
        study.add(frame(100, 2, seed=1, prefix="b"), "b0", amend="a fairer rival")
    assert study.status()["amendments"] == 0


def test_status_loads_no_numerical_code_and_prints_notes_as_text(frame, command):
    Study("one").add(frame(count=2), "zero", note="\x1b[2Jgrid")
    done = command("status", "--study", "one", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert "not validated" in done.stdout
    assert "\\x1b[2Jgrid" in done.stdout
    assert not re.search(r"\| +(numba|prefect|scipy|polars)$", done.stderr, re.MULTILINE)


@pytest.mark.parametrize(
    "name", ["..", "../out", "/out", "a/b", "a\\b", "c:out", ".hidden", "dot.", "NUL", "con.1", ""]
)
def test_a_study_name_is_one_ordinary_folder(name):
    with pytest.raises(InputError, match="can't name a study"):
        Study(name)


def test_a_transaction_does_not_keep_the_batches_that_it_has_written(frame):
    study = Study("one")
    study.add(frame(count=1), "zero")
    values = np.zeros(1000)
    held = weakref.ref(values)
    with transaction(study.workspace) as database:
        lists = {"dates": to_lists(np.zeros((1, 1000), "datetime64[us]")), "returns": to_lists(values[None])}
        database.rows("returns/add_index", pa.table(lists), sweep=0, unsealed=0)
        del values, lists
        assert held() is None
