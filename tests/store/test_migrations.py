import json
import shutil
from pathlib import Path

import duckdb
import pytest

import nullsift
from nullsift import NullsiftError, Study, sql
from nullsift.store import database
from nullsift.store.universe import load_universe
from nullsift.store.workspace import Workspace
from tests.store.version_1 import make

GOOD = "ALTER TABLE study ADD COLUMN owner VARCHAR DEFAULT 'nobody'; CREATE TABLE extra AS SELECT 1 AS one"
HALF = "CREATE TABLE half AS SELECT 1 AS one; DELETE FROM piece; SELECT error('stopped half way')"


def rows(file, statement):
    with duckdb.connect(file, read_only=True) as connection:
        return connection.execute(statement).fetchall()


@pytest.fixture
def home():
    """The version-1 workspace, built without any of today's code."""
    workspace = Workspace.at()
    workspace.root.mkdir()
    with duckdb.connect(workspace.database) as connection:
        connection.begin()
        connection.execute(Path(make.__file__).with_name("dump.sql").read_text(encoding="utf-8"))
        connection.commit()
    return workspace


@pytest.fixture
def later_release(monkeypatch):
    """Add migrations with these texts. Returns the schema version before them."""

    def add(*texts):
        extra = {f"migrations/{900 + k}_trial": text for k, text in enumerate(texts)}
        nullsift.status()
        for module in ("database", "restoring"):
            monkeypatch.setattr(f"nullsift.store.{module}.migrations", lambda: [*sql.migrations(), *extra])
        monkeypatch.setattr(database, "statement", lambda name: extra.get(name) or sql.statement(name))
        return len(sql.migrations())

    return add


def test_migrations_are_numbered_without_gaps():
    assert [int(Path(name).name[:3]) for name in sql.migrations()] == list(range(1, len(sql.migrations()) + 1))


def test_a_version_1_workspace_has_everything(home, cli):
    sealed, trend = json.loads(cli("status", "--json").stdout)["studies"]
    assert (sealed["study"], sealed["holdout_opened_at"], sealed["needs_validation"]) == ("Größe 2", None, True)
    assert (trend["strategies"], trend["trials"], trend["amendments"], trend["plan"]["fdr"]) == (2, 7, 1, 0.05)
    live = {each["strategy"]: (each["periods"], each["retired_because"]) for each in trend["live"]}
    assert live == {"good": (30, None), "poor": (30, "no edge")}

    study = Study("trend")
    found = study.status()
    sweeps = [(s["new"], s["extended"], s["unkept"], s["failed"], s["retracted"]) for s in found["sweep_list"]]
    assert sweeps == [(2, 0, 3, 0, None), (0, 2, 0, 0, None), (1, 0, 0, 0, "wrong file"), (0, 0, 0, 1, None)]
    assert [(run["run"], run["champion"]) for run in found["run_list"]] == [(1, "good"), (2, "good")]
    assert Path(found["report"]).is_relative_to(home.reports)
    assert [(row.strategy, row.periods) for row in study.holdout("good").strategies] == [("good", 30)]
    assert Study("Größe 2").holdout("small").strategies[0].mean_excess == pytest.approx(
        make.returns(70, 100, "small")["small"].mean()
    )

    stored = rows(home.database, "SELECT return FROM returns WHERE strategy = 'poor' ORDER BY date")
    assert [value for (value,) in stored] == make.returns(0, 70, "poor")["poor"].to_list()
    assert rows(home.database, "SELECT name, return FROM restatements") == [("good", 0.0042)]
    assert rows(home.database, "SELECT night FROM nights ORDER BY night") == [(1,), (2,)]
    assert load_universe(home, "trend").parameters == {"good": {"window": 20}}


