"""The first screen's answers on the decision: what to trade or use, and what to expect."""

from dataclasses import dataclass

import polars as pl

from nullsift.figures import counted, figure, stated
from nullsift.report import wording
from nullsift.report.notices import champion_in_holdout, faded
from nullsift.validation.decisions import Portfolio
from nullsift.validation.diagnostics.records import Diagnostics
from nullsift.validation.findings import Champion, Findings


@dataclass(frozen=True)
class Answer:
    """A few words, the sentences behind them, and any command that acts on them."""

    short: str
    text: str
    command: str | None = None


def yearly(findings: Findings, champion: Champion, ratio: float | None) -> float | None:
    """What an information ratio comes to as a return a year, at the champion's risk."""
    if ratio is None or champion.information_ratio == 0:
        return None
    return champion.mean_excess * findings.periods_per_year * ratio / champion.information_ratio


def forecast_of(findings: Findings, name: str) -> tuple[float, float, float]:
    """A tested strategy's forecast, and the two ends of its range."""
    return findings.strategies.filter(strategy=name).select("forecast", "forecast_low", "forecast_high").row(0)


def what_to_trade(findings: Findings) -> Answer:
    if (portfolio := findings.portfolio) is None:
        return Answer("Nothing", " ".join(findings.withheld) or _nothing_survives(findings))
    survivors, bets = sum(map(len, portfolio.bets)), len(portfolio.bets)
    text = f"Hold {figure(sum(portfolio.weights.values()), 'ratio')} times capital in all"
    text += ", against a short of the benchmark. " if any(weight < 0 for weight in portfolio.hedges.values()) else ". "
    if survivors > 1:
        text += f"The {survivors:,} survivors are {counted(bets, 'distinct bet', 'distinct bets')}. "
    doubt = "" if findings.verdict == "supported" else "At most, "
    return Answer(doubt + wording.holding(portfolio), text + _walked(portfolio, findings))


def _walked(portfolio: Portfolio, findings: Findings) -> str:
    if (walk := portfolio.walk_forward).information_ratio is None:
        return "Nothing would have survived at an earlier date, so this choice has no record yet."
    p = stated("p", figure(walk.p, "p", findings.plan.alpha))
    return (
        f"Chosen from the past alone, such a portfolio earned a ratio of {figure(walk.information_ratio, 'ratio')} "
        f"({p}), and the champion {figure(walk.champion, 'ratio')}."
    )


def _nothing_survives(findings: Findings) -> str:
    tested = findings.strategies.filter(pl.col("t").is_not_null())
    lost, text = int((tested["mean_excess"] <= 0).sum()), ""
    if len(tested) > 1:
        text = (
            f"{'All' if lost == len(tested) else f'{lost:,} of'} {len(tested):,} did not beat the benchmark. "
            if lost
            else ""
        )
    if confirmed := findings.counts.confirmed:
        return f"{text}Holm's test confirms {confirmed:,}, but the search as a whole could be luck, and that decides."
    return f"{text}No strategy is confirmed, so there is no portfolio."


def expectation(findings: Findings, champion: Champion, diagnostics: Diagnostics) -> Answer:
    if findings.portfolio:
        return _of_portfolio(findings, champion, findings.portfolio)
    edge, detectable = wording.EDGES[findings.plan.measure], diagnostics.power.detectable
    if findings.verdict == "not_supported":
        text = f"Don't count on the backtest's {edge}. " if champion.mean_excess > 0 else ""
        if detectable is None:
            return Answer("Plan on no edge", text + "This run could not have detected an edge of any size.")
        return Answer(
            "Plan on no edge",
            f"{text}The smallest edge that this history could reliably detect is an information ratio of "
            f"{figure(detectable, 'ratio')}. A smaller one may exist.",
        )
    if "adaptive" in findings.objections:
        return Answer(
            "Plan on no edge yet",
            f"An adaptive search fits luck, so the backtest's {edge} is no forecast, and nor is any estimate made "
            "from the same returns.",
        )
    forecast, low, high = (figure(each, "ratio") for each in forecast_of(findings, champion.name))
    a_year = figure(yearly(findings, champion, forecast_of(findings, champion.name)[0]), "return")
    return Answer(
        f"{a_year} a year at best",
        f"The champion's {edge}: an information ratio of {forecast} over {wording.years(findings.mandate.horizon)}, "
        f"and {low} to {high} four times in five. Its backtest showed {figure(champion.information_ratio, 'ratio')}."
        + _lately(findings),
    )


def _of_portfolio(findings: Findings, champion: Champion, portfolio: Portfolio) -> Answer:
    risk, horizon = findings.mandate.target_volatility, wording.years(findings.mandate.horizon)
    forecast, low, high = (
        figure(each * risk, "return") for each in (portfolio.forecast, portfolio.forecast_low, portfolio.forecast_high)
    )
    lately = _lately(findings) if champion.name in portfolio.weights else ""
    if lately and len(portfolio.weights) == 1:
        short = f"{forecast} a year at best"
    else:
        short, lately = f"{'About' if findings.verdict == 'supported' else 'Perhaps'} {forecast} a year", ""
    return Answer(
        short,
        f"Its {wording.EDGES[findings.plan.measure]} over {horizon} at {figure(risk, 'level')} volatility, allowing "
        f"for luck and decay: {low} to {high} four times in five. That is a ratio of "
        f"{figure(portfolio.forecast, 'ratio')}, where the backtest showed "
        f"{figure(portfolio.information_ratio, 'ratio')}. Expect a fall of about "
        f"{figure(portfolio.drawdown, 'share')} on the way.{lately}",
    )


def _lately(findings: Findings) -> str:
    if (opened := champion_in_holdout(findings)) and opened.status != "confirmed":
        return f" In the holdout its ratio was {figure(opened.information_ratio, 'ratio')}."
    if lately := faded(findings):
        return f" Since {lately.first_date} its ratio was {figure(lately.information_ratio, 'ratio')}."
    return ""


def by_mean(findings: Findings) -> pl.DataFrame:
    """The tested models, from the best mean loss or score beside the benchmark's."""
    return findings.strategies.filter(pl.col("t").is_not_null()).sort(
        "mean_excess", "strategy", descending=[True, False]
    )


def best_model(findings: Findings, champion: Champion, diagnostics: Diagnostics) -> Answer:
    best, metric, found = by_mean(findings).row(0, named=True), findings.plan.metric, diagnostics.confidence_set
    end = "lowest" if metric == "loss" else "highest"
    text = f"{best['strategy']} has the {end} mean {metric}, {figure(best['mean'], 'value')}. "
    if found and found.size > 1:
        text += f"{counted(found.size - 1, 'other model', 'other models')} cannot be told apart from the best. "
    elif found:
        text += "It is clearly better than every other. "
    if findings.verdict == "not_supported":
        short = "None yet" if findings.plan.against_zero else "Keep the benchmark"
        return Answer(short, text + "None is shown to beat the benchmark.")
    # The best mean may be a noisy model's, with no evidence behind it.
    chosen = best["strategy"] if best["status"] == "confirmed" else champion.name
    return Answer(chosen, text.strip() if chosen == best["strategy"] else f"{text}But {chosen} has stronger evidence.")
