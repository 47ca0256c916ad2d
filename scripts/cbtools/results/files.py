"""Finds result files, hands each to the reader for its format, and makes sure that no launch counts twice."""

import gc
import os
import re
from collections.abc import Iterable, Iterator

from ..errors import UserError
from ..reading import as_text, open_unpacked, read_rest
from . import csv_rows, failed_logs, jsonl, logs, pooling, sweeps
from .model import Launch, Results, Row

_NOT_RESULTS = (".png", ".svg", ".pdf", ".html", ".md", ".toml", ".sh", ".rules", ".prom")
# Read as one log, the files in an archive would be pooled.
_ARCHIVES = (".tar", ".tar.gz", ".tgz", ".zip")
_SAMPLES_HEADING = re.compile(rb"(\xef\xbb\xbf)?run_id,[^\r]*entry_ns")
# A file is read into memory whole, and no result file comes near this size.
_MAX_FILE_MIB = 8192
# Two launches do not agree to two decimals in this many rows by chance. They may in fewer, as a barrier has only one.
_ROWS_THAT_IDENTIFY = 8


def load(paths: Iterable[str | os.PathLike[str]], may_be_empty: bool = False) -> Results:
    """Reads files, and folders to any depth. Raises UserError for a path that is missing, damaged or empty."""
    results = Results()
    # The garbage collector would walk the growing heap again and again, and these records have no cycles.
    gc.disable()
    try:
        for path in paths:
            _load_path(os.fspath(path), results, may_be_empty)
    except OSError as error:
        raise UserError(f"{error.filename}: {error.strerror}") from None
    finally:
        gc.enable()
    _drop_copies(results)
    pooling.separate_by_name(results.launches)
    results.warnings += csv_rows.assumption_warnings(results.launches)
    results.warnings += [f"{launch.place}: this launch failed validation, so none of its results count"
                         for launch in results.launches if launch.invalid]
    return results


def holds_results(path: str) -> bool:
    """Returns whether a regular file holds results or samples, even damaged ones. cb_report's own output does not."""
    if not os.path.isfile(path):
        return False
    try:
        text = _text_of(path)
    except OSError:
        return False
    except UserError:
        return True  # The file is too large to read, or is damaged gzip, so cb_report did not write it.
    return (text is None or csv_rows.recognises(text) or jsonl.recognises(text)
            or bool(logs.read(path, text.split("\n"), [])))


def _load_path(path: str, results: Results, may_be_empty: bool) -> None:
    folder = os.path.isdir(path)
    first, samples = len(results.launches), len(results.samples)
    empty = [file for file in (files_in(path) if folder else [path]) if not _load_file(file, results)]
    found = results.launches[first:]
    if not found and len(results.samples) == samples and not may_be_empty:
        raise UserError(f"{path}: there are no results in this folder" if folder else
                        f"{path}: unpack this archive first" if path.endswith(_ARCHIVES) else
                        f"{path}: found no result of cb's, and no table of OSU's or IMB's, in UTF-8 text")
    sweeps.mark_passes(found)
    results.launches += sweeps.lost_launches(path) if folder else []
    result_names = failed_logs.name_patterns(launch.path for launch in found)
    for file in empty:
        if reason := failed_logs.why_failed(file, result_names) if found else "the file holds no results":
            results.launches.append(Launch(file, 1, file, {}, reason=reason))
        results.warnings.append(f"{file}: holds no results, and was skipped")


def files_in(top: str) -> Iterator[str]:
    def refuse(error: OSError) -> None:
        raise error

    for folder, folders, files in os.walk(top, onerror=refuse):
        skipped = sweeps.BOOKKEEPING if "sweep.json" in files else ()
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in skipped)
        for name in sorted(files):
            path = os.path.join(folder, name)
            if not name.startswith(".") and name not in skipped and not name.removesuffix(".gz").endswith(_NOT_RESULTS):
                if os.path.isfile(path):
                    yield path


