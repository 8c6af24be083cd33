"""Before against after, where a parameter gives each strategy a date, such as that of its publication."""

from functools import partial
from itertools import islice

import numpy as np
import polars as pl

from nullsift.parameters import DATED, names_of, spelt
from nullsift.stats._kernels.compiled import kernel
from nullsift.stats.arrays import Floats, Ints
from nullsift.stats.folds import COUNT, ENOUGH, SUM, annual_ratio, fold_sums
from nullsift.validation.decisions import BeforeAfter
from nullsift.validation.diagnostics.values import rounded
from nullsift.validation.shards import Job, Shard
from nullsift.validation.universe import Universe

DAY, MONTH, YEAR = r"^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T ].*)?$", r"^(\d{4})-(\d\d)$", r"^([12]\d{3})$"
MOST_PARAMETERS = 5


def before_after(universe: Universe, tested: Ints) -> list[BeforeAfter]:
    """For each parameter that gives dates. The day, month or year itself is before."""
    named = names_of(universe.parameters) if universe.calendar.period != "undated" else ()
    dated = ((name, own) for name in named if (own := _cuts(universe, name)).any())
    cuts = dict(islice(dated, MOST_PARAMETERS))
    if not cuts:
        return []
    table, yearly, found = np.array([*cuts.values()]), universe.calendar.periods_per_year, []
    jobs = (
        Job("sum a shard round its dates", partial(_either_side, table[:, rows]), rows, (table[:, rows].tobytes(),))
        for rows in universe.in_shards()
    )
    for name, sums in zip(cuts, np.concatenate([*universe.run(jobs)], axis=-1)[..., tested], strict=True):
        ratios = np.array([annual_ratio(side, yearly) for side in sums])
        both = ((sums[:, COUNT] >= ENOUGH) & ~np.isnan(ratios)).all(axis=0)
        if both.any():
            ratios, returns = ratios[:, both], yearly * sums[:, SUM, both] / sums[:, COUNT, both]
            ratio_before, ratio_after, before, after = map(rounded, (*ratios.mean(axis=1), *returns.mean(axis=1)))
            weaker = int((ratios[1] < ratios[0]).sum())
            found.append(BeforeAfter(name, int(both.sum()), ratio_before, ratio_after, before, after, weaker))
    return found


def _either_side(cuts: Ints, shard: Shard) -> Floats:
    series = shard.excess()
    return np.array([_split_sums(series, np.ascontiguousarray(own)) for own in cuts])


def _cuts(universe: Universe, name: str) -> Ints:
    """How many periods each strategy has up to its date. Zero where it has no date."""
    distinct = {settings[name] for settings in universe.parameters.values() if name in settings}
    values = [value for value in distinct if DATED.search(name) or (isinstance(value, str) and value[:4].isdigit())]
    if not values:
        return np.zeros(0, np.int64)
    text = pl.lit(pl.Series(map(spelt, values), dtype=pl.String))
    forms = [(DAY, "$1-$2-$3", "1d"), (MONTH, "$1-$2-01", "1mo")]
    if DATED.search(name):
        forms += [(YEAR, "$1-01-01", "1y"), (r"^(\d{4})(\d\d)(\d\d)$", "$1-$2-$3", "1d")]
    ends = pl.select(
        pl.coalesce(
            pl.when(text.str.contains(form))
            .then(text.str.replace(form, day))
            .str.to_date("%Y-%m-%d", strict=False)
            .dt.offset_by(length)
            for form, day, length in forms
        )
    ).to_series()
    places = np.where(ends.is_null(), 0, np.searchsorted(universe.calendar.dates, ends.to_numpy()))
    by_value: dict[object, int] = dict(zip(values, places.tolist(), strict=True))
    return np.array([by_value.get(universe.parameters.get(each, {}).get(name), 0) for each in universe.names])


@kernel
def _split_sums(series: Floats, cuts: Ints) -> Floats:
    sums = np.empty((2, 3, len(series)))
    for j in range(len(series)):
        own = fold_sums(series[j : j + 1], np.array([0, cuts[j], series.shape[1]]))
        # Assigning the slice whole takes seconds to compile.
        for side, k in np.ndindex(2, 3):
            sums[side, k, j] = own[side, k, 0]
    return sums
