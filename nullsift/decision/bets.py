"""The few bets that many survivors really are."""

from functools import partial

import numpy as np

from nullsift.decision.expectations import Expectations
from nullsift.decision.selection import hedge
from nullsift.decision.survivors import Selection
from nullsift.decision.traits import Traits
from nullsift.decision.weighting import RiskModel
from nullsift.stats.arrays import Floats, Ints
from nullsift.validation.decisions import Bet
from nullsift.validation.diagnostics.values import listed, rounded
from nullsift.validation.shards import Job, Shard
from nullsift.validation.universe import Universe

# Two sets of strategies are one bet if their mean correlation is at least this.
ONE_BET = 0.5


def cluster(correlation: Floats) -> Ints:
    """Each strategy's bet, by average linkage."""
    if len(correlation) == 1:
        return np.zeros(1, np.int64)
    # It takes a fifth of a second to import, and most runs have nothing to cluster.
    from scipy.cluster.hierarchy import fcluster, linkage

    distances = np.maximum(1 - correlation[np.triu_indices(len(correlation), 1)], 0).round(9)
    return np.asarray(fcluster(linkage(distances, "average"), 1 - ONE_BET, "distance") - 1, np.int64)


def nearest_bets(universe: Universe, risk: RiskModel, bets: Ints, rows: Ints) -> Ints:
    """The bet that each of some other strategies is most like, on average. −1 where it is like none."""
    members, order = np.equal.outer(bets, np.arange(bets.max() + 1)), np.argsort(rows)
    match = partial(_nearest, risk, members / members.sum(axis=0))
    found = universe.run(Job("match a shard with the bets", match, some) for some in universe.in_shards(rows[order]))
    return np.concatenate([*found])[np.argsort(order)]


def _nearest(risk: RiskModel, shares: Floats, shard: Shard) -> Ints:
    _, hedged = hedge(shard, slice(None), shard.load(slice(None)), len(shard.calendar))
    alike = (RiskModel(hedged, risk.yearly).likeness(risk) @ shares).round(9)
    return np.where(alike.max(axis=1) >= ONE_BET, alike.argmax(axis=1), -1)


class Bets:
    """`members` has each bet's places in the ranking, its representative first. Bets with the most risk lead."""

    def __init__(self, expectations: Expectations, selection: Selection) -> None:
        considered, choice, known = selection.considered, selection.choice, selection.known
        assert choice.mix is not None
        risk = known.risk(np.arange(len(considered)))
        self._correlation = risk.likeness(risk)
        self._expectations, self._considered, self._universe = expectations, considered, known.universe
        self.weights, self.risk_shares = np.zeros((2, len(expectations.ranked)))
        held = considered[choice.eligible]
        self.weights[held] = listed(choice.mix.weights * known.measured.weights[choice.eligible, 0])
        self.risk_shares[held] = listed(choice.mix.risk_share)
        labels, others = cluster(self._correlation), np.setdiff1d(selection.survivors, considered)
        nearest = nearest_bets(known.universe, risk, labels, expectations.ranked[others]) if len(others) else others
        places = np.r_[considered, others]
        labels = np.r_[labels, np.where(nearest < 0, len(labels) + np.arange(len(others)), nearest)]
        order = np.lexsort((places, -self.risk_shares[places], labels))
        bets = np.split(places[order], np.flatnonzero(np.diff(labels[order])) + 1)
        self.members = sorted(bets, key=lambda bet: (-np.abs(self.risk_shares[bet]).sum(), -len(bet), bet[0]))
        self._traits = Traits(self.names(np.arange(len(expectations.ranked))), self._universe.parameters)
        self.shared = self._traits.shared(self.names(selection.survivors))

    def names(self, places: Ints) -> list[str]:
        return [self._universe.names[row] for row in self._expectations.ranked[places].tolist()]

    def described(self, bet: Ints) -> Bet:
        names, inside = self.names(bet), np.flatnonzero(np.isin(self._considered, bet)) if len(bet) > 1 else bet[:0]
        pairs = len(inside) * (len(inside) - 1)
        return Bet(
            representative=names[0],
            members=len(names),
            shared=self._traits.shared(names) if len(names) > 1 else [],
            correlation=rounded((self._correlation[np.ix_(inside, inside)].sum() - len(inside)) / pairs)
            if pairs
            else None,
            forecast=rounded(self._expectations.forecast[bet[0]]),
            weight=rounded(self.weights[bet].sum()),
            risk_share=rounded(self.risk_shares[bet].sum()),
        )
