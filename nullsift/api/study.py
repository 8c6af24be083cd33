"""A stored study. Its methods mirror the commands."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Any

from nullsift.api.options import reading_only
from nullsift.api.result import Result
from nullsift.errors import NullsiftError
from nullsift.flows.tether import importing
from nullsift.inputs.options import ReadOptions
from nullsift.inputs.reading import read_batches
from nullsift.ledger import adding, history, holdouts, plans
from nullsift.ledger.adding import Asked, checked_parameters
from nullsift.ledger.recorder import Recorder
from nullsift.ledger.sweeps import Added
from nullsift.live import feeding, promoting, sources
from nullsift.live.records import Promotion
from nullsift.panel import Sweep
from nullsift.plan import Role
from nullsift.progress import log
from nullsift.report.folder import check_writable
from nullsift.store import runs, studies
from nullsift.store.status import overview
from nullsift.store.universe import load_universe
from nullsift.store.workspace import Workspace, checked_name
from nullsift.validation.calibration import Calibration, calibrate
from nullsift.validation.ledger import Holdout
from nullsift.validation.looks import Looks
from nullsift.validation.run import run as run_in_process

File = str | PathLike[str]


class Study:
    """One research question: a plan, and every trial made for it."""

    def __init__(self, name: str, workspace: File | None = None) -> None:
        self.name = checked_name(name)
        self.workspace = Workspace.at(workspace)

    def add(
        self,
        returns: Any,
        benchmark: Any = None,
        *,
        trials: int | None = None,
        parameters: Mapping[str, Mapping[str, Any]] | None = None,
        note: str | None = None,
        reason: str | None = None,
        plan: File | None = None,
        amend: str | None = None,
        **options: Any,
    ) -> Added:
        """Record a sweep. The first creates the study and fixes its plan.

        Parameters
        ----------
        returns, benchmark
            As for `check`. Later sweeps need no benchmark.
        trials
            All that this sweep tried, kept or not.
        parameters
            Each trial's settings, by its name.
        note, reason
            What the sweep is, and the economic reason for trying it.
        plan
            A TOML file of the plan's settings.
        amend
            The reason for changing the plan to the settings given.
        **options
            Any option of the `add` command, such as `units="percent"` or `holdout_from="2022-01-01"`.
        """
        later = adding.joining(studies.find(self.workspace, self.name))
        settings = {str(name): checked_parameters(each) for name, each in (parameters or {}).items()}

        def reader(given: Mapping[Role, Any], reading: ReadOptions) -> Iterator[Sweep]:
            others: dict[str, Any] = {"factors": given.get("factors"), "cash": given.get("cash")}
            for batch in read_batches(returns, given["benchmark"], reading, **others, **later):
                own = {name: settings[name] for name in batch.returns.names if name in settings}
                yield replace(batch, parameters={**batch.parameters, **own})

        asked = Asked.of(benchmark, plan, amend, options)
        return adding.add(self.workspace, self.name, reader, asked, trials=trials, note=note, reason=reason)

    def recorder(
        self,
        benchmark: Any = None,
        *,
        note: str | None = None,
        reason: str | None = None,
        plan: File | None = None,
        **options: Any,
    ) -> Recorder:
        """Log trials one at a time: `with study.recorder("zero") as log`. The arguments are those of `add`."""
        return Recorder(self.workspace, self.name, Asked.of(benchmark, plan, None, options), note, reason)

    def validate(
        self,
        *,
        trials: int | None = None,
        out: File | None = None,
        dask: str | None = None,
        benchmark: Any = None,
        plan: File | None = None,
        amend: str | None = None,
        **options: Any,
    ) -> Result:
        """Run the Prefect flow on every trial, and record the run. The result's `report` is its page.

        `dask` is a scheduler's address, or "local", to run the bootstrap on.
        `trials` raises m for this run alone. Settings of the plan must match the study's, unless `amend`
        gives a reason to change them.
        """
        # Bad usage is refused before the wait for Prefect.
        study = load_universe(self.workspace, self.name, trials).stored
        check_writable(self.workspace.reports, chosen=False)
        if out is not None:
            check_writable(Path(out))
        if amend is None:
            Asked.of(benchmark, plan, None, options).change.check_unchanged(study)
        else:
            self.amend(amend, benchmark, plan=plan, **options)

        with importing():
            from nullsift.flows.cluster import on_cluster
            from nullsift.flows.running import run
            from nullsift.flows.validate import validate_study

        with on_cluster(validate_study, dask) as flow:
            folder = None if out is None else str(Path(out).resolve())
            findings, report = run(self.workspace, flow, self.name, str(self.workspace.root), trials, folder)
        return Result.of(findings, report)

    def calibrate(self, simulations: int = 500) -> Calibration:
        """Simulate each tier's false alarms and power from this study's own returns. Nothing is recorded."""
        return calibrate(load_universe(self.workspace, self.name), simulations)

    def amend(self, reason: str, benchmark: Any = None, *, plan: File | None = None, **options: Any) -> None:
        """Change the plan. Every later report lists the change, and the verdict under the original plan."""
        asked = Asked.of(benchmark, plan, studies.checked_reason(reason, "An amendment"), options)
        if (study := studies.find(self.workspace, self.name)) is None:
            raise self.workspace.lacks(self.name)
        asked.check(study)
        changed = plans.amend(self.workspace, self.name, adding.amendment(self.workspace, study, asked, required=True))
        log.info("The plan of study %r %s.", self.name, "is amended" if changed else "already says so")

    def retract(self, sweep: int, reason: str) -> None:
        """Take a wrongly imported sweep out of the tests, by its number. Its trials stay in m."""
        studies.retract(self.workspace, self.name, sweep, reason)
        log.info("Sweep %d of study %r is retracted. Its trials still count.", sweep, self.name)

    def holdout(self, *strategies: str) -> Holdout:
        """Open the sealed periods for these strategies, once. Asking again gives the recorded answer."""
        return holdouts.open_holdout(self.workspace, self.name, strategies)

    def reproduce(self, run: int, *, out: File | None = None) -> Result:
        """Repeat a recorded run on the study as it stood then. Raises unless every figure is the same."""
        with studies.visit(self.workspace, self.name) as (database, _):
            recorded = runs.find(database, self.name, run)
        then, made_with = recorded.result, recorded.result["provenance"]["versions"]
        if not recorded.is_current:
            raise NullsiftError(
                f"Run {run} of study {self.name!r} can't be reproduced: the method has changed since nullsift "
                f"{made_with['nullsift']} made it. Its report and record stand. Validate the study for today's verdict."
            )
        looks = Looks(**then["looks"])
        universe = load_universe(self.workspace, self.name, then["trials"], revision=recorded.revision, looks=looks)
        findings = history.with_ledger(run_in_process(universe), universe, history.original_verdict(universe), recorded)
        if differences := runs.differences(recorded, findings):
            raise NullsiftError(
                f"Run {run} of study {self.name!r} came out differently, in: {', '.join(differences)}. "
                f"It was made with {json.dumps(made_with)}. Install those versions."
            )
        log.info("Run %d is reproduced exactly.", run)
        report = Result.of(findings).save(Path(out).resolve() if out else self.workspace.new_report_folder(self.name))
        return Result.of(findings, report)

    def promote(self, *strategies: str, start: str | date | None = None, claim: float | None = None) -> list[Promotion]:
        """Mark strategies as live, from the day after the stored history or from `start` if that is later.

        `claim` is the annual information ratio to hold them to, by default each one's shrunken estimate.
        """
        return promoting.promote(self.workspace, self.name, strategies, start, claim)

    def retire(self, *strategies: str, reason: str | None = None) -> None:
        """Stop watching live strategies. They still count among those promoted."""
        promoting.retire(self.workspace, self.name, strategies, reason)

    def feed(
        self, returns: Any, benchmark: Any = None, *, factors: Any = None, cash: Any = None, **options: Any
    ) -> feeding.Fed:
        """Append live returns. The benchmark, factors and cash are looked for where the plan says, unless given."""
        given: dict[Role, Any] = {"benchmark": benchmark, "factors": factors, "cash": cash}
        return feeding.feed(self.workspace, self.name, returns, given, reading_only(options))

    def set_source(
        self, *files: File, benchmark: Any = None, factors: Any = None, cash: Any = None, **options: Any
    ) -> feeding.Fed:
        """Feed from these files now and before every nightly run. For a DuckDB file, give `table` or `query`."""
        given: dict[Role, Any] = {"benchmark": benchmark, "factors": factors, "cash": cash}
        return sources.set_source(self.workspace, self.name, files, given, reading_only(options))

    def clear_source(self) -> None:
        sources.clear_source(self.workspace, self.name)

    def status(self) -> dict[str, Any]:
        """The study's counts, plan and latest verdict, with `sweep_list` and `run_list`."""
        return overview(self.workspace, self.name)[0]
