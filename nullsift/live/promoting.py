"""Promoting strategies to live, and retiring them."""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from numbers import Real

import numpy as np

from nullsift.decision.pipeline import validate
from nullsift.decision.portfolio import portfolio_name
from nullsift.errors import InputError, checked_moment, require
from nullsift.figures import counted, figure
from nullsift.inputs.slips import end_of_present
from nullsift.ledger import versions
from nullsift.live import store, terms
from nullsift.live.aligning import Periods
from nullsift.live.records import Promotion, labels_by_name
from nullsift.panel import Period, period_keys
from nullsift.plan import Plan
from nullsift.progress import log
from nullsift.store import runs
from nullsift.store.attributes import standing_table
from nullsift.store.database import Database, transaction
from nullsift.store.studies import StoredStudy, visit
from nullsift.store.universe import StoredUniverse
from nullsift.store.workspace import Workspace, now
from nullsift.validation.findings import Findings

LARGEST_CLAIM = 50
PROMOTIONS_LISTED = 10


def promote(
    workspace: Workspace, name: str, strategies: Sequence[str], start: object = None, claim: float | None = None
) -> list[Promotion]:
    """Each strategy's promotion. One that is live already keeps its own, and can't be given other terms."""
    asked = _checked(strategies, start, claim)
    with visit(workspace, name) as (database, study):
        if study.frequency and study.period == "undated":
            raise InputError(
                f"Study {name!r} has no dates, so live returns can't be told from its history. Add dated ones."
            )
        already, whole = (
            store.current(database, name),
            portfolio_name(standing_table(database, study)["label"].to_pylist()),
        )
        labels = labels_by_name(store.promotions(database, name))
        strategies = [labels.get(each, each) for each in strategies]
        wanted = [*versions.chosen(database, name, (each for each in strategies if each != whole))]
        wanted += [whole] * (whole in strategies)
        own = StoredUniverse(database, study, only=set(wanted) - already.keys())
        if leaking := [each for each in own.names if each in own.audited.leak]:
            raise InputError(
                f"{leaking[0]!r} can't be traded: {own.audited.leak[leaking[0]]}. Mend the search, and add it again."
            )
        _check_plan(study.plan, already.values())
        starts = _starts(database, study, wanted, already, asked)
        for each in filter(None, map(already.get, wanted)):
            if claim not in (None, each.claim) or (asked and starts[each.strategy] != each.live_from):
                raise InputError(
                    f"{each.strategy!r} is live from {each.first_day} with a claim of {figure(each.claim, 'ratio')}, "
                    "and those are fixed. To change them, retire it and promote it again."
                )
    new, histories = list[Promotion](), list[Periods]()
    if set(wanted) - already.keys():
        findings = _findings(own)
        new, histories = terms.of_strategies(own, findings, starts, claim)
        if whole in wanted and whole not in already:
            promotion, history = terms.of_portfolio(own, findings, starts[whole], claim)
            new, histories = [*new, promotion], [*histories, history]
    with visit(workspace, name) as (database, _):
        # Another process may have promoted some of them in the meantime.
        already = store.current(database, name)
        if fresh := [k for k, each in enumerate(new) if each.strategy not in already]:
            store.add_promotions(database, [new[k] for k in fresh], [histories[k] for k in fresh])
        promoted = list(map(store.current(database, name).__getitem__, wanted))
    _announce(promoted, already, asked)
    return promoted


def retire(workspace: Workspace, name: str, strategies: Sequence[str], reason: str | None = None) -> None:
    _checked(strategies, None, None)
    with visit(workspace, name) as (database, _):
        ever = store.promotions(database, name)
        known = labels_by_name(ever)
        promoted = {each.strategy for each in ever}
        if unknown := [each for each in strategies if known.get(each) not in promoted]:
            raise InputError(
                f"{unknown[0]!r} was never promoted in study {name!r}. `nullsift status` lists the live strategies."
            )
        wanted = {known[each] for each in strategies}
        ending = [each.id for each in ever if each.strategy in wanted and not each.retired_at]
        database.rows("promotions/retire", promotions=ending, now=now(), reason=reason)
    if ending:
        log.info("Retired %s, still counted among those promoted.", counted(len(ending), "strategy", "strategies"))
    else:
        log.info("Already retired.")


