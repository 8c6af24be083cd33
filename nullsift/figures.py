"""The formatter: a figure reads the same in the page, its charts and the terminal. figures.js is its twin."""

import math
from collections.abc import Callable
from decimal import ROUND_CEILING, Context
from typing import Literal

Kind = Literal["count", "p", "error", "probability", "ratio", "level", "return", "share", "amount", "growth", "value"]
MISSING = "–"
SMALLEST_P = 1e-300


def figure(value: float | None, kind: Kind, level: float | None = None) -> str:
    """`value` as people read a figure of this kind, or a dash where there is none.

    Where rounding would hide which side of its test's `level` the value lies on, that is shown instead:
    a DSR of 0.9499 reads <0.95, since 0.950 would look like a pass.
    """
    if value is None or not math.isfinite(value):
        return MISSING
    style = _STYLES[kind]
    if level is not None and value != level and style(value) == style(level):
        return f"{'<' if value < level else '>'}{level:g}"
    return style(value)


def simulated_p(p: float | None, replications: int, level: float | None = None) -> str:
    """A bootstrap p-value. One that no replication reached is only known to lie below the resolution."""
    if p is None or not at_floor(p, replications):
        return figure(p, "p", level)
    bound = Context(prec=2, rounding=ROUND_CEILING).create_decimal_from_float(p).normalize()
    return f"<{bound:f}" if level is None or float(bound) <= level else figure(p, "p", level)


def at_floor(p: float, replications: int) -> bool:
    """Whether no replication reached the statistic. Trials that were not kept may have added a little to `p`."""
    return p < 2 / (replications + 1)


def stated(name: str, text: str) -> str:
    """A figure in a sentence: p = 0.012, or p < 0.0001."""
    return f"{name} {text[0]} {text[1:]}" if text[0] in "<>" else f"{name} = {text}"


def counted(count: int, one: str, many: str) -> str:
    """A count with its noun: 1 strategy, 2,000 strategies."""
    return f"{figure(count, 'count')} {one if count == 1 else many}"


def _p_value(value: float) -> str:
    # A p-value of zero has underflowed; it is no certainty.
    if value < SMALLEST_P:
        return f"<{SMALLEST_P}"
    if value >= 0.01:
        return f"{value:.3f}"
    if value >= 0.000095:
        return f"{value:.4f}" if value >= 0.00095 else f"{value:.5f}"
    return f"{value:.1e}".replace("e-0", "e-")


def _probability(value: float) -> str:
    if value > 0.999:
        return ">0.999"
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def _share(value: float) -> str:
    if 0 < value < 0.01:
        return "<1%"
    return ">99%" if 0.99 < value < 1 else f"{value:.0%}"


def _amount(value: float) -> str:
    if 0 < value < 1:
        return f"{value:.2g}"
    return f"{value:,.1f}".removesuffix(".0") if value < 100 else f"{value:,.0f}"


def _value(value: float) -> str:
    """In a user's own units, whatever their size."""
    if value and not 1e-4 <= abs(value) < 1e9:
        return f"{value:.3e}".replace("e-0", "e-").replace("e+0", "e+").replace("-", "−")
    decimals = max(3 - math.floor(math.log10(abs(value))), 0) if value else 0
    return f"{value:z,.{decimals}f}".replace("-", "−")


_STYLES: dict[Kind, Callable[[float], str]] = {
    "count": lambda value: f"{value:,.0f}",
    "p": _p_value,
    "error": lambda value: f"±{value:.4f}",
    "probability": _probability,
    "ratio": lambda value: f"{value:z,.2f}".replace("-", "−"),
    "level": lambda value: f"{100 * value:g}%",
    "return": lambda value: f"{value:z,.{1 if abs(value) >= 0.00995 else 2}%}".replace("-", "−"),
    "share": _share,
    "amount": _amount,
    "value": _value,
    "growth": lambda value: f"{value:,.2f}" if 0.1 <= value < 1e6 else f"{value:.2g}",
}
