"""What following `size` earns: `python -m benchmarks.sizes [FOLDER]`, where FOLDER has the published predictors."""

import sys
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import nullsift
from benchmarks.decisions import predictors
from nullsift import stats

DAILY = 1 / np.sqrt(252)
LAST_YEAR = 2004


def ratio(returns, yearly):
    return returns.mean() / returns.std(ddof=1) * np.sqrt(yearly)


def simulated(count=500):
    print(
        "| claimed | true, then after five years | mean size in years 1, 5, 7 and 10 | changes of size in ten years |"
    )
    print("| --- | --- | --- | --- |")
    for claim, first, then in ((1.5, 1.5, 1.5), (0.7, 0.7, 0.7), (3, 1.5, 1.5), (1.5, 0, 0), (1.5, 1.5, -1.5)):
        noise = np.random.default_rng(0).standard_normal((count, 3780))
        means = np.repeat([first, then], 1260) * DAILY
        sizes = np.array([stats.sizing(each[1260:] + means, each[:1260], claim).size for each in noise])
        cells = ", ".join(f"{sizes[:, 252 * year - 1].mean():.2f}" for year in (1, 5, 7, 10))
        print(f"| {claim} | {first}, {then} | {cells} | {np.count_nonzero(np.diff(sizes, prepend=1)) / count:.1f} |")


def replayed(folder):
    """The predictors that were confirmed by `LAST_YEAR` are promoted, and each month is held at the last one's size."""
    returns = predictors(folder)
    past, later = (returns.filter(side(pl.col("date").dt.year(), LAST_YEAR)) for side in (pl.Expr.le, pl.Expr.gt))
    with TemporaryDirectory() as workspace:
        study = nullsift.Study("predictors", workspace)
        study.add(past, "zero")
        names = study.validate().strategies.filter(status="confirmed")["strategy"].to_list()
        study.promote(*names)
        study.feed(later)
        night = nullsift.nightly(workspace, as_of=date(2024, 12, 31))
        print(f"\n{night.headline}")
        print(f"{len(names)} predictors: held unchanged {night.book.information_ratio:.2f},", end=" ")
        print(f"at their sizes {night.book.sized_information_ratio:.2f}.")
        best = max(night.live, key=lambda each: each.information_ratio or 0)
        print(
            f"The best, {best.strategy}, earned {best.information_ratio:.2f} on a claim of {best.claim:.2f}:", end=" "
        )
        print(f"{best.status}, {best.action}. {best.advice}")


if __name__ == "__main__":
    simulated()
    if len(sys.argv) > 1:
        replayed(Path(sys.argv[1]))
