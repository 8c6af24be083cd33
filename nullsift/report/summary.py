"""The short plain-text summary that commands print at the end."""

from nullsift.figures import figure, simulated_p
from nullsift.messages import printable
from nullsift.report import wording
from nullsift.report.answers import next_step
from nullsift.report.decision import best_model, forecast_of
from nullsift.report.notices import notices
from nullsift.validation.findings import DSR_LEVEL, Champion, Findings


def summary(findings: Findings) -> str:
    """The verdict, its reasons, any notices, the funnel, the champion, the decision and the next step."""
    lines = [f"{wording.VERDICTS[findings.verdict]}. {wording.headline(findings)}"]
    lines += [f"  - {reason}" for reason in findings.reasons]
    lines += [f"  ! {notice.title}." for notice in notices(findings)]
    if findings.verdict != "not_supported":
        lines.append(wording.unseen(findings))
    lines += ["", *_funnel(findings), ""]
    if champion := findings.champion:
        ratio = "" if findings.plan.metric else f"information ratio {figure(champion.information_ratio, 'ratio')}, "
        lines += [
            f"Champion   {champion.name}",
            f"           {ratio}t {figure(champion.t, 'ratio')},"
            f" SPA p {simulated_p(champion.p_spa, findings.plan.replications, findings.plan.alpha)},"
            f" DSR {figure(champion.dsr, 'probability', DSR_LEVEL)}",
            f"           {wording.exposure(champion, findings)}",
            *_decision(findings, champion),
        ]
    cash = f", cash {findings.plan.cash}" if findings.plan.cash else ""
    lines += [f"Benchmark  {wording.benchmark(findings.plan)}{cash}", f"History    {wording.history(findings)}"]
    lines.append(f"Next       {next_step(findings).short}")
    return "\n".join(map(printable, lines))


def _decision(findings: Findings, champion: Champion) -> list[str]:
    lines, diagnostics, portfolio = [], findings.diagnostics, findings.portfolio
    if findings.plan.metric and diagnostics:
        lines.append(f"Use        {best_model(findings, champion, diagnostics).short}")
    elif portfolio:
        risk = figure(findings.mandate.target_volatility, "level")
        forecast = portfolio.forecast, portfolio.forecast_low, portfolio.forecast_high
        lines += [
            f"           {_forecast(*forecast_of(findings, champion.name))}",
            f"Portfolio  {wording.holding(portfolio)}, at {risk} volatility",
            f"           {_forecast(*forecast)} over {wording.years(findings.mandate.horizon)}",
        ]
        if (walk := portfolio.walk_forward).information_ratio is not None:
            p = figure(walk.p, "p", findings.plan.alpha)
            lines.append(f"           walk forward {figure(walk.information_ratio, 'ratio')}, p {p}")
        if book := portfolio.book:
            ratios = " to ".join(figure(each, "ratio") for each in (book.ratio_before, book.ratio_after))
            lines.append(f"Book       give it {figure(book.weight, 'share')}: the Sharpe ratio goes from {ratios}")
    else:
        lines.append("Portfolio  none")
    if findings.groups:
        passing = sum(group.p_spa <= findings.plan.alpha for group in findings.groups)
        lines.append(f"Groups     {passing:,} of {len(findings.groups):,} pass, by {findings.mandate.group_by}")
    return lines


def _forecast(forecast: float, low: float, high: float) -> str:
    return f"forecast {figure(forecast, 'ratio')} ({figure(low, 'ratio')} to {figure(high, 'ratio')})"


def _funnel(findings: Findings) -> list[str]:
    counts, stored = findings.counts, len(findings.strategies)
    alpha, fdr = figure(findings.plan.alpha, "level"), figure(findings.plan.fdr, "level")
    steps = [
        (
            findings.trials,
            "tried" + (f" ({figure(stored, 'count')} stored)" if stored < findings.trials else ""),
        ),
        (counts.raw, f"raw (p ≤ {alpha}, no correction)"),
        (counts.screened, f"screened (Benjamini-Hochberg at {fdr})"),
        (counts.confirmed, f"confirmed (Holm at {alpha})"),
    ]
    if counts.untested:
        steps.append((counts.untested, "untested (too little evidence)"))
    return [f"{figure(count, 'count'):>9}  {label}" for count, label in steps]
