import hashlib
import json
import shutil
import struct
from pathlib import Path

import duckdb
import polars as pl
import pytest

import nullsift
from benchmarks.audits import markets
from nullsift import InputError, NullsiftError, Study
from tests.auditing.test_studies import audited, grid
from tests.store.version_1 import make


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    workspace = make.build(tmp_path_factory.mktemp("original") / "workspace")
    sealed = Study("Größe 2", workspace.root)
    sealed.retract(strategy="small", reason="too small")
    sealed.add(make.returns(0, 100, "good"), parameters={"good": {"window": 5}}, book=make.returns(0, 100, "market"))
    sealed.rename("Größe 3")
    Study("trend", workspace.root).rename("carry", strategy="good")
    (search := Study("search", workspace.root)).add(grid(prices := markets.closes(0, days=100)), "zero")
    audited(search, grid, prices)
    workspace.settings.write_text('cron = "0 3 * * *"\n')
    return workspace.root


@pytest.fixture(scope="module")
def _exported(original, tmp_path_factory):
    return nullsift.export(tmp_path_factory.mktemp("export"), original)


@pytest.fixture
def exported(_exported, tmp_path):
    return Path(shutil.copytree(_exported, tmp_path / "export"))


def contents(root):
    with duckdb.connect(root / "nullsift.duckdb", read_only=True) as store:
        names = [name for (name,) in store.sql("SELECT table_name FROM duckdb_tables()").fetchall()]
        tables = {name: sorted(map(repr, store.table(name).fetchall())) for name in names}
    files = {
        path.relative_to(root): path.read_bytes()
        for path in root.rglob("*")
        if path.is_file() and not path.name.endswith((".lock", ".duckdb"))
    }
    return tables, files


def check_works(root):
    study = Study("trend", root)
    reports = [Path(run["report"]) for run in study.status()["run_list"]]
    assert [report.is_relative_to(root) and report.is_file() for report in reports] == [True, True]
    study.reproduce(1)
    report = make.validate(study)
    assert json.loads(report.with_name("result.json").read_text())["ledger"]["run"] == 3
    assert (root / "reports/trend/latest/report.html").read_bytes() == report.read_bytes()
    assert f'href="{reports[0].relative_to(root).as_posix()}"' in (root / "index.html").read_text()


def sign(folder, name, **changes):
    """Make the manifest agree with an edit, as someone who meant it would."""
    manifest = json.loads((folder / "manifest.json").read_text()) | changes
    if name:
        manifest["files"][name] = hashlib.sha256((folder / name).read_bytes()).hexdigest()
    (folder / "manifest.json").write_text(json.dumps(manifest))


def edit(folder, name, change):
    change(pl.read_parquet(folder / name)).write_parquet(folder / name)
    sign(folder, name)


def test_everything_comes_back(original, cli, tmp_path, monkeypatch):
    monkeypatch.setattr("nullsift.store.exporting.PIECES", 3)
    assert cli("export", "it's here", "--workspace", original).returncode == 0
    assert cli("restore", "it's here", "--workspace", "new").returncode == 0
    tables, files = contents(tmp_path / "new")
    assert all(rows for table, rows in tables.items() if table not in ("assumed_cash", "compaction"))
    assert (tables, files) == contents(original)
    check_works(tmp_path / "new")


def test_a_copied_workspace_keeps_working(original, tmp_path):
    check_works(Path(shutil.copytree(original, tmp_path / "copy")))


def test_sealed_values_are_only_in_the_sealed_folder(exported):
    shown = {path.stem: pl.read_parquet(path) for path in exported.rglob("*.parquet")}
    lists = pl.concat([shown["piece"]["returns"], shown["reference"]["returns"]]).drop_nulls()
    values = {value for each in lists.to_list() for value in each}
    assert make.returns(69, 70, "good")["good"][0] in values
    assert shown["piece"].filter("sealed")["given"].is_null().all()
    for secret, table in ((make.SEALED_RETURN, "piece"), (make.SEALED_BENCHMARK, "reference")):
        assert secret not in values
        assert struct.pack("d", secret) in (exported / f"sealed/{table}.sealed").read_bytes()
    assert [path.parent.name for path in exported.rglob("settings.toml")] == ["sealed"]


def leave_the_folder(folder):
    (folder / "loose").write_text("text")
    sign(folder, "files/reports/../../loose")


SPOILED = {
    "sealed returns would be lost": lambda folder: shutil.rmtree(folder / "sealed"),
    "run.parquet is missing": lambda folder: (folder / "tables/run.parquet").unlink(),
    "index.html is damaged": lambda folder: (folder / "files/index.html").write_text("cut"),
    "no readable manifest": lambda folder: (folder / "manifest.json").write_text("[]"),
    "lacks the sequence": lambda folder: sign(folder, None, sequences={}),
    "not have the columns": lambda folder: edit(folder, "tables/feed.parquet", lambda t: t.rename({"id": "a; b"})),
    "can't be loaded": lambda folder: edit(folder, "tables/feed.parquet", lambda t: t.with_columns(id=pl.lit("x"))),
    "would leave its folder": leave_the_folder,
}


@pytest.mark.parametrize("message", SPOILED)
def test_a_spoiled_export_restores_nothing(exported, tmp_path, message):
    SPOILED[message](exported)
    with pytest.raises(InputError, match=message):
        nullsift.restore(exported, tmp_path / "new")
    assert list(tmp_path.iterdir()) == [exported]


def test_a_restored_study_name_cannot_leave_the_workspace(exported, tmp_path):
    for table, column in (("study", "name"), ("revision", "study")):
        edit(exported, f"tables/{table}.parquet", lambda t, c=column: t.with_columns(pl.col(c).str.replace("^", "../")))
    with pytest.raises(InputError, match="can't name a study"):
        nullsift.restore(exported, tmp_path / "new")


def test_only_the_tables_and_files_that_nullsift_knows_are_read(exported, original, tmp_path):
    for name in ("schema.sql", "tables/x; DROP TABLE run.parquet", "files/nullsift.duckdb"):
        (exported / name).write_text("DROP TABLE run;")
        sign(exported, name)
    assert contents(nullsift.restore(exported, tmp_path / "new")) == contents(original)


def test_a_newer_export_is_refused(exported, tmp_path):
    sign(exported, None, schema=99)
    with pytest.raises(NullsiftError, match=r"version 99.*Upgrade"):
        nullsift.restore(exported, tmp_path / "new")


def test_nothing_is_overwritten(exported, original, cli):
    before = contents(original)
    for arguments, message in (
        (("restore", exported, "--workspace", original), "never overwritten"),
        (("export", exported, "--workspace", original), "never overwritten"),
        (("export", original / "reports/copy", "--workspace", original), "inside the workspace"),
        (("export", "elsewhere"), "no store"),
    ):
        done = cli(*arguments)
        assert (done.returncode, message in done.stderr) == (2, True)
    assert contents(original) == before
