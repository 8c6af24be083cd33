"""What a study's ledger says beside a run's findings: how the trials came to be, and what was changed."""

from dataclasses import dataclass, field

from nullsift.figures import counted, figure
from nullsift.tables import text_table

Setting = str | float | None


@dataclass(frozen=True)
class SweepEntry:
    """One sweep. `new` trials began in it, and `extended` ones gained periods.

    `unkept` were declared, and `failed` were logged without returns. `retracted` is the reason for its
    retraction. `revised` trials had stored returns replaced, as had `corrected` values of the benchmark, factors or
    cash. Times are UTC.
    """

    number: int
    added_at: str
    new: int
    extended: int
    unkept: int
    failed: int
    note: str | None
    reason: str | None
    holdout_known: bool
    retracted: str | None
    revised: int = 0
    corrected: int = 0


@dataclass(frozen=True)
class Retraction:
    """A single trial that is left out of the tests, and still counts."""

    strategy: str
    reason: str


@dataclass(frozen=True)
class Copy:
    """A trial with the same returns as an earlier one. Both count."""

    name: str
    original: str


@dataclass(frozen=True)
class Amendment:
    """A change of plan: each setting's value before and after."""

    made_at: str
    reason: str
    before: dict[str, Setting]
    after: dict[str, Setting]


@dataclass(frozen=True)
class Opened:
    """One strategy's result in the holdout. `p_holm` is corrected for the number opened."""

    strategy: str
    status: str
    periods: int
    mean_excess: float | None
    information_ratio: float | None
    t: float | None
    p: float | None
    p_holm: float | None


@dataclass(frozen=True)
class Holdout:
    """The periods from `start` on, which no validation sees. `opened_at` is None while they are sealed."""

    start: str
    opened_at: str | None = None
    alpha: float | None = None
    strategies: list[Opened] = field(default_factory=list)

    def __repr__(self) -> str:
        if self.opened_at is None:
            return f"The holdout from {self.start} is sealed."
        rows = [
            {
                **vars(row),
                "information_ratio": figure(row.information_ratio, "ratio"),
                "p": figure(row.p, "p"),
                "p_holm": figure(row.p_holm, "p", self.alpha),
            }
            for row in self.strategies
        ]
        return (
            f"The holdout from {self.start}, opened on {self.opened_at} UTC for "
            f"{counted(len(rows), 'strategy', 'strategies')}. Holm's level is {figure(self.alpha, 'level')}.\n\n"
            + text_table(("strategy", "status", "periods", "information_ratio", "p", "p_holm"), rows)
        )


@dataclass(frozen=True)
class Ledger:
    """A study's history at the moment of a run.

    `copies` lists the first few of `copy_count`. `original_verdict` is today's data under the first plan, and
    None without amendments. `changes` are sentences on what differs from run `previous_run`.
    `cash_assumed` is for a study that has `--cash zero` only because it was stored without any.
    """

    run: int
    sweeps: list[SweepEntry]
    copies: list[Copy] = field(default_factory=list)
    copy_count: int = 0
    amendments: list[Amendment] = field(default_factory=list)
    original_verdict: str | None = None
    holdout: Holdout | None = None
    cash_assumed: bool = False
    previous_run: int | None = None
    changes: list[str] = field(default_factory=list)
    retractions: list[Retraction] = field(default_factory=list)
