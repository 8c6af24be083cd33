"""What `help()`, an editor and the reference show of the Python interface."""

import dataclasses
import doctest
import inspect
import pydoc
import typing

import numpy as np
import pytest

import nullsift
from nullsift import InputError, Study, stats
from nullsift.cli.commands import app
from nullsift.keywords import described

CLASSES = [Study, nullsift.Result, nullsift.Recorder, nullsift.Night, nullsift.Calibration]
FUNCTIONS = [
    each
    for home in (nullsift, stats, *CLASSES)
    for name in getattr(home, "__all__", dir(home))
    if inspect.isfunction(each := getattr(home, name)) and not name.startswith("_")
]


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__qualname__)
def test_a_public_function_is_described_and_its_example_runs(function, on_prefect, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert set(described(function)) == set(inspect.signature(function).parameters) - {"self"}
    assert "\nReturns\n-------\n" in inspect.getdoc(function)
    names = {"np": np, "nullsift": nullsift, "stats": stats}
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(function), names, function.__qualname__, None, 0)
    outcome = doctest.DocTestRunner().run(example)
    assert outcome.attempted > outcome.failed == 0


def test_dir_and_help_show_the_public_names_and_their_keywords():
    assert dir(nullsift) == sorted(nullsift.__all__)
    assert all(word in pydoc.render_doc(nullsift, renderer=pydoc.plaintext) for word in ("class Study", "cost_bps:"))
    assert typing.get_type_hints(Study.add)["units"] == typing.Literal["decimal", "percent"] | None
    assert typing.get_type_hints(Study.add)["return"] is nullsift.Added


@pytest.mark.parametrize(("name", "function"), [("check", nullsift.check), ("validate", Study.validate)])
def test_every_keyword_is_a_flag_with_the_same_help(name, function):
    flags = {flag.field_info.name: flag.parameter.help for flag in app[name].assemble_argument_collection()}
    assert flags.items() >= {key: " ".join(text.split()) for key, text in described(function).items()}.items()


@pytest.mark.parametrize(
    "call",
    [
        lambda study, _: study.validate(last_date="2020-06-01"),
        lambda study, _: study.validate(ignore=["s1"]),
        lambda study, _: study.validate(cost_bps=50),
        lambda study, _: study.validate(benchmark_kind="equity"),
        lambda study, _: study.amend("why", alpha=0.01, units="percent"),
        lambda study, _: study.amend("why", alpha=0.01, benchmark_units="percent"),
        lambda study, returns: study.add(returns, cash_units="percent"),
        lambda study, returns: study.feed(returns, alpha=0.01),
        lambda _, returns: nullsift.check(returns, "zero", benchmark_kind="equity"),
        lambda _, returns: nullsift.check(returns, "s1", holdout_from="2020-06-01"),
        lambda _, returns: nullsift.read_returns(returns, benchmark_units="percent"),
    ],
)
def test_an_option_with_no_effect_is_refused(call, frame, on_prefect):
    study = Study("one")
    study.add(frame(count=3), "s0")
    before = study.status()
    with pytest.raises(InputError, match="no effect"):
        call(study, frame(count=3))
    assert study.status() == before


def test_what_would_be_lost_is_refused(cli, frame, tmp_path):
    with pytest.raises(InputError, match='Did you mean "units"'):
        nullsift.check(frame(), "zero", unit="percent")
    with pytest.raises(InputError, match="names none of the strategies"):
        Study("one").add(frame(), "zero", parameters={"S0": {"fast": 5}})
    frame().write_csv(tmp_path / "a.csv")
    gated = cli("add", "a.csv", "--study", "one", "--benchmark", "zero", "--no-validate", "--require", "supported")
    assert (gated.returncode, nullsift.status()) == (2, [])


def test_results_compare_by_value_and_print_their_summary(frame):
    returns = frame(edges=[0.003]).with_columns(idle=0.0)
    one, same, other = (nullsift.check(returns, "zero", replications=200, seed=seed) for seed in (0, 0, 1))
    assert one == same != other
    assert one != dataclasses.replace(one, strategies=one.strategies.reverse())
    assert repr(one).startswith("Supported.")
    x = returns.drop("date").to_numpy()
    for function in (stats.spa, stats.pbo, stats.model_confidence_set, stats.walk_forward, stats.effective_trials):
        assert function(x) == function(x) != function(x[:, 1:])
