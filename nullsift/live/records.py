"""What is known of live strategies. Every number in a nightly report, summary or result.json comes from here."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from nullsift.figures import counted, figure
from nullsift.live.text import live_table
from nullsift.panel import Dates, Floats, Period
from nullsift.plan import Plan
from nullsift.records import NOT_IN_JSON, to_json
from nullsift.tables import first_rows
from nullsift.validation.findings import SCHEMA

Status = Literal["watching", "proven", "decayed", "stale"]
# In the order in which they need attention.
STATUSES: tuple[Status, ...] = ("decayed", "stale", "proven", "watching")
Action = Literal["none", "resize", "review", "stop"]
ACTIONS: tuple[Action, ...] = ("stop", "review", "resize", "none")
# A role (strategy, benchmark, factor or cash) and a name.
Series = tuple[str, str]


@dataclass(frozen=True)
class Promotion:
    """What a live strategy is judged by, fixed when it was promoted.

    Returns count as evidence from `live_from`. `verdict` was the study's and `standing` the strategy's own, from
    `run` if one was current. `claim` is an annual information ratio, and `claimed_mean` the same per period. The
    live excess return is `weights` times the returns of `series`. `name` is the strategy's as it was given, and
    `typical` the size of its ordinary return. A portfolio's return is `member_weights` times those of its `members`,
    given as `member_names`. Under --benchmark-by, `assets` has the benchmark of each. `renamed` has the names that
    the study's live strategies were given later, by their labels.
    """

    id: int
    study: str
    strategy: str
    name: str
    promoted_at: datetime
    live_from: datetime
    verdict: str
    standing: str
    run: int | None
    claim: float
    claimed_mean: float
    typical: float
    plan: Plan
    weights: list[float]
    members: list[str] = field(default_factory=list)
    member_names: list[str] = field(default_factory=list)
    member_weights: list[float] = field(default_factory=list)
    assets: list[str] = field(default_factory=list)
    retired_at: datetime | None = None
    live_until: datetime | None = None
    reason: str | None = None
    renamed: dict[str, list[str]] = field(default_factory=dict, compare=False)

    def __repr__(self) -> str:
        claim = figure(self.claim, "ratio")
        return f"{self.called!r} is live from {self.first_day}, with a claimed information ratio of {claim}."

    def names_of(self, label: str) -> list[str]:
        """Every name that a live strategy of its study has had, with the present one last."""
        return [label, *self.renamed.get(label, ())]

    @property
    def called(self) -> str:
        return self.names_of(self.strategy)[-1]

    @property
    def labels(self) -> list[str]:
        """Its own, and those of any members."""
        return [self.strategy, *self.members]

    @property
    def compares_with_constants(self) -> bool:
        return self.plan.against_zero and not self.factors and not self.plan.label("cash")

    @property
    def first_day(self) -> str:
        return self.live_from.isoformat(" ", "seconds").removesuffix(" 00:00:00")

    @property
    def backing(self) -> str:
        verdict, standing = (word.replace("_", " ") for word in (self.verdict, self.standing))
        return f"The study's verdict was “{verdict}”, and its own status “{standing}”."

    @property
    def factors(self) -> int:
        return len(self.weights) - 1 - len(self.benchmarks) - self.plan.earns_interest

    @property
    def held(self) -> dict[str, str]:
        """The strategies whose returns it needs: each one's label, and the name that it was given."""
        return dict(zip(self.members or [self.strategy], self.member_names or [self.name], strict=True))

    @property
    def benchmarks(self) -> list[Series]:
        labels = [f"{self.plan.benchmark}:{asset}" for asset in self.assets]
        return [("benchmark", label) for label in labels or [self.plan.benchmark]]

    @property
    def references(self) -> list[Series]:
        """The benchmarks, then any factors, then cash if it earns anything."""
        factors = [("factor", f"{self.plan.factors} #{k + 1}") for k in range(self.factors)]
        cash = [("cash", str(self.plan.cash))] if self.plan.earns_interest else []
        return [*self.benchmarks, *factors, *cash]

    def against(self, assets: list[str]) -> "Promotion":
        """With other assets in its `references`, at no weight."""
        others = self.weights[1 + len(self.benchmarks) :]
        return replace(self, assets=assets, weights=[self.weights[0], *[0.0] * max(len(assets), 1), *others])

    def fill_constants(self, references: Floats, periods_per_year: float) -> None:
        """Fill in the rows that need no feeding: a benchmark of zero, and a rate of interest."""
        if self.plan.against_zero:
            references[0] = 0
        if interest := self.plan.interest(periods_per_year):
            references[-1] = interest

    @property
    def series(self) -> list[Series]:
        return [*(("strategy", label) for label in self.held), *self.references]


