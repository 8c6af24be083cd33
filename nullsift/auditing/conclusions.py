"""An audit's verdict, its reasons, and what it did and did not test."""

from collections import Counter
from copy import copy
from statistics import median

import numpy as np

from nullsift.auditing.look_ahead import Investigation
from nullsift.auditing.replays import Ranking
from nullsift.auditing.scoring import Scores
from nullsift.auditing.subject import Best, Failed, Subject, fingerprint, name_of
from nullsift.figures import counted, figure, stated
from nullsift.messages import listed
from nullsift.panel import Mask
from nullsift.validation.audited import Audited
from nullsift.validation.audits import LEAKS, AuditFindings, Failures, LookAhead, Verdict
from nullsift.validation.reasons import HURDLES
from nullsift.validation.universe import Universe

CAUSES_LISTED = 5
# Champions that differ by less than this, in t, in every market.
SAME = 1e-9


def cleared(found: Investigation) -> Mask:
    """The trials that were examined in full, and showed nothing. A shock says little of one that responds to it, so a
    leak in any other trial counts against it.
    """
    doubtful = found.outside | (found.responds & found.leaks.any()) | found.prober.has_given_up
    return np.asarray(found.repeatable & ~found.leaks & ~doubtful)


def conclude(
    subject: Subject,
    universe: Universe,
    scores: Scores,
    ranking: Ranking,
    found: Investigation,
    look_ahead: list[LookAhead],
    chosen: Mask,
    seed: int,
) -> AuditFindings:
    best, calendar, plan = found.champion, found.prober.calendar, universe.plan
    made = [each if isinstance(each, Best) else None for each in ranking.replies]
    ratios = [each.ratio for each in made if each]
    luck, p = median(ratios) if ratios else None, float(ranking.p[best])
    verdict, reasons = _judged(universe, scores, p, luck, ranking, found)
    failed = [each for each in (*ranking.replies, *found.prober.failures) if isinstance(each, Failed)]
    reasons = [each.text for each in look_ahead if each.kind in LEAKS or each.kind == "outside"] + reasons
    if chosen.any():
        reasons.append("The search chooses on the whole sample. That is no leak, and the p-value pays for it.")
    reasons += [each.text for each in look_ahead if each.kind == "fitted"]
    return AuditFindings(
        verdict=verdict,
        reasons=reasons + _mishaps(ranking, found),
        p=p,
        look_ahead=look_ahead,
        champion=scores.names[best],
        information_ratio=float(scores.ratios[best]),
        t=float(scores.t[best]),
        luck_information_ratio=luck,
        trials=len(scores.names),
        replays=len(made),
        most_replays=ranking.most,
        failed=ranking.failed,
        conclusive=not found.prober.has_given_up and (p <= plan.alpha or ranking.refutes[best]),
        repeatable=bool(found.repeatable.all()),
        responds=bool((found.responds & found.repeatable).any()),
        failures=[Failures(each.cause, calls) for each, calls in Counter(failed).most_common(CAUSES_LISTED)],
        tested=_tested(subject),
        not_tested=_not_tested(subject),
        replay_t=[each and round(each.t, 6) for each in made],
        replay_information_ratios=[each and round(each.ratio, 6) for each in made],
        search=name_of(subject.search),
        benchmark=plan.benchmark,
        alpha=plan.alpha,
        seed=seed,
        periods=len(calendar),
        first_date=calendar.label(0),
        last_date=calendar.label(-1),
        source_fingerprint=fingerprint(subject.search),
        prices_fingerprint=subject.market.prices.fingerprint,
    )


