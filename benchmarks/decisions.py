"""Whether forecasts and portfolios come true: `python -m benchmarks.decisions FOLDER [PART ...]`.

FOLDER has the public files that NULLSIFT_REAL_DATA names. The parts are forecasts, portfolios, worlds and noise.
Each result is a Markdown table. Every forecast and weight comes from `nullsift.check` on the past alone.
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl

import nullsift

# The bootstrap's size bears on no forecast or weight.
REPLICATIONS = 300
YEAR = pl.col("date").dt.year()
# Each has its trials, the true ratios of the first, its periods, those in a year, the correlation, and the share of
# the edges that is left at the end.
WORLDS = {
    "5 edges of 300, ten years": (300, np.linspace(1, 2.2, 5), 2520, 252, 0, 1),
    "10 of 200, five years": (200, np.full(10, 1.5), 1260, 252, 0, 1),
    "1 of 100, ten years": (100, [1.5], 2520, 252, 0, 1),
    "a lone edge, five years": (1, [1.5], 1260, 252, 0, 1),
    "100 of 200, forty years of months": (200, np.linspace(0.2, 1, 100), 480, 12, 0, 1),
    "40 of 100, correlated at 0.7": (100, np.linspace(0.8, 1.4, 40), 2520, 252, 0.7, 1),
    "5 of 300, correlated at 0.3": (300, np.linspace(1, 2.2, 5), 2520, 252, 0.3, 1),
    "10 of 200 that fade to a tenth": (200, np.linspace(2, 3, 10), 2520, 252, 0, 0.1),
    "40 of 200 that fade to 40%": (200, np.linspace(1, 1.5, 40), 480, 12, 0, 0.4),
}


def predictors(folder):
    return nullsift.read_returns(folder / "PredictorLSretWide.csv", units="percent")


def sweeps(folder):
    """Each has its returns in excess of the benchmark, the years at which it is cut, and the t of a winner."""
    industries = nullsift.read_returns(folder / "49_Industry_Portfolios.CSV", units="percent")
    factors = nullsift.read_returns(folder / "F-F_Research_Data_Factors.CSV", units="percent")
    industries = industries[: len(factors)].with_columns(pl.exclude("date") - factors["RF"])
    ahead = industries.with_columns(pl.exclude("date") - factors["Mkt-RF"])
    following = {
        f"{name}_{months}": pl.col(name) * pl.col(name).rolling_sum(months).sign().shift()
        for name in ahead.columns[1:]
        for months in (1, 3, 6, 12)
    }
    index = nullsift.read_returns(folder / "SP500.csv", kind="equity", columns=["Close"])
    market = pl.col(index.columns[1])
    price = (1 + market).cum_prod()
    crossing = {
        f"ma_{fast}_{slow}": market * (price.rolling_mean(fast) - price.rolling_mean(slow)).sign().shift()
        for fast in (1, 2, 3, 5, 10, 20, 50)
        for slow in (2, 3, 5, 10, 20, 50, 100, 150, 200, 250)
        if slow > fast
    }
    themes = nullsift.read_returns(folder / "jkp_usa_all_themes_monthly_vw_cap.csv")
    return {
        "published predictors": (predictors(folder), range(1989, 2020, 5), 3.5),
        "themes": (themes, range(1979, 2020, 5), 2),
        "industries, over bills": (industries, range(1960, 2011, 5), 3),
        "trends in industries, over the market": (ahead.select("date", **following), range(1960, 2011, 5), 2.5),
        "S&P 500 crossovers": (index.select("date", **crossing).filter(YEAR >= 1950), range(1969, 2015, 5), 3),
    }


def before(returns, year, **options):
    return nullsift.check(returns.filter(year >= YEAR), "zero", replications=REPLICATIONS, **options)


def forecast_record(returns, cuts, least_t):
    """Each winner with ten years of history at a cut, beside its ratio over the next five years."""
    rows = []
    for cut in cuts:
        result, later = before(returns, cut, horizon=5), returns.filter(YEAR.is_between(cut + 1, cut + 5))
        years = pl.col("periods") / result.periods_per_year
        winners = result.strategies.filter(years >= 10, pl.col("information_ratio") * years.sqrt() > least_t)
        for row in winners.iter_rows(named=True):
            if (own := later[row["strategy"]]).count() >= 4 * result.periods_per_year:
                rows.append(row | {"cut": cut, "outcome": own.mean() / own.std() * result.periods_per_year**0.5})
    return pl.DataFrame(rows, infer_schema_length=None)


def scores(record):
    error, late = pl.col("forecast") - pl.col("outcome"), pl.col("cut") >= 2004
    shrunken = pl.col("shrunken_information_ratio") - pl.col("outcome")
    return record.select(
        forecasts=pl.len(),
        bias=error.mean(),
        bias_from_2004=error.filter(late).mean(),
        rmse=error.pow(2).mean().sqrt(),
        covered=pl.col("outcome").is_between("forecast_low", "forecast_high").mean(),
        shrunken_bias=shrunken.mean(),
        shrunken_rmse=shrunken.pow(2).mean().sqrt(),
    ).row(0, named=True)


def skfolio_weights(past, names):
    """Its maximum ratio, with shrunken means and Ledoit-Wolf, on the last twenty years. Without one, equal weights."""
    from skfolio.moments import LedoitWolf, ShrunkMu
    from skfolio.optimization import MeanRisk, ObjectiveFunction
    from skfolio.prior import EmpiricalPrior

    prior = EmpiricalPrior(mu_estimator=ShrunkMu(), covariance_estimator=LedoitWolf())
    recent = past.filter(YEAR.max() - 20 < YEAR).select(names).fill_null(0).to_numpy()
    if len(names) == 1 or recent.mean() <= 0:
        return dict.fromkeys(names, 1 / len(names))
    model = MeanRisk(objective_function=ObjectiveFunction.MAXIMIZE_RATIO, prior_estimator=prior).fit(recent)
    return dict(zip(names, model.weights_, strict=True))


def held_each_year(returns, years, *, peer=False):
    """The ratio of holding each year what the years before it chose, and how the portfolio's forecasts did."""
    earned, errors, inside = {}, [], []
    for year in years:
        result = before(returns, year - 1)
        if not (portfolio := result.portfolio):
            continue
        annual, later = result.periods_per_year**0.5, returns.filter(YEAR.is_between(year, year + 2)).fill_null(0)
        survivors = [name for bet in portfolio.bets for name in bet]
        holdings = {"portfolio": portfolio.weights, "champion": {result.champion.name: 1}}
        holdings["equal_weights"] = dict.fromkeys(survivors, 1 / len(survivors))
        if peer:
            past = returns.filter(year > YEAR)
            holdings["skfolio"] = skfolio_weights(past, [name for name in survivors if past[name][-3:].count()])
        for name, weights in holdings.items():
            series = later.select(list(weights)).to_numpy() @ np.array(list(weights.values()))
            earned.setdefault(name, []).extend(series[later["date"].dt.year().to_numpy() == year])
            if name == "portfolio" and later["date"][-1].year == year + 2:
                errors.append(portfolio.forecast - (outcome := series.mean() / series.std(ddof=1) * annual))
                inside.append(portfolio.forecast_low <= outcome <= portfolio.forecast_high)
    if not earned:
        return {"years": 0}
    ratios = {name: np.mean(series) / np.std(series, ddof=1) * annual for name, series in earned.items()}
    found = {"volatility": np.std(earned["portfolio"]) * annual, "bias": np.mean(errors), "covered": np.mean(inside)}
    return {"years": f"{years[0]} to {years[-1]}", **ratios, **found}


