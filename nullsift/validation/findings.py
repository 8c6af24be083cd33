"""What a run found. Every number in a report, a summary or result.json comes from here."""

from dataclasses import dataclass, field
from typing import Any, Literal

import polars as pl

from nullsift.mandate import Mandate
from nullsift.plan import Plan
from nullsift.records import NOT_IN_JSON, ByValue, to_json
from nullsift.validation.audits import AuditFindings, Verdict as Verdict
from nullsift.validation.decisions import BeforeAfter, Forecasts, Group, Portfolio, Views
from nullsift.validation.diagnostics.records import Diagnostics
from nullsift.validation.learning import Search
from nullsift.validation.ledger import Ledger
from nullsift.validation.looks import Looks

Objection = Literal["closed_profit", "look_ahead", "audit", "adaptive", "leverage", "compounding"]
TrialsRole = Literal["stored", "in_force", "multiple", "breaking_point"]
SCHEMA = 1
# Raised whenever the same data and plan would give other figures.
METHOD = 4
DSR_LEVEL = 0.95
# How often an edge must be found to be called detectable.
POWER = 0.8


@dataclass(frozen=True)
class Counts:
    """How many strategies pass each tier. `raw` is p ≤ alpha with no correction."""

    raw: int
    screened: int
    confirmed: int
    romano_wolf: int
    untested: int


@dataclass(frozen=True)
class Champion:
    """The strategy with the largest studentised mean. Its p-values are for the whole search.

    `p` is its own marginal p-value, `p_spa_error` the Monte Carlo standard error of `p_spa`, and
    `luck_information_ratio` the annual ratio that DSR expects of the luckiest of m trials. `dsr_trial_spread` is
    the textbook DSR, which decides nothing. `built_from` counts the terms that it pays for as a combination of other
    trials. `growth` is what 1 became over its life, and `benchmark_growth` the same in the benchmark.
    """

    name: str
    periods: int
    mean_excess: float
    information_ratio: float
    t: float
    p: float
    p_spa: float
    p_spa_error: float
    p_spa_lower: float
    p_spa_upper: float
    p_reality_check: float
    psr: float
    dsr: float
    dsr_trial_spread: float
    luck_information_ratio: float
    built_from: int
    beta: float | None
    growth: float | None
    benchmark_growth: float | None


@dataclass(frozen=True)
class CurvePoint:
    """Strategies with p ≤ threshold, and the m × threshold that luck alone would give."""

    threshold: float
    passing: int
    expected_by_luck: float


@dataclass(frozen=True)
class Cutoffs:
    """The raw p-value at or below which each tier passes a strategy."""

    raw: float
    bh: float
    holm: float


@dataclass(frozen=True)
class TrialsRow:
    """The outcome had m strategies been tried.

    `role` is `stored` for m = N, `in_force` for the run's m (also where that is N), and `breaking_point`
    for the smallest m at which the verdict falls a step.
    """

    m: int
    role: TrialsRole
    screened: int
    confirmed: int
    p_spa: float | None
    dsr: float | None
    verdict: Verdict


@dataclass(frozen=True)
class BlockRow:
    """Consistent SPA at one mean block length."""

    block_length: float
    replications: int
    p_spa: float
    p_spa_error: float
    in_force: bool


@dataclass(frozen=True)
class Provenance:
    """What is needed to repeat a run: a digest of its data, the method's number, and the software's versions."""

    fingerprint: str
    method: int
    versions: dict[str, str]


@dataclass(frozen=True, eq=False)
class Findings(ByValue):
    """The outcome of one validation.

    `strategies` has a row for each stored trial, strongest first, and its last columns are the `parameters`.
    Figures that an untested strategy lacks are null. `withheld` says why survivors are not in the `portfolio`.
    `champion` and `diagnostics` are None, and `block_sensitivity` empty, where nothing could be tested.
    `objections` are what holds a champion that passed SPA at `fragile`, whatever the tests say.
    It is `audited` if it passed one of the study's `audits`, and that counts.
    """

    verdict: Verdict
    reasons: list[str]
    objections: list[Objection]
    study: str | None
    plan: Plan
    strategies: pl.DataFrame = field(repr=False, metadata=NOT_IN_JSON)
    trials: int
    search: Search
    looks: Looks
    periods: int
    periods_per_year: float
    frequency: str
    first_date: str
    last_date: str
    block_length: float
    counts: Counts
    champion: Champion | None
    cutoffs: Cutoffs
    discovery_curve: list[CurvePoint] = field(repr=False)
    m_sensitivity: list[TrialsRow] = field(repr=False)
    block_sensitivity: list[BlockRow] = field(repr=False)
    provenance: Provenance = field(repr=False)
    diagnostics: Diagnostics | None = field(default=None, repr=False)
    ledger: Ledger | None = None
    audits: list[AuditFindings] = field(default_factory=list, repr=False)
    audited: bool = False
    mandate: Mandate = field(default_factory=Mandate)
    parameters: list[str] = field(default_factory=list)
    forecasts: Forecasts | None = field(default=None, repr=False)
    before_after: list[BeforeAfter] = field(default_factory=list, repr=False)
    groups: list[Group] = field(default_factory=list, repr=False)
    portfolio: Portfolio | None = field(default=None, repr=False)
    withheld: list[str] = field(default_factory=list, repr=False)
    views: Views | None = field(default=None, repr=False, compare=False, metadata=NOT_IN_JSON)

    def to_dict(self) -> dict[str, Any]:
        """The figures as plain values.

        Returns
        -------
        dict
            The contents of result.json.

        Examples
        --------
        >>> nullsift.check(nullsift.synthetic_returns(), "synthetic_market").to_dict()["trials"]
        500
        """
        return {"schema": SCHEMA, "strategies": len(self.strategies), **to_json(self)}
