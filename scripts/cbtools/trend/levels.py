"""Divides one message size's nightly results into levels.

A level is a run of at least three nights whose results differ only by noise. An odd night is an outlier: it lies far
from its level, and does not count towards it. All results are logarithms, so a difference of 0.1 is about 10%.

The method is bottom-up segmentation. Each night starts as a segment of its own. The two most similar neighbours are
merged again and again, until Student's t test finds even those two different. Segments that are too short to be a
level are then excluded, and the search is repeated without them. For example, 10, 10, 30, 10, 13, 13, 13 has the levels
10 and 13, and the odd night 30.
"""

from __future__ import annotations

import heapq
import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from statistics import fmean, median

# The minimum length of a level. One incident can spoil two nights in a row.
LASTING_NIGHTS = 3
# A level and one more night to compare with it.
MIN_NIGHTS = LASTING_NIGHTS + 1
# A smaller step is not worth reporting, however significant it is.
MIN_STEP_PCT = 2
MIN_STEP = math.log1p(MIN_STEP_PCT / 100)
# The chance of a false step over all sizes and nights of one benchmark. It is well under 5%, because real noise has
# heavier tails than the test assumes.
_ALPHA = 0.02
# Without a floor under the standard deviation, any difference after a few equal results would be significant.
_MIN_NOISE = 1e-3
# In standard deviations. Normal noise goes this far once in 16,000 results, so a report rarely has a false odd night.
_ODD_DEVIATIONS = 4
# In standard deviations. This is stricter, since spikes are sought with only a rough estimate of the noise.
_SPIKE_DEVIATIONS = 6


@lru_cache(maxsize=None)
def critical_t(degrees_of_freedom: int, tests: int) -> float:
    """Returns the two-sided threshold for Student's t, with Bonferroni's correction for this many tests."""
    from scipy.special import stdtrit
    return -float(stdtrit(degrees_of_freedom, _ALPHA / 2 / tests))


