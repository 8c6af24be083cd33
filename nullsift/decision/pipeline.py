"""The order of a decision's steps, which follow those of the validation. The flow and `check` both run this."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from nullsift.decision.bets import Bets
from nullsift.decision.columns import widened
from nullsift.decision.expectations import Expectations
from nullsift.decision.groups import groups
from nullsift.decision.portfolio import portfolio
from nullsift.decision.summaries import Summaries
from nullsift.decision.survivors import Selection, survivors, walk_forward
from nullsift.decision.walk import Walk
from nullsift.validation.decisions import Group
from nullsift.validation.findings import Findings
from nullsift.validation.pipeline import findings_of, run_tiers
from nullsift.validation.universe import Universe
from nullsift.validation.verdict import Outcome


@dataclass(frozen=True)
class Steps:
    """What carries out each step: a plain call, unless the flow puts its task in that place."""

    summarise: Callable[[Outcome], Summaries] = Summaries
    forecast: Callable[[Outcome, Summaries], Expectations] = Expectations
    groups: Callable[[Outcome], list[Group]] = groups
    weigh: Callable[[Outcome, Expectations], Selection] = Selection
    bets: Callable[[Expectations, Selection], Bets] = Bets
    walk: Callable[[Outcome, Expectations, Selection], Walk] = walk_forward


PLAIN = Steps()


def decide(findings: Findings, outcome: Outcome, steps: Steps = PLAIN) -> Findings:
    """The findings with their forecasts, groups and portfolio."""
    summaries, held = steps.summarise(outcome), None
    expectations = steps.forecast(outcome, summaries) if findings.champion else None
    selection = steps.weigh(outcome, expectations) if expectations and len(survivors(outcome)) else None
    if expectations and selection and selection.choice.mix:
        bets, walk = steps.bets(expectations, selection), steps.walk(outcome, expectations, selection)
        held = portfolio(outcome, expectations, selection, bets, walk)
    table, parameters = widened(findings.strategies, outcome.universe, summaries, expectations, held)
    return replace(
        findings,
        strategies=table,
        mandate=outcome.universe.mandate,
        parameters=parameters,
        forecasts=expectations.described() if expectations else None,
        before_after=summaries.before_after,
        groups=steps.groups(outcome) if outcome.universe.mandate.group_by else [],
        portfolio=held,
        withheld=selection.withheld() if selection else [],
        views=summaries.views,
    )


def validate(universe: Universe) -> Findings:
    """All that a report shows of a universe."""
    outcome = run_tiers(universe)
    return decide(findings_of(outcome), outcome)
