"""Presents the results of cb_guidelines, for `cb_report guidelines` and the page.

The verdicts were made by the launch itself, so nothing is tested here.
"""

from __future__ import annotations

import argparse
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from .console import warn, write
from .errors import UserError
from .results import Launch, Record, load
from .results.text import printable

HEADINGS = ("Operation", "Size", "Library (us)", "Rival (us)", "Gain", "p", "Guideline", "Rival")
_LEGEND = ("Times are medians, from the first rank's entry to the last rank's exit. Gain is the library's time over "
           "the rival's. p is corrected for the number of comparisons.")
_WORDS = (0, 6, 7, 8)  # the columns that hold words, and so are aligned to the left


@dataclass(frozen=True)
class Comparison:
    cells: tuple[str, ...]  # one for each of HEADINGS
    gain: float
    violation: bool
    fastest: bool  # whether its rival is the fastest of those that violate this guideline at this size

    @property
    def verdict(self) -> str:
        return "violation" if self.violation else ""


@dataclass(frozen=True)
class Findings:
    """What one launch of cb_guidelines found."""

    title: str
    summary: str
    comparisons: list[Comparison]
    skipped: list[str]
    arrival: str  # the arrival pattern, or ""

    @property
    def ranked(self) -> list[Comparison]:
        return sorted((each for each in self.comparisons if each.fastest), key=lambda each: -each.gain)


def findings(launches: Iterable[Launch]) -> list[Findings]:
    """Returns the findings of each launch of cb_guidelines. Raises UserError for a damaged record."""
    found = []
    for launch in launches:
        if launch.run.get("program") == "cb_guidelines" or launch.of_type("comparison", "skipped"):
            try:
                found.append(_findings(launch))
            except ValueError as error:
                raise UserError(f"{launch.place}: damaged: in a record of this launch, {error}") from None
    return found


def legend(found: Iterable[Findings]) -> str:
    if any(each.arrival for each in found):
        return f"{_LEGEND} Under an arrival pattern, times begin at the last rank's entry."
    return _LEGEND


def _findings(launch: Launch) -> Findings:
    # A comparison is also recognised by its fields, so that a mistyped "type" cannot hide a violation.
    comparisons = [_comparison(record) for record in launch.records
                   if record["type"] == "comparison" or "guideline" in record]
    ranks = launch.run.get("ranks") or next((record.get("ranks") for record in launch.records), None)
    arrival = next((str(record["arrival"]) for record in launch.records if record.get("arrival")), "")
    facts = [ranks and f"{ranks} ranks", arrival and f"arrival {arrival}",
             launch.run.get("nodes") and f"{launch.run['nodes']} node(s)",
             launch.run.get("mpi"), launch.transport.get("path"),
             *(f"{key}={value}" for key, value in launch.labels.items()), launch.run.get("date") or launch.run_id]
    return Findings(", ".join(str(fact) for fact in facts if fact), _summary(launch, comparisons), comparisons,
                    _skipped(launch.of_type("skipped")), arrival)


def _summary(launch: Launch, comparisons: Sequence[Comparison]) -> str:
    method = next(iter(launch.of_type("guidelines")), None)
    # A CSV file has neither a run record nor the closing one.
    if method is None and ("schema" in launch.run or not comparisons):
        return f"No verdict: {launch.reason or 'the launch ended early'}."
    text = f"{sum(each.violation for each in comparisons)} of {len(comparisons)} comparisons violate a guideline"
    if method is None:
        return text + "."
    if method.get("comparisons") != len(comparisons):
        raise ValueError(f"'comparisons' is {method.get('comparisons')!r:.40}, but the file has {len(comparisons)}")
    return (f"{text} ({_text(method, 'test')}, {_number(method, 'blocks'):g} blocks, "
            f"alpha {_number(method, 'alpha'):g}, relevance {_number(method, 'relevance_pct'):g}%).")


def _number(record: Record, key: str) -> float:
    try:
        value = float(record[key])
    except (KeyError, TypeError, ValueError, OverflowError):
        value = math.nan
    if not 0 <= value < math.inf:
        raise ValueError(f"'{key}' cannot be {record.get(key)!r:.40}")
    return value


