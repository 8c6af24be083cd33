"""What a user named: the plan's settings, the series to compare with, and how to read them."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, product
from typing import Any, Self

from nullsift.errors import InputError
from nullsift.inputs.assets import Assets
from nullsift.inputs.attributes import Attributes
from nullsift.inputs.benchmark import (
    NO_BENCHMARK,
    benchmark_label,
    cash_label,
    cash_source,
    factors_label,
    unread_columns,
)
from nullsift.inputs.files import as_path
from nullsift.inputs.options import metric_of, reading_options
from nullsift.inputs.reading import read
from nullsift.ledger.plans import VALUES, PlanChange
from nullsift.mandate import Mandate
from nullsift.messages import listed
from nullsift.options import BenchmarkOptions, ReadOptions
from nullsift.panel import Panel, Sweep
from nullsift.parameters import Parameters, Settings
from nullsift.plan import ROLES, Plan, Role, read_plan, source_of
from nullsift.store.references import Reference
from nullsift.store.studies import StoredStudy

# Where the returns of each role are.
Sources = Mapping[str, Any]
# Gives a sweep's batches, from the source of each role and the options to read them with.
Reader = Callable[[Sources, ReadOptions], Iterator[Sweep]]
LABELS = {"benchmark": benchmark_label, "factors": factors_label, "cash": cash_label}
# The series that each of these options describes.
DESCRIBES: dict[str, tuple[Role, ...]] = {
    "benchmark_kind": ("benchmark",),
    "benchmark_units": ROLES,
    "benchmark_shift": ("benchmark", "factors"),
    "cash_kind": ("cash",),
    "cash_units": ("cash",),
}


@dataclass(frozen=True)
class Given:
    """`sources` has the benchmark, factors and cash as they were given, where they need reading.

    `mandate` has the settings of the decision that were named, and `book` is that one as it was given.
    """

    change: PlanChange
    sources: Sources
    reading: ReadOptions
    note: str | None
    reason: str | None
    mandate: Mapping[str, Any] = field(default_factory=dict)
    parameters: Attributes | None = None
    book: Any = None

    @classmethod
    def of(cls, benchmark: Any, options: Mapping[str, Any], amend: str | None = None) -> Self:
        """Options outrank the plan's file. None is a value only where it means "from the data"."""
        settings = read_plan(options["plan"]) if options.get("plan") else {}
        for name, value in {**options, "benchmark": benchmark}.items():
            if name in Plan.__annotations__ and (value is not None or name in ("search", "block_length")):
                settings[name] = value
        sources: dict[str, Any] = {role: settings[role] for role in ROLES if role in settings}
        settings |= {role: label(sources[role]) for role, label in LABELS.items() if role in sources}
        if cash_source(sources.get("cash")) is None:
            sources.pop("cash", None)
        if settings.get("benchmark_by") and "benchmark" in sources and not as_path(sources["benchmark"]):
            settings["benchmark"] = "a table given in Python"
        reading, book = reading_options(options), options.get("book")
        if metric := metric_of(reading):
            _check_metric(metric, settings, options)
            settings["measure"] = metric
        mandate = {name: options[name] for name in Mandate.__annotations__ if options.get(name) is not None}
        if book is not None:
            mandate["book"] = None if (label := benchmark_label(book)).lower() == "zero" else label
        Mandate(**mandate)
        parameters = (
            None if options.get("parameters") is None else Attributes(options["parameters"], reading.get("encoding"))
        )
        said = options.get("note"), options.get("reason")
        return cls(
            PlanChange(settings, amend),
            sources,
            reading,
            *said,
            mandate,
            parameters,
            book if mandate.get("book") else None,
        )

    def plan(self, study: StoredStudy | None) -> Plan:
        """The plan that would be in force. A bad one is refused before any long read."""
        if study is None and "benchmark" not in self.sources:
            raise InputError(NO_BENCHMARK)
        check_described(self.reading, plan := self.change.plan(study))
        if self.book is None and (idle := [name for name in self.reading if name.startswith("book")]):
            raise InputError(f"--{idle[0].replace('_', '-')} has no effect: there is no book to read. Leave it out.")
        if plan.metric:
            _check_metric(plan.metric, {}, self.mandate)
        return plan


def _check_metric(metric: str, settings: Mapping[str, Any], options: Mapping[str, Any]) -> None:
    idle = [name for name in ("horizon", "target_volatility", "book") if options.get(name) is not None]
    if idle := idle + (["measure"] if settings.get("measure", metric) != metric else []):
        raise InputError(f"--{idle[0].replace('_', '-')} has no effect: a {metric} is no return. Leave it out.")


