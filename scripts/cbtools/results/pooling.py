"""Keeps logs of different tests from being pooled as launches of one table, and warns where it cannot tell."""

import functools
from collections.abc import Iterable

from . import log_names
from .model import Launch, Row, Series


def separate_by_name(launches: Iterable[Launch]) -> None:
    """Splits a series whose logs have names that state different job sizes or buffers, such as 4nodes and 64nodes."""
    stated_in = functools.cache(log_names.stated_in)
    by_series: dict[Series, list[tuple[Row, dict[str, str]]]] = {}
    for launch in launches:
        for row in launch.rows if launch.from_log else []:
            # What a log states itself outranks its name.
            known = {"ranks": row.series.ranks, "size": row.series.ranks, "nodes": launch.run.get("nodes"),
                     "buffers": row.fields.get("memory")}
            stated = {subject: text for subject, text in stated_in(launch.path).items() if not known.get(subject)}
            by_series.setdefault(row.series, []).append((row, stated))
    for series, rows in by_series.items():
        facts = {fact for _, stated in rows for fact in stated.items()}
        subjects = [subject for subject, _ in facts]
        differing = sorted({subject for subject in subjects if subjects.count(subject) > 1})
        for row, stated in rows if differing else []:
            details = [series.variant, *map(stated.get, differing)]
            row.series = series._replace(variant=", ".join(filter(None, details)))


def pooling_warnings(launches: Iterable[Launch]) -> list[str]:
    """Returns warnings if logs that are pooled in one table may be different tests, or copies of each other."""
    logs = [launch for launch in launches if launch.from_log]
    benchmarks = {row.series.benchmark for launch in logs for row in launch.rows}
    warnings = []
    if pair := log_names.differing_pair({launch.path for launch in logs}, benchmarks):
        warnings.append(f"{pair[0]} and {pair[1]} are pooled as launches of one test, although their names differ. "
                        "If they are different tests, read them separately, or put the job size or the buffers in "
                        "their names, as in 4nodes or H_D")
    if pair := _possible_copy(logs):
        warnings.append(f"{pair[0]} and {pair[1]} hold the same results. Both count, since so few results can agree "
                        "by chance. If one is a copy, remove it, because it makes the noise look smaller than it is")
    return warnings


def _possible_copy(logs: list[Launch]) -> tuple[str, str] | None:
    """Returns two files with the same rows, or None. They are short, since files.py drops copies of long logs."""
    results: dict[str, list[tuple[Series, int, float | None]]] = {}
    for launch in logs:
        results.setdefault(launch.path, []).extend((row.series, row.bytes, row.value(row.metric.field))
                                                   for row in launch.rows)
    first_with: dict[object, str] = {}
    for path, rows in results.items():
        if (original := first_with.setdefault(tuple(rows), path)) != path:
            return original, path
    return None
