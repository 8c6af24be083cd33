"""The command that corrects a file of p-values."""

import sys
from pathlib import Path
from typing import Literal

from nullsift.cli.commands import command, show
from nullsift.progress import log

Method = Literal["bonferroni", "holm", "hochberg", "hommel", "bh", "by", "storey"]


@command()
def adjust(
    file: Path,
    /,
    *,
    method: Method = "holm",
    trials: int | None = None,
    alpha: float = 0.05,
    column: str | None = None,
    json: bool = False,
) -> None:
    """Correct a column of p-values for the number of tests, and print the table with the result.

    Parameters
    ----------
    file
        One p-value a line, or a CSV table with a column of them.
    method
        The correction (default holm).
    trials
        How many hypotheses were tested, given or not.
    alpha
        The level at which to reject (default 0.05).
    column
        The column of p-values, if its heading does not say.
    """
    import polars as pl

    from nullsift.errors import require
    from nullsift.inputs.p_values import read_p_values
    from nullsift.report.spreadsheet import spreadsheet_csv
    from nullsift.stats import corrections, discoveries
    from nullsift.validation.universe import checked_trials

    require(0 < alpha < 1, "--alpha", alpha, "a level between 0 and 1, such as 0.05")
    table, name = read_p_values(file, column)
    p, m = table[name].to_numpy(), checked_trials(trials, len(table))
    adjusted = corrections.adjust(p, method, m)
    rejected, added = corrections.rejected(adjusted, alpha), {"p_adjusted": adjusted, "rejected": adjusted <= alpha}
    for heading, values in added.items():
        while heading in table.columns:
            heading += "_new"
        table = table.with_columns(pl.Series(heading, values, nan_to_null=True))
    pi0, simes = corrections.pi0(p, m), discoveries.simes(p, m)
    log.info(f"{method} rejects {rejected:,} of {m:,} at {alpha:g}. Storey's π0 is {pi0:.5g}; Simes' p is {simes:.3g}.")
    if json:
        figures = {"method": method, "trials": m, "alpha": alpha, "rejected": rejected, "pi0": pi0, "p_simes": simes}
        show(json, {**figures, "rows": table.to_dicts()})
    else:
        sys.stdout.write(spreadsheet_csv(table))
