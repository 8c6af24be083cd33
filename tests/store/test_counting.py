import io

import numpy as np
import polars as pl
import pytest

from nullsift import InputError, Study
from nullsift.store.universe import load_universe
from nullsift.store.workspace import Workspace


def stored():
    return load_universe(Workspace.at(), "one")


def counts(study):
    status = study.status()
    return status["sweeps"], status["strategies"], status["trials"]


def test_the_same_data_again_changes_nothing(study, frame):
    returns = frame(count=5)
    study.add(returns, "zero", trials=50)
    before = study.status()
    study.add(returns, trials=50)
    study.add(pl.read_csv(io.StringIO(returns.write_csv(float_precision=6)), try_parse_dates=True), trials=50)
    study.add(returns.select("date", "s3", "s1")[20:200], trials=50)
    assert study.status() == before
    assert counts(study) == (1, 5, 50)


def test_later_dates_extend_a_trial_and_declare_nothing_twice(study, frame):
    returns = frame(count=3)
    study.add(returns[:200], "zero", trials=30)
    study.add(returns[100:299], trials=30)
    study.add(returns[299:], trials=30)
    study.add(returns, trials=30)
    assert counts(study) == (3, 3, 30)
    np.testing.assert_array_equal(stored().load(slice(0, 3)).T, returns.drop("date"))


def test_months_match_whichever_day_labels_them(study, frame):
    starts = pl.date_range(pl.date(2010, 1, 1), pl.date(2014, 12, 1), "1mo", eager=True)
    returns = frame(60, 2).with_columns(date=starts)
    study.add(returns[:48], "zero")
    study.add(returns.with_columns(pl.col("date").dt.month_end()))
    assert (counts(study), len(stored().calendar)) == ((2, 2, 2), 60)


def test_other_values_under_a_name_are_a_new_trial(study, frame):
    first = frame(count=2)
    second = first.with_columns(pl.col("s0") + 1e-5)
    study.add(first[:250], "zero")
    study.add(second[:250])
    study.add(second)
    universe = stored()
    assert (universe.names, universe.trials) == (["s0", "s1", "s0 (2)"], 3)
    assert np.isnan(universe.load(slice(0, 3))).sum(axis=1).tolist() == [50, 0, 0]
    with pytest.raises(InputError, match="2 trials named 's0'"):
        study.add(frame(30, 1, start="2022-01-03"))


def test_declared_trials_add_up(study, frame):
    study.add(frame(count=2), "zero", trials=100)
    study.add(frame(count=3, seed=1, prefix="b"), trials=40)
    for _ in range(2):
        study.add(frame(count=2), trials=150)
    assert (counts(study), stored().trials) == ((3, 5, 190), 190)


def test_a_retracted_sweep_leaves_the_tests_and_stays_in_m(study, frame):
    wrong = frame(count=4, seed=1, prefix="b")
    study.add(frame(count=2), "zero")
    study.add(wrong, trials=10)
    study.retract(2, "look-ahead")
    study.add(wrong, trials=10)
    assert counts(study) == (2, 2, 12)
    study.add(frame(count=1, seed=2, prefix="b"))
    assert (stored().names, stored().trials) == (["s0", "s1", "b0"], 13)
    with pytest.raises(InputError, match="no sweep 9"):
        study.retract(9, "typo")
    with pytest.raises(InputError, match="reason"):
        study.retract(1, " ")


def test_retracting_an_extension_takes_back_only_its_periods(study, frame):
    returns = frame(count=2)
    study.add(returns[:200], "zero")
    study.add(pl.concat([returns[:200], frame(count=2, seed=5)[200:]]))
    study.retract(2, "bad prices")
    assert len(stored().calendar) == 200
    study.add(returns)
    np.testing.assert_array_equal(stored().load(slice(0, 2)).T, returns.drop("date"))
    assert stored().trials == 2


def test_the_stored_benchmark_outlives_its_file(study, frame, tmp_path):
    market = frame(count=1, seed=9)
    market.write_csv(tmp_path / "market.csv")
    study.add(frame(250, 2), "market.csv")
    (tmp_path / "market.csv").rename(tmp_path / "moved.csv")
    study.add(frame(250, 2, seed=1, prefix="b"))
    with pytest.raises(InputError, match="no stored benchmark for 50"):
        study.add(frame(count=2))
    study.add(frame(count=2), "moved.csv")
    np.testing.assert_array_equal(stored().benchmarks[0], market["s0"])

    frame(count=1, seed=8).write_csv(tmp_path / "market.csv")
    with pytest.raises(InputError, match="disagrees on 2020-01-01"):
        study.add(frame(count=2, seed=3, prefix="c"), "market.csv")
    assert counts(study) == (3, 4, 4)


def test_a_benchmark_column_is_optional_later_and_never_a_strategy(study, frame):
    returns = frame(count=4)
    study.add(returns.select("date", "s0", "s1"), "s0")
    study.add(returns.select("date", "s0", "s2"))
    study.add(returns.select("date", "s3"))
    assert stored().names == ["s1", "s2", "s3"]


def test_parameters_and_factors_reach_the_snapshot(frame):
    factors = frame(count=2, seed=4, prefix="f")
    study = Study("one")
    study.add(
        frame(count=2),
        "zero",
        measure="alpha",
        cash="zero",
        factors=factors,
        parameters={"s1": {"window": np.int64(5)}},
    )
    study.add(frame(count=1, seed=1, prefix="b"))
    assert stored().parameters == {"s1": {"window": 5}}
    np.testing.assert_array_equal(stored().factors, factors.drop("date"))


def test_a_corrected_trial_does_not_inherit_the_holdout_of_the_one_it_replaces(frame):
    study, wrong = Study("one"), frame(count=2, edges=[0.005])
    study.add(wrong, "zero", holdout_from=str(wrong["date"][200]))
    assert study.holdout("s0").strategies[0].status == "confirmed"
    study.retract(1, "look-ahead")
    study.add(frame(count=2, seed=1))
    assert stored().names == ["s0 (2)", "s1"]
    with pytest.raises(InputError, match="can't be opened again"):
        study.holdout("s0 (2)")


@pytest.mark.parametrize("given_again", [False, True])
def test_longer_returns_are_never_set_against_one_day_of_the_stored_benchmark(frame, given_again):
    study, market = Study("one"), frame(count=1, seed=9)
    study.add(frame(count=2), market)
    later = frame(count=1, seed=1, prefix="b")
    with pytest.raises(InputError, match="skips periods"):
        study.add(later.gather_every(2), market if given_again else None)
    assert counts(study) == (1, 2, 2)
    assert study.add(later.with_columns(b0=pl.when(pl.int_range(300) != 7).then("b0"))).new == 1


@pytest.mark.parametrize(("first", "later"), [("1d", "14d"), ("14d", "1d"), ("5m", "1h"), ("1h", "5m")])
def test_a_study_takes_bars_of_one_length_only(frame, first, later):
    def bars(length, prefix):
        dates = pl.datetime_range(pl.datetime(2020, 1, 1), pl.datetime(2023, 1, 1), length, eager=True)
        return frame(60, 1, prefix=prefix).with_columns(date=dates[:60])

    study = Study("one")
    study.add(bars(first, "a"), "zero")
    with pytest.raises(InputError, match="mixed frequencies"):
        study.add(bars(later, "b"))
    assert study.add(bars(first, "b")).trials == 2
