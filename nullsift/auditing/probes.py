"""Calling the search with another future, and seeing what that did to each trial's past."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from operator import methodcaller

import numpy as np

from nullsift.auditing.dating import FACTORS, LEADS, is_earned_by, leads_by_size
from nullsift.auditing.markets import Market
from nullsift.auditing.scoring import last_bars
from nullsift.auditing.subject import Failed, Job, Run
from nullsift.panel import Floats, Mask, Panel, period_keys, reindexed
from nullsift.stats.arrays import Ints

# Of a trial's usual return. Sums taken in another order differ by less, even in single precision.
ROUNDING = 1e-4
MOST_ASSETS, LATELY = 200, 20
# A change is near a cut if most of it is in this share of the past, and some within a few periods.
NEAR_SHARE, MOSTLY, TOUCHING = 1 / 3, 0.9, 5
# The share of a past's variance that may change, if a fit is still to count as the same.
SAME_FIT = 0.015
# Each may have waited for a timeout.
MOST_FAILURES = 4


@dataclass(frozen=True)
class Change:
    """For each trial: whether it is `present`, whether its returns before the bar `cut` `moved`, and whether they did
    so only `near` it. `first` is the earliest period that moved, and `at_cut` the return that this bar earned.
    `same_fit` is where little changed further off, and `jumps` where one of the last few changed much all the same.
    `is_block` is where most of a long run of periods changed, up to the cut, and none before it.
    """

    cut: int
    present: Mask
    moved: Mask
    near: Mask
    first: Ints
    same_fit: Mask
    jumps: Mask
    is_block: Mask
    at_cut: Floats


class Prober:
    """`real` is periods × trials, with zero where there was no return. `bars` has the last bar that each may know.

    A trial's `usual` return is that of the periods in which it traded, and it `switched` sides in some.
    """

    def __init__(self, run: Run, market: Market, trials: Panel) -> None:
        self.run, self.market, self.names, self.calendar = run, market, list(trials.names), trials.calendar
        self.real, self.failures = np.nan_to_num(trials.values), list[Failed]()
        self.active, self._used = self.real != 0, dict[str, Mask]()
        self.usual = np.sqrt(np.sum(self.real**2, axis=0) / np.maximum(self.active.sum(axis=0), 1))
        self.ends = last_bars(trials.calendar, market)
        keys = period_keys(market.prices.calendar.dates, trials.calendar.period)
        self.own_bars = np.minimum(np.searchsorted(keys, trials.calendar.keys), len(market) - 1)
        self.by_bar = bool(np.median(np.diff(self.ends)) == 1)
        self.leads, self._assets = np.zeros((2, len(self.names)), np.int64)
        self._moves = np.column_stack([market.real.total.mean(axis=1), market.real.total[:, :MOST_ASSETS]])
        self._moves = np.pad(self._moves, ((0, LEADS), (0, 0)))
        if self.by_bar:
            self.leads, self._assets = leads_by_size(self.real, self._moves, self.own_bars)
        self._date_by(self.leads)

    def _date_by(self, leads: Ints) -> None:
        """Take each trial's returns to be dated this many bars before the one that earns them."""
        self.leads, self.bars = leads, self.ends[:, None] + leads
        moves = self._moves[self.own_bars[:, None] + leads, self._assets] if self.by_bar else np.ones(self.real.shape)
        sides = np.sign(self.real * moves)
        self.switched = np.vstack([np.zeros_like(self.active[:1]), (sides[1:] != sides[:-1]) & (moves[1:] != 0)])

    @property
    def has_given_up(self) -> bool:
        return len(self.failures) >= MOST_FAILURES

    def returns(self, jobs: Iterable[Job]) -> Iterator[Floats | None]:
        """For each job, a matrix like `real` in which a trial that is absent is NaN. None if the call failed."""
        jobs = list(jobs)
        replies = self.run(jobs)
        for _ in jobs:
            reply = None if self.has_given_up else next(replies)
            if isinstance(reply, Failed):
                self.failures.append(reply)
            yield self._like_real(reply) if isinstance(reply, Panel) else None

    def differs(self, returns: Floats, trials: Ints | slice = slice(None)) -> Mask:
        return np.asarray(np.abs(returns - self.real[:, trials]) > ROUNDING * self.usual[trials] + 1e-12)

    def change(self, returns: Floats, cut: int) -> Change:
        present, changed = ~np.isnan(returns[0]), self.differs(returns) & (self.bars < cut)
        moved, same_fit = np.asarray(changed.any(axis=0)), present.copy()
        near, jumps, block = np.zeros((3, len(present)), bool)
        if len(some := np.flatnonzero(moved)):
            real, past, change = self.real[:, some], self.bars[:, some] < cut, changed[:, some]
            other = np.where(change, returns[:, some], real)
            # Counted back from the cut, in the periods in which the trial traded.
            distance = np.cumsum((past & (self.active[:, some] | change))[::-1], axis=0)[::-1]
            far = distance > np.maximum(NEAR_SHARE * distance[0], TOUCHING)
            size = np.abs(other - real) / np.where(change, np.abs(other) + np.abs(real), 1)
            touches = (change & (distance <= TOUCHING)).any(axis=0)
            near[some] = touches & (np.sum(size * far, axis=0) <= (1 - MOSTLY) * size.sum(axis=0))
            length = np.max(distance * change, axis=0)
            block[some] = touches & (2 * change.sum(axis=0) > np.maximum(length, 40)) & (length < 0.8 * distance[0])
            disturbed = np.sum((other - real) ** 2 * (distance > TOUCHING), axis=0)
            same_fit[some] = disturbed <= SAME_FIT * np.sum(real**2 * past, axis=0)
            turns = (size > 0.5) & (np.abs(other - real) > 0.25 * self.usual[some])
            jumps[some] = same_fit[some] & (turns & (distance <= TOUCHING)).any(axis=0)
        return Change(
            cut, present, moved, near, changed.argmax(axis=0), same_fit, jumps, block, self.earned_by(returns, cut)
        )

    def earned_by(self, returns: Floats, bar: int) -> Floats:
        """Each trial's return from one bar. NaN where no period is that bar alone."""
        rows = np.minimum(np.searchsorted(self.own_bars, bar - self.leads), len(self.real) - 1)
        alone = (self.own_bars[rows] == bar - self.leads) & self.by_bar
        return np.where(alone, returns[rows, np.arange(len(rows))], np.nan)

    def usual_before(self, bar: int) -> Floats:
        """The median size of each trial's last few returns, or its usual one if it mostly did not trade."""
        lately = np.median(np.abs(self.real[: max(int(np.searchsorted(self.own_bars, bar)), 1)][-LATELY:]), axis=0)
        return np.where(lately > 0, lately, self.usual / 2)

    def turning_points(self, trials: Mask, champion: int, count: int, purpose: str) -> list[int]:
        """In each of `count` stretches, a bar at which most of some trials switch sides, the champion above all.

        A slow signal sits on its threshold only then, so only then does one bar's move decide it.
        No bar serves one `purpose` twice.
        """
        weights = trials * np.where(np.arange(len(trials)) == champion, len(trials), 1.0)
        scores = np.zeros(len(self.market) + LEADS + 1)
        for lead in np.unique(self.leads):
            np.add.at(scores, self.ends + lead, (self.switched + 0.01 * self.active) @ (weights * (self.leads == lead)))
        traded, found = self.ends[self.active[:, trials].any(axis=1) | ~self.active[:, trials].any()], []
        last, used = len(self.market) - 2, self._used.setdefault(purpose, np.zeros(len(self.market), bool))
        span = np.arange(max(min(int(traded[len(traded) // 8]), last - 2 * count), 1), last + 1)
        for stretch in np.array_split(span, count):
            # A turning point in another stretch is better than none.
            worth = np.where(used[span], -1, scores[span].round(6) * np.where(np.isin(span, stretch), 1, 0.4))
            order = np.argsort(np.abs(span - stretch.mean()), kind="stable")
            found.append(int(span[order[worth[order].argmax()]]))
            used[found[-1]] = True
        return found

    def redate(self, trials: Mask, champion: int) -> bool:
        """Whether some trials that seem to see a bar or two ahead only date their returns that much earlier."""
        further, probes = range(1, LEADS + 1), list[list[list[Floats]]]()
        for bar in (each + 1 for each in self.turning_points(trials, champion, 4, "dating")):
            made = self.returns(Job(methodcaller("magnified", bar, factor)) for factor in FACTORS)
            if len(found := [self.real, *(each for each in made if each is not None)]) > len(FACTORS):
                probes.append([[self.earned_by(each, bar - more) for each in found] for more in further])
        leads = self.leads
        for more in further if probes else ():
            is_early = trials & is_earned_by([probe[more - 1] for probe in probes], self.usual)
            leads = np.where(is_early, np.minimum(self.leads + more, LEADS), leads)
        changed = bool((leads != self.leads).any())
        self._date_by(leads)
        return changed

    def _like_real(self, panel: Panel) -> Floats:
        values = np.nan_to_num(reindexed(panel.values.T, panel.calendar.keys, self.calendar.keys))
        # A lone winner may be named after whatever won.
        if list(panel.names) == self.names or len(panel.names) == len(self.names) == 1:
            return values.T
        places = {name: row for row, name in enumerate(panel.names)}
        return np.vstack([values, np.full(values.shape[1], np.nan)])[[places.get(name, -1) for name in self.names]].T
