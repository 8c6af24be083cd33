"""The first screen's answers on the verdict: how sure we are, and what to do next."""

import shlex

from nullsift.figures import at_floor, counted, figure
from nullsift.report.decision import Answer, best_model, expectation, what_to_trade
from nullsift.report.notices import champion_in_holdout, looks_filtered, too_good
from nullsift.report.wording import duration
from nullsift.validation.diagnostics.records import Power
from nullsift.validation.findings import DSR_LEVEL, Champion, Findings, TrialsRow
from nullsift.validation.reasons import needed, objected, spa_statement

YEARS_WORTH_WAITING = 10
OFTEN = 0.2
NO_LOSSES = " A history without losses has yet to meet them, or leaves out its open positions."
# Few people drop more than this many losers for each winner that they keep.
MOST_DROPPED = 100
NAMES_IN_COMMAND = 20


def answers(findings: Findings) -> dict[str, Answer]:
    """By question. Where nothing could be tested, only the next step has an answer."""
    champion, diagnostics, found = findings.champion, findings.diagnostics, {}
    if champion and diagnostics:
        if findings.plan.metric:
            found["Which model should I use?"] = best_model(findings, champion, diagnostics)
        else:
            found["What should I trade?"] = what_to_trade(findings)
            found["What should I expect?"] = expectation(findings, champion, diagnostics)
        found["How sure are we?"] = _sureness(findings, champion)
    return found | {"What should I do next?": next_step(findings)}


def next_step(findings: Findings) -> Answer:
    champion, holdout = findings.champion, findings.ledger.holdout if findings.ledger else None
    leaks = (findings.strategies["status"] == "not_supported").any() and findings.verdict == "not_supported"
    if leaks or "look_ahead" in findings.objections:
        return Answer(
            "Mend the look-ahead",
            "The audit says where to look. Then add the mended search's trials, and audit it again.",
        )
    if champion is None or findings.diagnostics is None:
        return Answer(
            "Check the data, or gather more",
            f"A test needs {needed(findings.plan)}. The table says what each one lacks."
            + ("" if findings.plan.metric else NO_LOSSES),
        )
    opened, sealed = champion_in_holdout(findings), holdout is not None and holdout.opened_at is None
    if opened and opened.status != "confirmed" and not findings.portfolio:
        return Answer(
            "Do not rely on it yet" if findings.plan.metric else "Do not commit capital yet",
            "The holdout did not confirm the champion, and it opens only once. Only new returns can settle this.",
        )
    if too_good(findings) and not (findings.audited or "audit" in findings.objections):
        return Answer(
            "Audit the backtest first",
            "A ratio this high more often comes from look-ahead, stale prices or missing costs than from an edge.",
            _audit_command(findings),
        )
    if findings.objections:
        return _meet(findings, champion, sealed)
    if looks_filtered(findings) and any(row.verdict != findings.verdict for row in _within_reach(findings)):
        return Answer(
            "Count the whole search",
            "Nearly every strategy here wins, and a larger search would change the verdict. If losers were dropped, "
            "run again with --trials set to all that was tried. If none was, test the champion on returns that played "
            "no part in choosing it.",
        )
    if findings.verdict != "not_supported" and sealed:
        return Answer(
            "Open the holdout",
            "The sealed periods played no part in this choice. They open once, so name all you would trade.",
            _command("holdout", _to_open(findings, champion), findings),
        )
    if findings.verdict == "supported" or opened:
        if findings.plan.metric:
            return Answer(
                "Try it on new data", "Check for look-ahead, then score it on periods that it has never seen."
            )
        if not findings.portfolio:
            return Answer("Don't trade it now", "It had an edge, but nothing that survived is fit to hold today.")
        return Answer(
            "Paper-trade it first",
            ("The holdout confirmed it too. " if opened and opened.status == "confirmed" else "")
            + f"Check the backtest for {'' if findings.audited else 'look-ahead and '}costs, then watch it on "
            "returns it has never seen.",
            _command("promote", [findings.portfolio.name], findings),
        )
    wait = _wait(findings, findings.diagnostics.power)
    return Answer(wait.short, f"{wait.text} Keep the holdout sealed.") if sealed else wait


def _meet(findings: Findings, champion: Champion, sealed: bool) -> Answer:
    """What answers the weightiest objection. More of the same history would not."""
    if "closed_profit" in findings.objections:
        return Answer(
            "Test its value each day",
            "Give the account's value with open positions at market prices: the zip of a spot backtest from a "
            "freqtrade that saves its wallet, or MetaTrader's equity.",
        )
    if "audit" in findings.objections and not sealed:
        return Answer(
            "Don't count on its timing",
            "The search does as well without anything to predict. If you mean to earn the assets' drift, hold them. "
            "The audit can be made again once the history is a quarter longer.",
        )
    if "leverage" in findings.objections:
        return Answer(
            "Test it at equal risk",
            "The benchmark itself can be levered. To see whether there is skill as well, test with --measure alpha "
            "and --cash" + (", by --amend." if findings.study else "."),
        )
    if "compounding" in findings.objections:
        return Answer(
            "Don't trade it at this size",
            "Holding the benchmark ended with more. Less risk may compound better, but that is a new trial.",
        )
    if sealed:
        return Answer(
            "Open the holdout",
            "If the search never saw the sealed periods, they can confirm its champion. They open once, so name all "
            "you would trade, and then validate again.",
            _command("holdout", _to_open(findings, champion), findings),
        )
    holdout = (
        "on earlier dates alone, record each trial's whole history in a new study with --holdout-from, and open that "
        "holdout."
        + ("" if findings.plan.search else " If no trial was chosen in the light of others, give --search fixed.")
    )
    if findings.plan.metric:
        return Answer("Confirm it on unseen data", f"Run the search again {holdout}")
    return Answer(
        "Audit the search",
        f"An audit runs it again on markets with no edge, which pays for all that it chose from. Or run it {holdout}",
        _audit_command(findings),
    )


