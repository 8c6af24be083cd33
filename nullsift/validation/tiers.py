"""The screen and the confirmation. Trials that were untested, or tried but not kept, count with p = 1."""

import numpy as np

from nullsift.stats.arrays import Floats
from nullsift.stats.corrections import adjust, adjust_sorted, rejected
from nullsift.validation.findings import CurvePoint, Cutoffs
from nullsift.validation.marginals import Marginals
from nullsift.validation.resampling import Resampled, whole_search_p
from nullsift.validation.universe import Universe

CURVE_POINTS = 120


def screen(universe: Universe, marginals: Marginals) -> Floats:
    """Benjamini-Hochberg's adjusted p-values."""
    return adjust(marginals.p, "bh", universe.trials)


def confirm(universe: Universe, marginals: Marginals, resampled: Resampled, m: int | None = None) -> Floats:
    """Holm's adjusted p-values, over every trial: over the screen's survivors alone they would mean nothing."""
    order, adjusted = marginals.order, np.empty(len(marginals.p))
    adjusted[order] = universe.looks.cost * adjust_sorted(marginals.p[order], "holm", m or universe.trials)
    return _unless_adaptive(universe, marginals, resampled, adjusted)


def step_down(universe: Universe, marginals: Marginals, resampled: Resampled) -> Floats:
    """Romano and Wolf's adjusted p-values for the whole search, still stepping down from the top."""
    order, adjusted = np.argsort(-resampled.t), np.empty(len(marginals.p))
    paid = whole_search_p(universe, universe.trials, resampled.romano_wolf, marginals.robust.p)
    adjusted[order] = np.maximum.accumulate(paid[order])
    return _unless_adaptive(universe, marginals, resampled, adjusted)


def _unless_adaptive(universe: Universe, marginals: Marginals, resampled: Resampled, adjusted: Floats) -> Floats:
    """No count of trials pays for an adaptive search. It confirms only what is proven, champion first."""
    if marginals.charges.search.kind == "fixed" or not len(adjusted):
        return np.minimum(adjusted, 1)
    proven = np.array([universe.is_proven(universe.names[row]) for row in marginals.rows.tolist()])
    return np.where(proven & proven[resampled.champion], np.minimum(adjusted, 1), 1.0)


def cutoffs(universe: Universe, p_bh: Floats, p_holm: Floats) -> Cutoffs:
    """Where each tier stopped, as a raw p-value."""
    m, plan, looks = universe.trials, universe.plan, universe.looks.cost
    screened, confirmed = rejected(p_bh, plan.fdr), rejected(p_holm, plan.alpha)
    return Cutoffs(plan.alpha, plan.fdr * max(screened, 1) / m, plan.alpha / max(m - confirmed, 1) / looks)


def discovery_curve(p: Floats, m: int, marked: Cutoffs) -> list[CurvePoint]:
    """Strategies passing each threshold, from well below Holm's cut-off up to 1."""
    marks = [marked.raw, marked.bh, marked.holm]
    thresholds = np.unique([*np.geomspace(min(marks) / 100, 1, CURVE_POINTS), *marks])
    passing = np.searchsorted(np.sort(p), thresholds, side="right")
    return [CurvePoint(float(x), int(count), float(m * x)) for x, count in zip(thresholds, passing, strict=True)]
