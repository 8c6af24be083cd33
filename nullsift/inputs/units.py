"""Strategies and a benchmark that each look plausible alone, but are a factor of 100 apart."""

import numpy as np

from nullsift.errors import InputError
from nullsift.inputs.benchmark import Term, benchmark_label
from nullsift.inputs.meaning import Meaning
from nullsift.inputs.options import kind_of
from nullsift.messages import quoted
from nullsift.options import ReadOptions
from nullsift.panel import Floats, Panel

# Bitcoin moves about 15 times as much as government bonds do.
_APART = 30
# A smaller ratio is telling when the strategies' volatility would be over 100% a year.
_APART_IF_WILD = 10
_WILD = 0.67
# A year's interest below the first has been divided by 100 for another series' sake. Cash is never as volatile as
# the second.
_LOW_INTEREST, _VOLATILE_CASH = 0.001, 0.1
_ENOUGH = 20
_SAMPLE = 200


def check_units(returns: Panel, meaning: Meaning, benchmark: Floats, term: Term, options: ReadOptions) -> None:
    """Refuse percentages against decimals, unless the units of both are known. `benchmark` is the term's returns."""
    label, rate = quoted(term.column or benchmark_label(term.source)), returns.calendar.periods_per_year
    kind = options.get("benchmark_kind") or (kind_of(options) if term.source is None else "returns")
    theirs_known = bool(options.get("benchmark_units")) or kind in ("equity", "pnl") or isinstance(term.source, Panel)
    ours_known = bool(meaning.units) or meaning.kind in ("equity", "pnl")
    in_percent = meaning.units == "percent"
    theirs = 0.0 if ours_known and theirs_known else _usual_move(benchmark)
    columns = range(0, len(returns.names), max(1, len(returns.names) // _SAMPLE)) if theirs else ()
    moves = sorted((move, column) for column in columns if (move := _usual_move(returns.values[:, column])))
    if not moves:
        return
    ours, column = moves[len(moves) // 2]
    wild = not ours_known and ours * np.sqrt(min(rate, 365)) > _WILD
    if ours / (_APART_IF_WILD if wild else _APART) > theirs or (in_percent and theirs / _APART > ours):
        raise InputError(
            f"Strategy {quoted(returns.names[column])} usually moves {ours:.3%} in a period and the benchmark {label} "
            f"{theirs:.3%}, as if one were in percent and the other decimal. Give both --units and "
            "--benchmark-units, each as percent or decimal."
        )


def check_interest(cash: Floats, term: Term, rate: float, options: ReadOptions) -> None:
    """Refuse a series that can't be each period's interest."""
    label, seen = quoted(term.column or benchmark_label(term.source)), cash[~np.isnan(cash)]
    if options.get("cash_units") or not len(seen):
        return
    yearly = float(np.quantile(seen, 0.9)) * rate
    inherited = term.source is not None and options.get("benchmark_units") == "percent"
    if inherited and len(seen) >= _ENOUGH and 0 < yearly < _LOW_INTEREST:
        raise InputError(f"--cash {label} would earn {yearly:.2%} a year. Add --cash-units, as percent or decimal.")
    if (volatility := float(seen.std() * np.sqrt(rate))) > _VOLATILE_CASH:
        raise InputError(
            f"--cash {label} has a volatility of {volatility:.0%} a year, so it is no interest. Name another series, "
            "or if it is right, add --cash-units."
        )


def _usual_move(series: Floats) -> float:
    """The median size of a risky series' moves, and 0 for cash or a short history, which say nothing of units."""
    moves = series[np.abs(series) > 0]
    return float(np.median(np.abs(moves))) if len(moves) >= _ENOUGH and np.mean(moves < 0) > 0.15 else 0.0
