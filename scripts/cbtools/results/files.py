"""Finding result files, and handing each to its reader."""

import gc
import os
import re
from collections.abc import Iterable, Iterator

from ..errors import UserError
from ..reading import as_text, open_unpacked, read_rest
from . import csv_rows, jsonl, logs, pooling, sweeps
from .model import Launch, Results, Row

_NOT_RESULTS = (".png", ".svg", ".pdf", ".html", ".md", ".toml", ".sh", ".rules", ".prom")
# Read as one log, the files in an archive would be pooled.
_ARCHIVES = (".tar", ".tar.gz", ".tgz", ".zip")
_SAMPLES_HEADING = re.compile(rb"(\xef\xbb\xbf)?run_id,[^\r]*entry_ns")
_MOST_FILE_MIB = 8192
_ROWS_THAT_IDENTIFY = 8


def load(paths: Iterable[str | os.PathLike[str]], may_be_empty: bool = False) -> Results:
    """Reads files, and folders to any depth. Raises UserError for a path that is missing, damaged or empty."""
    results = Results()
    # The collector would walk the growing heap again and again, and these records have no cycles.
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
    results.warnings += csv_rows.doubts(results.launches)
    results.warnings += [f"{launch.place}: this launch failed validation, so none of its figures count"
                         for launch in results.launches if launch.invalid]
    return results


def holds_results(path: str) -> bool:
    """Whether a regular file holds results or samples, whole or damaged. What cb_report writes does not."""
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
    empty = [file for file in (_files_in(path) if folder else [path]) if not _load_file(file, results)]
    found = results.launches[first:]
    if not found and len(results.samples) == samples and not may_be_empty:
        raise UserError(f"{path}: there are no results in this folder" if folder else
                        f"{path}: unpack this archive first" if path.endswith(_ARCHIVES) else
                        f"{path}: found no result of cb's, and no table of OSU's or IMB's, in UTF-8 text")
    sweeps.mark_passes(found)
    results.launches += sweeps.lost_launches(path) if folder else []
    # An empty slurm-7.err is in order. An empty file of the kind that holds the results is a launch that wrote none.
    kinds = {_extension(launch.path) for launch in found}
    for file in empty:
        if not found or _extension(file) in kinds and _is_empty(file):
            results.launches.append(Launch(file, 1, file, {}, reason="the file holds no results"))
        results.warnings.append(f"{file}: holds no results, and was skipped")


def _extension(path: str) -> str:
    return os.path.splitext(path.removesuffix(".gz"))[1]


def _is_empty(path: str) -> bool:
    with open_unpacked(path) as file:
        return not file.read(1)


def _files_in(top: str) -> Iterator[str]:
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
    """None for samples, which may be huge and have a reader of their own."""
    with open_unpacked(path) as file:
        first = file.readline(4096)
        if _SAMPLES_HEADING.match(first):
            return None
        return as_text(read_rest(file, _MOST_FILE_MIB, first), errors="replace")


def _load_file(path: str, results: Results) -> bool:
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
    results.launches += launches
    return bool(launches)


def _figures(launch: Launch) -> tuple[tuple[str, int, str], ...]:
    def printed(row: Row) -> float | None:
        return row.value("avg_us" if row.series.benchmark.startswith("p2p_") else row.metric.field)

    return tuple(sorted((row.series.benchmark, row.bytes, f"{printed(row) or 0:.2f}") for row in launch.rows))


def _log_identities(launches: list[Launch]) -> dict[str, object]:
    """By run_id, a key that a launch in a log shares with the same launch in a link to that log, or in a copy of it.

    Logs with few rows can agree by chance, so only a link counts as a copy of those.
    """
    by_path: dict[str, dict[str, Launch]] = {}
    for launch in launches:
        if launch.from_log:
            by_path.setdefault(launch.path, {})[launch.run_id] = launch
    file_numbers: dict[object, int] = {}
    identities: dict[str, object] = {}
    for path, in_file in by_path.items():
        results = tuple(map(_figures, in_file.values()))
        status = os.stat(path)
        identity = results if sum(map(len, results)) >= _ROWS_THAT_IDENTIFY else (status.st_dev, status.st_ino)
        file_number = file_numbers.setdefault(identity, len(file_numbers))
        identities |= {run_id: (file_number, position) for position, run_id in enumerate(in_file)}
    return identities


def _drop_copies(results: Results) -> None:
    """A launch that counted twice would make the noise look smaller than it is."""
    kept: dict[object, Launch] = {}
    log_identities = _log_identities(results.launches)
    unique = set()
    # The fullest account of a launch goes first.
    for launch in sorted(results.launches, key=lambda x: (x.from_log, "schema" not in x.run, -len(x.rows))):
        original = kept.setdefault(log_identities.get(launch.run_id, launch.run_id), launch)
        if original is launch and log_identities and launch.rows:
            twin = kept.setdefault(_figures(launch), launch)
            recorded = launch.run.get("program") == "cb" and not twin.from_log
            if launch.from_log and (recorded or len(launch.rows) >= _ROWS_THAT_IDENTIFY):
                original = twin
        if original is launch:
            unique.add(id(launch))
        elif original.from_csv and launch.reason:
            original.status, original.reason = None, launch.reason
        elif launch.from_log == original.from_log and ("schema" in launch.run) == ("schema" in original.run):
            results.warnings.append(f"{launch.place}: the same launch as {original.place}, so it counts once")
    results.launches = [launch for launch in results.launches if id(launch) in unique]
