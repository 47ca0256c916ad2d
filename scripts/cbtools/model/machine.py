"""Places ranks on a machine, and names the distance between two of them."""

from dataclasses import dataclass
from typing import NamedTuple

from ..errors import UserError

CACHE, CORE, SOCKET, UNBOUND, NODE = "cache", "core", "socket", "unbound", "node"
# The distances, nearest first. "core" means that the two ranks differ only in their core, and so on.
DISTANCES = {CACHE: "shared cache", CORE: "same socket", SOCKET: "other socket", UNBOUND: "same node, unbound",
             NODE: "other node"}
MAPPINGS = ("core", "socket", "node")
# A prediction follows every message, so a larger job would take too long.
MAX_RANKS = 1 << 20


class Location(NamedTuple):
    """Where a rank runs. A field is None if it is unknown, or if the rank may move among several."""

    node: int
    socket: int | None = None
    cache: int | None = None
    core: int | None = None


def distance(one: Location, other: Location) -> str:
    if one.node != other.node:
        return NODE
    if one.socket is None or other.socket is None:
        return UNBOUND
    if one.socket != other.socket:
        return SOCKET
    return CACHE if one.cache is not None and one.cache == other.cache else CORE


def named(name: str) -> str:
    return f"'{name}' ({DISTANCES[name]})"


def star(name: str, ranks: int) -> tuple[Location, ...]:
    """Returns the locations of a job in which all ranks are at one distance from rank 0."""
    root = Location(0) if name == UNBOUND else Location(0, 0, 0)
    other = {CORE: Location(0, 0, 1), SOCKET: Location(0, 1, 1), NODE: Location(1, 0, 0)}.get(name, root)
    return (root, *[other] * (ranks - 1))


@dataclass(frozen=True)
class Machine:
    cores: int  # of a node
    sockets: int | None  # of a node; None if the ranks are not bound
    cores_per_cache: int | None
    nodes: int | None  # None: as few as hold the ranks

    def __post_init__(self) -> None:
        if self.cores % (self.sockets or 1):
            raise UserError(f"--cores-per-node={self.cores} does not divide into {self.sockets} sockets")
        if self.cores_per_cache and not self.sockets:
            raise UserError("--cores-per-cache needs --sockets-per-node")
        if self.cores_per_cache and self.cores // (self.sockets or 1) % self.cores_per_cache:
            raise UserError(f"--cores-per-cache={self.cores_per_cache} does not divide a socket's "
                            f"{self.cores // (self.sockets or 1)} cores")

    def place(self, ranks: int, mapping: str) -> tuple[Location, ...]:
        """Places ranks as Open MPI's --map-by does. By socket, a node's sockets take turns until the node is full."""
        nodes = self.nodes or -(-ranks // self.cores)
        if ranks > nodes * self.cores:
            raise UserError(f"{ranks} ranks do not fit on {nodes} node(s) of {self.cores} cores")
        if mapping == "socket" and not self.sockets:
            raise UserError("a mapping by socket needs --sockets-per-node")
        sockets = self.sockets or 1
        width = self.cores // sockets
        locations = []
        for rank in range(ranks):
            node, core = (rank % nodes, rank // nodes) if mapping == "node" else divmod(rank, self.cores)
            if mapping == "socket":
                core = core % sockets * width + core // sockets
            cache = core // self.cores_per_cache if self.cores_per_cache else None
            locations.append(Location(node, core // width if self.sockets else None, cache, core))
        return tuple(locations)
