"""A search that `benchmarks.faults` kills: two processes record, and print each trial once that has returned."""

import multiprocessing
import os
import sys
from itertools import count

import numpy as np
import polars as pl

import nullsift

DATES = np.busday_offset("2020-01-01", np.arange(400))


def returns(trial):
    return np.random.default_rng(trial).normal(0, 0.01, len(DATES))


def work(log, first):
    for trial in count(first, 2):
        log.record(str(trial), pl.DataFrame({"date": DATES, "rule": returns(trial)}))
        os.write(1, b"%d\n" % trial)
        if trial % 300 == 298:
            log.flush()


if __name__ == "__main__":
    with nullsift.Study(sys.argv[2], sys.argv[1]).recorder("zero") as recorder:
        for worker in range(2):
            (process := multiprocessing.get_context("spawn").Process(target=work, args=(recorder, worker))).start()
        process.join()
