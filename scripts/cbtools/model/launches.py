"""Reads the model's measurements from cb's result files."""

import re
from collections.abc import Sequence

from ..results import Launch, Record, Row
from .machine import CORE, Location, distance, named
from .measurements import MeasuredTimes, Measurements
from .trees import ALGORITHMS, CHAIN, DEFAULT_CHAINS, MAX_CHAINS, OPERATIONS, Case, algorithm_of

_PING_PONGS = ("latency", "pingpong")
# A rotating root visits at most this many ranks, as in common/measure/roots.c.
_MAX_ROOTS = 8


class _Unusable(Exception):
    """The model cannot use a row. The text says why."""


def read_launches(launches: Sequence[Launch], cores_per_cache: int | None, found: Measurements) -> None:
    left_out: dict[str, list[str]] = {}  # by reason, each row's file
    set_ups: dict[str, set[str]] = {}
    for launch in launches:
        locations = tuple(_location(entry, cores_per_cache) for entry in launch.binding)
        for row in launch.rows if not launch.invalid else ():
            try:
                _check(launch, row)
                if row.series.benchmark in _PING_PONGS:
                    set_ups.setdefault(_add_message(launch, row, locations, found), set()).add(_set_up(launch))
                else:
                    _add_collective(launch, row, locations, found)
            except _Unusable as reason:
                left_out.setdefault(str(reason), []).append(launch.path)
                continue
            if any("share a core" in text for text in launch.run.get("warnings") or ()):
                found.warnings.append("in some launches ranks shared a core, which the model does not cover; bind each "
                                      "rank to a core of its own")
    found.warnings += [f"{paths[0]}{' and others' * (len(set(paths)) > 1)}: {len(paths)} row(s) were left out: {reason}"
                       for reason, paths in left_out.items()]
    found.warnings += [f"the distance {named(name)} mixes launches with different set-ups: {'; '.join(sorted(kinds))}"
                       for name, kinds in set_ups.items() if len(kinds) > 1]


def _set_up(launch: Launch) -> str:
    return f"{launch.run.get('mpi')} over {str(launch.transport.get('path')).partition('(')[0]}"


def _only(text: object) -> int | None:
    """Returns the number in a text such as "3", or None for a list or range such as "0-3"."""
    return int(text) if isinstance(text, str) and re.fullmatch("[0-9]{1,9}", text) else None


def _location(entry: Record, cores_per_cache: int | None) -> Location:
    core, cache = _only(entry.get("cores")), _only(entry.get("caches"))
    if entry.get("caches") is None and core is not None and cores_per_cache:
        cache = core // cores_per_cache
    return Location(entry["node"] if type(entry.get("node")) is int else -1, _only(entry.get("sockets")), cache, core)


def _check(launch: Launch, row: Row) -> None:
    if row.series.benchmark not in (*_PING_PONGS, *OPERATIONS):
        raise _Unusable("the model uses only latency, pingpong, bcast and reduce")
    if row.series.layer:
        raise _Unusable("it was measured on a raw layer, and the model is of MPI")
    if row.series.arrival:
        raise _Unusable("the ranks had an arrival pattern, and the model lets them enter together")
    if not launch.binding or any(type(entry.get("node")) is not int for entry in launch.binding):
        raise _Unusable("only a file written by --json says where the ranks ran")
    if row.series.ranks != len(launch.binding) or row.fields.get("groups", 1) > 1:
        raise _Unusable("not all ranks of the launch took part, so it is not known which did")
    if row.series.ranks < 2:
        raise _Unusable("one rank sends no message")
    if "carried_bytes" in row.fields:
        raise _Unusable("the datatype is a derived one")
    if row.fields.get("reduction", "sum") != "sum":
        raise _Unusable("the reduction is not a sum")
    if not row.value("time_us"):
        raise _Unusable("there is no time")


def _add_message(launch: Launch, row: Row, locations: tuple[Location, ...], found: Measurements) -> str:
    if len(locations) != 2:
        raise _Unusable("a ping-pong must be launched on two ranks")
    name = distance(*locations)
    if name == CORE and None in (locations[0].cache, locations[1].cache):
        found.warnings.append(f"{launch.path}: it is not known whether the two ranks shared a cache; they count as "
                              f"{named(CORE)}. Bind them to cores, and give --cores-per-cache if this remains")
    found.messages[name][row.bytes].append(row.fields["time_us"])
    return name


def _add_collective(launch: Launch, row: Row, locations: tuple[Location, ...], found: Measurements) -> None:
    operation = row.series.benchmark
    algorithm = algorithm_of(operation, row.fields.get("algorithm", ""))
    # The user's label counts only if cb could not see which algorithm the library chose.
    if "component" not in row.fields and launch.labels.get("algorithm") in ALGORITHMS:
        algorithm = launch.labels["algorithm"]
    if algorithm is None:
        raise _Unusable(f"the algorithm was not forced to one of {', '.join(ALGORITHMS)}")
    command = launch.run.get("command")
    # Older files record -map only in the command.
    if launch.settings.get("map", isinstance(command, list) and "-map" in command):
        raise _Unusable("-map gave the ranks another order than the recorded one")
    prefix = f"OMPI_MCA_coll_tuned_{operation}_algorithm"
    segment = _only(launch.requested.get(f"{prefix}_segmentsize", "0"))
    if segment is None or 0 < segment < row.bytes:
        raise _Unusable("the message was cut into segments")
    chains = _only(launch.requested.get(f"{prefix}_chain_fanout", str(DEFAULT_CHAINS)))
    if algorithm != CHAIN:
        chains = DEFAULT_CHAINS
    if not chains or chains > MAX_CHAINS:
        raise _Unusable(f"the chains' fan-out is not from 1 to {MAX_CHAINS}")
    case = Case(operation, algorithm, row.series.mapping, locations, _roots(launch, row, locations), chains)
    if row.fields.get("start") != "clock" and not str(row.fields.get("start")).startswith("window"):
        found.warnings.append("some collectives had no synchronised start, so their short times are biased; measure "
                              "them with --start=clock")
    times = MeasuredTimes(row.value("completion_us") or row.value("max_us") or None, row.value("avg_us") or None,
                          row.value("min_us"))
    found.collectives[case][row.bytes].append(times)


def _roots(launch: Launch, row: Row, locations: tuple[Location, ...]) -> tuple[int, ...]:
    setting, ranks = str(launch.settings.get("root")), len(locations)
    if setting != "rotate":
        root = _only(setting.removeprefix("fixed:"))
        if root is None or root >= ranks:
            raise _Unusable("the root is not known")
        return (root,)
    if launch.settings.get("classic"):
        raise _Unusable("the root moved with every call")
    # This repeats the choice of cb_roots_spread, in common/measure/roots.c.
    by_node = sorted(range(ranks), key=lambda rank: locations[rank].node)
    count, roots = min(ranks, _MAX_ROOTS), []
    for index in range(count):
        begin = index * ranks // count
        width = (index + 1) * ranks // count - begin
        roots.append(by_node[begin + (index * width // count if width >= count else index % width)])
    if row.value("roots") != count:
        raise _Unusable("there were too few iterations for every root")
    return tuple(roots)
