"""The time and memory that cb_report status needs for a long history of a large cluster."""
import json
import sys
import tempfile
from datetime import timedelta
from pathlib import Path

from harness import SOURCE, row

sys.path.append(str(SOURCE / "tests/python"))
import made_up_checks  # noqa: E402

NODES = 1000
# So many rounds of disjoint pairs does --quick make on 1,000 nodes.
QUICK_ROUNDS = 19
# Runs a command, and prints its status, its seconds of wall time and of CPU time, and its peak memory in KiB.
MEASURE = """import os, subprocess, sys, time
began = time.monotonic()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print([os.waitstatus_to_exitcode(status), time.monotonic() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss])
"""


def write_day(folder, day, size):
    """Checks all nodes in batches of that size. One node is slow, and another each week."""
    hosts = [f"n{number:04}" for number in range(NODES)]
    for first in range(0, NODES, size):
        batch = hosts[first:first + size]
        pairs = [(batch[i], batch[(i + step) % size]) for step in range(1, QUICK_ROUNDS + 1)
                 for i in range(0, size, 2)] if size == NODES else None
        findings = [made_up_checks.slow(host) for host in batch if host == hosts[day // 7 * 37 % NODES]]
        made_up_checks.write_check(folder, day, batch, *findings, pairs=pairs)


def write_days(folder, days, size):
    """Most days are a copy of the day before with new dates and run IDs, which is much quicker to write."""
    def date(day):
        return (made_up_checks.FIRST_DAY + timedelta(days=day - 1)).strftime('"%Y-%m-%dT').encode()

    for day in days:
        today = folder / str(day)
        today.mkdir()
        if day == 1 or day % 7 == 0:
            write_day(today, day, size)
            continue
        for path in (folder / str(day - 1)).iterdir():
            text = path.read_bytes().replace(date(day - 1), date(day), 1)
            run_id = json.loads(text.partition(b"\n")[0])["run_id"]
            (today / path.name).write_bytes(text.replace(run_id.encode(), f"{day:04}{run_id[4:]}".encode()))


def year(bench):
    """Needs 2 GB of disk."""
    for size, name in (NODES, "one `--quick` check"), (8, "batches of 8"):
        with tempfile.TemporaryDirectory() as folder:
            costs = []
            for days in range(1, 92), range(92, 183), range(183, 366):
                write_days(Path(folder), days, size)
                costs.append(json.loads(bench.run([sys.executable, "-c", MEASURE, bench.cb("report"), "status",
                                                   folder])[0]))
        yield row(f"`cb_report status` on 91, 182 and 365 days of 1,000 nodes in {name}",
                  "; ".join(f"{wall:.1f} s ({cpu:.1f} s of CPU), {kib / 1024:.0f} MiB" for _, wall, cpu, kib in costs),
                  "-", "under 60 s", costs[-1][1] < 60 and all(status == 2 for status, *_ in costs))
