"""t tests on the logarithms of the launches' figures. Noise in timings is proportional, and so are the answers."""

import math
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

from . import outliers

MIN_LAUNCHES = 3
MOST_LAUNCHES_ADVISED = 1000
# The promise is 5%. The tests are approximate so far out in their tails, and the rest is the margin for that.
ALPHA = 0.04
_POWER = 0.8
# A simulator's launches are identical, and no timer deserves that much trust.
_LEAST_ERROR = 1e-4

METHOD = ("Each launch is one observation, and figures are geometric means over launches, without the wild ones that "
          f"the warnings name. A verdict needs {MIN_LAUNCHES} launches a side. The passes of a sweep are tested as "
          "pairs, and other launches by Yuen's test. Tests and intervals are corrected for the number of sizes "
          "(Hochberg), so that a table has a false verdict at most one time in twenty.")


@lru_cache
def t_quantile(freedom: float, share: float) -> float:
    """Slow, and most figures have the same number of launches."""
    from scipy.special import stdtrit
    return float(stdtrit(freedom, share))


class Summary(NamedTuple):
    """Of logarithms."""

    launches: int
    mean: float
    variance: float  # of the mean
    rounding: float  # the variance that a log's two decimals add
    span: float  # from the least value that counts to the greatest
    wild: dict[int, float]  # set aside: by index, the distance from the median
    groups: outliers.Groups | None

    @property
    def kept(self) -> int:
        return self.launches - len(self.wild)

    @property
    def levels(self) -> tuple[float, float]:
        return (self.groups.low, self.groups.high) if self.groups else (self.mean, self.mean)


class Contrast(NamedTuple):
    """The logarithm of other / base."""

    difference: float
    variance: float  # which more launches would lessen
    rounding: float  # and which they would not
    freedom: float
    launches: int  # a side
    by_group: tuple[float, ...] = ()  # the difference within each group, where the launches fall into two

    @property
    def error(self) -> float:
        return max(math.sqrt(self.variance + self.rounding), _LEAST_ERROR)

    def margin(self, tests: float) -> float:
        return t_quantile(self.freedom, 1 - ALPHA / 2 / tests) * self.error

    def p_value(self, distance: float) -> float:
        """Two-sided, for a difference this far from the one supposed."""
        from scipy.special import stdtr
        return min(1.0, 2 * float(stdtr(self.freedom, -distance / self.error)))

    def launches_to_confirm(self, distance: float, tests: float) -> int | None:
        """A side, to confirm a true difference of `distance` four times in five. None if it is out of reach."""
        count = self.launches
        while count < MOST_LAUNCHES_ADVISED:
            count += max(1, count // 10)
            more = self._replace(variance=self.variance * self.launches / count,
                                 freedom=self.freedom * (count - 1) / (self.launches - 1))
            if more.margin(tests) + t_quantile(more.freedom, _POWER) * more.error <= distance:
                return count
        return None


def summarise(logs: Sequence[float], resolution: float = 0, keep_all: bool = False) -> Summary:
    """A mean that is trimmed of wild values only, with Yuen's variance. Without any, it is the plain mean."""
    wild = {} if keep_all else outliers.wild(logs)
    kept = [log for index, log in enumerate(logs) if index not in wild]
    count, mean, least, most = len(kept), math.fsum(kept) / len(kept), min(kept), max(kept)
    winsorized = kept + [most if distance > 0 else least for distance in wild.values()]
    centre = math.fsum(winsorized) / len(logs)
    variance = math.fsum((log - centre) ** 2 for log in winsorized) / (count - 1) / count if count > 1 else 0
    # Rounding averages out only if the launches differ by more than it does.
    rounding = (resolution / 2 / math.exp(mean)) ** 2 if resolution else 0
    groups = outliers.two_groups(kept, 1 if keep_all else outliers.most_wild(len(logs)) + 1)
    return Summary(len(logs), mean, variance, rounding if variance * count < rounding else 0, most - least, wild,
                   groups)


def usual_jumps(one: Summary, other: Summary) -> bool:
    """Whether the other side shows that jumps like this side's wild ones are how these launches behave.

    Where launches run at one of two speeds, chance decides which is the rarer on each side. To set it aside would
    make equal sides differ.
    """
    return any(other.span > abs(distance) / 2 or any(opposite / distance < -0.5 for opposite in other.wild.values())
               for distance in one.wild.values())


def unpaired(base: Summary, other: Summary) -> Contrast | None:
    """None with too few launches."""
    fewest, most = sorted((base.kept, other.kept))
    if fewest < MIN_LAUNCHES:
        return None
    variance = base.variance + other.variance
    spread = base.variance ** 2 / (base.kept - 1) + other.variance ** 2 / (other.kept - 1)
    # A few launches that agree by luck must not borrow their freedom from the many on the other side.
    cap = fewest - 1 + (fewest - 1) ** 2 / (most - 1)
    by_group = tuple(b - a for a, b in zip(base.levels, other.levels)) if base.groups or other.groups else ()
    return Contrast(other.mean - base.mean, variance, base.rounding + other.rounding,
                    min(variance ** 2 / spread, cap) if spread > 0 else cap, min(base.launches, other.launches),
                    by_group)


def paired(differences: Summary) -> Contrast:
    return Contrast(differences.mean, differences.variance, 0, differences.kept - 1, differences.launches,
                    differences.levels if differences.groups else ())


def tests_that_count(p_values: Collection[float], share: float) -> float:
    """Hochberg's correction: a p value is confirmed if, times this, it is below ALPHA. Confirmed sizes count less.

    These tests have 1 / `share` of the level, and other tests the rest.
    """
    for count, p_value in enumerate(sorted(p_values, reverse=True), 1):
        if p_value * count * share < ALPHA:
            return count * share
    return max(len(p_values), 1) * share


def bounded_exp(log: float) -> float:
    return math.exp(min(log, 600))


def percent(log_ratio: float) -> float:
    return 100 * (bounded_exp(log_ratio) - 1)
