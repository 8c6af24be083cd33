"""What a decision is asked for. Unlike the plan it can't change the verdict, so it may be changed freely."""

import math
from dataclasses import dataclass
from numbers import Real

from nullsift.errors import require

LONGEST_HORIZON = 100
HIGHEST_VOLATILITY = 1.0
BY_SWEEP = "sweep"


@dataclass(frozen=True)
class Mandate:
    """`horizon` is in years, `group_by` names a parameter, and `book` is the label of what is already held."""

    horizon: float = 3.0
    target_volatility: float = 0.10
    group_by: str | None = None
    book: str | None = None

    def __post_init__(self) -> None:
        self._settle("horizon", LONGEST_HORIZON, f"a number of years up to {LONGEST_HORIZON}, such as 3")
        self._settle("target_volatility", HIGHEST_VOLATILITY, "a share of capital up to 1, such as 0.10 for 10% a year")
        require(isinstance(self.group_by, str | None), "--group-by", self.group_by, "a parameter's name, or sweep")
        object.__setattr__(self, "group_by", self.group_by or None)

    def _settle(self, name: str, most: float, expected: str) -> None:
        value = getattr(self, name)
        sound = isinstance(value, Real) and math.isfinite(value) and 0 < float(value) <= most
        require(sound, f"--{name.replace('_', '-')}", value, expected)
        object.__setattr__(self, name, float(value))
