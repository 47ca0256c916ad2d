"""Reads and writes Slurm's host lists, such as "n[4-6,19],gpu07"."""

import itertools
import math
import re
from collections.abc import Iterable

# This keeps a slip such as n[1-999999999] from filling the memory.
_MAX_NAMES = 1_000_000
_NUMBERS = r"[0-9]{1,9}(?:-[0-9]{1,9})?"
_ITEM = re.compile(rf"(?:[^\[\],\s]|\[{_NUMBERS}(?:,{_NUMBERS})*\])+")


def in_order(hosts: Iterable[str]) -> list[str]:
    """Sorts n2 before n10."""
    return sorted(hosts, key=lambda host: (re.sub(r"\d+", lambda number: number[0].zfill(20), host), host))


def expand(host_list: str) -> list[str]:
    """Commas and white space separate the items. Raises ValueError if the list is malformed or too long."""
    if _ITEM.sub("", host_list).replace(",", "").strip():
        raise ValueError("it is not a host list, such as n[1-4],n7")
    names: list[str] = []
    for item in _ITEM.findall(host_list):
        # Every other part is the inside of a pair of brackets.
        parts = [_numbers(part) if index % 2 else [part] for index, part in enumerate(re.split(r"[\[\]]", item))]
        _check_count(len(names) + math.prod(map(len, parts)))
        names += map("".join, itertools.product(*parts))
    return names


def _check_count(count: int) -> None:
    if count > _MAX_NAMES:
        raise ValueError("it has more than a million names")


def _numbers(ranges: str) -> list[str]:
    """Slurm pads a range to the digits of its first number."""
    numbers: list[str] = []
    for first, _, last in (each.partition("-") for each in ranges.split(",")):
        span = range(int(first), int(last or first) + 1)
        if not span:
            raise ValueError(f"the range {first}-{last} runs backwards")
        _check_count(len(numbers) + len(span))
        numbers += (str(number).zfill(len(first)) for number in span)
    return numbers


def fold(hosts: Iterable[str]) -> str:
    """Returns the shortest usual spelling of the names, in order."""
    ranges: dict[tuple[str, bool], list[list[str]]] = {}
    for host in in_order(hosts):
        prefix, digits = re.findall(r"(?s)^(.*?)([0-9]{0,9})\Z", host)[0]
        spans = ranges.setdefault((prefix, bool(digits)), [])
        if spans and digits and digits == str(int(spans[-1][1]) + 1).zfill(len(spans[-1][0])):
            spans[-1][1] = digits
        else:
            spans.append([digits, digits])
    items = []
    for (prefix, _), spans in ranges.items():
        numbers = ",".join(first if first == last else f"{first}-{last}" for first, last in spans)
        items.append(f"{prefix}[{numbers}]" if numbers != spans[0][0] else prefix + numbers)
    return ",".join(items)
