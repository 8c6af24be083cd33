"""Words that the page, the notebook and the terminal summary share."""

import math

from nullsift.figures import counted, figure
from nullsift.options import Measure, Metric
from nullsift.plan import Plan
from nullsift.validation.decisions import Portfolio, Trait
from nullsift.validation.findings import Champion, Findings, Verdict
from nullsift.validation.reasons import HURDLES, noun

VERDICTS: dict[Verdict, str] = {
    "supported": "Supported",
    "fragile": "Fragile",
    "not_supported": "Not supported",
}
STATUSES = {
    "confirmed": "Confirmed",
    "candidate": "Candidate",
    "no_evidence": "No evidence",
    "untested": "Untested",
    "not_supported": "Look-ahead",
}
# The name of the series that is tested.
EDGES: dict[Measure | Metric, str] = {
    "excess": "excess return",
    "sharpe": "risk-matched excess return",
    "alpha": "alpha",
    "loss": "cut in loss",
    "score": "gain in score",
}


def unseen(findings: Findings) -> str:
    if findings.audited:
        return "A pass says nothing of costs left out, capacity, a change of regime or searches that were not recorded."
    if findings.plan.metric:
        return "A pass says nothing of look-ahead, a change of regime or undeclared trials."
    return "A pass says nothing of look-ahead, costs left out, capacity, a change of regime or undeclared trials."


def nouns(plan: Plan) -> tuple[str, str]:
    """What one trial is called, and several."""
    return noun(plan), "models" if plan.metric else "strategies"


def headline(findings: Findings) -> str:
    """The verdict in one sentence."""
    plan, one = findings.plan, noun(findings.plan)
    if findings.champion is None and findings.counts.untested < len(findings.strategies):
        return f"Every {one} that could be tested has look-ahead."
    if findings.champion is None:
        return f"No {one} has enough evidence to be tested."
    hurdle, searched = HURDLES[plan.measure], findings.trials > 1
    if plan.benchmark_by:
        hurdle = hurdle.replace("the benchmark", "its own benchmark")
    subject = f"The best {one}" if searched else f"The {one}"
    if findings.verdict == "supported":
        proviso = "even after paying for the search" if searched else "judged as the only one tried"
        return f"{subject} beats {hurdle}, {proviso}."
    if findings.verdict == "fragile":
        return f"{subject} may beat {hurdle}, but it does not pass every check."
    if (findings.strategies["status"] == "not_supported").any():
        return f"Some {nouns(plan)[1]} have look-ahead, and the rest cannot be told apart from luck."
    if findings.champion.mean_excess <= 0:
        return f"No {one} beat {hurdle}." if searched else f"The {one} did not beat {hurdle}."
    return f"{subject} cannot be told apart from luck."


def exposure(champion: Champion, findings: Findings) -> str:
    """The champion's beta and compounded growth: beta 1.30; 1 compounded to 6.10, against 4.20 in the benchmark."""
    text, plan = f"1 compounded to {figure(champion.growth, 'growth')}", findings.plan
    if plan.metric:
        own = findings.strategies.filter(strategy=champion.name)["mean"].item()
        theirs = own + champion.mean_excess * (1 if plan.metric == "loss" else -1)
        rival = "" if plan.against_zero else f", against the benchmark's {figure(theirs, 'value')}"
        return f"a mean {plan.metric} of {figure(own, 'value')}{rival}"
    if plan.earns_interest or not plan.against_zero:
        rival = "cash" if plan.against_zero else "the benchmark"
        text += f", against {figure(champion.benchmark_growth, 'growth')} in {rival}"
    return text if champion.beta is None else f"beta {figure(champion.beta, 'ratio')}; {text}"


def benchmark(plan: Plan) -> str:
    return (
        f"each {noun(plan)}'s own {plan.benchmark_by}, from {plan.benchmark}" if plan.benchmark_by else plan.benchmark
    )


def strategies(count: int) -> str:
    return counted(count, "strategy", "strategies")


def holding(portfolio: Portfolio) -> str:
    """How much there is to trade: 12 strategies in 4 bets."""
    bets = len({each.bet for each in portfolio.holdings})
    return strategies(len(portfolio.weights)) + (
        f" in {counted(bets, 'bet', 'bets')}" if len(portfolio.weights) > 1 else ""
    )


def shared(traits: list[Trait], members: int) -> str:
    """What some strategies have in common: 71 of 77 have the ticker AAPL."""
    return "; ".join(
        f"{'all' if each.members == members else f'{each.members:,} of'} {members:,} have "
        + (f"{each.parameter} = {each.value}" if each.parameter else f"“{each.value}” in their names")
        for each in traits
    )


def by_luck(findings: Findings, chance: float) -> str:
    """How many of the stored trials would pass a test by luck. It depends on how they were picked from all."""
    stored = len(findings.strategies)
    least, most = stored * chance, min(findings.trials * chance, stored)
    if stored == findings.trials:
        return f"{figure(least, 'amount')} on average"
    return f"{figure(least, 'amount')} of those kept, or up to {figure(most, 'amount')} if the best were kept"


def years(horizon: float) -> str:
    return f"{horizon:g} year{'s' * (horizon != 1)}"


def history(findings: Findings) -> str:
    """How much data there was: 2,520 daily periods, 2015-01-02 to 2024-12-31."""
    length = counted(findings.periods, f"{findings.frequency} period", f"{findings.frequency} periods")
    if findings.frequency == "undated":
        return (
            length
            if findings.plan.metric
            else f"{length}, counted as {figure(findings.periods_per_year, 'amount')} a year"
        )
    return f"{length}, {findings.first_date} to {findings.last_date}"


def duration(periods: float, findings: Findings) -> str:
    """A number of periods as time, rounded up: 7 months, 12 years."""
    if findings.frequency == "undated":
        return counted(math.ceil(periods), "period", "periods")
    years = periods / findings.periods_per_year
    if years <= 3:
        return counted(math.ceil(12 * years), "month", "months")
    return counted(math.ceil(years), "year", "years")
