"""Series from other sources than the strategies': a benchmark, factors, cash and turnover."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nullsift.errors import InputError
from nullsift.inputs.benchmark import Term, find_term
from nullsift.inputs.calendars import merge, select
from nullsift.inputs.files import as_path, expand, file_names
from nullsift.inputs.headings import RISK_FREE, plain
from nullsift.inputs.layout import Arranged, arrange
from nullsift.inputs.meaning import Meaning
from nullsift.inputs.options import metric_of, reading_options
from nullsift.inputs.plausibility import is_riskless
from nullsift.inputs.shifts import shifted
from nullsift.inputs.sources import load
from nullsift.inputs.table import check_present
from nullsift.inputs.values import to_returns
from nullsift.messages import listed, offer, quoted
from nullsift.options import ReadOptions, SpellingOptions
from nullsift.panel import Panel, Period


def meaning_of(part: Arranged, said: Meaning) -> Meaning:
    """What the user said of the values, unless the format or the cells themselves say otherwise."""
    if part.stated.kind is not None:
        said = Meaning(part.stated.kind, part.stated.units, said.role)
    if part.signed and len(part.signed) >= len(part.panel.names):
        return replace(said, units="decimal")
    return said


def returns_of(part: Arranged, names: list[str], said: Meaning) -> Panel:
    """Some of a table's series as simple decimal returns."""
    panel, meaning = select(part.panel, names), meaning_of(part, said)
    if part.signed and meaning.units == "percent":
        panel = replace(panel, values=panel.values * np.where([name in part.signed for name in panel.names], 100, 1))
    return to_returns(part.place, panel, replace(meaning, heading=part.heading))


def read_term(term: Term, options: ReadOptions, period: Period | None) -> tuple[str, Panel]:
    """The place and the returns of a benchmark's term, or of cash or the book, that has its own file or frame."""
    if isinstance(term.source, Panel):
        return f"the study's {term.role}", term.source
    if term.role == "cash":
        units = options.get("cash_units") or options.get("benchmark_units")
        options = options | {"benchmark_kind": options.get("cash_kind"), "benchmark_units": units}
    if term.role == "book":
        options = options | {"benchmark_kind": options.get("book_kind"), "benchmark_units": options.get("book_units")}
    role = f"the {term.role}"
    found = _arrange(term.source, role, options, period, [] if term.column is None else [term.column])
    if len(found.panel.names) != 1:
        way = (
            f"--{term.role} {quoted(f'{found.place}:COLUMN')}" if as_path(term.source) else "only its dates and values"
        )
        raise InputError(f"{found.place} holds several series: {listed(found.panel.names)}. Choose one: give {way}.")
    meaning = Meaning(metric_of(options) or options.get("benchmark_kind"), options.get("benchmark_units"), term.role)
    place = f"{found.place}: {role}" if as_path(term.source) else found.place
    panel = returns_of(found, list(found.panel.names), meaning)
    return place, shifted(panel, options.get("benchmark_shift") if term.role == "benchmark" else None)


def read_assets(source: object, assets: Sequence[str], options: ReadOptions, period: Period) -> tuple[str, Panel]:
    """The place and the returns of some series of a table, or of a folder that has a file for each."""

    def require_all(place: str, present: Sequence[str]) -> None:
        if lacking := sorted(set(assets).difference(present)):
            raise InputError(
                f"{place} has no series {quoted(lacking[0])}, which --benchmark-by asks for. "
                f"{offer(lacking[0], present)}"
            )

    if isinstance(source, Panel):
        require_all(place := "the study's benchmark", source.names)
        return place, source
    sources, _ = expand(source, ())
    parts = [
        _arrange(each, "the benchmark", options, period, list(assets), name or "")
        for each, name in zip(sources, file_names(sources), strict=True)
    ]
    place = str(as_path(source) or "the benchmark")
    require_all(place, [name for part in parts for name in (*part.panel.names, *part.passed_over)])
    parts = [part for part in parts if not set(assets).isdisjoint(part.panel.names)]
    meaning = Meaning(metric_of(options) or options.get("benchmark_kind"), options.get("benchmark_units"), "benchmark")
    panels = [shifted(returns_of(part, list(assets), meaning), options.get("benchmark_shift")) for part in parts]
    return place, merge(panels, [part.place for part in parts], options.get("periods_per_year"))


