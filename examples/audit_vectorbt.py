"""A vectorbt grid: nullsift audit examples/audit_vectorbt.py:search prices.csv --benchmark close"""

import pandas as pd
import vectorbt as vbt


def search(prices: pd.DataFrame) -> vbt.Portfolio:
    """Every pair of moving averages, traded at the close that crosses them, with fees."""
    fast, slow = vbt.MA.run_combs(prices["close"], window=[2, 5, 10, 20, 50, 100], short_names=["fast", "slow"])
    entries, exits = fast.ma_crossed_above(slow), fast.ma_crossed_below(slow)
    return vbt.Portfolio.from_signals(prices["close"], entries, exits, fees=0.0005, freq="1D")
