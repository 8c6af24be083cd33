"""The demonstration study: invented returns, so that the truth is known."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl

NOISE, PERIODS = 495, 2520
PLANTED_RATIOS = (2.2, 1.6, 1.3, 1.1, 0.6)


def synthetic_returns() -> "pl.DataFrame":
    """Ten years of days: a market, and strategies that follow it, of which five also have a real edge.

    Returns
    -------
    polars.DataFrame
        `date`, `synthetic_market`, and 500 strategies. Each edge is named after its true information ratio.

    Examples
    --------
    >>> nullsift.synthetic_returns().columns[:4]
    ['date', 'synthetic_market', 'synthetic_edge_2.2', 'synthetic_edge_1.6']
    """
    import numpy as np
    import polars as pl

    random = np.random.default_rng(7)
    names = [f"synthetic_edge_{ratio}" for ratio in PLANTED_RATIOS] + [f"synthetic_noise_{k:03}" for k in range(NOISE)]
    market = 0.0003 + 0.008 * random.standard_t(5, PERIODS)
    shocks = 0.4 * random.standard_normal((PERIODS, 1)) + random.standard_t(6, (PERIODS, len(names))) * 0.75
    edges = np.pad(PLANTED_RATIOS, (0, NOISE)) / np.sqrt(252)
    dates = np.busday_offset(np.datetime64("2015-01-02"), np.arange(PERIODS))
    strategies = pl.DataFrame(market[:, None] + 0.005 * (shocks + edges), schema=names, orient="row")
    return pl.DataFrame({"date": dates, "synthetic_market": market}).hstack(strategies)