def world(runs, count, edges, periods, yearly, correlation, left):
    """Errors against the true ratio, for the trials with a t above 3, and the share of outcomes in their range."""
    rng, found = np.random.default_rng(0), []
    true = np.pad(edges, (0, count - len(edges)))
    for _ in range(runs):
        noise = (1 - correlation) ** 0.5 * rng.normal(size=(periods, count))
        noise += correlation**0.5 * rng.normal(size=(periods, 1))
        returns = 0.01 * (noise + np.outer(np.linspace(1, left, periods), true) / yearly**0.5)
        table = nullsift.check(returns, "zero", periods_per_year=yearly, replications=100).strategies
        table = table.filter(pl.col("information_ratio") * (periods / yearly) ** 0.5 > 3)
        now = left * true[[int(name.split("_")[1]) for name in table["strategy"]]]
        found.append(table.with_columns(true=now, outcome=now + rng.normal(size=len(now)) / 3**0.5))
    rmse = {
        name: (pl.col(name) - pl.col("true")).pow(2).mean().sqrt()
        for name in ("forecast", "shrunken_information_ratio")
    }
    return (
        pl.concat(found)
        .select(
            rmse=rmse["forecast"],
            over_shrunken=rmse["forecast"] / rmse["shrunken_information_ratio"],
            covered=pl.col("outcome").is_between("forecast_low", "forecast_high").mean(),
        )
        .row(0, named=True)
    )


