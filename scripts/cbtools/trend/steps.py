"""Finds the steps and odd nights of one benchmark, from all of its message sizes.

One cause, such as a new library, usually moves many sizes at once, and should be reported once. Noise makes the sizes
disagree about the night, and hides the step at some of them. The search therefore has five stages:

1. levels.py divides each size's nights into levels. The border between two levels of one size is a change point.
2. Change points in one direction that can have happened on the same night form a group.
3. A group is dropped if noise that is correlated between nights can explain it (correlation.py).
4. Each remaining group becomes a step on the night that fits it best, and the other sizes are tested on that night.
5. Odd nights at the very end may be the start of a step, and are reported as one that is not yet known to last.

A night is identified by its index in the trend's list of nights.
"""

from __future__ import annotations

import math
from bisect import bisect_left, insort
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from statistics import fmean, linear_regression, median

from .correlation import measure_changes
from .levels import LASTING_NIGHTS, MIN_NIGHTS, MIN_STEP, Levels, critical_t, fit_levels, number_of_tests

NightlyResults = Mapping[int, Mapping[int, list[float]]]  # by size and night: each launch's result

# A night's misfit says how much worse the results fit if the step began on that night and not on the best one. It is a
# sum of squares in units of the variance. Nights within this misfit form about a 95% confidence set for a change point.
_PLAUSIBLE_MISFIT = 7.0
# An odd night beside a step may or may not be the step's first night, so its misfit is too small to rule out either.
_ODD_MISFIT = 2.0
# A significant step is never this many nights from where the search put it, so no further nights are tried.
_MAX_SHIFT = 10


@dataclass
class Step:
    night: int  # the first on the new level
    candidates: list[int]  # every night on which the step may have begun, in order
    levels: dict[int, tuple[float, float]]  # by size: before and after
    lasting: bool  # False if the step is too recent to tell
    gradual: bool = False  # whether a straight line fits better


@dataclass
class Findings:
    steps: list[Step] = field(default_factory=list)
    odd: dict[int, dict[int, tuple[float, float]]] = field(default_factory=dict)  # by night and size: level, result
    levels: dict[int, dict[int, float]] = field(default_factory=dict)  # by size and night
    visible_pct: float | None = None  # the smallest step that three nights would show at the median size


@dataclass
class _Track:
    """One size over the nights on which it was measured."""

    size: int
    nights: list[int]
    levels: Levels
    recent: int = 0  # how many of the last nights are off the last level

    def position(self, night: int) -> int:
        return bisect_left(self.nights, night)

    def usual(self) -> dict[int, float]:
        """Returns the logarithms of the results by night, without the odd nights."""
        return {night: self.levels.values[position] for position, night in enumerate(self.nights)
                if position not in self.levels.odd}


@dataclass
class _ChangePoint:
    """The border between two levels of one size."""

    track: _Track
    start: int  # the position of the new level's first night
    rise: float
    misfit: dict[int, float]  # by the night on which it may have begun; 0 for the best


def find_steps(results: NightlyResults, resolution: float = 0) -> Findings:
    """`resolution` is what the results were rounded to. A change in the last printed digit is not a step."""
    tracks = []
    for size, by_night in results.items():
        if len(by_night) >= MIN_NIGHTS:
            nights = sorted(by_night)
            values = [median(map(math.log, by_night[night])) for night in nights]
            rounding_error = resolution / 2 / math.exp(min(values))
            tracks.append(_Track(size, nights, fit_levels(values, len(results), rounding_error)))
    if not tracks:
        return Findings()
    all_nights = sorted({night for track in tracks for night in track.nights})
    points = [_change_point(track, start, all_nights) for track in tracks for start in track.levels.starts[1:]]
    placed = [_place(group, tracks) for group in _confirmed(list(_groups(points)), tracks)]
    for track in tracks:
        _count_recent(track)
    found = Findings([_step(*place) for place in placed] + _recent_steps(tracks))
    found.steps.sort(key=lambda step: step.night)
    for track in tracks:
        levels, heights = track.levels, track.levels.heights()
        found.levels[track.size] = dict(zip(track.nights, map(math.exp, heights)))
        for position in levels.odd:
            value, height = levels.values[position], heights[position]
            if position < len(heights) - track.recent and abs(value - height) > levels.odd_distance:
                found.odd.setdefault(track.nights[position], {})[track.size] = math.exp(height), math.exp(value)
    visible = max(_visible(tracks, all_nights[-LASTING_NIGHTS]), MIN_STEP)
    found.visible_pct = 100 * math.expm1(min(visible, 10))  # The limit keeps wild results from overflowing.
    return found


