"""What cb knows about Open MPI: which component serves a collective, and how each one counts a message's size."""

import re
from typing import NamedTuple

from ..errors import UserError
from ..results import Launch, Series

# Open MPI's numbers for the collectives of which tuned has several algorithms.
TUNED_COLLECTIVES = {"allgather": 0, "allgatherv": 1, "allreduce": 2, "alltoall": 3, "alltoallv": 4, "barrier": 6,
                     "bcast": 7, "exscan": 8, "gather": 9, "reduce": 11, "reduce_scatter": 12,
                     "reduce_scatter_block": 13, "scan": 14, "scatter": 15}
# tuned does not look these up by the message's size, or not in the same way in every release.
ONE_CHOICE = ("allgatherv", "alltoallv", "barrier", "exscan", "scan")
# The collectives that HAN's rules can hand to another component in every release.
HAN_COLLECTIVES = ("allgather", "allreduce", "barrier", "bcast", "gather", "reduce", "scatter")
SERVES = {"tuned": HAN_COLLECTIVES, "han": HAN_COLLECTIVES, "adapt": ("bcast", "reduce")}
# ADAPT takes these as soon as it is switched on, and no rule can pass them back.
ADAPT_ALSO = ("ibcast", "ireduce")
# The default of coll_han_allreduce_segsize.
_HAN_SEGMENT_BYTES = 65536
_ELEMENT_BYTES = {"MPI_INT": 4, "MPI_FLOAT": 4, "MPI_DOUBLE": 8}


class Library(NamedTuple):
    name: str
    release: tuple[int, ...]  # empty if unknown

    @property
    def han_is_default(self) -> bool:
        return self.release >= (5,)


class Fault(NamedTuple):
    """A known bug in one of HAN's collectives. A sweep can miss it, since it depends on the exact size or placement."""

    above_bytes: int
    what: str


def han_faults(library: Library, parameters: dict[str, str]) -> dict[str, Fault]:
    """Returns the known bugs that this release has under these parameters of HAN, by collective."""
    faults = {}
    if library.release < (5,) and not is_on(parameters.get("coll_han_use_simple_gather")):
        faults["gather"] = Fault(-1, "returns wrong data unless ranks are mapped by core")
    if library.release < (4, 1, 6) and not is_on(parameters.get("coll_han_use_simple_allreduce")):
        segment = parameters.get("coll_han_allreduce_segsize", "")
        faults["allreduce"] = Fault(int(segment) if segment.isdecimal() else _HAN_SEGMENT_BYTES,
                                    "overruns the buffer of a message that ends in a short segment")
    return faults


def is_on(value: str | None) -> bool:
    return (value or "0").lower() not in ("0", "f", "false", "n", "no", "disabled")


def library_of(launches: list[Launch]) -> Library:
    names = sorted({launch.run["mpi"] for launch in launches if launch.run.get("mpi")})
    if len(names) > 1:
        raise UserError(f"the launches used {' and '.join(names)}; rules hold for one library")
    name = names[0] if names else "Open MPI"
    release = re.match(r"Open_MPI-(\d{1,4})\.(\d{1,4})\.(\d{1,4})", name)
    return Library(name, tuple(map(int, release.groups())) if release else ())


def suits_han(launch: Launch) -> bool:
    """Returns whether HAN can serve the launch, which takes several nodes with several ranks. True if unknown."""
    nodes, ranks = launch.run.get("nodes"), launch.run.get("ranks")
    return not (nodes and ranks) or 1 < nodes < ranks


def tuned_bytes(series: Series, size: int) -> int:
    """Returns the size by which tuned looks up a call that the benchmark lists under `size`."""
    name, ranks = series.benchmark, series.ranks or 1
    if name in ONE_CHOICE:
        return 0
    if name in ("allgather", "alltoall", "gather", "scatter") or "reduce_scatter" in name and series.suite == "imb":
        return size * ranks
    unit = _ELEMENT_BYTES.get(series.datatype, 1) * (ranks if name == "reduce_scatter_block" else 1)
    return size - size % unit


def han_bytes(series: Series, size: int) -> int:
    """Returns the size by which HAN looks up that call. HAN counts one rank's part."""
    return 0 if series.benchmark == "barrier" else size - size % _ELEMENT_BYTES.get(series.datatype, 1)
