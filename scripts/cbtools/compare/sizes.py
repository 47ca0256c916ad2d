"""Compares two samples of one series, size by size.

A sweep runs its configurations back to back in each pass, so its launches are tested as pairs and slow drift cancels.
Other launches are tested as two independent groups.
"""

import math
from collections import Counter
from typing import NamedTuple

from . import statistics
from .model import Change, Verdict
from .samples import Sample, estimate
from .statistics import MIN_LAUNCHES, Contrast, Summary, percent
from .wording import change_text


class Size(NamedTuple):
    """The statistics of both samples at one size."""

    base: Summary
    other: Summary
    contrast: Contrast | None
    pairs: list[tuple[int, int]] = []  # indices into the samples' values; empty if they are not tested as pairs
    differences: Summary | None = None  # of those pairs


def analyse(base: Sample, other: Sample) -> dict[int, Size]:
    """Returns the statistics at each size that both samples have."""
    return {size: _paired(base, other, size) or _unpaired(base, other, size)
            for size in sorted(base.values.keys() & other.values.keys())}


def _unpaired(base: Sample, other: Sample, size: int) -> Size:
    a, b = base.summary(size), other.summary(size)
    a, b = (base.summary(size, keep_all=True) if statistics.outliers_are_normal(a, b) else a,
            other.summary(size, keep_all=True) if statistics.outliers_are_normal(b, a) else b)
    return Size(a, b, statistics.unpaired(a, b))


def _passes(sample: Sample, size: int) -> dict[str, int]:
    """Returns the index of the sample's value from each pass of a sweep."""
    passes = [launch.sweep_pass for launch in sample.sources.get(size, [])]
    counts = Counter(passes)
    return {name: index for index, name in enumerate(passes) if name and counts[name] == 1}


def _paired(base: Sample, other: Sample, size: int) -> Size | None:
    """Returns None unless more than half of the launches have a partner from the same pass."""
    partners = _passes(other, size)
    pairs = [(index, partners[name]) for name, index in _passes(base, size).items() if name in partners]
    if len(pairs) < MIN_LAUNCHES or 2 * len(pairs) <= min(len(base.values[size]), len(other.values[size])):
        return None
    logs = [(math.log(base.values[size][a]), math.log(other.values[size][b])) for a, b in pairs]
    differences = statistics.summarise([b - a for a, b in logs])
    # Both means are taken over the same passes, so that their ratio is the change that was tested.
    a, b = (statistics.summarise(side, keep_all=True)._replace(launches=len(pairs), outliers=differences.outliers)
            for side in zip(*(pair for index, pair in enumerate(logs) if index not in differences.outliers)))
    return Size(a, b, statistics.paired(differences), pairs, differences)


def changes(base: Sample, other: Sample, name: str, rivals: int = 1) -> list[Change]:
    """Returns the change at each size that both samples have.

    If the baseline is compared with several `rivals`, the correction for multiple tests covers all of them.
    """
    return verdicts(analyse(base, other), base, other, name, rivals)


def verdicts(sizes: dict[int, Size], base: Sample, other: Sample, name: str, rivals: int = 1) -> list[Change]:
    looks = max((launch.looks for launch in base.launches + other.launches), default=1)
    p_values = {size: found.contrast.p_value(abs(found.contrast.difference))
                for size, found in sizes.items() if found.contrast}
    tests = statistics.hochberg_factor(p_values.values(), rivals * looks)
    result = []
    for size, found in sizes.items():
        contrast, change = found.contrast, percent(found.other.mean - found.base.mean)
        words = change_text(name, base.metric, change)
        fields = size, estimate(found.base), estimate(found.other), change
        if contrast is None:
            result.append(Change(*fields, None, None, None, Verdict.TOO_FEW, f"{words} (no verdict)"))
            continue
        if p_values[size] * tests >= statistics.ALPHA:
            verdict, words = Verdict.UNCLEAR, "no clear difference"
        else:
            verdict = Verdict.BETTER if (change > 0) == base.metric.higher_is_better else Verdict.WORSE
        margin = contrast.margin(tests)
        result.append(Change(*fields, percent(contrast.difference - margin), percent(contrast.difference + margin),
                             min(1.0, p_values[size] * tests), verdict, words, contrast, bool(found.pairs)))
    return result
