"""From launches to one observation for each launch, series and size."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from ..results import Launch, Metric, Row, Series
from . import statistics
from .model import Estimate

_LOG_RESOLUTION = 0.01


@dataclass
class Sample:
    """One side's observations of one series."""

    metric: Metric
    values: dict[int, list[float]] = field(default_factory=dict)  # by size
    launches: list[Launch] = field(default_factory=list)
    components: set[str] = field(default_factory=set)
    algorithms: set[str] = field(default_factory=set)
    starts: set[str] = field(default_factory=set)
    rounded: bool = False

    def summary(self, size: int) -> statistics.Summary:
        return statistics.summarise(self.values[size], _LOG_RESOLUTION if self.rounded else 0)

    def add(self, launch: Launch, rows: list[Row]) -> None:
        by_size: dict[int, list[float]] = {}
        for row in rows:
            # A zero, such as the bandwidth of empty messages, has no ratio.
            if value := row.value(self.metric.field):
                by_size.setdefault(row.bytes, []).append(value)
        for size, values in by_size.items():
            self.values.setdefault(size, []).append(sum(values) / len(values))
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


def collect(launches: Iterable[Launch], metric: Metric | None = None) -> dict[Series, Sample]:
    """Without a metric, each series has its table's."""
    samples: dict[Series, Sample] = {}
    for launch in launches:
        for series, rows in rows_by_series(launch).items():
            if series not in samples:
                samples[series] = Sample(metric or rows[0].metric)
            samples[series].add(launch, rows)
    return {series: samples[series] for series in sorted(samples, key=Series.order) if samples[series].values}


def estimates(launches: Iterable[Launch],
              metric: Metric | None = None) -> dict[Series, tuple[Metric, dict[int, Estimate]]]:
    """One side on its own, by size."""
    return {series: (sample.metric, {size: statistics.estimate(sample.summary(size)) for size in sorted(sample.values)})
            for series, sample in collect(launches, metric).items()}
