"""The findings of a run, as users hold them."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from nullsift.options import File
from nullsift.records import NOT_IN_JSON
from nullsift.report.summary import summary
from nullsift.validation.findings import Findings


@dataclass(frozen=True, eq=False, repr=False)
class Result(Findings):
    """A validation's outcome. It prints as the commands' summary, and equals any result with the same figures.

    Each key of result.json is an attribute, such as `verdict`, `reasons`, `champion` and `portfolio`. `strategies` is
    strategies.csv as a Polars frame, and `report` the path of the page, for a run of a study.
    """

    report: Path | None = field(default=None, compare=False, metadata=NOT_IN_JSON)

    @classmethod
    def of(cls, findings: Findings, report: Path | None = None) -> Self:
        return replace(cls(**vars(findings)), report=report)

    def save(self, folder: File) -> Path:
        """Write report.html, result.json, strategies.csv and, if there is a portfolio, portfolio.csv.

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
        >>> nullsift.check(nullsift.synthetic_returns(), "synthetic_market").save("out").as_posix()
        'out/report.html'
        """
        from nullsift.report.files import save

        return save(self, Path(folder))

    def __repr__(self) -> str:
        return summary(self)

    def _repr_html_(self) -> str:
        from nullsift.report.page import notebook_summary

        return notebook_summary(self)
