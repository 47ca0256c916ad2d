"""Runs `cb_report plot` and `cb_report html`."""

from __future__ import annotations

import argparse

from ..console import warn
from ..errors import UserError
from ..metric_options import wanted_metric
from ..writing import write_file
from .files import save
from .gallery import KINDS
from .inputs import Choice, Inputs
from .page import build_page


def plot(args: argparse.Namespace) -> int:
    inputs = _read(args)
    find, needs = KINDS[args.kind]
    pictures = list(find(inputs))
    if not pictures:
        options = inputs.choice.options()
        raise UserError(f"nothing to draw{' with ' + options if options else ''}: 'plot {args.kind}' needs {needs}")
    if args.kind in ("size", "ranks", "change", "arrivals"):
        warn(inputs.result_warnings + (inputs.comparison.table_notes() if inputs.comparison else []))
    for path in save(args.output, [picture.title for picture in pictures], (picture.draw() for picture in pictures)):
        print(path)
    return 0


def html(args: argparse.Namespace) -> int:
    if args.output.suffix.lower() not in (".html", ".htm"):  # This also keeps a typing error from overwriting results.
        raise UserError(f"-o {args.output}: the name must end in .html")
    write_file(args.output, build_page(_read(args), args.title).encode(errors="replace"))
    print(args.output)
    return 0


def _read(args: argparse.Namespace) -> Inputs:
    inputs = Inputs(args.paths, Choice(args.benchmark, args.ranks, args.size, args.round), args.by, args.baseline,
                    wanted_metric(args))
    warn(inputs.warnings)
    inputs.check_chosen()
    return inputs
