"""How often the verdicts are wrong, on seeded launches."""

import numpy as np
import pytest
import seeded
from made_up import in_memory
from scipy import stats

from cbtools.compare import Estimate, Verdict, compare, statistics
from cbtools.compare.samples import Sample, estimate
from cbtools.compare.sizes import changes
from cbtools.results import TIME, Side


@pytest.mark.parametrize("case", seeded.IDENTICAL)
def test_identical_sides_seldom_get_a_verdict(case):
    assert seeded.any_verdict(1000, *case) <= 0.05


@pytest.mark.parametrize("noise, factor, drift, min_share", [
    (seeded.normal, 1.1, False, 0.9), (seeded.normal, 0.9, False, 0.9), (seeded.tripled, 1.1, False, 0.75),
    (seeded.normal, 1.1, True, 0.75)])
def test_a_tenth_at_one_size_is_found(noise, factor, drift, min_share):
    assert seeded.found(400, noise, factor, drift) >= min_share


@pytest.mark.parametrize("noise", [(seeded.normal, seeded.one_outlier), (seeded.one_outlier, seeded.normal)])
def test_one_outlier_does_not_fail_the_gate(noise):
    assert seeded.passes(400, noise) >= 0.95


def test_repeated_looks_neither_confirm_nor_pass_a_slowdown_at_the_limit():
    shares = seeded.after_looks(150, 1.1)
    assert shares[2] <= 0.05 and shares[0] == 0


def test_without_outliers_it_is_welchs_test():
    base, other = [10, 11, 10.5, 9.8, 10.1], [12, 14, 11, 13.5, 12.2]
    sides = [Side(name, [in_memory([time, 10 + index % 2, 10 + index % 2]) for index, time in enumerate(times)])
             for name, times in (("A", base), ("B", other))]
    change = compare(sides).tables[0].changes[0]
    assert change.p_value == pytest.approx(3 * stats.ttest_ind(np.log(base), np.log(other), equal_var=False).pvalue)
    assert change.percent == pytest.approx(100 * (stats.gmean(other) / stats.gmean(base) - 1))
    assert change.low < change.percent < change.high


def test_with_an_outlier_at_each_end_it_is_yuens_test():
    base, other = np.array([[1, 10, 11, 10.5, 9.8, 10.1, 10.3, 9.9, 10.7, 90],
                            [2, 12, 13, 11, 12.5, 12.2, 12, 11, 13, 70]])
    ours = statistics.unpaired(*(statistics.summarise(list(np.log(side))) for side in (base, other)))
    theirs = stats.ttest_ind(np.log(base), np.log(other), equal_var=False, trim=0.1)
    assert ours.p_value(ours.difference) == pytest.approx(theirs.pvalue)


def test_a_logs_last_digit_is_no_evidence():
    def verdict(rounded):
        return changes(*(Sample(TIME, {8: [time] * 9}, rounded=rounded) for time in (0.21, 0.20)), "B")[0].verdict
    assert (verdict(True), verdict(False)) == (Verdict.UNCLEAR, Verdict.BETTER)


def test_two_launches_get_no_confidence_interval():
    assert estimate(statistics.summarise(list(np.log([1, 4])))) == Estimate(pytest.approx(2), None, None, 2)
