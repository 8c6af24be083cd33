"""Each refusal's advice, followed."""

import polars as pl
import pytest

from nullsift import InputError, Study


@pytest.fixture
def whole(frame):
    return frame(400, 2).hstack(frame(400, 3, seed=1, prefix="m").drop("date"))


def column(whole, name, scale=1):
    return whole.select("date", pl.col(name) * scale)


def own(whole):
    return whole.select("date", "s0", "s1")


# What is refused, words of its advice, and following that. The study has 300 periods against `m0`.
WAYS_OUT = {
    "another level": (
        lambda study, whole: study.add(own(whole)[:300], alpha=0.01),
        "change the plan with --amend",
        lambda study, whole: study.add(own(whole)[:300], alpha=0.01, amend="stricter"),
    ),
    "another benchmark": (
        lambda study, whole: study.add(whole.drop("m0", "m2"), "m1"),
        "change the plan with --benchmark and --amend",
        lambda study, whole: study.add(whole.drop("m0", "m2"), "m1", amend="a fairer one"),
    ),
    "other values in Python": (
        lambda study, whole: study.add(own(whole), column(whole, "m0", 2)),
        "Give the same series",
        lambda study, whole: study.add(own(whole), column(whole, "m0")),
    ),
    "other values in Python, amended": (
        lambda study, whole: study.add(own(whole), column(whole, "m0", 2)),
        "--amend",
        lambda study, whole: study.add(own(whole), column(whole, "m0", 2), amend="levered"),
    ),
    "later dates": (
        lambda study, whole: study.add(own(whole)),
        "Give --benchmark with a series that covers them and some of the stored ones",
        lambda study, whole: study.add(own(whole)[290:], column(whole, "m0")[290:]),
    ),
    "a new benchmark on some dates": (
        lambda study, whole: study.add(whole.drop("m0", "m2")[200:], "m1", amend="a fairer one"),
        "Give it as a file that covers them all",
        lambda study, whole: study.add(own(whole)[200:], column(whole, "m1"), amend="a fairer one"),
    ),
    "a skipped day": (
        lambda study, whole: study.add(own(whole)[:300].filter(pl.int_range(300) != 100)),
        "Add those rows, left empty",
        lambda study, whole: study.add(
            own(whole)[:300].with_columns(pl.when(pl.int_range(300) != 100).then(pl.col("s0", "s1")))
        ),
    ),
    "a validation under another measure": (
        lambda study, _: study.validate(measure="sharpe", cash="zero"),
        "change the plan with --amend",
        lambda study, _: study.validate(measure="sharpe", cash="zero", amend="risk matters"),
    ),
    "another claim": (
        lambda study, _: (study.promote("s0", claim=1), study.promote("s0", claim=2)),
        "retire it and promote it again",
        lambda study, _: (study.retire("s0"), study.promote("s0", claim=2)),
    ),
}


@pytest.mark.parametrize("case", WAYS_OUT)
def test_the_way_out_works(case, whole, on_prefect):
    (refused, advice, follow), study = WAYS_OUT[case], Study("one")
    study.add(whole.drop("m1", "m2")[:300], "m0", replications=200)
    with pytest.raises(InputError, match=advice):
        refused(study, whole)
    follow(study, whole)
    assert study.validate().trials == 2
