"""How often an audit passes, and how often it finds look-ahead."""

from collections import Counter
from functools import partial
from statistics import mean, median

import nullsift
from benchmarks.audits import leaks, markets, searches

SEARCHES = searches.greedy, searches.fitted


def replayed(search, seed, **market):
    found = nullsift.audit(search, markets.closes(seed, **market), seed=seed)
    return found.p <= 0.05, found.verdict == "supported", found.replays, [each.kind for each in found.look_ahead]


def probed(search, seed):
    prices = markets.bars(seed, list(markets.SHOCKS.values())[seed % 4])
    return ", ".join(each.kind for each in nullsift.audit(search, prices, replays=19, seed=seed).look_ahead)


def rates(pool, runs, search, label, **market):
    passed, supported, replays, kinds = zip(*pool.map(partial(replayed, search, **market), range(runs)), strict=True)
    accused = mean(bool({"ahead", "own_bar"}.intersection(each)) for each in kinds)
    figures = [f"{each:.1%}" for each in (mean(passed), mean(supported), accused)]
    print("|", " | ".join([search.__name__, label, *figures, f"{median(replays):.0f}, {mean(replays):.0f}"]), "|")


def level(pool, runs):
    print(
        "| search | market | p ≤ 0.05 | supported | taken for a leak | replays: median, mean |\n" + "| --- " * 6 + "|"
    )
    for search in SEARCHES:
        for name, shocks in markets.SHOCKS.items():
            rates(pool, runs, search, name, shocks=shocks)
        rates(pool, runs, search, "five correlated assets, GARCH", shocks=markets.garch, assets=5)


def power(pool, runs):
    for search in SEARCHES:
        rates(pool, runs // 5, search, "autocorrelation 0.25", autocorrelation=0.25)


def look_ahead(pool, runs):
    def found(search):
        kinds = Counter(filter(None, pool.map(partial(probed, search), range(runs // 10))))
        return "; ".join(f"{count} {kind}" for kind, count in kinds.most_common()) or "0"

    print(f"\n| rule | found, of {runs // 10} | alarms when honest |\n| --- | --- | --- |")
    for rule in leaks.LEAKS:
        cells = [found(partial(rule, leak=leak)) for leak in (True, False)]
        print("|", " | ".join([rule.__name__.replace("_", " "), *cells]), "|")
    for rule in leaks.HONEST:
        print(f"| {rule.__name__.replace('_', ' ')} | | {found(rule)} |")
