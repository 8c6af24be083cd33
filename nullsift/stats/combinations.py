"""Trials that are built from other trials, and what is left of their evidence once that choice is paid for.

m counts what was run, but a blend of the best ten of a hundred was chosen from 17 trillion. Two things give such a
choice away. A *blend* is reproduced by weaker trials, none of which it resembles. A *family* is a crowd of near
copies that move in a space of few dimensions, as the steps of a search over weights do.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular
from scipy.special import chdtrc, gammaln, log_ndtr, ndtri_exp

from nullsift.stats._kernels.compiled import kernel
from nullsift.stats._kernels.sums import dot
from nullsift.stats.arrays import Floats, Ints, Mask
from nullsift.stats.directions import Directions, directions

# Shares of a trial's variance that others leave unexplained. Rounding to four decimals leaves less than the first.
# Costs, drifting weights and volatility targeting leave less than the second, and a majority vote of rules, which
# leaves 1 − 2/π, less than the third.
EXACT, NEARLY, LOOSELY = 1e-3, 0.2, 0.45
# A trial this correlated with a weaker one is a variant of it. A blend of variants so alike gains nothing by luck.
NEAR_COPY = 0.85
# Any series is a combination of as many others as it has periods. Up to this share of them, a fit still means one.
MOST_TERMS = 2 / 3
# Forward selection stops at this many terms, or after this many that did no better than chance.
LONGEST_SELECTION, PATIENCE = 100, 5
# A smooth or linear grid has few dimensions too, but this many neighbours reproduce each trial to this share.
NEIGHBOURS, LOCAL = 4, 0.003
# So many relations are read, and this share of them makes a family.
RELATIONS_READ, TELLING = 24, 0.2
# A blend that only repeats its best part's evidence ranks this far below it, in standard errors.
BELOW_ITS_PART = 0.5
# Weights within this share of each other, or of a limit, are taken to be equal to it.
ALIKE = 0.05


@dataclass(frozen=True)
class Combinations:
    """For each trial, the highest normal score that it may claim (infinite if it pays nothing), and its parts' number.

    `family` has orthonormal rows that span the family's space, and none if there is no family.
    """

    ceiling: Floats
    terms: Ints
    family: Floats


@dataclass(frozen=True)
class Fit:
    """A trial's direction as `weights` times those of `parts`."""

    parts: Ints
    weights: Floats
    unexplained: float

    @property
    def is_vote(self) -> bool:
        """Whether three or more parts have much the same say."""
        return len(self.parts) >= 3 and bool(self.weights.std() < self.weights.mean() / 2)


def combinations(
    returns: Floats, benchmark: Floats, scores: Floats, plain: Floats, trials: int, stored: int
) -> Combinations:
    """Examine some of the `stored` trials: a row of returns for each, in ascending order of their `scores`.

    Those are the normal scores of the robust test, and `plain` those of the textbook one.
    """
    seen = directions(returns, benchmark)
    gram, order = seen.unit @ seen.unit.T, np.arange(len(scores))
    exact = _exact_fits(gram, order, seen)
    # A portfolio that is weaker than its best part would make that part look built.
    if portfolios := _portfolios(gram, exact, seen):
        order = order[np.argsort(np.isin(order, list(portfolios)), kind="stable")]
        exact = _exact_fits(gram, order, seen)

    ceiling, blends = scores.copy(), dict[int, Fit]()
    for place, j in enumerate(order.tolist()):
        earlier = order[:place]
        if scores[j] <= 0 or not blends.keys() >= set(earlier[gram[j, earlier] >= NEAR_COPY].tolist()):
            continue
        fit = exact.get(j) or _selected_fit(gram, j, earlier, seen)
        if fit is None or _portfolio_of(j, fit, seen) is not None:
            continue
        # Any gain that the parts don't explain is the trial's own. It is rounded, since BLAS's last digits vary.
        own = max(round(float(seen.t[j] - fit.weights @ seen.t[fit.parts]), 3), 0)
        kept = own + ceiling[fit.parts[fit.weights > 0]].max(initial=0)
        # Related factors explain each other loosely too, so all but a vote need a close fit and a clear gain.
        gain, error = scores[j] - kept, math.sqrt(fit.unexplained)
        if (fit.is_vote and gain > error) or (fit.unexplained <= NEARLY and gain > 2 * error):
            blends[j], ceiling[j] = fit, kept - BELOW_ITS_PART

    # m already pays for the combinations that were stored.
    counted = max(len(blends), len(exact), 1) * stored / len(scores)
    among, terms = trials - len(exact.keys() | blends.keys()), np.zeros(len(scores), np.int64)
    for j, fit in blends.items():
        weighed = _weights_bound(scores[j], fit, seen)
        rate = _exchange_rate(j, fit, scores, plain)
        ceiling[j] = max(ceiling[j], paid_score(scores[j], len(fit.parts), among, counted, weighed, rate))
        terms[j] = len(fit.parts)
    # The last digits of a score that paid nothing may have changed.
    pays = ceiling < scores - 1e-6
    return Combinations(np.where(pays, ceiling, np.inf), terms * pays, _family(returns, gram, exact, seen))


