"""The command that shows what a workspace holds. It loads none of the numerical code."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import nullsift
from nullsift.cli.commands import command, show
from nullsift.live.text import live_table
from nullsift.store.workspace import Workspace
from nullsift.tables import text_table

FEEDS_LISTED = 10


@command()
def status(*, study: str | None = None, json: bool = False, workspace: Path | None = None) -> None:
    """Show the studies, their trial counts, their latest verdicts and their live strategies.

    Parameters
    ----------
    study
        Also list this study's sweeps, runs and latest feeds.
    """
    root = Workspace.at(workspace).root
    studies = [nullsift.Study(study, root).status()] if study else nullsift.status(root)
    live, last = [one for row in studies for one in row["live"]], studies[0]["last_night_at"] if studies else None
    values = {"workspace": str(root), "studies": studies, "live": live, "last_night_at": last}
    show(json, values, _text(studies) if studies else f"There are no studies in {root}. `nullsift add` creates one.")


def _text(studies: Sequence[dict[str, Any]]) -> str:
    columns: Sequence[str] = ("study", "sweeps", "strategies", "trials", "amendments", "holdout", "verdict", "report")
    away = [study for study in studies if study["archived_at"]]
    shown = [study | _standing(study) for study in studies if study not in away]
    parts = [text_table(columns, shown)] if shown else []
    if away:
        parts.append("Archived: " + ", ".join(f"{each['study']} (m = {each['trials']:,})" for each in away) + ".")
    if live := [each for study in studies for each in study["live"]]:
        last = studies[0]["last_night_at"]
        parts += [live_table(live), f"The last night ran at {last} UTC." if last else "No night has run yet."]
    for study in studies:
        if sweeps := study.get("sweep_list"):
            columns = (
                "sweep",
                "added_at",
                "new",
                "extended",
                "revised",
                "unkept",
                "failed",
                "note",
                "reason",
                "remarks",
            )
            parts.append(text_table(columns, [sweep | {"remarks": _remarks(sweep)} for sweep in sweeps]))
        if runs := study.get("run_list"):
            parts.append(
                text_table(("run", "finished_at", "verdict", "champion", "strategies", "trials", "report"), runs)
            )
        if feeds := study.get("feed_list"):
            columns = (
                "feed",
                "fed_at",
                "returns",
                "restated",
                "first_date",
                "last_date",
                "undone_at",
                "undone_because",
            )
            parts.append(text_table(columns, feeds[-FEEDS_LISTED:]))
    return "\n\n".join(parts)


def _standing(study: dict[str, Any]) -> dict[str, str | None]:
    verdict, start = study["verdict"], study["plan"]["holdout_from"]
    if study["needs_validation"]:
        verdict = f"{verdict}, but changed since" if verdict else "not validated"
    return {"verdict": verdict, "holdout": start and f"{'opened' if study['holdout_opened_at'] else 'sealed'}, {start}"}


def _remarks(sweep: dict[str, Any]) -> str:
    remarks = (
        sweep["holdout_known"] and "holdout known",
        sweep["corrected"] and f"corrected {sweep['corrected']:,} of the values compared with",
        sweep["retracted"] and f"retracted: {sweep['retracted']}",
    )
    return "; ".join(filter(None, remarks))
