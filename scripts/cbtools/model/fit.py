"""Fits the costs to ping-pongs and linear collectives.

The ping-pongs give the time of a lone message. The other costs are fitted one at a time, each to the measured time that
depends on it most. Other algorithms are never fitted, so that they remain a fair test of the model.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from statistics import median
from typing import NamedTuple

from ..errors import UserError
from .costs import Cost, Costs, Unmeasured
from .machine import NODE, named
from .measurements import MeasuredTimes, Measurements, median_times
from .predict import Plan
from .trees import BCAST, LINEAR, OPERATIONS

# The launches used for one operation, distance and size. More would slow the fit and hardly move a median.
MAX_SAMPLES = 16
# A predicted time is almost linear in each cost, so the secant method needs few steps.
_STEPS = 3
# On two ranks a collective is one message. If it differs from the ping-pong by this factor, one was disturbed.
_DISTURBED = 10


class _Sample(NamedTuple):
    plan: Plan
    costs: dict[str, Cost]
    measured: MeasuredTimes


def fit(found: Measurements, substitutes: Mapping[str, str], warnings: list[str]) -> Costs:
    """Fits the distances from the nearest to the farthest. Each launch is used for the farthest distance in it."""
    if not found.messages:
        raise UserError("there is no ping-pong to fit: give the --json files of cb_latency on two ranks, or a CSV")
    costs = Costs({name: {size: median(times) for size, times in sizes.items()}
                   for name, sizes in found.messages.items()}, substitutes)
    linear: dict[tuple[str, str], dict[int, list[tuple[Plan, MeasuredTimes]]]] = defaultdict(lambda: defaultdict(list))
    for case, sizes in found.collectives.items():
        if case.algorithm == LINEAR:
            plan = Plan(case)
            if (farthest := plan.distances[-1]) in substitutes:
                warnings.append(f"a linear {case.operation} was left out of the fit: the distance {named(farthest)} "
                                "has no ping-pong of its own")
                continue
            for size, repeats in sizes.items():
                try:
                    plan.costs(costs, size)
                except Unmeasured as reason:
                    warnings.append(f"a linear {case.operation} was left out of the fit: {reason}")
                else:
                    linear[case.operation, farthest][size].append((plan, median_times(repeats)))
    for operation in OPERATIONS:
        for name in costs.messages:
            for size, launches in linear[operation, name].items():
                samples = [_Sample(plan, plan.costs(costs, size), times) for plan, times in _spread(launches)]
                warnings += [f"the linear {operation} at the distance {named(name)} {warning}"
                             for sample in samples for warning in _fit_warnings(sample, name, costs, size)]
                fitter = _Fitter(name, samples)
                if operation == BCAST:
                    us_a_byte = min(time / max(1, measured) for measured, time in costs.messages[name].items())
                    fitter.broadcast(size * us_a_byte)
                else:
                    fitter.reduction()
                for field, value in fitter.found.items():
                    costs.fitted.setdefault((name, field), {})[size] = value
    return costs


def _fit_warnings(sample: _Sample, name: str, costs: Costs, size: int) -> Iterator[str]:
    for nearer, _ in sample.plan.assumptions(costs, size):
        if nearer != name:
            yield f"was fitted with assumed costs for {named(nearer)}: launch one that stays within that distance"
    ratio = (sample.measured.completion or 0) / sample.costs[name].message
    if len(sample.plan.case.locations) == 2 and ratio and not 1 / _DISTURBED < ratio < _DISTURBED:
        yield (f"differs on two ranks from the ping-pong by more than {_DISTURBED} times, so one of them was probably "
               "disturbed: add more launches of both")


def _spread(launches: list[tuple[Plan, MeasuredTimes]]) -> list[tuple[Plan, MeasuredTimes]]:
    """Returns at most MAX_SAMPLES launches, spread evenly from the smallest rank count to the largest."""
    ordered = sorted(launches, key=lambda launch: len(launch[0].case.locations))
    if len(ordered) <= MAX_SAMPLES:
        return ordered
    return [ordered[index * (len(ordered) - 1) // (MAX_SAMPLES - 1)] for index in range(MAX_SAMPLES)]


def _weighted_median(votes: list[tuple[float, float]]) -> float:
    rest = sum(weight for _, weight in votes) / 2
    for value, weight in sorted(votes):
        rest -= weight
        if rest <= 0:
            break
    return value


class _Fitter:
    """Fits one distance at one size. A cost on which no launch's time depends is left out of `found`."""

    def __init__(self, name: str, samples: list[_Sample]):
        self.name, self.samples = name, samples
        self.message = samples[0].costs[name].message
        self.fewest = [sample for sample in samples
                       if len(sample.plan.case.locations) == len(samples[0].plan.case.locations)]
        self.pairs = [sample for sample in samples if len(sample.plan.case.locations) == 2]
        # With one receiver, there is no second message to learn from.
        self.crowded = [sample for sample in samples if len(sample.plan.case.locations) > 2]
        self.found: dict[str, float] = {}

    def broadcast(self, at_peak_bandwidth: float) -> None:
        """The completion time gives the cost of a further message. The mean shows whether messages queue or share."""
        down = self._solve(self.pairs, "completion", lambda down: {"down": down}, self.message) or 0.0
        gap = self._solve(self.crowded, "completion", lambda gap: {"turn": gap, "shared": 0.0}, self.message)

        def split(share: float) -> dict[str, float]:
            assert gap is not None
            return {"turn": (1 - share) * gap, "shared": gap}

        def send() -> None:
            self._solve(self.fewest, "minimum", lambda send: {"send": send}, self.message + down, bounded=True)

        send()
        if gap:
            share = self._solve(self.crowded, "mean", split, 1.0, bounded=True)
            if (share or 0) < 0.5:
                # The sender sets the pace, so a node's link is busy only as long as the bytes need.
                self.found.update(turn=gap, shared=min(gap, at_peak_bandwidth) if self.name == NODE else 0.0)
            send()

    def reduction(self) -> None:
        """The completion time gives the root's cost for each child. The mean shows whether the children wait for it."""
        for _ in range(2):  # Each of the two depends a little on the other.
            self._solve(self.crowded, "completion", lambda take: {"take": take}, self.message)
            up = self._solve(self.pairs, "completion", lambda up: {"up": up}, self.message) or 0.0
        self._solve(self.fewest, "minimum", lambda time: {"hand_over": time}, self.message + up, bounded=True)
        self._solve(self.crowded, "mean", lambda held: {"held": held}, 1.0, bounded=True)

    def _solve(self, samples: Sequence[_Sample], kind: str, fields: Callable[[float], dict[str, float]],
               scale: float, bounded: bool = False) -> float | None:
        """Finds the value that minimises the sum of relative errors in one kind of time, by the secant method.

        The value is at least 0, and at most `scale` if `bounded`. `fields` turns it into the costs that it sets. Each
        launch votes for the value that would match it exactly. The weighted median of the votes is the minimum, and
        outliers do not move it.
        """
        samples = [sample for sample in samples if getattr(sample.measured, kind) is not None]

        def predicted(value: float) -> list[float]:
            changes = {**self.found, **fields(value)}
            return [getattr(plan.times({**costs, self.name: costs[self.name]._replace(**changes)}), kind)
                    for plan, costs, _ in samples]

        best = None
        old, new = (0.0, scale) if bounded else (scale, 2 * scale)
        at_old = predicted(old)
        for _ in range(_STEPS):
            at_new, votes = predicted(new), []
            for sample, before, after in zip(samples, at_old, at_new):
                slope, measured = (after - before) / (new - old), getattr(sample.measured, kind)
                if slope * scale > 1e-6 * after:
                    votes.append((new + (measured - after) / slope, slope / max(measured, 1e-3)))
            if not votes:
                break
            best = max(0.0, min(_weighted_median(votes), scale) if bounded else _weighted_median(votes))
            if min(abs(best - new), abs(best - old)) < 1e-4 * best + 1e-9:
                break
            old, new, at_old = new, best, at_new
        if best is not None:
            self.found.update(fields(best))
        return best
