"""From the tiers' outcomes to the findings."""

import platform
from importlib.metadata import version

from nullsift.stats.arrays import Floats
from nullsift.stats.corrections import adjust_sorted, rejected
from nullsift.validation.champion import Contest
from nullsift.validation.findings import METHOD, Counts, Findings, Provenance, TrialsRole, TrialsRow
from nullsift.validation.marginals import Survey
from nullsift.validation.reasons import reasons
from nullsift.validation.resampling import Resampled
from nullsift.validation.table import strategy_table
from nullsift.validation.tiers import confirm, cutoffs, discovery_curve
from nullsift.validation.universe import Universe

M_MULTIPLES = (2, 5, 10, 100)
PACKAGES = ("nullsift", "numpy", "scipy", "numba", "polars", "duckdb", "prefect")


def decide(
    universe: Universe,
    survey: Survey,
    resampled: Resampled,
    p_bh: Floats,
    p_holm: Floats,
    contest: Contest | None,
) -> Findings:
    plan, calendar, m = universe.plan, universe.calendar, universe.trials
    table = strategy_table(universe, survey, resampled, p_bh, p_holm)
    counts = Counts(
        raw=rejected(survey.p, plan.alpha),
        screened=rejected(p_bh, plan.fdr),
        confirmed=rejected(p_holm, plan.alpha),
        romano_wolf=rejected(table["p_romano_wolf"].to_numpy(), plan.alpha),
        untested=len(table) - len(survey.rows),
    )
    verdict = contest.verdict(m) if contest else "not_supported"
    champion = contest.champion(m) if contest else None
    blocks = contest.block_rows(m) if contest else []
    objections = contest.objections(m) if contest and verdict != "not_supported" else []
    marks = cutoffs(universe, p_bh, p_holm)
    return Findings(
        verdict=verdict,
        reasons=reasons(champion, blocks, counts, objections, survey.charges.search, universe),
        objections=objections,
        study=universe.study,
        plan=plan,
        strategies=table,
        trials=m,
        search=survey.charges.search,
        looks=universe.looks,
        periods=len(calendar),
        periods_per_year=calendar.periods_per_year,
        frequency=calendar.period,
        first_date=calendar.label(0),
        last_date=calendar.label(-1),
        block_length=survey.main.block_length,
        counts=counts,
        champion=champion,
        cutoffs=marks,
        discovery_curve=discovery_curve(survey.p, m, marks),
        m_sensitivity=_m_sensitivity(universe, survey, resampled, contest),
        block_sensitivity=blocks,
        provenance=Provenance(survey.fingerprint, METHOD, versions()),
    )


def versions() -> dict[str, str]:
    return {"python": platform.python_version(), **{name: version(name) for name in PACKAGES}}


def _m_sensitivity(
    universe: Universe, survey: Survey, resampled: Resampled, contest: Contest | None
) -> list[TrialsRow]:
    roles: dict[int, TrialsRole] = {universe.trials * multiple: "multiple" for multiple in M_MULTIPLES}
    roles |= dict.fromkeys(contest.breaking_points() if contest else (), "breaking_point")
    roles |= {len(universe.names): "stored", universe.trials: "in_force"}
    ascending = survey.p[survey.order]
    return [
        TrialsRow(
            m,
            role,
            screened=rejected(adjust_sorted(ascending, "bh", m), universe.plan.fdr),
            confirmed=rejected(confirm(universe, survey, resampled, m), universe.plan.alpha),
            p_spa=contest.champion(m).p_spa if contest else None,
            dsr=contest.dsr(m) if contest else None,
            verdict=contest.verdict(m) if contest else "not_supported",
        )
        for m, role in sorted(roles.items())
    ]
