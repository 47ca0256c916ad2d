"""Collects each benchmark's results over the nights, with the steps and problems found in them."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from statistics import median

from ..compare.samples import Sample, rows_by_series
from ..results import Launch, Metric, Series, Side
from ..results.metrics import common_metric
from ..results.pooling import pooling_warnings
from .configurations import DatedLaunches, configurations
from .losses import failures
from .nights import Night, date_in, nights_of, top_folder
from .setup import SetUpChange, mixed_keys, set_up_changes
from .steps import Findings, find_steps

# OSU and IMB print two decimals.
_LOG_RESOLUTION = 0.01


@dataclass
class History:
    """One series in one configuration. A night is identified by its index in the trend's list of nights."""

    series: Series
    configuration: str  # "" unless several ran side by side
    metric: Metric
    samples: dict[int, Sample]  # by night, in order
    findings: Findings
    altered: dict[int, list[SetUpChange]]  # by night: what changed since the previous night with results
    problems: dict[int, list[str]] = field(default_factory=dict)  # by night: failed or missing launches, and the like

    def title(self) -> str:
        return self.series.title() + (f" ({self.configuration})" if self.configuration else "")

    def sizes(self) -> list[int]:
        return sorted({size for sample in self.samples.values() for size in sample.values})

    def result(self, night: int, size: int) -> float | None:
        values = self.samples[night].values.get(size) if night in self.samples else None
        return median(values) if values else None


@dataclass
class Trend:
    nights: list[Night]
    histories: list[History]
    warnings: list[str]


def follow(sides: Sequence[Side], wanted: Metric | None = None) -> Trend:
    """`wanted` is the user's choice of metric, if any."""
    launches = [launch for side in sides for launch in side.launches]
    nights, undated = nights_of(launches)
    by_series: dict[Series, DatedLaunches] = defaultdict(list)
    for number, night in enumerate(nights):
        for launch in night.launches:
            for series, rows in rows_by_series(launch).items():
                by_series[series].append((number, replace(launch, rows=rows)))
    side_of = {launch.run_id: "" if date_in(side.name) else side.name for side in sides for launch in side.launches}
    top = top_folder(launches)
    histories = [history for series in sorted(by_series, key=Series.order)
                 for name, own in configurations(by_series[series], side_of, top)
                 if (history := _history(series, name, own, wanted))]
    empty = [[launch for launch in night.launches if launch.invalid or not launch.rows] for night in nights]
    for history in histories:
        history.problems = dict(_problems(history, empty))
    warnings = [f"left out {len(undated)} launch(es) with no date, in their record or their path "
                f"(first: {undated[0].place})"] if undated else []
    for history in histories:
        # The same file names come every night, so one warning is enough.
        warnings += [text for sample in history.samples.values() for text in pooling_warnings(sample.launches)][:1]
    return Trend(nights, histories, list(dict.fromkeys(warnings)))


def _history(series: Series, name: str, launches: DatedLaunches, wanted: Metric | None) -> History | None:
    metric = common_metric([row for _, launch in launches for row in launch.rows], wanted)
    samples: dict[int, Sample] = {}
    for night, launch in launches:
        samples.setdefault(night, Sample(metric)).add(launch, launch.rows)
    samples = {night: sample for night, sample in samples.items() if sample.values}
    if not samples:
        return None
    results: dict[int, dict[int, list[float]]] = defaultdict(dict)
    for night, sample in samples.items():
        for size, values in sample.values.items():
            results[size][night] = values
    rounded = any(launch.from_log for _, launch in launches)
    nights = list(samples)
    altered = {night: found for last, night in zip(nights, nights[1:])
               if (found := set_up_changes(samples[last].launches, samples[night].launches))}
    return History(series, name, metric, samples, find_steps(results, _LOG_RESOLUTION if rounded else 0), altered)


def _problems(history: History, empty: list[list[Launch]]) -> Iterator[tuple[int, list[str]]]:
    """Yields what went wrong on each night. `empty` holds each night's launches that have no valid results."""
    # Such a launch names no series, so it is attributed by its program, rank count (if known) and labels.
    owners = {(_program(launch), launch.run.get("ranks"), _case(launch, history))
              for sample in history.samples.values() for launch in sample.launches}
    owners |= {(program, None, case) for program, _, case in owners}
    sizes: set[int] = set()
    for night in range(min(history.samples), len(empty)):
        sample = history.samples.get(night)
        lost = [launch for launch in empty[night]
                if (_program(launch), launch.run.get("ranks"), _case(launch, history)) in owners]
        texts = failures([*(sample.launches if sample else []), *lost], with_first=False)
        if not sample:
            texts.insert(0, "missing")
        else:
            if lacking := sizes - sample.values.keys():
                texts.append(f"lacks {len(lacking)} size(s) of earlier nights")
            sizes.update(sample.values)
            if keys := mixed_keys(sample.launches):
                texts.append(f"mixes launches that differ in {', '.join(keys)}")
        if texts:
            yield night, texts


def _program(launch: Launch) -> str:
    return os.path.basename(str(launch.run.get("program")))


def _case(launch: Launch, history: History) -> tuple[str, str]:
    """Returns the labels that tell this history's launches from those of the program's other histories."""
    return launch.labels.get("config", "") if history.configuration else "", launch.labels.get("mapping", "")
