"""Warnings about the launches behind a table: the wild, those that run at two speeds, and the rows' own."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..results import Launch, Metric
from .outliers import Groups
from .samples import Sample
from .sizes import Size
from .start_methods import Excluded
from .statistics import Summary, bounded_exp, percent
from .wording import change_text, figure_text, size_text, sizes_text

_MOST_NAMED = 5
_NUMBER = re.compile(r"\d+(?:\.\d+)?")


class Wild(NamedTuple):
    side: str
    launch: Launch
    size: int
    distance: float  # the logarithm of its figure over the usual


def wild_alone(sample: Sample, name: str, summaries: dict[int, Summary]) -> Iterator[Wild]:
    for size, summary in summaries.items():
        for index, distance in summary.wild.items():
            yield Wild(name, sample.sources[size][index], size, distance)


def wild_launches(samples: tuple[Sample, Sample], names: tuple[str, str], sizes: dict[int, Size]) -> Iterator[Wild]:
    for size, found in sizes.items():
        if found.differences is None:
            for sample, name, summary in zip(samples, names, (found.base, found.other)):
                yield from wild_alone(sample, name, {size: summary})
            continue
        for index, distance in found.differences.wild.items():
            # A disturbance slows a launch, so of a wild pair the slower one is named.
            side = int((distance > 0) != samples[0].metric.higher_is_better)
            yield Wild(names[side], samples[side].sources[size][found.pairs[index][side]], size,
                       distance if side else -distance)


def about_wild(found: list[Wild], sizes: list[int], metric: Metric) -> list[str]:
    by_launch: dict[int, list[Wild]] = {}
    for wild in found:
        by_launch.setdefault(id(wild.launch), []).append(wild)
    ordered = sorted(by_launch.values(), key=lambda each: -sum(abs(wild.distance) for wild in each))
    notes = []
    for each in ordered[:_MOST_NAMED]:
        worst = max(each, key=lambda wild: abs(wild.distance))
        notes.append(f"{worst.side}: a wild launch is set aside at {sizes_text({wild.size for wild in each}, sizes)}, "
                     f"with up to {bounded_exp(worst.distance):.3g} times the usual {metric.name}: "
                     f"{worst.launch.place}")
    rest = len(ordered) - _MOST_NAMED
    return notes + [f"{rest} more wild launch(es) are set aside at some sizes"] * (rest > 0)


def _widest(groups: dict[int, Groups]) -> tuple[int, Groups]:
    return max(groups.items(), key=lambda item: item[1].high - item[1].low)


def two_speeds(name: str, metric: Metric, summaries: dict[int, Summary]) -> list[str]:
    groups = {size: summary.groups for size, summary in summaries.items() if summary.groups}
    if not groups:
        return []
    size, widest = _widest(groups)
    return [f"{name}: the launches run at two speeds at {sizes_text(groups, summaries)}; at {size_text(size)}, "
            f"{widest.low_count} give {figure_text(bounded_exp(widest.low))} and {widest.high_count} give "
            f"{figure_text(bounded_exp(widest.high))} {metric.unit}"]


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
    lone = [max((len(sample.values[size]) - len(found.pairs) for size, found in sizes.items() if found.pairs),
                default=0) for sample in samples]
    return [f"{name}: left out {count} launch(es) whose pass has none of {partner}"
            for name, partner, count in zip(names, reversed(names), lone) if count]


def other_starts(sample: Sample, name: str) -> list[str]:
    by_launch: dict[int, list[Excluded]] = {}
    for each in sample.other_starts:
        by_launch.setdefault(id(each.launch), []).append(each)
    return [f"{name}: a launch is excluded at {sizes_text({each.row.bytes for each in rows}, sample.sizes)}, since its "
            f"start was {rows[0].start} and not {rows[0].usual_start}: {rows[0].launch.place}"
            for rows in by_launch.values()]


def rows_own(sample: Sample, name: str) -> list[str]:
    """One line for each kind of warning, in the words of the row that has the largest number in it."""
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
