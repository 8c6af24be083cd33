"""Checking what the user has said about an input."""

import math
from collections.abc import Callable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any, Literal, cast, get_args, get_origin
from zoneinfo import ZoneInfo

from nullsift.errors import InputError, checked_moment, require
from nullsift.options import BenchmarkKind, Kind, Metric, ReadOptions, Units

_CHOICES = {
    name: get_args(first)
    for name, hint in ReadOptions.__annotations__.items()
    if get_origin(first := get_args(hint)[0]) is Literal
}
_OF_RETURNS = ("units", "turnover", "cost_bps", "benchmark_kind", "benchmark_units")


def reading_options(given: Mapping[str, Any]) -> ReadOptions:
    """Those of some options that say how to read, each in one spelling. What was not given is left out."""
    options = {
        name: value for name, value in given.items() if name in ReadOptions.__annotations__ and value is not None
    }
    for name in options.keys() & {"columns", "ignore", "strategy_column"}:
        names = [options[name]] if isinstance(options[name], str | int) else options[name]
        options[name] = tuple(dict.fromkeys(map(str, names)))
    for name, value in options.items():
        flag = f"--{name.replace('_', '-')}"
        if name in ("first_date", "last_date"):
            options[name] = str(checked_moment(flag, str(value)[:10]).date())
        elif name in ("periods_per_year", "capital") or (name == "cost_bps" and value):
            require(isinstance(value, Real) and 0 < float(value) < math.inf, flag, value, "a positive number")
        elif name in ("shift", "benchmark_shift"):
            require(isinstance(value, Integral) and abs(int(value)) <= 100, flag, value, "a whole number, such as -1")
            options[name] = int(value)
        elif name == "encoding":
            require(_accepts("0".encode, value), flag, value, "a text encoding, such as gbk or cp1252")
        elif name == "timezone":
            require(_accepts(ZoneInfo, value), flag, value, "a zone's name, such as Asia/Shanghai or UTC")
        elif name in _CHOICES:
            require(value in _CHOICES[name], flag, value, f"one of: {', '.join(_CHOICES[name])}")
    if "table" in options and "query" in options:
        raise InputError("--table and --query both say what to read. Give one of them.")
    if (options.get("kind") == "pnl") != ("capital" in options):
        raise InputError("--kind pnl and --capital go together: a return is profit over capital. Give both.")
    if (metric := metric_of(options)) and (idle := [name for name in _OF_RETURNS if name in options]):
        raise InputError(f"--{idle[0].replace('_', '-')} has no effect: a {metric} is taken as it is. Leave it out.")
    return cast(ReadOptions, options)


def _accepts(look_up: Callable[[str], object], name: Any) -> bool:
    try:
        look_up(name)
    except (LookupError, OSError, TypeError, ValueError):
        return False
    return True


def kind_of(options: ReadOptions) -> Kind:
    return options.get("kind") or "returns"


def metric_of(options: Mapping[str, Any]) -> Metric | None:
    """What the values are, if they are no returns."""
    return options.get("kind") if options.get("kind") in get_args(Metric) else None


def said_of(role: str, options: ReadOptions) -> tuple[BenchmarkKind | None, Units | None]:
    """The kind and the units that were given for the benchmark, for cash or for the book."""
    if role == "cash":
        return options.get("cash_kind"), options.get("cash_units")
    if role == "book":
        return options.get("book_kind"), options.get("book_units")
    return options.get("benchmark_kind"), options.get("benchmark_units")


def turnover_name(options: ReadOptions) -> str:
    """The column that the turnover could be, if it was given as text."""
    return given if isinstance(given := options.get("turnover"), str) else ""


def listed_in(options: ReadOptions, name: Literal["columns", "ignore", "strategy_column"]) -> Sequence[str]:
    return options.get(name) or ()
