"""Live strategies as a table of text. It loads none of the numerical code."""

from collections.abc import Sequence
from typing import Any

from nullsift.figures import figure
from nullsift.tables import first_rows

COLUMNS = (
    "study",
    "strategy",
    "status",
    "action",
    "size",
    "periods",
    "last_date",
    "claim",
    "live_ratio",
    "at_promotion",
)


def live_table(live: Sequence[dict[str, Any]]) -> str:
    rows = [
        {
            **each,
            "status": each["status"]
            + (", data stopped" if each["data_stopped"] and each["status"] in ("proven", "decayed") else ""),
            "last_date": each["last_date"] and each["last_date"].removesuffix(" 00:00:00"),
            "size": figure(each["size"], "ratio"),
            "claim": figure(each["claim"], "ratio"),
            "live_ratio": figure(each["information_ratio"], "ratio"),
            "at_promotion": f"{each['status_at_promotion']}, study {each['verdict_at_promotion']}".replace("_", " "),
        }
        for each in live
    ]
    return first_rows(COLUMNS, rows)
