"""Arranged tables, a benchmark and factors, brought together as one checked sweep."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from nullsift.errors import InputError
from nullsift.figures import counted
from nullsift.inputs.assets import Assets, Columns
from nullsift.inputs.attributes import Attributes
from nullsift.inputs.benchmark import Term, benchmark_label
from nullsift.inputs.calendars import merge, select, span
from nullsift.inputs.comparison import Strategies, compared, of_asset, side_by_side
from nullsift.inputs.compounding import join
from nullsift.inputs.costs import find_turnover, net_of_costs
from nullsift.inputs.layout import Arranged, matching
from nullsift.inputs.meaning import Meaning
from nullsift.inputs.options import listed_in, metric_of, reading_options, said_of
from nullsift.inputs.outside import meaning_of, read_assets, read_factors, read_term, returns_of
from nullsift.inputs.shifts import shifted
from nullsift.inputs.spacing import check_series
from nullsift.mandate import BY_SWEEP
from nullsift.messages import listed, quoted
from nullsift.options import ReadOptions
from nullsift.panel import Calendar, Dates, Floats, Frequency, Notes, Panel, Period, Sweep
from nullsift.parameters import Parameters, spelt

# Beyond this share, the verdict would be on another history than the one the user gave.
MOST_UNCOVERED = 0.25
MINIMUM_PERIODS = 24


class ReadSpec:
    """What to read the strategies with, and how.

    `benchmark` is "zero", a column's name, "FILE", "FILE:COLUMN", a blend of those, data in memory or a `Panel`.
    `factors` is "FILE", "FILE:COLUMN,COLUMN", data in memory or a `Panel`, and `cash` is one series, given like
    a benchmark, as is the `book`. With `assets`, the benchmark is a source of each strategy's own series. A history of
    fewer than `minimum` periods is refused. Input that `joins` a study takes its frequency, and may be as short as one
    period. With `by_file`, each strategy has its file's name as the parameter `sweep`. Live returns come with the
    dates that were `fed` before, and are left `side_by_side` with the series that they are compared with.
    """

    def __init__(
        self,
        benchmark: object,
        options: ReadOptions,
        factors: object = None,
        cash: object = None,
        minimum: int = MINIMUM_PERIODS,
        joins: Frequency | None = None,
        book: object = None,
        parameters: Attributes | None = None,
        assets: Assets | None = None,
        by_file: bool = False,
        fed: Dates | None = None,
    ) -> None:
        self.benchmark, self.options, self.factors, self.cash = benchmark, reading_options(options), factors, cash
        self.book, self.parameters, self.assets, self.by_file = book, parameters, assets, by_file
        self.period: Period | None = joins[0] if joins else None
        self.minimum, self.fed = 1 if joins else minimum, fed
        if joins:
            self.options.setdefault("periods_per_year", joins[1])


def places(parts: Sequence[Arranged]) -> str:
    """What messages call some tables together."""
    distinct = list(dict.fromkeys(part.place for part in parts))
    return distinct[0] if len(distinct) == 1 else f"{distinct[0]} and {len(distinct) - 1:,} more"


def strategy_names(parts: Sequence[Arranged], terms: Sequence[Term], spec: ReadSpec) -> set[str]:
    """The tables' series, less those of the benchmark and those that the options leave out."""
    names = matching((name for part in parts for name in part.panel.names), listed_in(spec.options, "columns"))
    own = names - {term.column for term in terms if term.source is None} - set(listed_in(spec.options, "ignore"))
    # A late benchmark may be fed alone.
    return own if own or spec.fed is None else names


