"""What was measured, in one form whatever file it came from."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import median
from typing import NamedTuple

from .trees import Case


class Figures(NamedTuple):
    """As `Times`. None where the file does not say."""

    completion: float | None
    mean: float | None
    least: float | None


def typical(repeats: Iterable[Figures]) -> Figures:
    columns = ([value for value in column if value is not None] for column in zip(*repeats))
    return Figures(*(median(column) if column else None for column in columns))


@dataclass
class Measurements:
    # By distance and size, the one-way time of each launch.
    messages: dict[str, dict[int, list[float]]] = field(default_factory=lambda: defaultdict(lambda: defaultdict(list)))
    # By case and size, each launch.
    collectives: dict[Case, dict[int, list[Figures]]] = field(
        default_factory=lambda: defaultdict(lambda: defaultdict(list)))
    warnings: list[str] = field(default_factory=list)
