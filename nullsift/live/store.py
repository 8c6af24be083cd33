"""Promotions, and the returns that are fed to them."""

import json
import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime
from typing import Any

import numpy as np
import pyarrow as pa

from nullsift.inputs.slips import end_of_present
from nullsift.live.aligning import LiveReturns, Periods
from nullsift.live.records import Promotion, Series
from nullsift.panel import Calendar, Dates, Floats, union_of_dates
from nullsift.plan import Plan
from nullsift.store.database import Database
from nullsift.store.series import to_lists
from nullsift.store.studies import StoredStudy, visit
from nullsift.store.workspace import Workspace, now

UNSTORED = ("id", "retired_at", "live_until", "reason", "renamed")
HISTORIES = ("history", "own_history", "benchmark_history")


def promotions(database: Database, study: str | None = None) -> list[Promotion]:
    """Every promotion ever made in one study, or in all, oldest first."""
    rows = database.records("promotions/all", study=study)
    plans = {text: Plan(**json.loads(text)) for text in {row["plan"] for row in rows}}
    renamed = defaultdict[str, dict[str, list[str]]](dict)
    for own, label, names in database.rows("promotions/names"):
        renamed[own][label] = names
    return [Promotion(plan=plans[row.pop("plan")], renamed=renamed[row["study"]], **row) for row in rows]


def current(database: Database, study: str) -> dict[str, Promotion]:
    """The study's live strategies, by their labels."""
    return {each.strategy: each for each in promotions(database, study) if not each.retired_at}


def add_promotions(database: Database, new: Sequence[Promotion], histories: Sequence[Periods]) -> None:
    rows = [vars(each) | {"plan": json.dumps(asdict(each.plan))} for each in new]
    table = pa.Table.from_pylist(rows).drop_columns(list(UNSTORED))
    for column, parts in zip(HISTORIES, zip(*(vars(each).values() for each in histories), strict=True), strict=True):
        table = table.append_column(column, to_lists(np.array(parts)))
    database.rows("promotions/add", table)


def fed_dates(database: Database, study: StoredStudy, more: Dates | None = None) -> Dates:
    """The date of every period that was fed. A period of `more` keeps the date that it was first fed under."""
    stored = database.table("feeds/dates", study=study.name)["date"].to_numpy()
    return stored if more is None else union_of_dates([stored, more], study.period)


def returns(database: Database, study: str, series: Sequence[Series], dates: Dates) -> Floats:
    """The latest version of each series on some of `fed_dates`, a row for each."""
    values = np.full((len(series), len(dates)), np.nan)
    if not values.size:
        return values
    roles, names = zip(*series, strict=True)
    table = database.table(
        "feeds/returns", study=study, roles=list(roles), names=list(names), count=len(series), first=dates[0].item()
    )
    row, day, value, feed = (column.to_numpy() for column in table.columns)
    column = np.searchsorted(dates, day).clip(max=len(dates) - 1)
    wanted = np.flatnonzero(dates[column] == day)
    # Of the values assigned to one cell, the last stands.
    wanted = wanted[np.argsort(feed[wanted], kind="stable")]
    values[row[wanted], column[wanted]] = value[wanted]
    return values


def add_returns(
    database: Database, study: str, series: Sequence[Series], calendar: Calendar, values: Floats, before: Floats
) -> int | None:
    """Store every value that is not NaN, as a restatement where there is one `before` it. Returns the feed's number."""
    row, column = np.nonzero(~np.isnan(values))
    if not len(row):
        return None
    roles, names = (pa.array(part).take(row) for part in zip(*series, strict=True))
    was = pa.array(before[row, column], from_pandas=True)
    dates, number = calendar.dates, database.value("feeds/add", study=study, now=now(), zoned=calendar.zoned)
    table = pa.table({"role": roles, "name": names, "date": dates[column], "value": values[row, column], "was": was})
    database.rows("feeds/add_returns", table, feed=number)
    return int(number)


def live_returns(workspace: Workspace, own: Sequence[Promotion], before: datetime | None = None) -> LiveReturns:
    """One study's promotions with their returns: all whose dates have come, or those `before` some moment."""
    with visit(workspace, own[0].study) as (database, study):
        assert study.frequency is not None
        dates = fed_dates(database, study)
        dates = dates[dates < np.datetime64(min(before or datetime.max, end_of_present(study.period)))]
        series = list(dict.fromkeys(one for each in own for one in each.series))
        values = returns(database, study.name, series, dates)
        table = database.table("promotions/histories", study=study.name)
    past = {number.as_py(): _history(*parts) for number, *parts in zip(*table.columns, strict=True)}
    histories = [past[each.id] for each in own]
    return LiveReturns(own, histories, Calendar(dates, *study.frequency), dict(zip(series, values, strict=True)))


def _history(excess: pa.ListScalar, *others: pa.ListScalar) -> Periods:
    """What a promotion did not record is NaN."""
    unknown = np.full(len(excess), np.nan)
    return Periods(*(np.asarray(each.values) if each.is_valid else unknown for each in (excess, *others)))


def source(database: Database, study: str) -> dict[str, Any] | None:
    """Where the study's live returns are pulled from, if anywhere."""
    settings = database.value("feeds/source", study=study)
    return json.loads(settings) if settings else None


def set_source(database: Database, study: str, settings: dict[str, Any] | None) -> None:
    database.rows("feeds/set_source", study=study, settings=settings and json.dumps(settings, default=os.fspath))