def labels_by_name(promotions: Iterable[Promotion]) -> dict[str, str]:
    """The label of each strategy that was promoted or held, by every name that it has had."""
    return {name: label for each in promotions for label in each.labels for name in each.names_of(label)}


@dataclass(frozen=True)
class Track:
    """Each live period's excess return, the size after it, the sums that the claim implies, and both e-values."""

    period: Period
    dates: Dates
    size: Floats
    excess: Floats
    low: Floats
    expected: Floats
    high: Floats
    proof: Floats
    decay: Floats

    @property
    def total(self) -> Floats:
        return self.excess.cumsum()


@dataclass(frozen=True)
class Raised:
    """An alarm of some `kind`, `on` the date of its return. While it is `current` it calls for a review."""

    kind: str
    on: str
    text: str
    current: bool


@dataclass(frozen=True)
class Holding:
    """A member of a live portfolio, and its `contribution` to the sum of the portfolio's live returns."""

    strategy: str
    weight: float
    contribution: float


@dataclass(frozen=True)
class Standing:
    """How a strategy stood on a night. `alarms` has the kind and the date of each."""

    status: Status = "watching"
    data_stopped: bool = False
    size: float | None = None
    alarms: Collection[tuple[str, str]] = ()
    decayed: bool = False


@dataclass(frozen=True)
class LiveStrategy:
    """A live strategy tonight. Where its study could not be judged, it has its last status and size, and no figures.

    `size` is the share of a full position to hold, `first_size` what that was at promotion, and `forecast` the annual
    ratio to expect of it now. `trial` is its label in its study, whatever it has been renamed. `waiting` returns
    lack a series to be judged by.
    `proof` and `decay` are e-values, which decide at `proof_bar` and `decay_bar`. `periods_to_proof` is about how
    long proof will take if the claim is true, and `periods_to_decay` how long decay will if there is no edge; each
    is None where that would not happen, or can't be told yet. `backdated` periods precede the day of promotion.
    """

    study: str
    strategy: str
    status: Status
    action: Action
    size: float
    first_size: float
    advice: str
    data_stopped: bool
    trial: str
    promotion: int
    promoted_on: str
    live_from: str
    verdict_at_promotion: str
    status_at_promotion: str
    claim: float
    benchmark: str
    measure: str
    periods_per_year: float | None = None
    periods: int = 0
    waiting: int = 0
    backdated: int = 0
    last_date: str | None = None
    total_excess: float | None = None
    claimed_low: float | None = None
    claimed_high: float | None = None
    information_ratio: float | None = None
    forecast: float | None = None
    proof: float | None = None
    proof_bar: float | None = None
    proven_on: str | None = None
    periods_to_proof: float | None = None
    decay: float | None = None
    decay_bar: float | None = None
    decayed_on: str | None = None
    periods_to_decay: float | None = None
    alarms: list[Raised] = field(default_factory=list)
    holdings: list[Holding] = field(default_factory=list)
    track: Track | None = field(default=None, repr=False, compare=False, metadata=NOT_IN_JSON)

    @property
    def is_real_but_short(self) -> bool:
        return self.status == "proven" and self.decayed_on is not None


