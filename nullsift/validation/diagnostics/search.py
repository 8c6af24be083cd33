"""Diagnostics of the search as a whole."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from nullsift.stats.arrays import Floats, Ints, Mask
from nullsift.stats.confidence_set import model_confidence_set
from nullsift.stats.effective import MAX_SAMPLED, sample
from nullsift.stats.folds import best_so_far, held, sharpe_ratio
from nullsift.stats.overfitting import pbo_of_sums
from nullsift.validation.diagnostics.records import BestSet, Fold, Overfitting, Walk
from nullsift.validation.diagnostics.values import finite, histogram, listed, thinned
from nullsift.validation.excess import ExcessSeries
from nullsift.validation.shards import Job
from nullsift.validation.universe import Universe

SET_ALPHA = 0.1
MAX_CONTENDERS = 500
CELLS_KEPT = 1 << 25
LOGIT_BINS_A_SIDE = 10


@dataclass(frozen=True)
class Gathered:
    """`ranked` lists the tested strategies' places in the universe, strongest first. `sums` are everyone's.

    `strongest` and `sampled` are the series of the first few, and of a random few.
    """

    ranked: Ints
    edges: Ints
    sums: Floats
    strongest: Floats
    sampled: Floats


def gather(universe: Universe, excess: ExcessSeries, ranked: Ints) -> Gathered:
    room = max(CELLS_KEPT // len(universe.calendar), 2)
    wanted = ranked[: min(MAX_CONTENDERS, room)], ranked[sample(len(ranked), min(MAX_SAMPLED, room), 0)]
    series = universe.excess(rows := np.union1d(*wanted))
    return Gathered(
        ranked, excess.fold_edges, excess.folds.whole(), *(series[np.searchsorted(rows, some)] for some in wanted)
    )


def overfitting(universe: Universe, gathered: Gathered, annual: float) -> Overfitting | None:
    def run(calls: Iterable[Callable[[], Floats]]) -> Iterator[Floats]:
        return universe.run(Job("cross-validate some strategies", call) for call in calls)

    result = pbo_of_sums(gathered.sums, gathered.ranked, len(universe.calendar), run)
    if not len(result.logits):
        return None
    left_out = int(result.left_out.sum())
    strategies = len(gathered.ranked) - left_out
    # Symmetric, and just off zero so that the bins to the left of the middle add up to the probability.
    edges = np.linspace(-1, 1, 2 * LOGIT_BINS_A_SIDE + 1) * np.log(strategies) + 1e-12
    shown = np.argsort(result.in_sample, kind="stable")[thinned(len(result.logits))]
    return Overfitting(
        probability=result.probability,
        probability_of_loss=result.probability_of_loss,
        blocks=len(gathered.sums),
        splits=len(result.logits),
        skipped_splits=result.skipped,
        strategies=strategies,
        left_out=left_out,
        logits=histogram(result.logits, edges),
        slope=finite(result.slope),
        intercept=finite(result.intercept * annual),
        in_sample=listed(result.in_sample[shown] * annual),
        out_of_sample=listed(result.out_of_sample[shown] * annual),
    )


def walk(universe: Universe, gathered: Gathered, annual: float) -> Walk | None:
    picks, in_sample = best_so_far(gathered.sums, gathered.ranked, gathered.edges)
    series = {pick: _series(universe, gathered, pick) for pick in set(picks.tolist()) - {-1}}
    result, label = held(gathered.edges, picks, in_sample, series), universe.calendar.label
    life = np.flatnonzero(~np.isnan(result.returns))
    if not len(life):
        return None
    shown = thinned(len(life))
    folds = [
        Fold(
            label(start),
            label(stop - 1),
            universe.names[gathered.ranked[pick]],
            float(before * annual),
            finite(sharpe_ratio(result.returns[start:stop]) * annual),
        )
        for start, stop, pick, before in zip(result.edges[:-1], result.edges[1:], picks, in_sample, strict=True)
        if pick >= 0
    ]
    return Walk(
        finite(result.sharpe * annual),
        [label(int(period)) for period in life[shown]],
        listed(np.cumsum(result.returns[life])[shown]),
        listed(np.nancumsum(gathered.strongest[0, life])[shown]),
        folds,
    )


def _series(universe: Universe, gathered: Gathered, rank: int) -> Floats:
    row = int(gathered.ranked[rank])
    return np.asarray(
        gathered.strongest[rank] if rank < len(gathered.strongest) else universe.excess(slice(row, row + 1))[0]
    )


def best_set(gathered: Gathered, block_length: float, seed: int) -> tuple[BestSet, Mask]:
    """The set, and which of the strongest strategies are in it."""
    included = model_confidence_set(gathered.strongest.T, SET_ALPHA, block_length, seed=seed).included
    return BestSet(SET_ALPHA, int(included.sum()), bool(included[0]), len(included), len(gathered.ranked)), included
