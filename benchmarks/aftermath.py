"""What must hold in a workspace after a fault. Each check yields a sentence for each thing that is wrong."""

import json
import sqlite3
from contextlib import closing, suppress

import duckdb
import httpx

import nullsift
from nullsift.store.cache import StudyCache

CHUNKS = "cache/*/bootstrap-chunk-*"


def stored(home, query):
    """The first row of an answer from the store, which nullsift itself must be able to open."""
    nullsift.status(home.root)
    with duckdb.connect(home.database, read_only=True) as connection:
        return connection.sql(query).fetchall()[0]


def half_written(home):
    folders = [
        folder
        for pattern in ("reports/*/[!.]*", "nightly/[!.]*", "nightly/[!.]*/snapshots/*")
        for folder in home.root.glob(pattern)
    ]
    for folder in folders:
        if len(files := _files(folder)) != 3:
            yield f"{folder} has only {sorted(files)}"
    copies = [_files(folder) for folder in (*folders, home.root / "out") if folder.name != "latest"]
    for file in [
        *home.root.glob("index.html"),
        *(file for each in (*folders, home.root / "out") for file in each.glob("[!.]*.*")),
    ]:
        if not _is_whole(file):
            yield f"{file} is cut short"
    for folder in folders:
        # A folder given with --out is overwritten, so `latest` may be the only copy left of that run.
        if folder.name == "latest" and not (home.root / "out").exists() and _files(folder) not in copies:
            yield f"{folder} is no one run's report"


def drafts(home):
    for path in home.root.rglob(".*"):
        if not path.name.endswith(".lock"):
            yield f"{path} is left over"


def still_running(home, server):
    """On a shared server, or for None in the database that the embedded server has left."""
    if server:
        wanted = {"flow_runs": {"state": {"type": {"any_": ["PENDING", "RUNNING"]}}}}
        runs = httpx.post(
            f"{server.url}/flow_runs/filter",
            json=wanted,
            auth=tuple(server.secret.split(":")),
            timeout=60,
            trust_env=False,
        ).json()
        found = [
            (run["name"], run["state_type"]) for run in runs if run["parameters"].get("workspace") == str(home.root)
        ]
    else:
        with closing(sqlite3.connect(home.prefect / "prefect.db", timeout=60)) as connection:
            query = "SELECT name, state_type FROM flow_run WHERE state_type IN ('PENDING', 'RUNNING')"
            found = connection.execute(query).fetchall()
    for name, state in found:
        yield f"the run {name!r} is still {state}"


def sound_chunks(home):
    return sum(StudyCache(home, "base").get(file) is not None for file in home.root.glob(CHUNKS))


def _files(folder):
    return {file.name: file.read_bytes() for file in folder.glob("[!.]*.*")}


def _is_whole(file):
    text = file.read_text()
    if file.suffix == ".json":
        with suppress(ValueError):
            return bool(json.loads(text))
    return (
        text.rstrip().endswith("</html>") if file.suffix == ".html" else file.suffix == ".csv" and text.endswith("\n")
    )
