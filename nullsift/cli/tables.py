"""The ledger as terminal text. It loads none of the numerical code."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from rich.cells import cell_len

from nullsift.figures import counted, figure
from nullsift.validation.ledger import Holdout

if TYPE_CHECKING:
    from nullsift.live.records import Night

LIVE_COLUMNS = ("study", "strategy", "status", "periods", "last_date", "claim", "live_ratio", "at_promotion")
ROWS_SHOWN = 40


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def status_text(studies: Sequence[dict[str, Any]]) -> str:
    columns: Sequence[str] = ("study", "sweeps", "strategies", "trials", "amendments", "holdout", "verdict", "report")
    parts = [_table(columns, [study | _standing(study) for study in studies])]
    if live := [each for study in studies for each in study["live"]]:
        parts.append(_live_table(live))
    for study in studies:
        if sweeps := study.get("sweep_list"):
            columns = ("sweep", "added_at", "new", "extended", "unkept", "failed", "note", "reason", "remarks")
            parts.append(_table(columns, [sweep | {"remarks": _remarks(sweep)} for sweep in sweeps]))
        if runs := study.get("run_list"):
            parts.append(_table(("run", "finished_at", "verdict", "champion", "strategies", "trials", "report"), runs))
    return "\n\n".join(parts)


def night_text(night: "Night") -> str:
    parts = [f"As of {night.as_of}. {night.headline}"]
    if night.night is None:
        parts.append("Later returns have been judged already, so this look at the past is not recorded.")
    elif night.changes:
        changes = [vars(change) | {"what_changed": change.text} for change in night.changes]
        parts.append(_first_rows(("on", "study", "strategy", "what_changed"), changes))
    elif night.live:
        parts.append("Nothing has changed.")
    if night.live:
        parts.append(_live_table([vars(each) for each in night.live]))
    return "\n\n".join([*parts, f"Report  {night.report}"])


def holdout_text(answer: Holdout) -> str:
    rows = [
        {
            **vars(row),
            "information_ratio": figure(row.information_ratio, "ratio"),
            "p": figure(row.p, "p"),
            "p_holm": figure(row.p_holm, "p", answer.alpha),
        }
        for row in answer.strategies
    ]
    return (
        f"The holdout from {answer.start}, opened on {answer.opened_at} UTC for "
        f"{counted(len(rows), 'strategy', 'strategies')}. Holm's level is {figure(answer.alpha, 'level')}.\n\n"
        + _table(("strategy", "status", "periods", "information_ratio", "p", "p_holm"), rows)
    )


def _live_table(live: Sequence[dict[str, Any]]) -> str:
    rows = [
        {
            **each,
            "status": each["status"]
            + (", data stopped" if each["data_stopped"] and each["status"] in ("proven", "decayed") else ""),
            "last_date": each["last_date"] and each["last_date"].removesuffix(" 00:00:00"),
            "claim": figure(each["claim"], "ratio"),
            "live_ratio": figure(each["information_ratio"], "ratio"),
            "at_promotion": f"{each['status_at_promotion']}, study {each['verdict_at_promotion']}".replace("_", " "),
        }
        for each in live
    ]
    return _first_rows(LIVE_COLUMNS, rows)


def _first_rows(columns: Sequence[str], rows: Sequence[dict[str, Any]]) -> str:
    more = f"\nand {figure(len(rows) - ROWS_SHOWN, 'count')} more, which --json lists." if rows[ROWS_SHOWN:] else ""
    return _table(columns, rows[:ROWS_SHOWN]) + more


def _standing(study: dict[str, Any]) -> dict[str, str | None]:
    verdict, start = study["verdict"], study["plan"]["holdout_from"]
    if study["needs_validation"]:
        verdict = f"{verdict}, but changed since" if verdict else "not validated"
    return {"verdict": verdict, "holdout": start and f"{'opened' if study['holdout_opened_at'] else 'sealed'}, {start}"}


def _remarks(sweep: dict[str, Any]) -> str:
    remarks = (sweep["holdout_known"] and "holdout known", sweep["retracted"] and f"retracted: {sweep['retracted']}")
    return "; ".join(filter(None, remarks))


def _table(columns: Sequence[str], rows: Sequence[dict[str, Any]]) -> str:
    lines = [[name.replace("_", " ") for name in columns], *([_cell(row[name]) for name in columns] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)).rstrip()
        for line in lines
    )


def _cell(value: object) -> str:
    """Control characters are spelled out, since in a name or a note they could redraw the terminal."""
    text = figure(value, "count") if isinstance(value, int) else str(value or "–")
    return text if text.isprintable() else repr(text)