def _visible(tracks: list[_Track], night: int) -> float:
    """Returns the smallest step on this night that would be significant at the median size."""
    changes, _ = measure_changes({track.size: track.usual() for track in tracks}, [night])

    def smallest(levels: Levels, error: float) -> float:
        before = max(len(levels.span(len(levels.values))) - LASTING_NIGHTS, LASTING_NIGHTS)
        error = max(error, levels.noise * math.sqrt(1 / LASTING_NIGHTS + 1 / before))
        return critical_t(levels.degrees_of_freedom, number_of_tests(len(tracks), len(levels.values))) * error

    return median(smallest(track.levels, change.standard_error if (change := changes[track.size].get(night)) else 0)
                  for track in tracks)


def _count_recent(track: _Track) -> None:
    """Counts the odd nights at the end that lie on the same side of the last level."""
    levels, last = track.levels, len(track.nights) - 1
    if last in levels.odd:
        height = levels.height(levels.span(last))
        alike = last - 1 in levels.odd and (levels.values[last - 1] > height) == (levels.values[last] > height)
        track.recent = 1 + alike


def _change_point(track: _Track, start: int, all_nights: list[int]) -> _ChangePoint:
    levels = track.levels
    before, after = levels.span(start - 1), levels.span(start)
    old, new = levels.height(before), levels.height(after)
    first, last = max(before.start + 1, start - _MAX_SHIFT), min(after.stop - 1, start + _MAX_SHIFT)
    misfits = {first: 0.0}
    for position in range(first, last):
        # The cost is the misfit of putting this night on the old level and not the new. The value is clamped between
        # the two levels, so that one extreme night cannot decide.
        value = min(max(levels.values[position], min(old, new)), max(old, new))
        cost = ((value - old) ** 2 - (value - new) ** 2) / levels.noise ** 2
        misfits[position + 1] = misfits[position] + (math.copysign(_ODD_MISFIT, cost) if position in levels.odd
                                                     else cost)
    best = min(misfits.values())
    # Other sizes may have nights that this one lacks.
    nights = [night for night in all_nights if track.nights[first - 1] < night <= track.nights[last]]
    return _ChangePoint(track, start, new - old, {night: misfits[track.position(night)] - best for night in nights})


def _groups(points: list[_ChangePoint]) -> Iterator[list[_ChangePoint]]:
    """Groups the change points of one direction by night, starting with the night that suits the most sizes."""
    suited: dict[tuple[int, bool], dict[int, _ChangePoint]] = {}  # by night and direction, then by size
    for point in points:
        for night, misfit in point.misfit.items():
            # Among many sizes some miss the true night by chance, so the limit is doubled here.
            if misfit <= 2 * _PLAUSIBLE_MISFIT:
                at_night = suited.setdefault((night, point.rise > 0), {})
                if point.track.size not in at_night or misfit < at_night[point.track.size].misfit[night]:
                    at_night[point.track.size] = point
    taken: set[int] = set()

    def priority(key: tuple[int, bool]) -> tuple[int, float]:
        night, _ = key
        return -len(suited[key]), sum(point.misfit[night] for point in suited[key].values())

    for key in sorted(suited, key=priority):
        if group := [point for point in suited[key].values() if id(point) not in taken]:
            taken.update(map(id, group))
            yield group


def _misfit(group: list[_ChangePoint]) -> dict[int, float]:
    """Returns the mean misfit by night. A sum would be too confident, since the sizes share much of their noise."""
    return {night: fmean(point.misfit[night] for point in group) for night in group[0].misfit
            if all(night in point.misfit for point in group)}


def _best_night(group: list[_ChangePoint]) -> int:
    misfit = _misfit(group)
    return min(misfit, key=misfit.__getitem__)


def _confirmed(groups: list[list[_ChangePoint]], tracks: list[_Track]) -> list[list[_ChangePoint]]:
    """Drops the groups that correlated noise can explain, both as a step and as a drift.

    The weakest group is dropped first and the rest are tested again, because a false step hides some correlation.
    """
    while groups:
        evidence = _evidence(groups, tracks)
        weak = (index for index in sorted(range(len(groups)), key=evidence.__getitem__)
                if evidence[index] < 1 and _evidence(groups, tracks, _best_night(groups[index]))[index] < 1)
        if (weakest := next(weak, None)) is None:
            break
        for point in groups.pop(weakest):
            point.track.levels.starts.remove(point.start)
    return groups


