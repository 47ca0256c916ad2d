"""Pairs predictions with measurements, and works out the model's error."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import median
from typing import NamedTuple

from .costs import Costs, Unmeasured
from .machine import named
from .measurements import MeasuredTimes, median_times
from .predict import Plan, Times
from .trees import ALGORITHMS, Case

TIME_KINDS = {"completion": "completion", "mean": "mean over ranks"}


class Point(NamedTuple):
    case: Case
    size: int
    predicted: Times
    assumed: bool  # some cost was neither measured nor fitted
    measured: MeasuredTimes | None = None

    def error(self, kind: str) -> float | None:
        """Returns the error in per cent of the measurement. It is positive if the prediction is slower."""
        measured = getattr(self.measured, kind, None)
        return 100 * (getattr(self.predicted, kind) / measured - 1) if measured else None

    def order(self) -> tuple[str, int, str, int, int]:
        case = self.case
        return case.operation, ALGORITHMS.index(case.algorithm), case.mapping, len(case.locations), self.size


class Error(NamedTuple):
    """The errors of many points, in per cent."""

    median: float  # of the absolute errors
    p90: float
    bias: float  # the median of the signed errors


def error_of(points: Iterable[Point], kind: str) -> Error | None:
    signed = [error for point in points if (error := point.error(kind)) is not None]
    absolute = sorted(abs(error) for error in signed)
    return Error(median(absolute), absolute[(9 * len(absolute) - 1) // 10], median(signed)) if signed else None


def by_algorithm(points: Iterable[Point]) -> dict[tuple[str, str], list[Point]]:
    groups = defaultdict(list)
    for point in sorted(points, key=Point.order):
        groups[point.case.operation, point.case.algorithm].append(point)
    return groups


class Predictor:
    """Makes predictions, and collects a warning for every assumption that they rest on."""

    def __init__(self, costs: Costs):
        self._costs = costs
        self._notes: dict[str, None] = {}
        self._left_out: Counter[str] = Counter()

    def predict(self, case: Case, sizes: Iterable[int]) -> Iterator[Point]:
        plan = Plan(case)
        return (self._point(plan, size) for size in sizes)

    def compare(self, case: Case, measured: Mapping[int, Sequence[MeasuredTimes]]) -> Iterator[Point]:
        plan = Plan(case)
        for size, repeats in measured.items():
            try:
                yield self._point(plan, size)._replace(measured=median_times(repeats))
            except Unmeasured as reason:
                self._left_out[str(reason)] += 1

    def warnings(self) -> list[str]:
        return [*(f"{count} measurement(s) have no prediction: {reason}" for reason, count in self._left_out.items()),
                *self._notes]

    def _point(self, plan: Plan, size: int) -> Point:
        costs = self._costs
        times = plan.times(plan.costs(costs, size))
        notes = [f"the distance {named(name)} was not measured, and has the costs of {named(costs.substitutes[name])}"
                 for name in plan.distances if name in costs.substitutes]
        notes += [f"no linear {operation} gave all costs of the distance {named(name)} at every size used; the rest "
                  "is assumed from the ping-pong, which makes small messages too cheap. Launch it on two ranks, and "
                  "on more"
                  for name, operation in plan.assumptions(costs, size)]
        self._notes.update(dict.fromkeys(notes))
        return Point(plan.case, size, times, bool(notes))
