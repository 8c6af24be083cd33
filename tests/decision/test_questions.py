"""Groups, each strategy's own benchmark, and losses and scores."""

import re

import numpy as np
import polars as pl
import pytest

from nullsift import InputError, stats


def test_a_small_family_pays_for_its_members_and_the_number_of_groups(check):
    rng = np.random.default_rng(0)
    x = rng.normal(0, 0.01, (500, 306))
    x[:, :6] = x[:, :6] / 2 + rng.normal(0, 0.01, (500, 1))
    x[:, :6] += 0.0014 - x[:, :6].mean(axis=0)
    families = {f"strategy_{j}": {"family": "small" if j < 6 else "large"} for j in range(305)}
    result = check(x, parameters=families, group_by="family", replications=2000, block_length=5)
    small, *others = result.groups
    assert (result.verdict, small.group, small.strategies, small.confirmed) == ("not_supported", "small", 6, 0)
    assert small.p_spa == pytest.approx(3 * stats.spa(x[:, :6], 5, 2000).consistent, abs=0.012)
    assert small.p_spa < 0.05 < min(each.p_spa for each in others)
    assert {(each.group, each.strategies) for each in others} == {("large", 299), (None, 1)}
    assert result.champion == check(x, replications=2000, block_length=5).champion
    assert check(x, parameters=families, group_by="family", trials=5000).groups[0].p_spa == 1


def test_each_file_is_a_sweep(check, frame, tmp_path):
    frame(edges=[0.003]).write_csv(tmp_path / "a.csv")
    frame(prefix="t", seed=1).write_csv(tmp_path / "b.csv")
    assert [(each.group[-5:], each.confirmed) for each in check(tmp_path, group_by="sweep").groups] == [
        ("a.csv", 1),
        ("b.csv", 0),
    ]


@pytest.mark.parametrize("measure", ["excess", "sharpe", "alpha"])
def test_each_strategy_is_tested_as_it_would_be_against_its_own_asset(check, stocks, measure):
    assets, rules, parameters = stocks()
    options = {"measure": measure, "cash": "2%"}
    result = check(rules, assets, parameters=parameters, benchmark_by="ticker", **options)
    assert set(result.strategies.filter(status="confirmed")["ticker"]) == {"MSFT"} == set(result.portfolio.hedges)
    for ticker in ("AAPL", "MSFT", "XOM"):
        alone = check(rules.select("date", f"^{ticker}.*$"), assets["date", ticker], **options).strategies
        own = result.strategies.filter(ticker=ticker)
        assert (
            own["strategy", "mean_excess", "beta"]
            .sort("strategy")
            .equals(alone["strategy", "mean_excess", "beta"].sort("strategy"))
        )


def test_against_one_benchmark_the_rules_are_one_bet_on_their_asset(check, stocks):
    _, rules, parameters = stocks()
    (bet, *_) = check(rules, parameters=parameters).portfolio.bet_details
    assert [(trait.parameter, trait.value, trait.members) for trait in bet.shared] == [("ticker", "AAPL", 4)]