def test_work_goes_on_in_a_version_1_workspace(home, tmp_path, monkeypatch):
    study = Study("trend")
    assert study.add(make.returns(0, 100, "good", "poor", "market")).sweep is None
    result = json.loads(make.validate(study).with_name("result.json").read_text())
    assert (result["ledger"]["run"], result["ledger"]["previous_run"]) == (3, 2)
    monkeypatch.chdir(tmp_path)
    make.returns(130, 135, "good", "market").write_csv("live.csv")
    night = make.night(home, "2020-09-02")
    assert (night.night, night.problems, night.live[0].periods) == (3, [], 35)


def test_a_run_of_the_earlier_method_is_not_reproduced(home, cli):
    done = cli("reproduce", 2, "--study", "trend")
    assert done.returncode == 1
    assert "the method has changed" in done.stderr


@pytest.mark.parametrize("measure", ["excess", "alpha"])
def test_version_1_plans_that_need_cash_get_zero_and_their_reports_say_so(home, measure, tmp_path, monkeypatch):
    with duckdb.connect(home.database) as connection:
        for table, column in (("plan", "settings"), ("promotion", "plan")):
            connection.execute(f"UPDATE {table} SET {column} = replace({column}, 'excess', '{measure}')")
    page = make.validate(Study("trend"))
    result = json.loads(page.with_name("result.json").read_text())
    assert result["plan"]["cash"] == ("zero" if measure == "alpha" else None)
    assert ("tested as --cash zero" in page.read_text()) == (measure == "alpha")
    assert "The method has changed" in result["ledger"]["changes"][0]
    monkeypatch.chdir(tmp_path)
    make.returns(130, 135, "good", "market").write_csv("live.csv")
    assert make.night(home, "2020-09-02").problems == []


def test_a_migration_is_preceded_by_a_backup(home, later_release, tmp_path):
    before = nullsift.status()
    version = later_release(GOOD)
    assert nullsift.status() == before
    assert rows(home.database, "SELECT DISTINCT version, owner FROM schema_version, study") == [(version + 1, "nobody")]
    backup = home.root / "backups" / f"schema-{version}.duckdb"
    assert rows(backup, "SELECT version, (SELECT count(*) FROM piece) FROM schema_version") == [(version, 7)]


def test_a_migration_that_fails_half_way_changes_nothing(home, later_release, cli):
    version = later_release(GOOD, HALF)
    before = home.database.read_bytes()
    done = cli("status")
    assert done.returncode == 1
    assert f"stays at schema version {version}, since migrations/901_trial failed" in done.stderr
    assert home.database.read_bytes() == before == (home.root / "backups" / f"schema-{version}.duckdb").read_bytes()


def test_without_a_backup_there_is_no_migration(home, later_release, cli):
    version = later_release(GOOD)
    shutil.rmtree(home.root / "backups", ignore_errors=True)
    (home.root / "backups").touch()
    assert cli("status").returncode == 1
    assert rows(home.database, "FROM schema_version") == [(version,)]


def test_an_older_export_is_migrated_as_it_is_restored(home, later_release, tmp_path):
    exported = nullsift.export(tmp_path / "export")
    later_release(GOOD)
    restored = Workspace(nullsift.restore(exported, tmp_path / "new"))
    assert rows(restored.database, "SELECT owner FROM study") == [("nobody",)] * 2


def test_a_newer_store_is_refused_untouched(home, tmp_path):
    with duckdb.connect(home.database) as connection:
        connection.execute("UPDATE schema_version SET version = 99")
    before = home.database.read_bytes()
    for attempt in (nullsift.status, lambda: nullsift.export(tmp_path / "export")):
        with pytest.raises(NullsiftError, match=r"version 99.*Upgrade"):
            attempt()
    assert home.database.read_bytes() == before


def test_the_file_has_the_format_of_the_oldest_duckdb_accepted(frame):
    study = Study("one")
    study.add(frame(count=2), "zero")
    tags = rows(study.workspace.database, "SELECT tags FROM duckdb_databases() WHERE database_name = 'nullsift'")
    assert tags == [({"storage_version": "v2.0.0+"},)]
