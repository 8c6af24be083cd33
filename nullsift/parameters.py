"""Each strategy's parameters: numbers or text, by its name."""

import re
from collections.abc import Iterable, Mapping

from nullsift.errors import InputError
from nullsift.messages import offer

Value = str | float
Settings = Mapping[str, Value]
Parameters = Mapping[str, Settings]
# A window of 2000 periods is no year, so a bare number is a date only under a heading such as these.
DATED = re.compile(r"year|yr|date|pub|launch|incept|since|live|discover|found|sample_?(start|end)", re.IGNORECASE)


def spelt(value: Value) -> str:
    """As it would be written in a heading: 600519, not 600519.0."""
    return value if isinstance(value, str) else f"{value:.15g}"


def asset_of(parameters: Parameters, strategy: str, by: str) -> str:
    """The name of a strategy's own benchmark, which is empty if it has none."""
    return spelt(parameters.get(strategy, {}).get(by, ""))


def in_order(values: Iterable[Value]) -> list[Value]:
    return sorted(values, key=lambda value: (isinstance(value, str), value))


def names_of(parameters: Parameters) -> list[str]:
    return list(dict.fromkeys(name for settings in parameters.values() for name in settings))


def check_known(option: str, name: str, parameters: Parameters) -> None:
    """Refuse an option that names a parameter which no strategy has."""
    if not any(name in settings for settings in parameters.values()):
        known = names_of(parameters)
        way_out = offer(name, known) if known else "Give a table of each strategy's with --parameters."
        raise InputError(f"{option}: no strategy has a parameter {name!r}. {way_out}")