def read_factors(factors: object, options: ReadOptions, period: Period | None) -> tuple[str, Panel]:
    """The place and the returns of FILE, FILE:COLUMN,COLUMN or data in memory."""
    if isinstance(factors, Panel):
        return "the study's table of factors", factors
    term = find_term(1, factors, (), ()) if isinstance(factors, str) else Term(1, factors)
    if term is None or term.source is None:
        raise InputError(f"--factors: there is no file {quoted(factors)}. Give FILE or FILE:COLUMN,COLUMN.")
    named = list(dict.fromkeys(name.strip() for name in term.column.split(","))) if term.column else []
    found = _arrange(term.source, "the table of factors", options, period, named)
    riskless = [name for name, own in zip(found.panel.names, found.panel.values.T, strict=True) if is_riskless(own)]
    names = named or [
        name for name in found.panel.names if name not in riskless and not RISK_FREE.fullmatch(plain(name))
    ]
    if not names or (named and riskless):
        raise InputError(
            f"{found.place}: {quoted((riskless or found.panel.names)[0])} is a risk-free rate or a level, so it is no "
            "factor: it would take the place of alpha. Give factors' returns, and any interest as --cash."
        )
    panel = returns_of(found, names, Meaning("returns", options.get("benchmark_units"), "factors"))
    panel = Panel(panel.calendar, names, panel.values[:, [panel.names.index(name) for name in names]])
    return found.place, shifted(panel, options.get("benchmark_shift"))


def read_turnover(source: object, options: ReadOptions, period: Period | None) -> Panel:
    """Turnover from files that are laid out and named like those of the returns."""
    if isinstance(source, Panel):
        return source
    sources, _ = expand(source, ())
    layout = _spelling(options) | {"periods_per_year": options.get("periods_per_year")}
    parts = []
    for each, name in zip(sources, file_names(sources), strict=True):
        table = load(each, layout, "turnover")
        values = next((column for column in table.frame.columns if column.lower() == "turnover"), None)
        parts.append(arrange(table, layout | {"value_column": values}, period=period, file_name=name))
    return merge([part.panel for part in parts], [part.place for part in parts], options.get("periods_per_year"))


def _spelling(options: ReadOptions) -> ReadOptions:
    return reading_options({name: options.get(name) for name in SpellingOptions.__annotations__})


def _arrange(
    source: object, role: str, options: ReadOptions, period: Period | None, names: list[str], part: str | None = None
) -> Arranged:
    """All of a source's series, or those `names`. A `part` of several, so called, need not have them all."""
    kind = metric_of(options) or options.get("benchmark_kind")
    own = ReadOptions(
        kind=None if kind == "yield" else kind,
        units=options.get("benchmark_units"),
        columns=names,
        periods_per_year=options.get("periods_per_year"),
        timezone=options.get("timezone"),
    )
    try:
        return _series(source, role, own, period, names, part)
    except InputError:
        # The files need not be written alike, so the options of spelling apply here only if they are needed.
        if own | _spelling(options) == own:
            raise
        return _series(source, role, own | _spelling(options), period, names, part)


def _series(
    source: object, role: str, options: ReadOptions, period: Period | None, names: list[str], part: str | None
) -> Arranged:
    table = load(source, options, role)
    if part is not None:
        return arrange(table, options, period=period, file_name=part or None)
    found = arrange(table, options, names, period)
    if len(names) == 1 and not found.panel.names and names[0] in table.frame.columns:
        # FILE:COLUMN named the values of a long table.
        return arrange(table, options | {"columns": (), "value_column": names[0]}, period=period)
    for name in names:
        check_present(found.place, name, [*found.panel.names, *found.passed_over])
    return found