def test_the_assets_may_be_prices_in_a_folder_a_long_table_or_the_inputs_own_columns(check, stocks, tmp_path):
    assets, rules, parameters = stocks()
    (tmp_path / "prices").mkdir()
    for ticker in assets.columns[1:]:
        assets.select("date", Close=(1 + pl.col(ticker)).cum_prod()).write_csv(tmp_path / f"prices/{ticker}.csv")
    rules[1:].join(assets, "date").write_csv(both := tmp_path / "both.csv")
    long = assets.unpivot(index="date", variable_name="ticker", value_name="return")
    options = {"parameters": parameters, "benchmark_by": "ticker"}
    expected = check(rules[1:], assets, **options).strategies["t"].to_list()
    for result in (
        check(rules[1:], tmp_path / "prices", benchmark_kind="equity", **options),
        check(rules[1:], long, **options),
        check(both, both, **options),
    ):
        assert result.strategies["t"].to_list() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"benchmark_by": "tikcer"}, 'Did you mean "ticker"'),
        ({"benchmark": "zero"}, "--benchmark that holds those series"),
        ({"parameters": {"AAPL_ma5": {"ticker": "AAPL"}}}, '"AAPL_ma10" has no "ticker"'),
        ({"benchmark_by": "days"}, 'no series "10"'),
        ({"group_by": "sector"}, "no strategy has a parameter 'sector'"),
        ({"horizon": 0}, "--horizon"),
        ({"target_volatility": 10}, "0.10 for 10%"),
        ({"book": "nothing"}, "--book"),
        ({"book_units": "percent"}, "no book to read"),
    ],
)
def test_a_question_that_cannot_be_answered_is_refused(check, stocks, change, message):
    assets, rules, parameters = stocks(60)
    with pytest.raises(InputError, match=message):
        check(rules, **{"benchmark": assets, "parameters": parameters, "benchmark_by": "ticker"} | change)


@pytest.fixture(scope="module")
def losses():
    """Squared errors. Two models see most of the signal, one some of it, and one is worse than the naive forecast."""
    rng = np.random.default_rng(0)
    signal, shock = rng.normal(size=(2, 800))
    errors = {"naive": signal, "a": rng.normal(0, 0.3, 800), "b": rng.normal(0, 0.3, 800), "fair": 0.7 * signal}
    return pl.DataFrame({name: (error + shock) ** 2 for name, error in (errors | {"awful": 2 * signal}).items()})


@pytest.mark.parametrize("scale", [1e-8, 1, 1e6])
def test_the_lowest_loss_wins_in_any_units(check, losses, scale, tmp_path):
    (losses * scale).write_csv(tmp_path / "losses.csv")
    result = check(tmp_path / "losses.csv", "naive", kind="loss")
    table = result.strategies.sort("strategy")
    assert (result.verdict, result.portfolio) == ("supported", None)
    assert table["status"].to_list() == ["confirmed", "no_evidence", "confirmed", "confirmed"]
    assert table["in_confidence_set"].to_list() == [True, False, True, False]
    assert table["mean"].to_list() == pytest.approx([losses[name].mean() * scale for name in table["strategy"]])
    assert table["mean_excess"].to_list() == pytest.approx(
        [(losses["naive"] - losses[name]).mean() * scale for name in table["strategy"]]
    )
    page = re.sub(
        r"<[^>]+>",
        " ",
        result.save(tmp_path).read_text().split("<main>")[1].split("</main>")[0].replace("strategies.csv", ""),
    )
    assert not re.findall(
        r"\b(?:returns?|a year|strateg\w+|information ratio|compounded)\b", f"{page} {result}", re.IGNORECASE
    )


def test_a_score_is_a_loss_upside_down_and_may_be_better_in_every_period(check, losses):
    scores = check(losses.drop("naive") * -1, -losses["naive"], kind="score")
    assert scores.strategies["strategy", "t", "p"].equals(
        check(losses, "naive", kind="loss").strategies["strategy", "t", "p"]
    )
    assert check(losses.select("naive", better=0.8 * pl.col("naive")), "naive", kind="loss").verdict == "supported"
    assert check(np.random.default_rng(0).normal([0.05, 0], 0.1, (120, 2)), kind="score").champion.name == "strategy_0"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"benchmark": "zero"}, "Name the model to beat"),
        ({"measure": "alpha"}, "--measure has no effect"),
        ({"units": "percent"}, "--units has no effect"),
        ({"horizon": 2}, "--horizon has no effect"),
        ({"cash": "4%"}, "earns no interest"),
    ],
)
def test_what_means_nothing_for_a_loss_is_refused(check, losses, options, message):
    with pytest.raises(InputError, match=message):
        check(losses, **{"benchmark": "naive", "kind": "loss", **options})
