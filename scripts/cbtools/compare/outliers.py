"""Finds launches whose results lie far from the rest: single outliers, or two separate groups.

All values are logarithms of results, so a distance stands for a ratio.
"""

import math
from collections.abc import Sequence
from itertools import accumulate
from statistics import median
from typing import NamedTuple

# An outlier lies five standard deviations from the median, which normal noise almost never does. The standard deviation
# is estimated as 1.4826 times the median absolute deviation, which outliers do not inflate.
_OUTLIER_DEVIATIONS = 5 * 1.4826
# On a quiet machine five standard deviations can be under 1%, so an outlier must also be 25% from the median.
_MIN_OUTLIER_DISTANCE = math.log(1.25)
# Two groups that are less than 10% apart are not worth a warning.
_MIN_BETWEEN_GROUPS = math.log(1.1)


class Groups(NamedTuple):
    """The mean and the number of launches of each of two separate groups."""

    low: float
    high: float
    low_count: int
    high_count: int


def max_outliers(count: int) -> int:
    """Returns how many launches may be excluded in each direction. More than a fifth are no accident, and count."""
    return count // 5


def find_outliers(logs: Sequence[float]) -> dict[int, float]:
    """Returns the distance of each outlier from the median, by its index. Returns none if there are too many."""
    if not max_outliers(len(logs)):
        return {}
    middle = median(logs)
    limit = max(_OUTLIER_DEVIATIONS * median(abs(log - middle) for log in logs), _MIN_OUTLIER_DISTANCE)
    found = {index: log - middle for index, log in enumerate(logs) if abs(log - middle) > limit}
    above = sum(distance > 0 for distance in found.values())
    return found if max(above, len(found) - above) <= max_outliers(len(logs)) else {}


def two_groups(logs: Sequence[float], min_count: int) -> Groups | None:
    """Splits the values at the widest gap that leaves each group `min_count` of them.

    Returns None unless that gap is more than four times the standard deviation within the groups.
    """
    ordered, count = sorted(logs), len(logs)
    if count < max(3, 2 * min_count) or ordered[-1] - ordered[0] < _MIN_BETWEEN_GROUPS:
        return None
    cut = max(range(min_count, count - min_count + 1), key=lambda index: ordered[index] - ordered[index - 1])
    sums = list(accumulate(ordered))
    low, high = sums[cut - 1] / cut, (sums[-1] - sums[cut - 1]) / (count - cut)
    spread = math.sqrt(sum((log - (low if index < cut else high)) ** 2 for index, log in enumerate(ordered))
                       / (count - 2))
    # Fewer than eight launches often form two tight groups by chance, so their gap must be wider.
    strictness = max(1.0, 16 / count) if count < 8 else 1.0
    if ordered[cut] - ordered[cut - 1] > 4 * strictness * spread and high - low > strictness * _MIN_BETWEEN_GROUPS:
        return Groups(low, high, cut, count - cut)
    return None
