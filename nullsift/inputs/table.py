"""A source's cells before they have a meaning."""

import math
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import polars as pl

from nullsift.errors import InputError
from nullsift.messages import offer, quoted
from nullsift.options import Kind, Units
from nullsift.parameters import Parameters

TEXT_TYPES = (pl.String, pl.Categorical, pl.Enum)
# Dates and names are among the first columns of a table, or else last.
LABELS_WITHIN = 16
CODE = re.compile(r"0\d+")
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
    "--",
)


@dataclass(frozen=True)
class Stated:
    """What a format itself says of its values, which outranks the options.

    `closed` names the series that count only closed trades. A `run` is named after its code, as other runs may be.
    """

    kind: Kind | None = None
    units: Units = "decimal"
    closed: Collection[str] = ()
    run: bool = False


@dataclass(frozen=True)
class Table:
    """`place` is what messages call the source. A column without a heading has the name "".

    `title` is the text above the table, and `remarks` say what was passed over. A known format has its `maker`.
    """

    place: str
    frame: pl.DataFrame
    parameters: Parameters = field(default_factory=dict)
    title: str = ""
    remarks: Sequence[str] = ()
    maker: str | None = None
    stated: Stated = Stated()


def setting(value: object) -> str | float:
    """A parameter's value: a number if it reads as one, which a code such as 000777 does not."""
    try:
        number = float(text := str(value))
    except ValueError:
        return text
    return number if math.isfinite(number) and "_" not in text and not CODE.fullmatch(text) else text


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
