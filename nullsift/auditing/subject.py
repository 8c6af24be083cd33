"""The search under audit: calling it on a market, and reading what it returns."""

import hashlib
import inspect
import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from nullsift.auditing.frames import offered
from nullsift.auditing.markets import Market, Moves
from nullsift.auditing.outputs import Outputs, is_empty
from nullsift.auditing.prices import Prices
from nullsift.auditing.scoring import Scores, Yardstick
from nullsift.errors import InputError
from nullsift.inputs.files import as_path
from nullsift.messages import first_line, printable
from nullsift.options import ReadOptions
from nullsift.panel import Calendar, Mask, Panel, Sweep

Search = Callable[[Any], Any]
Maker = Callable[[Market], Moves]
# A call may take this many times as long as the real one, and this many seconds in any case.
PATIENCE, LEAST_SECONDS = 20, 10.0


class Best(NamedTuple):
    """A champion's t, the highest t of any trial once it is `unskewed`, and the champion's information ratio."""

    t: float
    unskewed: float
    ratio: float

    @classmethod
    def of(cls, scores: Scores) -> "Best":
        """A search that finds nothing worth trading has earned nothing."""
        if np.isnan(scores.t).all():
            return cls(0.0, 0.0, 0.0)
        best = np.nanargmax(scores.t)
        return cls(float(scores.t[best]), float(np.nanmax(scores.unskewed)), float(scores.ratios[best]))


class Failed(NamedTuple):
    cause: str


class Job:
    """One call: on the real market or on the `moves` made from it. It gives the champion if it is `scored`, and
    otherwise every trial's returns.
    """

    def __init__(self, moves: Maker | None = None, *, scored: bool = False, outside_from: int | None = None) -> None:
        self.moves, self.scored, self.outside_from = moves, scored, outside_from


Reply = Best | Panel | Failed
# Makes the calls, and gives their replies in order. It takes few more jobs than are asked of it.
Run = Callable[[Iterable[Job]], Iterator[Reply]]


@dataclass(frozen=True)
class Subject:
    """The `seconds` that the real call took, and the `timeout` of any other."""

    search: Search
    market: Market
    outputs: Outputs
    seconds: float
    timeout: float
    yardstick: Yardstick | None = None

    def attempt(self, job: Job) -> Reply:
        moves = job.moves(self.market) if job.moves else None
        frame = self.market.frame(moves, job.outside_from)
        try:
            output = self.search(frame)
        except (Exception, SystemExit) as error:
            return Failed(f"raised {described(error)}")
        try:
            trials = self.outputs.read(output)
            if not (job.scored and self.yardstick):
                return trials.returns
            return Best.of(self.yardstick.scores(trials, moves))
        except (InputError, KeyError) as error:
            return Failed("returned nothing" if is_empty(output) else f"returned what can't be read: {error}")


def first_call(
    search: Search,
    source: Any,
    layout: ReadOptions,
    named: Iterable[str],
    window: Callable[[Calendar], Mask],
    reading: ReadOptions,
    timeout: float | None,
) -> tuple[Subject, Sweep]:
    """The search on the real prices, at the dates that `window` keeps, and the trials that it returns."""
    place, errors = str(as_path(source) or "prices"), list[BaseException]()
    for frame in offered(source, search, layout):
        prices = Prices(frame, place, layout | {"date_format": None} if as_path(source) else layout, tuple(named))
        market = Market(prices.within(window(prices.calendar)))
        given, started = market.frame(None), time.perf_counter()
        try:
            output = search(given)
        except (Exception, SystemExit) as error:
            errors.append(error)
            continue
        seconds = time.perf_counter() - started
        if is_empty(output):
            raise InputError(f"{name_of(search)} returned nothing. Return its trials' returns, or its winner's.")
        outputs, timeout = (
            Outputs(output, market.prices.calendar, reading),
            timeout or max(PATIENCE * seconds, LEAST_SECONDS),
        )
        return Subject(search, market, outputs, seconds, timeout), outputs.real
    raise InputError(f"On the real prices, {name_of(search)} raised {described(errors[0])}") from errors[0]


def name_of(search: Search) -> str:
    search = _unwrapped(search)
    return printable(getattr(search, "__name__", type(search).__name__))


def fingerprint(search: Search) -> str:
    """Of its source, or of its compiled code where that is all there is."""
    search = _unwrapped(search)
    search = search if inspect.isroutine(search) else type(search)
    try:
        source = inspect.getsource(search).encode()
    except (OSError, TypeError):
        source = getattr(getattr(search, "__code__", None), "co_code", name_of(search).encode())
    return hashlib.sha256(source).hexdigest()


def described(error: BaseException) -> str:
    """The error, and where it passed through the search's own file."""
    frames = traceback.extract_tb(error.__traceback__)[1:]
    own = [frame for frame in frames if frame.filename == frames[0].filename][-1:]
    where = "".join(f" ({frame.filename.rpartition('/')[2]}, line {frame.lineno})" for frame in own)
    return printable(f"{type(error).__name__}: {first_line(error)[:200]}".removesuffix(": ") + where)


def _unwrapped(search: Search) -> Any:
    return _unwrapped(search.func) if isinstance(search, partial) else inspect.unwrap(search)
