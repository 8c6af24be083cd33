from pathlib import Path

import pytest

import nullsift
from nullsift import InputError, Study


def test_a_renamed_study_keeps_its_trials_runs_reports_and_live_returns(cli, frame, on_prefect):
    study = Study("typo")
    study.add(frame(320, 4, edges=[0.004])[:300], "zero", trials=50, replications=200)
    result = study.validate()
    study.promote("s0")
    frame(320, 4)[300:].write_csv("live.csv")
    study.set_source("live.csv")
    before = study.status()
    assert cli("rename", "momentum", "--study", "typo").returncode == 0

    [after] = nullsift.status()
    assert (after["study"], after["former_names"], after["trials"]) == ("momentum", ["typo"], 50)
    assert (after["run"], after["needs_validation"]) == (before["run"], False)
    assert Path(after["report"]).is_file()
    assert "reports/momentum/latest/report.html" in study.workspace.index.read_text()
    assert Study("momentum").reproduce(after["run"]).strategies.equals(result.strategies)
    frame(320, 4)[300:].vstack(frame(330, 4)[320:]).write_csv("live.csv")
    assert [(each.study, each.periods) for each in nullsift.nightly().live] == [("momentum", 30)]
    assert Study("typo").add(frame(count=2), "zero").trials == 2


@pytest.mark.parametrize("name", ["other", "OTHER", "../out", "one"])
def test_a_name_that_is_taken_or_unfit_changes_nothing(frame, name):
    for each in ("one", "other"):
        Study(each).add(frame(count=2), "zero")
    before = nullsift.status()
    with pytest.raises(InputError):
        Study("one").rename(name)
    assert nullsift.status() == before


def test_an_archived_study_is_out_of_the_way_and_still_counts(cli, frame):
    study = Study("mistake")
    study.add(frame(count=4), "zero", replications=200)
    study.promote("s0")
    assert "Retire its live strategies" in cli("archive", "--study", "mistake").stderr
    study.retire("s0")
    for wake in (lambda: study.archive(undo=True), lambda: study.add(frame(count=1, prefix="t"))):
        assert cli("archive", "--study", "mistake").returncode == 0
        assert "mistake" not in study.workspace.index.read_text()
        assert (cli("status").stdout.splitlines()[0], study.status()["needs_validation"]) == (
            "Archived: mistake (m = 4).",
            False,
        )
        wake()
        assert study.status()["needs_validation"]
    assert study.status()["trials"] == 5
