"""Finding result files, and handing each to its reader."""

from collections.abc import Iterable
from os import PathLike

from .model import Results


def load(paths: Iterable[str | PathLike[str]]) -> Results:
    """Reads files, and folders to any depth. Raises UserError for a path that is missing, damaged or empty."""
    raise NotImplementedError
