"""Corrects the algorithm and bus bandwidths of collectives in result files of earlier releases.

Those releases divided the bytes by the mean time over ranks. The data has not moved until the last rank has left, so
that bandwidth can be many times the link's rate. cb now divides by the completion time, and records it as bus_time_us.
"""

import math
import re
from typing import Any


def correct_bandwidths(fields: dict[str, Any], suite: str) -> None:
    """Rescales a row's bandwidths to the completion time, unless they were computed from it."""
    bandwidth = _positive(fields, "algorithm_mb_per_s")
    if not bandwidth or "bus_time_us" in fields:
        return
    # With overlap, the bandwidths are those of the call alone, for which no completion time is recorded.
    overlaps = "pure_us" in fields
    old_us = _positive(fields, "pure_us" if overlaps else "time_us")
    new_us = _positive(fields, "pure_max_us") if overlaps else _positive(fields, "completion_us", "max_us")
    moved_bytes = _positive(fields, "carried_bytes", "bytes") * _parts(fields, suite)
    if not (old_us and new_us and moved_bytes):
        return
    # A new row lacks bus_time_us too if it was appended to an old CSV file, so the bandwidth must tell which time
    # was used. Taking the nearer time allows for digits that a spreadsheet has dropped.
    used_us = moved_bytes / bandwidth
    if abs(math.log(used_us / old_us)) < abs(math.log(used_us / new_us)):
        for name in "algorithm_mb_per_s", "bus_mb_per_s":
            if value := _positive(fields, name):
                fields[name] = value * old_us / new_us
        fields["bus_time_us"] = new_us


def _positive(fields: dict[str, Any], *names: str) -> float:
    """Returns the first of these fields that holds a plausible positive number, or 0."""
    values = (fields.get(name) for name in names)
    return next((value for value in values if isinstance(value, (int, float)) and 1e-30 < value < 1e30), 0)


def _parts(fields: dict[str, Any], suite: str) -> int:
    """Returns how many times the row's size the whole array is, as the bus() functions in collective/ do."""
    name = fields["benchmark"]
    if "reduce_scatter" in name:
        size_is_one_part = suite == "imb" or "_share" in name
    else:
        size_is_one_part = bool(re.search("gather|scatter|alltoall", name))
    return int(fields.get("ranks", 1)) if size_is_one_part else 1
