"""Opening a study's holdout: once, for the strategies named."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace

import numpy as np

from nullsift.errors import InputError
from nullsift.ledger import versions
from nullsift.records import to_json
from nullsift.stats.corrections import adjust
from nullsift.stats.profile import MIN_PERIODS
from nullsift.store import studies
from nullsift.store.database import Database
from nullsift.store.studies import StoredStudy, revise, visit
from nullsift.store.universe import StoredUniverse
from nullsift.store.workspace import Workspace, moment, now
from nullsift.validation.excess import excess_series
from nullsift.validation.ledger import Holdout, Opened
from nullsift.validation.marginals import marginal_tests


def open_holdout(workspace: Workspace, name: str, strategies: Sequence[str]) -> Holdout:
    """The answer for these strategies. Nobody sees it before it is recorded."""
    if not strategies:
        raise InputError("Name the strategies to open the holdout for. It opens only once, so name them all.")
    with visit(workspace, name) as (database, study):
        if recorded := _recorded(database, study, strategies):
            return recorded
        strategies = list(versions.chosen(database, name, strategies))
        plan = replace(study.plan, marginal_test="robust", block_length=None)
        sealed = StoredUniverse(database, study, only=strategies, sealed=True, plan=plan)
    answer = _test(sealed)
    with visit(workspace, name) as (database, study):
        # Another process may have opened it in the meantime.
        if recorded := _recorded(database, study, strategies):
            return recorded
        database.rows(
            "plans/open_holdout", revision=revise(database, name, "holdout"), answer=json.dumps(asdict(answer))
        )
    return answer


def _recorded(database: Database, study: StoredStudy, strategies: Sequence[str]) -> Holdout | None:
    if (holdout := studies.holdout(database, study)) is None:
        raise InputError(f"Study {study.name!r} has no holdout. --holdout-from DATE seals one when a study is created.")
    if holdout.opened_at is None:
        return None
    opened = [row.strategy for row in holdout.strategies]
    if others := [
        name for name in strategies if name not in opened and name.removesuffix(versions.FIRST) not in opened
    ]:
        raise InputError(
            f"The holdout of study {study.name!r} was opened on {holdout.opened_at} UTC, for {opened[0]!r}"
            f"{f' and {len(opened) - 1:,} more' if opened[1:] else ''}. It can't be opened again for {others[0]!r}, "
            "which would make it part of the search. Test that one on returns that are yet to come."
        )
    return holdout


def _test(sealed: StoredUniverse) -> Holdout:
    """The robust test on the sealed periods alone, with Holm's correction for the number opened."""
    plan, names = sealed.plan, sealed.names
    periods = np.count_nonzero(~np.isnan(sealed.load(slice(None)) + sealed.benchmarks[sealed.asset]), axis=1)
    if periods.min() < MIN_PERIODS:
        raise InputError(
            f"{names[int(periods.argmin())]!r} has {periods.min()} periods from {plan.holdout_from} on, and a test "
            f"needs {MIN_PERIODS}. The holdout stays sealed: add its later returns first, or leave it out."
        )
    marginals = marginal_tests(sealed, excess_series(sealed))
    p, each = np.ones(len(names)), marginals.excess.profile
    p[marginals.rows] = marginals.p
    p_holm = adjust(p, "holm")
    status = np.where(each.testable, np.where(p_holm <= plan.alpha, "confirmed", "no_evidence"), "untested")
    ratios = each.sharpe * np.sqrt(sealed.calendar.periods_per_year)
    columns = (status, each.periods, each.mean, ratios, each.plain_t, p, p_holm)
    rows = [Opened(*to_json(row)) for row in zip(names, *(column.tolist() for column in columns), strict=True)]
    return Holdout(str(plan.holdout_from), moment(now()), plan.alpha, rows)