def _judged(
    universe: Universe, scores: Scores, p: float, luck: float | None, ranking: Ranking, found: Investigation
) -> tuple[Verdict, list[str]]:
    best, plan, made = found.champion, universe.plan, len(ranking.replies)
    name, hurdle, reached = scores.names[best], HURDLES[plan.measure], int(ranking.reached[best])
    reasons = [
        f"{name} has an information ratio of {figure(scores.ratios[best], 'ratio')}. With nothing to predict, the "
        f"search did as well in {reached:,} of {counted(made, 'replay', 'replays')} "
        f"({stated('p', figure(p, 'p', plan.alpha))}, {'within' if p <= plan.alpha else 'above'} the level of "
        f"{plan.alpha:g}).",
        *([f"By luck and drift alone it finds a ratio of {figure(luck, 'ratio')}."] if luck is not None else []),
    ]
    if all(isinstance(each, Best) and abs(each.t - scores.t[best]) < SAME for each in ranking.replies):
        reasons.append("Its champion is the same whatever the prices, so it can't be reading those that it is given.")
    if p > plan.alpha or found.leaks[best]:
        return "not_supported", reasons
    if scores.t[best] <= 0:
        return "not_supported", [*reasons, f"But what it predicts is not enough to beat {hurdle}."]
    if not cleared(found)[best]:
        return "fragile", [*reasons, "But its champion could not be cleared of look-ahead."]
    if objection := _objection(universe, name, bool(found.responds.any())):
        return "fragile", [*reasons, objection]
    return "supported", reasons


def _objection(universe: Universe, champion: str, responds: bool) -> str | None:
    """To predict is not yet to beat the benchmark, after costs: the real returns must show that themselves."""
    from nullsift.validation.pipeline import run_tiers

    universe = copy(universe)
    passed = dict.fromkeys(universe.names, 0.0)
    universe.audited = Audited(passed, passed if responds else ())
    outcome, hurdle = run_tiers(universe), HURDLES[universe.plan.measure]
    if outcome.verdict == "not_supported":
        return f"But its lead over {hurdle} is within luck's reach: its own returns do not pass SPA."
    if outcome.verdict == "fragile":
        objection = outcome.objections(universe.trials)[0].replace("_", " ")
        return f"But {champion} meets an objection ({objection}), which `nullsift check` explains."
    return None


def _mishaps(ranking: Ranking, found: Investigation) -> list[str]:
    said, prober = [], found.prober
    if not found.repeatable.all():
        names = [prober.names[row] for row in np.flatnonzero(~found.repeatable)]
        said.append(
            f"The search is not repeatable: the same prices gave other returns for {listed(names, 3)}, so those could "
            "not be examined. Seed its random numbers inside the function."
        )
    if failed := [each.cause for each in ranking.replies if isinstance(each, Failed)]:
        said.append(
            f"{counted(len(failed), 'replay', 'replays')} failed, and each counts as doing as well as the champion. "
            f"The first {failed[0]}."
        )
    if prober.failures:
        ending = ", so that check was given up" if prober.has_given_up else ""
        said.append(
            f"{counted(len(prober.failures), 'call', 'calls')} with a changed future failed{ending}. "
            f"The first {prober.failures[0].cause}."
        )
    return said


def _tested(subject: Subject) -> list[str]:
    market, prices = subject.market, subject.market.prices
    said = [
        f"The prices in {listed(prices.moving)} were replayed, for {counted(len(prices.names), 'asset', 'assets')} on "
        f"{counted(len(market), 'date', 'dates')}. Each keeps its drift, the size of its moves and its correlations."
    ]
    if market.echoes:
        said.append(f"{listed(list(market.echoes))} held the prices' own returns, and moved with them.")
    return said


def _not_tested(subject: Subject) -> list[str]:
    said = [
        "Drift: an edge that comes from holding assets that rose is in every replay, and can't pass.",
        "Whatever happened outside the function: other data that it reads, the choice of assets, and the versions of "
        "it that were tried before.",
    ]
    if subject.market.prices.bars.keys() & {"high", "low"}:
        said.insert(0, "Paths within a bar are only mirrored, so an edge of stops or limit orders alone can't pass.")
    if outside := subject.market.outside:
        said.insert(
            0,
            f"{listed(outside)} passed through unchanged, as no price. Look-ahead that is already in "
            f"{'it' if len(outside) == 1 else 'them'} can't be seen. Name any price among them with --price-columns.",
        )
    return said
