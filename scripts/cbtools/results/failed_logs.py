"""Recognises launches that failed before they printed any result, so that they do not vanish from a comparison."""

import os
import re
from collections.abc import Iterable

from ..reading import open_unpacked
from . import log_noise
from .model import Launch

# What shells, loaders and launchers say when a program does not start.
_ERROR = re.compile(r"\b(error|failed|fatal|not found|no such file|unable to|denied)\b", re.IGNORECASE)
# The log of a launch that printed no result is short. A core dump beside it is not.
_MAX_BYTES = 1 << 20


def failures_before(path: str, lines: list[str], launches: list[Launch]) -> list[Launch]:
    """Returns a failed launch if the log shows a crash above its first table, where no launch could own the message."""
    for number, line in log_noise.numbered(lines):
        if number >= launches[0].line:
            break
        if reason := log_noise.ending(log_noise.bare(line)):
            return [Launch(path, number, f"{path}:{number}", {}, reason=reason, from_log=True)]
    return []


def name_patterns(paths: Iterable[str]) -> set[tuple[str, str]]:
    """Returns each file's name without its numbers, and its extension: ("bcast-#", ".txt") for bcast-12.txt.gz."""
    return {os.path.splitext(re.sub(r"\d+", "#", os.path.basename(path).removesuffix(".gz"))) for path in paths}


def why_failed(path: str, result_names: set[tuple[str, str]]) -> str:
    """Returns why a file without results is taken for a failed launch, or "" if it is some other file.

    `result_names` are the name patterns of the files beside it that do hold results. Beside bcast-1.txt, bcast-2.txt is
    a launch whatever it holds, and notes.txt only if it is empty or reports an error. A slurm-7.err is a launch only if
    it shows a crash.
    """
    with open_unpacked(path) as file:
        text = file.read(_MAX_BYTES).decode(errors="replace")
    for line in text.splitlines():
        if reason := log_noise.ending(log_noise.bare(line)):
            return reason
    (stem, extension), = name_patterns([path])
    same_kind = any(extension == other for _, other in result_names)
    if (stem, extension) in result_names or same_kind and (not text.strip() or _ERROR.search(text)):
        return "the file holds no results"
    return ""
