"""The watched folder: each file that lands in inbox/STUDY/ becomes a sweep of that study."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from nullsift.errors import InputError, NullsiftError
from nullsift.keywords import refuse_unknown
from nullsift.ledger.adding import add_returns
from nullsift.ledger.given import Given
from nullsift.options import AddOptions
from nullsift.plan import ROLES, read_toml
from nullsift.progress import log
from nullsift.store.workspace import Workspace, checked_name, now

OPTIONS = "options.toml"
NOT_SWEEPS = (".toml", ".meta.json", ".tmp", ".temp", ".part", ".partial", ".filepart", ".crdownload", "~")
TEXT = (".csv", ".tsv", ".txt")
# Files that these options name are not sweeps.
REFERENCES = (*ROLES, "turnover", "parameters", "book")
# How long a file must lie unchanged: to be read, to be refused, and to be read though its last line has no end.
SECONDS_TO_SETTLE, SECONDS_TO_REFUSE, SECONDS_FOR_A_LINE = 4, 12, 30


@dataclass
class Sighting:
    signature: tuple[int, int]
    since: float
    refused: bool = False


class Inbox:
    """`alert` is given a key, an event, a subject and a body for each file that is set aside, and `ask` each
    study that needs validating.
    """

    def __init__(
        self,
        workspace: Workspace,
        alert: Callable[[str, str, str, str], None],
        ask: Callable[[str], object],
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.workspace, self.alert, self.ask, self.clock = workspace, alert, ask, clock
        self.seen: dict[Path, Sighting] = {}

    def scan(self) -> None:
        """Add the files that are complete, then ask for one validation of each study that gained any."""
        self.workspace.inbox.mkdir(parents=True, exist_ok=True)
        earlier, self.seen = self.seen, {}
        for file in sorted([*self.workspace.inbox.glob("*"), *self.workspace.inbox.glob("[!.]*/*")]):
            with suppress(FileNotFoundError):
                if file.is_file() and not file.name.startswith((".", "~")) and not file.name.endswith(NOT_SWEEPS):
                    known, signature = earlier.get(file), _signature(file)
                    self.seen[file] = (
                        known if known and known.signature == signature else Sighting(signature, self.clock())
                    )
        ready = [file for file in self.seen if self._has_settled(file)]
        writing = _open_for_writing() if ready else set()
        gained = set()
        try:
            for file in ready:
                if str(file.resolve()) in writing:
                    self.seen[file].since = self.clock()
                elif self._take(file):
                    gained.add(file.parent.name)
        finally:
            for study in sorted(gained):
                self.ask(study)

    def _has_settled(self, file: Path) -> bool:
        sighting = self.seen[file]
        age = self.clock() - sighting.since
        if age < (SECONDS_TO_REFUSE if sighting.refused else SECONDS_TO_SETTLE):
            return False
        return age >= SECONDS_FOR_A_LINE or not _ends_mid_line(file)

    def _take(self, file: Path) -> bool:
        sighting, loose = self.seen[file], file.parent == self.workspace.inbox
        # Earlier files may have taken a while.
        if not file.exists() or _signature(file) != sighting.signature:
            return False
        try:
            if loose:
                raise InputError(f"{file} is in no study's folder. Put it in {self.workspace.inbox / 'STUDY'}.")
            options = _options(file)
            if any(f"{file.parent.name}/{file.name}" in str(options.get(role)) for role in REFERENCES):
                return False
            options.setdefault("note", f"From the inbox: {file.name}")
            refuse_unknown(
                options,
                ["benchmark", "trials", *AddOptions.__annotations__],
                "The inbox",
            )
            study, given = checked_name(file.parent.name), Given.of(options.get("benchmark"), options)
            add_returns(self.workspace, study, file, given, options.get("trials"))
        except Exception as error:
            # A full disk or a damaged store is not the file's fault.
            if isinstance(error, OSError | NullsiftError) and not isinstance(error, InputError):
                raise
            # A first refusal may only mean that the file, or its options, are still on their way.
            if sighting.refused and _signature(file) == sighting.signature:
                self._set_aside(file, file.parent / (".refused" if loose else "refused"), str(error))
            sighting.refused = True
            return False
        # A file that grew while it was read stays, and is added again.
        if _signature(file) == sighting.signature:
            _move(file, file.parent / "added")
        return True

    def _set_aside(self, file: Path, folder: Path, reason: str) -> None:
        moved = _move(file, folder)
        moved.with_name(f"{moved.name}.reason.txt").write_text(f"{reason}\n", encoding="utf-8")
        log.warning("Set aside as %s: %s", moved, reason)
        self.alert(f"{moved} {now()}", "nullsift.inbox.refused", f"The inbox refused {file.name}", reason)


def _own_options(file: Path) -> Path:
    return file.with_name(f"{file.name}.toml")


def _options(file: Path) -> dict[str, Any]:
    """The folder's options, outranked by the file's own."""
    options: dict[str, Any] = {}
    for path in filter(Path.exists, (file.parent / OPTIONS, _own_options(file))):
        options |= read_toml(path)
    if "amend" in options:
        raise InputError(f"{file.parent}: the inbox does not amend a plan. Use `nullsift validate --amend`.")
    if type(options.get("trials", 0)) is not int:
        raise InputError(f"{file.parent}: trials is {options['trials']!r}. Give a whole number, without quotes.")
    return options


def _move(file: Path, folder: Path) -> Path:
    folder.mkdir(exist_ok=True)
    target = folder / file.name
    if target.exists():
        target = folder / f"{now():%Y-%m-%d_%H-%M-%S_%f}_{file.name}"
    file.rename(target)
    if _own_options(file).exists():
        _own_options(file).replace(_own_options(target))
    return target


def _signature(file: Path) -> tuple[int, int]:
    status = file.stat()
    return status.st_size, status.st_mtime_ns


def _ends_mid_line(file: Path) -> bool:
    with suppress(OSError), file.open("rb") as content:
        content.seek(-2, 2)
        return file.suffix.lower() in TEXT and not set(content.read()) & set(b"\r\n")
    return False


def _open_for_writing() -> set[str]:
    """Only this machine's processes can be seen, and only Linux says how a file is open."""
    return {
        file.path
        for process in psutil.process_iter(["open_files"])
        for file in process.info["open_files"] or ()
        if getattr(file, "mode", "w") != "r"
    }
