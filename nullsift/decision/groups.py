"""Each family's own SPA test, with Holm's correction across the families."""

from collections import defaultdict
from dataclasses import replace
from functools import partial

import numpy as np

from nullsift.parameters import Value
from nullsift.stats.arrays import CONSISTENT, Floats, Ints, Mask
from nullsift.stats.bootstrap import Tiles
from nullsift.stats.corrections import adjust
from nullsift.stats.superiority import bootstrap_p
from nullsift.stats.threads import cores, on_all_cores
from nullsift.validation.decisions import Group
from nullsift.validation.marginals import EXTRA_ROW_REPLICATIONS
from nullsift.validation.resampling import Entrants, whole_search_p
from nullsift.validation.shards import Job, Shard
from nullsift.validation.verdict import Outcome

# Replications that should exceed a champion which only just passes.
EXCEEDANCES = 10
FAMILIES_AT_ONCE = 32


def groups(outcome: Outcome) -> list[Group]:
    """The strongest first. There are none unless the mandate asks."""
    universe, marginals = outcome.universe, outcome.marginals
    if (key := universe.mandate.group_by) is None:
        return []
    families = defaultdict[Value | None, list[int]](list)
    for row, name in enumerate(universe.names):
        families[universe.parameters.get(name, {}).get(key)].append(row)
    rank = np.full(len(universe.names), -1)
    rank[marginals.rows[outcome.ranking]] = np.arange(len(marginals.rows))
    # Each family's places among the tested, its champion first.
    members = [outcome.ranking[np.sort(ranks[ranks >= 0])] for ranks in map(rank.__getitem__, families.values())]
    own = np.array([marginals.robust.p[places[0]] if len(places) else 1.0 for places in members])
    p = whole_search_p(universe, universe.trials, adjust(_own_p(outcome, members, own), "holm"), own)
    found, annual = [], np.sqrt(universe.calendar.periods_per_year)
    for (value, rows), places, p_spa in zip(families.items(), members, p.tolist(), strict=True):
        champion, ratio = None, None
        if len(places):
            champion = universe.names[marginals.rows[places[0]]]
            ratio = float(marginals.tested.mean[places[0]] / marginals.tested.deviation[places[0]] * annual)
        if marginals.charges.search.kind == "adaptive" and not universe.is_proven(str(champion)):
            p_spa = 1.0
        confirmed = int(np.count_nonzero(outcome.p_holm[places] <= universe.plan.alpha))
        found.append(Group(value, len(rows), confirmed, champion, ratio, p_spa))
    return sorted(found, key=lambda each: (each.p_spa, -(each.information_ratio or -np.inf), str(each.group)))


def _own_p(outcome: Outcome, members: list[Ints], own: Floats) -> Floats:
    """Each family's SPA p-value, as if it were the whole search.

    The union bound stands in for it where the bootstrap could not resolve so small a p, or the family has no chance.
    """
    universe, plan, t = outcome.universe, outcome.universe.plan, outcome.resampled.t
    p = np.minimum(own * [max(len(places), 1) for places in members], 1)
    wanted = max(EXTRA_ROW_REPLICATIONS, round(EXCEEDANCES * len(members) / plan.alpha))
    setting = replace(outcome.marginals.main, replications=min(wanted, plan.replications))
    whole, floor = replace(outcome.marginals.at_main_length(), settings=(setting,)), 1 / (setting.replications + 1)
    hopeful = (own < max(1 / len(members), plan.alpha)) & (p > floor)
    family = np.full(len(whole.rows), -1)
    for k in np.flatnonzero(hopeful).tolist():
        family[members[k]] = k if len(members[k]) > 1 else -1

    def job(rows: Ints) -> Job[dict[int, Mask]]:
        own = family[places := np.searchsorted(whole.rows, rows)]
        inside = {k: np.flatnonzero(own == k) for k in np.unique(own).tolist()}
        families = {k: (Entrants(whole, places[some]), some, t[members[k][0]]) for k, some in inside.items()}
        return Job("bootstrap a shard's groups", partial(_outdone, families), rows)

    outdone: dict[int, Mask] = {}
    for found in universe.run(map(job, universe.in_shards(whole.rows[family >= 0]))):
        outdone |= {k: mask | outdone.get(k, False) for k, mask in found.items()}
    for k, mask in outdone.items():
        p[k] = bootstrap_p(mask, t[members[k][0]])
    return p


def _outdone(families: dict[int, tuple[Entrants, Ints, float]], shard: Shard) -> dict[int, Mask]:
    """The replications in which each family's members in a shard reach the t of its champion."""
    series, keys = shard.excess(), list(families)

    def reach(some: list[int]) -> dict[int, Mask]:
        entrants, rows, t = zip(*map(families.__getitem__, some), strict=True)
        tiles = [each.tiled(series, own)[1] for each, own in zip(entrants, rows, strict=True)]
        maxima = np.array([each.maxima[:, CONSISTENT] for each in Tiles.draw(tiles, shard.plan.seed)])
        return dict(zip(some, maxima >= np.array(t, np.float32)[:, None], strict=True))

    size = min(-(-len(keys) // cores()), FAMILIES_AT_ONCE)
    found = on_all_cores(reach, (keys[start : start + size] for start in range(0, len(keys), size)))
    return {k: mask for each in found for k, mask in each.items()}
