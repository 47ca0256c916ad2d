"""Warnings about the metric of a table: that it is not the best one, or that another metric gives another answer."""

import math
from collections.abc import Sequence

from ..results import AFTER_LAST_ENTRY, BUS, MEAN_OVER_RANKS, Metric
from ..results.metrics import candidates, common_metric, is_collective
from .model import Change, Verdict
from .samples import Sample
from .sizes import changes
from .wording import change_text, size_text, sizes_text

# Two metrics always differ a little. A difference under 10% would not change anybody's choice of algorithm.
_MIN_DISAGREEMENT = math.log(1.1)


def fallback(samples: Sequence[Sample], wanted: Metric | None) -> list[str]:
    """Warns if a better metric than the samples' own was asked for, or is missing from only some of the launches.

    If no launch has a better metric, as with OSU's logs, it is enough that the title names the metric.
    """
    used = samples[0].metric
    launches = [(launch, rows) for sample in samples for launch, rows in zip(sample.launches, sample.rows)]
    for metric in candidates(samples[0].rows[0][0], wanted):
        if metric == used:
            break
        lacking = [launch for launch, rows in launches if any(row.value(metric.field) is None for row in rows)]
        if metric in (wanted, AFTER_LAST_ENTRY) or len(lacking) < len(launches):
            return [f"compared by {used.label}, since {len(lacking)} of {len(launches)} launches have no "
                    f"{metric.label} (first: {lacking[0].place})"]
    return []


def why_gate_cannot_pass(base: Sample, other: Sample, wanted: Metric | None) -> str:
    """Returns why the samples' metric could hide a slowdown that the launches were meant to show, or ""."""
    row = base.rows[0][0]
    if wanted == MEAN_OVER_RANKS or not is_collective(row.series):
        return ""
    if row.series.arrival and base.metric != AFTER_LAST_ENTRY:
        return "some launches have no time after the last entry, and their other times are mostly the planned delay"
    if base.metric.detail == MEAN_OVER_RANKS.detail and all(
            any(common_metric(rows, None) != base.metric for rows in sample.rows) for sample in (base, other)):
        return "some launches have only the mean over ranks, so the better times of the other launches cannot be used"
    return ""


def disagreement(base: Sample, other: Sample, name: str, wanted: Metric | None) -> list[str]:
    """Warns where a collective's mean over ranks and its completion time give different answers.

    Under an arrival pattern the mean is mostly the planned delay, so it is of interest only if the user asked for it.
    """
    rows = base.all_rows + other.all_rows
    by_mean = wanted == MEAN_OVER_RANKS
    if not is_collective(rows[0].series) or rows[0].series.arrival and not by_mean or base.metric == BUS:
        return []
    mean, whole = common_metric(rows, MEAN_OVER_RANKS), common_metric(rows, None)
    if mean == whole:
        return []
    of_mean = {change.bytes: change for change in changes(base.by(mean), other.by(mean), name)}
    pairs = {change.bytes: (of_mean[change.bytes], change)
             for change in changes(base.by(whole), other.by(whole), name) if change.bytes in of_mean}
    distances = {size: _distance(*pair) for size, pair in pairs.items() if _direction(pair[0]) != _direction(pair[1])}
    sizes = {size for size, distance in distances.items() if distance > _MIN_DISAGREEMENT}
    if not sizes:
        return []
    worst = max(sizes, key=distances.__getitem__)
    words = [change_text(name, metric, change.percent) for metric, change in zip((mean, whole), pairs[worst])]
    return [f"the mean over ranks disagrees with the {whole.detail or whole.name} at {sizes_text(sizes, pairs)}. At "
            f"{size_text(worst)}, {words[1]}, but by the mean {words[0]}. The mean favours ranks that leave early; "
            + ("leave out --mean to compare the whole operation" if by_mean else "--mean compares by it all the same")]


def _direction(change: Change) -> int:
    return 0 if change.verdict is Verdict.UNCLEAR else 1 if change.percent > 0 else -1


def _distance(a: Change, b: Change) -> float:
    """Returns the gap between two changes' confidence intervals, as a logarithm. It is negative if they overlap."""
    def ends(change: Change) -> tuple[float, float]:
        middle = math.log(change.other.value) - math.log(change.base.value)
        margin = change.contrast.margin(1) if change.contrast else 0
        return middle - margin, middle + margin

    (a_low, a_high), (b_low, b_high) = ends(a), ends(b)
    return max(a_low - b_high, b_low - a_high)
