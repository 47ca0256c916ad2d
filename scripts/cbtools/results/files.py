"""Finding result files, and handing each to its reader."""

import gc
import os
import re
from collections.abc import Iterable, Iterator

from ..errors import UserError
from ..reading import as_text, open_input, read_rest
from . import csv_rows, jsonl, logs, sweeps
from .model import Launch, Results

_NOT_RESULTS = (".png", ".svg", ".pdf", ".html", ".md", ".toml", ".sh", ".rules")
_MOST_FILE_MIB = 8192
_ROWS_THAT_IDENTIFY = 8


def load(paths: Iterable[str | os.PathLike[str]]) -> Results:
    """Reads files, and folders to any depth. Raises UserError for a path that is missing, damaged or empty."""
    results = Results()
    # The collector would walk the growing heap again and again, and these records have no cycles.
    gc.disable()
    try:
        for path in paths:
            _load_path(os.fspath(path), results)
    except OSError as error:
        raise UserError(f"{error.filename}: {error.strerror}") from None
    finally:
        gc.enable()
    _drop_copies(results)
    results.warnings += [f"{launch.place}: this launch failed validation, so none of its figures count"
                         for launch in results.launches if launch.invalid]
    return results


def _load_path(path: str, results: Results) -> None:
    folder = os.path.isdir(path)
    before = len(results.launches) + len(results.samples)
    empty = [file for file in (_files_in(path) if folder else [path]) if not _load_file(file, results)]
    if not folder and empty:
        raise UserError(f"{path}: found no result of cb's, and no table of OSU's or IMB's, in UTF-8 text")
    if len(results.launches) + len(results.samples) == before:
        raise UserError(f"{path}: there are no results in this folder")
    results.launches += sweeps.failed_launches(path) if folder else []
    results.warnings += [f"{file}: holds no results, and was skipped" for file in empty]


def _files_in(top: str) -> Iterator[str]:
    def refuse(error: OSError) -> None:
        raise error

    for folder, folders, files in os.walk(top, onerror=refuse):
        skipped = sweeps.BOOKKEEPING if "sweep.json" in files else ()
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in skipped)
        for name in sorted(files):
            path = os.path.join(folder, name)
            if not name.startswith(".") and name not in skipped and not name.endswith(_NOT_RESULTS):
                if os.path.isfile(path):
                    yield path


def _load_file(path: str, results: Results) -> bool:
    with open_input(path) as file:
        first = file.readline(4096)
        if re.match(rb"(\xef\xbb\xbf)?run_id,[^\r]*entry_ns", first):
            results.samples.append(path)
            return True
        text = as_text(read_rest(file, _MOST_FILE_MIB, first), errors="replace")
    if re.match(r'(?i)\s*([\w" ]+[,;\t])*[" ]*run_id[" ]*[,;\t\n]', text[:4096]):
        reader = csv_rows.read
    elif path.endswith(".jsonl") or re.search(r'^\s*\{.*"run_id"', text[:65536], re.MULTILINE):
        reader = jsonl.read
    else:
        reader = logs.read
    launches = reader(path, text.split("\n"), results.warnings)
    results.launches += launches
    return bool(launches)


def _figures(launch: Launch) -> tuple[tuple[str, int, str], ...]:
    return tuple(sorted((row.series.benchmark, row.bytes, f"{row.value(row.metric.field) or 0:.2f}")
                        for row in launch.rows))


def _drop_copies(results: Results) -> None:
    """A launch that counted twice would make the noise look smaller than it is."""
    kept: dict[object, Launch] = {}
    has_logs = any(launch.from_log for launch in results.launches)
    unique = set()
    # The fullest account of a launch goes first.
    for launch in sorted(results.launches, key=lambda x: (x.from_log, "schema" not in x.run, -len(x.rows))):
        original = kept.setdefault(launch.run_id, launch)
        if original is launch and has_logs and launch.rows:
            twin = kept.setdefault(_figures(launch), launch)
            recorded = launch.run.get("program") == "cb" and not twin.from_log
            if launch.from_log and (recorded or len(launch.rows) >= _ROWS_THAT_IDENTIFY):
                original = twin
        if original is launch:
            unique.add(id(launch))
        elif launch.from_log == original.from_log and ("schema" in launch.run) == ("schema" in original.run):
            results.warnings.append(f"{launch.place}: the same launch as {original.place}, so it counts once")
    results.launches = [launch for launch in results.launches if id(launch) in unique]
