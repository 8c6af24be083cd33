"""From the tiers' outcome to the findings: the counts, the tables and the reasons."""

import platform
from importlib.metadata import version

import numpy as np

from nullsift.stats.corrections import adjust_sorted, rejected
from nullsift.validation.findings import METHOD, Champion, Counts, Findings, Provenance, TrialsRole, TrialsRow
from nullsift.validation.reasons import reasons
from nullsift.validation.table import strategy_table
from nullsift.validation.tiers import confirm, cutoffs, discovery_curve
from nullsift.validation.verdict import Outcome

M_MULTIPLES = (2, 5, 10, 100)
PACKAGES = ("nullsift", "numpy", "scipy", "numba", "polars", "duckdb", "prefect")


def tabulate(outcome: Outcome) -> Findings:
    universe, marginals, p_bh, p_holm = outcome.universe, outcome.marginals, outcome.p_bh, outcome.p_holm
    plan, calendar, m = universe.plan, universe.calendar, universe.trials
    table = strategy_table(outcome)
    counts = Counts(
        raw=rejected(marginals.p, plan.alpha),
        screened=rejected(p_bh, plan.fdr),
        confirmed=rejected(p_holm, plan.alpha),
        romano_wolf=rejected(table["p_romano_wolf"].to_numpy(), plan.alpha),
        untested=len(table) - len(marginals.rows) - int(universe.among(universe.audited.leak).sum()),
    )
    champion, blocks = _champion(outcome), outcome.spa.block_rows(m) if outcome.spa else []
    objections = outcome.objections(m) if outcome.verdict != "not_supported" else []
    marks = cutoffs(universe, p_bh, p_holm)
    return Findings(
        verdict=outcome.verdict,
        reasons=reasons(champion, blocks, counts, objections, marginals.charges.search, universe),
        objections=objections,
        study=universe.study,
        plan=plan,
        strategies=table,
        trials=m,
        search=marginals.charges.search,
        looks=universe.looks,
        periods=len(calendar),
        periods_per_year=calendar.periods_per_year,
        frequency=calendar.period,
        first_date=calendar.label(0),
        last_date=calendar.label(-1),
        block_length=marginals.main.block_length,
        counts=counts,
        champion=champion,
        cutoffs=marks,
        discovery_curve=discovery_curve(marginals.p, m, marks),
        m_sensitivity=_m_sensitivity(outcome),
        block_sensitivity=blocks,
        provenance=Provenance(marginals.excess.fingerprint, METHOD, versions()),
        audits=list(universe.audited.records),
        audited=champion is not None and champion.name in universe.audited.passed,
    )


def versions() -> dict[str, str]:
    return {"python": platform.python_version(), **{name: version(name) for name in PACKAGES}}


def _champion(outcome: Outcome) -> Champion | None:
    if not (outcome.spa and outcome.dsr):
        return None
    universe, marginals, row, dsr = outcome.universe, outcome.marginals, outcome.resampled.champion, outcome.dsr
    m, tested, annual = universe.trials, marginals.tested, np.sqrt(universe.calendar.periods_per_year)
    lower, consistent, upper, white = outcome.spa.p_values(m)
    return Champion(
        name=universe.names[outcome.champion],
        periods=int(tested.periods[row]),
        mean_excess=float(tested.mean[row]),
        information_ratio=float(dsr.sharpe * annual),
        t=float((tested.plain_t if universe.plan.marginal_test == "t" else outcome.resampled.t)[row]),
        p=float(marginals.p[row]),
        p_spa=consistent,
        p_spa_error=outcome.spa.in_force(m).p_spa_error,
        p_spa_lower=lower,
        p_spa_upper=upper,
        p_reality_check=white,
        psr=dsr.psr(),
        dsr=dsr.at(m),
        dsr_trial_spread=dsr.trial_spread,
        luck_information_ratio=float(dsr.luck(m) * annual),
        built_from=int(marginals.charges.terms[row]),
        beta=outcome.exposure.beta,
        growth=outcome.exposure.growth,
        benchmark_growth=outcome.exposure.benchmark_growth,
    )


def _m_sensitivity(outcome: Outcome) -> list[TrialsRow]:
    universe, marginals = outcome.universe, outcome.marginals
    roles: dict[int, TrialsRole] = {universe.trials * multiple: "multiple" for multiple in M_MULTIPLES}
    roles |= dict.fromkeys(outcome.breaking_points(), "breaking_point")
    roles |= {len(universe.names): "stored", universe.trials: "in_force"}
    ascending = marginals.p[marginals.order]
    return [
        TrialsRow(
            m,
            role,
            screened=rejected(adjust_sorted(ascending, "bh", m), universe.plan.fdr),
            confirmed=rejected(confirm(universe, marginals, outcome.resampled, m), universe.plan.alpha),
            p_spa=outcome.spa.in_force(m).p_spa if outcome.spa else None,
            dsr=outcome.dsr.at(m) if outcome.dsr else None,
            verdict=outcome.verdict_at(m),
        )
        for m, role in sorted(roles.items())
    ]
