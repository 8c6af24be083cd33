import json

import nullsift


def test_a_workspace_with_nothing_live_is_a_normal_answer(on_prefect):
    night = nullsift.nightly()
    assert (night.live, night.problems, night.headline) == ([], [], "No strategy is live.")


def test_the_commands_from_promotion_to_one_alert(cli, on_prefect, study, later, home, tmp_path):
    later(120, [-0.008]).write_csv(tmp_path / "live.csv")
    assert cli("promote", "s0", "s1", "--study", "momentum", "--claim", 1.5).returncode == 0
    fed = cli("feed", "live.csv", "--study", "momentum", "--json")
    assert json.loads(fed.stdout)["new"] == 240
    assert "not live" in fed.stderr

    first = cli("nightly", "--json", "--as-of", "2021-08-11")
    answer = json.loads(first.stdout)
    assert first.returncode == 0
    assert [(each["study"], each["strategy"], each["status"]) for each in answer["live"]] == [
        ("momentum", "s0", "decayed"),
        ("momentum", "s1", "watching"),
    ]
    assert answer["snapshots"][0]["periods"] == 120

    again = cli("nightly", "--as-of", "2021-08-11")
    assert "Went from watching to decayed" in again.stdout
    (sent,) = (json.loads(file.read_text()) for file in home.alerts.glob("*.waiting"))
    assert (sent["event"], sent["subject"]) == ("nullsift.strategy.decayed", "s0 in momentum: decayed")

    assert cli("retire", "s1", "--study", "momentum").returncode == 0
    assert [each["status"] for each in json.loads(cli("status", "--json").stdout)["live"]] == ["decayed", "retired"]
    assert "decayed" in cli("status").stdout
