"""Launching programs for the benchmark of the benchmarks, and reading what they leave."""
import json
import math
import os
import re
import shutil
import statistics
import subprocess
import time
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
STAND_IN = "cb --classic, standing in"


class Failure(Exception):
    pass


class Unavailable(Exception):
    """This machine cannot make the measurement."""


def row(title, ours, peers, target, met):
    return title, ours, peers, target, {True: "yes", False: "**no**", None: "-"}[met]


def spread(values, unit, digits=2):
    low, middle, high = statistics.quantiles(values, n=4, method="inclusive")
    return f"{middle:.{digits}f} {unit} ({low:.{digits}f} to {high:.{digits}f})"


def median_with_ci95(values):
    """The median and its distribution-free 95% confidence interval; the whole range if there are too few values."""
    ordered, count = sorted(values), len(values)
    outside = 0
    while sum(math.comb(count, k) for k in range(outside + 2)) / 2 ** count <= 0.025:
        outside += 1
    return statistics.median(ordered), ordered[outside], ordered[-1 - outside]


def table_of(text, column):
    """The first table's results by size."""
    results = {}
    for fields in (line.split() for line in text.splitlines()):
        if len(fields) > column and fields[0].isdigit():
            results.setdefault(int(fields[0]), float(fields[column]))
    if not results:
        raise Failure(f"no table in:\n{text}")
    return results


def records_of(text, kind):
    records = (json.loads(line) for line in text.splitlines() if line.startswith("{"))
    return [record for record in records if record["type"] == kind]


class Bench:
    def __init__(self, options, scratch):
        self.build = Path(options.build).resolve()
        self.scratch = Path(scratch)
        self.launches = options.launches
        self.osu, self.imb, self.reprompi, self.osu_smpi = map(
            self._peer_path, (options.osu, options.imb, options.reprompi, options.osu_smpi))
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("CB_")}

    @staticmethod
    def _peer_path(path):
        if path and not Path(path).exists():
            raise Failure(f"there is no {path}")
        return Path(path).resolve() if path else None

    def cb(self, name):
        return self.build / f"cb_{name}"

    def peer(self, name):
        """The command of the program that cb_NAME replaces, and whether it is only a stand-in."""
        imb = name in ("pingpong", "uniband")
        if imb and self.imb:
            return [self.imb, name], False
        if not imb and self.osu:
            found = sorted(self.osu.rglob(f"osu_{name}"))
            if not found:
                raise Failure(f"there is no osu_{name} below {self.osu}")
            return [found[0]], False
        return [self.cb(name), "--classic"], True

    def run(self, command, **variables):
        """Returns the output and the wall time."""
        words = [str(word) for word in command]
        began = time.monotonic()
        done = subprocess.run(["timeout", "-k", "5", "900", *words], cwd=self.scratch, stdin=subprocess.DEVNULL,
                              env={**self.environment, **variables}, capture_output=True, text=True, check=False)
        if done.returncode:
            raise Failure(f"status {done.returncode} from {' '.join(words)}:\n{done.stderr[-2000:]}")
        return done.stdout, time.monotonic() - began

    def locally(self, command):
        launch = '. "$0" && use_local_mpi && exec mpirun -np 2 "$@"'
        return self.run(["bash", "-c", launch, SOURCE / "scripts/lib/local-mpi.sh", *command])

    def on_two_nodes(self, command):
        cluster = SOURCE / "tests/cluster/run"
        check = subprocess.run([cluster, "check"], capture_output=True, text=True, check=False)
        if check.returncode:
            raise Unavailable(check.stderr.strip())
        # The nodes share this machine's cores: give each rank its own, as a real node would.
        cores = sorted(os.sched_getaffinity(0))
        pin = f'set -- taskset -c "$((SLURM_PROCID ? {cores[-1]} : {cores[0]}))" "$@"; exec "$@"'
        return self.run([cluster, "srun", "--mpi=pmix", "-N2", "sh", "-c", pin, "sh", *command],
                        CLUSTER_CLOCKS="0 1000", OMPI_MCA_mpi_yield_when_idle="0")

    def true_entries(self, launch, command, shims=(), **variables):
        """For each broadcast of the benchmark, the ranks' entry times on a clock common to all nodes."""
        calls = self.scratch / "calls"
        shutil.rmtree(calls, ignore_errors=True)
        calls.mkdir()
        settings = {"LD_PRELOAD": ":".join(f"{self.build}/tests/shims/{name}.so" for name in ("record", *shims)),
                    "SHIM_RECORD_CALLS": "MPI_Bcast", "SHIM_RECORD_DIR": calls, "SHIM_RECORD_MIN_BYTES": 40,
                    "SHIM_RECORD_EPOCH": int(time.time()), **variables}
        launch(["env", *(f"{name}={value}" for name, value in settings.items()), *command])
        ranks = [[int(ns) for ns in re.findall(r'"bytes":40,.*?"entry_ns":(\d+)', path.read_text())]
                 for path in sorted(calls.iterdir())]
        if len(ranks) < 2 or not ranks[0] or len(ranks[0]) != len(ranks[1]):
            raise Failure(f"the shim did not see the same broadcasts on both ranks of {command}")
        return list(zip(*ranks))

    def alternate(self, sides, launches=None):
        """Calls each side in turn, in an order that rotates. Returns each one's results."""
        names = list(sides)
        results = {name: [] for name in names}
        for launch in range(launches or self.launches):
            for name in names[launch % len(names):] + names[:launch % len(names)]:
                results[name].append(sides[name]())
        return results
