"""Logging trials one at a time from inside a search."""

import time
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Self

from nullsift.errors import InputError
from nullsift.inputs.calendars import merge
from nullsift.inputs.reading import read
from nullsift.ledger import adding
from nullsift.ledger.adding import checked_parameters
from nullsift.ledger.given import Given, Sources, beside
from nullsift.ledger.matching import Failure
from nullsift.options import ReadOptions
from nullsift.panel import Notes, Panel, Sweep
from nullsift.store import studies
from nullsift.store.workspace import Workspace

CELLS_BUFFERED = 1 << 25
SECONDS_BUFFERED = 300


@dataclass
class Trial:
    """A trial under way. Set `returns` before its block ends."""

    returns: Any = None


class Recorder:
    """Buffers trials, and writes them as one sweep when its `with` block ends, however it ends.

    A long search is also written every few minutes, so that a killed process loses little.
    """

    def __init__(self, workspace: Workspace, study: str, given: Given) -> None:
        self._workspace, self._study, self._given = workspace, study, given
        found = studies.find(workspace, study)
        given.plan(found)
        self._frequency = found.frequency if found else None
        self._checked = False
        self._repeats: Counter[object] = Counter()
        self._clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.flush()

    @contextmanager
    def trial(self, name: str, /, **parameters: Any) -> Iterator[Trial]:
        """A block that runs one trial. If it raises or sets no returns, the trial is logged as failed.

        Parameters
        ----------
        name
            The trial's name.
        **parameters
            Its settings, for the report's heat map.

        Returns
        -------
        Trial
            Whose `returns` the block sets.

        Examples
        --------
        >>> study, returns = nullsift.Study("momentum"), nullsift.synthetic_returns()["date", "synthetic_market"]
        >>> with study.recorder("zero") as log, log.trial("mom_12", months=12) as trial:
        ...     trial.returns = returns
        >>> study.status()["strategies"]
        1
        """
        trial = Trial()
        try:
            yield trial
        except BaseException as error:
            self.fail(name, error, **parameters)
            raise
        if trial.returns is None:
            self.fail(name, "it gave no returns", **parameters)
        else:
            self.record(name, trial.returns, **parameters)

    def record(self, name: str, returns: Any, /, **parameters: Any) -> None:
        """Log a trial's returns: one series, with its dates. Unreadable ones are logged as a failure, and raise.

        Parameters
        ----------
        name
            The trial's name.
        returns
            One series, with its dates.
        **parameters
            Its settings, for the report's heat map.

        Returns
        -------
        None

        Examples
        --------
        >>> study, returns = nullsift.Study("momentum"), nullsift.synthetic_returns()["date", "synthetic_market"]
        >>> with study.recorder("zero") as log:
        ...     log.record("mom_12", returns, months=12)
        >>> study.status()["strategies"]
        1
        """
        try:
            panel = self._read(str(name), returns)
        except InputError as error:
            self.fail(name, error, **parameters)
            raise
        self._trials.append((panel, checked_parameters(parameters)))
        self._cells += len(panel.calendar)
        self._flush_if_due()

    def fail(self, name: str, error: object = "it failed", /, **parameters: Any) -> None:
        """Log a trial that crashed, was pruned or was thrown away. It counts in m.

        Parameters
        ----------
        name
            The trial's name.
        error
            An exception, or why it gave no returns.
        **parameters
            Its settings, for the report's heat map.

        Returns
        -------
        None

        Examples
        --------
        >>> study = nullsift.Study("momentum")
        >>> with study.recorder("zero") as log:
        ...     log.fail("mom_0", "pruned", months=0)
        >>> study.status()["strategies"], study.status()["trials"]
        (0, 1)
        """
        text = f"{type(error).__name__}: {error}" if isinstance(error, BaseException) else str(error)
        failure = Failure(str(name), text, checked_parameters(parameters))
        self._repeats[failure.key] += 1
        self._failures.append(replace(failure, repeat=self._repeats[failure.key]))
        self._flush_if_due()

    def flush(self) -> None:
        """Write what is buffered. If that fails, it stays buffered.

        Returns
        -------
        None

        Examples
        --------
        >>> study, returns = nullsift.Study("momentum"), nullsift.synthetic_returns()["date", "synthetic_market"]
        >>> log = study.recorder("zero")
        >>> log.record("mom_12", returns)
        >>> log.flush()
        >>> study.status()["strategies"]
        1
        """
        if self._trials or self._failures:
            adding.add(self._workspace, self._study, self._batches, self._given, failures=self._failures)
            self._clear()

    def _clear(self) -> None:
        self._trials: list[tuple[Panel, Mapping[str, str | float]]] = []
        self._failures: list[Failure] = []
        self._cells, self._since = 0, time.monotonic()

    def _flush_if_due(self) -> None:
        if self._cells >= CELLS_BUFFERED or time.monotonic() - self._since >= SECONDS_BUFFERED:
            self.flush()

    def _read(self, name: str, returns: Any) -> Panel:
        panel = read(returns, "zero", self._given.reading, joins=self._frequency).returns
        if len(panel.names) != 1:
            raise InputError(f"Trial {name!r} has {len(panel.names)} series. Give one, with its dates.")
        if not self._checked:
            # A bad benchmark shows at the first trial, and not when the search is over.
            beside(panel, self._given.sources, self._given.reading)
            self._frequency, self._checked = panel.calendar.frequency, True
        return replace(panel, names=[name])

    def _batches(self, sources: Sources, reading: ReadOptions) -> Iterator[Sweep]:
        """A name that was logged twice goes into two batches, which the store then compares."""
        seen: Counter[str] = Counter()
        groups: dict[tuple[int, int], list[tuple[Panel, Mapping[str, str | float]]]] = {}
        for panel, parameters in self._trials:
            seen.update(panel.names)
            length = len(panel.calendar) if panel.calendar.period == "undated" else 0
            groups.setdefault((seen[panel.names[0]], length), []).append((panel, parameters))
        for group in groups.values():
            panels = [panel for panel, _ in group]
            whole = merge(panels, [panel.names[0] for panel in panels], self._frequency and self._frequency[1])
            settings = {panel.names[0]: parameters for panel, parameters in group}
            yield replace(beside(whole, sources, reading), parameters=settings, notes=Notes())
