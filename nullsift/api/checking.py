"""A one-off answer: in process, with no server and nothing recorded."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack, cast

import nullsift
from nullsift.keywords import with_keywords
from nullsift.options import CheckOptions, Data, ReadOptions, ReturnsOptions
from nullsift.progress import log

if TYPE_CHECKING:
    import polars as pl

    from nullsift.validation.universe import Universe


@with_keywords
def check(
    returns: Data, benchmark: Data | None = None, *, trials: int | None = None, **options: Unpack[CheckOptions]
) -> "nullsift.Result":
    """Test which strategies beat the benchmark once the whole search is paid for.

    Parameters
    ----------
    returns
        One or more files, folders or patterns, with a column or a name for each strategy. In Python, also a Polars
        or pandas frame, or a NumPy array of periods × strategies.
    benchmark
        What must be beaten: `zero`, a column's name, FILE, FILE:COLUMN, a blend such as `0.6*a + 0.4*b`, or in
        Python a series.
    trials
        How many strategies were tried, kept or not (default: those given).
    **options
        How to read the input, the plan of the tests, and what to decide.

    Returns
    -------
    Result
        The verdict, the champion, the portfolio, and a row for each strategy.

    References
    ----------
    Benjamini and Hochberg (1995), Holm (1979), Hansen (2005), and Bailey and López de Prado (2014).

    Examples
    --------
    >>> result = nullsift.check(nullsift.synthetic_returns(), "synthetic_market", trials=1000)
    >>> result.verdict, result.champion.name
    ('supported', 'synthetic_edge_1.6')
    """
    from nullsift.decision.pipeline import validate
    from nullsift.runtime.compiler import compiling_ahead

    with compiling_ahead():
        return nullsift.Result.of(validate(universe_of(returns, benchmark, trials=trials, **options)))


def universe_of(returns: Data, benchmark: Data | None, *, trials: int | None = None, **options: Any) -> "Universe":
    from nullsift.inputs.reading import read
    from nullsift.ledger.given import Given, assets_of, check_beatable, under
    from nullsift.mandate import BY_SWEEP, Mandate
    from nullsift.parameters import check_known
    from nullsift.validation.universe import Universe

    given = Given.of(benchmark, options)
    plan = given.plan(None)
    mandate = Mandate(**given.mandate)
    further = {"book": given.book, "parameters": given.parameters, "by_file": mandate.group_by == BY_SWEEP}
    sweep = read(returns, options=under(plan, given.reading), assets=assets_of(plan), **given.sources, **further)
    check_beatable(plan, sweep)
    if mandate.group_by:
        check_known("--group-by", mandate.group_by, sweep.parameters)
    log.info("%s", sweep.notes)
    return Universe.of(sweep, plan, trials, mandate)


@with_keywords
def read_returns(source: Data, **options: Unpack[ReturnsOptions]) -> "pl.DataFrame":
    """See what `check` would make of a source.

    Parameters
    ----------
    source
        Anything that `check` takes as its returns.
    **options
        How to read it.

    Returns
    -------
    polars.DataFrame
        The dates, if any, then each strategy's simple decimal returns. Null means no observation.

    Examples
    --------
    >>> nullsift.read_returns(np.array([100.0, 102.0, 96.9]), kind="equity").to_series().round(2).to_list()
    [0.02, -0.05]
    """
    import numpy as np
    import polars as pl

    from nullsift.inputs.reading import read

    sweep = read(source, "zero", cast(ReadOptions, options), minimum=1)
    log.info("%s", replace(sweep.notes, compared=""))
    calendar, names = sweep.returns.calendar, list(sweep.returns.names)
    values = sweep.returns.values
    has_gaps = bool(np.isnan(values.sum()))
    # Polars is slow to make very many short columns, but quick to turn a frame.
    if len(names) > 20 * len(calendar):
        frame = pl.DataFrame(values.T, orient="row", nan_to_null=has_gaps).transpose(column_names=names)
    else:
        frame = pl.DataFrame(values, names, orient="row", nan_to_null=has_gaps)
    if calendar.period == "undated":
        return frame
    dates = calendar.dates if calendar.period == "intraday" else calendar.dates.astype("datetime64[D]")
    return frame.insert_column(0, pl.Series("__date__" if "date" in names else "date", dates))
