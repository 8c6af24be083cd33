"""From what the user gave to a case: the search, its real trials, and what they must beat."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any

import numpy as np

from nullsift.auditing.replays import fewest_to_pass
from nullsift.auditing.scoring import Compared, Scores, Yardstick, asset_returns
from nullsift.auditing.subject import Best, Search, Subject, first_call, name_of
from nullsift.errors import InputError, require
from nullsift.inputs.benchmark import possible_columns
from nullsift.inputs.calendars import select
from nullsift.inputs.options import metric_of, reading_options
from nullsift.options import BenchmarkOptions, ReadOptions, ReturnsOptions, SpellingOptions
from nullsift.panel import Calendar, Dates, Mask, Panel, Sweep
from nullsift.plan import Plan
from nullsift.stats.profile import MIN_PERIODS
from nullsift.validation.universe import Universe

MOST_REPLAYS = 100_000
OF_PRICES = {*SpellingOptions.__annotations__, "date_column", "sheet", "table", "query", "first_date", "last_date"}


@dataclass(frozen=True)
class Case:
    """The search, its real `trials`, and their `scores` against the benchmark in `universe`."""

    subject: Subject
    trials: Panel
    scores: Scores
    universe: Universe

    @classmethod
    def of(cls, subject: Subject, real: Sweep, universe: Universe) -> "Case":
        """Those of the `real` columns that are not in the universe are no trials."""
        own = dict(zip(universe.names, universe.asset.tolist(), strict=True)) if universe.assets else {}
        factors = None if universe.factors is None else universe.factors.T
        compared = Compared(universe.calendar, universe.benchmarks, factors, universe.cash, list(universe.assets), own)
        aside = set(real.returns.names).difference(universe.names)
        yardstick = Yardstick(universe.plan, compared, aside, subject.market)
        if np.isnan((scores := yardstick.scores(real, None)).t).all():
            raise InputError(
                f"{name_of(subject.search)} returns no trial that can be tested: each needs {MIN_PERIODS} periods that "
                "differ from the benchmark. Check the search, or give a longer history."
            )
        return cls(replace(subject, yardstick=yardstick), select(real.returns, scores.names), scores, universe)

    @property
    def best(self) -> Best:
        return Best.of(self.scores)


def check_settings(search: object, replays: int, seed: int, plan: Plan, options: Mapping[str, Any]) -> None:
    require(callable(search), "search", search, "a function from prices to returns")
    fewest, timeout = fewest_to_pass(plan.alpha), options.get("timeout")
    sound = isinstance(replays, Integral) and fewest <= replays <= MOST_REPLAYS
    require(sound, "--replays", replays, f"between {fewest:,}, below which nothing could pass, and {MOST_REPLAYS:,}")
    require(isinstance(seed, Integral) and 0 <= seed < 2**63, "--seed", seed, "a whole number from 0 to 2^63 − 1")
    require(
        timeout is None or (isinstance(timeout, Real) and 0 < float(timeout) < 1e6),
        "--timeout",
        timeout,
        "some seconds",
    )
    if metric := plan.metric or metric_of(options):
        raise InputError(f"An audit needs returns, and a {metric} is none. Return what trading on each model earns.")


def real_run(
    search: Search, prices: Any, options: Mapping[str, Any], unsealed: Callable[[Dates], int] = len
) -> tuple[Subject, Sweep]:
    """The search on the real prices: on as many of their dates as are `unsealed`."""
    given = reading_options(options)
    layout = {name: value for name, value in given.items() if name in OF_PRICES or name == "periods_per_year"}
    layout["strategy_column"] = options.get("asset_column")
    kept = set(ReturnsOptions.__annotations__) - OF_PRICES | {"timezone"}
    reading, named = {name: value for name, value in given.items() if name in kept}, options.get("price_columns") or ()

    def window(calendar: Calendar) -> Mask:
        first, last, days = given.get("first_date"), given.get("last_date"), calendar.dates.astype("datetime64[D]")
        if calendar.period == "undated" and (first or last):
            raise InputError("The prices have no dates, so they can't be cut at one. Give them their dates.")
        inside = (days >= np.datetime64(first or days[0])) & (days <= np.datetime64(last or days[-1]))
        return np.asarray(inside & (np.arange(len(calendar)) < unsealed(calendar.dates)))

    named = [named] if isinstance(named, str) else list(map(str, named))
    timeout = options.get("timeout")
    return first_call(search, prices, reading_options(layout), named, window, reading_options(reading), timeout)


def with_assets(subject: Subject, real: Sweep, benchmark: object) -> Panel:
    """The real trials beside any assets that the benchmark names, which then mean holding them."""
    panel, market = real.returns, subject.market
    wanted = possible_columns(benchmark).difference(panel.names)
    if not (held := [at for at, name in enumerate(market.prices.names) if name in wanted]):
        return panel
    values = np.column_stack([panel.values, asset_returns(panel.calendar, market, market.real)[:, held]])
    return Panel(panel.calendar, [*panel.names, *(market.prices.names[at] for at in held)], np.asfortranarray(values))


def of_references(reading: ReadOptions) -> ReadOptions:
    """The options that are left to apply, once the trials have been read."""
    kept = {name: value for name, value in reading.items() if name in BenchmarkOptions.__annotations__}
    return reading_options(kept | {"shift": 0 if "shift" in reading else None})
