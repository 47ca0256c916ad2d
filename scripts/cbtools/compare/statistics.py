"""The t tests behind every verdict.

Noise in timings is proportional to the time, so the tests work on logarithms. Means are therefore geometric, and
differences are ratios. Two independent sides get Yuen's test, which is Welch's t test on means that are trimmed of
outliers. The passes of a sweep get a paired t test. Hochberg's procedure corrects for the number of sizes.
"""

import math
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

from .outliers import Groups, find_outliers, max_outliers, two_groups

# Two launches leave one degree of freedom, which says almost nothing about the noise.
MIN_LAUNCHES = 3
# Nobody would follow advice to run more launches than this.
MAX_LAUNCHES_ADVISED = 1000
# The manual promises at most 5% false verdicts. The tests are only approximate far out in their tails, so they use 4%.
ALPHA = 0.04
# Advice on the number of launches aims at the customary power of 80%.
_POWER = 0.8
# The smallest standard error, 0.01%. A simulator's launches are identical, and would confirm any difference at all.
_MIN_ERROR = 1e-4

METHOD = ("Each launch is one observation, and results are geometric means over launches, without the outliers that "
          f"the warnings name. A verdict needs {MIN_LAUNCHES} launches a side. The passes of a sweep are tested as "
          "pairs, and other launches by Yuen's test. Tests and confidence intervals (CI) are corrected for the number "
          "of sizes (Hochberg), so that a table has a false verdict at most one time in twenty.")


@lru_cache
def t_quantile(degrees_of_freedom: float, share: float) -> float:
    """Returns a quantile of Student's t distribution. It is cached, since it is slow and the arguments repeat."""
    from scipy.special import stdtrit
    return float(stdtrit(degrees_of_freedom, share))


class Summary(NamedTuple):
    """The statistics of the logarithms of one side's results at one size."""

    launches: int
    mean: float
    variance: float  # of the mean
    rounding: float  # the variance that comes from a log's rounding to two decimals
    span: float  # from the minimum to the maximum, without the outliers
    outliers: dict[int, float]  # the excluded values: by index, the distance from the median
    groups: Groups | None

    @property
    def kept(self) -> int:
        return self.launches - len(self.outliers)

    @property
    def levels(self) -> tuple[float, float]:
        """The means of the lower and the upper group. If the launches form no groups, both are the mean."""
        return (self.groups.low, self.groups.high) if self.groups else (self.mean, self.mean)


class Contrast(NamedTuple):
    """The difference between two sides, as the logarithm of other / base, with its uncertainty."""

    difference: float
    variance: float  # the variance from noise, which more launches would reduce
    rounding: float  # the variance from a log's two decimals, which they would not
    degrees_of_freedom: float
    launches: int  # on each side
    by_group: tuple[float, ...] = ()  # the difference within each group, where the launches fall into two

    @property
    def error(self) -> float:
        """The standard error of the difference."""
        return max(math.sqrt(self.variance + self.rounding), _MIN_ERROR)

    def margin(self, tests: float) -> float:
        """Returns the half-width of the confidence interval, corrected for this many tests."""
        return t_quantile(self.degrees_of_freedom, 1 - ALPHA / 2 / tests) * self.error

    def p_value(self, distance: float) -> float:
        """Returns the two-sided p value of a difference that lies `distance` from the hypothesis."""
        from scipy.special import stdtr
        return min(1.0, 2 * float(stdtr(self.degrees_of_freedom, -distance / self.error)))

    def launches_to_confirm(self, distance: float, tests: float) -> int | None:
        """Returns how many launches a side would confirm a true difference of `distance` four times in five.

        Returns None if that takes more than MAX_LAUNCHES_ADVISED.
        """
        count = self.launches
        while count < MAX_LAUNCHES_ADVISED:
            count += max(1, count // 10)
            more = self._replace(variance=self.variance * self.launches / count,
                                 degrees_of_freedom=self.degrees_of_freedom * (count - 1) / (self.launches - 1))
            if more.margin(tests) + t_quantile(more.degrees_of_freedom, _POWER) * more.error <= distance:
                return count
        return None


def summarise(logs: Sequence[float], resolution: float = 0, keep_all: bool = False) -> Summary:
    """Returns the mean without the outliers, and its variance as Yuen's test defines it.

    `resolution` is the step to which the results were rounded, in their own unit. With `keep_all`, outliers count too.
    """
    outliers = {} if keep_all else find_outliers(logs)
    kept = [log for index, log in enumerate(logs) if index not in outliers]
    count, mean, minimum, maximum = len(kept), math.fsum(kept) / len(kept), min(kept), max(kept)
    winsorized = kept + [maximum if distance > 0 else minimum for distance in outliers.values()]
    centre = math.fsum(winsorized) / len(logs)
    variance = math.fsum((log - centre) ** 2 for log in winsorized) / (count - 1) / count if count > 1 else 0
    # Rounding averages out only if the launches differ by more than it does.
    rounding = (resolution / 2 / math.exp(mean)) ** 2 if resolution else 0
    groups = two_groups(kept, 1 if keep_all else max_outliers(len(logs)) + 1)
    return Summary(len(logs), mean, variance, rounding if variance * count < rounding else 0,
                   maximum - minimum, outliers, groups)


def outliers_are_normal(one: Summary, other: Summary) -> bool:
    """Returns whether the other side's launches vary as widely as the outliers of `one` do.

    Suppose that launches run at 10 or at 15 us. By chance, 15 is rare on one side and common on the other. Excluding it
    only where it is rare would make equal sides differ.
    """
    return any(other.span > abs(distance) / 2 or any(opposite / distance < -0.5 for opposite in other.outliers.values())
               for distance in one.outliers.values())


def unpaired(base: Summary, other: Summary) -> Contrast | None:
    """Applies Yuen's test. Returns None with too few launches."""
    fewest, maximum = sorted((base.kept, other.kept))
    if fewest < MIN_LAUNCHES:
        return None
    variance = base.variance + other.variance
    spread = base.variance ** 2 / (base.kept - 1) + other.variance ** 2 / (other.kept - 1)
    # If three launches agree by luck, Welch's formula takes its degrees of freedom from the many launches of the other
    # side, and gives false verdicts. The cap prevents that.
    cap = fewest - 1 + (fewest - 1) ** 2 / (maximum - 1)
    by_group = tuple(b - a for a, b in zip(base.levels, other.levels)) if base.groups or other.groups else ()
    return Contrast(other.mean - base.mean, variance, base.rounding + other.rounding,
                    min(variance ** 2 / spread, cap) if spread > 0 else cap, min(base.launches, other.launches),
                    by_group)


def paired(differences: Summary) -> Contrast:
    return Contrast(differences.mean, differences.variance, 0, differences.kept - 1, differences.launches,
                    differences.levels if differences.groups else ())


def hochberg_factor(p_values: Collection[float], share: float) -> float:
    """Returns the factor by which Hochberg's procedure multiplies each p value before comparing it with ALPHA.

    The factor is the number of tests if no p value is small, and shrinks as more of them are confirmed. These tests get
    1 / `share` of ALPHA, since other tables or looks need the rest.
    """
    for count, p_value in enumerate(sorted(p_values, reverse=True), 1):
        if p_value * count * share < ALPHA:
            return count * share
    return max(len(p_values), 1) * share


def bounded_exp(log: float) -> float:
    """Like math.exp, but it cannot overflow on an absurd result in a file."""
    return math.exp(min(log, 600))


def percent(log_ratio: float) -> float:
    return 100 * (bounded_exp(log_ratio) - 1)
