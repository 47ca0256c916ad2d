"""One size's figures over the nights, as levels with odd nights between them. All figures are logarithms.

Neighbouring stretches of nights are joined, the most alike first, until those that are left differ by more than the
noise between nights can explain.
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

LASTING_NIGHTS = 3
FEWEST_NIGHTS = LASTING_NIGHTS + 1
LEAST_STEP_PCT = 2
LEAST_STEP = math.log1p(LEAST_STEP_PCT / 100)
ALPHA = 0.02  # for all sizes and nights of one benchmark
_LEAST_NOISE = 1e-3
_ODD_DEVIATIONS = 4
_SPIKE_DEVIATIONS = 6


@lru_cache(maxsize=None)
def threshold(freedom: int, tests: int) -> float:
    """Student's t, two-sided, with Bonferroni's correction."""
    from scipy.special import stdtrit
    return -float(stdtrit(freedom, ALPHA / 2 / tests))


def chances(sizes: int, nights: int) -> int:
    """How many tries noise has. A level has two ends, but levels that overlap are nearly the same try."""
    return sizes * nights * max(1, nights // 6)


@dataclass
class Levels:
    """Positions count only the nights on which this size was measured."""

    values: Sequence[float]
    starts: list[int]  # of each level; the first is 0
    odd: set[int]  # far from their level, and not part of it
    noise: float  # the standard deviation of a night about its level
    freedom: int

    @property
    def far(self) -> float:
        """How far from its level a night must be to be odd."""
        return max(_ODD_DEVIATIONS * self.noise, LEAST_STEP)

    def span(self, position: int) -> range:
        """Of the level that holds this position."""
        index = bisect_right(self.starts, position)
        return range(self.starts[index - 1], self.starts[index] if index < len(self.starts) else len(self.values))

    def usual(self, span: range) -> list[float]:
        return [self.values[position] for position in span if position not in self.odd]

    def height(self, span: range) -> float:
        return median(self.usual(span) or self.values[span.start:span.stop])

    def heights(self) -> list[float]:
        """By position."""
        return [height for span in map(self.span, self.starts) for height in [self.height(span)] * len(span)]


def fit(values: Sequence[float], sizes: int, least_noise: float = 0) -> Levels:
    """`sizes` is how many such fits share the chance of a false alarm."""
    least_noise = max(least_noise, _LEAST_NOISE)
    tests = chances(sizes, len(values))
    kept = _without_spikes(values, least_noise)
    while True:
        stretches, noise = _stretches([values[position] for position in kept], tests, least_noise)
        lasting = [stretch for stretch in stretches if len(stretch) >= LASTING_NIGHTS]
        if len(lasting) in (0, len(stretches)):
            break
        kept = [kept[index] for stretch in lasting for index in stretch]
    starts = [0, *(kept[stretch.start] for stretch in lasting[1:])]
    levels = Levels(values, starts, set(range(len(values))) - set(kept), noise, max(1, len(kept) - len(stretches)))

    signs = [math.copysign(1, value - height) if position in levels.odd and abs(value - height) > levels.far else 0
             for position, (value, height) in enumerate(zip(values, levels.heights()))]
    levels.odd = set()
    for sign, group in groupby(range(len(values)), signs.__getitem__):
        run = list(group)
        if sign and len(run) < LASTING_NIGHTS:
            levels.odd.update(run)
        elif sign:
            # A fault often makes the nights unlike each other too. They are still one level.
            levels.starts = sorted({*levels.starts, run[0], run[-1] + 1} - {len(values)})
    return levels


def _without_spikes(values: Sequence[float], least_noise: float) -> list[int]:
    """Among few nights, a spike and a step would each pass for noise that hides the other."""
    rises = [later - earlier for earlier, later in zip(values, values[1:])]
    # The median distance between two normal figures is 0.95 standard deviations.
    far = _SPIKE_DEVIATIONS * max(median([abs(rise) for rise in rises] or [0]) / 0.95, least_noise)
    heights = {position: min(abs(up), abs(down)) for position, (up, down) in enumerate(zip(rises, rises[1:]), 1)
               if up * down < 0}
    # The night between a spike and a step only looks like one.
    spikes = {position for position, height in heights.items()
              if height > far and height >= max(heights.get(position - 1, 0), heights.get(position + 1, 0))}
    return [position for position in range(len(values)) if position not in spikes]


def _stretches(values: Sequence[float], tests: int, least_noise: float) -> tuple[list[range], float]:
    """The finest division in which every two neighbours differ clearly, and the noise that it leaves."""
    count = len(values)
    ends = {start: start + 1 for start in range(count)}
    starts = {start + 1: start for start in range(count)}
    means = dict(enumerate(values))
    queue: list[tuple[float, int, int, int]] = []

    def offer(border: int) -> None:
        if 0 < border < count:
            start, end = starts[border], ends[border]
            cost = (means[start] - means[border]) ** 2 / (1 / (border - start) + 1 / (end - border))
            heapq.heappush(queue, (cost, start, border, end))

    for border in range(count):
        offer(border)
    squares = 0.0
    while queue:
        cost, start, border, end = heapq.heappop(queue)
        if ends.get(start) != border or ends.get(border) != end:
            continue
        freedom = count - len(ends)
        if freedom >= max(2, count // 2) and abs(means[start] - means[border]) >= LEAST_STEP:
            if math.sqrt(cost) > threshold(freedom, tests) * max(math.sqrt(squares / freedom), least_noise):
                break
        squares += cost
        means[start] = fmean((means[start], means[border]), (border - start, end - border))
        ends[start], starts[end] = end, start
        del ends[border]
        offer(start)
        offer(end)
    noise = math.sqrt(squares / max(1, count - len(ends)))
    return [range(start, end) for start, end in ends.items()], max(noise, least_noise)
