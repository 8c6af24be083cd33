"""Two searches to audit, and prices to try them on: python examples/audit_rules.py writes prices.csv."""

import numpy as np
import polars as pl

LOOKBACKS = (1, 2, 5, 10, 20, 60)


def momentum(prices: pl.DataFrame, lag: int = 1) -> pl.DataFrame:
    """Long after a rise and short after a fall, over each lookback."""
    close = pl.col("close")
    rules = {f"mom_{days}": close.pct_change(days).sign().shift(lag) * close.pct_change() for days in LOOKBACKS}
    return prices.select("date", **rules)


def careless(prices: pl.DataFrame) -> pl.DataFrame:
    """The same, without the shift."""
    return momentum(prices, lag=0)


if __name__ == "__main__":
    days = np.busday_offset("2020-01-02", np.arange(1000))
    news = np.random.default_rng(0).normal(0.0002, 0.01, len(days) + 1)
    # A quarter of each day's news reaches the price a day late.
    close = 100 * np.cumprod(1 + news[1:] + 0.25 * news[:-1])
    pl.DataFrame({"date": days, "close": close}).write_csv("prices.csv", float_precision=4)
    print("Wrote prices.csv, in which each day's move tends to continue on the next.")
