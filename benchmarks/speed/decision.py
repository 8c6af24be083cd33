"""What the decision adds to `nullsift.check` in Python: `python -m benchmarks.speed.decision`."""

import time

import numpy as np

from nullsift.api.checking import universe_of
from nullsift.decision.pipeline import decide
from nullsift.validation.pipeline import findings_of, run_tiers

# Periods, strategies, and how many of them have an edge.
SIZES = ((500, 20, 20), (1200, 200, 70), (2520, 1000, 10), (2520, 1000, 200), (2520, 10_000, 50), (100_000, 50, 5))
# The same, and the number of groups.
GROUPED = ((500, 200, 2, 10), (2520, 10_000, 2, 10), (2520, 10_000, 50, 1000))


def main() -> None:
    print("| periods × strategies | groups | survivors | verdict, s | decision, s | added |\n|" + " --- |" * 6)
    for periods, count, edges, groups in (*((*size, 0) for size in SIZES), *GROUPED):
        rng, times = np.random.default_rng(0), []
        market = rng.normal(0.0003, 0.01, periods)
        returns = rng.normal(0.06 / periods**0.5 * (np.arange(count) < edges), 0.01, (periods, count)) + market[:, None]
        families = {f"strategy_{j}": {"family": j % groups} for j in range(count if groups else 0)}
        options = {"parameters": families, "group_by": "family"} if groups else {}
        for _ in range(4):
            start = time.perf_counter()
            findings = findings_of(outcome := run_tiers(universe_of(returns, market, **options)))
            middle = time.perf_counter()
            decide(findings, outcome)
            times.append((middle - start, time.perf_counter() - middle))
        verdict, decision = np.min(times, axis=0)
        cells = f"{findings.counts.confirmed} | {verdict:.2f} | {decision:.2f} | {decision / verdict:.0%}"
        print(f"| {periods:,} × {count:,} | {groups or ''} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
