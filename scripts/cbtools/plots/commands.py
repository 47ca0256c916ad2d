"""Runs `cb_report plot` and `cb_report html`."""

from __future__ import annotations

import argparse
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from ..errors import UserError
from ..page import build_page
from ..results.text import printable
from . import canvas
from .gallery import KINDS, Picture
from .inputs import Choice, Inputs


def plot(args: argparse.Namespace) -> int:
    inputs = _read(args)
    find, needs = KINDS[args.kind]
    pictures = list(find(inputs))
    if not pictures:
        options = inputs.choice.options()
        raise UserError(f"nothing to draw{' with ' + options if options else ''}: 'plot {args.kind}' needs {needs}")
    for picture, path in zip(pictures, _paths(args.output, pictures)):
        _write(path, canvas.render(picture.draw(), path.suffix[1:].lower()))
    return 0


def html(args: argparse.Namespace) -> int:
    if args.output.suffix.lower() not in (".html", ".htm"):  # Also keeps a slip from overwriting results.
        raise UserError(f"-o {args.output}: the name must end in .html")
    _write(args.output, build_page(_read(args), args.title).encode(errors="replace"))
    return 0


def _read(args: argparse.Namespace) -> Inputs:
    inputs = Inputs(args.paths, Choice(args.benchmark, args.ranks, args.size, args.round), args.by, args.baseline)
    for warning in dict.fromkeys(inputs.warnings):
        print(f"cb_report: warning: {printable(warning)}", file=sys.stderr)
    inputs.check_chosen()
    return inputs


def _paths(output: Path, pictures: Sequence[Picture]) -> list[Path]:
    if len(pictures) == 1:
        return [output]
    words = ["-".join(re.findall(r"\w+", picture.title.split(":")[0], re.ASCII))[:100] for picture in pictures]
    return [output.with_stem(f"{output.stem}-{word}" + (f"-{place + 1}" if words.count(word) > 1 else ""))
            for place, word in enumerate(words)]


def _write(path: Path, content: bytes) -> None:
    try:
        path.write_bytes(content)
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}") from None
    print(path)
