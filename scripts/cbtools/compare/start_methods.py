"""Finds the few launches of a side that did not start their ranks in the way that the others did.

When a launch cannot start its ranks on the synchronised clock, cb falls back to a barrier. That changes the times a
little, and says nothing about the library under test. Such rows are excluded and named, and the other launches decide.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ..results import Launch, Row
from .outliers import max_outliers
from .statistics import MIN_LAUNCHES


class Excluded(NamedTuple):
    launch: Launch
    row: Row
    start: str
    usual_start: str


def _start(launch: Launch, row: Row) -> str:
    """Returns the method without its parameter, as in "window" for window:50, or "" if it is not recorded."""
    return str(row.fields.get("start") or launch.settings.get("start") or "").partition(":")[0]


def exceptions(launches: Sequence[tuple[Launch, list[Row]]]) -> list[Excluded]:
    """Returns the rows to exclude from launches of one series that have the same set-up otherwise.

    At each size, as many launches may be excluded as may be outliers, and one in any case, provided that enough for a
    verdict remain. More than that are no accident: a slow library can itself cause the fall-back.
    """
    by_size: dict[int, list[tuple[Launch, Row, str]]] = {}
    for launch, rows in launches:
        for row in rows:
            if start := _start(launch, row):
                by_size.setdefault(row.bytes, []).append((launch, row, start))
    excluded = []
    for found in by_size.values():
        counts = Counter({id(launch): start for launch, _, start in found}.values())
        (usual, usual_count), = counts.most_common(1)
        if usual_count >= MIN_LAUNCHES and counts.total() - usual_count <= max(1, max_outliers(counts.total())):
            excluded += [Excluded(launch, row, start, usual) for launch, row, start in found if start != usual]
    return excluded
