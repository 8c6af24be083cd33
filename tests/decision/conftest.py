import json

import numpy as np
import polars as pl
import pytest

import nullsift


@pytest.fixture(scope="session")
def check():
    def run(returns, benchmark="zero", **options):
        result = nullsift.check(returns, benchmark, **{"replications": 300, **options})
        json.dumps(result.to_dict(), allow_nan=False)
        return result

    return run


@pytest.fixture(scope="session")
def stocks():
    """Assets, rules that track them, and the rules' parameters. AAPL soars, and only MSFT's rules add anything."""

    def build(periods=600, start="2020-01-01", seed=0):
        rng, dates = np.random.default_rng(seed), np.busday_offset(start, np.arange(periods), roll="forward")
        assets = {name: rng.normal(mean, 0.012, periods) for name, mean in {"AAPL": 0.003, "MSFT": 0, "XOM": 0}.items()}
        rules, parameters = {}, {}
        for name, own in assets.items():
            timing = rng.normal(0.001 * (name == "MSFT"), 0.003, periods)
            for days in (5, 10, 20, 40):
                rules[f"{name}_ma{days}"] = own + timing + rng.normal(0, 0.001, periods)
                parameters[f"{name}_ma{days}"] = {"ticker": name, "days": days}
        return pl.DataFrame({"date": dates, **assets}), pl.DataFrame({"date": dates, **rules}), parameters

    return build
