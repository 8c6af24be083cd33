"""Logging trials one at a time from inside a search."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl

from nullsift.errors import InputError
from nullsift.inputs.attributes import checked_parameters
from nullsift.inputs.files import relative_to
from nullsift.inputs.reading import read
from nullsift.ledger import journal
from nullsift.ledger.collecting import collect
from nullsift.ledger.given import Given, check_trial, under
from nullsift.ledger.journal import Entry, Search
from nullsift.panel import Sweep
from nullsift.store import studies
from nullsift.store.workspace import Workspace

SECONDS_WAITING = 300


@dataclass
class Trial:
    """A trial under way. Set `returns`, and `turnover` if it has any, before its block ends."""

    returns: Any = None
    turnover: Any = None


class Recorder:
    """Logs trials into a study, from any thread or process that it is passed to.

    Once `record` or `fail` has returned, the trial is on disk and counts, even if the process is then killed. Trials
    become a sweep when the `with` block ends, every few minutes, and whenever the study is used.
    """

    def __init__(self, workspace: Workspace, study: str, given: Given) -> None:
        found = studies.find(workspace, study)
        given = replace(given, reading=under(given.plan(found), given.reading))
        self._workspace, self._search = workspace, Search(study, given, str(Path.cwd()))
        self._frequency, self._checked = found.frequency if found else None, False
        workspace.recorded.mkdir(parents=True, exist_ok=True)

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
            self._record(str(name), trial.returns, trial.turnover, parameters)

    def record(self, name: str, returns: Any, /, **parameters: Any) -> None:
        """Log a trial's returns: one series, with its dates. Unreadable ones are logged as a failure, and raise.

        Parameters
        ----------
        name
            The trial's name.
        returns
            One series, with its dates. A column `turnover` may stand beside it.
        **parameters
            Its settings, for the report's heat map. A series given as `turnover` is kept as that.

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
        turnover = parameters.pop("turnover") if np.ndim(parameters.get("turnover", 0)) else None
        self._record(str(name), returns, turnover, parameters)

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
        self._log(Entry(str(name), checked_parameters(parameters), error=text or "it failed"))

    def optuna_callback(self, search: Any, trial: Any) -> None:
        """Log each trial of an Optuna search, failed and pruned ones too. Give it to `optimize` among its `callbacks`.

        The objective hands over its returns with `trial.set_user_attr("returns", ...)`, and any `turnover` likewise.
        Where Optuna's storage takes only JSON, give a dict of lists with a `date`.

        Parameters
        ----------
        search
            Optuna's study.
        trial
            The trial that has finished.

        Returns
        -------
        None

        Examples
        --------
        >>> import optuna
        >>> study, returns = nullsift.Study("momentum"), nullsift.synthetic_returns()
        >>> def objective(trial):
        ...     own = returns["date", f"synthetic_noise_{trial.suggest_int('rule', 0, 400):03}"]
        ...     trial.set_user_attr("returns", own)
        ...     return own.to_series(1).mean()
        >>> with study.recorder("zero") as log:
        ...     optuna.create_study().optimize(objective, n_trials=10, n_jobs=2, callbacks=[log.optuna_callback])
        >>> study.status()["trials"]
        10
        """
        name, given = f"trial_{trial.number}", [trial.user_attrs.get(key) for key in ("returns", "turnover")]
        returns, turnover = (pl.DataFrame(each, strict=False) if isinstance(each, dict) else each for each in given)
        if returns is None:
            self.fail(name, f"it gave no returns, and Optuna has it as {trial.state.name}", **trial.params)
        else:
            self._record(name, returns, turnover, trial.params)

    def flush(self) -> None:
        """Store the trials so far as a sweep. If that is refused, they go on waiting.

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
        collect(self._workspace, own=self._search.id)

    def _record(self, name: str, returns: Any, turnover: Any, parameters: dict[str, Any]) -> None:
        try:
            with relative_to(self._search.folder):
                sweep = self._read(name, returns, turnover, parameters)
        except InputError as error:
            self.fail(name, error, **parameters)
            raise
        self._log(Entry(name, checked_parameters(parameters), sweep.returns, sweep.turnover, closed=bool(sweep.closed)))

    def _read(self, name: str, returns: Any, turnover: Any, parameters: dict[str, Any]) -> Sweep:
        given = self._search.given
        options = given.reading if turnover is None else given.reading | {"turnover": turnover}
        sweep = read(returns, "zero", options, joins=self._frequency)
        if len(sweep.returns.names) != 1:
            raise InputError(f"Trial {name!r} has {len(sweep.returns.names)} series. Give one, with its dates.")
        if not self._checked:
            # A bad benchmark shows at the first trial, and not when the search is over.
            check_trial(sweep.returns, parameters, given, studies.find(self._workspace, self._search.study))
            self._frequency, self._checked = sweep.returns.calendar.frequency, True
        return sweep

    def _log(self, entry: Entry) -> None:
        journal.append(self._workspace, self._search, entry)
        if journal.age(self._workspace, self._search) > SECONDS_WAITING:
            self.flush()