def _text_of(path: str) -> str | None:
    """Returns the file's text, or None for a --samples file, which may be huge and has its own reader."""
    with open_unpacked(path) as file:
        first = file.readline(4096)
        if _SAMPLES_HEADING.match(first):
            return None
        return as_text(read_rest(file, _MAX_FILE_MIB, first), errors="replace")


def _load_file(path: str, results: Results) -> bool:
    """Returns whether the file held any results or samples."""
    if path.endswith(_ARCHIVES):
        return False
    text = _text_of(path)
    if text is None:
        results.samples.append(path)
        return True
    if csv_rows.recognises(text):
        reader = csv_rows.read
    elif path.removesuffix(".gz").endswith(".jsonl") or jsonl.recognises(text):
        reader = jsonl.read
    else:
        reader = logs.read
    launches = reader(path, text.split("\n"), results.warnings)
    if launches and reader is logs.read:
        results.launches += failed_logs.failures_before(path, text.split("\n"), launches)
    results.launches += launches
    return bool(launches)


def _printed_results(launch: Launch) -> tuple[tuple[str, int, str], ...]:
    """Returns the launch's results as its table prints them, so that a log can be matched with its JSON or CSV."""
    def printed(row: Row) -> float | None:
        return row.value("avg_us" if row.series.benchmark.startswith("p2p_") else row.metric.field)

    return tuple(sorted((row.series.benchmark, row.bytes, f"{printed(row) or 0:.2f}") for row in launch.rows))


def _log_identities(launches: list[Launch]) -> dict[str, object]:
    """Returns a key for each run_id from a log. The same launch in a link to that log, or a copy, gets the same key.

    Logs with few rows can agree by chance, so only a link counts as a copy of those.
    """
    by_path: dict[str, dict[str, Launch]] = {}
    for launch in launches:
        if launch.from_log:
            by_path.setdefault(launch.path, {})[launch.run_id] = launch
    file_numbers: dict[object, int] = {}
    identities: dict[str, object] = {}
    for path, in_file in by_path.items():
        results = tuple(map(_printed_results, in_file.values()))
        status = os.stat(path)
        identity = results if sum(map(len, results)) >= _ROWS_THAT_IDENTIFY else (status.st_dev, status.st_ino)
        file_number = file_numbers.setdefault(identity, len(file_numbers))
        identities |= {run_id: (file_number, position) for position, run_id in enumerate(in_file)}
    return identities


def _drop_copies(results: Results) -> None:
    """Keeps one copy of each launch. A launch that counted twice would make the noise look smaller than it is."""
    kept: dict[object, Launch] = {}
    log_identities = _log_identities(results.launches)
    unique = set()
    # The first copy is kept, so the order is JSON, then CSV, then logs.
    for launch in sorted(results.launches, key=lambda x: (x.from_log, "schema" not in x.run, -len(x.rows))):
        original = kept.setdefault(log_identities.get(launch.run_id, launch.run_id), launch)
        if original is launch and log_identities and launch.rows:
            twin = kept.setdefault(_printed_results(launch), launch)
            # cb's own table beside an equal JSON or CSV launch is a copy, however few its rows.
            recorded = launch.run.get("program") == "cb" and not twin.from_log
            if launch.from_log and (recorded or len(launch.rows) >= _ROWS_THAT_IDENTIFY):
                original = twin
        if original is launch:
            unique.add(id(launch))
        elif original.from_csv and launch.reason:
            original.status, original.reason = None, launch.reason  # CSV does not record that a launch was cut short.
        elif launch.from_log == original.from_log and ("schema" in launch.run) == ("schema" in original.run):
            # One launch in two formats is normal, so only a copy in the same format gets a warning.
            results.warnings.append(f"{launch.place}: the same launch as {original.place}, so it counts once")
    results.launches = [launch for launch in results.launches if id(launch) in unique]
