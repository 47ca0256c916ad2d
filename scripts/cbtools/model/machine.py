"""Where ranks are, and how far apart."""

from dataclasses import dataclass
from typing import NamedTuple

from ..errors import UserError

CACHE, CORE, SOCKET, UNBOUND, NODE = "cache", "core", "socket", "unbound", "node"
# Nearest first. A name says what changes from one rank to the other.
DISTANCES = {CACHE: "shared cache", CORE: "same socket", SOCKET: "other socket", UNBOUND: "same node, unbound",
             NODE: "other node"}
MAPPINGS = ("core", "socket", "node")
MOST_RANKS = 1 << 20


class Spot(NamedTuple):
    """None: not known, or more than one."""

    node: int
    socket: int | None = None
    cache: int | None = None
    core: int | None = None


def distance(one: Spot, other: Spot) -> str:
    if one.node != other.node:
        return NODE
    if one.socket is None or other.socket is None:
        return UNBOUND
    if one.socket != other.socket:
        return SOCKET
    return CACHE if one.cache is not None and one.cache == other.cache else CORE


def named(name: str) -> str:
    return f"'{name}' ({DISTANCES[name]})"


def star(name: str, ranks: int) -> tuple[Spot, ...]:
    """Rank 0, and all the others at one distance from it."""
    root = Spot(0) if name == UNBOUND else Spot(0, 0, 0)
    other = {CORE: Spot(0, 0, 1), SOCKET: Spot(0, 1, 1), NODE: Spot(1, 0, 0)}.get(name, root)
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

    def place(self, ranks: int, mapping: str) -> tuple[Spot, ...]:
        """As Open MPI's --map-by: by socket, a node's sockets take turns until the node is full."""
        nodes = self.nodes or -(-ranks // self.cores)
        if ranks > nodes * self.cores:
            raise UserError(f"{ranks} ranks do not fit on {nodes} node(s) of {self.cores} cores")
        if mapping == "socket" and not self.sockets:
            raise UserError("a mapping by socket needs --sockets-per-node")
        sockets = self.sockets or 1
        width = self.cores // sockets
        spots = []
        for rank in range(ranks):
            node, core = (rank % nodes, rank // nodes) if mapping == "node" else divmod(rank, self.cores)
            if mapping == "socket":
                core = core % sockets * width + core // sockets
            cache = core // self.cores_per_cache if self.cores_per_cache else None
            spots.append(Spot(node, core // width if self.sockets else None, cache, core))
        return tuple(spots)
