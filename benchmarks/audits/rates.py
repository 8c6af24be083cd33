"""How often an audit passes, and how often it finds look-ahead."""

from collections import Counter
from functools import partial

import numpy as np

import nullsift
from benchmarks.audits import leaks, markets, searches
from nullsift.auditing.case import Case, real_run
from nullsift.auditing.replays import Replays, rank
from nullsift.plan import Plan
from nullsift.validation.audits import LEAKS
from nullsift.validation.universe import Universe

SEARCHES = searches.greedy, searches.fitted
WORLDS = {name: {"shocks": shocks} for name, shocks in markets.SHOCKS.items()}
WORLDS["five correlated assets, GARCH"] = {"shocks": markets.garch, "assets": 5}


def replayed(search, seed, **market):
    """The replays alone, which take half an audit's time. Nothing else in it can turn a failure into a pass."""
    subject, real = real_run(search, markets.closes(seed, **market), {})
    case = Case.of(subject, real, Universe.of(real, Plan("zero")))
    ranking = rank(partial(map, case.subject.attempt), case.scores, 199, seed, 0.05, Replays())
    return ranking.p[ranking.champion] <= 0.05, len(ranking.replies)


def audited(search, seed, **market):
    found = nullsift.audit(search, markets.closes(seed, **market), seed=seed)
    return found.verdict == "supported", any(each.kind in LEAKS for each in found.look_ahead)


def probed(search, seed):
    prices = markets.bars(seed, list(markets.SHOCKS.values())[seed % 4])
    return ", ".join(each.kind for each in nullsift.audit(search, prices, replays=19, seed=seed).look_ahead)


def level(pool, runs):
    print(f"| market | greedy, of {runs:,} | fitted | replays: median, mean |\n" + "| --- " * 4 + "|")
    for name, market in WORLDS.items():
        found = np.array(
            [list(pool.map(partial(replayed, each, **market), range(runs), chunksize=10)) for each in SEARCHES]
        )
        passed, replays = (f"{each:.1%}" for each in found[..., 0].mean(axis=1)), found[..., 1]
        print("|", " | ".join([name, *passed, f"{np.median(replays):.0f}, {replays.mean():.0f}"]), "|")


def power(pool, runs):
    print(f"\n| search | supported, of {runs // 5} | taken for a leak |\n| --- | --- | --- |")
    for search in SEARCHES:
        found = list(pool.map(partial(audited, search, autocorrelation=0.25), range(runs // 5)))
        print("|", " | ".join([search.__name__, *(f"{each:.1%}" for each in np.mean(found, axis=0))]), "|")


def accusations(pool, runs):
    for search in SEARCHES:
        jobs = [
            pool.submit(audited, search, seed, **market) for market in WORLDS.values() for seed in range(runs // 25)
        ]
        accused = sum(job.result()[1] for job in jobs)
        print(f"{search.__name__}: {accused} of {len(jobs)} with no edge are taken for a leak.")


def look_ahead(pool, runs):
    def found(search):
        kinds = Counter(filter(None, pool.map(partial(probed, search), range(runs // 50))))
        return "; ".join(f"{count} {kind}" for kind, count in kinds.most_common()) or "0"

    print(f"\n| rule | found, of {runs // 50} | alarms when honest |\n| --- | --- | --- |")
    for rule in leaks.LEAKS:
        cells = [found(partial(rule, leak=leak)) for leak in (True, False)]
        print("|", " | ".join([rule.__name__.replace("_", " "), *cells]), "|")
    for rule in leaks.HONEST:
        print(f"| {rule.__name__.replace('_', ' ')} | | {found(rule)} |")
