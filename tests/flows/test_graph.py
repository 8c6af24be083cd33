"""What a run shows in Prefect, and what it leaves in the store."""

import time
from itertools import pairwise

import duckdb
import pytest
from prefect.client.orchestration import get_client
from prefect.client.schemas.filters import FlowRunFilter

import nullsift
from nullsift import Study
from nullsift.live import promoting
from nullsift.store import runs
from nullsift.store.database import transaction

pytestmark = pytest.mark.usefixtures("on_prefect")


def last_run(workspace, last_step):
    """The workspace's latest flow run and its tasks, whose states reach the server a little after it ends."""
    with get_client(sync_client=True) as client:
        everyone = client.read_flow_runs(sort="START_TIME_DESC")
        run = next(each for each in everyone if each.parameters.get("workspace") == str(workspace.root))
        for _ in range(240):
            tasks = client.read_task_runs(flow_run_filter=FlowRunFilter(id={"any_": [run.id]}))
            ended = [each.name for each in tasks if each.state and each.state.is_final()]
            if len(ended) == len(tasks) and any(last_step in name for name in ended):
                return run, tasks
            time.sleep(0.25)
    raise AssertionError("The tasks never arrived.")


def test_the_graph_reads_like_the_method_under_both_plans(frame):
    study = Study("one")
    study.add(frame(edges=[0.003]), "zero", replications=200)
    study.validate(amend="finer", replications=400)
    _, tasks = last_run(study.workspace, "show the verdict")
    steps = {each.id: each.name.rpartition("-")[0] for each in tasks}

    def edges(tags):
        own = [each for each in tasks if each.tags == tags]
        return {(steps[up.id], steps[each.id]) for each in own for ups in each.task_inputs.values() for up in ups}

    tiers = {
        ("build the excess series", "test each strategy"),
        ("test each strategy", "split the bootstrap into chunks"),
        ("split the bootstrap into chunks", "bootstrap chunk"),
        ("bootstrap chunk", "merge the chunks"),
        ("test each strategy", "screen with BH"),
        *(("merge the chunks", step) for step in ("confirm with Holm", "test the champion with SPA")),
        ("merge the chunks", "deflate its Sharpe ratio"),
        *((step, "reach the verdict") for step in ("screen with BH", "confirm with Holm", "deflate its Sharpe ratio")),
        ("test the champion with SPA", "reach the verdict"),
    }
    assert "summarise a shard" in steps.values()
    assert edges(["original plan"]) >= tiers
    assert edges([]) >= tiers | {("pull returns", "build the excess series"), ("read the ledger", "write the report")}
    decision = ["reach the verdict", "summarise each strategy", "forecast each ratio", "weigh the survivors"]
    assert edges([]) >= {*pairwise(decision), ("weigh the survivors", "walk the portfolio forward")}


def test_a_study_that_fails_at_night_is_retried_and_shows_as_failed(frame, tmp_path):
    for name in ("broken", "sound"):
        Study(name).add(frame(count=2), "zero", replications=200)
        Study(name).promote("s0", claim=1)
        frame(30, 1, start="2021-03-01").write_csv(tmp_path / f"{name}.csv")
        Study(name).set_source(tmp_path / f"{name}.csv")
    (tmp_path / "broken.csv").unlink()
    night = nullsift.nightly(as_of="2021-04-10")
    assert [problem.study for problem in night.problems] == ["broken"]
    assert [each.periods for each in night.live] == [30, 30]
    run, tasks = last_run(Study("sound").workspace, "show the statuses")
    assert run.state.is_failed()
    assert [(each.name, each.run_count) for each in tasks if each.state.is_failed()] == [
        ("pull the live returns of broken", 3)
    ]
    alerts = [file.read_text() for file in Study("sound").workspace.alerts.glob("*.*[eg]")]
    assert ["study.broken" in text for text in alerts] == [True]


def test_each_run_keeps_its_table_for_sql_and_for_promote(frame, monkeypatch):
    study = Study("one")
    study.add(frame(edges=[0.003]).with_columns(**{"=idle": 0.0}), "zero", replications=200)
    first = study.validate()
    study.add(frame(count=3, seed=1, prefix="t"))
    second = study.validate()
    with duckdb.connect(study.workspace.database, read_only=True) as store:
        for result, latest in ((first, False), (second, True)):
            query = "SELECT * EXCLUDE (study, run, rank, latest, parameters) FROM strategy_results WHERE latest = ?"
            assert store.sql(f"{query} ORDER BY rank", params=[latest]).pl().equals(result.strategies)
    with transaction(study.workspace) as database:
        stored = runs.load_findings(database, runs.find(database, "one", 2))
    assert nullsift.Result.of(stored) == second

    second.report.with_name("strategies.csv").unlink()
    monkeypatch.delattr(promoting, "validate")
    (promotion,) = study.promote("s0")
    assert (promotion.run, promotion.claim) == (2, second.strategies["forecast"][0])
