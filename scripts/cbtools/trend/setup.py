"""What changed in the recorded set-up from one night to the next."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..compare import facts
from ..compare.setups import differences
from ..results import Launch, Side

Facts = dict[str, frozenset[str]]

_MOST_NAMED = 6


class Alteration(NamedTuple):
    what: str  # "MPI library"
    how: str  # "Open_MPI-4.1.4 -> Open_MPI-5.0.7"


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return "default" if value is None else value if isinstance(value, str) else json.dumps(value)


def _recorded(launch: Launch) -> Iterator[tuple[str, object]]:
    """Beyond the library, path, variables and labels, which `differences` covers."""
    run = launch.run
    if run.get("version"):
        yield "program", f"{run.get('program') if launch.from_log else 'cb'} {run['version']}"
    yield from ((what, run[key]) for key, what in (("mpi_version", "MPI build"), ("nodes", "nodes"), ("pairs", "pairs"))
                if run.get(key))
    yield from (("hosts", host) for host in launch.hosts)
    if launch.binding:
        yield "CPUs by rank", " ".join(str(rank.get("cpus") or "?") for rank in launch.binding)
        yield "node by rank", " ".join(str(rank.get("node")) for rank in launch.binding)
    yield from ((f"setting {key}", value) for key, value in launch.settings.items())
    for key in "start", "component", "algorithm":
        yield from ((f"rows' {key}", value) for value in {row.fields.get(key) for row in launch.rows} if value)


def _facts(launches: Sequence[Launch]) -> Facts:
    found: dict[str, set[str]] = {}
    for launch in launches:
        for what, value in _recorded(launch):
            found.setdefault(what, set()).add(_text(value))
    return {what: frozenset(values) for what, values in found.items()}


def _some(values: frozenset[str], joint: str) -> str:
    shown = [value if len(value) <= 100 else value[:97] + "..." for value in sorted(values)[:_MOST_NAMED]]
    return joint.join(shown) + f" and {len(values) - _MOST_NAMED} more" * (len(values) > _MOST_NAMED)


def alterations(before: list[Launch], after: list[Launch]) -> list[Alteration]:
    found = {item.what: " -> ".join(item.values) for item in differences([Side("", before), Side("", after)])}
    old, new = _facts(before), _facts(after)
    for what in (what for what in old if old[what] != new.get(what, old[what])):
        if what == "hosts":
            moves = (old[what] - new[what], "left"), (new[what] - old[what], "joined")
            found[what] = ", ".join(f"{_some(hosts, ' ')} {verb}" for hosts, verb in moves if hosts)
        elif what.split()[-1] not in found and not (what == "MPI build" and "MPI library" in found):
            found.setdefault(what, f"{_some(old[what], ' or ')} -> {_some(new[what], ' or ')}")
    return [Alteration(*item) for item in found.items()]


def kind_of(launch: Launch) -> dict[str, str]:
    """What launches of one series must share for their figures to be pooled."""
    return facts.set_up(launch, launch.rows) | {"pairs": str(launch.run.get("pairs") or "")}


def mixed(launches: Sequence[Launch]) -> list[str]:
    """In what they are not of one kind. What only some of them record tells nothing apart."""
    kinds = [kind_of(launch) for launch in launches]
    return [key for key in kinds[0] if all(kind.get(key) for kind in kinds) and len({kind[key] for kind in kinds}) > 1]


def is_recorded(launches: Sequence[Launch]) -> bool:
    """OSU's and IMB's logs say next to nothing about the set-up."""
    return any(launch.run.get("mpi") for launch in launches)
