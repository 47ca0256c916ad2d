"""Writes pictures to files."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from matplotlib.figure import Figure

from ..writing import write_file
from . import canvas


def save(output: Path, titles: Sequence[str], figures: Iterable[Figure]) -> Iterator[Path]:
    """Writes the figures, and yields each file once it is written. Several get their titles in their names."""
    for figure, path in zip(figures, _paths(output, titles)):
        write_file(path, canvas.render(figure, path.suffix[1:].lower()))
        yield path


def _paths(output: Path, titles: Sequence[str]) -> list[Path]:
    if len(titles) == 1:
        return [output]
    words = ["-".join(re.findall(r"\w+", title.split(": ")[0], re.ASCII))[:100] for title in titles]
    return [output.with_stem(f"{output.stem}-{word}" + (f"-{place + 1}" if words.count(word) > 1 else ""))
            for place, word in enumerate(words)]
