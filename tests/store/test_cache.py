import os
import pickle

import numpy as np
from xxhash import xxh3_128_digest

import nullsift
from nullsift.store import cache, trial_returns
from nullsift.store.cache import StudyCache
from nullsift.store.universe import load_universe
from nullsift.store.workspace import Workspace


def test_a_file_in_the_cache_runs_no_code(tmp_path):
    class Planted:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    kept = StudyCache(Workspace.at(tmp_path), "one")
    kept.put(file := kept.file("findings", 1), np.arange(3))
    np.testing.assert_array_equal(kept.get(file), [0, 1, 2])
    file.write_bytes((planted := pickle.dumps(Planted())) + xxh3_128_digest(planted))
    assert kept.get(file) is None
    assert not (tmp_path / "ran").exists()


def test_the_oldest_files_give_way(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "BYTES_KEPT", 25_000)
    studies = [StudyCache(Workspace.at(tmp_path), name) for name in "abcd"]
    for days, kept, size in zip((1, 2, 3, 31), studies, (10_000, 10_000, 10_000, 1), strict=True):
        kept.put(file := kept.file("findings", 1), bytes(size))
        os.utime(file, (then := file.stat().st_mtime - days * 86_400, then))
    studies[0].trim()
    assert [each.folder.exists() for each in studies] == [True, True, False, False]


def test_scattered_trials_are_looked_up_as_a_scan_finds_them(frame, monkeypatch):
    study, returns = nullsift.Study("one"), frame(300, 60)
    study.add(returns[:200, :41], "zero")
    study.add(
        returns[:250], turnover=returns[:250].with_columns(abs(returns[:250, 1:][name]) for name in returns.columns[1:])
    )
    study.add(returns[:, :21])
    expected, rows = returns.drop("date").to_numpy().T.copy(), np.array([3, 25, 58])
    expected[20:, 250:] = np.nan
    for cost in (0, 10**6):
        monkeypatch.setattr(trial_returns, "ROWS_SCANNED_PER_LOOKUP", cost)
        universe = load_universe(study.workspace, "one")
        np.testing.assert_array_equal(universe.load(rows), expected[rows])
        np.testing.assert_array_equal(universe.turnover(rows)[2], np.abs(expected[58]))
