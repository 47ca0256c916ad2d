"""Reads the model's measurements from a plain CSV file, whose columns docs/reference/model.md describes."""

import csv
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from ..errors import UserError
from .machine import DISTANCES, MAPPINGS, MAX_RANKS, Machine, star
from .measurements import MeasuredTimes, Measurements
from .trees import BCAST, CHAIN, DEFAULT_CHAINS, LINEAR, OPERATIONS, REDUCE, Case, algorithm_of

_OTHER_NAMES = {"mapby": "distance", "p": "ranks", "cores": "ranks", "bytes": "size", "latency_us": "latency"}
_COLUMNS = ("distance", "ranks", "size", "latency", "min", "max", "algorithm", "operation", "mapping")
_IN_NAMES = {"operation": {"reduce": REDUCE, "bcast": BCAST, "broadcast": BCAST},
             "mapping": {name: name for name in MAPPINGS}}
_COMMENT = re.compile(r"#(?!(N/A|REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!)$)")  # A spreadsheet's errors are no comments.
Cells = dict[str, str]


def is_table(path: str) -> bool:
    if Path(path).suffix.lower() != ".csv" or not Path(path).is_file():
        return False
    with open(path, "rb") as file:
        return b"run_id" not in file.read(4096)


def read_table(path: str, machine: Machine | None, chains: int, found: Measurements) -> None:
    collectives: dict[tuple[str, str, str, str, int], list[tuple[int, MeasuredTimes]]] = defaultdict(list)
    others: Counter[str] = Counter()
    for line, cells in _rows(path):
        try:
            size, mean = _whole(cells, "size", 0, 1 << 50), _time(cells, "latency")
            if not mean:
                raise ValueError("'latency' must be more than 0")
            distance = _choice(cells, "distance", tuple(DISTANCES)) if "distance" in cells else ""
            if "ranks" not in cells:
                found.messages[distance][size].append(mean)
                continue
            operation = _said(path, cells, "operation", OPERATIONS)
            word = cells.get("algorithm", LINEAR).lower().removesuffix(".0")
            algorithm = algorithm_of(operation, word)
            if algorithm is None or distance and algorithm != LINEAR:
                others[word] += 1
                continue
            mapping = "" if distance else _said(path, cells, "mapping", MAPPINGS)
            key = operation, algorithm, distance, mapping, _whole(cells, "ranks", 2, MAX_RANKS)
            collectives[key].append((size, MeasuredTimes(_time(cells, "max") or None, mean, _time(cells, "min"))))
        except ValueError as error:
            raise UserError(f"{path}:{line}: {error}") from None
    for (operation, algorithm, distance, mapping, ranks), rows in collectives.items():
        if distance:
            locations = star(distance, ranks)
        elif machine:
            locations = machine.place(ranks, mapping)
        else:
            raise UserError(f"{path} does not say where its ranks ran: describe the machine, with --cores-per-node")
        sizes = found.collectives[Case(operation, algorithm, mapping, locations,
                                       chains=chains if algorithm == CHAIN else DEFAULT_CHAINS)]
        for size, times in rows:
            sizes[size].append(times)
    found.warnings += [f"{path}: {count} row(s) of algorithm {word!r:.40} were left out: the model does not cover it"
                       for word, count in others.items()]


def _rows(path: str) -> Iterator[tuple[int, Cells]]:
    heading: list[str] = []
    rows = 0
    with open(path, encoding="utf-8-sig", newline="") as file:
        try:
            first = next((line for line in file if line.strip() and not line.startswith("#")), "")
            file.seek(0)
            reader = csv.reader(file, delimiter=max(",;\t", key=first.count), skipinitialspace=True, strict=True)
            for cells in reader:
                cells = [cell.strip() for cell in cells]
                if not any(cells) or _COMMENT.match(cells[0]):
                    continue
                names = [_OTHER_NAMES.get(cell.lower(), cell.lower()) for cell in cells]
                if not heading:
                    heading = _checked(names)
                elif len(cells) != len(heading):
                    raise ValueError(f"{len(cells)} columns, where the heading has {len(heading)}")
                elif names != heading:
                    rows += 1
                    yield reader.line_num, dict(zip(heading, cells))
        except UnicodeDecodeError:
            raise UserError(f"{path}: this is not UTF-8 text; save it as that") from None
        except (ValueError, csv.Error) as error:
            raise UserError(f"{path}:{reader.line_num}: {error}") from None
    if not rows:
        raise UserError(f"{path}: there are no rows in this file")


def _checked(heading: list[str]) -> list[str]:
    for name in _COLUMNS:
        if heading.count(name) > 1:
            raise ValueError(f"two columns give '{name}'")
    have = set(heading)
    if not ({"size", "latency"} <= have and ("distance" in have or {"algorithm", "ranks"} <= have)):
        raise ValueError("the first line must name columns: size, latency, and either distance or algorithm and ranks")
    if "algorithm" in have and "ranks" not in have:
        raise ValueError("there is a column 'algorithm', but no column 'ranks'")
    return heading


def _number(text: str) -> float:
    return float(text) if re.fullmatch(r"\+?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?", text) else math.nan


def _whole(cells: Cells, name: str, minimum: int, maximum: int) -> int:
    value = _number(cells[name])
    if not (minimum <= value <= maximum and value.is_integer()):
        raise ValueError(f"'{name}' cannot be {cells[name]!r:.40}: it is a whole number from {minimum} to {maximum}")
    return int(value)


def _time(cells: Cells, name: str) -> float | None:
    if name != "latency" and not cells.get(name):
        return None
    value = _number(cells[name])
    if not (value == 0 or 1e-6 <= value < 1e12):
        raise ValueError(f"'{name}' cannot be {cells[name]!r:.40}: it is a time in microseconds, such as 1.25")
    return value


def _choice(cells: Cells, name: str, allowed: tuple[str, ...]) -> str:
    if cells[name].lower() not in allowed:
        raise ValueError(f"'{name}' cannot be {cells[name]!r:.40}: it is one of {', '.join(allowed)}")
    return cells[name].lower()


def _said(path: str, cells: Cells, name: str, allowed: tuple[str, ...]) -> str:
    """Returns the operation or the mapping, from its column or else from a word in the file's name."""
    if name in cells:
        return _choice(cells, name, allowed)
    words = re.findall("[a-z]+", Path(path).stem.lower())
    meant = {_IN_NAMES[name][word] for word in words if word in _IN_NAMES[name]}
    if not meant and name == "operation" and "nbft" in words:  # A "non-blocking flat tree".
        return BCAST
    if len(meant) != 1:
        raise ValueError(f"the {name} is not given: add a column '{name}', or put one of {', '.join(allowed)} in the "
                         "file's name")
    return meant.pop()
