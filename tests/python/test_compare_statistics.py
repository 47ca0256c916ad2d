"""How often the verdicts are wrong, on seeded launches. Run this file as a program for the figures in the manual."""

import numpy as np
import pytest
from made_up import SIZES, in_memory
from scipy import stats

from cbtools.compare import Verdict, compare, statistics
from cbtools.compare.sizes import changes
from cbtools.compare.samples import Sample
from cbtools.results import TIME, Side


def normal(random, shape):
    return 1 + 0.05 * random.standard_normal(shape)


def whole_launch(random, shape):
    """Most of the noise moves all sizes of a launch together."""
    return 1 + 0.04 * random.standard_normal((shape[0], 1)) + 0.03 * random.standard_normal(shape)


def outliers(random, shape):
    return normal(random, shape) * np.where(random.random(shape) < 0.05, 3, 1)


def verdicts(noise, launches, factor, tables):
    """For each table, by size. The middle size is changed by `factor`."""
    random = np.random.default_rng(1)
    for _ in range(tables):
        base, other = (noise(random, (count, len(SIZES))) for count in launches)
        other[:, 10] *= factor
        samples = [Sample(TIME, dict(zip(SIZES, side.T.tolist()))) for side in (base, other)]
        yield [change.verdict for change in changes(*samples, "B")]


def false_alarms(noise, launches, tables):
    return np.mean([set(table) != {Verdict.UNCLEAR} for table in verdicts(noise, launches, 1, tables)])


def found(noise, factor, tables):
    wanted = Verdict.WORSE if factor > 1 else Verdict.BETTER
    return np.mean([table[10] is wanted for table in verdicts(noise, (15, 15), factor, tables)])


NULL_CASES = [(normal, (15, 15)), (whole_launch, (15, 15)), (outliers, (15, 15)), (normal, (3, 3)), (normal, (3, 15))]


@pytest.mark.parametrize("noise, launches", NULL_CASES)
def test_identical_sides_seldom_get_a_verdict(noise, launches):
    assert false_alarms(noise, launches, 1000) <= 0.05


@pytest.mark.parametrize("factor", [1.1, 0.9])
def test_a_tenth_at_one_size_is_found(factor):
    assert found(normal, factor, 500) >= 0.9


def test_it_is_welchs_test():
    base, other = [10, 11, 10.5, 9.8, 10.1], [12, 14, 11, 13.5, 12.2]
    sides = [Side(name, [in_memory([time] * 3) for time in times]) for name, times in (("A", base), ("B", other))]
    change = compare(sides).tables[0].changes[0]
    assert change.p_value == pytest.approx(3 * stats.ttest_ind(np.log(base), np.log(other), equal_var=False).pvalue)
    assert change.percent == pytest.approx(100 * (stats.gmean(other) / stats.gmean(base) - 1))
    assert change.low < change.percent < change.high


def test_a_logs_last_digit_is_no_evidence():
    def verdict(rounded):
        return changes(*(Sample(TIME, {8: [time] * 9}, rounded=rounded) for time in (0.21, 0.20)), "B")[0].verdict
    assert (verdict(True), verdict(False)) == (Verdict.UNCLEAR, Verdict.BETTER)


def test_two_launches_get_no_interval():
    assert statistics.estimate(statistics.summarise([1, 4])) == statistics.Estimate(2, None, None, 2)


if __name__ == "__main__":
    for case in NULL_CASES:
        print(f"identical, {case[0].__name__}, {case[1]}: {false_alarms(*case, 10000):.1%}")
    for case in (normal, 1.1), (normal, 0.9), (whole_launch, 1.1), (outliers, 1.1):
        print(f"times {case[1]}, {case[0].__name__}: {found(*case, 10000):.1%}")