def assemble(parts: Sequence[Arranged], holders: Sequence[Arranged], terms: Sequence[Term], spec: ReadSpec) -> Sweep:
    """The strategies in `parts`. `holders` have the columns of the benchmark's, cash's and the book's `terms`."""
    options, place = spec.options, places(parts)
    meaning = Meaning(options.get("kind"), options.get("units"), capital=options.get("capital"))
    names, of_book = strategy_names(parts, terms, spec), [term for term in terms if term.role == "book"]
    parameters, terms = _parameters(parts, names, spec), [term for term in terms if term.role != "book"]
    if spec.assets:
        # The input may hold the assets' own series too.
        named = spec.assets.named(names, parameters := spec.assets.completed(names, parameters))
        names -= {*named.values(), *map(spelt, spec.assets.known.values())} - named.keys()
        if not names:
            raise InputError(f"{place}: no strategy is left beside the benchmarks. Add one.")
    returns, own = _series(parts, names, meaning, options, options.get("shift"))
    if spec.period not in (None, returns.calendar.period):
        raise InputError(
            f"{place} is {returns.calendar.period} ({span(returns.calendar)}), but the study is {spec.period}. "
            "Bring it to the study's frequency."
        )
    if len(parts) > 1:
        check_series(place, returns)
    whole = returns.calendar
    inside = _window(place, whole, options)
    returns = Panel(replace(whole, dates=whole.dates[inside]), returns.names, np.asfortranarray(returns.values[inside]))
    if spec.fed is None or not len(returns.calendar):
        _check_length(place, int(_observed(returns).sum()), spec.minimum, "with returns", "Give a longer history.")
    turnover = find_turnover(parts, returns, options)
    returns = net_of_costs(returns, turnover, options.get("cost_bps"))

    outside = [_term(term, holders, options, whole.period) for term in terms]
    assets = spec.assets.columns(returns.names, parameters) if spec.assets else {}
    if assets:
        where, panel = read_assets(spec.benchmark, list(assets), options, whole.period)
        terms = [*(Term(1, spec.benchmark, asset) for asset in assets), *terms]
        outside[:0] = [(f"{where}, {quoted(asset)}", select(panel, [asset])) for asset in assets]
    if spec.factors is not None:
        outside.append(read_factors(spec.factors, options, whole.period))
    read = Strategies(returns, turnover, whole, own, inside, meaning_of(parts[0], meaning), assets)
    if spec.fed is not None:
        sweep = side_by_side(read, terms, outside, options, spec.fed)
        notes = Notes(_summary(parts, returns, meaning, options))
        names -= {term.column for term in terms if term.source is None}
        return replace(sweep, returns=select(sweep.returns, names), notes=notes)
    sweep, remark = compared(read, terms, outside, options)
    returns, said = sweep.returns, _of_references(sweep, assets, remark, spec)
    if sweep.factors is not None:
        said += f" Factors: {listed(outside[-1][1].names)}."
        said += _coverage("--factors", returns, sweep.factors.sum(axis=1), spec)
    if of_book:
        sweep = replace(sweep, book=_book(of_book, holders, returns, spec))
    parameters = {name: settings for name, settings in parameters.items() if name in names}
    left_out = _left_out(parts, len(whole) - len(whole.dates[inside]))
    closed = names.intersection(name for part in parts for name in part.stated.closed)
    warning = f" Open positions are not valued in {listed(sorted(closed))}, which can't be supported." if closed else ""
    notes = Notes(_summary(parts, returns, meaning, options) + warning, said, left_out)
    return replace(sweep, notes=notes, parameters=parameters, closed=closed)


def _parameters(parts: Sequence[Arranged], names: set[str], spec: ReadSpec) -> Parameters:
    """Those that the user gave outrank the input's own."""
    found = {name: settings for part in parts for name, settings in part.parameters.items() if name in names}
    for name, settings in spec.parameters.of(names).items() if spec.parameters else ():
        found[name] = {**found.get(name, {}), **settings}
    for part in parts if spec.by_file else ():
        found |= {name: {BY_SWEEP: part.place, **found.get(name, {})} for name in names.intersection(part.panel.names)}
    return found


def _of_references(sweep: Sweep, assets: Columns, remark: str | None, spec: ReadSpec) -> str:
    """A sentence each on the benchmark and on cash, which must cover the strategies."""
    returns, label = sweep.returns, benchmark_label(spec.benchmark)
    own = f"each strategy's own, by {quoted(spec.assets.by)}, from " if spec.assets else ""
    said = f"Benchmark: {own}{label}{f' ({remark})' if remark else ''}."
    if not assets:
        said += _coverage(f"--benchmark {quoted(label)}", returns, sweep.benchmark, spec)
    gaps = [
        asset
        for (asset, columns), series in zip(assets.items(), sweep.benchmark.T, strict=False)
        if columns and _coverage(f"The benchmark {quoted(asset)}", of_asset(returns, columns), series, spec)
    ]
    if gaps:
        said += f" Some periods have no return for {listed(gaps)}, and are not tested."
    if sweep.cash is not None:
        said += f" Cash: {benchmark_label(spec.cash)}." + _coverage("--cash", returns, sweep.cash, spec)
    return said


def _book(terms: Sequence[Term], holders: Sequence[Arranged], returns: Panel, spec: ReadSpec) -> Floats:
    """It is read last, and has no say in which periods are tested."""
    calendar = returns.calendar
    parts = [join(*_term(term, holders, spec.options, calendar.period), calendar)[:, 0] for term in terms]
    book = np.sum([term.weight * part for term, part in zip(terms, parts, strict=True)], axis=0)
    shared = int(np.count_nonzero(~np.isnan(book)))
    _check_length("--book", shared, spec.minimum, "of overlap with the strategies", "Give a longer history.")
    return np.asarray(book)


def _series(
    parts: Sequence[Arranged], names: set[str], meaning: Meaning, options: ReadOptions, shift: int | None
) -> tuple[Panel, list[Calendar]]:
    """The named series as returns, from whichever files hold them, and those files' calendars."""
    chosen = [(part, held) for part in parts if (held := [name for name in part.panel.names if name in names])]
    panels = [shifted(returns_of(part, held, meaning), shift) for part, held in chosen]
    merged = merge(panels, [part.place for part, _ in chosen], options.get("periods_per_year"))
    return merged, [panel.calendar for panel in panels]


