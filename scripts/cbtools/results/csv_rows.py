"""Reads cb's --csv files, even after a spreadsheet has saved them. They say less about a launch than --json files."""

import contextlib
import csv
import json
import re

from ..errors import UserError
from .csv_numbers import decimal_mark, number
from .jsonl import ROW_SHAPE, check_row
from .model import CONDITIONS, Launch, Record

_REAL = re.compile(r".*_(us2?|pct|per_s)|time_ratio.*|seconds|defects|gain|factor(_low|_high)?|p|adjusted_p")
_INTEGER = re.compile(r".*_(bytes|errors|rounds)|nodes|iterations|warmup|roots|round")
_IMB_ONLY = re.compile(r"pingp[io]ng.*|sendrecv|exchange|uniband|biband|reduce_local|.*_pure")
_UNRECORDED_VARIANTS = re.compile(r"(put|get|acc|get_acc|fop|cas)_\w+|latency_m[tp]|i?neighbor_\w+")
_RUN_ID = re.compile(r'(?i)(?:^|(?<=[,;\t|]))[" ]{0,40}run_id[" ]*(?=[,;\t|]|$)')
# People add a few lines above the heading. A "run_id" further down is more likely to be part of a job's log.
_MAX_TITLE_LINES = 50
_LONGEST_CELL = 1 << 26  # enough for the host names of a very large job
# Only the output of `cb_report export` has both of these columns, and it must not be read as results.
_EXPORTED = {"outcome", "variant"}


def _find_heading(lines: list[str]) -> tuple[int, str] | None:
    """Returns the index of the heading's line and its separator, or None if this is not a CSV file of cb's."""
    for index, line in enumerate(lines[:_MAX_TITLE_LINES]):
        if _RUN_ID.search(line) and "{" not in line:
            names = set(re.findall(r"\w+", line.lower()))
            # Below the first line, "run_id" alone is not enough, since a job's own output may mention one.
            if not _EXPORTED <= names and (index == 0 or names & {"nodes", "benchmark"}):
                return index, max(",;\t|", key=line.count)
            return None
    return None


def recognises(text: str) -> bool:
    return _find_heading(text[:65536].split("\n")) is not None


def read(path: str, lines: list[str], warnings: list[str]) -> list[Launch]:
    csv.field_size_limit(_LONGEST_CELL)
    start, separator = _find_heading(lines) or (0, ",")
    reader = csv.reader((line + "\n" for line in lines[start:]), delimiter=separator, skipinitialspace=True)
    try:
        rows = [(start + reader.line_num, [cell.strip() for cell in cells])
                for cells in reader if any(map(str.strip, cells))]
    except csv.Error as error:
        raise UserError(f"{path}:{start + reader.line_num}: damaged: {error}") from None
    line, first = rows[0]
    heading = [name.lower() for name in first]
    whole = {name: True for name in heading if ROW_SHAPE.get(name) is int or _INTEGER.fullmatch(name)}
    whole |= {name: False for name in heading if _REAL.fullmatch(name)}
    rows = [row for row in rows if row[1] != first]
    mark = decimal_mark(text for _, cells in rows for name, text in zip(heading, cells) if whole.get(name) is False)
    if mark is None and separator == "," and not any('"' in text for text in lines):
        mark = "."
    launches: dict[str, Launch] = {}
    try:
        _check_heading(heading)
        for line, cells in rows:
            if len(cells) >= len(heading) and not any(cells[len(heading):]):
                _add(launches, path, line, {name: _cell(name, text, mark, whole.get(name))
                                            for name, text in zip(heading, cells) if name and text})
            elif len(cells) < len(heading) and line == rows[-1][0]:
                warnings.append(f"{path}:{line}: a record is cut off, and was left out")
                cut = launches.setdefault(cells[0], Launch(path, line, f"{path}:{line}", {}, from_csv=True))
                cut.status, cut.reason = None, "its last record is cut off"
            else:
                raise ValueError(f"{len(cells)} columns, where the heading has {len(heading)}")
    except ValueError as error:
        raise UserError(f"{path}:{line}: damaged: {error}") from None
    return list(launches.values())


def assumption_warnings(launches: list[Launch]) -> list[str]:
    """Warns of CSV files of those benchmarks whose variants only a --json file records."""
    paths = (launch.path for launch in launches
             if launch.from_csv and launch.rows and _UNRECORDED_VARIANTS.fullmatch(launch.rows[0].series.benchmark))
    return [f"{path}: CSV does not record synchronisation, window kind, thread counts or topology, so the defaults "
            "are assumed; --json does" for path in dict.fromkeys(paths)]


def _check_heading(heading: list[str]) -> None:
    for name in "run_id", "nodes":
        if name not in heading:
            raise ValueError(f"the heading lacks cb's column '{name}'")
    seen = set()
    for name in filter(None, heading):
        if name in seen:
            raise ValueError(f"the heading has {name!r:.40} twice")
        seen.add(name)


def _cell(name: str, text: str, mark: str | None, whole: bool | None) -> object:
    """Converts one cell. `whole` is True for an integer column, False for a real one, and None for text."""
    if whole is None:
        text = re.sub(r"^'(?=[-=+@\t\r])", "", text)
        return text.split(" | ") if name == "warnings" else text
    try:
        return number(text, mark, whole)
    except ValueError as error:
        raise ValueError(f"'{name}' cannot be {text!r:.40}{error}") from None


def _labels(cell: str) -> dict[str, str]:
    if cell.startswith('{"'):
        with contextlib.suppress(ValueError, RecursionError):
            return {key: str(value) for key, value in json.loads(cell).items()}
    return dict(label.split("=", 1) for label in cell.split(";") if "=" in label)


def _add(launches: dict[str, Launch], path: str, line: int, fields: Record) -> None:
    if "run_id" not in fields:
        raise ValueError("'run_id' is empty")
    if fields["run_id"] not in launches:
        run = {"nodes": fields.get("nodes"), "mpi": fields.get("mpi"), "labels": _labels(fields.get("labels", "")),
               "transport": {} if "type" in fields else {"path": fields.get("path")}}
        run |= {"date": fields["date"]} if "date" in fields else {}
        run |= {"hosts": fields["hosts"].split(",")} if "hosts" in fields else {}
        run["conditions"] = {key: fields[key] for key in CONDITIONS if key in fields}
        launches[fields["run_id"]] = Launch(path, line, fields["run_id"], run, status=0, from_csv=True)
    launch = launches[fields["run_id"]]
    for key in "hosts", *CONDITIONS:  # They describe the launch, although they are in every row.
        fields.pop(key, None)
    if "type" in fields:
        launch.records.append(fields)
        return
    check_row(fields)
    # Older files do not name the suite. There the first row decides: only IMB has these names, types and sizes.
    imb = fields["suite"] == "imb" if "suite" in fields else (
        _IMB_ONLY.fullmatch(fields["benchmark"]) or fields.get("datatype") == "MPI_BYTE"
        or "reduce" in fields["benchmark"] and fields.get("bytes") == 0)
    if not launch.rows:
        launch.run["settings"] = {"suite": "imb" if imb else "osu"}
    launch.add_row(fields, launch.settings["suite"])
