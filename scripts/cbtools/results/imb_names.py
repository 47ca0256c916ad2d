"""From IMB's tables to the names and figures of cb's records."""

import re

from .model import Record

# These programs share titles with others.
_PREFIXES = {"MPI-RMA": "rma_", "MPI-2": "ext_", "IMB-P2P": "p2p_"}


def part_of(title: str) -> Record:
    """What the banner's title says of all tables below it."""
    found = re.search(r", ([A-Z]+-\w+) part", title)
    if not found or found[1] in ("MPI-1", "MPI-NBC", "MPI-4"):
        return {}
    return {"prefix": _PREFIXES[found[1]]} if found[1] in _PREFIXES else {"mode": f"{found[1]} part"}


def reduces(benchmark: str) -> bool:
    return bool(re.search("reduce|scan|accumulate|fetch_and_op", benchmark))


def complete(fields: Record) -> None:
    """Gives a row the time by which IMB judges it: for all but the collectives, that of its slowest rank."""
    benchmark = fields["benchmark"]
    if benchmark.startswith("p2p_"):
        fields["datatype"] = "MPI_BYTE"
        if "time_us" in fields:
            fields["avg_us"] = fields.pop("time_us")
        # Its column is the ranks' mean, so the slowest shows only in the rates. The one with more digits is used.
        rate, bandwidth = fields.get("messages_per_s", 0), fields.get("mb_per_s", 0)
        if 100 * bandwidth > rate and fields.get("bytes"):
            rate = bandwidth * 1e6 / fields["bytes"]
        if rate and fields.get("ranks"):
            fields["time_us"] = fields["ranks"] / (2 if benchmark == "p2p_pingpong" else 1) * 1e6 / rate
    elif "max_us" in fields and ("mb_per_s" in fields or benchmark.startswith(("rma_", "ext_"))):
        fields.setdefault("time_us", fields["max_us"])