def _term(term: Term, holders: Sequence[Arranged], options: ReadOptions, period: Period) -> tuple[str, Panel]:
    if term.source is not None:
        return read_term(term, options, period)
    kind, units = said_of(term.role, options)
    # To say that the strategies are returns, however they look, vouches for no other column.
    inherited = None if options.get("kind") == "returns" else options.get("kind")
    meaning = Meaning(kind or inherited, units or options.get("units"), term.role, options.get("capital"))
    shift = options.get("benchmark_shift") if term.role == "benchmark" else None
    return f"The {term.role} {quoted(term.column)}", _series(holders, {str(term.column)}, meaning, options, shift)[0]


def _window(place: str, calendar: Calendar, options: ReadOptions) -> slice:
    """The rows from --first-date to --last-date."""
    if options.get("first_date") is None and options.get("last_date") is None:
        return slice(None)
    if calendar.period == "undated":
        raise InputError(f"{place}: there are no dates for --first-date or --last-date to apply to. Leave them out.")
    days = calendar.dates.astype("datetime64[D]")
    first = days.searchsorted(np.datetime64(options.get("first_date") or days[0]))
    return slice(first, days.searchsorted(np.datetime64(options.get("last_date") or days[-1]), side="right"))


def _observed(returns: Panel) -> NDArray[np.bool_]:
    if not np.isnan(returns.values[:, 0]).any():
        return np.ones(len(returns.calendar), dtype=bool)
    return np.asarray(~np.isnan(returns.values).all(axis=1))


def _coverage(where: str, returns: Panel, series: Floats, spec: ReadSpec) -> str:
    """A sentence on the periods that a series leaves uncovered, unless they are too many."""
    calendar, observed = returns.calendar, _observed(returns)
    covered, uncovered = (np.flatnonzero(observed & mask).tolist() for mask in (~np.isnan(series), np.isnan(series)))
    _check_length(where, len(covered), spec.minimum, "of overlap with the strategies", "Give one that covers them.")
    if not uncovered:
        return ""
    ends = f"first {calendar.label(uncovered[0])}, last {calendar.label(uncovered[-1])}"
    which = f"{len(uncovered):,} of the periods ({ends})"
    if covered and len(uncovered) > max(3, MOST_UNCOVERED * observed.sum()):
        first, last = calendar.label(covered[0]), calendar.label(covered[-1])
        raise InputError(
            f"{where} covers {first} to {last}, and has no return for {which}, of {observed.sum():,} from "
            f"{span(calendar)}. Give one that covers them, or test a part with --first-date and --last-date."
        )
    return f" It has no return for {which}, which are not tested."


def _check_length(where: str, periods: int, minimum: int, what: str, way_out: str) -> None:
    if periods < max(minimum, 1):
        raise InputError(f"{where}: too few periods {what}: {periods}, where the minimum is {minimum}. {way_out}")


def _summary(parts: Sequence[Arranged], returns: Panel, meaning: Meaning, options: ReadOptions) -> str:
    calendar, count = returns.calendar, len(returns.names)
    layout = " and ".join(dict.fromkeys(part.layout for part in parts))
    values = " and ".join(
        dict.fromkeys(
            "percentages, by their signs" if part.signed else str(meaning_of(part, meaning)) for part in parts
        )
    )
    if shift := options.get("shift"):
        values += f", moved {counted(abs(shift), 'period', 'periods')} {'later' if shift > 0 else 'earlier'}"
    if options.get("cost_bps"):
        values += f", less {options.get('cost_bps'):g} basis points of turnover"
    length = counted(len(calendar), f"{calendar.period} period", f"{calendar.period} periods")
    rate = f"{calendar.periods_per_year:,g} a year"
    if metric_of(options):
        periods = "in order" if calendar.period == "undated" else span(calendar)
    elif calendar.period != "undated":
        periods = f"{span(calendar)}, {rate}"
    else:
        periods = rate if options.get("periods_per_year") else f"assumed to be {rate} (set periods_per_year otherwise)"
    return (
        f"Read {counted(count, 'strategy', 'strategies')} from {places(parts)} ({layout}), as "
        f"{values}: {length}, {periods}."
    )


def _left_out(parts: Sequence[Arranged], periods: int) -> str:
    items = list(dict.fromkeys(remark for part in parts for remark in part.remarks))[:6]
    if columns := list(dict.fromkeys(name for part in parts for name in part.left_out)):
        items.insert(0, listed(columns))
    if others := {name for part in parts for name in part.passed_over}:
        items.append(f"{len(others):,} series that --columns does not match")
    if periods:
        items.append(f"{counted(periods, 'period', 'periods')} outside the dates asked for")
    return f"Left out: {'; '.join(items)}." if items else ""
