"""--max-slowdown: a comparison as a test.

The gate has one rule: it passes only if everything that the baseline has was compared, and a slowdown was ruled out.
A confirmed slowdown beyond the limit gives status 2, and anything in between gives status 3.

A slowdown is ruled out at a size if the estimate is within the limit, and twice the limit lies outside the one-sided
95% confidence interval. With a limit of 5%, an estimate of +2% passes if the interval ends at +9%, but not if it ends
at +12%. To ask that the limit itself be excluded would fail most healthy systems at ten launches.
"""

import math
from dataclasses import dataclass, field

from . import statistics
from .model import Change, Comparison, Gap, Table
from .statistics import ALPHA, MIN_LAUNCHES
from .wording import change_text, launches_text, size_text, sizes_text

PASSED, REGRESSED, UNCONFIRMED = 0, 2, 3
# More reasons than this would bury the first ones on a terminal.
_MAX_REASONS = 10
# An estimate that is exactly at the limit must not exceed it through floating-point error.
_ARITHMETIC_SLACK = 1e-9
# The two-sided p value of a one-sided test with 95% confidence. It needs no correction for the number of sizes, since
# a pass needs every size to pass.
_RULED_OUT_P = 0.1


def read_limit(word: object) -> float:
    try:
        value = float(str(word).removesuffix("%"))
    except ValueError:
        value = math.nan
    if not 0 <= value < math.inf:
        raise ValueError(f"'{word}' is not a percentage of 0 or more")
    return value


@dataclass
class TableResult:
    """The sizes of one table that keep it from passing, grouped by the reason."""

    table: Table
    tests: float  # the number of tests for which each size's p value is corrected
    limit: float  # the allowed slowdown, as the logarithm of a ratio
    # A size is in one of these lists at most, and has passed if it is in none.
    confirmed: list[Change] = field(default_factory=list)
    unconfirmed: list[Change] = field(default_factory=list)  # beyond the limit, but within the noise
    in_one_group: list[Change] = field(default_factory=list)  # beyond it in one of two groups of launches
    noisy: list[Change] = field(default_factory=list)  # within the limit, but twice the limit is not ruled out
    untested: list[Change] = field(default_factory=list)

    @property
    def status(self) -> int:
        return REGRESSED if self.confirmed else UNCONFIRMED if self.undecided else PASSED

    @property
    def undecided(self) -> list[Change]:
        return self.unconfirmed + self.in_one_group + self.noisy + self.untested

    @property
    def settled(self) -> bool:
        """Whether a sweep may stop launching this table, because a slowdown at the limit itself is ruled out.

        This is stricter than a pass. A sweep that stopped at the first estimate just inside the limit would pass too
        often.
        """
        return not self.undecided and all(map(self.clearly_within, self.table.changes))

    def slowdown(self, difference: float) -> float:
        # Less bandwidth is more time for the same bytes.
        return -difference if self.table.metric.higher_is_better else difference

    def excess(self, change: Change) -> float:
        """Returns how far the estimate lies beyond the limit, as a logarithm. It is negative within the limit."""
        return self.slowdown(math.log(change.other.value / change.base.value)) - self.limit

    def clearly_within(self, change: Change) -> bool:
        """Returns whether a slowdown at the limit is ruled out with 95% confidence."""
        contrast = change.contrast
        return contrast is not None and contrast.p_value(-self.excess(change)) < _RULED_OUT_P

    def room(self, change: Change) -> float:
        """Returns how far the estimate lies below twice the allowed slowdown, as a logarithm."""
        return math.log1p(2 * math.expm1(self.limit)) - self.limit - self.excess(change)

    def worst(self) -> str:
        change = max(self.confirmed, key=self.excess)
        return f"{self.table.series.title()}, at {size_text(change.bytes)}: {change.words}"

    def undecided_reasons(self) -> list[str]:
        table, found = self.table, []
        if self.unconfirmed:
            needs = [(change.contrast.launches_to_confirm(self.excess(change), self.tests), change)
                     for change in self.unconfirmed if change.contrast]
            needed, change = min(needs, key=lambda need: (need[0] or math.inf, -self.excess(need[1])))
            found.append(f"{self._sizes(self.unconfirmed)} the estimate is beyond the limit but within the noise; at "
                         f"{size_text(change.bytes)} {change_text(table.other, table.metric, change.percent)}, and "
                         f"{launches_text(needed)} would decide")
        if self.in_one_group:
            found.append(f"{self._sizes(self.in_one_group)} the launches run at two speeds, and at one of them "
                         f"{table.other} is beyond the limit")
        if self.noisy:
            found.append(f"{self._sizes(self.noisy)} the noise could hide twice the allowed slowdown; "
                         f"{self._advice_on_noise()}")
        if self.untested:
            found.append(f"{self._sizes(self.untested)} {table.other} or {table.base} has too few launches; "
                         f"a verdict needs {MIN_LAUNCHES} a side")
        return [f"{table.series.title()}: {text}" for text in found]

    def _advice_on_noise(self) -> str:
        """Says what would decide the noisy sizes."""
        contrasts = [(change.contrast, self.room(change)) for change in self.noisy if change.contrast]
        needs = [contrast.launches_to_confirm(room, statistics.ALPHA / _RULED_OUT_P) for contrast, room in contrasts]
        if None not in needs:
            return f"{launches_text(max(filter(None, needs)))} would decide"
        if any(contrast.rounding for contrast, _ in contrasts):
            return "the two decimals of a log are too few for so small a result, so use --json files or a higher limit"
        return "more launches are unlikely to decide, so raise the limit"

    def _sizes(self, changes: list[Change]) -> str:
        return "at " + sizes_text({change.bytes for change in changes}, (change.bytes for change in self.table.changes))


