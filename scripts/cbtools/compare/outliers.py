"""Launches that stand apart from the others. All values are logarithms."""

import math
from collections.abc import Sequence
from itertools import accumulate
from statistics import median
from typing import NamedTuple

# Wild is five standard deviations from the median, as the median deviation estimates them, and a quarter at least.
_WILD_DEVIATIONS = 5 * 1.4826
_LEAST_WILD = math.log(1.25)
_LEAST_BETWEEN_GROUPS = math.log(1.1)


class Groups(NamedTuple):
    """Launches that fall into two clear groups: each group's mean and size."""

    low: float
    high: float
    low_count: int
    high_count: int


def most_wild(count: int) -> int:
    """In each direction. More than a fifth of the launches are no accident."""
    return count // 5


def wild(logs: Sequence[float]) -> dict[int, float]:
    """By index, how far each wild value lies from the median."""
    if not most_wild(len(logs)):
        return {}
    middle = median(logs)
    limit = max(_WILD_DEVIATIONS * median(abs(log - middle) for log in logs), _LEAST_WILD)
    found = {index: log - middle for index, log in enumerate(logs) if abs(log - middle) > limit}
    above = sum(distance > 0 for distance in found.values())
    return found if max(above, len(found) - above) <= most_wild(len(logs)) else {}


def two_groups(logs: Sequence[float], least: int) -> Groups | None:
    """Split at the widest gap that leaves each group `least` values, if that gap dwarfs the spread within them."""
    ordered, count = sorted(logs), len(logs)
    if count < max(3, 2 * least) or ordered[-1] - ordered[0] < _LEAST_BETWEEN_GROUPS:
        return None
    cut = max(range(least, count - least + 1), key=lambda index: ordered[index] - ordered[index - 1])
    sums = list(accumulate(ordered))
    low, high = sums[cut - 1] / cut, (sums[-1] - sums[cut - 1]) / (count - cut)
    spread = math.sqrt(sum((log - (low if index < cut else high)) ** 2 for index, log in enumerate(ordered))
                       / (count - 2))
    # A few launches often fall into two tight groups by chance, so more is asked of them.
    doubt = max(1.0, 16 / count) if count < 8 else 1.0
    if ordered[cut] - ordered[cut - 1] > 4 * doubt * spread and high - low > doubt * _LEAST_BETWEEN_GROUPS:
        return Groups(low, high, cut, count - cut)
    return None