def paid_score(
    score: float, terms: int, among: int, counted: float = 1, weighed: float | None = None, rate: float = 1
) -> float:
    """The normal score of p = min(C(among, terms)/counted · P(χ²(terms) > score²), P(χ²(among) > score²)).

    The first is a union bound over the sets of parts, and the second Scheffé's bound over all weights. `weighed`
    replaces the logarithm of P(χ²(terms) > score²), where the weights were less free, and `rate` multiplies
    the logarithm of the number of sets.
    """
    among = max(among, terms)
    sets = math.fsum(np.log(among - np.arange(terms, dtype=np.float64))) - float(gammaln(terms + 1))
    chosen = rate * max(sets - math.log(counted), 0) + (_log_chi_square(score, terms) if weighed is None else weighed)
    paid = -float(ndtri_exp(min(chosen, _log_chi_square(score, among), 0)))
    # Trials with nothing left keep their order.
    return min(max(paid, score / 100), score)


def in_family(returns: Floats, benchmark: Floats, family: Floats) -> Mask:
    """Which rows the family's space nearly reproduces."""
    return np.asarray(np.square(directions(returns, benchmark).unit @ family.T).sum(axis=1) >= 1 - NEARLY)


def _log_chi_square(score: float, freedom: int) -> float:
    return math.log(max(float(chdtrc(freedom, score**2)), 1e-300))


def _exchange_rate(j: int, fit: Fit, scores: Floats, plain: Floats) -> float:
    """What the choice of parts is worth in the blend's own score, squared.

    The robust test takes a share off each score. The parts were chosen at their share, which is smaller than the
    blend's where that lies far out in a tail, and larger where they may have dodged their crashes.
    """
    gains = np.maximum(fit.weights, 0) * (plain[fit.parts] > 0)
    theirs = gains @ np.maximum(scores[fit.parts], 0)
    return float((scores[j] / plain[j] * (gains @ plain[fit.parts]) / theirs) ** 2) if theirs > 0 else 1.0


def _weights_bound(score: float, fit: Fit, seen: Directions) -> float:
    """The log chance that luck gives these parts this score, under the kind of weights that they have."""
    if not (np.sign(fit.weights) == np.sign(fit.weights[0])).all():
        return _log_chi_square(score, len(fit.parts))
    # Equal money and equal risk leave no choice. Weights of one sign keep to one orthant.
    if any(np.ptp(each) <= ALIKE * abs(each[0]) for each in (fit.weights, fit.weights / seen.size[fit.parts])):
        return float(log_ndtr(-score))
    return _log_chi_square(score, len(fit.parts)) - len(fit.parts) * math.log(2)


def _portfolios(gram: Floats, exact: dict[int, Fit], seen: Directions) -> set[int]:
    """The trials that are unlevered portfolios: as a relation shows, or of a few others that they don't resemble."""
    found = {part for j, fit in exact.items() if (part := _portfolio_of(j, fit, seen)) is not None}
    for j in exact.keys() | {part for fit in exact.values() for part in fit.parts.tolist()}:
        parts, unexplained = _select(gram, j, np.flatnonzero(gram[j] < NEAR_COPY), NEIGHBOURS, np.inf)
        if unexplained <= EXACT:
            money = _money(j, parts, _weights(gram, j, parts), seen)
            if money.min() > -ALIKE and np.abs(money).sum() <= 1 + ALIKE:
                found.add(j)
    return found


def _portfolio_of(j: int, fit: Fit, seen: Directions) -> int | None:
    """The part that is really an unlevered portfolio of this trial and the other parts, if there is one."""
    money = _money(j, fit.parts, fit.weights, seen)
    largest = money.max()
    holds = largest > 1 and 1 + np.abs(money).sum() - largest <= (1 + ALIKE) * largest
    return int(fit.parts[money.argmax()]) if holds else None


def _weights(gram: Floats, j: int, parts: Ints) -> Floats:
    """Of the least-squares fit of a trial's direction on those of its parts."""
    return np.asarray(np.linalg.solve(gram[np.ix_(parts, parts)], gram[j, parts]))


def _money(j: int, parts: Ints, weights: Floats, seen: Directions) -> Floats:
    """Weights on directions, as the money held in each part."""
    return np.asarray(weights * seen.size[j] / seen.size[parts])


def _fit(j: int, parts: Ints, weights: Floats, unexplained: float, seen: Directions) -> Fit | None:
    """Without the weights that are within five standard errors of nothing. None if that is no real fit."""
    unexplained = max(unexplained, 0.0)
    real = np.abs(weights) > max(5 * math.sqrt(unexplained / max(seen.active[j], 1)), 1e-5)
    return Fit(parts[real], weights[real], unexplained) if 0 < real.sum() <= MOST_TERMS * seen.active[j] else None