def number_of_tests(sizes: int, nights: int) -> int:
    """Returns about how many independent tests the search amounts to.

    A level can start and end on any night, which gives nights squared over 2 tests for each size. Levels that overlap
    are nearly the same test, so a third of those are counted.
    """
    return sizes * nights * max(1, nights // 6)


@dataclass
class Levels:
    """A position is an index into `values`, so it counts only the nights on which this size was measured."""

    values: Sequence[float]
    starts: list[int]  # the first position of each level, beginning with 0
    odd: set[int]  # the positions of the odd nights
    noise: float  # the standard deviation of a night about its level
    degrees_of_freedom: int  # of that estimate

    @property
    def odd_distance(self) -> float:
        """How far from its level a night must be to be odd."""
        return max(_ODD_DEVIATIONS * self.noise, MIN_STEP)

    def span(self, position: int) -> range:
        """Returns the positions of the level that contains this position."""
        index = bisect_right(self.starts, position)
        return range(self.starts[index - 1], self.starts[index] if index < len(self.starts) else len(self.values))

    def usual(self, span: range) -> list[float]:
        """Returns the span's values without those of odd nights."""
        return [self.values[position] for position in span if position not in self.odd]

    def height(self, span: range) -> float:
        return median(self.usual(span) or self.values[span.start:span.stop])

    def heights(self) -> list[float]:
        """Returns the height of each position's level."""
        return [height for span in map(self.span, self.starts) for height in [self.height(span)] * len(span)]


def fit_levels(values: Sequence[float], sizes: int, min_noise: float) -> Levels:
    """`sizes` is the number of the benchmark's sizes, which share the chance of a false step."""
    min_noise = max(min_noise, _MIN_NOISE)
    tests = number_of_tests(sizes, len(values))
    kept = _without_spikes(values, min_noise)
    while True:
        segments, noise = _segment([values[position] for position in kept], tests, min_noise)
        lasting = [segment for segment in segments if len(segment) >= LASTING_NIGHTS]
        if len(lasting) in (0, len(segments)):
            break
        kept = [kept[index] for segment in lasting for index in segment]
    starts = [0, *(kept[segment.start] for segment in lasting[1:])]
    levels = Levels(values, starts, set(range(len(values))) - set(kept), noise, max(1, len(kept) - len(segments)))
    _review_excluded_nights(levels)
    return levels


def _review_excluded_nights(levels: Levels) -> None:
    """Decides whether each night that the search excluded is odd, fits its level after all, or is in a new level."""
    count = len(levels.values)
    signs = [math.copysign(1, value - height)
             if position in levels.odd and abs(value - height) > levels.odd_distance else 0
             for position, (value, height) in enumerate(zip(levels.values, levels.heights()))]
    levels.odd = set()
    for sign, group in groupby(range(count), signs.__getitem__):
        run = list(group)
        if sign and len(run) < LASTING_NIGHTS:
            levels.odd.update(run)
        elif sign:
            # A fault often makes its nights differ from each other too, as in 20, 35, 26. They are still one level.
            levels.starts = sorted({*levels.starts, run[0], run[-1] + 1} - {count})


def _without_spikes(values: Sequence[float], min_noise: float) -> list[int]:
    """Returns the positions that are not far above both of their neighbours, nor far below both.

    Spikes are excluded first because, among few nights, a spike and a step each inflate the noise and hide the other.
    """
    rises = [later - earlier for earlier, later in zip(values, values[1:])]
    # The median distance between two draws from a normal distribution is 0.95 standard deviations.
    limit = _SPIKE_DEVIATIONS * max(median([abs(rise) for rise in rises] or [0]) / 0.95, min_noise)
    heights = {position: min(abs(up), abs(down)) for position, (up, down) in enumerate(zip(rises, rises[1:]), 1)
               if up * down < 0}
    # In 10, 30, 10, 13 the second 10 is below both neighbours too. Of adjacent spikes, only the highest counts.
    spikes = {position for position, height in heights.items()
              if height > limit and height >= max(heights.get(position - 1, 0), heights.get(position + 1, 0))}
    return [position for position in range(len(values)) if position not in spikes]


def _segment(values: Sequence[float], tests: int, min_noise: float) -> tuple[list[range], float]:
    """Returns the segments that are left when merging stops, and the standard deviation within them."""
    count = len(values)
    end_of = {start: start + 1 for start in range(count)}
    start_of = {start + 1: start for start in range(count)}
    means = dict(enumerate(values))  # by the segment's start
    queue: list[tuple[float, int, int, int]] = []

    def queue_merge(border: int) -> None:
        """A merge costs what it adds to the residual sum of squares."""
        if 0 < border < count:
            start, end = start_of[border], end_of[border]
            cost = (means[start] - means[border]) ** 2 / (1 / (border - start) + 1 / (end - border))
            heapq.heappush(queue, (cost, start, border, end))

    for border in range(count):
        queue_merge(border)
    squares = 0.0
    while queue:
        cost, start, border, end = heapq.heappop(queue)
        if end_of.get(start) != border or end_of.get(border) != end:
            continue  # One of the two segments has been merged since this entry was queued.
        degrees = count - len(end_of)
        # The first merges join the most similar nights, so the noise is underestimated until half of them are done.
        if degrees >= max(2, count // 2) and abs(means[start] - means[border]) >= MIN_STEP:
            if math.sqrt(cost) > critical_t(degrees, tests) * max(math.sqrt(squares / degrees), min_noise):
                break
        squares += cost
        means[start] = fmean((means[start], means[border]), (border - start, end - border))
        end_of[start], start_of[end] = end, start
        del end_of[border]
        queue_merge(start)
        queue_merge(end)
    noise = math.sqrt(squares / max(1, count - len(end_of)))
    return [range(start, end) for start, end in end_of.items()], max(noise, min_noise)
