"""A helper process of a crew: it reads the search and then jobs from its input, and writes each reply."""

import os
import pickle
import signal
import sys
from contextlib import suppress

from nullsift.runtime.processes import end_with, importing


def main() -> None:
    end_with(int(sys.argv[1]))
    # Ctrl-C reaches the helpers too, and it is for the command to end them.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The search may print, or read.
    jobs, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    # The crew does without a helper that can't load the search.
    with suppress(Exception):
        with importing():
            subject = pickle.load(jobs)
        while True:
            pickle.dump(subject.attempt(pickle.load(jobs)), replies, pickle.HIGHEST_PROTOCOL)
            replies.flush()


if __name__ == "__main__":
    main()
