"""Translates IMB's benchmark names and times into those of cb's records."""

import re

from .model import Record

# IMB's programs reuse titles such as Accumulate and PingPong, so these programs' benchmarks get a prefix.
_PREFIXES = {"MPI-RMA": "rma_", "MPI-2": "ext_", "IMB-P2P": "p2p_"}


def part_of(title: str) -> Record:
    """Returns the fields for all tables below a banner, which names its program as in "MPI-RMA part"."""
    found = re.search(r", ([A-Z]+-\w+) part", title)
    if not found or found[1] in ("MPI-1", "MPI-NBC", "MPI-4"):
        return {}
    return {"prefix": _PREFIXES[found[1]]} if found[1] in _PREFIXES else {"mode": f"{found[1]} part"}


def reduces(benchmark: str) -> bool:
    return bool(re.search("reduce|scan|accumulate|fetch_and_op", benchmark))


def add_time(fields: Record) -> None:
    """Sets time_us to the time of the slowest rank, from which IMB computes its rates. Collectives keep their mean."""
    benchmark = fields["benchmark"]
    if benchmark.startswith("p2p_"):
        fields["datatype"] = "MPI_BYTE"
        if "time_us" in fields:
            fields["avg_us"] = fields.pop("time_us")
        # IMB-P2P prints the mean over ranks, so the slowest rank's time is derived from the message rate or the
        # bandwidth, whichever has more significant digits.
        rate, bandwidth = fields.get("messages_per_s", 0), fields.get("mb_per_s", 0)
        if 100 * bandwidth > rate and fields.get("bytes"):
            rate = bandwidth * 1e6 / fields["bytes"]
        if rate and fields.get("ranks"):
            fields["time_us"] = fields["ranks"] / (2 if benchmark == "p2p_pingpong" else 1) * 1e6 / rate
    elif "max_us" in fields and ("mb_per_s" in fields or benchmark.startswith(("rma_", "ext_"))):
        fields.setdefault("time_us", fields["max_us"])
