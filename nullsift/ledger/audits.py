"""An audit in a study: which stored trials it reproduces, whether it was made before, and its record."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from nullsift.auditing.case import Case, check_settings, of_references, real_run, with_assets
from nullsift.auditing.pipeline import Conclusion
from nullsift.auditing.replays import fewest_to_pass
from nullsift.auditing.subject import Search, Subject, fingerprint
from nullsift.errors import InputError
from nullsift.figures import counted
from nullsift.inputs.benchmark import unread_columns
from nullsift.inputs.calendars import select, undated
from nullsift.ledger.adding import add_returns
from nullsift.ledger.given import Given
from nullsift.panel import Floats, Keys, Panel, Sweep, reindexed
from nullsift.progress import log
from nullsift.store import audits, studies
from nullsift.store.series import ROUNDING, differs, digests
from nullsift.store.universe import StoredUniverse, load_universe
from nullsift.store.workspace import Workspace
from nullsift.validation.audited import question, searches
from nullsift.validation.audits import AuditFindings
from nullsift.validation.universe import Universe

# The share of a stored trial's returns that the search may lack, such as a first bar.
MOST_MISSING = 0.02


class StudyAudit:
    """`reproduced` has the name under which the search gave each stored trial, by id. `recorded` is the answer, if this
    search has had a conclusive one on these prices.
    """

    def __init__(self, stored: StoredUniverse, subject: Subject, real: Sweep, replays: int, seed: int) -> None:
        self.workspace, self.study, calendar = stored.workspace, stored.stored, real.returns.calendar
        if stored.calendar.period not in ("undated", calendar.period):
            raise InputError(
                f"The search returns {calendar.period} periods, but study {stored.study!r} is "
                f"{stored.calendar.period}. Audit the search that made its trials."
            )
        # A study without dates counts its rows from the first.
        keys = np.arange(len(calendar)) if stored.calendar.period == "undated" else calendar.keys
        trials = select(real.returns, set(real.returns.names) - unread_columns(stored.plan, ()))
        rows = _reproduced(stored, trials, keys)
        self.reproduced = {int(stored.ids[row]): name for row, name in rows.items()}
        self.case = Case.of(subject, real, _compared_alike(stored, real, trials, keys, rows))
        given = sorted(each or b"" for each in digests(trials.values.T, keys))
        parts = fingerprint(subject.search), subject.market.prices.fingerprint, given, question(stored.plan)
        self.identity = hashlib.sha256(repr(parts).encode()).hexdigest()
        with studies.visit(self.workspace, self.study.name) as (database, _):
            earlier = audits.of_study(database, self.study)
            origins = {
                sweep
                for trial, *_, sweep in database.rows("trials/standing", study=self.study.name)
                if trial in self.reproduced
            }
        revisions = [each.revision for each in self.study.sweeps if each.entry.number in origins]
        count = searches(
            {each.identity: each.sweeps for each in earlier} | {self.identity: revisions}, audits.sizes(self.study)
        )
        self.replays = max(replays, fewest_to_pass(stored.plan.alpha / 2 / count) if count > 1 else 0)
        self.seed, self.recorded = seed, None
        if same := [each for each in earlier if each.identity == self.identity]:
            last = same[-1].findings
            self.seed = last.seed
            # More replays are the same replays and more, which a pass may need once the study has had other searches.
            wants_more = last.p <= last.alpha < last.p * count and last.most_replays < self.replays
            if not wants_more:
                self.replays = last.most_replays
            if last.conclusive and not wants_more and self.reproduced.keys() <= same[-1].trials.keys():
                self.recorded = last

    def record(self, conclusion: Conclusion) -> AuditFindings:
        """Nobody sees the answer before it is recorded."""
        count, found = len(self.reproduced), conclusion.findings
        said = (
            f"It reproduces {counted(count, 'trial', 'trials')} of study {self.study.name!r}, and counts for no other."
            if count
            else f"It reproduces no trial of study {self.study.name!r}, so it changes nothing there. Add its returns."
        )
        found = replace(found, reproduced=count, reasons=[*found.reasons, said])
        trials = {trial: conclusion.trials[name] for trial, name in self.reproduced.items()}
        with studies.visit(self.workspace, self.study.name) as (database, _):
            audits.add(database, self.study.name, self.identity, self.study.plan, found, trials)
        return found


def prepare(
    workspace: Workspace,
    name: str,
    search: Search,
    prices: Any,
    benchmark: Any,
    replays: int,
    seed: int,
    options: Mapping[str, Any],
) -> StudyAudit:
    """Run the search on the real prices, short of any holdout. A new study begins with what it returns."""
    study, given = studies.find(workspace, name), Given.of(benchmark, options)
    check_settings(search, replays, seed, given.plan(study), options)
    subject, real = real_run(search, prices, options, study.unsealed if study else len)
    if study is None:
        first = Given.of(benchmark, {**options, "parameters": real.parameters or None})
        first = replace(first, reading=of_references(given.reading))
        panel = with_assets(subject, real, benchmark)
        if (calendar := panel.calendar).period == "undated":
            panel = replace(panel, calendar=undated(len(calendar), calendar.periods_per_year))
        add_returns(workspace, name, panel, first, None)
    audit = StudyAudit(load_universe(workspace, name), subject, real, replays, seed)
    if audit.recorded:
        log.info("This search has been audited on these prices. The recorded answer stands.")
    elif audit.replays > replays:
        log.info("Up to %d replays are allowed, since a pass must pay for the study's other searches.", audit.replays)
    return audit


def _reproduced(stored: StoredUniverse, trials: Panel, keys: Keys) -> dict[int, str]:
    """The name of each stored row among the trials. A winner is often returned under another, so values decide."""
    given = reindexed(trials.values.T, keys, stored.calendar.keys)
    # Equal series have equal sums under any weights, and others all but never do.
    weights = np.random.default_rng(0).uniform(-1, 1, given.shape[1]) * ~np.isnan(given).all(axis=0)
    sums, named = np.nan_to_num(given) @ weights, {name: at for at, name in enumerate(trials.names)}
    order, slack, found = np.argsort(sums), 2 * ROUNDING * np.sqrt(len(stored.calendar)), {}
    for shard in stored.in_shards():
        returns = stored.load(shard)
        own = np.nan_to_num(returns) @ weights
        starts, stops = (np.searchsorted(sums[order], own + each).tolist() for each in (-slack, slack))
        for row, series, start, stop in zip(shard.tolist(), returns, starts, stops, strict=True):
            likely = [named[name] for name in {stored.names[row]} & named.keys()] + order[start:stop][:9].tolist()
            if (same := next((at for at in likely if _is_same(series, given[at])), None)) is not None:
                found[row] = trials.names[same]
    return found


def _is_same(stored: Floats, given: Floats) -> bool:
    traded = np.abs(stored) > 0
    missing = np.count_nonzero(traded & np.isnan(given))
    return bool(traded.any() and missing <= MOST_MISSING * traded.sum() and not differs(stored, given).any())


def _compared_alike(
    stored: StoredUniverse, real: Sweep, trials: Panel, keys: Keys, rows: Mapping[int, str]
) -> Universe:
    """The search's trials against the study's own benchmark, factors and cash."""

    def moved(series: Floats) -> Floats:
        return reindexed(series, stored.calendar.keys, keys)

    parameters = {name: stored.parameters.get(stored.names[row], {}) for row, name in rows.items()}
    parameters = {name: {**parameters.get(name, {}), **real.parameters.get(name, {})} for name in trials.names}
    benchmarks = np.zeros((1, len(keys))) if stored.plan.against_zero else moved(stored.benchmarks)
    factors = None if stored.factors is None else moved(stored.factors.T).T
    cash = None if stored.cash is None else moved(stored.cash[None])[0]
    sweep = Sweep(trials, benchmarks.T, parameters=parameters, factors=factors, cash=cash, assets=stored.assets)
    return Universe.of(replace(sweep, closed=real.closed), stored.plan)
