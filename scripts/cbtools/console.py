"""Prints the messages and output of cb_report's commands."""

import sys
from collections.abc import Iterable

from .results.text import printable
from .writing import write_file

# More warnings would scroll the first, which often explains the rest, off the screen.
_MAX_WARNINGS = 20


def say(text: str) -> None:
    print(f"cb_report: {printable(text)}", file=sys.stderr)


def warn(warnings: Iterable[str]) -> None:
    unique = list(dict.fromkeys(warnings))
    for text in unique[:_MAX_WARNINGS]:
        say(f"warning: {text}")
    if len(unique) > _MAX_WARNINGS:
        say(f"warning: and {len(unique) - _MAX_WARNINGS} more")


def write(path: str | None, text: str) -> None:
    if path is None:
        sys.stdout.write(text)
        sys.stdout.flush()
        return
    write_file(path, text.encode(errors="replace"))
