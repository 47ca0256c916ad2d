"""The data types that hold the result of a comparison."""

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
    """One side's geometric mean over its launches at one size, in the metric's unit."""

    value: float
    low: float | None  # the 95% confidence interval, for this size alone; None with too few launches
    high: float | None
    launches: int


@dataclass(frozen=True, slots=True)
class Change:
    """The comparison at one size. Percentages are changes of the metric: 100 * (other / base - 1)."""

    bytes: int
    base: Estimate
    other: Estimate
    percent: float
    low: float | None  # the confidence interval, corrected for the number of sizes; None with too few launches
    high: float | None
    p_value: float | None  # corrected likewise
    verdict: Verdict
    words: str  # "han takes 30% less time"
    contrast: Contrast | None = None
    paired: bool = False


@dataclass
class Table:
    """The comparison of one series between the baseline and one other side."""

    series: Series
    metric: Metric
    base: str  # the sides' names
    other: str
    changes: list[Change]  # by size
    notes: list[str] = field(default_factory=list)  # warnings about this table; the comparison's do not repeat them
    measured: tuple[Series, ...] = ()  # each side's own series, which differ if the match was not exact
    launches: list[Launch] = field(default_factory=list)  # of both sides
    outlier_launches: int = 0  # how many of those launches were excluded as outliers at some size

    @property
    def looks(self) -> int:
        """The number of interim looks that the launches' sweep may have taken, or 1 if there was no sweep."""
        return max((launch.looks for launch in self.launches), default=1)


class Place(NamedTuple):
    """One side's result and rank at one size of a ranking."""

    estimate: Estimate
    rank: int | None  # one more than the sides that are confirmed better; None with too few launches


@dataclass
class Ranking:
    """The order of three sides or more, at each size of one series."""

    series: Series
    metric: Metric
    sides: list[str]
    places: dict[int, list[Place | None]]  # by size and side
    tables: list[Table]  # the pairwise tables that the ranking replaces in the report

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(note for table in self.tables for note in table.notes))


@dataclass
class Difference:
    """A fact of the set-up in which the sides differ."""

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
    launches: list[int]  # the number of launches that count, by side
    differences: list[Difference]  # what the sides differ in
    warnings: list[str]
    tables: list[Table]
    gaps: list[Gap] = field(default_factory=list)
    rankings: list[Ranking] = field(default_factory=list)

    @property
    def unranked(self) -> list[Table]:
        ranked = {id(table) for ranking in self.rankings for table in ranking.tables}
        return [table for table in self.tables if id(table) not in ranked]

    def table_notes(self) -> list[str]:
        """Returns the warnings of all tables, for output that has no place for them beside each table."""
        return [f"{table.series.title()}: {note}" for table in self.tables for note in table.notes]