def noise(runs, count, periods, streaks=0.0, correlation=0.0):
    """How often worthless trials get a portfolio, a walk forward that passes, and a group that passes."""
    from scipy.signal import lfilter

    rng, found = np.random.default_rng(0), []
    families = {f"strategy_{j}": {"family": int(np.log2(j + 1))} for j in range(count)}
    for seed in range(runs):
        shocks = (1 - correlation) ** 0.5 * rng.standard_t(5, (periods, count))
        shocks += correlation**0.5 * rng.standard_t(5, (periods, 1))
        returns = 0.01 * lfilter([1], [1, -streaks], shocks, axis=0)
        options = {"parameters": families, "group_by": "family", "kind": "returns", "seed": seed}
        result = nullsift.check(returns, "zero", replications=1000, **options)
        passes = bool(result.portfolio and result.portfolio.walk_forward.p <= 0.05)
        found.append((bool(result.portfolio), passes, result.groups[0].p_spa <= 0.05))
    return dict(zip(("portfolio", "walk_passes", "group_passes"), np.mean(found, axis=0), strict=True))


def show(title, rows):
    columns = list(dict.fromkeys(key for row in rows.values() for key in row))
    print(f"\n| {title} | {' | '.join(key.replace('_', ' ') for key in columns)} |\n|{' --- |' * (len(columns) + 1)}")
    for name, row in rows.items():
        cells = (f"{cell:.3f}" if isinstance(cell := row.get(key, ""), float) else str(cell) for key in columns)
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main(folder, *parts):
    real, parts = sweeps(Path(folder)), parts or ("forecasts", "portfolios", "worlds", "noise")
    if "forecasts" in parts:
        show("sweep", {name: scores(forecast_record(*each)) for name, each in real.items()})
    if "portfolios" in parts:
        rows = {"published predictors": held_each_year(real["published predictors"][0], range(2000, 2025), peer=True)}
        for name, (returns, cuts, _) in real.items():
            years = range(1980, 2000) if name in rows else range(cuts[0] + 1, cuts[-1] + 6)
            rows[f"{name}, earlier" if name in rows else name] = held_each_year(returns, years, peer=True)
        show("sweep", rows)
    if "worlds" in parts:
        show("world", {name: world(200 if len(each[1]) <= 10 else 40, *each) for name, each in WORLDS.items()})
    if "noise" in parts:
        kinds = {"1 × 1,260": (1, 1260), "60 × 500": (60, 500), "the same, with streaks": (60, 500, 0.2)}
        kinds["the same, correlated at 0.7"] = (60, 500, 0, 0.7)
        show("trials × periods", {name: noise(1000, *each) for name, each in kinds.items()})


if __name__ == "__main__":
    main(*sys.argv[1:])
