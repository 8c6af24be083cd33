"""How kernels are compiled."""

import logging
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

import numba
from numba.core import event

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F, **options: Any) -> F:
    """Compile on first use, keep the machine code on disk if anywhere can be written, and release the interpreter."""
    compile_ = partial(numba.njit, function, nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)
    try:
        return cast(F, compile_(cache=True))
    except RuntimeError:
        _CompileNotice.text = (
            "Compiling the kernels. Set NUMBA_CACHE_DIR to a folder that can be written, to keep them."
        )
        return cast(F, compile_())


def inner_kernel(function: F) -> F:
    """One that only other kernels call, which compiles sooner. A call from Python would crash."""
    return kernel(function, no_cpython_wrapper=True)


def summing_kernel(function: F) -> F:
    """A kernel whose sums may be reordered into vector instructions. NaN keeps its meaning."""
    return kernel(function, fastmath={"reassoc", "contract"})


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Explains the pause of a first run. Loading from the cache raises no compile event."""

    given, text = False, "Compiling the kernels, once for this installation."

    def on_start(self, compiling: Any) -> None:
        if not self.given and compiling.data["dispatcher"].py_func.__module__.startswith("nullsift."):
            self.given = True
            logging.getLogger("nullsift").info(self.text)

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
