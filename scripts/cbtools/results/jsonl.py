"""Reads cb's --json files, which hold one JSON record on each line."""

import json
import re
from collections.abc import Iterable
from typing import Any

from ..errors import UserError
from .model import Launch, Record
from .variants import fields_of_run

SCHEMA = 1
_RUN_START = '{"type":"run"'
_RUN_SHAPE = {"labels": dict, "settings": dict, "transport": dict, "requested": dict, "hosts": list, "binding": list,
              "warnings": list, "ranks": int, "nodes": int, "schema": int, "program": str, "mpi": str,
              "command": list, "date": str, "conditions": dict}
_RUN_ITEMS = {"labels": str, "requested": str, "hosts": str, "warnings": str, "binding": dict, "command": str}
ROW_SHAPE = {"benchmark": str, "datatype": str, "bytes": int, "ranks": int, "window": int, "groups": int, "group": int,
             "pairs": int, "component": str, "algorithm": str, "start": str, "reduction": str, "run_time": str,
             "warnings": list, "arrival": str, "layer": str, "layer_path": str}
_RESULT_FIELDS = ("time_us", "mb_per_s", "completion_us", "after_last_entry_us")


def recognises(text: str) -> bool:
    """Returns whether one of the first lines is a record of cb's, or the beginning of one."""
    return any(line.lstrip().startswith(_RUN_START) or line.lstrip().startswith("{") and '"run_id"' in line
               or re.match(r'.{0,80}"type": ?"\w+", ?"run_id"', line)
               for line in text[:1 << 20].split("\n", 1000)[:1000])


def read(path: str, lines: list[str], warnings: list[str]) -> list[Launch]:
    return read_numbered(path, enumerate(lines, 1), warnings)


def read_numbered(path: str, lines: Iterable[tuple[int, str]], warnings: list[str]) -> list[Launch]:
    """Reads some of a file's lines, each with its number."""
    launches: list[Launch] = []
    by_id: dict[str, Launch] = {}
    shared: dict[str, Record] = {}  # by run_id, the fields that the run record gives to all its rows
    for number, record in _records(path, lines, warnings):
        try:
            if not (isinstance(record, dict) and isinstance(record.get("type"), str)
                    and isinstance(record.get("run_id"), str)):
                raise ValueError("not a record of cb's")
            kind, run_id = record["type"], record["run_id"]
            if kind == "run" or run_id not in by_id:
                if kind != "run":
                    warnings.append(f"{path}:{number}: this launch has no run record, so its set-up is unknown")
                by_id[run_id] = Launch(path, number, run_id, _checked_run(record) if kind == "run" else {})
                launches.append(by_id[run_id])
                shared[run_id] = fields_of_run(by_id[run_id].run)
            if kind != "run":
                _add(by_id[run_id], record, shared[run_id])
        except ValueError as error:
            raise UserError(f"{path}:{number}: damaged: {error}; repair or delete that line") from None
    return launches


def _records(path: str, lines: Iterable[tuple[int, str]], warnings: list[str]) -> list[tuple[int, Any]]:
    numbered = [(number, line) for number, line in lines if line and not line.isspace()]
    # Parsed as one array, the records share their keys, which halves the memory.
    try:
        whole = json.loads("[" + ",".join(line for _, line in numbered) + "]")
        if len(whole) == len(numbered):
            return [(number, record) for (number, _), record in zip(numbered, whole)]
    except (ValueError, RecursionError):
        pass
    records = []
    for index, (number, line) in enumerate(numbered):
        try:
            records.append((number, json.loads(line)))
        except (ValueError, RecursionError):
            # A launch may have been killed in mid-record, and the next launch may have appended to the same line.
            glued = line.rfind(_RUN_START, 1)
            last = index + 1 == len(numbered) or numbered[index + 1][1].startswith(_RUN_START)
            if not line.lstrip().startswith("{") or not (last or glued > 0):
                raise UserError(f"{path}:{number}: damaged: not valid JSON; repair or delete that line") from None
            warnings.append(f"{path}:{number}: a record is cut off, and was left out")
            if glued > 0:
                records += _records(path, [(number, line[glued:])], warnings)
    return records


def _checked_run(run: Record) -> Record:
    for key, kind in _RUN_SHAPE.items():
        value = run.get(key)
        if value is None:
            continue
        if type(value) is not kind:
            raise ValueError(f"'{key}' has the wrong type")
        items: Any = value.values() if isinstance(value, dict) else value
        if key in _RUN_ITEMS and any(type(item) is not _RUN_ITEMS[key] for item in items):
            raise ValueError(f"an item of '{key}' has the wrong type")
    if (run.get("schema") or SCHEMA) > SCHEMA:
        raise ValueError(f"schema {run['schema']} needs a newer cb_report")
    return run


def _add(launch: Launch, record: Record, shared: Record) -> None:
    if record["type"] == "row":
        fields = {key: value for key, value in record.items() if value is not None} | shared
        check_row(fields)
        launch.add_row(fields, "imb" if launch.settings.get("suite") == "imb" else "osu")
    elif record["type"] == "end":
        if type(record.get("status")) is not int:
            raise ValueError("'status' is not a number")
        launch.status, launch.reason = record["status"], str(record.get("reason") or "")
        launch.invalid |= launch.status == 1 and "validation failed" in launch.reason.lower()
    else:
        launch.records.append(record)


def check_row(fields: Record) -> None:
    if "benchmark" not in fields:
        raise ValueError("a row lacks 'benchmark'")
    for key, kind in ROW_SHAPE.items():
        if key in fields and (type(fields[key]) is not kind or kind is int and not 0 <= fields[key] < 1 << 63):
            raise ValueError(f"'{key}' cannot be {fields[key]!r:.40}")
    if any(type(text) is not str for text in fields.get("warnings", ())):
        raise ValueError("an item of 'warnings' has the wrong type")
    for key in _RESULT_FIELDS:
        if key in fields and (type(fields[key]) not in (int, float) or not 0 <= fields[key] < 1e100):
            raise ValueError(f"'{key}' cannot be {fields[key]!r:.40}")
