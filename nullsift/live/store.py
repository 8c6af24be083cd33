"""Promotions, and the returns that are fed to them."""

import json
import os
from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime
from typing import Any

import numpy as np
import pyarrow as pa

from nullsift.live.judging import LiveReturns
from nullsift.live.records import Promotion, Series
from nullsift.panel import Calendar, Dates, Floats, union_of_dates
from nullsift.plan import Plan
from nullsift.store.database import Database
from nullsift.store.series import to_lists
from nullsift.store.studies import StoredStudy, visit
from nullsift.store.workspace import Workspace, now

UNSTORED = ("id", "retired_at", "live_until", "reason")


def promotions(database: Database, study: str | None = None) -> list[Promotion]:
    """Every promotion ever made in one study, or in all, oldest first."""
    rows = database.records("promotions/all", study=study)
    plans = {text: Plan(**json.loads(text)) for text in {row["plan"] for row in rows}}
    return [Promotion(plan=plans[row.pop("plan")], **row) for row in rows]


def current(database: Database, study: str) -> dict[str, Promotion]:
    """The study's live strategies, by their labels."""
    return {each.strategy: each for each in promotions(database, study) if not each.retired_at}


def add_promotions(database: Database, new: Sequence[Promotion], histories: Floats) -> None:
    rows = [asdict(each) | {"plan": json.dumps(asdict(each.plan))} for each in new]
    table = pa.Table.from_pylist(rows).drop_columns(list(UNSTORED))
    database.rows("promotions/add", table.append_column("history", to_lists(histories)))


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
    row, day, value, feed, restated = (column.to_numpy() for column in table.columns)
    column = np.searchsorted(dates, day).clip(max=len(dates) - 1)
    wanted = dates[column] == day
    first = wanted & ~restated
    values[row[first], column[first]] = value[first]
    again = np.flatnonzero(wanted & restated)
    for k in again[np.argsort(feed[again])]:
        values[row[k], column[k]] = value[k]
    return values


def add_returns(
    database: Database, study: str, series: Sequence[Series], dates: Dates, values: Floats, before: Floats
) -> None:
    """Store every value that is not NaN, as a restatement where there is one `before` it."""
    row, column = np.nonzero(~np.isnan(values))
    if not len(row):
        return
    roles, names = (pa.array(part).take(row) for part in zip(*series, strict=True))
    was = pa.array(before[row, column], from_pandas=True)
    table = pa.table({"role": roles, "name": names, "date": dates[column], "value": values[row, column], "was": was})
    database.rows("feeds/add_returns", table, feed=database.value("feeds/add", study=study, now=now()))


def live_returns(workspace: Workspace, own: Sequence[Promotion], before: datetime | None = None) -> LiveReturns:
    """One study's promotions with their returns: all, or those dated `before` some moment."""
    with visit(workspace, own[0].study) as (database, study):
        assert study.frequency is not None
        dates = fed_dates(database, study)
        dates = dates if before is None else dates[dates < np.datetime64(before)]
        series = list(dict.fromkeys(one for each in own for one in each.series))
        values = returns(database, study.name, series, dates)
        table = database.table("promotions/histories", study=study.name)
    past = {
        number: np.asarray(row.values) for number, row in zip(table["id"].to_pylist(), table["history"], strict=True)
    }
    histories = np.full((len(own), max(len(past[each.id]) for each in own)), np.nan)
    for row, each in zip(histories, own, strict=True):
        row[len(row) - len(past[each.id]) :] = past[each.id]
    return LiveReturns(own, histories, Calendar(dates, *study.frequency), dict(zip(series, values, strict=True)))


def source(database: Database, study: str) -> dict[str, Any] | None:
    """Where the study's live returns are pulled from, if anywhere."""
    settings = database.value("feeds/source", study=study)
    return json.loads(settings) if settings else None


def set_source(database: Database, study: str, settings: dict[str, Any] | None) -> None:
    database.rows("feeds/set_source", study=study, settings=settings and json.dumps(settings, default=os.fspath))
