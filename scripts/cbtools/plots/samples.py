"""Reads the files of --samples, which hold every rank's entry and exit in every iteration."""

from __future__ import annotations

import csv
from array import array
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..errors import UserError

HEADING = "run_id,benchmark,datatype,bytes,ranks,window,start,round,root,rank,host,entry_ns,exit_ns"
NO_ROOT = -1
_Key = tuple[str, str, str, int, int, str, str, str]  # The fields of Iterations, from run_id to layer.


@dataclass(frozen=True)
class Iterations:
    """One size of one launch. The matrices have a row for each iteration and a column for each rank."""

    run_id: str
    benchmark: str
    datatype: str
    size: int
    ranks: int
    window: str
    arrival: str  # The arrival pattern, or "".
    layer: str  # The raw layer, or "".
    start: str
    numbers: NDArray[np.int64]
    roots: NDArray[np.int64]
    hosts: dict[int, str]  # By rank, in the order of the columns.
    entry_us: NDArray[np.float64]  # Since the iteration's first entry.
    exit_us: NDArray[np.float64]

    @property
    def completion_us(self) -> NDArray[np.float64]:
        return np.asarray(self.exit_us.max(axis=1))

    @property
    def mean_us(self) -> NDArray[np.float64]:
        return np.asarray((self.exit_us - self.entry_us).mean(axis=1))


@dataclass
class _Lines:
    start: str
    hosts: dict[int, str] = field(default_factory=dict)
    cells: array[int] = field(default_factory=lambda: array("q"))  # iteration, root, rank, entry, exit


def holds_samples(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(len(HEADING)) == HEADING.encode()
    except OSError:
        return False


def read_samples(path: Path, wanted: Callable[[str, int, int], bool]) -> list[Iterations]:
    """Reads the samples for which wanted(benchmark, size, ranks) is true. The rest would only take up memory."""
    found: dict[_Key, _Lines] = {}
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        heading = file.readline().rstrip().split(",")
        reader = csv.reader(line for line in file if line.endswith("\n"))  # A killed job cuts its last line.
        try:
            for cells in filter(None, reader):
                if cells[0] == "run_id":  # Files that were joined may have different headings.
                    heading = cells
                    continue
                run, benchmark, datatype, size, ranks, window, start, number, root, rank, host, entry, leave, *_ = cells
                if not wanted(benchmark, int(size), int(ranks)):
                    continue
                if int(leave) < int(entry):  # As when the line was cut in its last number.
                    raise ValueError
                key = (run, benchmark, datatype, int(size), int(ranks), window,
                       cells[heading.index("arrival")] if "arrival" in heading else "",
                       cells[heading.index("layer")] if "layer" in heading else "")
                # If a size was measured again with another start, the later attempt counts.
                if key not in found or found[key].start != start:
                    found[key] = _Lines(start)
                found[key].hosts[int(rank)] = host
                found[key].cells.extend((int(number), int(root or NO_ROOT), int(rank), int(entry), int(leave)))
        except (ValueError, IndexError, OverflowError, csv.Error):
            raise UserError(f"{path}:{reader.line_num + 1}: damaged sample; remove the line or the file") from None
    # Ranks are written one after another, so a killed job may have left only the first few.
    tables = (_tabulate(key, lines) for key, lines in found.items())
    return [iterations for iterations in tables
            if iterations.numbers.size and len(iterations.hosts) >= iterations.ranks]


def _tabulate(key: _Key, lines: _Lines) -> Iterations:
    number, root, rank, entry, leave = np.frombuffer(lines.cells, dtype=np.int64).reshape(-1, 5).T
    numbers, firsts, rows = np.unique(number, return_index=True, return_inverse=True)
    ranks, columns = np.unique(rank, return_inverse=True)
    times = np.full((2, numbers.size, ranks.size), np.nan)
    times[:, rows, columns] = np.stack((entry, leave)) - entry.min()
    whole = ~np.isnan(times[0]).any(axis=1)
    times = times[:, whole]
    entry_us, exit_us = (times - times[0].min(axis=1, keepdims=True)) / 1000
    hosts = {rank: _unguarded(lines.hosts[rank]) for rank in sorted(lines.hosts)}
    return Iterations(*key, lines.start, numbers[whole], root[firsts][whole], hosts, entry_us, exit_us)


def _unguarded(text: str) -> str:
    """Removes the quote that cb adds to keep a spreadsheet from taking the text for a formula."""
    return text[1:] if len(text) > 1 and text[0] == "'" and text[1] in "=+-@\t\r" else text
