"""Price bars, cut down to each ticker's close. Known headings name the fields, and otherwise their relations do."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, permutations

import numpy as np
import polars as pl

from nullsift.errors import InputError
from nullsift.inputs.calendars import period_of, weekdays
from nullsift.inputs.cells import legible
from nullsift.inputs.clocks import Stamps
from nullsift.inputs.headings import BAR_FIELDS, VALUE_NAMES, headed, plain
from nullsift.inputs.options import kind_of
from nullsift.inputs.table import Stated, Table, pick
from nullsift.inputs.wandering import ENOUGH, jumpiness
from nullsift.messages import listed, quoted
from nullsift.options import DecimalMark, ReadOptions
from nullsift.panel import Floats

# The column of each of one ticker's fields.
Bar = dict[str, str]

FIELDS = {heading: field for field, headings in BAR_FIELDS.items() for heading in headings}
_SAMPLE, _LONG = 100, 50
# Vendors' bars have a few closes outside their range, and some by no more than rounding.
_MOSTLY, _ROUNDING = 0.95, 1e-9
_MOST_RELATIVES = 16


def closes(
    table: Table, stamps: Stamps | None, naming: Sequence[str], options: ReadOptions, wanted: Collection[str]
) -> tuple[Table, Stamps | None] | None:
    """The closes, the `naming` columns and the `wanted` ones, if the table has bars. Its dates are in `stamps`."""
    frame, mark = table.frame, options.get("decimal_mark")
    fields = [name for name in frame.columns if name not in naming]
    if len(fields) < 2 or (naming and kind_of(options) != "equity" and headed(fields, VALUE_NAMES["returns"])):
        return None
    rows = np.arange(frame.height) if stamps is None else np.argsort(stamps.dates, kind="stable")
    if naming:
        labels = frame[naming[0]].alias("")
        rows = rows[labels.eq_missing(labels.mode().sort()[0]).to_numpy()[rows]]
    cells = pick(frame, fields)
    sample = legible(cells[rows[:: -(-len(rows) // _SAMPLE)]], mark)
    is_price = np.asarray((sample > 0).any(axis=0) & ~(sample < 0).any(axis=0))
    if not is_price.any():
        return None
    prices = {name: _logs(sample[:, at]) for at, name in enumerate(fields) if is_price[at]}
    bars = _by_headings(fields, prices) or _by_relations(table.place, cells, rows, prices, mark)
    if not bars:
        return None
    signed = [name for at, name in enumerate(fields) if (sample[:, at] < 0).any() and kind_of(options) != "equity"]
    _check_alone(table.place, bars, signed, prices, wanted)
    if stamps is None and _runs_backwards(cells, next(iter(bars.values())), mark):
        raise InputError(f"{table.place}: these bars run from newest to oldest. Add their dates, or reverse the rows.")
    chosen = {ticker: _close(frame, bar, stamps, naming, mark) for ticker, bar in bars.items()}
    used = [close.name for close in chosen.values()]
    kept = [close if close.name in wanted else close.alias(name) for name, close in chosen.items()]
    kept += [frame[name] for name in frame.columns if name in naming or (name in wanted and name not in used)]
    if stamps and _names_its_weeks(frame, stamps):
        stamps = replace(stamps, values=stamps.values + np.timedelta64(1, "D"))
    remarks = [*table.remarks, *([listed(rest)] if (rest := sorted({*fields} - {*used, *wanted})) else [])]
    maker, stated = f"prices in {listed(used)}", Stated("equity")
    return replace(table, frame=pl.DataFrame(kept), parameters={}, remarks=remarks, maker=maker, stated=stated), stamps


def _check_alone(
    place: str, bars: dict[str, Bar], signed: Sequence[str], prices: Collection[str], wanted: Collection[str]
) -> None:
    """Refuse other columns that are as likely to be the strategies: `signed` ones, or `prices` beside half a bar."""
    if returns := [name for name in signed if name not in wanted]:
        raise InputError(
            f"{place} has price bars beside {listed(returns)}. To read the prices, add --kind equity (for a "
            "benchmark, --benchmark-kind equity). To read another column, name it with --columns or --value-column."
        )
    (bar, *more), own = bars.values(), {name for bar in bars.values() for name in bar.values()}
    others = [name for name in prices if name not in own and name not in wanted and plain(name) not in FIELDS]
    if others and not more and (own.intersection(wanted) or (len(bar) > 1 and bar.keys().isdisjoint({"open", "high"}))):
        raise InputError(
            f"{place} has prices beside {listed(others)}. Name the strategies with --columns, and add --kind equity."
        )


def by_ticker(names: Sequence[str], fields: Mapping[str, str] = FIELDS) -> dict[str, Bar]:
    """The columns whose headings name a field. A ticker stands beside it: Close_SPY or SPY.Close."""
    groups = defaultdict[str, Bar](dict)
    for name in sorted(names, key=lambda name: plain(name) in ("price", "last")):
        parts = [(name[: mark.start()], name[mark.end() :]) for mark in re.finditer(r"[_. ]", name)]
        for heading, ticker in [(name, ""), *parts[::-1], *(part[::-1] for part in parts)]:
            if field := fields.get(plain(heading)):
                groups[ticker].setdefault(field, name)
                break
    return groups


def _by_headings(names: Sequence[str], prices: dict[str, Floats]) -> dict[str, Bar]:
    """The bars, by the names that their series get."""
    groups = by_ticker(names)
    closed = {ticker: bar for ticker, bar in groups.items() if len(bar) > 1 and bar.keys() & {"close", "adjusted"}}

    def holds(bar: Bar) -> bool:
        high, low, close = (prices.get(bar.get(field, "")) for field in ("high", "low", "close"))
        if high is not None and low is not None:
            # A settlement price, or an adjusted one, is often outside the day's range.
            is_range = len(high) >= _LONG and _between(low, high, high) and jumpiness((high - low)[:, None])[0] > 0.9
            return is_range or (close is not None and _between(low, close, high))
        is_priced = close is not None or bar.get("adjusted") in prices
        return is_priced and (bool(bar.keys() & {"volume", "previous"}) or bar.keys() >= {"close", "adjusted"})

    if "" in closed and holds(closed[""]):
        return {"close": closed[""]}
    closed.pop("", None)
    closed = closed if 2 * sum(map(holds, closed.values())) > len(closed) else {}
    # A lone ticker's close keeps its heading.
    return {ticker if len(closed) > 1 else bar.get("adjusted") or bar["close"]: bar for ticker, bar in closed.items()}


def _between(low: Floats, inner: Floats, high: Floats) -> bool:
    seen = np.isfinite(low) & np.isfinite(inner) & np.isfinite(high)
    inside = (low - _ROUNDING <= inner) & (inner <= high + _ROUNDING)
    return bool(seen.any() and inside[seen].mean() >= _MOSTLY)


def _by_relations(
    place: str, cells: pl.DataFrame, rows: np.ndarray, prices: dict[str, Floats], mark: DecimalMark | None
) -> dict[str, Bar]:
    """`prices` has a sample of each positive column's logarithms."""
    names, logs = list(prices), np.column_stack(list(prices.values()))
    # Many strategies' curves are soon seen to be no bars.
    if len(names) < 3 or not any(_insides(logs, range(0, len(names), -(-len(names) // _SAMPLE)))):
        return {}
    groups = [[names[at] for at in inside] for inside in _insides(logs, range(len(names)))]
    # In a short history, a few of many curves pass for a bar by chance.
    if (40 if len(logs) >= _LONG else 6) * len(groups) < len(names):
        return {}
    bars = [_open_and_close(place, inside, _logs(legible(pick(cells, inside)[rows], mark))) for inside in groups]
    return {bar["close"] if len(bars) > 1 else "close": bar for bar in bars}


def _insides(logs: Floats, probes: range) -> Iterator[list[int]]:
    """For each bar, the columns between its high and its low.

    Strategies' curves drift apart, however alike they are. The fields of a bar stay together.
    """
    # Among few columns of some length, a close alone does not stay between two others by chance.
    done, fewest = set[int](), 1 if logs.shape[1] < 6 and len(logs) >= _LONG else 2
    for probe in (each for each in probes if each not in done):
        gaps = logs - logs[:, [probe]]
        seen = np.count_nonzero(~np.isnan(gaps), axis=0)
        near = np.flatnonzero((seen > ENOUGH) & (np.nansum(np.abs(gaps), axis=0) < 0.25 * seen))
        family = [at for at in near[_steadiness(gaps[:, near]) >= 0.75].tolist() if at not in done]
        if not fewest + 2 <= len(family) <= _MOST_RELATIVES:
            continue
        ranges = {pair: logs[:, pair[1]] - logs[:, pair[0]] for pair in permutations(family, 2)}
        open_ranges = [pair for pair, width in ranges.items() if 4 * np.sum(width > _ROUNDING) > seen[list(pair)].min()]
        for low, high in sorted(open_ranges, key=lambda pair: np.nanmean(ranges[pair])):
            others = (at for at in family if at not in (low, high))
            inside = [at for at in others if _between(logs[:, low], logs[:, at], logs[:, high])]
            spreads = np.column_stack([ranges[pair] for pair in combinations([low, high, *inside], 2)])
            if len(inside) >= fewest and (steady := _steadiness(spreads)).mean() > 1 and steady.min() > 0.7:
                done.update(family)
                yield inside
                break


def _steadiness(gaps: Floats) -> Floats:
    """The jumpiness of each column, where a constant one counts as independent values do."""
    return np.nan_to_num(jumpiness(gaps.round(7)), nan=1.4)


def _logs(values: Floats) -> Floats:
    return np.log(np.where(values > 0, values, np.nan))


def _apart(first: Floats, second: Floats) -> float:
    gaps = np.abs(first - second)
    return float(np.nansum(gaps) / max(np.count_nonzero(~np.isnan(gaps)), 1))


def _open_and_close(place: str, names: Sequence[str], logs: Floats) -> Bar:
    """The next bar opens about where this one closed."""
    if len(names) == 1:
        return {"close": names[0]}
    moves, pairs = np.diff(logs, axis=0), permutations(range(len(names)), 2)
    gaps = {(close, opening): _apart(logs[:-1, close], logs[1:, opening]) for close, opening in pairs}
    close, opening = best = min(gaps, key=gaps.__getitem__)
    # Where two columns give the same returns, it is no matter which is which.
    alike = 0.05 * _apart(moves[:, close], 0 * moves[:, close])
    if any(gaps[best] > 0.85 * gap for (at, _), gap in gaps.items() if _apart(moves[:, at], moves[:, close]) > alike):
        raise InputError(
            f"{place}: these look like price bars, but it is not evident which of {listed(names)} is the close. "
            f"Name it, as in --value-column {quoted(names[close])}, or name the strategies with --columns."
        )
    return {"close": names[close], "open": names[opening]}


def _runs_backwards(cells: pl.DataFrame, bar: Bar, mark: DecimalMark | None) -> bool:
    if not bar.keys() >= {"open", "close"}:
        return False
    opening, close = _logs(legible(pick(cells, [bar["open"], bar["close"]]), mark)).T
    return len(close) > ENOUGH and _apart(close[1:], opening[:-1]) < 0.7 * _apart(close[:-1], opening[1:])


def _close(
    frame: pl.DataFrame, bar: Bar, stamps: Stamps | None, naming: Sequence[str], mark: DecimalMark | None
) -> pl.Series:
    """The adjusted close. An exchange's previous close allows for that day's split or dividend, and so gives one."""
    name = bar.get("adjusted") or bar["close"]
    if "adjusted" in bar or "previous" not in bar or stamps is None:
        return frame[name]
    close, previous = legible(pick(frame, [name, bar["previous"]]), mark).T
    # A suspended share has a close of zero.
    ticker, legible_closes = frame[naming[0]] if naming else 0, np.count_nonzero(~np.isnan(close))
    close = np.where(close > 0, close, np.nan)
    rows = pl.DataFrame({"close": close, "previous": previous, "date": stamps.dates, "ticker": ticker}).fill_nan(None)
    step = pl.col("close").forward_fill().shift() / pl.col("previous")
    steps = rows.select(pl.when(step.is_finite()).then(step).over("ticker", order_by="date")).to_series()
    if frame[name].count() > legible_closes or not np.median(np.abs(steps.fill_null(1).to_numpy() - 1)) < 1e-6:
        return frame[name]
    factor = pl.col("step").fill_null(1).cum_prod().over("ticker", order_by="date")
    return rows.with_columns(step=steps).select(pl.col("close") * factor).to_series().alias(name)


def _names_its_weeks(frame: pl.DataFrame, stamps: Stamps) -> bool:
    """MetaTrader and Investing.com date a week by the Sunday before it, and pandas by the one that ends it."""
    is_theirs = frame.columns[0].startswith("<") or str(frame[0, -1]).endswith("%")
    return is_theirs and weekdays(stamps.dates) == {6} and period_of(stamps.dates) == "weekly"
