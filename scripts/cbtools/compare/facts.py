"""Reads the facts that a launch records about its set-up. Each function yields the names and values of one topic."""

import re
from collections import Counter
from collections.abc import Iterable

from ..results import Launch, Row

Pairs = Iterable[tuple[str, object]]

_STACK = {"path": "fabric", "local_path": "path within a node", "pml": "pml", "mtl": "mtl", "provider": "provider",
          "ucx": "UCX transports", "coll": "component", "algorithm": "algorithm"}


def _without_basis(value: object) -> str:
    """Removes the remark on how cb knows a value, so that "tcp(measured)" becomes "tcp"."""
    return re.sub(r"\((measured|library|requested)\)", "", str(value))


def stack(launch: Launch) -> Pairs:
    """Yields the MPI library, and the layers below it that carried the data."""
    yield "MPI library", launch.run.get("mpi")
    for key, what in _STACK.items():
        value = launch.transport.get(key)
        for part in _without_basis(value).split("+") if value else []:
            yield what, part


def requested(launch: Launch) -> Pairs:
    """Yields the environment variables that configure the library and the fabric."""
    return launch.requested.items()


def labels(launch: Launch) -> Pairs:
    return ((f"label {key}", value) for key, value in launch.labels.items() if key not in ("config", "algorithm"))


def method(launch: Launch) -> Pairs:
    """Yields the program, and the settings that can change a result."""
    program = launch.run.get("program")
    yield "program", f"{program} {launch.run['version']}".strip() if launch.from_log and program != "cb" else "cb"
    for key, value in launch.settings.items():
        if launch.effects.get(key) != "none":
            yield key, "default" if value is None else "on" if value is True else "off" if value is False else value


def hosts(launch: Launch) -> Pairs:
    yield "nodes", launch.run.get("nodes")
    yield "pairs", launch.run.get("pairs")
    yield "hosts", ",".join(sorted(launch.hosts)) or None


def placement(launch: Launch) -> Pairs:
    yield from hosts(launch)
    if launch.binding:
        nodes = [str(rank.get("node")) for rank in launch.binding]
        yield "ranks a node", "/".join(map(str, sorted(set(Counter(nodes).values()))))
        yield "node by rank", " ".join(nodes)
        yield "CPUs by rank", " ".join(str(rank.get("cpus") or "?") for rank in launch.binding)


def conditions(launch: Launch) -> Pairs:
    """Yields the binding, the frequency governor and whether cross-memory attach may be used, where they are known."""
    return ((key, value) for key, value in launch.conditions.items() if value and value != "unknown")


def set_up(launch: Launch, rows: list[Row]) -> dict[str, str]:
    """Returns the facts that launches must share for their results of one series to be pooled."""
    found: dict[str, object] = {"config": launch.labels.get("config"), "MPI library": launch.run.get("mpi"),
                                "nodes": launch.run.get("nodes"), "pairs": launch.run.get("pairs")}
    found |= {_STACK[key]: _without_basis(value) for key in ("path", "pml", "provider")
              if (value := launch.transport.get(key))}
    found["component"] = rows[0].fields.get("component")
    found["algorithm"] = rows[0].fields.get("algorithm", "default" if found["component"] else None)
    found |= {key: value for key, value in method(launch) if key not in launch.effects}
    return {key: str(value) for key, value in found.items() if value is not None}
