"""A study's live returns, as a sweep to test."""

from dataclasses import replace

import numpy as np

from nullsift.live.aligning import LiveReturns
from nullsift.stats.profile import MIN_PERIODS
from nullsift.validation.universe import Universe


def snapshot_universe(fed: LiveReturns, promoted: int) -> Universe | None:
    """The live strategies' returns since promotion. None until one has enough to test.

    A portfolio is no trial, and is left out.
    """
    if not (live := [each for each in fed.promotions if not (each.retired_at or each.members)]):
        return None
    assets = sorted({asset for each in live for asset in each.assets})
    terms, given = live[0].against(assets), np.vstack([fed.held(each) for each in live])
    count, known = len(terms.benchmarks), ~np.isnan(fed.references(terms))
    kept = np.asarray(~np.isnan(given).all(axis=0) & known[:count].any(axis=0) & known[count:].all(axis=0))
    returns, references = fed.carried(given, kept)[:, kept], fed.carried_references(terms, kept)[:, kept]
    if np.count_nonzero(~np.isnan(returns), axis=1).max() < MIN_PERIODS:
        return None
    return Universe(
        replace(fed.calendar, dates=fed.calendar.dates[kept]),
        [each.called for each in live],
        returns.__getitem__,
        references[:count].T,
        replace(live[-1].plan, holdout_from=None, block_length=None),
        promoted,
        terms.study,
        factors=references[count : count + terms.factors].T if terms.factors else None,
        cash=references[-1] if terms.plan.earns_interest else None,
        parameters={each.called: {str(each.plan.benchmark_by): asset} for each in live for asset in each.assets},
        assets=assets,
        out_of_sample=True,
    )
