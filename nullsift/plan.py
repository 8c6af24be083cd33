"""The plan: benchmark, levels and tests, fixed before results are seen."""

import re
import tomllib
from dataclasses import dataclass, fields
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import Any, Literal, get_args

from nullsift.errors import InputError, checked_moment, require
from nullsift.options import MarginalTest, Measure, Metric, SearchKind

# The series that trials are compared with.
Role = Literal["benchmark", "factors", "cash"]
ROLES: tuple[Role, ...] = get_args(Role)
MAX_REPLICATIONS = 1_000_000
CASH_WAYS = (
    "Give --cash zero if the returns are in excess of cash already, or else the interest: a column's name, FILE, "
    "FILE:COLUMN, or a yearly rate such as 4%."
)
# The labels of series that have no file.
IN_PYTHON = re.compile(r'the series ".*"|.* given in Python( \(.*\))?')
_RATE = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e-?\d+)?)\s*(%?)")
# Fama and French's name for a market return that is net of interest already, and others' spellings of it.
_NET_OF_INTEREST = re.compile(r"([^+]*[-_]\s*|(.*:)?mkt)rf", re.IGNORECASE)


@dataclass(frozen=True)
class Plan:
    """Everything but the data that decides a result."""

    benchmark: str
    measure: Measure | Metric = "excess"
    factors: str | None = None
    fdr: float = 0.10
    alpha: float = 0.05
    marginal_test: MarginalTest = "robust"
    replications: int = 10_000
    block_length: float | None = None
    seed: int = 0
    holdout_from: str | None = None
    cash: str | None = None
    search: SearchKind | None = None
    benchmark_by: str | None = None

    def __post_init__(self) -> None:
        self._settle_types()
        self._require(
            "measure", self.measure in get_args(Measure) or self.metric is not None, "excess, sharpe or alpha"
        )
        self._require("factors", self.factors is None or self.measure == "alpha", "used with --measure alpha")
        self._require(
            "benchmark_by",
            self.benchmark_by is None or not self.against_zero,
            "used with a --benchmark that holds those series",
        )
        if self.metric:
            self._require("cash", self.cash is None, f"left out, since a {self.metric} earns no interest")
        elif self.cash is None and self.measure != "excess":
            raise InputError(f"--measure {self.measure} needs --cash, or it would take interest for skill. {CASH_WAYS}")
        if self.earns_interest and _NET_OF_INTEREST.fullmatch(self.benchmark.strip()):
            raise InputError(
                f"The benchmark {self.benchmark!r} is net of interest already, and --cash would take it again. Add "
                'the interest back, as in --benchmark "Mkt-RF + RF". If the strategies are net too, give --cash zero.'
            )
        self._require("search", self.search in (None, *get_args(SearchKind)), "fixed or adaptive")
        self._require("fdr", 0 < self.fdr < 1, "a level between 0 and 1, such as 0.10")
        self._require("alpha", 0 < self.alpha < 1, "a level between 0 and 1, such as 0.05")
        self._require("marginal_test", self.marginal_test in ("robust", "t"), "robust or t")
        self._require(
            "replications",
            1 / self.alpha <= self.replications <= MAX_REPLICATIONS,
            f"between 1/alpha ({1 / self.alpha:,.0f}), below which nothing could pass, and {MAX_REPLICATIONS:,}",
        )
        self._require("block_length", self.block_length is None or self.block_length >= 1, "1 or more")
        self._require("seed", 0 <= self.seed < 2**63, "a whole number from 0 to 2^63 − 1")

    @property
    def against_zero(self) -> bool:
        return self.benchmark.lower() == "zero"

    @property
    def metric(self) -> Metric | None:
        """What the values are, if they are no returns."""
        return self.measure if self.measure == "loss" or self.measure == "score" else None

    @property
    def earns_interest(self) -> bool:
        return self.cash not in (None, "zero")

    def label(self, role: Role) -> str | None:
        """What names a series that is read and stored. A rate of interest is no such series."""
        named: str | None = getattr(self, role)
        return None if role == "cash" and yearly_rate(named) is not None else named

    def interest(self, periods_per_year: float) -> float | None:
        """Each period's return on cash, where the plan gives a rate."""
        rate = yearly_rate(self.cash)
        return None if rate is None else float((1 + rate) ** (1 / periods_per_year) - 1)

    def _settle_types(self) -> None:
        """One spelling of each value, so that plans compare and print alike however they were given."""
        self._require("benchmark_by", isinstance(self.benchmark_by, str | None), "a parameter's name")
        object.__setattr__(self, "benchmark_by", self.benchmark_by or None)
        if (rate := yearly_rate(self.cash)) is not None:
            object.__setattr__(self, "cash", f"{100 * rate:.10g}%" if rate else "zero")
        for name in ("fdr", "alpha", "block_length"):
            if (value := getattr(self, name)) is not None or name != "block_length":
                self._require(name, isinstance(value, Real), "a number")
                object.__setattr__(self, name, float(value))
        for name in ("replications", "seed"):
            self._require(name, isinstance(getattr(self, name), Integral), "a whole number")
            object.__setattr__(self, name, int(getattr(self, name)))
        if self.holdout_from is not None:
            start = checked_moment("--holdout-from", self.holdout_from)
            object.__setattr__(self, "holdout_from", str(start).removesuffix(" 00:00:00"))

    def _require(self, name: str, holds: bool, expected: str) -> None:
        require(holds, f"--{name.replace('_', '-')}", getattr(self, name), expected)


def yearly_rate(cash: object) -> float | None:
    """The rate that `zero`, 4% or 0.04 states. None for anything else, which names a series."""
    text = str(cash).strip().lower() if isinstance(cash, str | Real) else ""
    if not (match := _RATE.fullmatch("0" if text == "zero" else text)):
        return None
    rate = float(match[1]) / (100 if match[2] else 1)
    # A bare 0.5 may mean half a percent.
    if not (-0.1 <= rate <= (10 if match[2] else 0.2)):
        raise InputError(f"--cash is {cash!r}, or {rate:.0%} a year. Write a yearly rate with its sign, such as 4%.")
    return rate


def read_plan(path: str | PathLike[str]) -> dict[str, Any]:
    """The settings in a TOML file, whose keys are the options' names."""
    try:
        settings = read_toml(Path(path))
    except OSError as error:
        raise InputError(f"{path}: can't read the plan ({error}). Give a TOML file, such as: alpha = 0.05") from error
    known = [field.name for field in fields(Plan)]
    if unknown := sorted(settings.keys() - set(known)):
        raise InputError(f"{path}: a plan has no setting {unknown[0]!r}. The settings are {', '.join(known)}.")
    return settings


def read_toml(path: Path) -> dict[str, Any]:
    """Keys may be written as the command's options are, with hyphens."""
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is not valid TOML: {error}. Correct it.") from None
    return {key.replace("-", "_"): value for key, value in table.items()}


def amended_label(label: str, amendment: int) -> str:
    """The label for other values from the same source."""
    return f"{source_of(label)} (amendment {amendment})"


def source_of(label: str) -> str:
    return re.sub(r" \(amendment \d+\)$", "", label)
