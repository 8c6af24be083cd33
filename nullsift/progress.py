"""Progress on long work. Commands switch it on; a library call stays quiet."""

import logging
import sys
import time
from collections.abc import Callable

log = logging.getLogger("nullsift")
SECONDS_BETWEEN_LINES = 3


def show() -> None:
    """Send logs and progress to standard error."""
    log.handlers, log.propagate = [logging.StreamHandler(sys.stderr)], False
    log.setLevel(logging.INFO)


def meter(work: str, total: int) -> Callable[[int], None]:
    """A function to call with each amount done. Work that ends quickly says nothing."""
    started = spoke = time.monotonic()
    done = 0

    def advance(amount: int) -> None:
        nonlocal done, spoke
        done += amount
        now = time.monotonic()
        if now - spoke >= SECONDS_BETWEEN_LINES and done < total:
            spoke = now
            log.info(
                "%s: %.0f%%, about %.0f s left.",
                work,
                100 * done / total,
                (now - started) * (total / done - 1),
            )

    return advance
