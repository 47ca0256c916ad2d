"""Two samples of one series, compared size by size."""

import math
from collections import Counter
from typing import NamedTuple

from . import statistics
from .model import Change, Verdict
from .samples import Sample, estimate
from .statistics import MIN_LAUNCHES, Contrast, Summary, percent
from .wording import change_text


class Size(NamedTuple):
    """What the launches say at one size."""

    base: Summary
    other: Summary
    contrast: Contrast | None
    pairs: list[tuple[int, int]] = []  # indices into the samples' values; empty if they are not tested as pairs
    differences: Summary | None = None  # of those pairs


def analyse(base: Sample, other: Sample) -> dict[int, Size]:
    """At each size that both have."""
    return {size: _paired(base, other, size) or _unpaired(base, other, size)
            for size in sorted(base.values.keys() & other.values.keys())}


def _unpaired(base: Sample, other: Sample, size: int) -> Size:
    a, b = base.summary(size), other.summary(size)
    a, b = (base.summary(size, keep_all=True) if statistics.usual_jumps(a, b) else a,
            other.summary(size, keep_all=True) if statistics.usual_jumps(b, a) else b)
    return Size(a, b, statistics.unpaired(a, b))


def _passes(sample: Sample, size: int) -> dict[str, int]:
    passes = [launch.sweep_pass for launch in sample.sources.get(size, [])]
    counts = Counter(passes)
    return {name: index for index, name in enumerate(passes) if name and counts[name] == 1}


def _paired(base: Sample, other: Sample, size: int) -> Size | None:
    partners = _passes(other, size)
    pairs = [(index, partners[name]) for name, index in _passes(base, size).items() if name in partners]
    if len(pairs) < MIN_LAUNCHES or 2 * len(pairs) <= min(len(base.values[size]), len(other.values[size])):
        return None
    logs = [(math.log(base.values[size][a]), math.log(other.values[size][b])) for a, b in pairs]
    differences = statistics.summarise([b - a for a, b in logs])
    # Both figures come from the passes that count, so that their ratio is the change.
    a, b = (statistics.summarise(side, keep_all=True)._replace(launches=len(pairs), wild=differences.wild)
            for side in zip(*(pair for index, pair in enumerate(logs) if index not in differences.wild)))
    return Size(a, b, statistics.paired(differences), pairs, differences)


def changes(base: Sample, other: Sample, name: str, rivals: int = 1) -> list[Change]:
    """At each size that both have. With several rivals of one baseline, the correction covers them all."""
    return verdicts(analyse(base, other), base, other, name, rivals)


def verdicts(sizes: dict[int, Size], base: Sample, other: Sample, name: str, rivals: int = 1) -> list[Change]:
    looks = max((launch.looks for launch in base.launches + other.launches), default=1)
    p_values = {size: found.contrast.p_value(abs(found.contrast.difference))
                for size, found in sizes.items() if found.contrast}
    tests = statistics.tests_that_count(p_values.values(), rivals * looks)
    result = []
    for size, found in sizes.items():
        contrast, change = found.contrast, percent(found.other.mean - found.base.mean)
        words = change_text(name, base.metric, change)
        figures = size, estimate(found.base), estimate(found.other), change
        if contrast is None:
            result.append(Change(*figures, None, None, None, Verdict.TOO_FEW, f"{words} (no verdict)"))
            continue
        if p_values[size] * tests >= statistics.ALPHA:
            verdict, words = Verdict.UNCLEAR, "no clear difference"
        else:
            verdict = Verdict.BETTER if (change > 0) == base.metric.higher_is_better else Verdict.WORSE
        margin = contrast.margin(tests)
        result.append(Change(*figures, percent(contrast.difference - margin), percent(contrast.difference + margin),
                             min(1.0, p_values[size] * tests), verdict, words, contrast, bool(found.pairs)))
    return result
