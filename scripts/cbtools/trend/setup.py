"""Finds what changed in the recorded set-up from one night to the next."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..compare import facts
from ..compare.setups import differences
from ..results import Launch, Side

Facts = dict[str, frozenset[str]]

# A longer list of hosts or values would not fit on a line of the report.
_MAX_NAMED = 6


class SetUpChange(NamedTuple):
    what: str  # "MPI library"
    how: str  # "Open_MPI-4.1.4 -> Open_MPI-5.0.7"


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return "default" if value is None else value if isinstance(value, str) else json.dumps(value)


def _recorded(launch: Launch) -> Iterator[tuple[str, object]]:
    """Yields the facts that `differences` does not cover. It covers the library, path, variables and labels."""
    run = launch.run
    if run.get("version"):
        yield "program", f"{run.get('program') if launch.from_log else 'cb'} {run['version']}"
    yield from ((what, run[key]) for key, what in (("mpi_version", "MPI build"), ("nodes", "nodes"), ("pairs", "pairs"))
                if run.get(key))
    yield from (("hosts", host) for host in launch.hosts)
    if launch.binding:
        yield "CPUs by rank", " ".join(str(rank.get("cpus") or "?") for rank in launch.binding)
        yield "node by rank", " ".join(str(rank.get("node")) for rank in launch.binding)
    yield from facts.conditions(launch)
    yield from ((f"setting {key}", value) for key, value in launch.settings.items())
    for key in "start", "component", "algorithm":
        yield from ((f"rows' {key}", value) for value in {row.fields.get(key) for row in launch.rows} if value)


def _facts(launches: Sequence[Launch]) -> Facts:
    found: dict[str, set[str]] = {}
    for launch in launches:
        for what, value in _recorded(launch):
            found.setdefault(what, set()).add(_text(value))
    return {what: frozenset(values) for what, values in found.items()}


def _abridged(values: frozenset[str], joint: str) -> str:
    shown = [value if len(value) <= 100 else value[:97] + "..." for value in sorted(values)[:_MAX_NAMED]]
    return joint.join(shown) + f" and {len(values) - _MAX_NAMED} more" * (len(values) > _MAX_NAMED)


def set_up_changes(before: list[Launch], after: list[Launch]) -> list[SetUpChange]:
    found = {item.what: " -> ".join(item.values) for item in differences([Side("", before), Side("", after)])}
    old, new = _facts(before), _facts(after)
    for what in (what for what in old if old[what] != new.get(what, old[what])):
        if what == "hosts":
            moves = (old[what] - new[what], "left"), (new[what] - old[what], "joined")
            found[what] = ", ".join(f"{_abridged(hosts, ' ')} {verb}" for hosts, verb in moves if hosts)
        # `differences` may have named the same change already, as "component" or as a new library.
        elif what.split()[-1] not in found and not (what == "MPI build" and "MPI library" in found):
            found.setdefault(what, f"{_abridged(old[what], ' or ')} -> {_abridged(new[what], ' or ')}")
    return [SetUpChange(*item) for item in found.items()]


def set_up_of(launch: Launch) -> dict[str, str]:
    """Returns what launches of one series must share for their results to be pooled."""
    return facts.set_up(launch, launch.rows) | {"pairs": str(launch.run.get("pairs") or "")}


def mixed_keys(launches: Sequence[Launch]) -> list[str]:
    """Returns the keys of the set-up in which the launches differ, among the keys that all of them record."""
    set_ups = [set_up_of(launch) for launch in launches]
    return [key for key in set_ups[0]
            if all(set_up.get(key) for set_up in set_ups) and len({set_up[key] for set_up in set_ups}) > 1]


def is_recorded(launches: Sequence[Launch]) -> bool:
    """Returns whether the launches record their set-up, which OSU's and IMB's logs do not."""
    return any(launch.run.get("mpi") for launch in launches)
