import pytest

from nullsift import Study, status
from nullsift.runtime.inbox import Inbox


@pytest.fixture
def folder(home):
    (home.inbox / "one").mkdir(parents=True)
    (home.inbox / "one/options.toml").write_text('benchmark = "zero"\nalpha = 0.01\n')
    return home.inbox / "one"


@pytest.fixture
def alerts():
    return []


@pytest.fixture
def asked():
    return []


@pytest.fixture
def wait(home, alerts, asked):
    """Scan the inbox every two seconds of a clock that costs no time."""
    clock = [0]
    inbox = Inbox(home, lambda *alert: alerts.append(alert), asked.append, lambda: clock[0])

    def passing(seconds):
        for _ in range(0, seconds, 2):
            inbox.scan()
            clock[0] += 2

    return passing


def test_files_become_sweeps_under_their_options_and_ask_for_one_run(asked, folder, wait, frame):
    returns = frame(count=3)
    returns.write_csv(folder / "a.csv")
    frame(count=2, seed=1, prefix="t").select("date", "t0", t1=frame(count=1)["s0"] * 2).write_parquet(folder / "b.pq")
    (folder / "b.pq.toml").write_text('trials = 50\nignore = ["t1"]')
    wait(2)
    assert not status()
    wait(4)
    found = Study("one").status()
    assert (found["strategies"], found["trials"], found["plan"]["alpha"]) == (4, 53, 0.01)
    assert sorted(path.name for path in (folder / "added").iterdir()) == ["a.csv", "b.pq", "b.pq.toml"]
    assert asked == ["one"]


def test_a_file_waits_while_it_is_open_or_its_last_line_is_cut(folder, wait, frame):
    text = frame(count=2).write_csv()
    cut = text.index("\n", len(text) // 2) + 1
    with (folder / "a.csv").open("w") as file:
        print(text[:cut], end="", file=file, flush=True)
        wait(20)
        file.write(text[cut:-5])
    wait(20)
    assert not status()
    (folder / "a.csv").write_text(text)
    (folder / "b.csv.part").write_text(text.replace("s", "t"))
    wait(20)
    assert Study("one").status()["strategies"] == 2
    assert (folder / "added/a.csv").read_text() == text


def test_options_may_arrive_a_little_after_the_file(folder, wait, frame):
    (folder / "options.toml").rename(folder / ".options")
    frame().write_csv(folder / "a.csv")
    wait(8)
    (folder / ".options").rename(folder / "options.toml")
    wait(8)
    assert (folder / "added/a.csv").exists()


def test_a_benchmark_kept_in_the_inbox_is_no_sweep(folder, wait, frame):
    frame(count=1, seed=1, prefix="index").write_csv(folder / "index.csv")
    frame(count=2).write_csv(folder / "sweep.csv")
    (folder / "options.toml").write_text(f"benchmark = '{folder / 'index.csv'}'")
    wait(20)
    assert (Study("one").status()["strategies"], (folder / "index.csv").exists()) == (2, True)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ("", "No benchmark"),
        ("benchmark = ", "not valid TOML"),
        ('benchmark = "zero"\nunit = "percent"', "no option 'unit'"),
        ('benchmark = "absent"', "absent"),
        ('benchmark = "zero"\namend = "why not"', "does not amend"),
        ('benchmark = "zero"\ntrials = "many"', "many"),
    ],
)
def test_a_bad_file_is_set_aside_with_the_reason(asked, folder, wait, frame, alerts, options, reason):
    (folder / "options.toml").write_text(options)
    frame().write_csv(folder / "a.csv")
    wait(40)
    assert reason in (folder / "refused/a.csv.reason.txt").read_text()
    assert (folder / "refused/a.csv").exists()
    assert (len(alerts), status(), asked) == (1, [], [])


def test_a_file_outside_any_study_is_set_aside(home, folder, wait, frame):
    frame().write_csv(home.inbox / "a.csv")
    wait(40)
    assert "no study's folder" in (home.inbox / ".refused/a.csv.reason.txt").read_text()
