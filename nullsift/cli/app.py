"""Running a command, and how its errors become exit statuses."""

import codecs
import gc
import os
import sys
from io import TextIOWrapper

from cyclopts import CycloptsError

from nullsift import progress
from nullsift.cli import adjust, audit, ledger, live, operating, research, status  # noqa: F401  (they register commands)
from nullsift.cli.commands import app
from nullsift.errors import MORE_MEMORY, InputError, NullsiftError, disk_fault, is_interrupt
from nullsift.machine import check_address_space
from nullsift.progress import log
from nullsift.runtime import PREFECTS_HOME

# Imports make a great many objects and little garbage.
OBJECTS_BETWEEN_COLLECTIONS = 200_000
IN_ASCII = str.maketrans({"≤": "<=", "−": "-", "–": "-", "π": "pi", "×": "x", "±": "+/-", "“": '"', "”": '"'})


def main(arguments: list[str] | None = None) -> int:
    """Exit 0 whatever the verdict, 2 for bad input or usage, 3 if --require is not met, 1 for anything else.

    Ctrl-C gives 130 and a closed pipe 141, as shells report them for any program.
    """
    codecs.register_error("nullsift", _spelt_out)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(errors="nullsift")
    progress.show()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    # Prefect would print two lines for every task. Its warnings still show.
    os.environ.setdefault("PREFECT_LOGGING_LEVEL", "WARNING")
    # Importing Prefect creates its home folder. A user who has none has no profile there to read.
    if not os.access(PREFECTS_HOME, os.R_OK):
        os.environ.setdefault("PREFECT_HOME", os.devnull)
    try:
        check_address_space()
        code = int(app(arguments, exit_on_error=False) or 0)
        print(end="", flush=True)
    except CycloptsError:
        return 2
    except BaseException as error:
        if (ending := _ending(error)) is None:
            raise
        code, message = ending
        log.error("nullsift: %s", message)
        _drop_unwritable_output()
    return code


def _spelt_out(error: UnicodeError) -> tuple[str, int]:
    """What to write for characters that the output's encoding lacks."""
    assert isinstance(error, UnicodeEncodeError)
    return ascii(error.object[error.start : error.end].translate(IN_ASCII))[1:-1], error.end


def _ending(error: BaseException) -> tuple[int, str] | None:
    """The exit status and the message, or None for a fault of nullsift's own, which keeps its traceback."""
    if isinstance(error, NullsiftError):
        return 2 if isinstance(error, InputError) else 1, str(error)
    if is_interrupt(error):
        return 130, "Interrupted. Nothing is half recorded, and `nullsift status` shows what was finished."
    if isinstance(error, MemoryError) or error.args == ("can't start new thread",):
        return 1, f"Memory ran out. {MORE_MEMORY}"
    if isinstance(error, BrokenPipeError):
        return 141, "The output was closed before it was all written. What the command recorded is kept."
    if isinstance(error, OSError):
        fault = disk_fault(error)
        return 1, f"{error.filename or 'A write failed'}: {fault}" if fault else str(error)
    return None


def _drop_unwritable_output() -> None:
    """Python would try it again on its way out, and complain."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
