"""Keeps what cb_report writes from destroying what was measured."""

import argparse
import os

from .errors import UserError
from .results import holds_results
from .results.sweeps import is_bookkeeping

_OUTPUTS = ("output", "plot", "placement")
_INPUTS = ("paths", "against")


def _paths(args: argparse.Namespace, options: tuple[str, ...]) -> list[str]:
    values = [getattr(args, option, None) for option in options]
    return [os.fspath(path) for value in values if value for path in (value if isinstance(value, list) else [value])]


def refuse_to_overwrite(args: argparse.Namespace) -> None:
    inputs = list(filter(os.path.isfile, _paths(args, _INPUTS)))
    for path in filter(os.path.isfile, _paths(args, _OUTPUTS)):
        if any(os.path.samefile(path, source) for source in inputs):
            raise UserError(f"{path} is one of the inputs; write to another file")
        if is_bookkeeping(path) or holds_results(path):
            raise UserError(f"{path} holds results, which this would destroy; write to another file")
