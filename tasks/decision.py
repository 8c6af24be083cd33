"""The steps of a decision."""

from nullsift.decision.bets import Bets
from nullsift.decision.expectations import Expectations
from nullsift.decision.groups import groups
from nullsift.decision.pipeline import Steps
from nullsift.decision.summaries import Summaries
from nullsift.decision.survivors import Selection, walk_forward
from nullsift.decision.walk import Walk
from nullsift.tasks.step import step
from nullsift.validation.decisions import Group
from nullsift.validation.verdict import Outcome


@step("summarise each strategy")
def summarise(outcome: Outcome) -> Summaries:
    return Summaries(outcome)


@step("forecast each ratio")
def forecast(outcome: Outcome, summaries: Summaries) -> Expectations:
    return Expectations(outcome, summaries)


@step("test each group")
def test_groups(outcome: Outcome) -> list[Group]:
    return groups(outcome)


@step("weigh the survivors")
def weigh(outcome: Outcome, expectations: Expectations) -> Selection:
    return Selection(outcome, expectations)


@step("find the distinct bets")
def find_bets(expectations: Expectations, selection: Selection) -> Bets:
    return Bets(expectations, selection)


@step("walk the portfolio forward")
def walk(outcome: Outcome, expectations: Expectations, selection: Selection) -> Walk:
    return walk_forward(outcome, expectations, selection)


DECISION_TASKS = Steps(summarise, forecast, test_groups, weigh, find_bets, walk)
