"""A stored study. Its methods mirror the commands."""

from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import Any, Unpack

import nullsift
from nullsift.api.opening import collected
from nullsift.errors import InputError
from nullsift.keywords import with_keywords
from nullsift.options import (
    AddOptions,
    AmendOptions,
    AuditOptions,
    Data,
    FeedOptions,
    File,
    SweepOptions,
    ValidateOptions,
)
from nullsift.report.folder import check_writable
from nullsift.runtime.processes import importing
from nullsift.store.workspace import Workspace, checked_name


class Study:
    """One research question: a plan, and every trial made for it. Nothing is stored until a sweep is added.

    Parameters
    ----------
    name
        The study's name.
    workspace
        The folder of the store and the reports (default: NULLSIFT_WORKSPACE, else ./nullsift-workspace).

    Examples
    --------
    >>> nullsift.Study("momentum", "research").name
    'momentum'
    """

    def __init__(self, name: str, workspace: File | None = None) -> None:
        self.name = checked_name(name)
        self.workspace = Workspace.at(workspace)

    def __repr__(self) -> str:
        return f"Study({self.name!r}, {str(self.workspace.root)!r})"

    def _collected(self) -> Workspace:
        return collected(self.workspace, self.name)

    @with_keywords
    def add(
        self,
        returns: Data,
        benchmark: Data | None = None,
        *,
        trials: int | None = None,
        amend: str | None = None,
        **options: Unpack[AddOptions],
    ) -> "nullsift.Added":
        """Record a sweep. The first creates the study and fixes its plan, so later ones need no benchmark.

        Parameters
        ----------
        returns
            One or more files, folders or patterns, with a column or a name for each strategy. In Python, also a Polars
            or pandas frame, or a NumPy array of periods × strategies.
        benchmark
            What must be beaten: `zero`, a column's name, FILE, FILE:COLUMN, a blend such as `0.6*a + 0.4*b`, or in
            Python a series.
        trials
            How many strategies this sweep tried, kept or not (default: those given).
        amend
            The reason for changing the study's plan to the settings given. Every later report lists it.
        **options
            How to read the input, the plan, what to decide, and what to say of the sweep.

        Returns
        -------
        Added
            The sweep's number, and what became of its strategies.

        Examples
        --------
        >>> print(nullsift.Study("momentum").add(nullsift.synthetic_returns(), "synthetic_market", trials=2000))
        Sweep 1: 500 new, 1,500 tried but not kept. Study 'momentum' counts 2,000 trials.
        """
        from nullsift.ledger import adding, given

        said = given.Given.of(benchmark, options, amend)
        return adding.add_returns(self._collected(), self.name, returns, said, trials)

    @with_keywords
    def recorder(self, benchmark: Data | None = None, **options: Unpack[SweepOptions]) -> "nullsift.Recorder":
        """Log trials one at a time, from inside a search.

        Parameters
        ----------
        benchmark
            What must be beaten: `zero`, a column's name, FILE, FILE:COLUMN, a blend such as `0.6*a + 0.4*b`, or in
            Python a series.
        **options
            How to read each trial's returns, the plan, and what to say of the sweep.

        Returns
        -------
        Recorder
            To use in a `with` block.

        Examples
        --------
        >>> study, returns = nullsift.Study("momentum"), nullsift.synthetic_returns()
        >>> with study.recorder("zero") as log:
        ...     for months in (1, 2, 3):
        ...         log.record(f"mom_{months}", returns["date", f"synthetic_noise_00{months}"], months=months)
        >>> study.status()["trials"]
        3
        """
        from nullsift.ledger.given import Given

        return nullsift.Recorder(self.workspace, self.name, Given.of(benchmark, options))

    @with_keywords
    def validate(
        self,
        *,
        trials: int | None = None,
        out: File | None = None,
        dask: str | None = None,
        benchmark: Data | None = None,
        amend: str | None = None,
        **options: Unpack[ValidateOptions],
    ) -> "nullsift.Result":
        """Run the Prefect flow on every trial of the study, and record the run.

        Parameters
        ----------
        trials
            How many strategies were tried in all, if more than the study counts. It holds for this run alone.
        out
            The folder for report.html, result.json and the CSV files (default: a new one in the workspace).
        dask
            Run the passes over the returns on Dask: a scheduler's address, or `local`.
        benchmark
            What must be beaten: `zero`, a column's name, FILE, FILE:COLUMN, a blend such as `0.6*a + 0.4*b`, or in
            Python a series.
        amend
            The reason for first changing the plan to the settings given. Without one they must match it.
        **options
            The plan, what to decide, and how to read a series that comes with either.

        Returns
        -------
        Result
            The verdict, the champion, a row for each strategy, and the path of the `report`.

        Examples
        --------
        >>> study = nullsift.Study("momentum")
        >>> _ = study.add(nullsift.synthetic_returns(), "synthetic_market")
        >>> result = study.validate()
        >>> result.verdict, result.report.name
        ('supported', 'report.html')
        """
        from nullsift.runtime.server import head_start

        head_start(self.workspace)
        with importing():
            from nullsift.flows.validate import validate_study
            from nullsift.ledger import amending, given
            from nullsift.runtime import cluster, execution
            from nullsift.store.universe import load_universe

        # Bad usage is refused before the plan is amended or a run created.
        load_universe(self._collected(), self.name, trials)
        check_writable(self.workspace.reports, chosen=False)
        if out is not None:
            check_writable(Path(out := str(Path(out).resolve())))
        amending.amend(self.workspace, self.name, given.Given.of(benchmark, options, amend))
        with cluster.on_cluster(validate_study, dask) as flow:
            return nullsift.Result.of(*execution.run(self.workspace, flow, study=self.name, trials=trials, out=out))

    @with_keywords
    def audit(
        self,
        search: Callable[[Any], Any],
        prices: Data,
        benchmark: Data | None = None,
        *,
        replays: int = 199,
        seed: int = 0,
        dask: str | None = None,
        **options: Unpack[AuditOptions],
    ) -> "nullsift.Audit":
        """Audit the search that made the study's trials, as a Prefect flow, and record it for the next validation.

        It counts for the trials that it reproduces. Asking again gives the recorded answer, whatever the seed.

        Parameters
        ----------
        search
            A function from prices to the returns of its trials, or of its winner.
        prices
            A file of prices, as closes or as bars. In Python, also a pandas or Polars frame, or a NumPy array.
        benchmark
            What must be beaten, if the study is new. It then begins with the search's own trials.
        replays
            The most markets with no edge to replay the search on (default 199).
        seed
            Seed of those markets (default 0).
        dask
            Run the replays on Dask: a scheduler's address, or `local`.
        **options
            How to read the prices and the search's returns.

        Returns
        -------
        Audit
            The verdict, the p-value, any look-ahead, and how many of the study's trials were `reproduced`.

        Examples
        --------
        >>> def search(prices):
        ...     returns = np.diff(prices) / prices[:-1]
        ...     return np.sign(returns[:-1]) * returns[1:]
        >>> prices = np.random.default_rng(0).normal(1, 0.01, 500).cumprod()
        >>> audit = nullsift.Study("momentum").audit(search, prices, "zero")
        >>> audit.verdict, audit.reproduced
        ('not_supported', 1)
        """
        from nullsift.runtime.server import head_start

        head_start(self.workspace)
        with importing():
            from nullsift.flows.audit import audit_flow
            from nullsift.ledger import audits
            from nullsift.runtime import cluster, execution

        audit = audits.prepare(self._collected(), self.name, search, prices, benchmark, replays, seed, options)
        if audit.recorded:
            return nullsift.Audit.of(audit.recorded)
        with cluster.on_cluster(audit_flow(audit), dask) as flow:
            return nullsift.Audit.of(execution.run(self.workspace, flow, study=self.name))

    def calibrate(self, simulations: int = 500) -> "nullsift.Calibration":
        """Simulate each tier's false alarms and power from the study's own returns. Nothing is recorded.

        Parameters
        ----------
        simulations
            Runs with no edge (default 500). Each planted edge gets a fifth as many.

        Returns
        -------
        Calibration
            Each tier's rate of false alarms, and the smallest edge that it finds.

        Examples
        --------
        >>> study = nullsift.Study("momentum")
        >>> _ = study.add(nullsift.synthetic_returns()[:500, :20], "synthetic_market")
        >>> [row.tier for row in study.calibrate(20).false_alarms]
        ['screened', 'confirmed', 'romano_wolf', 'spa', 'supported']
        """
        from nullsift.store.universe import load_universe
        from nullsift.validation.calibration import calibrate

        return calibrate(load_universe(self._collected(), self.name), simulations)

    @with_keywords
    def amend(self, reason: str, benchmark: Data | None = None, **options: Unpack[AmendOptions]) -> None:
        """Change the plan. Every later report lists the change, and the verdict under the original plan.

        Parameters
        ----------
        reason
            Why the plan changes.
        benchmark
            What must be beaten: `zero`, a column's name, FILE, FILE:COLUMN, a blend such as `0.6*a + 0.4*b`, or in
            Python a series.
        **options
            The settings to change, and how to read a new series.

        Returns
        -------
        None

        Examples
        --------
        >>> study = nullsift.Study("momentum")
        >>> _ = study.add(nullsift.synthetic_returns(), "synthetic_market")
        >>> study.amend("The desk asks for a stricter level", alpha=0.01)
        >>> study.status()["plan"]["alpha"]
        0.01
        """
        from nullsift.ledger import amending, given

        amending.amend(self._collected(), self.name, given.Given.of(benchmark, options, reason or ""))

    def retract(self, sweep: int | None = None, reason: str | None = None, *, strategy: str | None = None) -> None:
        """Take a wrongly imported sweep, or a single trial, out of the tests. Its trials still count.

        Parameters
        ----------
        sweep
            The sweep's number, as the study's status lists it.
        reason
            What was wrong with it. Every later report shows this.
        strategy
            A single trial to retract instead, as strategies.csv names it.

        Returns
        -------
        None

        Examples
        --------
        >>> study = nullsift.Study("momentum")
        >>> _ = study.add(nullsift.synthetic_returns(), "synthetic_market")
        >>> study.retract(strategy="synthetic_noise_000", reason="It read tomorrow's close")
        >>> study.status()["strategies"]
        499
        >>> study.retract(1, "Signals used the same day's close")
        >>> study.status()["strategies"], study.status()["trials"]
        (0, 500)
        """
        from nullsift.ledger import retracting

        if sweep is not None and strategy is None:
            retracting.retract_sweep(self._collected(), self.name, sweep, reason)
        elif sweep is None and strategy is not None:
            retracting.retract_trial(self._collected(), self.name, strategy, reason)
        else:
            raise InputError("Give either a sweep's number or --strategy NAME to retract.")

    def rename(self, name: str, *, strategy: str | None = None) -> None:
        """Give the study, or one of its live strategies, another name. All that is on record goes with it.

        Parameters
        ----------
        name
            The new name.
        strategy
            A live strategy to rename instead of the study. A feed may use either name.

        Returns
        -------
        None

        Examples
        --------
        >>> study = nullsift.Study("momentun")
        >>> _ = study.add(nullsift.synthetic_returns(), "synthetic_market")
        >>> study.rename("momentum")
        >>> study.name, study.status()["former_names"]
        ('momentum', ['momentun'])
        """
        if strategy is not None:
            from nullsift.live import correcting

            correcting.rename(self.workspace, self.name, strategy, name)
            return
        from nullsift.ledger import shelving

        shelving.rename(self._collected(), self.name, name)
        self.name = name

    def archive(self, *, undo: bool = False) -> None:
        """Put the study away until it next changes: out of the index, and not validated unasked. Its trials stay.

        Parameters
        ----------
        undo
            Bring it back.

        Returns
        -------
        None

        Examples
        --------
        >>> study = nullsift.Study("momentum")
        >>> _ = study.add(nullsift.synthetic_returns(), "synthetic_market")
        >>> study.archive()
        >>> study.status()["needs_validation"], study.status()["trials"]
        (False, 500)
        """
        from nullsift.ledger import shelving

        shelving.archive(self._collected(), self.name, undo=undo)

    def holdout(self, *strategies: str) -> "nullsift.Holdout":
        """Open the sealed periods, once. Asking again gives the recorded answer.

        Parameters
        ----------
        *strategies
            Every strategy to open them for, as strategies.csv names them.

        Returns
        -------
        Holdout
            Each strategy's test on the sealed periods alone, with Holm's correction for their number.

        Examples
        --------
        >>> study = nullsift.Study("momentum")
        >>> _ = study.add(nullsift.synthetic_returns(), "synthetic_market", holdout_from="2021-01-01")
        >>> [row.status for row in study.holdout("synthetic_edge_2.2").strategies]
        ['confirmed']
        """
        from nullsift.ledger import holdouts

        return holdouts.open_holdout(self._collected(), self.name, strategies)

    def reproduce(self, run: int, *, out: File | None = None) -> "nullsift.Result":
        """Repeat a recorded run on the study as it stood then. It fails unless every figure is the same.

        Parameters
        ----------
        run
            The run's number, as its report and the study's status show it.
        out
            The folder for report.html, result.json and the CSV files (default: a new one in the workspace).

        Returns
        -------
        Result
            That of the run, with the path of the new `report`.

        Examples
        --------
        >>> study = nullsift.Study("momentum")
        >>> _ = study.add(nullsift.synthetic_returns(), "synthetic_market")
        >>> result = study.validate()
        >>> study.reproduce(result.ledger.run) == result
        True
        """
        from nullsift.ledger import history
        from nullsift.report.files import save

        folder = Path(out).resolve() if out else self.workspace.new_report_folder(self.name)
        check_writable(folder, chosen=bool(out))
        findings = history.reproduce(self.workspace, self.name, run)
        return nullsift.Result.of(findings, save(findings, folder, self.workspace.index))

    def promote(
        self, *strategies: str, start: str | date | None = None, claim: float | None = None
    ) -> "list[nullsift.Promotion]":
        """Mark strategies as live, and fix the edge that they claim.

        Parameters
        ----------
        *strategies
            Their names, as strategies.csv has them, or `portfolio` for the study's portfolio.
        start
            The first live day, if later than the day after the stored history.
        claim
            The annual information ratio to hold them to (default: each one's forecast).

        Returns
        -------
        list of Promotion
            The terms that each will be judged by.

        Examples
        --------
        >>> study = nullsift.Study("momentum")
        >>> _ = study.add(nullsift.synthetic_returns(), "synthetic_market")
        >>> study.promote("synthetic_edge_2.2", start="2025-01-02", claim=1.5)
        ['synthetic_edge_2.2' is live from 2025-01-02, with a claimed information ratio of 1.50.]
        """
        from nullsift.live import promoting

        return promoting.promote(self._collected(), self.name, strategies, start, claim)

    def retire(self, *strategies: str, reason: str | None = None) -> None:
        """Stop watching live strategies. They still count among those promoted.

        Parameters
        ----------
        *strategies
            Their names, as strategies.csv has them.
        reason
            Why. Nightly reports show this.

        Returns
        -------
        None

        Examples
        --------
        >>> study, returns = nullsift.Study("momentum"), nullsift.synthetic_returns()
        >>> _ = study.add(returns[:2000], "synthetic_market")
        >>> _ = study.promote("synthetic_edge_2.2")
        >>> study.retire("synthetic_edge_2.2", reason="The desk has closed")
        >>> [each["status"] for each in study.status()["live"]]
        ['retired']
        """
        from nullsift.live import promoting

        promoting.retire(self.workspace, self.name, strategies, reason)

    @with_keywords
    def feed(self, returns: Data, benchmark: Data | None = None, **options: Unpack[FeedOptions]) -> "nullsift.Fed":
        """Append live returns. The benchmark, factors and cash are looked for where the plan says, unless given.

        Parameters
        ----------
        returns
            One or more files, folders or patterns, with a column or a name for each strategy. In Python, also a Polars
            or pandas frame, or a NumPy array of periods × strategies.
        benchmark
            Where the benchmark's returns are, if not where the plan says.
        **options
            How to read the input, and where the factors and cash are.

        Returns
        -------
        Fed
            How many returns were new, unchanged or restated.

        Examples
        --------
        >>> study, returns = nullsift.Study("momentum"), nullsift.synthetic_returns()
        >>> _ = study.add(returns[:2000], "synthetic_market")
        >>> _ = study.promote("synthetic_edge_2.2")
        >>> study.feed(returns[2000:2005]).new
        5
        """
        from nullsift.live import feeding

        return feeding.feed(self.workspace, self.name, returns, {"benchmark": benchmark, **options})

    def unfeed(self, feed: int | None = None, reason: str | None = None) -> None:
        """Undo a feed. Its returns stop counting, those that it restated count again, and it stays on record.

        Parameters
        ----------
        feed
            Its number, as the study's status lists it (default: the last that stands).
        reason
            Why. The next nightly report shows this.

        Returns
        -------
        None

        Examples
        --------
        >>> study, returns = nullsift.Study("momentum"), nullsift.synthetic_returns()
        >>> _ = study.add(returns[:2000], "synthetic_market")
        >>> _ = study.promote("synthetic_edge_2.2")
        >>> study.unfeed(study.feed(returns[2000:2005]).feed, reason="It was another account's file")
        >>> study.feed(returns[2000:2005]).new
        5
        """
        from nullsift.live import correcting

        correcting.unfeed(self.workspace, self.name, feed, reason)

    @with_keywords
    def set_source(self, *files: File, benchmark: Data | None = None, **options: Unpack[FeedOptions]) -> "nullsift.Fed":
        """Feed the study from files or a DuckDB query, now and before every nightly run.

        Parameters
        ----------
        *files
            Files, folders or patterns of live returns.
        benchmark
            Where the benchmark's returns are, if not where the plan says.
        **options
            How to read the files, and where the factors and cash are.

        Returns
        -------
        Fed
            What the first reading brought.

        Examples
        --------
        >>> study, returns = nullsift.Study("momentum"), nullsift.synthetic_returns()
        >>> _ = study.add(returns[:2000], "synthetic_market")
        >>> _ = study.promote("synthetic_edge_2.2")
        >>> returns[2000:2005].write_csv("live.csv")
        >>> study.set_source("live.csv").new
        5
        """
        from nullsift.live import sources

        return sources.set_source(self.workspace, self.name, files, {"benchmark": benchmark, **options})

    def clear_source(self) -> None:
        """Stop reading the study's source. What it has fed stays.

        Returns
        -------
        None

        Examples
        --------
        >>> study = nullsift.Study("momentum")
        >>> _ = study.add(nullsift.synthetic_returns(), "synthetic_market")
        >>> study.clear_source()
        """
        from nullsift.live import sources

        sources.clear_source(self.workspace, self.name)

    def status(self) -> dict[str, Any]:
        """Describe the study as it stands.

        Returns
        -------
        dict
            Its row of the `studies` view, with its `live` strategies, a `sweep_list`, `run_list` and `feed_list`.

        Examples
        --------
        >>> study = nullsift.Study("momentum")
        >>> _ = study.add(nullsift.synthetic_returns(), "synthetic_market")
        >>> [sweep["new"] for sweep in study.status()["sweep_list"]]
        [500]
        """
        from nullsift.store.status import overview

        return overview(self._collected(), self.name)[0]
