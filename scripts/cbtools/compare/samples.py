"""Turns launches into samples: one observation for each launch, series and size.

A sample holds the launches of one side that ran one series under one set-up. Launches that differ in their MPI library,
network path or method go into separate samples, so that unlike results are never pooled.
"""

import math
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..results import Launch, Metric, Row, Series
from ..results.metrics import common_metric
from . import facts, start_methods, statistics
from .model import Estimate

# OSU and IMB print two decimals.
_LOG_RESOLUTION = 0.01


@dataclass
class Sample:
    """One side's observations of one series."""

    metric: Metric
    values: dict[int, list[float]] = field(default_factory=dict)  # by size
    sources: dict[int, list[Launch]] = field(default_factory=dict)  # the launch of each of those values
    launches: list[Launch] = field(default_factory=list)
    rows: list[list[Row]] = field(default_factory=list)  # of each of those launches
    components: set[str] = field(default_factory=set)
    algorithms: set[str] = field(default_factory=set)
    starts: set[str] = field(default_factory=set)
    warnings: list[tuple[int, str]] = field(default_factory=list)  # the rows' own warnings, each with its size
    rounded: bool = False  # whether some values come from a log, and so have only two decimals
    set_up: dict[str, str] = field(default_factory=dict)  # what its launches share
    differing_keys: tuple[str, ...] = ()  # the keys of set_up in which the side's other samples of this series differ
    excluded_starts: list[start_methods.Excluded] = field(default_factory=list)

    @property
    def all_rows(self) -> list[Row]:
        return [row for rows in self.rows for row in rows]

    @property
    def sizes(self) -> set[int]:
        """The sizes that were measured, including those whose result is 0 and so has no value."""
        return {row.bytes for rows in self.rows for row in rows}

    def logs(self, size: int) -> list[float]:
        return [math.log(value) for value in self.values[size]]

    def summary(self, size: int, keep_all: bool = False) -> statistics.Summary:
        return statistics.summarise(self.logs(size), _LOG_RESOLUTION if self.rounded else 0, keep_all)

    def named(self, series: Series) -> Series:
        """Returns the series with what distinguishes this sample, such as "component han", added to its variant."""
        parts = [series.variant, *(f"{key} {self.set_up[key]}" for key in self.differing_keys)]
        return series._replace(variant=", ".join(filter(None, parts)))

    def add(self, launch: Launch, rows: list[Row]) -> None:
        by_size: dict[int, list[float]] = {}
        for row in rows:
            # A zero, such as the bandwidth of empty messages, has no ratio to another value.
            if value := row.value(self.metric.field):
                by_size.setdefault(row.bytes, []).append(value)
            if isinstance(warnings := row.fields.get("warnings"), list):
                self.warnings += [(row.bytes, str(text)) for text in warnings]
        for size, values in by_size.items():
            self.values.setdefault(size, []).append(sum(values) / len(values))
            self.sources.setdefault(size, []).append(launch)
        self.launches.append(launch)
        self.rows.append(rows)
        self.rounded |= launch.from_log
        for found, key in (self.components, "component"), (self.algorithms, "algorithm"), (self.starts, "start"):
            found.update(row.fields[key] for row in rows if key in row.fields)

    def by(self, metric: Metric, sizes: Container[int] | None = None) -> "Sample":
        """Returns the same launches as a sample of another metric, or of only some sizes."""
        if metric == self.metric and sizes is None:
            return self
        sample = Sample(metric, set_up=self.set_up, differing_keys=self.differing_keys,
                        excluded_starts=self.excluded_starts)
        for launch, rows in zip(self.launches, self.rows):
            if chosen := [row for row in rows if sizes is None or row.bytes in sizes]:
                sample.add(launch, chosen)
        return sample


def on_common_metric(samples: Sequence[Sample], wanted: Metric | None) -> list[Sample]:
    """Returns the samples of one benchmark by the best metric that all of their rows have."""
    metric = common_metric([row for sample in samples for row in sample.all_rows], wanted)
    return [sample.by(metric) for sample in samples]


