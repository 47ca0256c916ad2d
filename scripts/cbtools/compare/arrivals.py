"""Which side is best under each arrival pattern, and which loses least across all of them.

The sides are usually the algorithms of a sweep. Each pattern is ranked on its own, by the time after the last entry.
Without a pattern all ranks enter together, so that the completion time is the same thing.
"""

import re
from dataclasses import dataclass

from ..results import AFTER_LAST_ENTRY, COMPLETION, Metric, Series, Side
from . import formats, ranking
from .model import Place, Ranking
from .samples import Sample, collect_sides
from .wording import size_text

NO_PATTERN = "none"
LEGEND = ("Worst case is a side's time over the best side's, under the pattern that is worst for it. The safest "
          "side has the smallest worst case; that is an estimate, not a test. "
          f"{ranking.LEGEND} Each pattern is ranked on its own.")


@dataclass
class ArrivalTable:
    """One collective under several arrival patterns."""

    series: Series  # without a pattern
    sides: list[str]
    rankings: dict[str, Ranking]  # by pattern; each has all the sides, in that order

    @property
    def sizes(self) -> list[int]:
        return sorted({size for found in self.rankings.values() for size in found.places})

    @property
    def time_name(self) -> str:
        """Names the metric, or each pattern's metric if some file lacks the usual one."""
        labels = {pattern: found.metric.label for pattern, found in self.rankings.items()}
        usual = {pattern: AFTER_LAST_ENTRY.label if pattern != NO_PATTERN else COMPLETION.label for pattern in labels}
        if labels == usual:
            return AFTER_LAST_ENTRY.label
        if len(set(labels.values())) == 1:
            return next(iter(labels.values()))
        return "; ".join(f"{label} for {pattern}" for pattern, label in labels.items())

    def places(self, size: int) -> dict[str, list[Place | None]]:
        """Returns each side's place, by pattern."""
        return {pattern: found.places[size] for pattern, found in self.rankings.items() if size in found.places}

    def ratios(self, size: int) -> dict[str, list[float | None]]:
        """Returns each side's time over the best side's time, by pattern."""
        ratios = {}
        for pattern, places in self.places(size).items():
            best = min(place.estimate.value for place in places if place)
            ratios[pattern] = [place.estimate.value / best if place else None for place in places]
        return ratios

    def worst_cases(self, size: int) -> list[float | None]:
        """Returns each side's greatest ratio to the best, or None if the side lacks a pattern."""
        return [None if None in ratios else max(ratios) for ratios in zip(*self.ratios(size).values())]

    def safest(self, size: int) -> tuple[float, str] | None:
        """Returns the smallest worst case, and its side."""
        return min(((worst, side) for worst, side in zip(self.worst_cases(size), self.sides) if worst), default=None)

    @property
    def most_sensitive_size(self) -> int:
        """The size at which the pattern matters most, because even the safest side loses most there."""
        return max(self.sizes, key=lambda size: (self.safest(size) or (0, ""))[0])


def tables(sides: list[Side], wanted: Metric | None = None) -> list[ArrivalTable]:
    """Returns a table for each series that was measured under two patterns or more. No pattern counts as one."""
    if not any(row.series.arrival for side in sides for launch in side.launches for row in launch.rows):
        return []
    samples = dict(zip((side.name for side in sides), collect_sides([side.launches for side in sides], wanted)))
    families: dict[Series, set[Series]] = {}
    for series in (series for side in samples.values() for series in side):
        families.setdefault(series._replace(arrival=""), set()).add(series)
    return [_table(family, sorted(families[family], key=_pattern_order), samples)
            for family in sorted(families, key=Series.order) if len(families[family]) > 1]


def _pattern_order(series: Series) -> list[str]:
    """Puts last:50 before last:200."""
    return [word.zfill(20) if word.isdigit() else word for word in re.split(r"(\d+)", series.arrival)]


def _table(family: Series, patterns: list[Series], samples: dict[str, dict[Series, Sample]]) -> ArrivalTable:
    names = [name for name, side in samples.items() if any(series in side for series in patterns)]
    table = ArrivalTable(family, names, {})
    for series in patterns:
        present = {name: samples[name][series] for name in names if series in samples[name]}
        sizes = sorted({size for sample in present.values() for size in sample.values})
        places = {size: [dict(zip(present, row)).get(name) for name in names]
                  for size, row in ranking.places(list(present.values()), sizes).items()}
        metric = next(iter(present.values())).metric
        table.rankings[series.arrival or NO_PATTERN] = Ranking(series, metric, names, places, [])
    return table


def summary(table: ArrivalTable, size: int) -> str:
    patterns_by_best: dict[str, list[str]] = {}
    for pattern in table.places(size):
        patterns_by_best.setdefault(ranking.best_text(table.rankings[pattern], size), []).append(pattern)
    text = "Best: " + "; ".join(f"{best} under {', '.join(patterns)}" for best, patterns in patterns_by_best.items())
    if safest := table.safest(size):
        text += f". Safest across these patterns: {safest[1]}, with at most {safest[0]:.2f} times the best time"
    return text + "."


def size_section(table: ArrivalTable, size: int) -> formats.Section:
    """Returns the sides against the patterns, at one size."""
    places = table.places(size)
    grid = [["Side", *places, "Worst case"]]
    for index, (side, worst) in enumerate(zip(table.sides, table.worst_cases(size))):
        grid.append([side, *(ranking.cell(row[index]) for row in places.values()), f"{worst:.2f}x" if worst else "-"])
    return formats.Section(f"{table.series.title()}, {size_text(size)}: by arrival pattern ({table.time_name}, in us)",
                           [], grid, len(grid[0]), summary(table, size) if len(table.sides) > 1 else "")


def overview_section(table: ArrivalTable) -> formats.Section:
    """Returns the best side at each size and pattern."""
    grid = [["Size", *table.rankings, "Safest (worst case)"]]
    for size in table.sizes:
        safest = table.safest(size)
        grid.append([size_text(size), *(ranking.best_text(found, size) if size in found.places else "-"
                                        for found in table.rankings.values()),
                     f"{safest[1]} ({safest[0]:.2f}x)" if safest else "-"])
    return formats.Section(f"{table.series.title()}: the best side by size and arrival pattern", [], grid, 1, "")


def sections(table: ArrivalTable) -> list[formats.Section]:
    """The overview comes last, where it stays on a terminal's screen."""
    parts = [size_section(table, size) for size in table.sizes]
    return parts + [overview_section(table)] if len(parts) > 1 and len(table.sides) > 1 else parts
