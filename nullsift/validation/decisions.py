"""The decision as it appears in result.json.

Ratios are annualised information ratios, and returns are decimal. A figure that does not exist is None.
"""

from dataclasses import dataclass, field

from nullsift.stats.arrays import Singles


@dataclass(frozen=True)
class Checkpoint:
    """The mean ratio of the winners at an earlier `date`: as it looked then, and as it turned out until `until`.

    `covered` is the share of them whose outcome fell inside their range.
    """

    date: str
    until: str
    strategies: int
    backtest: float
    shrunken: float
    forecast: float
    outcome: float
    covered: float


@dataclass(frozen=True)
class Forecasts:
    """How the forecasts were made, and their `record`.

    `drift` is the probability that edges change with time. If they do, the weight of a return halves in `half_life`
    years, and `share_kept` of the ratio that this gives is expected to last.
    """

    drift: float
    half_life: float
    share_kept: float
    record: list[Checkpoint]


@dataclass(frozen=True)
class BeforeAfter:
    """Means over the strategies that have a history on both sides of the date that a `parameter` gives them.

    Returns are a year's, and `weaker` counts the strategies whose ratio fell.
    """

    parameter: str
    strategies: int
    ratio_before: float
    ratio_after: float
    return_before: float
    return_after: float
    weaker: int


@dataclass(frozen=True)
class Group:
    """One family. `group` is None for the strategies that lack the parameter, and `p_spa` allows for all groups."""

    group: str | float | None
    strategies: int
    confirmed: int
    champion: str | None
    information_ratio: float | None
    p_spa: float


@dataclass(frozen=True)
class Trait:
    """So many `members` have this `value` of a `parameter` or, where that is None, this word in their names."""

    parameter: str | None
    value: str
    members: int


@dataclass(frozen=True)
class Bet:
    """Survivors that move together. `correlation` is their mean one, and `forecast` the representative's."""

    representative: str
    members: int
    shared: list[Trait]
    correlation: float | None
    forecast: float
    weight: float
    risk_share: float


@dataclass(frozen=True)
class Holding:
    """A row of portfolio.csv. `benchmark_weight` is the position in its `benchmark` that leaves only its edge."""

    strategy: str
    weight: float
    risk_share: float
    bet: int
    forecast: float
    benchmark: str
    benchmark_weight: float


@dataclass(frozen=True)
class WalkFold:
    """What the past alone chose for some dates: so many `survivors`, of which it `held` some."""

    first_date: str
    last_date: str
    survivors: int
    held: int
    forecast: float | None
    information_ratio: float | None


@dataclass(frozen=True)
class PortfolioWalk:
    """The portfolio as it would have been chosen at the time, from the first date at which anything survived.

    `p` tests that its mean is above zero. `champion` and `equal_weights` are the ratios of the best strategy so far
    and of the same survivors in equal amounts. `cumulative` has the summed returns of all three at the `dates`.
    """

    information_ratio: float | None = None
    p: float = 1.0
    volatility: float | None = None
    champion: float | None = None
    equal_weights: float | None = None
    folds: list[WalkFold] = field(default_factory=list)
    dates: list[str] = field(default_factory=list)
    cumulative: dict[str, list[float]] = field(default_factory=dict)


@dataclass(frozen=True)
class Book:
    """What the portfolio adds to what is held, over the `periods` that they share.

    `alpha` is its yearly intercept on the book in the backtest, and `expected_alpha` the same at its forecast.
    `weight` is the share of capital to give it, which takes the book's Sharpe ratio from `ratio_before` to
    `ratio_after` if it earns its forecast and the book its own past ratio.
    """

    periods: int
    correlation: float
    beta: float
    alpha: float
    expected_alpha: float
    weight: float
    ratio_before: float
    ratio_after: float


@dataclass(frozen=True)
class Portfolio:
    """What to hold. `weights` and `hedges` are multiples of capital, and `name` is what `promote` calls it.

    `bets` has every survivor once, each bet's representative first, and `bet_details` describes the leading bets.
    `shared` is what most survivors have in common. Over the horizon, the deepest fall is `drawdown` or worse half of
    the time, and `drawdown_high` or worse one time in ten.
    """

    name: str
    weights: dict[str, float]
    hedges: dict[str, float]
    bets: list[list[str]] = field(repr=False)
    forecast: float
    forecast_low: float
    forecast_high: float
    information_ratio: float | None
    drawdown: float
    drawdown_high: float
    walk_forward: PortfolioWalk = field(repr=False)
    book: Book | None
    shared: list[Trait] = field(repr=False)
    bet_details: list[Bet] = field(repr=False)
    holdings: list[Holding] = field(repr=False)


class Views:
    """What the report draws of some strategies, with a row of each array for each of `names`.

    At the `dates`, `curves` has the logarithm of its growth and of the benchmark's, its drawdown, and its ratio over
    the last `window` periods. For the `years`, `yearly` has its return and the benchmark's. `betas` are on the
    benchmark and any factors, and `costs` are the turnover a year and the cost that erases its edge.
    """

    def __init__(self, names: list[str], dates: list[str], years: list[str], window: int, *arrays: Singles) -> None:
        self.names, self.dates, self.years, self.window = names, dates, years, window
        self.curves, self.yearly, self.betas, self.costs = arrays
