"""Ranks three sides or more in one table, by testing every pair of them."""

from itertools import combinations
from typing import NamedTuple

from ..results import Metric, Series
from .model import Place, Ranking, Table, Verdict
from .samples import Sample, estimate
from .sizes import changes
from .statistics import MIN_LAUNCHES
from .wording import size_text, sizes_text, value_text

# The number of tests grows with the square of the sides, and nobody can read more columns than this.
MAX_SIDES = 32

LEGEND = ("A rank, in brackets, is one more than the number of sides that are confirmed better. Sides that share a "
          "rank cannot be told apart. The correction covers all pairs of sides.")


class Compared(NamedTuple):
    table: Table
    base: Sample
    other: Sample


def rank(compared: list[Compared]) -> list[Ranking]:
    """Returns a ranking for each series that the baseline shares with two sides or more."""
    groups: dict[tuple[Series, Metric], list[Compared]] = {}
    for item in compared:
        groups.setdefault((item.table.series, item.table.metric), []).append(item)
    return [_ranking(group) for group in groups.values()
            if 2 <= len(group) < MAX_SIDES and len({item.table.other for item in group}) == len(group)]


def _ranking(group: list[Compared]) -> Ranking:
    first = group[0].table
    sizes = sorted({change.bytes for item in group for change in item.table.changes})
    return Ranking(first.series, first.metric, [first.base, *(item.table.other for item in group)],
                   places([group[0].base, *(item.other for item in group)], sizes), [item.table for item in group])


def places(samples: list[Sample], sizes: list[int]) -> dict[int, list[Place | None]]:
    """Tests every pair of samples, and returns the place of each sample at each size that it has."""
    pairs = list(combinations(range(len(samples)), 2))
    beaten = {size: [0] * len(samples) for size in sizes}
    tested: set[tuple[int, int]] = set()
    for a, b in pairs:
        for change in changes(samples[a], samples[b], "", len(pairs)):
            if change.bytes in beaten and change.verdict is not Verdict.TOO_FEW:
                tested |= {(change.bytes, a), (change.bytes, b)}
                beaten[change.bytes][a] += change.verdict is Verdict.BETTER
                beaten[change.bytes][b] += change.verdict is Verdict.WORSE
    return {size: [Place(estimate(sample.summary(size)), beaten[size][side] + 1 if (size, side) in tested else None)
                   if size in sample.values else None for side, sample in enumerate(samples)] for size in sizes}


def winner(ranking: Ranking, size: int) -> str | None:
    """Returns the side that is confirmed better than every other side at this size, if there is one."""
    ranks = [(place.rank, side) for place, side in zip(ranking.places[size], ranking.sides) if place]
    first = [side for rank, side in ranks if rank in (1, None)]
    return first[0] if len(first) == 1 else None


def best_text(ranking: Ranking, size: int) -> str:
    first = [side for place, side in zip(ranking.places[size], ranking.sides) if place and place.rank == 1]
    if any(place and place.rank is None for place in ranking.places[size]):
        return "too few launches"
    return "cannot tell" if len(first) == sum(map(bool, ranking.places[size])) else " or ".join(first)


def cell(place: Place | None) -> str:
    return f"{value_text(place.estimate.value)} [{place.rank or '?'}]" if place else "-"


def grid(ranking: Ranking) -> list[list[str]]:
    return [["Size", *(f"{side} ({ranking.metric.unit})" for side in ranking.sides), "Best"],
            *([size_text(size), *map(cell, row), best_text(ranking, size)] for size, row in ranking.places.items())]


def summary(ranking: Ranking) -> str:
    if not any(place and place.rank for row in ranking.places.values() for place in row):
        return f"This order may be noise. Run each side at least {MIN_LAUNCHES} times."
    wins: dict[str | None, set[int]] = {}
    for size in ranking.places:
        wins.setdefault(winner(ranking, size), set()).add(size)
    parts = [f"{side} at {sizes_text(wins[side], ranking.places)}" for side in ranking.sides if side in wins]
    if not parts:
        return "Cannot tell which side is best at any size."
    rest = f" Cannot tell which is best at {sizes_text(wins[None], ranking.places)}." if None in wins else ""
    return f"The best is {'; '.join(parts)}.{rest}"
