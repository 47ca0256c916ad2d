"""Deciding which launches are compared with which."""

from collections.abc import Sequence

from .model import Results, Side


def load_sides(paths: Sequence[str], by: str | None = None, baseline: str | None = None) -> tuple[list[Side], Results]:
    """The sides, baseline first, and all that was read. There may be only one side.

    Each path is a side. A lone path is split by the label `config`, or else by the names of its entries.
    With `by`, all launches are split by that label instead.
    """
    raise NotImplementedError
