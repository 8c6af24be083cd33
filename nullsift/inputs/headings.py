"""What headings mean. Each list is in order of preference, and as `plain` spells it."""

import re
from collections.abc import Sequence
from functools import lru_cache

from nullsift.options import Kind

_DRESS = re.compile(r"(?<=.)[(（][^()（）\d]*[)）]$|[\s_<>./-]")


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


ROW_LABELS = ("", "index", "unnamed:0", "indexlevel0")
# These head nothing but dates, where "month" or "period" might be a strategy.
DAY_NAMES = _words(
    "date dates datetime timestamp tradedate tradingdate tradedt trddt trdmnt opentime observationdate "
    "日期 交易日期 交易日 交易月份 净值日期 日付 datum fecha"
)
CLOCK_NAMES = _words("time 时间")
DATE_NAMES = (*DAY_NAMES, *CLOCK_NAMES, *_words("dt yyyymm period day week month year"))
STRATEGY_NAMES = _words(
    "strategy strategyname strategyid trial trialid name signalname signal variable series model id ticker symbol "
    "tscode stkcd indexcd windcode sinfowindcode permno code 策略名称 证券代码 股票代码 指数代码 基金代码 代码 "
    "证券简称 名称"
)

BAR_FIELDS = {
    "adjusted": _words("adjclose adjustedclose closeadj adjusted adjprcwd sdqadjclose 复权收盘价 后复权收盘价"),
    "close": _words("close closelast closeprice last price clsprc sdqclose 收盘 收盘价 日收盘价 收盘指数"),
    "previous": _words("preclose prevclose previousclose sdqpreclose 前收盘 前收盘价 昨收 昨收价"),
    "open": _words("open openprice opnprc sdqopen 开盘 开盘价 日开盘价 开盘指数"),
    "high": _words("high highprice hiprc sdqhigh 高 最高 最高价 日最高价 最高指数"),
    "low": _words("low lowprice loprc sdqlow 低 最低 最低价 日最低价 最低指数"),
    "volume": _words("volume vol tickvol dnshrtrd sdqvolume 成交量 交易量 amount 成交额"),
}
_RETURNS = _words("return returns ret value dretwd wretwd mretwd dretnd mretnd pctchg 收益率 日收益率 涨跌幅")
VALUE_NAMES: dict[Kind, tuple[str, ...]] = {
    "returns": _RETURNS,
    "log-returns": ("logreturn", "logreturns", *_RETURNS),
    "cumulative": (*_words("cumulativereturn cumulativereturns cumreturn cumret 累计收益 累计收益率"), *_RETURNS),
    "equity": (
        *_words("equity nav price level value portfoliovalue balance 复权净值 累计净值 净值 单位净值"),
        *BAR_FIELDS["adjusted"],
        *BAR_FIELDS["close"],
    ),
    "pnl": _words("pnl p&l profit value"),
    "loss": _words("loss error mse mae qlike value"),
    "score": _words("score ic rankic accuracy value"),
}
# These say what the values are, but not whose.
GENERIC = frozenset(
    _words("0 strategy dailyreturn dailyreturns monthlyreturn strategyreturn strategyreturns portfolio 策略收益")
).union(*VALUE_NAMES.values())

RISK_FREE = re.compile(r"rf|rfr|rf(rate|ret|return)|riskfree.*|cash|t?bills?|nrr.*|无风险.*")
YIELD = re.compile(
    r"tb\d+ms|(dtb|dgs|gs)\d+.{0,2}|\^?(irx|fvx|tnx)|fedfunds|dff|effr|sofr|estr|sonia|.*(ibor|yield).*|.*利率"
)
RUNNING_TOTAL = re.compile(r"cum.*|.*cum(ulative)?|.*累计.*")


@lru_cache(maxsize=1 << 16)
def plain(name: str) -> str:
    """A heading without its case, its punctuation, and any unit in brackets."""
    return _DRESS.sub("", name.lower())


def headed(names: Sequence[str], headings: Sequence[str]) -> list[str]:
    """The columns that have one of these headings, the likeliest first."""
    rank = {heading: position for position, heading in enumerate(headings)}
    return sorted((name for name in names if plain(name) in rank), key=lambda name: rank[plain(name)])
