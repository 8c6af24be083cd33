"""A source's cells before they have a meaning, and the headings that say what a column is."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import polars as pl

from nullsift.errors import InputError
from nullsift.messages import offer, quoted
from nullsift.options import Kind

Parameters = Mapping[str, Mapping[str, str | float]]

TEXT_TYPES = (pl.String, pl.Categorical, pl.Enum)
MISSING = (
    "",
    "NA",
    "N/A",
    "n/a",
    "#N/A",
    "<NA>",
    "NaN",
    "nan",
    "null",
    "NULL",
    "None",
    "na",
    "#NA",
    "#N/A N/A",
    "NAN",
    ".",
)

# In order of preference, and as `plain` spells them.
DATE_NAMES = (
    *("date", "dates", "datetime", "timestamp", "time", "dt"),
    *("yyyymm", "period", "day", "month", "year"),
)
STRATEGY_NAMES = (
    *("strategy", "strategyname", "strategyid", "trial", "trialid", "name", "signalname", "signal"),
    *("variable", "series", "model", "id", "ticker", "symbol"),
)
VALUE_NAMES = {
    "returns": ("return", "returns", "ret", "value"),
    "log-returns": ("logreturn", "logreturns", "return", "returns", "ret", "value"),
    "equity": ("equity", "nav", "price", "level", "value", "portfoliovalue", "balance", "adjclose", "close"),
    "pnl": ("pnl", "p&l", "profit", "value"),
}


@dataclass(frozen=True)
class Table:
    """`place` is what messages call the source. A column without a heading has the name "".

    `title` is the text above the table, and `remarks` say what was passed over. A backtester's output has
    its `maker`, and the `kind` of its values where the format fixes that.
    """

    place: str
    frame: pl.DataFrame
    parameters: Parameters = field(default_factory=dict)
    title: str = ""
    remarks: Sequence[str] = ()
    maker: str | None = None
    kind: Kind | None = None


def setting(value: object) -> str | float:
    """A parameter's value: a number if it reads as one."""
    try:
        number = float(str(value))
    except ValueError:
        return str(value)
    return number if math.isfinite(number) and "_" not in str(value) else str(value)


def from_levels(levels: Sequence[object], labels: Sequence[Sequence[object]]) -> tuple[list[str], Parameters]:
    """The names and parameters of columns that have a label on each of several levels."""
    keys = [str(level) if level else f"level_{position}" for position, level in enumerate(levels)]
    names = ["_".join(str(part) for part in label if part != "") for label in labels]
    return names, {
        name: dict(zip(keys, map(setting, label), strict=True)) for name, label in zip(names, labels, strict=True)
    }


def pick(frame: pl.DataFrame, names: Sequence[str]) -> pl.DataFrame:
    """Some columns. `select` and `drop` would read a name such as "*" as a pattern."""
    if list(names) == frame.columns:
        return frame
    return pl.DataFrame({name: frame.get_column(name) for name in names})


def without(frame: pl.DataFrame, names: Sequence[str]) -> pl.DataFrame:
    """All but some columns, which is quicker than `pick` when few go."""
    frame = frame.clone()
    for name in names:
        frame.drop_in_place(name)
    return frame


def plain(name: str) -> str:
    """A heading without its case, spaces and underscores."""
    return name.lower().replace("_", "").replace(" ", "")


def check_present(place: str, name: str, names: Sequence[str]) -> None:
    """Refuse a column that the user named and the source lacks."""
    if name not in names:
        raise InputError(f"{place}: there is no column {quoted(name)}. {offer(name, names)}")


def check_headings(place: str, names: Sequence[str]) -> None:
    """Refuse headings that don't tell the columns apart."""
    if "" in names[1:]:
        raise InputError(f"{place}: column {names.index('', 1) + 1} has no heading. Name it or remove it.")
    if len(set(names)) < len(names):
        name, count = Counter(names).most_common(1)[0]
        raise InputError(f"{place}: {count} columns are headed {quoted(name)}. Give each its own name.")
