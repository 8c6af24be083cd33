from pathlib import Path

from nullsift.ledger import publishing


def test_old_reports_go_but_not_those_that_matter(study, validated, night, later, home, query, monkeypatch, tmp_path):
    monkeypatch.setattr(publishing, "REPORTS_KEPT", 2)
    reports = [validated(study)[1]]
    study.promote("s0", claim=5)
    reports += [validated(study, str(home.reports / "mine"))[1], *(validated(study)[1] for _ in range(2))]
    reports[-1].with_name("notes.txt").write_text("Mine")
    reports += [validated(study)[1] for _ in range(2)]
    assert [report.exists() for report in reports] == [True, True, False, False, True, True]
    assert (reports[2].parent.exists(), reports[3].with_name("notes.txt").exists()) == (False, True)
    assert study.reproduce(3).report.exists()

    study.feed(returns := later(200, [-0.008]))
    nights = [night(str(returns["date"][k]), snapshots=True) for k in (0, 1, 2, 196, 196, 197, 198, 199)]
    assert [Path(each.report).parent.exists() for each in nights[2:]] == [False, True, False, False, True, True]
    assert query("SELECT count(*) FROM nights") == [(8,)]
