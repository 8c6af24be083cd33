"""Arranged tables, a benchmark and factors, brought together as one checked sweep."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from nullsift.errors import InputError
from nullsift.figures import counted
from nullsift.inputs.benchmark import Term, benchmark_label
from nullsift.inputs.calendars import merge, span
from nullsift.inputs.comparison import compared
from nullsift.inputs.costs import find_turnover, net_of_costs
from nullsift.inputs.layout import Arranged, matching
from nullsift.inputs.meaning import Meaning
from nullsift.inputs.options import listed_in, reading_options, said_of
from nullsift.inputs.outside import meaning_of, read_factors, read_term, returns_of
from nullsift.inputs.shifts import shifted
from nullsift.inputs.spacing import check_series
from nullsift.messages import listed, quoted
from nullsift.options import ReadOptions
from nullsift.panel import Calendar, Floats, Frequency, Notes, Panel, Period, Sweep

# Beyond this share, the verdict would be on another history than the one the user gave.
MOST_UNCOVERED = 0.25
MINIMUM_PERIODS = 24


class ReadSpec:
    """What to read the strategies with, and how.

    `benchmark` is "zero", a column's name, "FILE", "FILE:COLUMN", a blend of those, data in memory or a `Panel`.
    `factors` is "FILE", "FILE:COLUMN,COLUMN", data in memory or a `Panel`, and `cash` is one series, given like
    a benchmark. A history of fewer than `minimum` periods is refused. Input that `joins` a study takes its
    frequency, and may be as short as one period.
    """

    def __init__(
        self,
        benchmark: object,
        options: ReadOptions,
        factors: object = None,
        cash: object = None,
        minimum: int = MINIMUM_PERIODS,
        joins: Frequency | None = None,
    ) -> None:
        self.benchmark, self.options, self.factors, self.cash = benchmark, reading_options(options), factors, cash
        self.period: Period | None = joins[0] if joins else None
        self.minimum = 1 if joins else minimum
        if joins:
            self.options.setdefault("periods_per_year", joins[1])


def places(parts: Sequence[Arranged]) -> str:
    """What messages call some tables together."""
    distinct = list(dict.fromkeys(part.place for part in parts))
    return distinct[0] if len(distinct) == 1 else f"{distinct[0]} and {len(distinct) - 1:,} more"


def strategy_names(parts: Sequence[Arranged], terms: Sequence[Term], options: ReadOptions) -> set[str]:
    """The tables' series, less those of the benchmark and those that the options leave out."""
    names = matching((name for part in parts for name in part.panel.names), listed_in(options, "columns"))
    return names - {term.column for term in terms if term.source is None} - set(listed_in(options, "ignore"))


def assemble(parts: Sequence[Arranged], holders: Sequence[Arranged], terms: Sequence[Term], spec: ReadSpec) -> Sweep:
    """The strategies in `parts`. `terms` are the benchmark's, then any of cash, and `holders` have their columns."""
    options, place = spec.options, places(parts)
    meaning = Meaning(options.get("kind"), options.get("units"), capital=options.get("capital"))
    returns, own = _series(parts, strategy_names(parts, terms, options), meaning, options, options.get("shift"))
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
    _check_length(place, int(_observed(returns).sum()), spec.minimum, "with returns", "Give a longer history.")
    turnover = find_turnover(parts, returns, options)
    returns = net_of_costs(returns, turnover, options.get("cost_bps"))

    outside = [_term(term, holders, options, whole.period) for term in terms]
    if spec.factors is not None:
        outside.append(read_factors(spec.factors, options, whole.period))
    meant = meaning_of(parts[0], meaning)
    sweep, remark = compared(returns, turnover, whole, own, inside, terms, outside, meant, options)
    returns, label = sweep.returns, benchmark_label(spec.benchmark)
    said = f"Benchmark: {label}{f' ({remark})' if remark else ''}."
    said += _coverage(f"--benchmark {quoted(label)}", returns, sweep.benchmark, spec)
    if sweep.cash is not None:
        said += f" Cash: {benchmark_label(spec.cash)}." + _coverage("--cash", returns, sweep.cash, spec)
    if sweep.factors is not None:
        said += f" Factors: {listed(outside[-1][1].names)}."
        said += _coverage("--factors", returns, sweep.factors.sum(axis=1), spec)
    names = set(returns.names)
    parameters = {name: values for part in parts for name, values in part.parameters.items() if name in names}
    left_out = _left_out(parts, len(whole) - len(whole.dates[inside]))
    closed = names.intersection(name for part in parts for name in part.stated.closed)
    warning = f" Open positions are not valued in {listed(sorted(closed))}, which can't be supported." if closed else ""
    notes = Notes(_summary(parts, returns, meaning, options) + warning, said, left_out)
    return replace(sweep, notes=notes, parameters=parameters, closed=closed)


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
    meaning = Meaning(kind or options.get("kind"), units or options.get("units"), term.role, options.get("capital"))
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
    if calendar.period != "undated":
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
