"""The outcome of a comparison."""

from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from ..results import Launch, Metric, Series
from .statistics import Contrast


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
    low: float | None  # the interval, corrected for the sizes of the table; None with too few launches
    high: float | None
    p_value: float | None  # corrected likewise
    verdict: Verdict
    words: str  # "han takes 30% less time"
    contrast: Contrast | None = None
    paired: bool = False


@dataclass
class Table:
    """One series, on the baseline and one other side."""

    series: Series
    metric: Metric
    base: str  # the sides' names
    other: str
    changes: list[Change]  # by size
    notes: list[str] = field(default_factory=list)  # warnings about this table; the comparison's do not repeat them
    measured: tuple[Series, ...] = ()  # each side's own series, which a match may have bridged
    launches: list[Launch] = field(default_factory=list)  # of both sides
    wild: int = 0  # how many of them were set aside at some size

    @property
    def looks(self) -> int:
        return max((launch.looks for launch in self.launches), default=1)


class Place(NamedTuple):
    """One side at one size of a ranking."""

    figure: Estimate
    rank: int | None  # one more than the sides that are confirmed better; None with too few launches


@dataclass
class Ranking:
    """One series, on three sides or more."""

    series: Series
    metric: Metric
    sides: list[str]
    places: dict[int, list[Place | None]]  # by size and side
    tables: list[Table]  # that it stands in for

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(note for table in self.tables for note in table.notes))


@dataclass
class Difference:
    """Something that the sides do not share."""

    what: str  # "MPI library"
    values: list[str]  # by side


class Gap(NamedTuple):
    """Something that a side should have measured and did not. It keeps the gate from passing."""

    side: str
    subject: str  # a series' title, or "launches"
    text: str


@dataclass
class Comparison:
    sides: list[str]  # the baseline first
    launches: list[int]  # that count, by side
    differences: list[Difference]  # the subject of the comparison
    warnings: list[str]
    tables: list[Table]
    gaps: list[Gap] = field(default_factory=list)
    rankings: list[Ranking] = field(default_factory=list)

    @property
    def unranked(self) -> list[Table]:
        ranked = {id(table) for ranking in self.rankings for table in ranking.tables}
        return [table for table in self.tables if id(table) not in ranked]

    def table_notes(self) -> list[str]:
        """For output that has no place for them under each table."""
        return [f"{table.series.title()}: {note}" for table in self.tables for note in table.notes]
