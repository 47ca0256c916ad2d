"""Writes one CSV row for each measurement, together with all that is known about its launch."""

import csv
import io
import json
from collections.abc import Iterator

from ..compare.formats import csv_cell
from ..results import Launch, Record
from ..results.checks import is_check
from .launches import outcome, path_and_basis, verdict

# These columns always come first, even if empty, so that a script need not check whether they exist.
_COLUMNS = ("date record program benchmark suite datatype ranks nodes window mapping variant bytes time_us mb_per_s "
            "ci95_pct completion_us outcome verdict reason path path_known hosts mpi warnings run_id file").split()


def _of_launch(launch: Launch) -> Record:
    path, basis = path_and_basis(launch)
    return {
        **{key: launch.run.get(key) for key in ("date", "program", "version", "ranks", "nodes", "mpi")},
        "outcome": outcome(launch), "reason": launch.reason, "verdict": verdict(launch) if is_check(launch) else None,
        "path": path, "path_known": basis, "hosts": launch.hosts, "run_id": launch.run_id, "file": launch.path,
        "pairing": launch.run.get("pairs"),
        **{key: value for key, value in launch.transport.items() if key not in ("path", "routes", "layer")},
        **{f"label_{key}": value for key, value in launch.labels.items()},
        **{f"setting_{key}": value for key, value in launch.settings.items()},
        **{f"env_{key}": value for key, value in launch.requested.items()}}


def _measurements(launch: Launch) -> Iterator[Record]:
    for row in launch.rows:
        fields = dict(row.fields)
        tails = fields.pop("tails", None)
        fields["path"], fields["path_known"] = path_and_basis(launch, fields.get("layer_path"))
        yield (fields | row.series._asdict() | {"record": "row", "bytes": row.bytes}
               | ({f"tail_{key}_us": value for key, value in tails.items()} if isinstance(tails, dict) else {}))
    for record in launch.records:
        yield record | {"record": record["type"]}
    if not launch.rows and not launch.records:
        # A launch that failed must get a row, or the export would look like that of a healthy run.
        yield {"record": "launch"}


def _rows(launch: Launch) -> Iterator[dict[str, str]]:
    shared = {key: _cell(value) for key, value in _of_launch(launch).items()}
    for found in _measurements(launch):
        own = found.pop("warnings", None)
        warnings = [*(launch.run.get("warnings") or []), *(own if isinstance(own, list) else [])]
        yield (shared | {key: _cell(value) for key, value in found.items() if key != "type" and value is not None}
               | {"warnings": csv_cell(" | ".join(map(str, warnings)))})


def _cell(value: object) -> str:
    if isinstance(value, list) and not any(isinstance(item, (dict, list)) for item in value):
        value = ",".join(map(str, value))
    elif isinstance(value, (dict, list)):
        value = json.dumps(value, ensure_ascii=False)
    return csv_cell(value) if value is None or isinstance(value, str) else str(value)


def as_csv(launches: list[Launch]) -> str:
    # Two passes, since holding every row's cells would take many times the memory of the results.
    columns = dict.fromkeys(_COLUMNS)
    for launch in launches:
        columns |= dict.fromkeys(f"label_{key}" for key in launch.labels)
    for launch in launches:
        for row in _rows(launch):
            columns.update((key, None) for key, cell in row.items() if cell and key not in columns)
    out = io.StringIO()
    writer = csv.DictWriter(out, list(columns), extrasaction="ignore", lineterminator="\n")
    writer.writerow({key: csv_cell(key) for key in columns})
    writer.writerows(row for launch in launches for row in _rows(launch))
    return out.getvalue()
