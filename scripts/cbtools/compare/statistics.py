"""Welch's test on the logarithms of the launches' figures. Noise in timings is proportional, and so are the answers."""

import math
from functools import lru_cache
from typing import NamedTuple

from scipy.special import stdtr, stdtrit

from .model import Estimate

MIN_LAUNCHES = 3
# The promise is 5%. Welch's test is approximate so far out in its tails, and the rest is the margin for that.
ALPHA = 0.04
# A simulator's launches are identical, and no timer deserves that much trust.
_LEAST_ERROR = 1e-4

METHOD = ("Each launch is one observation, and figures are geometric means over launches. A verdict needs "
          f"{MIN_LAUNCHES} launches a side (Welch's test on logarithms). Intervals are widened for the number of sizes "
          "(Bonferroni), so that all of a table's hold together with 95% confidence.")


@lru_cache
def _t_quantile(freedom: float, share: float) -> float:
    """Slow, and most figures have the same number of launches."""
    return float(stdtrit(freedom, share))


class Summary(NamedTuple):
    """Of logarithms."""

    launches: int
    mean: float
    variance: float  # of the mean
    rounding: float  # the variance that a log's two decimals add


class Contrast(NamedTuple):
    difference: float
    error: float
    freedom: float

    def margin(self, tests: int) -> float:
        return _t_quantile(self.freedom, 1 - ALPHA / 2 / tests) * self.error

    def p_value(self, tests: int) -> float:
        return min(1.0, 2 * tests * float(stdtr(self.freedom, -abs(self.difference) / self.error)))


def summarise(values: list[float], resolution: float = 0) -> Summary:
    logs = [math.log(value) for value in values]
    count, mean = len(logs), math.fsum(logs) / len(logs)
    variance = math.fsum((log - mean) ** 2 for log in logs) / (count - 1) / count if count > 1 else 0
    # Rounding averages out only if the launches differ by more than it does.
    rounding = (resolution / 2 / math.exp(mean)) ** 2 if resolution else 0
    return Summary(count, mean, variance, rounding if variance * count < rounding else 0)


def estimate(summary: Summary) -> Estimate:
    value = math.exp(summary.mean)
    if summary.launches < MIN_LAUNCHES:
        return Estimate(value, None, None, summary.launches)
    factor = bounded_exp(_t_quantile(summary.launches - 1, 0.975) * math.sqrt(summary.variance))
    return Estimate(value, value / factor, value * factor, summary.launches)


def contrast(base: Summary, other: Summary) -> Contrast | None:
    """None with too few launches."""
    fewest = min(base.launches, other.launches)
    if fewest < MIN_LAUNCHES:
        return None
    variance = base.variance + other.variance
    spread = base.variance ** 2 / (base.launches - 1) + other.variance ** 2 / (other.launches - 1)
    # A few launches that agree by luck must not borrow their freedom from the many on the other side.
    most = fewest - 1 + (fewest - 1) ** 2 / (max(base.launches, other.launches) - 1)
    freedom = min(variance ** 2 / spread, most) if spread > 0 else most
    error = max(math.sqrt(variance + base.rounding + other.rounding), _LEAST_ERROR)
    return Contrast(other.mean - base.mean, error, freedom)


def bounded_exp(log: float) -> float:
    return math.exp(min(log, 600))
