"""What following `size` earns: `python -m benchmarks.sizes [FOLDER]`, where FOLDER has the published predictors."""

import sys
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import nullsift
from benchmarks.decisions import YEAR, predictors
from nullsift import stats

DAILY = 1 / np.sqrt(252)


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


def replayed(folder, year):
    """The predictors that were confirmed by a year are held for 20 more, each month at the last one's size."""
    returns = predictors(folder)
    past, later = returns.filter(year >= YEAR), returns.filter(YEAR.is_between(year + 1, year + 20))
    with TemporaryDirectory() as workspace:
        study = nullsift.Study("predictors", workspace)
        study.add(past, "zero")
        names = study.validate().strategies.filter(status="confirmed")["strategy"].to_list()
        study.promote(*names)
        study.feed(later)
        night = nullsift.nightly(workspace, as_of=date(year + 20, 12, 31))
        print(f"\nFrom {year + 1}. {night.headline} {night.to_do}")
        print(f"{len(names)} predictors: held unchanged {night.book.information_ratio:.2f},", end=" ")
        print(f"at their sizes {night.book.sized_information_ratio:.2f}.")
        firsts = later.select(pl.sum_horizontal(pl.col(each.trial) * each.first_size for each in night.live))
        print(f"At their first sizes, never updated: {ratio(firsts.to_series().drop_nulls().to_numpy(), 12):.2f}.")
        best = max(night.live, key=lambda each: each.information_ratio or 0)
        print(
            f"The best, {best.strategy}, earned {best.information_ratio:.2f} on a claim of {best.claim:.2f}:", end=" "
        )
        print(f"{best.status}, {best.action}. {best.advice}")


if __name__ == "__main__":
    simulated()
    for last in (1984, 1994, 2004) if sys.argv[1:] else ():
        replayed(Path(sys.argv[1]), last)
