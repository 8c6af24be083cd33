"""The short plain-text summary that commands print at the end."""

from nullsift.figures import figure, simulated_p
from nullsift.messages import printable
from nullsift.report import wording
from nullsift.report.answers import next_step
from nullsift.report.notices import notices
from nullsift.validation.findings import DSR_LEVEL, Findings


def summary(findings: Findings) -> str:
    """The verdict, its reasons, any notices, the funnel, the champion and the next step."""
    lines = [f"{wording.VERDICTS[findings.verdict]}. {wording.headline(findings)}"]
    lines += [f"  - {reason}" for reason in findings.reasons]
    lines += [f"  ! {notice.title}." for notice in notices(findings)]
    if findings.verdict != "not_supported":
        lines.append(wording.UNSEEN)
    lines += ["", *_funnel(findings), ""]
    if champion := findings.champion:
        lines += [
            f"Champion   {champion.name}",
            f"           information ratio {figure(champion.information_ratio, 'ratio')},"
            f" t {figure(champion.t, 'ratio')},"
            f" SPA p {simulated_p(champion.p_spa, findings.plan.replications, findings.plan.alpha)},"
            f" DSR {figure(champion.dsr, 'probability', DSR_LEVEL)}",
            f"           {wording.exposure(champion, findings)}",
        ]
    cash = f", cash {findings.plan.cash}" if findings.plan.cash else ""
    lines += [f"Benchmark  {findings.plan.benchmark}{cash}", f"History    {wording.history(findings)}"]
    lines.append(f"Next       {next_step(findings).short}")
    return "\n".join(map(printable, lines))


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
