"""Warnings about the launches behind a table: outliers, launches at two speeds, and the warnings of their rows."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..results import Launch, Metric
from .outliers import Groups
from .samples import Sample
from .sizes import Size
from .start_methods import Excluded
from .statistics import Summary, bounded_exp, percent
from .wording import change_text, size_text, sizes_text, value_text

# Only this many outliers get a warning each, and the rest are counted.
_MAX_NAMED = 5
_NUMBER = re.compile(r"\d+(?:\.\d+)?")


class Outlier(NamedTuple):
    side: str
    launch: Launch
    size: int
    distance: float  # the logarithm of its result over the median


def sample_outliers(sample: Sample, name: str, summaries: dict[int, Summary]) -> Iterator[Outlier]:
    for size, summary in summaries.items():
        for index, distance in summary.outliers.items():
            yield Outlier(name, sample.sources[size][index], size, distance)


def table_outliers(samples: tuple[Sample, Sample], names: tuple[str, str], sizes: dict[int, Size]) -> Iterator[Outlier]:
    for size, found in sizes.items():
        if found.differences is None:
            for sample, name, summary in zip(samples, names, (found.base, found.other)):
                yield from sample_outliers(sample, name, {size: summary})
            continue
        for index, distance in found.differences.outliers.items():
            # A disturbance can only slow a launch, so the slower launch of an outlying pair is the one to name.
            side = int((distance > 0) != samples[0].metric.higher_is_better)
            yield Outlier(names[side], samples[side].sources[size][found.pairs[index][side]], size,
                          distance if side else -distance)


def about_outliers(found: list[Outlier], sizes: list[int], metric: Metric) -> list[str]:
    by_launch: dict[int, list[Outlier]] = {}
    for outlier in found:
        by_launch.setdefault(id(outlier.launch), []).append(outlier)
    ordered = sorted(by_launch.values(), key=lambda each: -sum(abs(outlier.distance) for outlier in each))
    notes = []
    for each in ordered[:_MAX_NAMED]:
        worst = max(each, key=lambda outlier: abs(outlier.distance))
        affected = sizes_text({outlier.size for outlier in each}, sizes)
        notes.append(f"{worst.side}: an outlier launch is excluded at {affected}, "
                     f"with up to {bounded_exp(worst.distance):.3g} times the usual {metric.name}: "
                     f"{worst.launch.place}")
    rest = len(ordered) - _MAX_NAMED
    return notes + [f"{rest} more outlier launch(es) are excluded at some sizes"] * (rest > 0)


def _widest(groups: dict[int, Groups]) -> tuple[int, Groups]:
    return max(groups.items(), key=lambda item: item[1].high - item[1].low)


def two_speeds(name: str, metric: Metric, summaries: dict[int, Summary]) -> list[str]:
    groups = {size: summary.groups for size, summary in summaries.items() if summary.groups}
    if not groups:
        return []
    size, widest = _widest(groups)
    return [f"{name}: the launches run at two speeds at {sizes_text(groups, summaries)}; at {size_text(size)}, "
            f"{widest.low_count} give {value_text(bounded_exp(widest.low))} and {widest.high_count} give "
            f"{value_text(bounded_exp(widest.high))} {metric.unit}, so the mean describes neither. Check binding and "
            "placement"]


def about_groups(names: tuple[str, str], metric: Metric, sizes: dict[int, Size]) -> list[str]:
    notes = (two_speeds(names[0], metric, {size: found.base for size, found in sizes.items()})
             + two_speeds(names[1], metric, {size: found.other for size, found in sizes.items()}))
    groups = {size: found.differences.groups for size, found in sizes.items()
              if found.differences and found.differences.groups}
    if groups:
        size, widest = _widest(groups)
        notes.append(f"the passes disagree at {sizes_text(groups, sizes)}; at {size_text(size)}, "
                     f"{change_text(names[1], metric, percent(widest.high))} in {widest.high_count}, and "
                     f"{change_text(names[1], metric, percent(widest.low))} in {widest.low_count}")
    return notes


def about_pairs(samples: tuple[Sample, Sample], names: tuple[str, str], sizes: dict[int, Size]) -> list[str]:
    """Warns of launches that were left out of a paired test, because the other side's launch of that pass failed."""
    lone = [max((len(sample.values[size]) - len(found.pairs) for size, found in sizes.items() if found.pairs),
                default=0) for sample in samples]
    return [f"{name}: left out {count} launch(es) whose pass has none of {partner}"
            for name, partner, count in zip(names, reversed(names), lone) if count]


def excluded_starts(sample: Sample, name: str) -> list[str]:
    by_launch: dict[int, list[Excluded]] = {}
    for each in sample.excluded_starts:
        by_launch.setdefault(id(each.launch), []).append(each)
    return [f"{name}: a launch is excluded at {sizes_text({each.row.bytes for each in rows}, sample.sizes)}, since its "
            f"start was {rows[0].start} and not {rows[0].usual_start}: {rows[0].launch.place}"
            for rows in by_launch.values()]


def row_warnings(sample: Sample, name: str) -> list[str]:
    """Returns one line for each kind of warning that the rows have. It quotes the warning with the largest number."""
    kinds: dict[str, list[tuple[int, str]]] = {}
    for size, text in sample.warnings:
        kinds.setdefault(_NUMBER.sub("", text), []).append((size, text))
    notes = []
    for rows in kinds.values():
        worst = max((text for _, text in rows), key=lambda text: list(map(float, _NUMBER.findall(text))))
        sizes = {size for size, _ in rows}
        notes.append(f"{name}: {len(rows)} row(s) at {sizes_text(sizes, sizes | sample.values.keys())} warn"
                     f"{', at worst' * (len(rows) > 1)}: {worst}")
    return notes
