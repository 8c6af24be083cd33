"""Finding the trials that use what was not yet known.

An honest return is a position, taken before a bar, times that bar's move. So no later price can change it, it lies on
a straight line as the bar's own close is moved, and in a fair market it gains nothing.
"""

from collections.abc import Sequence
from operator import methodcaller

import numpy as np

from nullsift.auditing.dating import LEADS
from nullsift.auditing.probes import Change, Prober
from nullsift.auditing.scoring import asset_returns, t_statistics
from nullsift.auditing.subject import Job, Maker
from nullsift.panel import Floats, Mask
from nullsift.stats.arrays import Ints

# A shock turns even a slow signal, and dwarfs the costs of trading. A nudge, in deviations, leaves a fit alone.
SHOCK, MOST_SHOCK, NUDGE = 0.2, 0.5, 2.0
STRETCH = -1.5
# A bar's close is tried at these multiples of a shock. Uneven steps show a size that is scaled by the bar itself.
CLOSES = np.array([-1, 0.5, 1])
# The bend that counts, as a share of what the move earns: under a shock, and under a nudge.
BEND, NUDGED_BEND = 0.15, 0.2
# Costs are less than this share of what a shock earns at the trial's usual exposure, taken to be at least the second.
COSTS, LEAST_EXPOSURE = 0.03, 0.25
FAIR_MARKETS, MOST_FAIR_MARKETS = 2, 8
# In standard errors: worth a closer look, a gain beyond chance, and a gain that grows with the size of the bar.
SUSPICIOUS, WINNING, GROWING = 3.0, 5.0, 4.0
# As a share of the history. What sees further is taken to use the whole sample.
LONGEST_LEAK = 0.4
MOST_ROUNDS, MOST_NUDGES, WARM_UP = 12, 6, 5


