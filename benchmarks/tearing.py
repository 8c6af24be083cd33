"""Kills aimed at the instant in which DuckDB writes its file: `python -m benchmarks.tearing`. Exits 1 on any loss."""

import logging
import multiprocessing
import random
import sys
import tempfile
import time

from nullsift.store.database import transaction
from nullsift.store.workspace import Workspace, now

KILLS = 1000


def write(workspace, pipe):
    while True:
        with transaction(workspace) as database:
            number = database.value("feeds/add", study="one", now=now())
        pipe.send(number)


def main(folder):
    workspace, context, last = Workspace.at(folder), multiprocessing.get_context("fork"), 0
    logging.basicConfig(filename=workspace.root / "log")
    for _ in range(KILLS):
        ours, theirs = context.Pipe()
        (writer := context.Process(target=write, args=(workspace, theirs))).start()
        theirs.close()
        if (number := ours.recv()) <= last:
            sys.exit(f"Write {last} was lost.")
        last, written = number, workspace.database.stat().st_mtime_ns
        while workspace.database.stat().st_mtime_ns == written:
            pass
        moment = time.perf_counter() + random.uniform(0, 0.0015)
        while time.perf_counter() < moment:
            pass
        writer.kill()
        writer.join()
    print(f"{KILLS} kills, {(workspace.root / 'log').read_text().count('mended')} torn blocks mended, nothing lost")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
