"""What a careful reader would notice in a run. No notice changes the verdict."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from nullsift.figures import counted, figure, simulated_p
from nullsift.report.wording import VERDICTS
from nullsift.validation.diagnostics.records import SubPeriod
from nullsift.validation.findings import Champion, Findings
from nullsift.validation.ledger import Ledger, Opened

IMPLAUSIBLE_RATIO = 3
MOSTLY_WINNERS, ENOUGH_TO_TELL = 0.9, 10
STANDARD_ERRORS = 2


@dataclass(frozen=True)
class Notice:
    """`title` stands alone beside the verdict, and `section` is the id of the evidence."""

    title: str
    text: str
    section: str


def notices(findings: Findings) -> list[Notice]:
    """The study's conduct first, then the data, then the tests."""
    found = list(_of_ledger(findings, findings.ledger)) if findings.ledger else []
    if leaks := int((findings.strategies["status"] == "not_supported").sum()):
        text = "They are left out of the tests, still count as tried, and can't be promoted."
        found.insert(0, Notice(f"{counted(leaks, 'trial has', 'trials have')} look-ahead", text, "audit"))
    if champion := findings.champion:
        found += [*(() if findings.plan.metric else _of_data(findings, champion)), *_of_tests(findings, champion)]
    return found


def too_good(findings: Findings) -> bool:
    champion = None if findings.plan.metric else findings.champion
    return bool(champion and findings.verdict != "not_supported" and champion.information_ratio > IMPLAUSIBLE_RATIO)


def looks_filtered(findings: Findings) -> bool:
    """Only a pass can owe anything to dropped losers, and an adaptive search makes winners by itself."""
    if findings.verdict == "not_supported" or findings.search.kind == "adaptive" or findings.plan.metric:
        return False
    return findings.trials >= ENOUGH_TO_TELL and winners(findings) >= MOSTLY_WINNERS * findings.trials


def faded(findings: Findings) -> SubPeriod | None:
    """The last part of a passing champion's life, if it lost then or fell clearly short of its own average."""
    if not (findings.champion and findings.diagnostics) or findings.verdict == "not_supported":
        return None
    champion, last = findings.champion, findings.diagnostics.sub_periods[-1]
    error = math.sqrt(findings.periods_per_year * (1 / last.periods - 1 / champion.periods))
    usual = max(champion.information_ratio - STANDARD_ERRORS * error, 0)
    return last if (last.information_ratio or 0) <= usual else None


def champion_in_holdout(findings: Findings) -> Opened | None:
    if not (findings.champion and findings.ledger and findings.ledger.holdout):
        return None
    return next((row for row in findings.ledger.holdout.strategies if row.strategy == findings.champion.name), None)


def winners(findings: Findings) -> int:
    table = findings.strategies
    return int(((table["mean_excess"] > 0) & (table["t"].is_not_null())).sum())


def _of_ledger(findings: Findings, ledger: Ledger) -> Iterator[Notice]:
    if (opened := champion_in_holdout(findings)) and opened.status != "confirmed":
        yield Notice(
            "The holdout did not confirm the champion",
            f"Its {'t' if findings.plan.metric else 'information ratio'} over "
            f"{counted(opened.periods, 'sealed period', 'sealed periods')} was "
            f"{figure(opened.t if findings.plan.metric else opened.information_ratio, 'ratio')}. "
            "The verdict does not use those periods.",
            "ledger",
        )
    if ledger.holdout and ledger.holdout.opened_at and not opened:
        yield Notice(
            "The holdout was spent on other strategies",
            "It opens only once, so it can no longer test this run's champion.",
            "ledger",
        )
    if ledger.amendments:
        original = next(word for verdict, word in VERDICTS.items() if verdict == ledger.original_verdict).lower()
        amended = f"The plan has {counted(len(ledger.amendments), 'amendment', 'amendments')}."
        if ledger.original_verdict == findings.verdict:
            yield Notice("The plan was amended", f"{amended} The original gives the same verdict.", "ledger")
        else:
            yield Notice(
                f"Under the original plan the verdict is “{original}”",
                f"{amended} A plan chosen after seeing results is one more search, which no test here pays for.",
                "ledger",
            )
    if ledger.cash_assumed:
        yield Notice(
            "This study is tested as --cash zero",
            "It was stored before plans said what cash earns. If its returns include interest, some of that passes "
            'for skill: give the interest with --cash and --amend "reason".',
            "methods",
        )
    if ledger.retractions:
        yield Notice(
            f"{counted(len(ledger.retractions), 'trial was', 'trials were')} retracted",
            "A retracted trial is left out of the tests, but still counts as tried.",
            "ledger",
        )
    if retracted := sum(bool(sweep.retracted) for sweep in ledger.sweeps):
        yield Notice(
            f"{counted(retracted, 'sweep was', 'sweeps were')} retracted",
            "Retracted trials are left out of the tests, but still count as tried.",
            "ledger",
        )
    if informed := sum(sweep.holdout_known for sweep in ledger.sweeps):
        yield Notice(
            f"{counted(informed, 'sweep was', 'sweeps were')} added with the holdout known",
            "The holdout is no independent test of anything that was designed after it was opened.",
            "ledger",
        )


