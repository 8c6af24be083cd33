"""How dump.sql was made: `python tests/store/version_1/make.py FILE`. All its returns are seeded noise.

The dump stands for users' first workspaces. Once version 1 is released it is never made again.
"""

import contextlib
import sys
import tempfile
from pathlib import Path

import duckdb
import numpy as np
import polars as pl

from nullsift import Study
from nullsift.decision.pipeline import validate as tested
from nullsift.ledger import history, publishing
from nullsift.live import nightly, sources
from nullsift.live.nights import Tonight, checked_day
from nullsift.store.universe import load_universe, under_original_plan
from nullsift.validation import pipeline

DAYS = np.busday_offset("2020-01-01", np.arange(140))
# No other value is near these, so a test can look for them.
SEALED_RETURN, SEALED_BENCHMARK = 0.0123456, 0.0065432


def returns(first, last, *names):
    """The same name and day always have the same return. `good` has a large edge."""
    columns = {}
    for name in names:
        values = np.random.default_rng(list(name.encode())).normal(0.01 * (name == "good"), 0.01, len(DAYS)).round(4)
        values[75] = SEALED_BENCHMARK if name == "market" else SEALED_RETURN
        columns[name] = values[first:last]
    return pl.DataFrame({"date": DAYS[first:last], **columns})


def validate(study):
    universe = load_universe(study.workspace, study.name)
    original = (amended := under_original_plan(universe)) and pipeline.run_tiers(amended).verdict
    return publishing.publish_run(universe, history.with_ledger(tested(universe), universe, original), None)


def night(workspace, day):
    pulled = {name: sources.pull(workspace, name) for name in sources.studies(workspace)}
    tonight = Tonight(workspace, checked_day(day))
    return nightly.report(tonight, pulled, {name: nightly.Judged(name, tonight) for name in tonight.studies}, {})


def build(folder):
    """A workspace with every kind of record."""
    study = Study("trend", folder)
    plan = {"replications": 200, "holdout_from": str(DAYS[70])}
    first = returns(0, 60, "good", "poor", "market")
    study.add(first, "market", trials=5, note="first grid", parameters={"good": {"window": 20}}, **plan)
    study.add(returns(0, 100, "good", "poor", "market"), note="longer")
    study.add(returns(0, 100, "wrong", "market"))
    with study.recorder() as log:
        log.fail("crashed", "out of memory")
    validate(study)
    study.retract(3, "wrong file")
    study.amend("a stricter screen", fdr=0.05)
    study.holdout("good")
    validate(study)

    study.promote("good", "poor", claim=1.0)
    live = returns(100, 130, "good", "poor", "market")
    study.feed(live)
    night(study.workspace, DAYS[130])
    study.feed(live.head(1).with_columns(good=0.0042))
    study.retire("poor", reason="no edge")
    night(study.workspace, "2020-09-01")
    with contextlib.chdir(Path(folder).parent):
        returns(130, 132, "good", "market").write_csv("live.csv")
        study.set_source("live.csv")

    sealed = Study("Größe 2", folder)
    sealed.add(returns(0, 100, "good", "small"), "zero", **plan)
    return study.workspace


def dump(workspace):
    """The schema is dumped too, so that the test does not depend on today's migrations."""
    with duckdb.connect(workspace.database, read_only=True) as store:
        lines = [
            text.strip()
            for listing in ("duckdb_sequences()", "duckdb_tables()", "duckdb_views() WHERE NOT internal")
            for (text,) in store.sql(f"SELECT sql FROM {listing}").fetchall()
        ]
        for (table,) in store.sql("SELECT table_name FROM duckdb_tables() ORDER BY ALL").fetchall():
            for row in store.sql(f'SELECT COLUMNS(*)::VARCHAR FROM "{table}"').fetchall():
                cells = ("NULL" if cell is None else "'" + cell.replace("'", "''") + "'" for cell in row)
                lines.append(f'INSERT INTO "{table}" VALUES ({", ".join(cells)});')
    # A view can only be created after those that it reads.
    order = ("plans", "sweeps", "trials", "runs", "verdicts")
    views = [line for line in lines if line.startswith("CREATE VIEW")]
    views.sort(key=lambda line: order.index(name) if (name := line.split()[2].strip('"')) in order else len(order))
    text = "\n".join([*(line for line in lines if line not in views), *views]) + "\n"
    return text.replace(str(workspace.root.parent), ".")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        Path(sys.argv[1]).write_text(dump(build(Path(scratch) / "workspace")), encoding="utf-8")
