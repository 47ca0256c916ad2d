"""--max-slowdown: a comparison as a test."""

import math

from .model import Comparison
from .statistics import Contrast
from .wording import size_text

PASSED, REGRESSED, UNCONFIRMED = 0, 2, 3


def judge(comparison: Comparison, limit_pct: float) -> tuple[int, str]:
    """The exit status, and why. The correction covers all tables, since any one of them fails the test."""
    rows = [(table, change) for table in comparison.tables for change in table.changes]
    beyond, doubtful, untested = [], 0, 0
    for table, change in rows:
        if change.error is None or change.freedom is None:
            untested += 1
            continue
        # Less bandwidth is more time for the same bytes.
        slowdown = math.log(change.other.value / change.base.value) * (-1 if table.metric.higher_is_better else 1)
        excess = slowdown - math.log1p(limit_pct / 100)
        if excess > Contrast(slowdown, change.error, change.freedom).margin(len(rows)):
            beyond.append((slowdown, f"{table.series.title()}, at {size_text(change.bytes)}: {change.words}"))
        doubtful += excess > 0
    limit = f"a slowdown of more than {limit_pct:g}%"
    if beyond:
        return REGRESSED, f"{limit} is confirmed at {len(beyond)} size(s); the worst is {max(beyond)[1]}"
    if untested:
        return UNCONFIRMED, f"cannot test for {limit}: too few launches at {untested} of {len(rows)} sizes"
    if failed := sum(comparison.failed[1:]):
        return UNCONFIRMED, f"cannot rule out {limit}: {failed} launch(es) failed"
    return PASSED, f"{limit} is not confirmed" + (
        f"; {doubtful} size(s) are beyond it but within the noise; more launches would tell" if doubtful else "")
