"""Makes a launch that two sides hold count on one side only.

People make a baseline by copying a result file, and go on appending to the original. If the old launches counted on
both sides, the new ones would look like outliers among them.
"""

from collections import Counter
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from ..results import Launch, Side

# A log has no run ID, so only its results can identify a launch. Fewer rows than this can agree by chance.
_ROWS_THAT_IDENTIFY = 8

_Results = tuple[tuple[str, int, str], ...]


class Separated(NamedTuple):
    sides: list[Side]
    warnings: list[str]
    identical: list[tuple[str, str]]  # the names of two sides that hold just the same launches, and so keep them


def separate(sides: list[Side]) -> Separated:
    """A shared launch stays with the earlier side, unless the later side would then have none."""
    found = Separated([replace(side) for side in sides], [], [])
    for first, second in combinations(found.sides, 2):
        pairs = _shared(first.launches, second.launches)
        if not pairs:
            continue
        in_first, in_second = (set(map(id, launches)) for launches in zip(*pairs))
        for side, keeper, shared in (second, first, in_second), (first, second, in_first):
            rest = [launch for launch in side.launches if id(launch) not in shared]
            if rest:
                side.launches = rest
                found.warnings.append(f"{first.name} and {second.name} have {len(pairs)} launch(es) in common, which "
                                      f"count for {keeper.name} only (first: {pairs[0][0].place})")
                break
        else:
            found.identical.append((first.name, second.name))
    return found


def _shared(first: list[Launch], second: list[Launch]) -> list[tuple[Launch, Launch]]:
    by_id = {launch.run_id: launch for launch in first}
    pairs = [(by_id[launch.run_id], launch) for launch in second if launch.run_id in by_id]
    if not any(launch.from_log for launch in first + second):
        return pairs
    paired = {id(launch) for pair in pairs for launch in pair}
    first, second = ([launch for launch in side if launch.rows and id(launch) not in paired]
                     for side in (first, second))
    by_results: dict[_Results, list[Launch]] = {}
    for launch in first:
        by_results.setdefault(_results(launch), []).append(launch)
    short_ones_are_copies = _short_launches_are_copies(first, second)
    for launch in second:
        twins = by_results.get(_results(launch))
        if twins and (launch.from_log or twins[0].from_log) and (
                len(launch.rows) >= _ROWS_THAT_IDENTIFY or short_ones_are_copies):
            pairs.append((twins.pop(0), launch))
    return pairs


def _short_launches_are_copies(first: list[Launch], second: list[Launch]) -> bool:
    """Launches with few rows, such as a barrier's, are copies if one side has all of the other side's, and more."""
    fewer, more = sorted((Counter(_results(launch) for launch in side if len(launch.rows) < _ROWS_THAT_IDENTIFY)
                          for side in (first, second)), key=Counter.total)
    return fewer < more and sum(map(len, fewer.elements())) >= _ROWS_THAT_IDENTIFY


def _results(launch: Launch) -> _Results:
    """Returns the launch's results as a table prints them."""
    return tuple((row.series.benchmark, row.bytes, f"{row.value(row.metric.field) or 0:.2f}") for row in launch.rows)
