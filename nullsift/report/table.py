"""The table of every strategy: its first rows as HTML, and as many as fit packed for the page's script."""

import base64
import gzip
from dataclasses import dataclass
from typing import Any, Literal

import polars as pl

from nullsift.figures import Kind, figure, simulated_p
from nullsift.parameters import spelt
from nullsift.report import wording
from nullsift.validation.findings import Findings

PAGE_ROWS = 100
MOST_ROWS = 100_000
SAMPLED_ROWS = 4000
MOST_PARAMETERS, PRINTED_PARAMETERS, LONGEST_PARAMETER = 12, 2, 60
FIGURES = 6


@dataclass(frozen=True)
class Column:
    """`key` is the column of strategies.csv, and `style` its classes in the style sheet: `more` is left off paper.

    A figure has a `kind`, and perhaps the `level` that it is judged by. `best` is the end that sorts first.
    """

    key: str
    heading: str
    style: str = "number"
    kind: Kind | Literal["simulated_p", "setting", "text"] = "ratio"
    best: Literal["descending", "ascending"] = "descending"
    level: float | None = None

    def text(self, value: Any, replications: int) -> str:
        if self.kind in ("text", "setting"):
            return "" if value is None else spelt(value)
        if self.kind == "simulated_p":
            return simulated_p(value, replications, self.level)
        return figure(value, self.kind, self.level)


@dataclass(frozen=True)
class Table:
    """`packed` holds the values of the first `held` rows."""

    columns: list[Column]
    first_page: list[list[str]]
    held: int
    packed: str


def strategy_table(findings: Findings, most_bytes: int) -> Table:
    """The stored strategies, strongest first, up to a limit on rows and one on bytes."""
    rows = findings.strategies.head(MOST_ROWS)
    columns = [each for each in _columns(findings) if each.key == "strategy" or rows[each.key].count()]
    values = pl.DataFrame([_values(rows[each.key], each, findings).alias(str(k)) for k, each in enumerate(columns)])
    held = min(len(values), SAMPLED_ROWS)
    packed = _pack(values.head(held))
    if held < len(values) or len(packed) > most_bytes:
        while True:
            held = min(max(int(0.95 * held * most_bytes / len(packed)), 1), len(values))
            if len(packed := _pack(values.head(held))) <= most_bytes or held == 1:
                break
    first = [
        [column.text(value, findings.plan.replications) for column, value in zip(columns, row, strict=True)]
        for row in values.head(min(held, PAGE_ROWS)).iter_rows()
    ]
    return Table(columns, first, held, packed)


def _columns(findings: Findings) -> list[Column]:
    plan = findings.plan
    if plan.metric:
        own = [
            Column(
                "mean", f"Mean {plan.metric}", kind="value", best="ascending" if plan.metric == "loss" else "descending"
            ),
            Column("mean_excess", wording.EDGES[plan.metric].capitalize(), kind="value"),
            Column("in_confidence_set", "In the best set", "flag", "text"),
        ]
    else:
        own = [
            Column("forecast", "Forecast"),
            Column("forecast_low", "Low", "number more"),
            Column("forecast_high", "High", "number more"),
            Column("information_ratio", "Info. ratio"),
            Column("mean_excess", "Alpha a year" if plan.measure == "alpha" else "Excess a year", kind="return"),
            Column("volatility", "Volatility", kind="return", best="ascending"),
            Column("max_drawdown", "Drawdown", kind="return", best="ascending"),
            Column("beta", "Beta", best="ascending"),
            Column("weight", "Weight"),
            Column("bet", "Bet", "number more", "count", "ascending"),
            Column("shrunken_information_ratio", "Shrunken ratio", "number more"),
            Column("information_ratio_lower_bound", "Lower bound", "number more"),
        ]
    return [
        Column("strategy", wording.nouns(plan)[0].capitalize(), "name", "text", "ascending"),
        Column("status", "Status", "status", "text", "ascending"),
        *own,
        Column("t", "t"),
        Column("p", "Raw p", "number more", "p", "ascending", plan.alpha),
        Column("p_bh", "BH p", "number more", "p", "ascending", plan.fdr),
        Column("p_holm", "Holm p", "number", "p", "ascending", plan.alpha),
        Column("p_romano_wolf", "Romano-Wolf p", "number more", "simulated_p", "ascending", plan.alpha),
        Column("periods", "Periods", "number more", "count"),
        *(
            Column(key, key, "setting" + " more" * (k >= PRINTED_PARAMETERS), "setting", "ascending")
            for k, key in enumerate(_parameters(findings))
        ),
        Column("note", "Note", "note more", "text", "ascending"),
    ]


def _parameters(findings: Findings) -> list[str]:
    """Those that the report speaks of come first, and descriptions are left to strategies.csv."""
    grid = findings.diagnostics.grid if findings.diagnostics else None
    axes = [axis.name for axis in (grid.columns, grid.rows) if axis] if grid else []
    wanted = [
        findings.plan.benchmark_by,
        findings.mandate.group_by,
        *axes,
        *(each.parameter for each in findings.before_after),
    ]
    short = [
        key
        for key in findings.parameters
        if findings.strategies[key].dtype != pl.String
        or not (findings.strategies[key].str.len_chars() > LONGEST_PARAMETER).any()
    ]
    return sorted(short, key=lambda key: key.removeprefix("parameter_") not in wanted and key not in wanted)[
        :MOST_PARAMETERS
    ]


def _values(values: pl.Series, column: Column, findings: Findings) -> pl.Series:
    if column.key == "status":
        return values.replace_strict(wording.STATUSES)
    if values.dtype == pl.Boolean:
        return values.replace_strict({True: "Yes", False: "No"}, return_dtype=pl.String)
    if column.key == "mean_excess" and not findings.plan.metric:
        values = values * findings.periods_per_year
    return values.round_sig_figs(FIGURES) if values.dtype == pl.Float64 and column.kind != "setting" else values


def _pack(values: pl.DataFrame) -> str:
    return packed(values.select(pl.all().implode()).write_ndjson().encode())


def packed(data: bytes) -> str:
    return base64.b64encode(gzip.compress(data, compresslevel=3, mtime=0)).decode()