def under(plan: Plan, reading: ReadOptions) -> ReadOptions:
    """The options to read a study's values with, which are all returns, all losses or all scores."""
    if reading.get("kind") and metric_of(reading) != plan.metric:
        raise InputError(f"--kind is {reading.get('kind')}, but the study holds {VALUES[plan.metric]}. Start another.")
    return reading_options({**reading, "kind": plan.metric}) if plan.metric else reading


def assets_of(plan: Plan, known: Parameters | None = None, *, only_known: bool = False) -> Assets | None:
    """How to find each strategy's own benchmark, given the parameters that are `known` already."""
    if not (by := plan.benchmark_by):
        return None
    return Assets(by, {name: settings[by] for name, settings in (known or {}).items() if by in settings}, only_known)


def check_beatable(plan: Plan, sweep: Sweep) -> None:
    if plan.metric == "loss" and plan.against_zero and not (sweep.returns.values < 0).any():
        raise InputError(
            "No loss is below zero, so none can beat --benchmark zero. Name the model to beat, such as a naive "
            f"forecast. There are: {listed(sweep.returns.names)}."
        )


def check_described(reading: ReadOptions, plan: Plan) -> None:
    """Refuse an option that describes a series which the plan does not have."""
    had = {role for role in ROLES if plan.label(role)} - ({"benchmark"} if plan.against_zero else set())
    for name, roles in DESCRIBES.items():
        if name in reading and had.isdisjoint(roles):
            raise InputError(f"--{name.replace('_', '-')} has no effect: there is no {roles[0]} to read. Leave it out.")


def remembered(reading: ReadOptions) -> dict[str, Any]:
    """The options that a stored series is read with again."""
    return {name: value for name, value in reading.items() if name in DESCRIBES or name.startswith("book")}


def beside(returns: Panel, sources: Sources, reading: ReadOptions, turnover: Panel | None = None) -> Sweep:
    """Returns that were already read, with the `sources` read just as they would be beside them."""
    own = {"turnover": turnover, "shift": 0 if "shift" in reading else None, "kind": metric_of(reading)}
    options = reading_options({name: reading.get(name) for name in BenchmarkOptions.__annotations__} | own)
    return read(returns, options=options, joins=returns.calendar.frequency, **{"benchmark": "zero", **sources})


def check_trial(returns: Panel, settings: Settings, given: Given, study: StoredStudy | None) -> None:
    """Refuse one recorded trial if the series that it is compared with can't be read beside it."""
    plan, parameters = given.plan(study), Attributes({returns.names[0]: settings})
    assets = assets_of(plan) if "benchmark" in given.sources else None
    beside(returns, {**given.sources, "parameters": parameters, "assets": assets}, under(plan, given.reading))


@dataclass(frozen=True)
class Found:
    """A sweep's batches, the `roles` that were read with them, the options used, and why any other role was not."""

    batches: Iterator[Sweep]
    roles: list[str]
    reading: ReadOptions
    refusal: InputError | None


def find_sources(
    reader: Reader,
    plan: Plan,
    sources: Sources,
    reading: ReadOptions,
    stored: Mapping[Role, Reference],
    book: str | None = None,
) -> Found:
    """Read a sweep with each series that the plan has, and with the `book` of this label.

    One that the user left out is looked for where the plan says, since it may have gained periods. Where it is no
    longer there it is left out, for the `stored` values to serve.
    """
    labels: dict[str, str] = {role: source_of(label) for role in ROLES if (label := plan.label(role))}
    labels |= {"book": book} if book else {}
    choices = {role: [label, None] if sources.get(role) is None else [sources[role]] for role, label in labels.items()}
    for role, known in stored.items():
        if benchmark_label(choices[role][0]) == labels[role]:
            reading = reading_options({**known.options(role), **reading})
    refusals = list[InputError]()
    for chosen in product(*choices.values()):
        given: Sources = {role: each for role, each in zip(choices, chosen, strict=True) if each is not None}
        try:
            batches = reader(given, reading)
            first = next(batches, None)
        except InputError as error:
            refusals.append(error)
            continue
        # A column of the benchmark or of cash that could not be read must not pass for a strategy.
        if first and unread_columns(plan, given).intersection(first.returns.names):
            raise refusals[0]
        return Found(chain([first] if first else [], batches), list(given), reading, next(iter(refusals), None))
    raise refusals[-1]
