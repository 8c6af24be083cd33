"""Errors whose message is meant for the user, and is shown without a traceback."""

import errno
import os
import re
from contextlib import suppress
from datetime import datetime

# By the system's own words, which DuckDB and Arrow pass on without the number.
WAYS_OUT = {
    os.strerror(number): way
    for numbers, way in (
        ((errno.ENOSPC, errno.EDQUOT, errno.EFBIG), "Free some space, or use a larger disk, and try again."),
        ((errno.EACCES, errno.EROFS), "Get permission to use it, or work on a copy of your own."),
    )
    for number in numbers
}
MORE_MEMORY = "Nothing is half recorded. Raise the limit of the container or of `ulimit -v`, or free some."


class NullsiftError(Exception):
    """Something outside the input stopped the work. Commands exit 1."""


class InputError(NullsiftError, ValueError):
    """Bad input or usage. The message names the place, the cause and the way out. Commands exit 2."""


def require(holds: object, name: str, value: object, expected: str) -> None:
    """Refuse an argument or an option by name."""
    if not holds:
        raise InputError(f"{name} is {value!r}. It must be {expected}.")


def checked_moment(option: str, value: object) -> datetime:
    """A day or a time, given as itself or as ISO text."""
    with suppress(ValueError):
        if not (moment := datetime.fromisoformat(str(value))).tzinfo and moment.year < datetime.max.year:
            return moment
    raise InputError(f"{option} is {value!r}. It must be a date such as 2024-01-31, with no zone.")


def disk_fault(error: BaseException) -> str | None:
    """The cause and the way out, if the error is that of a full disk or a refused file."""
    for cause, way in WAYS_OUT.items():
        if cause in str(error):
            return f"{cause}. Nothing that was recorded is lost. {way}"
    return None


def holder(error: BaseException) -> str | None:
    """The program that has a DuckDB file open, if that is the trouble."""
    if not re.search(r"Could not set lock|Conflicting lock|used by another process", str(error)):
        return None
    found = re.search(r"held in (.+?) \(PID (\d+)\)", str(error))
    return f"{found[1]} (process {found[2]})" if found else "another program"


def is_interrupt(error: BaseException | None) -> bool:
    """DuckDB, numba and some imports turn Ctrl-C into an error of their own."""
    if error is None:
        return False
    of_duckdb = str(error).startswith(("Query interrupted", "INTERRUPT Error"))
    return of_duckdb or isinstance(error, KeyboardInterrupt) or is_interrupt(error.__context__)