def _checked(strategies: Sequence[str], start: object, claim: float | None) -> datetime | None:
    if not strategies:
        raise InputError("Name at least one strategy, as strategies.csv has it.")
    sound = claim is None or (isinstance(claim, Real) and abs(claim) <= LARGEST_CLAIM)
    require(sound, "--claim", claim, "an annual information ratio, such as 0.8")
    return None if start is None else checked_moment("--from", start)


def _check_plan(plan: Plan, already: Collection[Promotion]) -> None:
    """A study has one feed and one e-BH, so its live strategies must be judged alike."""
    for each in already:
        for setting in ("benchmark", "measure", "factors", "cash", "alpha", "benchmark_by"):
            if (then := getattr(each.plan, setting)) != getattr(plan, setting):
                raise InputError(
                    f"{each.strategy!r} is live under --{setting.replace('_', '-')} {then!r}, which the plan has since "
                    "changed. Retire the study's live strategies before promoting any under the new plan."
                )


def _starts(
    database: Database, study: StoredStudy, labels: Collection[str], already: Collection[str], asked: datetime | None
) -> dict[str, datetime]:
    """Where evidence begins: never on a period that the study has stored, or that the strategy was live for before."""
    end = end_of_present(study.period)
    stored = database.value("returns/last_date", study=study.name, end=end) or now()
    earlier = dict(database.rows("feeds/last_dates", study=study.name, end=end))
    # A portfolio has been watched for as long as its members were.
    for each in store.promotions(database, study.name):
        if each.members and each.retired_at:
            earlier[each.strategy] = max(earlier.get(label, stored) for label in each.members)
    earlier = {label: last for label, last in earlier.items() if label not in already}
    seen = {label: max(stored, earlier.get(label, stored)) for label in labels}
    first = _period_start(asked, study.period, after=False) if asked else datetime.min
    following = {last: _period_start(last, study.period, after=True) for last in set(seen.values())}
    return {label: max(first, following[last]) for label, last in seen.items()}


def _period_start(moment: datetime, period: Period, *, after: bool) -> datetime:
    """The start of the first period that begins after a moment, or at it. One that straddles it is not all live."""
    if period == "intraday":
        return moment + timedelta(seconds=after)
    days = (np.datetime64(moment.date()) + np.arange(-1, 368)).astype("datetime64[us]")
    starts = days[1:][np.diff(period_keys(days, period)) > 0]
    start: datetime = starts[np.searchsorted(starts, np.datetime64(moment), "right" if after else "left")].item()
    return start


def _findings(chosen: StoredUniverse) -> Findings:
    """Those of the study as it stands: its latest run's if that is current, and otherwise found anew."""
    with transaction(chosen.workspace) as database:
        if number := database.value("runs/latest", study=chosen.study):
            latest = runs.find(database, chosen.stored.name, number)
            if latest.revision == chosen.stored.revision and (found := runs.load_findings(database, latest)):
                return found
        everyone = StoredUniverse(database, chosen.stored)
    log.info("Testing the study as it stands, for the verdict and the claim.")
    return validate(everyone)


def _announce(promoted: Sequence[Promotion], already: Collection[str], asked: datetime | None) -> None:
    for each in promoted[:PROMOTIONS_LISTED]:
        log.info("%r %s", each, "It was promoted already." if each.strategy in already else each.backing)
    if more := promoted[PROMOTIONS_LISTED:]:
        log.info("So are %s more.", figure(len(more), "count"))
    if asked and any(each.live_from > asked for each in promoted):
        log.warning(
            "That is later than --from. Only whole periods after all that the study has stored can be live evidence, "
            "since the strategy was chosen with those in view."
        )
