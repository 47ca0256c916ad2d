"""cb's --csv files. They say less about a launch than --json does."""

import csv
import re

from ..errors import UserError
from .jsonl import ROW_SHAPE, check_row
from .model import Launch, Record

_NUMERIC = re.compile(r".*_(us2?|pct|per_s|bytes|errors|rounds)|nodes|iterations|warmup|roots|seconds|defects|round")
_IMB_ONLY = re.compile(r"pingp[io]ng.*|sendrecv|exchange|uniband|biband|reduce_local|.*_pure")


def read(path: str, lines: list[str], warnings: list[str]) -> list[Launch]:
    launches: dict[str, Launch] = {}
    heading: list[str] = []
    reader = csv.reader((line + "\n" for line in lines), skipinitialspace=True)
    try:
        for cells in reader:
            cells = [cell.strip() for cell in cells]
            if not any(cells) or cells == heading:
                continue
            if not heading:
                heading = cells
                if not {"run_id", "nodes"} <= set(heading):
                    raise ValueError("the heading is not cb's, which is in lower case and separated by commas")
            elif len(cells) == len(heading):
                _add(launches, path, reader.line_num, dict(zip(heading, cells)))
            elif len(cells) < len(heading) and not any(lines[reader.line_num:]):
                warnings.append(f"{path}:{reader.line_num}: a record is cut off, and was left out")
            else:
                raise ValueError(f"{len(cells)} columns, where the heading has {len(heading)}")
    except (ValueError, csv.Error) as error:
        raise UserError(f"{path}:{reader.line_num}: damaged: {error}") from None
    return list(launches.values())


def _cell(name: str, text: str) -> str | float:
    if not (ROW_SHAPE.get(name) is int or _NUMERIC.fullmatch(name)):
        return re.sub(r"^'(?=[-=+@\t\r])", "", text)
    try:
        return int(text) if text.isdigit() else float(text)
    except ValueError:
        raise ValueError(f"'{name}' cannot be {text!r:.40}") from None


def _add(launches: dict[str, Launch], path: str, line: int, cells: dict[str, str]) -> None:
    fields: Record = {name: _cell(name, text) for name, text in cells.items() if text}
    if "run_id" not in fields:
        raise ValueError("'run_id' is empty")
    if fields["run_id"] not in launches:
        labels = dict(label.split("=", 1) for label in fields.get("labels", "").split(";") if "=" in label)
        run = {"nodes": fields.get("nodes"), "mpi": fields.get("mpi"), "labels": labels,
               "transport": {} if "type" in fields else {"path": fields.get("path")}}
        launches[fields["run_id"]] = Launch(path, line, fields["run_id"], run, status=0, from_csv=True)
    launch = launches[fields["run_id"]]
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