@dataclass
class Outcome:
    """The gate's result over all tables."""

    limit_pct: float
    tables: list[TableResult]
    gaps: list[Gap]

    @property
    def status(self) -> int:
        statuses = {result.status for result in self.tables}
        if REGRESSED in statuses:
            return REGRESSED
        return PASSED if statuses == {PASSED} and not self.gaps else UNCONFIRMED

    def reasons(self) -> list[str]:
        """Returns a line for each reason for the status."""
        limit = f"a slowdown of more than {self.limit_pct:g}%"
        missing = list(dict.fromkeys(gap.text for gap in self.gaps))
        if self.status == REGRESSED:
            slow = [result for result in self.tables if result.confirmed]
            worst = max(slow, key=lambda result: max(map(result.excess, result.confirmed)))
            count = sum(len(result.confirmed) for result in slow)
            return [f"{limit} is confirmed at {count} size(s); the worst is {worst.worst()}",
                    *(f"also, {text}" for text in missing)]
        if self.status == UNCONFIRMED:
            undecided_reasons = missing + [text for result in self.tables for text in result.undecided_reasons()]
            return [f"cannot rule out {limit}: {text}" for text in undecided_reasons or ["there is nothing to compare"]]
        has_outliers = any(result.table.outlier_launches for result in self.tables)
        excluded = "; outlier launches were excluded, see the warnings" * has_outliers
        open_sizes = sum(not result.clearly_within(change) for result in self.tables for change in result.table.changes)
        hidden = (f"; at {open_sizes} size(s) one could still hide in the noise, but not one of "
                  f"{2 * self.limit_pct:g}%") * (open_sizes > 0)
        return [f"{limit} is not confirmed, and no estimate is beyond it{hidden}{excluded}"]

    def lines(self) -> list[str]:
        reasons = self.reasons()
        rest = len(reasons) - _MAX_REASONS
        return reasons[:_MAX_REASONS] + [f"and {rest} more; --format=json has them all"] * (rest > 0)


def evaluate(comparison: Comparison, limit_pct: float) -> Outcome:
    """Applies the limit to every table.

    A false alarm in any table would fail the gate. So the correction for multiple tests covers the sizes of all tables,
    and every interim look that a sweep may take at its results.
    """
    total = sum(len(table.changes) for table in comparison.tables)
    limit = math.log1p(limit_pct / 100)
    return Outcome(limit_pct, [_evaluate_table(table, limit, total) for table in comparison.tables], comparison.gaps)


def _evaluate_table(table: Table, limit: float, total: int) -> TableResult:
    result = TableResult(table, total * table.looks, limit)
    p_values = {change.bytes: change.contrast.p_value(result.excess(change))
                for change in table.changes if change.contrast}
    tests = statistics.hochberg_factor(p_values.values(), result.tests / len(table.changes))
    for change in table.changes:
        if change.contrast is None:
            result.untested.append(change)
        elif p_values[change.bytes] * tests < ALPHA:
            result.confirmed.append(change)
        elif result.excess(change) > _ARITHMETIC_SLACK:
            result.unconfirmed.append(change)
        elif any(result.slowdown(difference) > limit + _ARITHMETIC_SLACK for difference in change.contrast.by_group):
            result.in_one_group.append(change)
        elif change.contrast.p_value(result.room(change)) >= _RULED_OUT_P:
            result.noisy.append(change)
    return result