def _evidence(groups: list[list[_ChangePoint]], tracks: list[_Track], drift_at: int | None = None) -> list[float]:
    """Returns each group's largest t statistic as a multiple of the threshold, so that 1 is just significant."""
    nights = [_best_night(group) for group in groups]
    changes, correlated = measure_changes({track.size: track.usual() for track in tracks}, nights, drift_at)

    def ratio(track: _Track, night: int) -> float:
        if not correlated or night not in changes[track.size]:
            return math.inf  # There is nothing to add to the search's own test.
        amount, error, degrees = changes[track.size][night]
        return abs(amount) / error / critical_t(degrees, number_of_tests(len(tracks), len(track.nights)))

    return [max(ratio(point.track, night) for point in group) for group, night in zip(groups, nights)]


def _place(group: list[_ChangePoint], tracks: list[_Track]) -> tuple[int, list[int], list[_Track]]:
    """Moves the change points to the best night. Returns that night, all plausible ones, and the sizes that moved."""
    misfit, night = _misfit(group), _best_night(group)
    for point in group:
        starts = point.track.levels.starts
        if point.start in starts:
            starts.remove(point.start)
    stepped = {point.track.size for point in group}
    moved = [track for track in tracks
             if track.size in stepped or _steps_too(track, night, group[0].rise > 0, len(tracks))]
    for track in moved:
        levels, position = track.levels, track.position(night)
        if position not in levels.starts:
            insort(levels.starts, position)
        if len(span := levels.span(position)) <= LASTING_NIGHTS:
            # These nights were odd only for the old level, and the new level has no others.
            levels.odd.difference_update(span)
    return night, [other for other in misfit if misfit[other] <= misfit[night] + _PLAUSIBLE_MISFIT], moved


def _steps_too(track: _Track, night: int, rising: bool, sizes: int) -> bool:
    """Returns whether this size also steps on a known night. Only one night is tested, so less evidence is needed."""
    levels, position = track.levels, track.position(night)
    span = levels.span(position)
    before, after = levels.usual(range(span.start, position)), levels.usual(range(position, span.stop))
    if span.stop - position == LASTING_NIGHTS:
        after = list(levels.values[position:span.stop])
    if min(len(before), len(after)) < LASTING_NIGHTS:
        return False
    rise = (fmean(after) - fmean(before)) * (1 if rising else -1)
    degrees = len(before) + len(after) - 2
    # A few nights can agree by chance, so their own noise is not trusted below half of the whole history's.
    noise = max(math.sqrt((_squares(before) + _squares(after)) / degrees), levels.noise / 2)
    return rise >= max(MIN_STEP, critical_t(degrees, sizes) * noise * math.sqrt(1 / len(before) + 1 / len(after)))


def _squares(values: list[float]) -> float:
    mean = fmean(values or [0])
    return sum((value - mean) ** 2 for value in values)


def _step(night: int, candidates: list[int], tracks: list[_Track]) -> Step:
    step = Step(night, candidates, {}, lasting=False)
    gain = 0.0  # how much better a straight line fits than the step
    for track in tracks:
        levels, position = track.levels, track.position(night)
        before, after = levels.span(position - 1), levels.span(position)
        step.levels[track.size] = math.exp(levels.height(before)), math.exp(levels.height(after))
        step.lasting |= len(track.nights) - position >= LASTING_NIGHTS
        xs = [x for x in range(before.start, after.stop) if x not in levels.odd]
        if len(xs) > 2:
            slope, intercept = linear_regression(xs, [levels.values[x] for x in xs])
            line = sum((levels.values[x] - intercept - slope * x) ** 2 for x in xs)
            gain += (_squares(levels.usual(before)) + _squares(levels.usual(after)) - line) / levels.noise ** 2
    step.gradual = gain > 0
    return step


def _recent_steps(tracks: list[_Track]) -> list[Step]:
    """Returns the steps that are not yet known to last.

    Sizes that stand out for one night and for two form one step, since noise may hide the first night.
    """
    steps: dict[tuple[int, bool], Step] = {}
    for track in (track for track in tracks if track.recent):
        levels, night = track.levels, track.nights[-track.recent]
        old, new = levels.height(levels.span(len(track.nights))), fmean(levels.values[-track.recent:])
        step = steps.setdefault((track.nights[-1], new > old), Step(night, [], {}, lasting=False))
        step.night, step.candidates = min(step.night, night), sorted({*step.candidates, night})
        step.levels[track.size] = math.exp(old), math.exp(new)
    return list(steps.values())
