"""Why the verdict is what it is, in plain words."""

from nullsift.figures import counted, figure, simulated_p, stated
from nullsift.options import Measure, Metric
from nullsift.plan import Plan
from nullsift.stats.profile import MIN_LOSSES, MIN_PERIODS
from nullsift.validation.findings import DSR_LEVEL, BlockRow, Champion, Counts, Objection
from nullsift.validation.learning import Search
from nullsift.validation.universe import Universe

# What a strategy must beat, under each measure.
HURDLES: dict[Measure | Metric, str] = {
    "excess": "the benchmark",
    "sharpe": "the benchmark's Sharpe ratio",
    "alpha": "its beta-adjusted benchmark",
    "loss": "the benchmark's loss",
    "score": "the benchmark's score",
}


def noun(plan: Plan) -> str:
    """What a trial is called."""
    return "model" if plan.metric else "strategy"


def needed(plan: Plan) -> str:
    """What a test needs."""
    return f"{MIN_PERIODS} periods that differ from the benchmark" + (
        "" if plan.metric else f", and {MIN_LOSSES} that lost"
    )


def reasons(
    champion: Champion | None,
    blocks: list[BlockRow],
    counts: Counts,
    objections: list[Objection],
    found: Search,
    universe: Universe,
) -> list[str]:
    leaks = int(universe.among(universe.audited.leak).sum())
    said = [
        f"An audit found look-ahead in {counted(leaks, 'trial', 'trials')}. "
        f"{'It is' if leaks == 1 else 'They are'} not supported, and left out of the tests."
    ]
    return said[:leaks] + _of_tests(champion, blocks, counts, objections, found, universe)


def _of_tests(
    champion: Champion | None,
    blocks: list[BlockRow],
    counts: Counts,
    objections: list[Objection],
    found: Search,
    universe: Universe,
) -> list[str]:
    m, plan, audited = universe.trials, universe.plan, universe.audited
    if champion is None:
        return [f"No {noun(plan)} could be tested: each needs {needed(plan)}."] if counts.untested else []
    if champion.mean_excess <= 0:
        return [
            f"No {noun(plan)} that could be tested beat {HURDLES[plan.measure]}, even before the search is paid for."
        ]
    search = f"the best of {m:,} trials" if m > 1 else "a single trial"
    checks = [*(_blocks(blocks, plan.alpha) if champion.p_spa <= plan.alpha else []), _dsr(champion, search, m, plan)]
    if champion.name in audited.passed:
        luck = figure(audited.passed[champion.name], "ratio")
        checks = [
            f"It passed the audit of its search, which finds a ratio of {luck} where nothing can be predicted, against "
            f"its {figure(champion.information_ratio, 'ratio')}. No leak was found in it."
        ]
    return [
        _spa(champion, search, plan),
        *checks,
        *(objected(each, champion, plan) for each in objections),
        *([audited.remarks[champion.name]] if champion.name in audited.remarks else []),
        *_charges(champion, found, universe),
        _holm(counts, m, found, noun(plan)),
    ]


def objected(objection: Objection, champion: Champion, plan: Plan) -> str:
    if objection == "closed_profit":
        return (
            "But its returns count only closed trades. Open positions are not valued, so the losses that it sat "
            "through are missing from its risk."
        )
    if objection == "look_ahead":
        return "But an audit found look-ahead in it or in trials that came with it, and has not cleared it."
    if objection == "audit":
        return (
            "But it failed the audit of its search, which does as well where nothing can be predicted. Its lead is "
            "what luck and the assets' drift would give."
        )
    if objection == "leverage":
        return (
            f"But its beta is {figure(champion.beta, 'ratio')}, and what is left of its lead at the benchmark's own "
            "exposure could be luck. Leverage is no skill."
        )
    if objection == "compounding":
        return (
            f"But volatility ate its lead: compounded, 1 became {figure(champion.growth, 'growth')}, against "
            f"{figure(champion.benchmark_growth, 'growth')} in the benchmark."
        )
    known = "as the plan says" if plan.search else "as the order of its trials shows: they follow earlier winners"
    return (
        f"But the search was adaptive, {known}. It chose from far more than the trials that it ran, so only an audit "
        "of the search, or returns that it never saw, can confirm its champion."
    )


def _charges(champion: Champion, search: Search, universe: Universe) -> list[str]:
    said, looks = [], universe.looks
    if champion.built_from:
        said.append(
            f"{champion.name} is built from other trials, so these figures pay for every combination of "
            f"{champion.built_from:,} that it could have been."
        )
    if others := search.built - bool(champion.built_from):
        said.append(
            f"{counted(others, 'other trial is', 'other trials are')} built from the rest, and charged for the "
            "combinations that could have been chosen instead."
        )
    if search.kind == "adaptive" and champion.name in universe.held_up:
        said.append("The search was adaptive, and its holdout has confirmed the champion.")
    if looks.earlier:
        said.append(
            f"The study was validated on {counted(looks.earlier, 'shorter history', 'shorter histories')} before. "
            f"Each look gives luck another chance, so SPA's and Holm's p-values are raised by up to "
            f"{figure(looks.cost, 'amount')} times."
        )
    return said


def spa_statement(champion: Champion, plan: Plan) -> str:
    return stated("SPA p", simulated_p(champion.p_spa, plan.replications, plan.alpha))


def _spa(champion: Champion, search: str, plan: Plan) -> str:
    p = spa_statement(champion, plan)
    if champion.p_spa <= plan.alpha:
        return (
            f"{champion.name} beat {HURDLES[plan.measure]} by more than luck is likely to give {search} "
            f"({p}, within the level of {plan.alpha:g})."
        )
    return (
        f"{champion.name} came out ahead, but luck alone could give {search} as much "
        f"({p}, above the level of {plan.alpha:g})."
    )


def _blocks(blocks: list[BlockRow], alpha: float) -> list[str]:
    failed = [f"{row.block_length:g}" for row in blocks if row.p_spa > alpha]
    if failed:
        return [f"That depends on how returns are resampled: SPA fails with blocks of {' or '.join(failed)} periods."]
    span = f"{blocks[0].block_length:g} to {blocks[-1].block_length:g}"
    return [f"That holds at every block length tried, from {span} periods."]


def _dsr(champion: Champion, search: str, m: int, plan: Plan) -> str:
    luck = f"the {figure(champion.luck_information_ratio, 'ratio')} expected of {search} by luck" if m > 1 else "zero"
    clear = champion.dsr >= DSR_LEVEL
    if plan.metric:
        return (
            f"Its lead is {'' if clear else 'not '}clearly above what is expected of {search} by luck "
            f"(DSR {figure(champion.dsr, 'probability', DSR_LEVEL)}; {DSR_LEVEL} is needed)."
        )
    return (
        f"Its information ratio of {figure(champion.information_ratio, 'ratio')} is "
        f"{'' if clear else 'not '}clearly above {luck} "
        f"(Deflated Sharpe Ratio {figure(champion.dsr, 'probability', DSR_LEVEL)}; {DSR_LEVEL} is needed)."
    )


def _holm(counts: Counts, m: int, search: Search, one: str) -> str:
    if counts.confirmed:
        return f"Holm's test confirms {counts.confirmed:,} of {m:,} one by one."
    if search.kind == "adaptive":
        return f"An adaptive search confirms no {one} until an audit or its holdout confirms the champion."
    return f"Holm's test confirms no {one} on its own."