class Investigation:
    """Each mask is over the trials, of which the `repeatable` are examined.

    Those that see `ahead` or their `own_bar` leak. One that `responds` to later prices far back in its past was fitted
    or chosen on the whole sample. `deepest` is the latest probe that showed this: its cut, a trial and its market.
    `reach` is the most bars ahead that a trial was seen to depend on, and `first` the earliest period in which it did.
    """

    def __init__(self, prober: Prober, champion: int, seed: int) -> None:
        self.prober, self._market, self.champion, self._seed = prober, prober.market, champion, seed
        count, deviation = len(prober.names), prober.market.deviation
        # It must not ruin a levered trial.
        self.shock = min(max(SHOCK, 6 * deviation), MOST_SHOCK / max(prober.usual.max() / deviation, 1))
        self.repeatable = np.ones(count, bool)
        self._forget()

    def _forget(self) -> None:
        count = len(self.repeatable)
        self.far, self.responds, self.outside = np.zeros((3, count), bool)
        self._own_bar, self._bent_by_shock, self._ahead, self._blocks = np.zeros((4, count), bool)
        self.reach, self._longest = np.zeros((2, count), np.int64)
        self.first, self._near = np.full(count, len(self.prober.real)), dict[int, Mask]()
        self.deepest: tuple[int, int, Maker] | None = None

    @property
    def ahead(self) -> Mask:
        """A choice between like rules may happen to change only the last few returns, but not at several cuts."""
        cuts = np.sum([np.zeros(len(self.far)), *self._near.values()], axis=0)
        # A choice that is made for each year, on that year, is a leak too.
        by_block = self._blocks & (self._longest < LONGEST_LEAK * len(self._market))
        return np.asarray(self.repeatable & ((cuts >= np.where(self.far, 3, 1)) | by_block | self._ahead))

    @property
    def own_bar(self) -> Mask:
        """A tree that is fitted to a shock gives it a leaf of its own, so that says little of a trial that responds."""
        return self.repeatable & (self._own_bar | (self._bent_by_shock & ~self.responds)) & ~self.ahead

    @property
    def leaks(self) -> Mask:
        return self.ahead | self.own_bar

    def repeat(self, times: int) -> None:
        for returns in self.prober.returns([Job()] * times):
            if returns is not None:
                self.repeatable &= ~(self.prober.differs(returns) | np.isnan(returns)).any(axis=0)

    def examine(self, *, thoroughly: bool) -> None:
        """It pays to look harder at a search that would pass."""
        self.repeat(1)
        if not self.repeatable.any():
            return
        self._look(thoroughly)
        early = self.ahead & (self.reach + self.prober.leads <= LEADS)
        if early.any() and self.prober.by_bar and self.prober.redate(early, self.champion):
            self._forget()
            self._look(thoroughly)
        # One leak is seldom alone, and a slow rule shows its own only at its own turning points.
        for _ in range(MOST_ROUNDS):
            known, others = self.leaks.sum(), self.repeatable & ~self.leaks & ~self.responds
            if known and others.any():
                self._round(others, futures=2, closes=2)
            if self.leaks.sum() == known:
                break
        if (self.leaks | self.far).any():
            # A search that is only sometimes the same must not be accused.
            self.repeat(2 if self.leaks.any() else 1)

    def look_outside(self) -> None:
        """Whether the champion uses a column that is no price on the date that it earns on, or on a later one."""
        prober, only, hits = self.prober, np.arange(len(self.far)) == self.champion, 0
        cuts = prober.turning_points(only, self.champion, 6, "outside")
        for cut, returns in zip(cuts, prober.returns(Job(outside_from=cut) for cut in cuts), strict=True):
            if returns is not None:
                change, real = prober.change(returns, cut), prober.earned_by(prober.real, cut)
                turns = np.abs(change.at_cut - real) > 0.5 * np.maximum(np.abs(real), 0.2 * prober.usual)
                if (found := only & change.same_fit & (turns | change.jumps)).any():
                    hits += 1
                    self.note(found, np.where(change.near, change.first, self._rows(cut)), cut)
        self.outside = only & self.repeatable & (hits >= 2)

    def future(self, cut: int) -> Job:
        return Job(methodcaller("other_future", cut, self.shock, STRETCH))

    def changes(self, probes: Sequence[tuple[int, Job]]) -> list[Change]:
        """What each job did before its cut. Calls that failed are left out."""
        found = []
        for (cut, job), returns in zip(probes, self.prober.returns(job for _, job in probes), strict=True):
            if returns is None:
                continue
            found.append(change := self.prober.change(returns, cut))
            far = change.moved & ~change.near & self.repeatable
            self.far, self.responds = self.far | far, self.responds | far | ~change.present
            self._near[cut] = self._near.get(cut, False) | change.near
            self._blocks |= change.is_block
            back = cut - self.prober.ends[change.first]
            self._longest = np.where(change.moved, np.maximum(self._longest, back), self._longest)
            self.note(change.near | change.is_block, change.first, cut)
            if far.any() and job.moves and (self.deepest is None or cut > self.deepest[0]):
                self.deepest = cut, self.champion if far[self.champion] else int(far.argmax()), job.moves
        return found

    def bends(self, cuts: Sequence[int], nudge: float | None = None) -> Mask:
        """The trials whose position on any of these bars depends on how it closes."""
        size, found = nudge or self.shock, np.zeros(len(self.far), bool)

        def closing(cut: int, change: float) -> Job:
            return Job(methodcaller("other_close", cut, change, size, undone=bool(nudge)))

        changes = self.changes([(cut, closing(cut, each)) for cut in cuts for each in size * CLOSES])
        for cut in cuts:
            if len(own := [each for each in changes if each.cut == cut]) == len(CLOSES):
                found |= self._bent(own, nudge, found)
        return found

    def _bent(self, changes: Sequence[Change], nudge: float | None, known: Mask) -> Mask:
        prober, size, cut = self.prober, nudge or self.shock, changes[0].cut
        earned = np.array([each.at_cut for each in changes])
        most, bend = np.abs(earned).max(axis=0), _bend(size * CLOSES, earned)
        usual = size * np.maximum(prober.usual / self._market.deviation, LEAST_EXPOSURE)
        if nudge:
            found = bend < -NUDGED_BEND * np.maximum(most, usual)
            found &= np.all([each.same_fit for each in changes], axis=0)
        else:
            found = (np.abs(bend) > np.maximum(BEND * most, COSTS * usual)) & (most > 2 * COSTS * usual)
            found &= ~np.any([each.moved & ~each.near for each in changes], axis=0)
        # An option bends too, but it pays or earns a premium when nothing moves.
        for still in prober.returns([Job(methodcaller("standstill", cut))] if (found & ~known).any() else []):
            found &= still is not None and np.abs(prober.earned_by(still, cut)) <= prober.usual_before(cut)
        self.note(found, self._rows(cut), cut)
        return np.asarray(found)

    def note(self, trials: Mask, rows: Ints, cut: int) -> None:
        """These trials' returns in these periods depend on the bar `cut`."""
        rows = np.minimum(rows, len(self.prober.real) - 1)
        bars = self.prober.bars[rows, np.arange(len(rows))]
        self.reach = np.where(trials, np.maximum(self.reach, cut - bars), self.reach)
        self.first = np.where(trials, np.minimum(self.first, rows), self.first)

    def _rows(self, bar: int) -> Ints:
        return np.searchsorted(self.prober.own_bars, bar - self.prober.leads)

    def _look(self, thoroughly: bool) -> None:
        self._round(self.repeatable, futures=12 if thoroughly else 3, closes=5 if thoroughly else 3)
        self._filled_values()
        gains = self._play_fair(thoroughly)
        # A fit wins in any market, but so does a leak that the fit has hidden from the shocks.
        hidden = self.repeatable & self.responds & ~self.leaks
        if self.prober.by_bar and (hidden & ((gains > SUSPICIOUS) | self._bent_by_shock | self.leaks.any())).any():
            self._nudge(hidden)

    def _round(self, trials: Mask, futures: int, closes: int) -> None:
        prober = self.prober
        bars = prober.turning_points(trials, self.champion, futures + closes * (not prober.by_bar), "future")
        self.changes([(bar + 1, self.future(bar + 1)) for bar in bars])
        if prober.by_bar:
            self._bent_by_shock |= self.bends(prober.turning_points(trials, self.champion, closes, "close"))

    def _filled_values(self) -> None:
        """A missing price may have been filled from the next one, and so may an indicator's warm-up."""
        prober, seen = self.prober, self._market.seen
        resumed = np.flatnonzero((seen[1:] & ~seen[:-1] & (np.cumsum(seen, axis=0)[:-1] > 0)).any(axis=1)) + 1
        if len(resumed):
            held = prober.active[np.searchsorted(prober.ends, resumed - 1).clip(max=len(prober.ends) - 1)].sum(axis=1)
            cuts = resumed[np.argsort(held, kind="stable")[-2:]].tolist()
            self.changes([(cut, self.future(cut)) for cut in cuts])
        traded = np.flatnonzero(prober.active[:, self.champion])[: WARM_UP + 1]
        cut = min(int(prober.bars[traded[-1], self.champion]), len(self._market) - 1) if len(traded) else WARM_UP
        jobs = [Job(methodcaller("other_future", cut, each, 1)) for each in (self.shock, -self.shock)]
        for returns in (each for each in prober.returns(jobs) if each is not None):
            # Another choice or fit would change the later returns as well.
            change, lasting = prober.change(returns, cut), prober.differs(returns)[len(returns) // 2 :].any(axis=0)
            self._ahead |= (found := change.moved & ~lasting & ~self.responds)
            self.note(found, change.first, cut)

    def _play_fair(self, thoroughly: bool) -> Floats:
        """Each trial's mean t in fair markets. They begin as the real one does, to show what responds to the rest."""
        prober, market = self.prober, self._market
        start = int(prober.bars[prober.active[:, self.champion].argmax(), self.champion])
        cut = min(start + max(len(market) // 20, 12), len(market) // 3)
        later, scores = np.flatnonzero(prober.own_bars >= cut), [np.zeros((2, len(prober.names)))]
        varied = np.zeros(len(prober.names), bool)
        for numbers in (range(FAIR_MARKETS), range(FAIR_MARKETS, MOST_FAIR_MARKETS)):
            makers = [methodcaller("fair", (self._seed, number, 1), cut) for number in numbers]
            for make, returns in zip(makers, prober.returns(map(Job, makers)), strict=True):
                if returns is not None and len(later):
                    change = prober.change(returns, cut)
                    self.responds |= ~change.present | (change.moved & ~change.near & ~self.ahead)
                    varied |= prober.differs(returns).any(axis=0)
                    sizes = np.abs(asset_returns(prober.calendar, market, make(market))).mean(axis=1)
                    sizes, own = np.pad(sizes, (0, LEADS))[later[:, None] + prober.leads], returns[later]
                    growth = (own - own.mean(axis=0)) * np.where(sizes > np.median(sizes, axis=0), 1, -1)
                    scores.append(np.nan_to_num([t_statistics(own.T)[0], t_statistics(growth.T)[0]]))
            made = max(len(scores) - 1, 1)
            gains, growths = np.sum(scores, axis=0) / np.sqrt(made)
            steady = self.repeatable & ~self.responds & ~self.leaks & (gains > SUSPICIOUS)
            if not (thoroughly or steady.any()):
                break
        # Interest and other carry are gains too, but no larger on a larger bar.
        self._own_bar |= (found := steady & (gains > WINNING) & (growths > GROWING) & varied)
        self.first = np.where(found, prober.active.argmax(axis=0), self.first)
        return np.asarray(gains / np.sqrt(made))

    def _nudge(self, trials: Mask) -> None:
        """A refitted model turns a position now and then, so one hit is not enough."""
        size, (bends, jumps) = NUDGE * self._market.deviation, np.zeros((2, len(trials)))
        for tried, bar in enumerate(self.prober.turning_points(trials, self.champion, MOST_NUDGES, "nudge")[::-1], 1):
            bends += self.bends([bar], size)
            for change in self.changes([(bar + 1, Job(methodcaller("other_future", bar + 1, size, 1)))]):
                jumps += change.jumps
                self.note(change.jumps & ~change.near, self._rows(bar), bar + 1)
            if tried >= 2 and not (trials & (bends + jumps > 0)).any():
                break
        self._own_bar |= trials & (bends >= 3)
        self._ahead |= trials & (jumps >= 3)


def _bend(changes: Floats, earned: Floats) -> Floats:
    """How far the middle of three returns is above the line through the others. They may be simple or logarithmic,
    and a short position's may be the inverse of a long one's, so the straightest reading is taken.
    """
    found = []
    for x in (changes, np.log1p(changes), changes / (1 + changes)):
        for y in (earned, np.expm1(earned)):
            found.append(y[1] - y[0] - (y[2] - y[0]) * (x[1] - x[0]) / (x[2] - x[0]))
    bends = np.nan_to_num(found)
    return np.asarray(bends[np.abs(bends).argmin(axis=0), np.arange(bends.shape[1])])
