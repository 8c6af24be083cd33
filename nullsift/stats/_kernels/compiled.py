"""How kernels are compiled."""

import logging
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any, TypeVar, cast

import numba
from numba.core import event

F = TypeVar("F", bound=Callable[..., Any])
_unkept: list[str] = []


def kernel(function: F, **options: Any) -> F:
    """Compile on first use, keep the machine code on disk if anywhere can be written, and release the interpreter."""
    compile_ = partial(numba.njit, function, nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)
    try:
        return cast(F, compile_(cache=True))
    except RuntimeError:
        _unkept.append(function.__name__)
        return cast(F, compile_())


def inner_kernel(function: F) -> F:
    """One that only other kernels call, which compiles sooner. A call from Python would crash."""
    return kernel(function, no_cpython_wrapper=True)


def summing_kernel(function: F) -> F:
    """A kernel whose sums may be reordered into vector instructions. NaN keeps its meaning."""
    return kernel(function, fastmath={"reassoc", "contract"})


class _FirstCompile(event.Listener):  # type: ignore[misc]
    """Calls back once. Loading from the cache raises no compile event."""

    def __init__(self, callback: Callable[[], None]) -> None:
        self._callbacks = [callback]

    def on_start(self, compiling: Any) -> None:
        if self._callbacks and compiling.data["dispatcher"].py_func.__module__.startswith("nullsift."):
            self._callbacks.pop()()

    def on_end(self, compiling: Any) -> None:
        pass


def on_compiling(callback: Callable[[], None]) -> AbstractContextManager[object]:
    """Call back when a kernel is first compiled inside this, if it can be kept on disk."""
    return nullcontext() if _unkept else event.install_listener("numba:compile", _FirstCompile(callback))


def _explain_pause() -> None:
    advice = ". Set NUMBA_CACHE_DIR to a folder that can be written, to keep them."
    logging.getLogger("nullsift").info(
        "Compiling the kernels%s", advice if _unkept else ", once for this installation."
    )


event.register("numba:compile", _FirstCompile(_explain_pause))
