"""The measurements that the model reads, in the same form for every kind of file."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import median
from typing import NamedTuple

from .trees import Case


class MeasuredTimes(NamedTuple):
    """The same times as `predict.Times`, each None if the file does not have it."""

    completion: float | None
    mean: float | None
    minimum: float | None


def median_times(repeats: Iterable[MeasuredTimes]) -> MeasuredTimes:
    columns = ([value for value in column if value is not None] for column in zip(*repeats))
    return MeasuredTimes(*(median(column) if column else None for column in columns))


@dataclass
class Measurements:
    # By distance and size, the one-way time of each launch.
    messages: dict[str, dict[int, list[float]]] = field(default_factory=lambda: defaultdict(lambda: defaultdict(list)))
    # By case and size, the times of each launch.
    collectives: dict[Case, dict[int, list[MeasuredTimes]]] = field(
        default_factory=lambda: defaultdict(lambda: defaultdict(list)))
    warnings: list[str] = field(default_factory=list)
