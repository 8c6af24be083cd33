import os
import subprocess
import sys

import pytest

from nullsift.drafts import write_files

DIES_WHILE_WRITING = """
import os, pathlib, sys
from nullsift.drafts import write_files
synced = []
os.fsync = lambda _: synced.append(1) or len(synced) < 2 or os._exit(9)
write_files(pathlib.Path(sys.argv[1]), {"a": "new", "b": "new"})
"""


@pytest.mark.parametrize("earlier", [{}, {"a": "old", "b": "old"}])
def test_a_dead_writer_shows_nothing_and_its_draft_goes_with_the_next(tmp_path, earlier):
    folder = tmp_path / "report"
    if earlier:
        write_files(folder, earlier)
    assert subprocess.run([sys.executable, "-c", DIES_WHILE_WRITING, folder], timeout=120).returncode == 9
    assert folder.exists() == bool(earlier)
    assert {file.name: file.read_text() for file in folder.glob("[!.]*")} == earlier
    [dead] = tmp_path.rglob(".*")
    (living := dead.with_name(f".nullsift-draft-{os.getppid()}-0")).mkdir()

    write_files(folder, {"a": "next", "b": "next"})
    assert list(tmp_path.rglob(".*")) == [living]
    assert (folder / "a").read_text() == (folder / "b").read_text() == "next"
