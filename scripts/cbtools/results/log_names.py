"""Reads what the path of a log says about its launch.

An OSU table does not state how many ranks ran a collective, and in some versions not where the buffers were.
People put these facts in the names of files and folders instead, beside launch counters, dates and job IDs.
"""

import os
import re
from collections.abc import Collection, Iterator
from itertools import zip_longest

# These tell one launch from another, and say nothing about what was measured.
_INCIDENTAL = re.compile("|".join([
    r"(?<![a-z])(?:(?:jobid|slurm|lsf|pbs)[-_.= ]?\d+|job[-_.= ]?\d{3,})(?![a-z\d]|[-_ ](?:nodes|ranks))",
    r"(?<=\.)[oe]\d+",  # PBS's job.o1234
    r"ƒ\w+|(?<=flux-)f[a-z\d]+",  # Flux's job IDs
    r"(?<!\d)20\d\d[-_./]\d\d[-_./]\d\d(?:[-_T ]\d\d[-_.:]?\d\d(?:[-_.:]?\d\d)?Z?(?!\d))?",
    r"(?<![a-z\d])\d{5,}(?:T\d+Z?)?(?![a-z\d]|[-_ ](?:nodes|ranks))",  # a job ID, or a date without separators
    r"\.(?:txt|log|out|gz)\b"]), re.IGNORECASE)

# The number after such a word may still be a job size, as in run4 and run64.
_COUNTER_WORDS = {"run", "rep", "repeat", "iter", "iteration", "trial", "try", "launch", "job"}

_UNITS = {"nodes": "nodes", "node": "nodes", "ranks": "ranks", "procs": "ranks", "tasks": "ranks", "np": "ranks",
          "ppn": "ranks per node"}
_UNIT = "|".join(_UNITS)
# "4_nodes" and "nodes-4". In "1_nodes_4" either number could be the count, so neither is taken.
_DETACHED_COUNT = re.compile(rf"(?<![a-z\d])(?:(\d+)[-_ ]({_UNIT})(?![a-z\d]|[-_= ]\d)"
                             rf"|(?<!\d[-_ ])({_UNIT})[-_ ](\d+)|({_UNIT}|n|size)=(\d+))", re.IGNORECASE)
_NUMBER_FIRST = re.compile(rf"(?P<count>\d+)(?P<unit>{_UNIT}|n)", re.IGNORECASE)
# "node3" and "n003" are host names, not counts.
_UNIT_FIRST = re.compile(rf"(?!node\d|n0)(?P<unit>{_UNIT}|n|size)(?P<count>\d+)", re.IGNORECASE)
# "dd", "h d", "h2d" and "host to device".
_BUFFERS = re.compile(r"\b(?:([dh])([dh])|([dhm]|device|host|managed)(?:2| to |to| )([dhm]|device|host|managed))\b")


def stated_in(path: str) -> dict[str, str]:
    """Returns the job size and buffers that a path states, such as {"nodes": "4 nodes"} for 4nodes/bcast-1.txt.

    The key "size" is a count whose unit is not clear, such as n4, size4 or 4x32.
    """
    stated: dict[str, str] = {}
    for name in _INCIDENTAL.sub("", os.path.abspath(path)).split(os.sep):
        name = _DETACHED_COUNT.sub(lambda found: "".join(filter(None, found.groups())), name)
        words = re.findall(r"[^\W_]+", name)
        stated.update(_counts(words))
        if found := _BUFFERS.search(" ".join(words).lower()):
            stated["buffers"] = "buffers " + " ".join(place[0].upper() for place in found.groups() if place)
    return stated


def _counts(words: list[str]) -> Iterator[tuple[str, str]]:
    unclear = [word for word in words if re.fullmatch(r"\d+x\d+", word)]
    for word in words:
        pattern = _NUMBER_FIRST if word[0].isdigit() else _UNIT_FIRST
        if pattern.sub("", word):
            continue  # A word counts only if it consists of counts, as "n4ppn32" does.
        for found in pattern.finditer(word):
            count = int(found["count"])
            if unit := _UNITS.get(found["unit"].lower()):
                yield unit, f"{count} {unit}"
            else:
                # To srun, N4 is four nodes and n4 is four ranks.
                unclear.append(f"size {count}" if len(found["unit"]) > 1 else f"{found['unit']}{count}")
    if unclear:
        yield "size", " ".join(unclear)


def differing_pair(paths: Collection[str], benchmarks: Collection[str]) -> tuple[str, str] | None:
    """Returns two of the paths that differ in more than a launch counter, a date or a job ID, or None."""
    ignored = {"osu", "imb", "cb", *_COUNTER_WORDS, *"_".join(benchmarks).split("_")}
    by_words: dict[tuple[str, ...], str] = {}
    numbers: dict[str, list[int]] = {}
    for path in sorted(paths):
        name = _INCIDENTAL.sub("", os.path.abspath(path)).lower()
        words = (word for word in re.findall(r"[^\W\d_]+", name) if word not in ignored)
        by_words.setdefault(tuple(words), path)
        numbers[path] = [int(number) for number in re.findall(r"\d+", name)]
    if len(by_words) > 1:
        first, second, *_ = by_words.values()
        return first, second
    # A name that lacks a number is the first of its kind, as bcast.txt is beside bcast-2.txt.
    for column in zip_longest(*numbers.values(), fillvalue=1):
        if not _is_counter(set(column)):
            path_with = dict(zip(column, numbers))
            return path_with[min(column)], path_with[max(column)]
    return None


def _is_counter(values: set[int]) -> bool:
    """Returns whether the numbers count launches, as 7, 8, 9 and 1, 2, 3, 5 do. 4, 64 and 1, 2, 4 are job sizes."""
    if max(values) - min(values) < len(values):
        return True
    # A launch that failed leaves a gap.
    return min(values) <= 1 and max(values) < 2 * len(values) and any(value.bit_count() > 1 for value in values)
