"""Which strategies survive the tests, and the mix of them that is chosen today."""

import numpy as np

from nullsift.decision.expectations import Expectations
from nullsift.decision.selection import MOST_CONSIDERED, Choice, Pool, Shortlist, room, shortlist
from nullsift.decision.walk import Walk, contenders
from nullsift.figures import counted
from nullsift.stats.arrays import Ints
from nullsift.validation.tiers import step_down
from nullsift.validation.verdict import Outcome

FAULTS = {
    "closed_profit": "closed trades are all that was counted",
    "holdout": "the holdout gave no confirmation",
    "audit": "an audit found that the search does as well with nothing to predict",
    "look_ahead": "an audit left a doubt of look-ahead",
    "leverage": "the lead could be leverage alone",
    "ended": "the history has ended",
    "decayed": "the forecast is no edge",
}


def survivors(outcome: Outcome) -> Ints:
    """The places in the ranking of what Holm confirms, unless the whole search could be luck.

    Among close variants SPA can support a champion that Holm does not. Then they are Romano and Wolf's.
    """
    universe, alpha = outcome.universe, outcome.universe.plan.alpha
    passed = outcome.p_holm <= alpha
    if outcome.verdict == "supported" and not passed.any():
        passed = step_down(universe, outcome.marginals, outcome.resampled) <= alpha
        passed[outcome.resampled.champion] = True
    tradable = outcome.verdict != "not_supported" and not (universe.plan.metric or universe.out_of_sample)
    return np.flatnonzero(passed[outcome.ranking] & tradable)


class Selection:
    """The `survivors`, those of them that are `considered`, the `choice` among those, and its walk's `contenders`."""

    def __init__(self, outcome: Outcome, expectations: Expectations) -> None:
        universe, self.survivors = outcome.universe, survivors(outcome)
        self.considered = shortlist(self.survivors, min(MOST_CONSIDERED, room(universe)))
        self.contenders = contenders(outcome, expectations)
        self.pool = Pool(universe, expectations.ranked, np.concatenate([self.considered, *self.contenders.values()]))
        self.known: Shortlist = self.pool.before(self.considered, len(universe.calendar))
        everyone, forecasts = np.arange(len(self.considered)), expectations.forecast[self.considered]
        self.choice: Choice = self.known.choose(everyone, forecasts, round(universe.trials * universe.looks.cost))

    def withheld(self) -> list[str]:
        said = [
            f"{counted(int(has.sum()), 'survivor is', 'survivors are')} left out, since {FAULTS[fault]}."
            for fault, has in self.choice.faults.items()
            if has.any()
        ]
        if len(self.considered) < len(self.survivors):
            said.insert(0, f"Only {len(self.considered):,} of the {len(self.survivors):,} survivors were weighed.")
        return said


def walk_forward(outcome: Outcome, expectations: Expectations, selection: Selection) -> Walk:
    return Walk(outcome, expectations, selection.contenders, selection.pool)
