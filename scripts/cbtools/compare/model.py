"""The outcome of a comparison."""

from dataclasses import dataclass, field
from enum import Enum

from ..results import Metric, Series


class Verdict(Enum):
    BETTER = "better"
    WORSE = "worse"
    UNCLEAR = "unclear"  # tested, and within the noise
    TOO_FEW = "too few launches"


@dataclass(frozen=True, slots=True)
class Estimate:
    """One side's figure at one size, in the metric's unit."""

    value: float
    low: float | None  # the 95% interval over launches, for this size alone
    high: float | None
    launches: int


@dataclass(frozen=True, slots=True)
class Change:
    """One size. Percentages are of the metric: 100 * (other / base - 1)."""

    bytes: int
    base: Estimate
    other: Estimate
    percent: float
    low: float | None  # the interval, widened for all sizes of the table; None with too few launches
    high: float | None
    p_value: float | None  # corrected likewise
    verdict: Verdict
    words: str  # "han takes 30% less time"
    error: float | None = None  # the standard error of log(other / base)
    freedom: float | None = None  # and its degrees of freedom


@dataclass
class Table:
    """One series, on the baseline and one other side."""

    series: Series
    metric: Metric
    base: str  # the sides' names
    other: str
    changes: list[Change]  # by size
    notes: list[str] = field(default_factory=list)  # warnings about this table; the comparison's do not repeat them


@dataclass
class Difference:
    """Something that the sides do not share."""

    what: str  # "MPI library"
    values: list[str]  # by side


@dataclass
class Comparison:
    sides: list[str]  # the baseline first
    launches: list[int]  # that count, by side
    differences: list[Difference]  # the subject of the comparison
    warnings: list[str]
    tables: list[Table]
    failed: list[int] = field(default_factory=list)  # launches that ended badly, by side

    def table_notes(self) -> list[str]:
        """For output that has no place for them under each table."""
        return [f"{table.series.title()}: {note}" for table in self.tables for note in table.notes]
