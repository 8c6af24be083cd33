"""Which columns of a table are prices, and of which asset. Headings say so where they can, and otherwise behaviour."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import numpy as np

from nullsift.inputs.bars import FIELDS, by_ticker
from nullsift.inputs.headings import RISK_FREE, YIELD, plain
from nullsift.inputs.wandering import ENOUGH, jumpiness
from nullsift.panel import Floats

_QUOTES = ("vwap", "bid", "ask", "mid", "settle", "settlement", "bidprice", "askprice")
_FIELDS = (
    FIELDS
    | {name: name for name in _QUOTES}
    | {name[0]: name for name in ("open", "high", "low", "close", "volume")}
    | {f"adj{name}": f"adjusted {name}" for name in ("open", "high", "low")}
)
_BAR = ("open", "high", "low", "close")
_NO_PRICE = re.compile(
    r"(^|[\W_])(vix|volume|turnover|signal|sentiment|score|factor|feature|rate|yield|spread|ratio|rsi|atr|adx|oi|"
    r"interest|shares|mktcap|marketcap)([\W_\d]|$)"
)
# A price's moves are not this persistent, though a moving average's are.
_SMOOTH = 0.75
# Dickey and Fuller's statistic, which a random walk all but never passes. A calm series may revert and be a price.
_REVERTING, _CALM = 40, 0.4


@dataclass(frozen=True)
class Asset:
    """`bar` has the column of each field that it has: close, and any of open, high, low and adjusted.

    Each column in `tied` keeps its ratio to a field, or to the `previous` close. Those `inside` stay within the bar.
    """

    name: str
    bar: dict[str, str]
    tied: dict[str, str] = field(default_factory=dict)
    inside: Collection[str] = ()

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys([*self.bar.values(), *self.tied]))


def find_assets(columns: Mapping[str, Floats], periods_per_year: float, named: Collection[str]) -> list[Asset]:
    """`columns` has one ticker's history of each numeric column. Only those `named` are prices, if any is."""
    positive = [name for name, values in columns.items() if _is_positive(values) and (not named or name in named)]
    groups = {
        ticker: bar
        for ticker, fields in by_ticker(positive, _FIELDS).items()
        # A lone letter is as likely to be a ticker as a field.
        if (bar := {each: name for each, name in fields.items() if each != "volume"})
        and (len(bar) > 2 or any(len(name) > len(ticker) + 2 for name in bar.values()))
    }
    assets = [_asset(ticker, bar) for ticker, bar in groups.items()]
    used = {name for asset in assets for name in asset.columns}
    rest = [name for name in positive if name not in used]
    lone = [name for name in rest if named or len(columns) == 1 or _is_price(name, columns[name], periods_per_year)]
    return assets + [Asset(name, {"close": name}) for name in lone]


def _asset(ticker: str, fields: dict[str, str]) -> Asset:
    close = fields.get("close") or fields.get("adjusted") or next(iter(fields.values()))
    bar = {each: name for each, name in fields.items() if each in (*_BAR, "adjusted") and name != close}
    tied = {}
    for each, name in fields.items():
        if name != close and each not in _BAR:
            anchor = each.removeprefix("adjusted ")
            tied[name] = anchor if anchor == "previous" or (anchor in bar and anchor in _BAR) else "close"
    return Asset(ticker or close, bar | {"close": close}, tied, [fields["vwap"]] if "vwap" in fields else [])


def _is_positive(values: Floats) -> bool:
    """A suspended share is priced at zero, and oil has been below it."""
    above = np.count_nonzero(values > 0)
    return bool(above > 1 and np.count_nonzero(values < 0) <= 0.01 * above)


def _is_price(name: str, values: Floats, periods_per_year: float) -> bool:
    if _NO_PRICE.search(name.lower()) or RISK_FREE.fullmatch(plain(name)) or YIELD.fullmatch(plain(name)):
        return False
    logs = np.log(values[values > 0])
    moves = np.diff(logs)
    if min(np.count_nonzero(moves > 0), np.count_nonzero(moves < 0)) < max(3, 0.1 * np.count_nonzero(moves)):
        return False
    centred = moves - moves.mean()
    if len(moves) < ENOUGH or centred[1:] @ centred[:-1] > _SMOOTH * (centred @ centred):
        return False
    jumps = float(jumpiness(logs[:, None])[0])
    is_calm = np.abs(moves).mean() * np.sqrt(periods_per_year) < _CALM and jumps < 0.8
    return bool(jumps < 0.25 or len(logs) * jumps**2 / 2 < _REVERTING or is_calm)
