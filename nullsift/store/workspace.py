"""The folder that holds the store, Prefect's state and the reports."""

import hashlib
import os
import re
from datetime import UTC, datetime
from pathlib import Path

from nullsift.errors import InputError

STUDY_NAME = re.compile(r"\w(?:[\w .+-]{0,58}[\w+-])?")
FOLDER_TIME = "%Y-%m-%d_%H-%M-%S_%f"
# Windows takes these for devices, in any folder.
DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\..*)?", re.IGNORECASE)


class Workspace:
    def __init__(self, root: Path) -> None:
        self.root, self.database, self.settings = root, root / "nullsift.duckdb", root / "settings.toml"
        self.reports, self.index, self.cache = root / "reports", root / "index.html", root / "cache"
        self.prefect, self.claims = root / "prefect", root / "prefect/claims"
        self.inbox, self.alerts, self.recorded = root / "inbox", root / "alerts", root / "recorded"
        self.secret, self.write_ahead_log = root / "secret", root / "nullsift.duckdb.wal"

    @classmethod
    def at(cls, folder: str | os.PathLike[str] | None = None) -> "Workspace":
        """The folder given, else NULLSIFT_WORKSPACE, else ./nullsift-workspace. Nothing is created yet."""
        return cls(Path(folder or os.environ.get("NULLSIFT_WORKSPACE") or "nullsift-workspace").expanduser().resolve())

    @property
    def shared_name(self) -> str:
        """Its name on a team's server, which several workspaces may use."""
        return re.sub(r"[^\w-]", "-", self.root.name) + "-" + hashlib.sha256(bytes(self.root)).hexdigest()[:6]

    @property
    def has_recorded_trials(self) -> bool:
        """Whether any are waiting to be stored, and could be."""
        return any(self.recorded.glob("[!.]*/")) and os.access(self.recorded, os.W_OK)

    def lacks(self, study: str) -> InputError:
        return InputError(f"There is no study {study!r} in {self.root}. `nullsift add` creates one.")

    def new_report_folder(self, study: str) -> Path:
        return self.reports / checked_name(study) / now().strftime(FOLDER_TIME)

    def new_night_folder(self) -> Path:
        return self.root / "nightly" / now().strftime(FOLDER_TIME)


def checked_name(study: str) -> str:
    """A study's name is also a folder's."""
    if DEVICE.fullmatch(study):
        raise InputError(f"{study!r} can't name a study, since no folder on Windows can have that name. Add a word.")
    if not STUDY_NAME.fullmatch(study):
        raise InputError(
            f"{study!r} can't name a study. Use up to 60 letters, digits, spaces and _ . + -, "
            "starting with a letter or digit."
        )
    return study


def now() -> datetime:
    """The time in UTC, without a zone, as the store keeps it."""
    return datetime.now(UTC).replace(tzinfo=None)


def moment(time: datetime) -> str:
    return time.isoformat(" ", "seconds")
