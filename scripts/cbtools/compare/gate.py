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
_MOST_REASONS = 10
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
class Judged:
    """One table's sizes, by what stands against them."""

    table: Table
    tests: float  # for which each size's test is corrected
    limit: float  # as a logarithm
    confirmed: list[Change] = field(default_factory=list)
    doubtful: list[Change] = field(default_factory=list)  # beyond the limit, but within the noise
    partly: list[Change] = field(default_factory=list)  # beyond it in one of two groups of launches
    noisy: list[Change] = field(default_factory=list)  # within the limit, but twice the limit is not ruled out
    untested: list[Change] = field(default_factory=list)

    @property
    def status(self) -> int:
        return REGRESSED if self.confirmed else UNCONFIRMED if self.undecided else PASSED

    @property
    def undecided(self) -> list[Change]:
        return self.doubtful + self.partly + self.noisy + self.untested

    @property
    def settled(self) -> bool:
        """An estimate just inside the limit is not: to stop at the first such would favour a pass."""
        return not self.undecided and all(map(self.clearly_within, self.table.changes))

    def slowdown(self, difference: float) -> float:
        # Less bandwidth is more time for the same bytes.
        return -difference if self.table.metric.higher_is_better else difference

    def excess(self, change: Change) -> float:
        return self.slowdown(math.log(change.other.value / change.base.value)) - self.limit

    def clearly_within(self, change: Change) -> bool:
        """Whether a slowdown at the limit is ruled out, with 95% confidence."""
        contrast = change.contrast
        return contrast is not None and contrast.p_value(-self.excess(change)) < _RULED_OUT_P

    def room(self, change: Change) -> float:
        """Returns how far the estimate lies below twice the allowed slowdown, as a logarithm."""
        return math.log1p(2 * math.expm1(self.limit)) - self.limit - self.excess(change)

    def worst(self) -> str:
        change = max(self.confirmed, key=self.excess)
        return f"{self.table.series.title()}, at {size_text(change.bytes)}: {change.words}"

    def doubts(self) -> list[str]:
        table, found = self.table, []
        if self.doubtful:
            needs = [(change.contrast.launches_to_confirm(self.excess(change), self.tests), change)
                     for change in self.doubtful if change.contrast]
            needed, change = min(needs, key=lambda need: (need[0] or math.inf, -self.excess(need[1])))
            found.append(f"{self._sizes(self.doubtful)} the estimate is beyond the limit but within the noise; at "
                         f"{size_text(change.bytes)} {change_text(table.other, table.metric, change.percent)}, and "
                         f"{launches_text(needed)} would decide")
        if self.partly:
            found.append(f"{self._sizes(self.partly)} the launches run at two speeds, and at one of them "
                         f"{table.other} is beyond the limit")
        if self.noisy:
            found.append(f"{self._sizes(self.noisy)} the noise could hide twice the allowed slowdown; {self._cure()}")
        if self.untested:
            found.append(f"{self._sizes(self.untested)} {table.other} or {table.base} has too few launches; "
                         f"a verdict needs {MIN_LAUNCHES} a side")
        return [f"{table.series.title()}: {text}" for text in found]

    def _cure(self) -> str:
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
    limit_pct: float
    tables: list[Judged]
    gaps: list[Gap]

    @property
    def status(self) -> int:
        statuses = {judged.status for judged in self.tables}
        if REGRESSED in statuses:
            return REGRESSED
        return PASSED if statuses == {PASSED} and not self.gaps else UNCONFIRMED

    def reasons(self) -> list[str]:
        """Why it has that status, a line for each reason."""
        limit = f"a slowdown of more than {self.limit_pct:g}%"
        missing = list(dict.fromkeys(gap.text for gap in self.gaps))
        if self.status == REGRESSED:
            slow = [judged for judged in self.tables if judged.confirmed]
            worst = max(slow, key=lambda judged: max(map(judged.excess, judged.confirmed)))
            count = sum(len(judged.confirmed) for judged in slow)
            return [f"{limit} is confirmed at {count} size(s); the worst is {worst.worst()}",
                    *(f"also, {text}" for text in missing)]
        if self.status == UNCONFIRMED:
            doubts = missing + [text for judged in self.tables for text in judged.doubts()]
            return [f"cannot rule out {limit}: {text}" for text in doubts or ["there is nothing to compare"]]
        wild = "; wild launches were set aside, see the warnings" * any(judged.table.wild for judged in self.tables)
        open_sizes = sum(not judged.clearly_within(change) for judged in self.tables for change in judged.table.changes)
        hidden = (f"; at {open_sizes} size(s) one could still hide in the noise, but not one of "
                  f"{2 * self.limit_pct:g}%") * (open_sizes > 0)
        return [f"{limit} is not confirmed, and no estimate is beyond it{hidden}{wild}"]

    def lines(self) -> list[str]:
        reasons = self.reasons()
        rest = len(reasons) - _MOST_REASONS
        return reasons[:_MOST_REASONS] + [f"and {rest} more; --format=json has them all"] * (rest > 0)


def judge(comparison: Comparison, limit_pct: float) -> Outcome:
    """The correction covers all tables, since any one of them fails the test, and every look that a sweep may take."""
    total = sum(len(table.changes) for table in comparison.tables)
    return Outcome(limit_pct, [_judged(table, math.log1p(limit_pct / 100), total) for table in comparison.tables],
                   comparison.gaps)


def _judged(table: Table, limit: float, total: int) -> Judged:
    judged = Judged(table, total * table.looks, limit)
    p_values = {change.bytes: change.contrast.p_value(judged.excess(change))
                for change in table.changes if change.contrast}
    tests = statistics.tests_that_count(p_values.values(), judged.tests / len(table.changes))
    for change in table.changes:
        if change.contrast is None:
            judged.untested.append(change)
        elif p_values[change.bytes] * tests < ALPHA:
            judged.confirmed.append(change)
        elif judged.excess(change) > _ARITHMETIC_SLACK:
            judged.doubtful.append(change)
        elif any(judged.slowdown(difference) > limit + _ARITHMETIC_SLACK for difference in change.contrast.by_group):
            judged.partly.append(change)
        elif change.contrast.p_value(judged.room(change)) >= _RULED_OUT_P:
            judged.noisy.append(change)
    return judged
