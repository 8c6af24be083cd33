"""A one-off audit of a search, and an audit's findings as users hold them."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, Unpack

from nullsift.keywords import with_keywords
from nullsift.options import AuditOptions, Data, File
from nullsift.records import to_json
from nullsift.validation.audits import AuditFindings


@dataclass(frozen=True, repr=False)
class Audit(AuditFindings):
    """What an audit found. It prints as the command's summary.

    Each key of its result.json is an attribute, such as `verdict`, `p`, `luck_information_ratio` and `look_ahead`: a
    list of findings, which is empty if the search is clean.
    """

    @classmethod
    def of(cls, findings: AuditFindings) -> Self:
        return cls(**vars(findings))

    def to_dict(self) -> dict[str, Any]:
        """The findings as plain values.

        Returns
        -------
        dict
            The contents of result.json.

        Examples
        --------
        >>> prices = np.random.default_rng(0).normal(1, 0.01, 500).cumprod()
        >>> nullsift.audit(lambda prices: np.diff(prices) / prices[:-1], prices).to_dict()["replays"]
        15
        """
        return dict(to_json(self))

    def save(self, folder: File) -> Path:
        """Write report.html and result.json.

        Parameters
        ----------
        folder
            Where to write them. Earlier ones are replaced.

        Returns
        -------
        Path
            That of the report.

        Examples
        --------
        >>> prices = np.random.default_rng(0).normal(1, 0.01, 500).cumprod()
        >>> nullsift.audit(lambda prices: np.diff(prices) / prices[:-1], prices).save("out").as_posix()
        'out/report.html'
        """
        from nullsift.report.files import save_audit

        return save_audit(self, Path(folder))

    def __repr__(self) -> str:
        from nullsift.report.audit import summary

        return summary(self)


@with_keywords
def audit(
    search: Callable[[Any], Any],
    prices: Data,
    benchmark: Data = "zero",
    *,
    replays: int = 199,
    seed: int = 0,
    **options: Unpack[AuditOptions],
) -> Audit:
    """Replay a search on markets with no edge, and look for look-ahead in it. Nothing is recorded.

    Parameters
    ----------
    search
        A function from prices to the returns of its trials, or of its winner: anything that `check` reads.
    prices
        A file of prices, as closes or as bars. In Python, also a pandas or Polars frame, or a NumPy array.
    benchmark
        What must be beaten: `zero` (the default), an asset's name, a column that the search returns, FILE,
        FILE:COLUMN, a blend, or in Python a series.
    replays
        The most markets with no edge to replay the search on (default 199). It stops once it can't pass.
    seed
        Seed of those markets (default 0).
    **options
        How to read the prices and the search's returns, and what beating the benchmark means.

    Returns
    -------
    Audit
        The verdict, the p-value, the ratio that the search finds by luck, and any look-ahead.

    References
    ----------
    Besag and Clifford (1991). Sequential Monte Carlo p-values. Biometrika 78(2).

    Examples
    --------
    A signal that is applied to its own bar:

    >>> def search(prices):
    ...     returns = np.diff(prices) / prices[:-1]
    ...     return np.where(returns > 0, returns, -0.0001)
    >>> found = nullsift.audit(search, np.random.default_rng(0).normal(1, 0.01, 500).cumprod())
    >>> found.verdict, found.look_ahead[0].kind
    ('not_supported', 'own_bar')
    """
    from dataclasses import replace

    from nullsift.auditing.case import Case, check_settings, of_references, real_run, with_assets
    from nullsift.auditing.pipeline import run_audit
    from nullsift.auditing.replays import Replays
    from nullsift.inputs.reading import read
    from nullsift.ledger.given import Given
    from nullsift.runtime.crew import Crew
    from nullsift.stats.threads import cores
    from nullsift.validation.universe import Universe

    given = Given.of(benchmark, options)
    check_settings(search, replays, seed, plan := given.plan(None), options)
    subject, real = real_run(search, prices, options)
    sweep = read(with_assets(subject, real, benchmark), options=of_references(given.reading), **given.sources)
    case = Case.of(subject, real, Universe.of(replace(sweep, closed=real.closed), plan))
    with closing(Crew(case.subject, case.best, cores())) as crew:
        return Audit.of(run_audit(case, crew.run, replays, seed, Replays()).findings)
