"""From launches to one observation for each launch, series and size."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

from ..results import Launch, Metric, Row, Series
from . import facts, statistics
from .model import Estimate

_LOG_RESOLUTION = 0.01


@dataclass
class Sample:
    """One side's observations of one series."""

    metric: Metric
    values: dict[int, list[float]] = field(default_factory=dict)  # by size
    sources: dict[int, list[Launch]] = field(default_factory=dict)  # of those values
    launches: list[Launch] = field(default_factory=list)
    components: set[str] = field(default_factory=set)
    algorithms: set[str] = field(default_factory=set)
    starts: set[str] = field(default_factory=set)
    warnings: list[tuple[int, str]] = field(default_factory=list)  # the rows' own, each with its size
    rounded: bool = False
    set_up: dict[str, str] = field(default_factory=dict)  # which its launches share
    apart: tuple[str, ...] = ()  # the keys of set_up in which the side's other samples of this series differ

    def logs(self, size: int) -> list[float]:
        return [math.log(value) for value in self.values[size]]

    def summary(self, size: int, keep_all: bool = False) -> statistics.Summary:
        return statistics.summarise(self.logs(size), _LOG_RESOLUTION if self.rounded else 0, keep_all)

    def named(self, series: Series) -> Series:
        """With what sets it apart in the variant."""
        parts = [series.variant, *(f"{key} {self.set_up[key]}" for key in self.apart)]
        return series._replace(variant=", ".join(filter(None, parts)))

    def add(self, launch: Launch, rows: list[Row]) -> None:
        by_size: dict[int, list[float]] = {}
        for row in rows:
            # A zero, such as the bandwidth of empty messages, has no ratio.
            if value := row.value(self.metric.field):
                by_size.setdefault(row.bytes, []).append(value)
            if isinstance(warnings := row.fields.get("warnings"), list):
                self.warnings += [(row.bytes, str(text)) for text in warnings]
        for size, values in by_size.items():
            self.values.setdefault(size, []).append(sum(values) / len(values))
            self.sources.setdefault(size, []).append(launch)
        self.launches.append(launch)
        self.rounded |= launch.from_log
        for found, key in (self.components, "component"), (self.algorithms, "algorithm"), (self.starts, "start"):
            found.update(row.fields[key] for row in rows if key in row.fields)


def rows_by_series(launch: Launch) -> dict[Series, list[Row]]:
    """None of a launch that failed validation."""
    rows: dict[Series, list[Row]] = {}
    for row in [] if launch.invalid else launch.rows:
        rows.setdefault(row.series, []).append(row)
    return rows


def by_set_up(launches: Iterable[Launch], metric: Metric | None = None) -> dict[Series, list[Sample]]:
    """A sample for each set-up under which a series ran. Without a metric, each series has its table's."""
    found: dict[Series, list[tuple[Launch, list[Row], dict[str, str]]]] = {}
    for launch in launches:
        for series, rows in rows_by_series(launch).items():
            found.setdefault(series, []).append((launch, rows, facts.set_up(launch, rows)))
    samples = {series: _split(found[series], metric) for series in sorted(found, key=Series.order)}
    return {series: parts for series, parts in samples.items() if parts}


def _split(members: list[tuple[Launch, list[Row], dict[str, str]]], metric: Metric | None) -> list[Sample]:
    set_ups = [set_up for *_, set_up in members]
    # What some launch does not record, as a log may not, tells nothing apart.
    apart = tuple(key for key in set_ups[0] if all(key in set_up for set_up in set_ups)
                  and any(set_up[key] != set_ups[0][key] for set_up in set_ups))
    samples: dict[tuple[str, ...], Sample] = {}
    for launch, rows, set_up in members:
        key = tuple(set_up[name] for name in apart)
        if key not in samples:
            samples[key] = Sample(metric or rows[0].metric, set_up=set_up, apart=apart)
        samples[key].add(launch, rows)
    return [samples[key] for key in sorted(samples) if samples[key].values]


def collect(launches: Iterable[Launch], metric: Metric | None = None) -> dict[Series, Sample]:
    return {sample.named(series): sample for series, parts in by_set_up(launches, metric).items() for sample in parts}


def estimate(summary: statistics.Summary) -> Estimate:
    value = math.exp(summary.mean)
    if summary.kept < statistics.MIN_LAUNCHES:
        return Estimate(value, None, None, summary.launches)
    factor = statistics.bounded_exp(statistics.t_quantile(summary.kept - 1, 0.975) * math.sqrt(summary.variance))
    return Estimate(value, value / factor, value * factor, summary.launches)


def estimates(launches: Iterable[Launch],
              metric: Metric | None = None) -> dict[Series, tuple[Metric, dict[int, Estimate]]]:
    """One side on its own, by size."""
    return {series: (sample.metric, {size: estimate(sample.summary(size)) for size in sorted(sample.values)})
            for series, sample in collect(launches, metric).items()}
