"""Refuses an output path that would overwrite results."""

import argparse
import os
import re

from .errors import UserError
from .results import holds_results
from .results.sweeps import is_bookkeeping

# The options of all commands that name files to write, and files to read.
_OUTPUTS = ("output", "plot", "placement")
_INPUTS = ("paths", "against")
# How gzip, bzip2, xz, zstd, zip and tar files begin. cb_report writes none of them.
_COMPRESSED_OR_ARCHIVE = re.compile(rb"\x1f\x8b|BZh\d|\xfd7zXZ|\x28\xb5\x2f\xfd|PK\x03\x04|.{257}ustar", re.DOTALL)


def _paths(args: argparse.Namespace, options: tuple[str, ...]) -> list[str]:
    values = [getattr(args, option, None) for option in options]
    return [os.fspath(path) for value in values if value for path in (value if isinstance(value, list) else [value])]


def _is_compressed_or_archive(path: str) -> bool:
    with open(path, "rb") as file:
        return bool(_COMPRESSED_OR_ARCHIVE.match(file.read(512)))


def refuse_to_overwrite(args: argparse.Namespace) -> None:
    inputs = list(filter(os.path.isfile, _paths(args, _INPUTS)))
    for path in filter(os.path.isfile, _paths(args, _OUTPUTS)):
        if any(os.path.samefile(path, source) for source in inputs):
            raise UserError(f"{path} is one of the inputs; write to another file")
        if _is_compressed_or_archive(path):
            raise UserError(f"{path} is compressed or an archive, and may hold results; write to another file")
        if is_bookkeeping(path) or holds_results(path):
            raise UserError(f"{path} holds results, which this would destroy; write to another file")
