"""Translates the title of an OSU table into the name of its benchmark."""

import re

_NAMES = {
    "latency": "latency", "bandwidth": "bw", "bi-directional bandwidth": "bibw", "multi latency": "multi_lat",
    "multi-threaded latency": "latency_mt", "multi-process latency": "latency_mp",
    "multiple bandwidth / message rate": "mbw_mr", "partitioned latency": "partitioned_latency",
    "put latency": "put_latency", "get latency": "get_latency", "put bandwidth": "put_bw", "get bandwidth": "get_bw",
    "put bi-directional bandwidth": "put_bibw", "accumulate latency": "acc_latency",
    "get_accumulate latency": "get_acc_latency", "fetch_and_op latency": "fop_latency",
    "compare_and_swap latency": "cas_latency",
    "bandwidth congestion in": "bw_fan_in", "bandwidth congestion out": "bw_fan_out",
}
# The other benchmarks in _NAMES always run on two ranks.
_ANY_RANKS = ("multi_lat", "mbw_mr", "bw_fan_in", "bw_fan_out")
_ACCELERATOR = re.compile(r"-((?:cuda|rocm|openacc|sycl)(?:[- ]managed)?|managed)(?![a-z])", re.IGNORECASE)


def accelerator_of(title: str) -> str | None:
    found = _ACCELERATOR.search(title)
    return found[1].upper() if found else None


def benchmark_of(title: str, has_topology: bool) -> tuple[str, int | None]:
    """Returns the benchmark's name, and its rank count if that is fixed. `title` stands between "OSU" and "Test"."""
    words = re.sub(r"^mpi[ _]", "", _ACCELERATOR.sub("", title).lower())
    suffix = "_persistent" if " persistent" in words else ""
    words = words.replace(" persistent", "")
    if words in _NAMES:
        return _NAMES[words] + suffix, None if _NAMES[words] in _ANY_RANKS else 2
    prefix = "i" if "non-blocking" in words else ""
    # osu_neighbor_alltoallw has the title of osu_alltoallw.
    prefix += "neighbor_" if "neighborhood" in words or has_topology else ""
    words = re.sub(r"non-blocking |neighborhood | personalized exchange| latency", "", words)
    name = words.replace("all-to-all", "alltoall").replace("broadcast", "bcast").replace(" ", "_")
    return prefix + name + suffix, None


def implied_datatype(benchmark: str) -> str:
    """Returns the datatype that OSU uses by default. Up to OSU 7.0, a table does not name it."""
    if "reduce" in benchmark:
        return "MPI_FLOAT"
    return "" if re.search("barrier|acc_|fop_|cas_", benchmark) else "MPI_CHAR"
