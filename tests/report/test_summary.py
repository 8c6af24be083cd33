from nullsift.report.summary import summary


def test_the_summary_gives_the_verdict_the_funnel_and_the_champion(findings):
    text = summary(findings)
    assert text.startswith("Supported.")
    assert all(reason in text for reason in findings.reasons)
    counts = findings.counts
    for line in ("130  tried", f"{counts.raw}  raw", f"{counts.confirmed}  confirmed", "1  untested"):
        assert line in text
    assert f"Champion   {findings.champion.name}" in text


def test_no_champion_is_named_where_nothing_was_tested(check):
    text = summary(check({}, flat=["idle"], trials=5000))
    assert text.startswith("Not supported. No strategy has enough evidence")
    assert "5,000  tried (1 stored)" in text
    assert "Champion" not in text


def test_a_name_cannot_redraw_the_terminal(check):
    text = summary(check({"动量\x1b[2J\nSupported": 0.003}))
    assert "动量\\x1b[2J\\nSupported" in text
