"""Series from other sources than the strategies': a benchmark, factors, cash and turnover."""

from dataclasses import replace

import numpy as np

from nullsift.errors import InputError
from nullsift.inputs.benchmark import Term, find_term
from nullsift.inputs.calendars import merge, select
from nullsift.inputs.files import as_path, expand, file_names
from nullsift.inputs.layout import Arranged, arrange
from nullsift.inputs.sources import load
from nullsift.inputs.table import check_present
from nullsift.inputs.values import Meaning, to_returns
from nullsift.messages import listed, quoted
from nullsift.options import ReadOptions
from nullsift.panel import Panel, Period


def meaning_of(part: Arranged, said: Meaning) -> Meaning:
    """What the user said of the values, unless the format or the cells themselves say otherwise."""
    if part.kind is not None:
        return Meaning(part.kind, "decimal", said.prefix)
    if part.signed and len(part.signed) >= len(part.panel.names):
        return replace(said, units="decimal")
    return said


def returns_of(part: Arranged, names: list[str], said: Meaning) -> Panel:
    """Some of a table's series as simple decimal returns."""
    panel, meaning = select(part.panel, names), meaning_of(part, said)
    if part.signed and meaning.units == "percent":
        panel = replace(panel, values=panel.values * np.where([name in part.signed for name in panel.names], 100, 1))
    return to_returns(part.place, panel, meaning)


def read_term(term: Term, options: ReadOptions, period: Period | None) -> tuple[str, Panel]:
    """The place and the returns of a benchmark's term, or of cash, that has its own file or frame."""
    if isinstance(term.source, Panel):
        return f"the study's {term.role}", term.source
    if term.role == "cash":
        units = options.get("cash_units") or options.get("benchmark_units")
        options = options | {"benchmark_kind": options.get("cash_kind"), "benchmark_units": units}
    role = f"the {term.role}"
    found = _arrange(term.source, role, options, period, [] if term.column is None else [term.column])
    if len(found.panel.names) != 1:
        way = (
            f"--{term.role} {quoted(f'{found.place}:COLUMN')}" if as_path(term.source) else "only its dates and values"
        )
        raise InputError(f"{found.place} holds several series: {listed(found.panel.names)}. Choose one: give {way}.")
    meaning = Meaning(options.get("benchmark_kind") or "returns", options.get("benchmark_units"), f"--{term.role}-")
    place = f"{found.place}: {role}" if as_path(term.source) else found.place
    return place, returns_of(found, list(found.panel.names), meaning)


def read_factors(factors: object, options: ReadOptions, period: Period | None) -> tuple[str, Panel]:
    """The place and the returns of FILE, FILE:COLUMN,COLUMN or data in memory."""
    if isinstance(factors, Panel):
        return "the study's table of factors", factors
    term = find_term(1, factors, (), ()) if isinstance(factors, str) else Term(1, factors)
    if term is None or term.source is None:
        raise InputError(f"--factors: there is no file {quoted(factors)}. Give FILE or FILE:COLUMN,COLUMN.")
    named = list(dict.fromkeys(name.strip() for name in term.column.split(","))) if term.column else []
    found = _arrange(term.source, "the table of factors", options, period, named)
    names = named or [name for name in found.panel.names if name.upper() != "RF"]
    if not names:
        raise InputError(f"{found.place}: RF is the risk-free rate, and there is no other column. Give factor returns.")
    panel = returns_of(found, names, Meaning("returns", options.get("benchmark_units"), "--benchmark-"))
    return found.place, Panel(panel.calendar, names, panel.values[:, [panel.names.index(name) for name in names]])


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
    return {"date_format": options.get("date_format"), "decimal_mark": options.get("decimal_mark")}


def _arrange(source: object, role: str, options: ReadOptions, period: Period | None, names: list[str]) -> Arranged:
    """All of a source's series, or those `names`."""
    own = ReadOptions(
        kind=options.get("benchmark_kind") or "returns",
        columns=names,
        periods_per_year=options.get("periods_per_year"),
    )
    table = load(source, own, role)
    try:
        found = arrange(table, own, names, period)
    except InputError:
        # The files need not be written alike, so these two options apply here only if they are needed.
        if options.get("date_format") is None and options.get("decimal_mark") is None:
            raise
        own = own | _spelling(options)
        found = arrange(table, own, names, period)
    if len(names) == 1 and not found.panel.names and names[0] in table.frame.columns:
        # FILE:COLUMN named the values of a long table.
        return arrange(table, own | {"columns": (), "value_column": names[0]}, period=period)
    for name in names:
        check_present(found.place, name, [*found.panel.names, *found.passed_over])
    return found
