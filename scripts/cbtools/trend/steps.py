"""The steps and odd nights of one benchmark, gathered from all its sizes. Nights are known by their number."""

from __future__ import annotations

import math
from bisect import bisect_left, insort
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from statistics import fmean, linear_regression, median

from .correlation import measure_changes
from .levels import FEWEST_NIGHTS, LASTING_NIGHTS, LEAST_STEP, Levels, chances, fit, threshold

Figures = Mapping[int, Mapping[int, list[float]]]  # by size and night: each launch's figure

# Squared deviations by which another night may fit worse, and still be the one on which a step began.
_PLAUSIBLE = 7.0
# An odd night beside a step may or may not be its beginning, so it must not rule out either.
_ODD_MISFIT = 2.0
_FARTHEST_MOVE = 10


@dataclass
class Step:
    night: int  # the first on the new level
    candidates: list[int]  # all that it may have been, in order
    levels: dict[int, tuple[float, float]]  # by size: before and after
    lasting: bool  # or else too recent to tell
    gradual: bool = False  # a straight line fits better


@dataclass
class Findings:
    steps: list[Step] = field(default_factory=list)
    odd: dict[int, dict[int, tuple[float, float]]] = field(default_factory=dict)  # by night and size: usual and seen
    levels: dict[int, dict[int, float]] = field(default_factory=dict)  # by size and night
    visible_pct: float | None = None  # the least step that three new nights would show at the median size


@dataclass
class _Track:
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
class _Edge:
    """A step at one size."""

    track: _Track
    start: int
    rise: float
    misfit: dict[int, float]  # by the night on which it may have begun; 0 for the best


def find(figures: Figures, resolution: float = 0) -> Findings:
    """`resolution` is what the figures were rounded to."""
    tracks = []
    for size, by_night in figures.items():
        if len(by_night) >= FEWEST_NIGHTS:
            nights = sorted(by_night)
            values = [median(map(math.log, by_night[night])) for night in nights]
            tracks.append(_Track(size, nights, fit(values, len(figures), resolution / 2 / math.exp(min(values)))))
    if not tracks:
        return Findings()
    every = sorted({night for track in tracks for night in track.nights})
    groups = list(_groups([_edge(track, start, every) for track in tracks for start in track.levels.starts[1:]]))
    placed = [_place(group, tracks) for group in _confirmed(groups, tracks)]
    for track in tracks:
        _mark_recent(track)
    found = Findings([_step(*place) for place in placed] + _recent_steps(tracks))
    found.steps.sort(key=lambda step: step.night)
    for track in tracks:
        levels, heights = track.levels, track.levels.heights()
        found.levels[track.size] = dict(zip(track.nights, map(math.exp, heights)))
        for position in levels.odd:
            value, height = levels.values[position], heights[position]
            if position < len(heights) - track.recent and abs(value - height) > levels.far:
                found.odd.setdefault(track.nights[position], {})[track.size] = math.exp(height), math.exp(value)
    found.visible_pct = 100 * math.expm1(min(max(_visible(tracks, every[-LASTING_NIGHTS]), LEAST_STEP), 10))
    return found


def _visible(tracks: list[_Track], night: int) -> float:
    """Returns the smallest step on this night that would be significant at the median size."""
    changes, _ = measure_changes({track.size: track.usual() for track in tracks}, [night])

    def smallest(levels: Levels, error: float) -> float:
        before = max(len(levels.span(len(levels.values))) - LASTING_NIGHTS, LASTING_NIGHTS)
        error = max(error, levels.noise * math.sqrt(1 / LASTING_NIGHTS + 1 / before))
        return threshold(levels.freedom, chances(len(tracks), len(levels.values))) * error

    return median(smallest(track.levels, change.standard_error if (change := changes[track.size].get(night)) else 0)
                  for track in tracks)


def _mark_recent(track: _Track) -> None:
    levels, last = track.levels, len(track.nights) - 1
    if last in levels.odd:
        height = levels.height(levels.span(last))
        alike = last - 1 in levels.odd and (levels.values[last - 1] > height) == (levels.values[last] > height)
        track.recent = 1 + alike


def _edge(track: _Track, start: int, every: list[int]) -> _Edge:
    levels = track.levels
    before, after = levels.span(start - 1), levels.span(start)
    old, new = levels.height(before), levels.height(after)
    first, last = max(before.start + 1, start - _FARTHEST_MOVE), min(after.stop - 1, start + _FARTHEST_MOVE)
    misfits = {first: 0.0}
    for position in range(first, last):
        # What it costs to count this night to the old level rather than the new.
        value = min(max(levels.values[position], min(old, new)), max(old, new))
        cost = ((value - old) ** 2 - (value - new) ** 2) / levels.noise ** 2
        misfits[position + 1] = misfits[position] + (math.copysign(_ODD_MISFIT, cost) if position in levels.odd
                                                     else cost)
    least = min(misfits.values())
    # Other sizes may have nights that this one lacks.
    nights = every[bisect_left(every, track.nights[first - 1]) + 1:bisect_left(every, track.nights[last]) + 1]
    return _Edge(track, start, new - old, {night: misfits[track.position(night)] - least for night in nights})


