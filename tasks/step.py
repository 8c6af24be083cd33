"""The decorator that makes a step a task."""

from collections.abc import Callable
from dataclasses import is_dataclass
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from prefect import Task
from prefect.cache_policies import NO_CACHE
from prefect.utilities.annotations import opaque

from nullsift.errors import is_interrupt

P = ParamSpec("P")
R = TypeVar("R")


class Step(Task[P, R]):
    def __call__(self, *args: Any, **options: Any) -> Any:
        """Prefect would search every field of a record for futures, twice."""
        return super().__call__(*(opaque(each) if is_dataclass(each) else each for each in args), **options)


def step(name: str, **options: Any) -> Callable[[Callable[P, R]], Task[P, R]]:
    """The values that steps pass on are large, so they are never hashed or persisted."""

    def decorate(function: Callable[P, R]) -> Task[P, R]:
        @wraps(function)
        def call(*args: P.args, **kwargs: P.kwargs) -> R:
            try:
                return function(*args, **kwargs)
            except Exception as error:
                # Prefect would take a disguised Ctrl-C for a failure, and announce it.
                if is_interrupt(error):
                    raise KeyboardInterrupt from None
                raise

        return Step(call, name=name, cache_policy=NO_CACHE, persist_result=False, **options)

    return decorate
