"""An audit in words and in a chart, for its own page, a study's page and the terminal."""

import numpy as np

from nullsift.figures import counted, figure
from nullsift.messages import printable
from nullsift.report.chart import Chart, Marker, Series, bars, linear_axis
from nullsift.report.wording import VERDICTS
from nullsift.validation.audits import LEAKS, AuditFindings

KINDS = {"ahead": "Sees later prices", "own_bar": "Sees its own bar", "outside": "In doubt", "fitted": "Fitted"}
MOST_BINS = 30


def headline(audit: AuditFindings) -> str:
    if any(each.kind in LEAKS and audit.champion in each.trials for each in audit.look_ahead):
        return "The champion uses prices that were not yet known."
    if audit.verdict == "supported":
        return "The search finds more in the real prices than in markets with no edge."
    if audit.p <= audit.alpha:
        return "The search does better on the real prices, but its champion does not pass every check."
    if not audit.conclusive:
        return "Too many of the search's replays failed for it to pass."
    return "The search does as well in markets with no edge."


def summary(audit: AuditFindings) -> str:
    kinds = [
        f"{KINDS[each.kind].lower()} ({counted(len(each.trials), 'trial', 'trials')})" for each in audit.look_ahead
    ]
    examined = audit.repeatable and audit.conclusive
    lines = [
        f"{VERDICTS[audit.verdict]}. {headline(audit)}",
        *(f"  - {reason}" for reason in audit.reasons),
        "",
        f"Champion   {audit.champion}, of {counted(audit.trials, 'trial', 'trials')} returned",
        f"           information ratio {figure(audit.information_ratio, 'ratio')}, against "
        f"{figure(audit.luck_information_ratio, 'ratio')} by luck; p {figure(audit.p, 'p', audit.alpha)}",
        f"Look-ahead {'; '.join(kinds) or ('none found' if examined else 'not examined in full')}",
        f"Benchmark  {audit.benchmark}",
        f"History    {counted(audit.periods, 'period', 'periods')}, {audit.first_date} to {audit.last_date}",
        *(f"{'' if row else 'Tested':11}{line}" for row, line in enumerate(audit.tested)),
        *(f"{'' if row else 'Not tested':11}{line}" for row, line in enumerate(audit.not_tested)),
    ]
    return "\n".join(map(printable, lines))


def champions(audit: AuditFindings) -> Chart:
    """The replays' champions, and the real one among them."""
    ratios = [each for each in audit.replay_information_ratios if each is not None]
    low, high = min(ratios), max(ratios)
    margin = max(0.02 * (max(high, audit.information_ratio) - min(low, audit.information_ratio, 0)), 0.01)
    counts, edges = np.histogram(ratios, min(max(len(ratios) // 4, 5), MOST_BINS), (low - margin, high + margin))
    return Chart(
        description="The information ratio of each replay's champion, and of the real one.",
        x=linear_axis("The champion's information ratio", [0, edges[0], edges[-1], audit.information_ratio]),
        y=linear_axis("Replays", [0, max(int(counts.max()), 5)]),
        series=[Series("With nothing to predict", "luck", bars(edges.tolist(), counts.tolist()), "area")],
        markers=[Marker(f"Real: {figure(audit.information_ratio, 'ratio')}", audit.information_ratio, 0, "found")],
    )
