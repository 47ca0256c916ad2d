"""Puts the rivals of one series on one metric, and warns as `cb_report compare` would about that metric."""

from collections.abc import Mapping
from typing import TypeVar

from ..compare import metric_notes
from ..compare.samples import Sample, on_common_metric
from ..results import COMPLETION, Metric, Series
from ..results.metrics import is_collective

Key = TypeVar("Key")


def with_common_metric(series: Series, samples: Mapping[Key, Sample], wanted: Metric | None,
                       warnings: list[str]) -> dict[Key, Sample]:
    if not samples:
        return {}
    common = on_common_metric(list(samples.values()), wanted)
    # No title names the metric here, so a collective without completion times always gets a warning.
    expected = wanted or (COMPLETION if is_collective(series) else None)
    warnings += [f"{series.title()}: {text}" for text in metric_notes.fallback(common, expected)]
    return dict(zip(samples, common))


def disagreement(series: Series, default: Sample, rival: Sample, name: str, wanted: Metric | None) -> list[str]:
    return [f"{series.title()}: {text}" for text in metric_notes.disagreement(default, rival, name, wanted)]
