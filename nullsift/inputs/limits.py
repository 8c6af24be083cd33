"""How much can be read at once. Anything larger is refused before memory is asked for."""

from nullsift.errors import InputError
from nullsift.machine import free_memory

MAX_STRATEGIES = 5_000_000
MAX_PERIODS = 20_000_000
# A batch of this many returns takes 256 MiB.
BATCH_CELLS = 1 << 25

# The cells as read, the matrix, and one working copy.
_COPIES = 3
_SURELY_FITS = 1 << 24


def room() -> int:
    """The most bytes that an input may take up."""
    return free_memory() // _COPIES


def check_memory(place: str, size: int) -> None:
    """Refuse an input of `size` bytes that the machine can't hold."""
    if size > _SURELY_FITS and size > (most := room()):
        raise InputError(
            f"{place}: reading it takes at least {_COPIES * size / 2**30:,.1f} GiB of memory, and "
            f"{_COPIES * most / 2**30:,.1f} GiB are free. Save it as Parquet or as several files of fewer "
            "strategies, and use `nullsift add`, which reads those a batch at a time."
        )


def check_size(place: str, periods: int, strategies: int) -> None:
    """Refuse a table beyond the stated limits, or beyond the machine's memory."""
    for count, most, what in ((strategies, MAX_STRATEGIES, "strategies"), (periods, MAX_PERIODS, "periods")):
        if count > most:
            raise InputError(f"{place}: there are {count:,} {what}, where the limit is {most:,}. Give fewer.")
    check_memory(f"{place} ({periods:,} periods × {strategies:,} strategies)", 8 * periods * strategies)