@dataclass(frozen=True)
class Book:
    """All live strategies, with an equal share of the capital each: in full, and `sized` as each night advised.

    `size` is their mean size tonight, and a drawdown is how far the sum of excess returns is below its peak. `totals`
    has a row of each running sum.
    """

    strategies: int
    periods: int
    size: float
    total_excess: float
    sized_total_excess: float
    information_ratio: float | None
    sized_information_ratio: float | None
    drawdown: float
    sized_drawdown: float
    dates: Dates = field(repr=False, compare=False, metadata=NOT_IN_JSON)
    totals: Floats = field(repr=False, compare=False, metadata=NOT_IN_JSON)


@dataclass(frozen=True)
class Change:
    """News, and the night it was found. `kind` is one of `changes.KINDS`."""

    on: str
    study: str
    strategy: str
    kind: str
    text: str


@dataclass(frozen=True)
class Problem:
    """Why a study's source could not be read, or the study not be judged."""

    study: str
    text: str


@dataclass(frozen=True)
class Retired:
    study: str
    strategy: str
    retired_on: str
    last_status: str
    reason: str | None


@dataclass(frozen=True)
class SnapshotResult:
    """A study's live returns put through the tiers of a validation. It decides nothing."""

    study: str
    verdict: str
    periods: int
    strategies: int
    confirmed: int
    report: str


@dataclass(frozen=True)
class Night:
    """One re-validation of every live strategy. `night` is its number, and None for a look at the past.

    `promoted` counts every strategy ever promoted in the workspace, and `report` is the path of the page.
    """

    night: int | None
    as_of: str
    promoted: int
    changes: list[Change]
    problems: list[Problem]
    live: list[LiveStrategy]
    book: Book | None
    retired: list[Retired]
    snapshots: list[SnapshotResult]
    report: Path | None = field(default=None, compare=False, metadata=NOT_IN_JSON)

    @property
    def counts(self) -> dict[Status, int]:
        found = Counter(each.status for each in self.live)
        return {status: found[status] for status in STATUSES}

    @property
    def headline(self) -> str:
        if not self.live:
            return "No strategy is live."
        counts = ", ".join(f"{figure(count, 'count')} {status}" for status, count in self.counts.items() if count)
        broken = len({problem.study for problem in self.problems})
        trouble = f" {counted(broken, 'study has', 'studies have')} a problem." if broken else ""
        return f"{counted(len(self.live), 'live strategy', 'live strategies')}: {counts}.{trouble}"

    @property
    def to_do(self) -> str:
        """What needs doing, in a sentence."""
        wanted = Counter(each.action for each in self.live)
        steps = [f"{action} {figure(wanted[action], 'count')}" for action in ACTIONS[:-1] if wanted[action]]
        if steps:
            steps[0] += " strategy" if steps[0].endswith(" 1") else " strategies"
        if broken := len({problem.study for problem in self.problems}):
            steps.append(f"mend {counted(broken, 'study', 'studies')}")
        *first, last = steps or ["no action needed"]
        return f"{', '.join(first)}{' and ' * bool(first)}{last}.".capitalize()

    def to_dict(self) -> dict[str, Any]:
        """The contents of result.json.

        Returns
        -------
        dict
            As `nightly --json` prints it.

        Examples
        --------
        >>> nullsift.nightly().to_dict()["live"]
        []
        """
        return {"schema": SCHEMA, **to_json(self), "report": self.report and str(self.report)}

    def __repr__(self) -> str:
        parts = [f"As of {self.as_of}. {self.headline}"]
        if self.live:
            parts.append(self.to_do)
        if acts := [vars(each) for each in self.live if each.action != "none"]:
            parts.append(first_rows(("study", "strategy", "action", "advice"), acts))
        if self.night is None:
            parts.append("Later returns have been judged already, so this look at the past is not recorded.")
        elif self.changes:
            changes = [vars(change) | {"what_changed": change.text} for change in self.changes]
            parts.append(first_rows(("on", "study", "strategy", "what_changed"), changes))
        elif self.live:
            parts.append("Nothing has changed.")
        if self.live:
            parts.append(live_table([vars(each) for each in self.live]))
        return "\n\n".join([*parts, f"Report  {self.report}"])
