"""Write invented rules on three stocks: rules.csv, the stocks' returns in stocks.csv, and about.csv on each rule."""

import numpy as np
import polars as pl

# Each stock's drift a day, and what its rules add to holding it.
STOCKS = {"ACME": (0.0012, 0), "BOLT": (0.0002, 0.0004), "CRUX": (0.0001, 0.0004)}

random = np.random.default_rng(1)
days = np.busday_offset("2015-01-02", np.arange(2520))
stocks, rules, about = {}, {}, []
for ticker, (drift, edge) in STOCKS.items():
    stocks[ticker] = random.normal(drift, 0.012, len(days))
    timing = random.normal(edge, 0.004, len(days))
    for window in (10, 20, 40, 80):
        rules[f"{ticker}_{window}"] = stocks[ticker] + timing + random.normal(0, 0.001, len(days))
        about.append({"rule": f"{ticker}_{window}", "ticker": ticker, "window": window})

pl.DataFrame({"date": days, **stocks}).write_csv("stocks.csv", float_precision=6)
pl.DataFrame({"date": days, **rules}).write_csv("rules.csv", float_precision=6)
pl.DataFrame(about).write_csv("about.csv")
print("Wrote rules.csv, stocks.csv and about.csv. ACME soared, but only the rules on BOLT and CRUX have an edge.")
