"""A result of freqtrade."""

from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl

from nullsift.inputs.table import Stated, Table


def is_freqtrade(result: Any) -> bool:
    return isinstance(result, dict) and isinstance(result.get("strategy"), dict)


def read_freqtrade(place: str, result: Any, beside: Callable[[str], bytes | None]) -> Table:
    """Each strategy's daily returns. `beside` gives the file whose name adds some text to the result's."""
    frames, closed = [], []
    for name, run in result["strategy"].items():
        # A futures wallet holds only the stake, at its cost.
        wallet = beside(f"_{name}_wallet.feather") if run.get("trading_mode", "spot") == "spot" else None
        days = _marked(pl.read_ipc(wallet), run) if wallet else _closed(run)
        before = days["balance"].shift(fill_value=run["starting_balance"])
        if (before <= 0).any():
            raise ValueError("the balance is not positive")
        frames.append(pl.DataFrame({"date": days["date"], "strategy": name, "return": days["balance"] / before - 1}))
        closed += [] if wallet else [name]
    return Table(place, pl.concat(frames), maker="freqtrade", stated=Stated("returns", closed=closed, run=True))


def _marked(wallet: pl.DataFrame, run: dict[str, Any]) -> pl.DataFrame:
    """The wallet is valued as each candle opens, so that midnight closes the day before."""
    worth = wallet.group_by("date").agg((pl.col("balance") * pl.col("rate")).sum()).sort("date")
    day = (pl.col("date") - pl.duration(seconds=1)).dt.date()
    days = worth.group_by(day, maintain_order=True).agg(pl.col("balance").last())
    # An open trade's fees are paid when it is closed, as all are at the end.
    days[-1, "balance"] = run.get("final_balance", days[-1, "balance"])
    return days


def _closed(run: dict[str, Any]) -> pl.DataFrame:
    """The balance after each day's closed trades. A strategy that never traded has no such list."""
    profits = run["daily_profit"] if run.get("total_trades") != 0 else []
    closed = np.array([day for day, _ in profits], dtype="datetime64[D]")
    ends = np.array([run[key][:10] for key in ("backtest_start", "backtest_end")], dtype="datetime64[D]")
    days = np.arange(min([*ends, *closed]), max([*ends, *closed]) + 1)
    daily = np.bincount(days.searchsorted(closed), [float(profit) for _, profit in profits], len(days))
    return pl.DataFrame({"date": days, "balance": run["starting_balance"] + np.cumsum(daily, dtype=float)})
