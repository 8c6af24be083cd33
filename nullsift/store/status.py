"""What a workspace holds, from the documented views. It loads none of the numerical code."""

import json
from datetime import datetime
from typing import Any

from nullsift.store.database import transaction
from nullsift.store.workspace import Workspace, moment


def overview(workspace: Workspace, study: str | None = None) -> list[dict[str, Any]]:
    """JSON values for each study, with its `live` strategies. One that is named has sweeps, runs and feeds."""
    rows = []
    if workspace.database.exists():
        with transaction(workspace) as database:
            rows = [_plain(row) for row in database.records("studies/all") if study in (None, row["study"])]
            live = list(map(_plain, database.records("promotions/listed")))
            for row in rows:
                row["live"] = [each for each in live if each["study"] == row["study"]]
                row["plan"] = json.loads(row["plan"])
                if study is not None:
                    row["sweep_list"] = list(map(_plain, database.records("sweeps/listed", study=study)))
                    row["run_list"] = list(map(_plain, database.records("runs/listed", study=study)))
                    row["feed_list"] = list(map(_plain, database.records("feeds/listed", study=study)))
    if study is not None and not rows:
        raise workspace.lacks(study)
    return rows


def _plain(row: dict[str, Any]) -> dict[str, Any]:
    return {name: moment(value) if isinstance(value, datetime) else value for name, value in row.items()}
