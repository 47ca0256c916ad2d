"""What cb_report's commands print."""

import sys
from collections.abc import Iterable

from .results.text import printable
from .writing import write_file

_MOST_WARNINGS = 20


def say(text: str) -> None:
    print(f"cb_report: {printable(text)}", file=sys.stderr)


def warn(warnings: Iterable[str]) -> None:
    unique = list(dict.fromkeys(warnings))
    for text in unique[:_MOST_WARNINGS]:
        say(f"warning: {text}")
    if len(unique) > _MOST_WARNINGS:
        say(f"warning: and {len(unique) - _MOST_WARNINGS} more")


def write(path: str | None, text: str) -> None:
    if path is None:
        sys.stdout.write(text)
        sys.stdout.flush()
        return
    write_file(path, text.encode(errors="replace"))
