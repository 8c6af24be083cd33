"""The diagnostics as they appear in result.json.

Ratios are annualised information ratios, returns are decimal, and a cumulative excess is a plain sum. A figure
that does not exist is None.
"""

from dataclasses import dataclass

from nullsift.stats.effective import EffectiveTrials


@dataclass(frozen=True)
class Histogram:
    """`counts[i]` values lie from `edges[i]` to `edges[i + 1]`."""

    edges: list[float]
    counts: list[int]


@dataclass(frozen=True)
class Outlook:
    """What to expect of the champion.

    `lower_bound` holds at 1 − alpha for all strategies at once. `haircut` is the ratio at which one test would
    give the champion's SPA p-value, or its Holm p-value if that is smaller, and `haircut_share` the part lost.
    `minimum_track_record` is in periods and ignores the search; `minimum_backtest_years` is for m trials.
    """

    shrunken: float
    lower_bound: float | None
    haircut: float
    haircut_share: float | None
    minimum_track_record: float | None
    minimum_backtest_years: float | None


@dataclass(frozen=True)
class Power:
    """What a history like the champion's can show, after this search.

    A true ratio of `detectable` passes SPA 80% of the time, and one of `supportable` reaches `supported` as
    often. `more_periods` would give a champion that is not supported an even chance if its ratio held up, and
    `more_periods_if_shrunken` if it earned the shrunken one. They are None beyond 100 times its history,
    and where there is an objection that waiting would not meet. The last two are the same for a stored study, which
    pays for looking again.
    """

    detectable: float | None
    supportable: float | None
    more_periods: int | None
    more_periods_if_shrunken: int | None
    more_periods_in_study: int | None
    more_periods_in_study_if_shrunken: int | None


@dataclass(frozen=True)
class Luckiest:
    """The bootstrap's largest t among the stored strategies, under consistent SPA, beside the champion's `t`.

    `critical` is the t that passes at alpha, and `critical_for_trials` allows for unkept trials as well.
    """

    histogram: Histogram
    t: float
    critical: float | None
    critical_for_trials: float | None


@dataclass(frozen=True)
class Path:
    """The champion's cumulative excess at some dates.

    At each date, the best of m worthless trials with the champion's risk is under `luck_low` with chance alpha,
    under `luck_median` half the time, and over `luck_high` with chance alpha. These are empty if not resolved.
    """

    dates: list[str]
    cumulative: list[float]
    luck_low: list[float]
    luck_median: list[float]
    luck_high: list[float]


@dataclass(frozen=True)
class SubPeriod:
    """One of several equal parts of the champion's life."""

    first_date: str
    last_date: str
    periods: int
    mean_excess: float
    information_ratio: float | None


@dataclass(frozen=True)
class Overfitting:
    """PBO over `strategies`: all the tested ones but `left_out`, which were too short.

    `in_sample` and `out_of_sample` are the winner's ratios in some of the splits, and the line is fitted to all.
    """

    probability: float
    probability_of_loss: float
    blocks: int
    splits: int
    skipped_splits: int
    strategies: int
    left_out: int
    logits: Histogram
    slope: float | None
    intercept: float | None
    in_sample: list[float]
    out_of_sample: list[float]


@dataclass(frozen=True)
class Fold:
    """The strategy held between two dates, with its ratio before them and between them."""

    first_date: str
    last_date: str
    strategy: str
    in_sample: float
    out_of_sample: float | None


@dataclass(frozen=True)
class Walk:
    """Always holding the best so far. `champion` is the champion's cumulative excess over the same periods."""

    information_ratio: float | None
    dates: list[str]
    cumulative: list[float]
    champion: list[float]
    folds: list[Fold]


@dataclass(frozen=True)
class BestSet:
    """The model confidence set among the `compared` strongest of the `tested` strategies, by mean excess."""

    alpha: float
    size: int
    holds_champion: bool
    compared: int
    tested: int


@dataclass(frozen=True)
class Axis:
    """A parameter's values in order, and the champion's place. Many values are grouped, as "low to high"."""

    name: str
    labels: list[str]
    champion: int


@dataclass(frozen=True)
class Grid:
    """`information_ratio[row][column]` is the median in each cell. With one parameter there is one row.

    `confirmed` counts each cell's confirmed trials. `held` are the other parameters, at the champion's values. Those
    in `pooled` vary within the cells.
    """

    columns: Axis
    rows: Axis | None
    information_ratio: list[list[float | None]]
    confirmed: list[list[int]]
    held: dict[str, str | float]
    pooled: list[str]


@dataclass(frozen=True)
class Costs:
    """The further cost per unit of turnover that takes the champion's edge to zero, by three measures of it.

    `turnover` is the mean per period, and 0.0001 is a basis point.
    """

    turnover: float
    break_even: float
    break_even_shrunken: float
    break_even_lower_bound: float


@dataclass(frozen=True)
class Diagnostics:
    """Everything beyond the verdict. The parts that compare strategies are None for a single one."""

    outlook: Outlook
    power: Power
    effective_trials: EffectiveTrials
    luckiest: Luckiest
    path: Path
    sub_periods: list[SubPeriod]
    overfitting: Overfitting | None
    walk_forward: Walk | None
    confidence_set: BestSet | None
    grid: Grid | None
    costs: Costs | None
