"""Made-up launches, as cb would write them."""

import itertools
import json

from cbtools.results import Launch

SIZES = [1 << power for power in range(21)]
_ids = itertools.count()


def records(times, run=None, status=0, reason=None, completion=None, **row):
    """`times` is by size. `run` and `row` override fields of those records.

    `completion` is the completion time as a multiple of the mean over ranks. Without it the rows have none.
    """
    run_id = f"{next(_ids):016x}"
    head = {"type": "run", "run_id": run_id, "schema": 1, "version": "0.1", "program": "cb_bcast",
            "settings": {"suite": "osu", "classic": False, "start": "clock", "touch": "write"}, "labels": {},
            "mpi": "Open_MPI-4.1.4", "ranks": 4, "nodes": 2, "hosts": ["n1", "n2"],
            "binding": [{"node": rank // 2, "cpus": str(rank % 2)} for rank in range(4)],
            "transport": {"path": "tcp(measured)", "pml": "ob1", "coll": "tuned(library)", "routes": []},
            "requested": {}, "warnings": [], **(run or {})}
    rows = [{"type": "row", "run_id": run_id, "benchmark": "bcast", "datatype": "MPI_CHAR", "bytes": size, "ranks": 4,
             "groups": 1, "window": None, "avg_us": time, "time_us": time, "mb_per_s": None, "component": "tuned",
             "algorithm": None, "completion_us": completion and completion * time, **row}
            for size, time in times.items()]
    return [head, *rows, {"type": "end", "run_id": run_id, "status": status, "reason": reason}]


def text(*launches):
    return "".join(json.dumps(record, separators=(",", ":")) + "\n" for launch in launches for record in launch)


def write(path, *launches):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text(*launches))
    return str(path)


def steady(times, count=5, **fields):
    """Launches that differ by a per cent or so."""
    return [records({size: time * (1 + 0.005 * index) for size, time in times.items()}, **fields)
            for index in range(count)]


def in_memory(times):
    launch = Launch("made-up", 1, str(next(_ids)), {}, status=0)
    for size, time in zip(SIZES, times):
        launch.add_row({"benchmark": "bcast", "bytes": size, "ranks": 4, "time_us": time}, "osu")
    return launch