def _of_data(findings: Findings, champion: Champion) -> Iterator[Notice]:
    if too_good(findings):
        yield Notice(
            "The ratio may be too good to be true",
            f"An information ratio of {figure(champion.information_ratio, 'ratio')} is rare outside high-frequency "
            "trading. Look for look-ahead, stale prices, costs left out or wrong units.",
            "outlook",
        )
    if looks_filtered(findings):
        yield Notice(
            "Nearly every strategy wins",
            f"{figure(winners(findings), 'count')} of {figure(findings.trials, 'count')} are ahead, where a blind "
            "search gives about half. Losers were probably dropped beforehand, unless all share one bet or the "
            "benchmark is too easy. If some were dropped, the search was larger than this report assumes.",
            "m-sensitivity",
        )
    if lately := faded(findings):
        yield Notice(
            "The champion has been weaker lately",
            f"From {lately.first_date} its information ratio was {figure(lately.information_ratio, 'ratio')}, against "
            f"{figure(champion.information_ratio, 'ratio')} overall. If its edge is fading, expect less than "
            "its shrunken ratio, which weighs all periods alike.",
            "outlook",
        )
    parts = findings.diagnostics.sub_periods if findings.diagnostics else []
    if parts and parts[-1].last_date != findings.last_date:
        yield Notice(
            f"The champion's history ends on {parts[-1].last_date}",
            f"The study runs to {findings.last_date}. Nothing here says how the champion did in between.",
            "outlook",
        )


def _of_tests(findings: Findings, champion: Champion) -> Iterator[Notice]:
    plan, confirmed = findings.plan, findings.counts.confirmed
    if findings.portfolio and (walk := findings.portfolio.walk_forward).folds and walk.p > plan.alpha:
        yield Notice(
            "The portfolio's walk forward does not pass",
            f"Chosen from the past alone, it earned an information ratio of {figure(walk.information_ratio, 'ratio')} "
            f"from {walk.folds[0].first_date}, which could be luck. A short walk seldom passes, even with an edge.",
            "portfolio",
        )
    if findings.search.kind == "fixed" and findings.search.order == "adaptive":
        yield Notice(
            "The trials look adaptive, though the plan says fixed",
            "They get better, and follow earlier winners. If an optimiser chose them, no test here pays for that.",
            "methods",
        )
    if findings.search.kind == "fixed" and (champion.p_spa <= plan.alpha) != bool(confirmed):
        yield Notice(
            "The one-by-one test (Holm) and the whole-search test (SPA) disagree",
            f"Holm confirms {figure(confirmed, 'count')}, but SPA fails. Holm relies on a formula for each "
            "strategy, and SPA on resampling them together. The verdict follows SPA."
            if confirmed
            else "SPA passes, but Holm confirms nothing. Holm charges for each variant as a separate bet, while SPA "
            "sees how they move together, so this is usual among correlated variants. The verdict follows SPA.",
            "discovery-curve",
        )
    if champion.p_spa <= plan.alpha < champion.p_spa_upper:
        yield Notice(
            "Deep losers were set aside",
            "SPA passes because strategies that clearly lose are not counted as rivals, as its consistent p-value "
            f"provides. With them it would be {simulated_p(champion.p_spa_upper, plan.replications, plan.alpha)}.",
            "luck",
        )
    rows = [row for row in findings.block_sensitivity if row.in_force or champion.p_spa <= plan.alpha]
    if close := [row for row in rows if abs(row.p_spa - plan.alpha) <= STANDARD_ERRORS * row.p_spa_error]:
        yield Notice(
            "A p-value is within simulation error of the level",
            f"With blocks of {figure(close[0].block_length, 'amount')}, SPA gives "
            f"{figure(close[0].p_spa, 'p', plan.alpha)} {figure(close[0].p_spa_error, 'error')} against "
            f"{plan.alpha:g}, so another seed could fall on the other side. Raise --replications; don't try seeds.",
            "block-sensitivity",
        )
    if plan.marginal_test == "t":
        yield Notice(
            "The funnel uses the textbook t-test",
            "With streaky or crash-prone returns, it passes more false strategies than its levels promise.",
            "methods",
        )