def rows_by_series(launch: Launch) -> dict[Series, list[Row]]:
    """Returns the rows that count, which are none if the launch failed validation."""
    rows: dict[Series, list[Row]] = {}
    for row in [] if launch.invalid else launch.rows:
        rows.setdefault(row.series, []).append(row)
    return rows


class _Member(NamedTuple):
    launch: Launch
    rows: list[Row]
    set_up: dict[str, str]


def by_set_up(launches: Iterable[Launch], wanted: Metric | None = None) -> dict[Series, list[Sample]]:
    """Returns a sample for each set-up under which a series ran. `wanted` is the user's choice of metric, if any."""
    found: dict[Series, list[_Member]] = {}
    for launch in launches:
        for series, rows in rows_by_series(launch).items():
            found.setdefault(series, []).append(_Member(launch, rows, facts.set_up(launch, rows)))
    return {series: _split(found[series], wanted) for series in sorted(found, key=Series.order)}


def _differing_keys(members: list[_Member]) -> tuple[str, ...]:
    """A key that some launch does not record, as a log may not, cannot tell launches apart."""
    first = members[0].set_up
    return tuple(key for key in first if all(key in member.set_up for member in members)
                 and any(member.set_up[key] != first[key] for member in members))


def _groups(members: list[_Member], keys: Sequence[str]) -> list[list[_Member]]:
    groups: dict[tuple[str, ...], list[_Member]] = {}
    for member in members:
        groups.setdefault(tuple(member.set_up[key] for key in keys), []).append(member)
    return [groups[values] for values in sorted(groups)]


def _split(members: list[_Member], wanted: Metric | None) -> list[Sample]:
    kept: list[_Member] = []
    excluded_beside: dict[int, list[start_methods.Excluded]] = {}  # by the id of a launch of the same set-up
    for group in _groups(members, [key for key in _differing_keys(members) if key != "start"]):
        excluded = start_methods.exceptions([(member.launch, member.rows) for member in group])
        dropped = {id(each.row) for each in excluded}
        for member in group:
            excluded_beside[id(member.launch)] = excluded
            if rows := [row for row in member.rows if id(row) not in dropped]:
                kept.append(member._replace(rows=rows))
    differing_keys, samples = _differing_keys(kept), []
    for group in _groups(kept, differing_keys):
        sample = Sample(common_metric([row for member in group for row in member.rows], wanted), set_up=group[0].set_up,
                        differing_keys=differing_keys, excluded_starts=excluded_beside[id(group[0].launch)])
        for member in group:
            sample.add(member.launch, member.rows)
        samples.append(sample)
    return samples


def collect(launches: Iterable[Launch], wanted: Metric | None = None) -> dict[Series, Sample]:
    """Returns the samples that have values, each under a series that names its set-up where that is needed."""
    return {sample.named(series): sample for series, parts in by_set_up(launches, wanted).items() for sample in parts
            if sample.values}


def collect_sides(sides: Sequence[Iterable[Launch]], wanted: Metric | None = None) -> list[dict[Series, Sample]]:
    """Like `collect` for each side, but all samples of a benchmark have one metric, so that they can share an axis."""
    collected = [collect(launches, wanted) for launches in sides]
    places: dict[tuple[str, str, str], list[tuple[dict[Series, Sample], Series]]] = {}
    for side in collected:
        for series in side:
            places.setdefault((series.benchmark, series.suite, series.arrival), []).append((side, series))
    for group in places.values():
        for (side, series), sample in zip(group, on_common_metric([side[series] for side, series in group], wanted)):
            side[series] = sample
    return collected


def estimate(summary: statistics.Summary) -> Estimate:
    value = math.exp(summary.mean)
    if summary.kept < statistics.MIN_LAUNCHES:
        return Estimate(value, None, None, summary.launches)
    factor = statistics.bounded_exp(statistics.t_quantile(summary.kept - 1, 0.975) * math.sqrt(summary.variance))
    return Estimate(value, value / factor, value * factor, summary.launches)


def estimates(samples: dict[Series, Sample]) -> dict[Series, tuple[Metric, dict[int, Estimate]]]:
    """Returns each series' metric, and its mean and confidence interval at each size."""
    return {series: (sample.metric, {size: estimate(sample.summary(size)) for size in sorted(sample.values)})
            for series, sample in samples.items()}
