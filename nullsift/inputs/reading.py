"""The one path from whatever the user has to checked sweeps."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from nullsift.errors import InputError
from nullsift.inputs import limits
from nullsift.inputs.benchmark import Term, cash_term, parse_terms, possible_columns, whole_files
from nullsift.inputs.calendars import common_clock, common_period, select
from nullsift.inputs.files import as_path, expand, file_names
from nullsift.inputs.layout import Arranged, arrange, matching
from nullsift.inputs.options import listed_in, metric_of
from nullsift.inputs.runs import Runs
from nullsift.inputs.sources import load_parts
from nullsift.inputs.sweeps import ReadSpec, assemble, places, strategy_names
from nullsift.inputs.table import Stated
from nullsift.messages import listed, offer, quoted
from nullsift.options import ReadOptions
from nullsift.panel import Calendar, Panel, Sweep


def read(source: object, benchmark: object, options: ReadOptions, **more: Any) -> Sweep:
    """Strategies and their benchmark as simple decimal returns on one calendar. `more` is the rest of a `ReadSpec`.

    `source` is a file, a folder, a pattern, a list of those, a frame, a series, an array or a `Panel`.
    """
    (sweep,) = _Reader(source, ReadSpec(benchmark, options, **more)).sweeps(None)
    return sweep


def read_batches(source: object, benchmark: object, options: ReadOptions, **more: Any) -> Iterator[Sweep]:
    """What `read` gives, in batches of strategies that fit in memory. No name is in two batches.

    Batches have one frequency, but each has its own dates. `InputError` may come after some were yielded.
    """
    return _Reader(source, ReadSpec(benchmark, options, **more)).sweeps(limits.BATCH_CELLS)


class _Reader:
    """Reads sources one after another, and remembers only what must hold across batches."""

    def __init__(self, source: object, spec: ReadSpec) -> None:
        self.spec, self.options = spec, spec.options
        self.sources, self.skipped = expand(
            source,
            whole_files(
                spec.benchmark,
                spec.factors,
                spec.cash,
                spec.book,
                self.options.get("turnover"),
                spec.parameters and spec.parameters.place,
            ),
        )
        self.wanted = possible_columns(spec.benchmark) | possible_columns(spec.cash) | possible_columns(spec.book)
        self.terms: list[Term] | None = None
        self.holders: list[Arranged] = []
        self.names: dict[str, None] = {}
        self.done: set[str] = set()
        self.first: tuple[Calendar, str] | None = None

    def sweeps(self, most_cells: int | None) -> Iterator[Sweep]:
        batch: list[Arranged] = []
        names: set[str] = set()
        cells = 0
        for part in self._parts(most_cells):
            own = set(part.panel.names) - self.wanted
            # Files that continue the same strategies stay together.
            if most_cells and cells + part.panel.values.size > most_cells and names and names.isdisjoint(own):
                yield from self._sweep(batch, most_cells)
                batch, names, cells = [], set(), 0
            batch.append(part)
            names |= own
            cells += part.panel.values.size
            self.names.update(dict.fromkeys([*part.panel.names, *part.left_out, *part.passed_over]))
            limits.check_memory(part.place, 8 * cells)
        self._check_names(places(batch))
        yield from self._sweep(batch, None)
        if not self.done:
            raise InputError(f"{places(batch)}: no strategy is left beside the benchmark and --ignore. Add one.")
        if self.spec.parameters:
            self.spec.parameters.check_used()

    def _parts(self, most_cells: int | None) -> Iterator[Arranged]:
        remarks = [f"the files {listed(self.skipped)}"] if self.skipped else []
        runs = Runs()
        for source, name in zip(self.sources, file_names(self.sources), strict=True):
            if isinstance(source, Panel):
                yield Arranged("returns", "wide", source, stated=Stated(metric_of(self.options) or "returns"))
                continue
            for table in load_parts(source, self.options, "returns", most_cells, self.wanted):
                part = arrange(table, self.options, self.wanted, self.spec.period, name)
                del table
                # Nothing that is shown of a loss or a score depends on the length of a year.
                needs_year = self.options.get("periods_per_year") is None and not metric_of(self.options)
                if part.panel.calendar.period == "undated" and needs_year and name:
                    raise InputError(
                        f'{part.place}: no column holds dates. Add one headed "date", name it with --date-column, '
                        "or give --periods-per-year, such as 252 for trading days or 12 for months."
                    )
                yield replace(runs.apart(part) if part.stated.run else part, remarks=[*part.remarks, *remarks])

    def _sweep(self, batch: Sequence[Arranged], most_cells: int | None) -> Iterator[Sweep]:
        self.holders += filter(None, map(self._benchmark_in, batch))
        if self.terms is None:
            self.terms = self._terms(batch, most_cells)
        names = strategy_names(batch, self.terms, self.spec)
        if not names:
            return
        if again := names & self.done:
            raise InputError(
                f"{places(batch)}: {quoted(min(again))} is also in a much earlier file, and there is too much between "
                "them to hold in memory. List files that share strategies next to each other."
            )
        self.done |= names
        limits.check_size(places(batch), 0, len(self.done))
        sweep = assemble(batch, self.holders, self.terms, self.spec)
        self.first = self.first or (sweep.returns.calendar, places(batch))
        common_period([self.first[0], sweep.returns.calendar], both := [self.first[1], places(batch)])
        common_clock([self.first[0].zoned, sweep.returns.calendar.zoned], both)
        yield sweep

    def _benchmark_in(self, part: Arranged) -> Arranged | None:
        """The little of a table that could be the benchmark, which later batches may need."""
        if self.wanted.isdisjoint(part.panel.names):
            return None
        signed = self.wanted.intersection(part.signed)
        return Arranged(part.place, part.layout, select(part.panel, self.wanted), signed=signed, stated=part.stated)

    def _terms(self, batch: Sequence[Arranged], most_cells: int | None) -> list[Term]:
        files = [path for each in self.sources if (path := as_path(each))]
        names = [name for part in batch for name in (*part.panel.names, *part.passed_over)]
        try:
            return self._parse(names, files)
        except InputError:
            if most_cells is None:
                raise
        # The benchmark may be a column of a later file.
        self.holders = list(filter(None, map(self._benchmark_in, self._parts(most_cells))))
        return self._parse(names + [name for part in self.holders for name in part.panel.names], files)

    def _parse(self, names: Sequence[str], files: Sequence[Path]) -> list[Term]:
        cash = [] if self.spec.cash is None else [cash_term(self.spec.cash, names, files)]
        book = [] if self.spec.book is None else parse_terms(self.spec.book, names, files, "--book")
        benchmark = [] if self.spec.assets else parse_terms(self.spec.benchmark, names, files)
        return benchmark + cash + [replace(term, role="book") for term in book]

    def _check_names(self, place: str) -> None:
        """A mistyped --ignore would leave its column among the strategies, and a mistyped --columns would lose some."""
        for name in listed_in(self.options, "ignore"):
            if name not in self.names:
                raise InputError(
                    f"{place}: there is no column {quoted(name)} to --ignore. {offer(name, list(self.names))}"
                )
        for pattern in listed_in(self.options, "columns"):
            if pattern not in self.names and not matching(self.names, [pattern]):
                raise InputError(
                    f"{place}: --columns {quoted(pattern)} matches nothing. {offer(pattern, list(self.names))}"
                )