def _groups(edges: list[_Edge]) -> Iterator[list[_Edge]]:
    """Edges of one direction that can have begun on one night are one step. The night that suits most goes first."""
    suited: dict[tuple[int, bool], dict[int, _Edge]] = {}
    for edge in edges:
        for night, misfit in edge.misfit.items():
            if misfit <= 2 * _PLAUSIBLE:
                at_night = suited.setdefault((night, edge.rise > 0), {})
                if edge.track.size not in at_night or misfit < at_night[edge.track.size].misfit[night]:
                    at_night[edge.track.size] = edge
    taken: set[int] = set()
    for _, at_night in sorted(suited.items(), key=lambda item: (
            -len(item[1]), sum(edge.misfit[item[0][0]] for edge in item[1].values()))):
        if group := [edge for edge in at_night.values() if id(edge) not in taken]:
            taken.update(map(id, group))
            yield group


def _misfit(group: list[_Edge]) -> dict[int, float]:
    # The mean and not the sum: the sizes of one night share much of their noise.
    return {night: fmean(edge.misfit[night] for edge in group) for night in group[0].misfit
            if all(night in edge.misfit for edge in group)}


def _best_night(group: list[_Edge]) -> int:
    misfit = _misfit(group)
    return min(misfit, key=misfit.__getitem__)


def _confirmed(groups: list[list[_Edge]], tracks: list[_Track]) -> list[list[_Edge]]:
    """Drops the groups that correlated noise can explain, both as a step and as a drift.

    The weakest goes first, and the rest are tested again, because a false step hides some of the correlation.
    """
    while groups:
        evidence = _evidence(groups, tracks)
        weak = (index for index in sorted(range(len(groups)), key=evidence.__getitem__)
                if evidence[index] < 1 and _evidence(groups, tracks, _best_night(groups[index]))[index] < 1)
        if (weakest := next(weak, None)) is None:
            break
        for edge in groups.pop(weakest):
            edge.track.levels.starts.remove(edge.start)
    return groups


def _evidence(groups: list[list[_Edge]], tracks: list[_Track], drift_at: int | None = None) -> list[float]:
    """Returns each group's largest t statistic as a multiple of the threshold, so that 1 is just significant."""
    nights = [_best_night(group) for group in groups]
    changes, correlated = measure_changes({track.size: track.usual() for track in tracks}, nights, drift_at)

    def ratio(track: _Track, night: int) -> float:
        if not correlated or night not in changes[track.size]:
            return math.inf  # There is nothing to add to the search's own test.
        amount, error, degrees = changes[track.size][night]
        return abs(amount) / error / threshold(degrees, chances(len(tracks), len(track.nights)))

    return [max(ratio(edge.track, night) for edge in group) for group, night in zip(groups, nights)]


def _place(group: list[_Edge], tracks: list[_Track]) -> tuple[int, list[int], list[_Track]]:
    """Moves the group's edges to its best night. Gives that, the other candidates, and the sizes that stepped."""
    misfit, night = _misfit(group), _best_night(group)
    for edge in group:
        starts = edge.track.levels.starts
        if edge.start in starts:
            starts.remove(edge.start)
    stepped = {edge.track.size for edge in group}
    moved = [track for track in tracks
             if track.size in stepped or _steps_too(track, night, group[0].rise > 0, len(tracks))]
    for track in moved:
        levels, position = track.levels, track.position(night)
        if position not in levels.starts:
            insort(levels.starts, position)
        if len(span := levels.span(position)) <= LASTING_NIGHTS:
            levels.odd.difference_update(span)  # They were odd for the old level, and are all there is of the new.
    return night, [other for other in misfit if misfit[other] <= misfit[night] + _PLAUSIBLE], moved


def _steps_too(track: _Track, night: int, rising: bool, sizes: int) -> bool:
    """Once the night is known, a size needs less evidence than it took to find that night."""
    levels, position = track.levels, track.position(night)
    span = levels.span(position)
    before, after = levels.usual(range(span.start, position)), levels.usual(range(position, span.stop))
    if span.stop - position == LASTING_NIGHTS:
        after = list(levels.values[position:span.stop])
    if min(len(before), len(after)) < LASTING_NIGHTS:
        return False
    rise = (fmean(after) - fmean(before)) * (1 if rising else -1)
    freedom = len(before) + len(after) - 2
    noise = max(math.sqrt((_squares(before) + _squares(after)) / freedom), levels.noise / 2)
    return rise >= max(LEAST_STEP, threshold(freedom, sizes) * noise * math.sqrt(1 / len(before) + 1 / len(after)))


def _squares(values: list[float]) -> float:
    mean = fmean(values or [0])
    return sum((value - mean) ** 2 for value in values)


def _step(night: int, candidates: list[int], tracks: list[_Track]) -> Step:
    step = Step(night, candidates, {}, lasting=False)
    gain = 0.0  # of a straight line over a step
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
    """One for each direction, since noise decides at which sizes the first of two nights stands out."""
    steps: dict[tuple[int, bool], Step] = {}
    for track in (track for track in tracks if track.recent):
        levels, night = track.levels, track.nights[-track.recent]
        old, new = levels.height(levels.span(len(track.nights))), fmean(levels.values[-track.recent:])
        step = steps.setdefault((track.nights[-1], new > old), Step(night, [], {}, lasting=False))
        step.night, step.candidates = min(step.night, night), sorted({*step.candidates, night})
        step.levels[track.size] = math.exp(old), math.exp(new)
    return list(steps.values())
