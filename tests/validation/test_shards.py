import numpy as np
import pytest

from nullsift.plan import Plan
from nullsift.validation import set_aside, universe
from nullsift.validation.simulation import simulated


@pytest.mark.parametrize("room", [1, 1 << 20])
def test_what_is_set_aside_comes_back_whole_from_memory_or_a_file(room, monkeypatch):
    monkeypatch.setattr(set_aside, "BYTES_IN_MEMORY", room)
    figures, aside = np.random.default_rng(0).normal(size=(5, 3, 40)), set_aside.SetAside()
    for part in np.split(figures, [7, 8], axis=2):
        aside.append(part)
    assert all(np.array_equal(aside.whole(), figures) for _ in range(2))


def test_a_sweep_changes_only_a_small_shard_or_completes_a_whole_one(monkeypatch):
    monkeypatch.setattr(universe, "CELLS_PER_SHARD", 128 * 30)
    study = simulated(np.zeros((400, 30)), Plan("zero"))
    study.workers = lambda jobs: iter(())

    def sizes(count):
        shards = study.in_shards(np.arange(count), growing=True)
        assert [row for shard in shards for row in shard] == list(range(count))
        return [len(shard) for shard in shards]

    assert [sizes(count) for count in (0, 5, 200, 210, 256)] == [
        [],
        [5],
        [128, 32, 32, 8],
        [128, 32, 32, 18],
        [128] * 2,
    ]
    assert [len(shard) for shard in study.in_shards()] == [128, 128, 128, 16]
