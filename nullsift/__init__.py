"""Which trading strategies really beat the benchmark once the whole search is paid for.

`check` gives a one-off answer. A `Study` keeps count of every trial, validates them on Prefect, and watches those that
go live. `stats` has the statistics on their own.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from nullsift.api.checking import check, read_returns
from nullsift.api.study import Study
from nullsift.api.synthetic import synthetic_returns
from nullsift.api.workspaces import export, nightly, restore, status
from nullsift.errors import InputError, NullsiftError

if TYPE_CHECKING:
    from nullsift import stats
    from nullsift.api.result import Result
    from nullsift.ledger.recorder import Recorder
    from nullsift.ledger.sweeps import Added
    from nullsift.live.feeding import Fed
    from nullsift.live.records import Night, Promotion
    from nullsift.validation.calibration import Calibration
    from nullsift.validation.ledger import Holdout

__all__ = [
    "Added", "Calibration", "Fed", "Holdout", "InputError", "Night", "NullsiftError", "Promotion", "Recorder", "Result",
    "Study", "check", "export", "nightly", "read_returns", "restore", "stats", "status", "synthetic_returns",
]  # fmt: skip

# Loaded on first use, so that `nullsift --help` does not wait for the numerical libraries.
_HOMES = {
    "Added": "ledger.sweeps",
    "Calibration": "validation.calibration",
    "Fed": "live.feeding",
    "Holdout": "validation.ledger",
    "Night": "live.records",
    "Promotion": "live.records",
    "Recorder": "ledger.recorder",
    "Result": "api.result",
}


def __getattr__(name: str) -> Any:
    if name == "stats":
        return import_module("nullsift.stats")
    if name in _HOMES:
        return getattr(import_module(f"nullsift.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'nullsift' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
