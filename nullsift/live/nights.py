"""What earlier nights found, and recording another."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from datetime import date, datetime, time, timedelta

import numpy as np
import pyarrow as pa

from nullsift.errors import checked_moment
from nullsift.live import store
from nullsift.live.changes import Alert, Past, Restatement, Seen
from nullsift.live.records import Change, Night, Problem, Standing, Status
from nullsift.panel import date_label
from nullsift.records import to_json
from nullsift.store.database import Database, transaction
from nullsift.store.workspace import Workspace, now

# A run may be killed between recording its night and telling of it, and so may the next.
NIGHTS_RETOLD = 3
STATUS_COLUMNS = (
    *("promotion", "status", "action", "size", "data_stopped", "periods", "last_date"),
    *("information_ratio", "forecast", "proof", "decay", "decayed_on"),
)


def checked_day(as_of: object) -> date | None:
    return None if as_of is None else checked_moment("--as-of", str(as_of)[:10]).date()


class Tonight:
    """What a night starts from: every promotion, the last night, and what has been `seen` and restated since.

    Only returns dated `before` a moment are judged, if one is set. This is a plain class because Prefect walks
    through the fields of a dataclass.
    """

    def __init__(self, workspace: Workspace, as_of: date | None) -> None:
        self.workspace, self.today, self.folder = workspace, as_of or now().date(), workspace.new_night_folder()
        self.before = datetime.combine(as_of + timedelta(days=1), time()) if as_of else None
        with transaction(workspace) as database:
            self.promotions, self.past = store.promotions(database), _past(database)
            retired = [each.id for each in self.promotions if each.retired_at]
            self.undone = database.rows("feeds/undone")
            undone = [feed for feed, *_ in self.undone]
            self.seen = Seen(database.value("feeds/last"), len(self.promotions), retired, undone)
            restated = database.rows("feeds/restatements", after=self.past.seen.feed, last=self.seen.feed)
        self.restatements = [
            Restatement(study, role, name, count, date_label(np.datetime64(day), period), *pair)
            for study, role, name, period, count, day, *pair in restated
        ]
        self.studies = sorted({each.study for each in self.promotions if not each.retired_at})


def _past(database: Database) -> Past:
    for number, seen, changes, problems in database.rows("nights/latest"):
        rows = database.rows("nights/statuses")
        return Past(
            number,
            Seen(**json.loads(seen)),
            [Change(**each) for each in json.loads(changes)],
            [Problem(**each) for each in json.loads(problems)],
            {promotion: _standing(*rest) for promotion, _, *rest in rows},
            max((last for _, last, *_ in rows if last), default=datetime.min),
        )
    return Past()


def _standing(status: Status, stopped: bool, size: float | None, alarms: str, decayed: bool) -> Standing:
    return Standing(status, stopped, size, {(each["kind"], each["on"]) for each in json.loads(alarms)}, decayed)


def record(workspace: Workspace, night: Night, seen: Seen, alerts: Sequence[Alert]) -> None:
    statuses = [
        {name: getattr(each, name) for name in STATUS_COLUMNS} | {"alarms": json.dumps(to_json(each.alarms))}
        for each in night.live
        if each.proof is not None
    ]
    lists = {"seen": seen, "changes": night.changes, "problems": night.problems}
    row = {name: json.dumps(to_json(value)) for name, value in lists.items()} | {"headline": night.headline}
    with transaction(workspace) as database:
        database.rows("nights/add", None, id=night.night, now=now(), as_of=night.as_of, report=night.report, **row)
        if statuses:
            database.rows("nights/add_statuses", pa.Table.from_pylist(statuses), night=night.night)
        for alert in alerts:
            database.rows("nights/add_alert", None, night=night.night, **asdict(alert))


def recent_alerts(workspace: Workspace) -> list[Alert]:
    with transaction(workspace) as database:
        return [Alert(*row) for row in database.rows("nights/alerts", nights=NIGHTS_RETOLD)]