def _exact_fits(gram: Floats, order: Ints, seen: Directions) -> dict[int, Fit]:
    """The trials that earlier ones reproduce, by Cholesky's factorisation of as many as the periods allow."""
    window = order[-int(MOST_TERMS * seen.unit.shape[1]) :]
    factor, basis, unexplained = _factorise(gram[np.ix_(window, window)])
    if len(basis) in (0, len(window)):
        return {}
    built = np.setdiff1d(np.arange(len(window)), basis)
    weights = solve_triangular(factor[basis, : len(basis)].T, factor[built, : len(basis)].T).T
    fits = {
        int(window[k]): _fit(window[k], window[basis], weights[i], unexplained[k], seen) for i, k in enumerate(built)
    }
    return {j: fit for j, fit in fits.items() if fit}


def _selected_fit(gram: Floats, j: int, among: Ints, seen: Directions) -> Fit | None:
    """The fit that forward selection finds, if it loosely reproduces the trial."""
    periods = int(seen.active[j])
    parts, unexplained = _select(gram, j, among, min(LONGEST_SELECTION, periods // 4), float(periods))
    if unexplained > LOOSELY:
        return None
    return _fit(j, parts, _weights(gram, j, parts), unexplained, seen)


def _family(returns: Floats, gram: Floats, exact: dict[int, Fit], seen: Directions) -> Floats:
    """The space of the exact relations, if enough of them are neither a portfolio's nor a grid's."""
    read, parts, found = sorted(exact)[:: -1 - len(exact) // RELATIONS_READ], set[int](), 0
    for j in read:
        others = np.delete(np.arange(len(gram)), j)
        nearest, fit = others[gram[j, others].argmax()], exact[j]
        apart = np.abs(np.nan_to_num(returns[j] - returns[nearest]))
        if (
            gram[j, nearest] >= NEAR_COPY
            and fit.weights[fit.weights < 0].sum() < -0.5
            # Rules that hold one asset differ on few days, and so are bound to have few dimensions.
            and np.median(apart) > ALIKE * apart.mean()
            and _select(gram, j, others, NEIGHBOURS, np.inf)[1] > LOCAL
        ):
            parts, found = parts | set(fit.parts.tolist()), found + 1
    return np.linalg.qr(seen.unit[sorted(parts) if found > TELLING * len(read) else []].T).Q.T


@kernel
def _factorise(gram: Floats) -> tuple[Floats, Ints, Floats]:
    """Each row's coordinates in the earlier rows that were new, those rows, and the share that they leave of it."""
    count, rank = len(gram), 0
    factor, basis, unexplained = np.zeros((count, count)), np.empty(count, np.int64), np.empty(count)
    for j in range(count):
        for k in range(rank):
            factor[j, k] = (gram[j, basis[k]] - dot(factor[j, :k], factor[basis[k], :k])) / factor[basis[k], k]
        unexplained[j] = gram[j, j] - dot(factor[j, :rank], factor[j, :rank])
        if unexplained[j] > EXACT:
            factor[j, rank], basis[rank] = math.sqrt(unexplained[j]), j
            rank += 1
    return factor, basis[:rank], unexplained


@kernel
def _select(gram: Floats, j: int, among: Ints, most: int, periods: float) -> tuple[Ints, float]:
    """Forward selection, cut where n·ln(unexplained) + 2·ln(candidates) a term is least (Foster and George 1994)."""
    shared, new = np.empty(len(among)), np.empty(len(among))
    for i, other in enumerate(among):
        shared[i], new[i] = gram[j, other], gram[other, other]
    chosen, factor = np.empty(most, np.int64), np.empty((most, len(among)))
    price, left = 2 * math.log(len(among) + 1) / periods, 1.0
    terms, least, unexplained = 0, 0.0, 1.0
    for step in range(most):
        pick, gain = -1, 0.0
        for i in range(len(among)):
            if new[i] > EXACT / 1000 and shared[i] ** 2 > gain * new[i]:
                pick, gain = i, shared[i] ** 2 / new[i]
        if pick < 0 or step - terms >= PATIENCE or left < EXACT / 1000:
            break
        chosen[step], left, length = among[pick], left - gain, math.sqrt(new[pick])
        row, along = factor[step], shared[pick] / length
        for i, other in enumerate(among):
            row[i] = gram[among[pick], other]
        for before in range(step):
            overlap = factor[before, pick]
            for i in range(len(among)):
                row[i] -= overlap * factor[before, i]
        for i in range(len(among)):
            row[i] /= length
            shared[i] -= along * row[i]
            new[i] -= row[i] ** 2
        criterion = math.log(max(left, 1e-12)) + price * (step + 1)
        if criterion < least:
            terms, least, unexplained = step + 1, criterion, left
    return chosen[:terms], unexplained
