"""The arrival patterns of a sweep, as the benchmarks' --arrival option takes them."""

import hashlib
import os
import re
from pathlib import Path

NONE = "none"
_DELAY = r"[0-9]{1,8}(\.[0-9]{1,9})?"
_PATTERN = re.compile(rf"none|(first|last|root|ascending|descending):{_DELAY}|random:{_DELAY}(:[0-9]{{1,10}})?")


def read_pattern(word: str, base: Path) -> str:
    """Raises ValueError for a bad pattern, which would otherwise fail in every launch. A path starts at `base`."""
    if word.startswith("file:"):
        path = os.path.abspath(base / os.path.expanduser(word.removeprefix("file:")))
        if not os.path.isfile(path):
            raise ValueError(f"{path} is not a file")
        return f"file:{path}"
    if not _PATTERN.fullmatch(word):
        raise ValueError("expected none, first:US, last:US, root:US, ascending:US, descending:US, random:US[:SEED] or "
                         f"file:PATH, found {word!r}")
    return word


def file_name_part(pattern: str) -> str:
    """Returns "last_200" for last:200, and "" if there is no pattern."""
    if pattern.startswith("file:"):
        return f"file_{hashlib.sha256(os.fsencode(pattern)).hexdigest()[:6]}"
    return "" if pattern == NONE else pattern.replace(":", "_")
