"""Words that the page, the notebook and the terminal summary share."""

import math

from nullsift.figures import counted, figure
from nullsift.options import Measure
from nullsift.validation.findings import Champion, Findings, Verdict
from nullsift.validation.reasons import HURDLES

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
}
# The name of the series that is tested.
EDGES: dict[Measure, str] = {"excess": "excess return", "sharpe": "risk-matched excess return", "alpha": "alpha"}
UNSEEN = "A pass says nothing of look-ahead, costs left out, capacity, a change of regime or undeclared trials."


def headline(findings: Findings) -> str:
    """The verdict in one sentence."""
    if findings.champion is None:
        return "No strategy has enough evidence to be tested."
    hurdle, searched = HURDLES[findings.plan.measure], findings.trials > 1
    subject = "The best strategy" if searched else "The strategy"
    if findings.verdict == "supported":
        proviso = "even after paying for the search" if searched else "judged as the only one tried"
        return f"{subject} beats {hurdle}, {proviso}."
    if findings.verdict == "fragile":
        return f"{subject} may beat {hurdle}, but it does not pass every check."
    if findings.champion.mean_excess <= 0:
        return f"No strategy beat {hurdle}." if searched else f"The strategy did not beat {hurdle}."
    return f"{subject} cannot be told apart from luck."


def exposure(champion: Champion, findings: Findings) -> str:
    """The champion's beta and compounded growth: beta 1.30; 1 compounded to 6.10, against 4.20 in the benchmark."""
    text, plan = f"1 compounded to {figure(champion.growth, 'growth')}", findings.plan
    if plan.earns_interest or not plan.against_zero:
        rival = "cash" if plan.against_zero else "the benchmark"
        text += f", against {figure(champion.benchmark_growth, 'growth')} in {rival}"
    return text if champion.beta is None else f"beta {figure(champion.beta, 'ratio')}; {text}"


def strategies(count: int) -> str:
    return counted(count, "strategy", "strategies")


def history(findings: Findings) -> str:
    """How much data there was: 2,520 daily periods, 2015-01-02 to 2024-12-31."""
    length = counted(findings.periods, f"{findings.frequency} period", f"{findings.frequency} periods")
    if findings.frequency == "undated":
        return f"{length}, counted as {figure(findings.periods_per_year, 'amount')} a year"
    return f"{length}, {findings.first_date} to {findings.last_date}"


def duration(periods: float, findings: Findings) -> str:
    """A number of periods as time, rounded up: 7 months, 12 years."""
    if findings.frequency == "undated":
        return counted(math.ceil(periods), "period", "periods")
    years = periods / findings.periods_per_year
    if years <= 3:
        return counted(math.ceil(12 * years), "month", "months")
    return counted(math.ceil(years), "year", "years")
