"""What the user chose as the benchmark: columns, files, and blends of them."""

import os
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from nullsift.errors import InputError
from nullsift.inputs.files import as_path, is_file
from nullsift.messages import listed, offer, quoted
from nullsift.panel import Panel
from nullsift.plan import CASH_WAYS, Plan, Role, source_of, yearly_rate

WAYS = (
    "Give --benchmark zero (for long-short or excess returns), a column's name, FILE, FILE:COLUMN, "
    'or a blend such as "0.6*stocks + 0.4*bonds".'
)
NO_BENCHMARK = f"No benchmark was chosen, and the verdict depends on it. {WAYS}"

_WEIGHT = r"(?:\d+\.?\d*|\.\d+)%?"
# Names hold signs too, as "Mkt-RF" does: one starts a term only between spaces, or before a weight.
_BETWEEN_TERMS = re.compile(rf"\s+(?=[-+]\s)|(?=[-+]\s*{_WEIGHT}\s*\*)")
_TERM = re.compile(rf"([-+]?)\s*(?:({_WEIGHT})\s*\*)?\s*(.*)", re.DOTALL)
_HEAVIEST = 10


@dataclass(frozen=True)
class Term:
    """A weighted series: a `column` of the input itself if there is no other `source`."""

    weight: float
    source: object = None
    column: str | None = None
    role: Role | Literal["book"] = "benchmark"


def benchmark_label(benchmark: object) -> str:
    """The benchmark in a few words, for the plan."""
    if isinstance(benchmark, str | os.PathLike):
        return str(benchmark).strip()
    columns = getattr(benchmark, "names" if isinstance(benchmark, Panel) else "columns", None)
    name = columns[-1] if columns is not None and len(columns) else getattr(benchmark, "name", None)
    return f"the series {quoted(name)}" if name else "a series given in Python"


def factors_label(factors: object) -> str | None:
    """The factors in a few words, for the plan."""
    if factors is None or isinstance(factors, str | os.PathLike):
        return None if factors is None else str(factors).strip()
    columns = getattr(factors, "columns", None)
    return "factors given in Python" + ("" if columns is None else f" ({listed(list(columns))})")


def cash_source(cash: object) -> object:
    """What to read for the interest on cash. A rate needs no reading."""
    return cash if yearly_rate(cash) is None else None


def cash_label(cash: object) -> str | None:
    """The interest on cash in a few words, for the plan."""
    return None if cash is None else str(cash) if cash_source(cash) is None else benchmark_label(cash)


def cash_term(cash: object, names: Sequence[str], inputs: Collection[Path]) -> Term:
    """The series of interest, given the input's series and files."""
    term = find_term(1, cash.strip(), names, inputs) if isinstance(cash, str) else Term(1, cash)
    if term is None:
        raise InputError(
            f"--cash: {quoted(cash)} is neither a column nor a file. {offer(str(cash), names)} {CASH_WAYS}"
        )
    return replace(term, role="cash")


def unread_columns(plan: Plan, given: Collection[str]) -> set[str]:
    """The columns that could be the plan's benchmark or cash, where those are not among the roles `given`."""
    roles: set[Role] = {"benchmark", "cash"}
    labels = filter(None, map(plan.label, roles.difference(given)))
    return {column for label in labels for column in possible_columns(source_of(label))}


def possible_columns(benchmark: object) -> set[str]:
    """Every column of the input that the benchmark could turn out to name."""
    if not isinstance(benchmark, str):
        return set()
    names = [benchmark.strip(), *(name for _, name in _weighted(benchmark))]
    return {*names, *(name.partition(":")[2] for name in names)} - {""}


def whole_files(*choices: object) -> list[Path]:
    """The files that a benchmark, factors or turnover take up whole, and that so hold no strategies."""
    texts = [str(choice) for choice in choices if isinstance(choice, str | os.PathLike)]
    paths = [as_path(name) for text in texts for name in (text, *(name for _, name in _weighted(text)))]
    return [path for path in paths if path and is_file(path)]


def parse_terms(
    benchmark: object, names: Sequence[str], inputs: Collection[Path], option: str = "--benchmark"
) -> list[Term]:
    """The terms of the benchmark, or of what is given like one, given the input's series and files. `zero` has none."""
    if benchmark is None:
        raise InputError(NO_BENCHMARK)
    if not isinstance(benchmark, str):
        return [Term(1, benchmark)]
    whole = find_term(1, benchmark.strip(), names, inputs)
    found = [
        (weight, name, find_term(weight, name, names, inputs)) for weight, name in _weighted(benchmark) or [(1, "")]
    ]
    # Whatever follows "FILE:" passes for a column, even the other terms of a blend.
    if whole and not (whole.source and whole.column and all(term for *_, term in found)):
        return [whole] if whole.weight else []
    terms, ways = [], WAYS.replace("--benchmark", option)
    for weight, name, term in found:
        if term is None:
            raise InputError(f"{option}: {quoted(name)} is neither a column nor a file. {offer(name, names)} {ways}")
        if abs(weight) >= _HEAVIEST:
            raise InputError(f"{option}: {quoted(name)} has a weight of {weight:g}. Write 60% as 0.6.")
        if term.source is not None or term.column is not None:
            terms.append(term)
    return terms


def _weighted(text: str) -> list[tuple[float, str]]:
    terms = []
    for part in _BETWEEN_TERMS.split(text):
        if part.strip() and (match := _TERM.fullmatch(part.strip())):
            sign, number, name = match.groups("1")
            terms.append((float(sign + number.rstrip("%")) / (100 if "%" in number else 1), name))
    return terms


def find_term(weight: float, text: str, names: Sequence[str], inputs: Collection[Path]) -> Term | None:
    """What one term names, if anything: zero, one of the input's series, or FILE[:COLUMN]."""
    if text.lower() == "zero":
        return Term(0)
    if text in names:
        return Term(weight, column=text)
    # Both a path and a column's name may hold a colon.
    for end in (len(text), *(match.start() for match in re.finditer(":", text))):
        path, column = as_path(text[:end]), text[end + 1 :] or None
        if path and is_file(path):
            is_own = column in names and any(path.samefile(other) for other in inputs)
            return Term(weight, None if is_own else path, column)
    return None