def _audit_command(findings: Findings) -> str:
    study = ["--study", findings.study] if findings.study else []
    return shlex.join(["nullsift", "audit", "FILE.py:FUNCTION", "PRICES", *study])


def _sureness(findings: Findings, champion: Champion) -> Answer:
    plan, p = findings.plan, champion.p_spa
    if champion.mean_excess <= 0:
        return Answer("No sign of an edge", "Nothing was ahead, even before allowing for luck.")
    one, many = ("search of this size", "searches of this size") if findings.trials > 1 else ("trial", "trials")
    if findings.search.kind == "adaptive":
        one, many = f"fixed {one}", f"fixed {many}"
    # Trials that were not kept enter as a bound.
    about = "up to" if len(findings.strategies) < findings.trials else "about"
    if at_floor(p, plan.replications):
        odds = f"fewer than 1 in {figure(_roughly(1 / p), 'count')} {many}"
    elif p < 0.1:
        odds = f"{about} 1 in {figure(_roughly(1 / p + 0.5), 'count')} {many}"
    else:
        odds = f"{about} {100 * p:.0f} in 100 {many}" if p < 0.99 else f"almost every {one}"
    text = f"With no edge at all, {odds} would give a result this strong ({spa_statement(champion, plan)}). "
    if findings.verdict == "not_supported":
        text += f"A pass needs {figure(plan.alpha, 'level')} or less."
    elif findings.objections:
        text += objected(findings.objections[0], champion, plan)
    elif findings.audited:
        text += "Its search has also passed an audit, which pays for all that it chose from."
    elif champion.dsr < DSR_LEVEL:
        text += (
            f"But a second test, the deflated Sharpe ratio, gives {figure(champion.dsr, 'probability', DSR_LEVEL)} "
            f"where {DSR_LEVEL} is needed."
        )
    elif findings.verdict == "fragile":
        text += "But it fails when history is resampled in blocks of another length."
    elif falls := [row.m for row in findings.m_sensitivity if row.verdict != "supported"]:
        text += f"The verdict stands for up to {counted(falls[0] - 1, 'trial', 'trials')}."
    short = {
        "supported": "Luck rarely does this well",
        "fragile": "Not sure that it is skill" if findings.objections else "The checks disagree",
        "not_supported": f"Luck {'often does' if p > OFTEN else 'can do'} this well",
    }
    return Answer(short[findings.verdict], text.strip())


def _roughly(count: float) -> int:
    """Rounded down to two figures."""
    return int(count) - int(count) % int(10 ** max(len(str(int(count))) - 2, 0))


def _wait(findings: Findings, power: Power) -> Answer:
    """Waiting is advised on the shrunken ratio, since the luckiest of many always looks close to passing."""
    patience = YEARS_WORTH_WAITING * findings.periods_per_year
    hoped, likely = power.more_periods, power.more_periods_if_shrunken
    if findings.study:
        hoped, likely = power.more_periods_in_study, power.more_periods_in_study_if_shrunken
    if hoped and likely and likely <= patience:
        longer, shorter = duration(likely, findings), duration(hoped, findings)
        return Answer(
            f"Gather about {longer} more",
            "With no new trials, that gives the champion an even chance of being supported"
            + (f"; {shorter} would do if its past lead holds up." if shorter != longer else "."),
        )
    if hoped and hoped <= patience and (findings.verdict == "fragile" or findings.trials == 1):
        return Answer(
            f"Gather at least {duration(hoped, findings)} more",
            "That gives an even chance of support only if its past lead holds up, which it usually does not.",
        )
    if findings.trials == 1:
        return Answer("Move on", "More history is unlikely to settle this soon. Count it as a trial in what follows.")
    return Answer(
        "Shrink the next search",
        "Waiting is unlikely to settle this one. Test a few ideas that have an economic reason, on fresh data. "
        "Dropping trials from this search now would only hide the luck.",
    )


def _within_reach(findings: Findings) -> list[TrialsRow]:
    return [row for row in findings.m_sensitivity if findings.trials < row.m <= MOST_DROPPED * findings.trials]


def _to_open(findings: Findings, champion: Champion) -> list[str]:
    """The champion, and the largest holdings."""
    weights = {each.strategy: each.risk_share for each in findings.portfolio.holdings} if findings.portfolio else {}
    return list(dict.fromkeys([champion.name, *sorted(weights, key=lambda name: -weights[name])]))[:NAMES_IN_COMMAND]


def _command(verb: str, names: list[str], findings: Findings) -> str | None:
    if findings.study is None:
        return None
    study, dashed = ["--study", findings.study], any(name.startswith("-") for name in names)
    return shlex.join(["nullsift", verb, *([*study, "--", *names] if dashed else names + study)])