def _text(record: Record, key: str) -> str:
    if not isinstance(text := record.get(key), str):
        raise ValueError(f"'{key}' cannot be {text!r:.40}")
    return text


def _flag(record: Record, key: str) -> bool:
    if (word := str(record.get(key)).lower()) not in ("true", "false"):
        raise ValueError(f"'{key}' cannot be {record.get(key)!r:.40}")
    return word == "true"


def _size(record: Record, key: str) -> str:
    from .compare import size_text  # loads SciPy, which --help must do without

    return size_text(int(_number(record, key)))


def _operation(record: Record) -> str:
    reduction = record.get("reduction")
    return f"{_text(record, 'operation')}, {_text(record, 'datatype')}" + (
        f", {reduction}" if reduction not in (None, "sum") else "")


def _comparison(record: Record) -> Comparison:
    guideline, gain = _text(record, "guideline"), _number(record, "gain")
    rival = f"size {_size(record, 'rival_bytes')}" if guideline == "monotonicity" else _text(record, "rival")
    cells = (_operation(record), _size(record, "bytes"), f"{_number(record, 'library_us'):.2f}",
             f"{_number(record, 'rival_us'):.2f}", f"{gain:.2f}x", f"{_number(record, 'adjusted_p'):.2g}",
             guideline, rival)
    return Comparison(cells, gain, _flag(record, "violation"), _flag(record, "fastest"))


def _skipped(records: Iterable[Record]) -> list[str]:
    """Returns a line for each operation and each reason for which it was skipped."""
    groups: dict[tuple[str, str], list[Record]] = {}
    for record in records:
        groups.setdefault((_operation(record), _text(record, "reason")), []).append(record)
    lines = []
    for (operation, reason), group in groups.items():
        smallest: dict[str, list[str]] = {}
        for rival in dict.fromkeys(str(record.get("rival") or "") for record in group):
            first = next(record for record in group if str(record.get("rival") or "") == rival)
            smallest.setdefault(_size(first, "bytes"), []).append(rival)
        lines += [f"{operation}{' by ' * any(rivals)}{', '.join(rivals)}, from {size} on: {reason}"
                  for size, rivals in smallest.items()]
    return lines


def _table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(len(cell) for cell in column) for column in zip(*rows)]
    for row in rows:
        yield "  ".join(cell.ljust(width) if place in _WORDS else cell.rjust(width)
                        for place, (cell, width) in enumerate(zip(row, widths))).rstrip()


def _lines(found: Findings, detail: bool) -> Iterator[str]:
    yield from (found.title, found.summary, "")
    if found.ranked:
        yield from _table([(*HEADINGS[:-1], "Fastest rival"), *(each.cells for each in found.ranked)])
        yield ""
    if detail and found.comparisons:
        yield from _table([(*HEADINGS, "Verdict"), *((*each.cells, each.verdict) for each in found.comparisons)])
        yield ""
    if found.skipped:
        yield from (f"Skipped: {text}" for text in found.skipped)
        yield ""


def add_command(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    command = commands.add_parser(
        "guidelines", help="show the violations that cb_guidelines found",
        description="Show each launch of cb_guidelines: its violations by gain, with the fastest rival.")
    command.add_argument("paths", nargs="+", metavar="PATH", help="result files, or folders of them")
    command.add_argument("--detail", action="store_true", help="show every comparison too")
    command.add_argument("-o", "--output", metavar="FILE", help="write here, not to standard output")
    command.set_defaults(run=_run)


def _run(args: argparse.Namespace) -> int:
    results = load(args.paths)
    warn(results.warnings)
    found = findings(results.launches)
    if not found:
        raise UserError("the files hold no launch of cb_guidelines; name what it wrote with --json")
    lines = [*(line for each in found for line in _lines(each, args.detail)), legend(found)]
    write(args.output, "".join(printable(line) + "\n" for line in lines))
    return 0
