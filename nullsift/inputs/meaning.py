"""What a series' values are said to be."""

from dataclasses import dataclass
from typing import Literal, get_args

from nullsift.options import BenchmarkKind, Kind, Metric, Units


@dataclass(frozen=True)
class Meaning:
    """Where nobody has said, `kind` and `units` are None, and the values are taken for decimal returns.

    `heading` is the values' own, where the series are named otherwise.
    """

    kind: Kind | BenchmarkKind | None
    units: Units | None
    role: Literal["strategies", "benchmark", "factors", "cash", "book"] = "strategies"
    capital: float | None = None
    heading: str | None = None

    @property
    def prefix(self) -> str:
        """How the names of the options that say so begin."""
        return {"strategies": "--", "cash": "--cash-", "book": "--book-"}.get(self.role, "--benchmark-")

    @property
    def scale(self) -> float:
        return 100 if self.units == "percent" else 1

    def __str__(self) -> str:
        if self.kind == "pnl":
            return f"profits on a capital of {self.capital:,.10g}"
        if self.kind == "equity":
            return "levels or prices"
        if self.kind in get_args(Metric):
            return "losses, where lower is better" if self.kind == "loss" else "scores, where higher is better"
        noun = {"cumulative": "running totals", "log-returns": "log returns"}.get(str(self.kind), "returns")
        return f"{self.units or 'decimal'} {noun}"
