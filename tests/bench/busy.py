"""The results of a node with other work to do."""
import os
import statistics
import subprocess

from harness import STAND_IN, Unavailable, records_of, row, spread, table_of

CONTENTION = "other work took"


def launch(bench, command, busy):
    """Two ranks on a core each, and perhaps a busy loop on rank 1's."""
    cores = sorted(os.sched_getaffinity(0))
    if len(cores) < 2:
        raise Unavailable("needs two cores")
    pin = f'exec taskset -c "$((${{OMPI_COMM_WORLD_RANK:-$PMI_RANK}} ? {cores[-1]} : {cores[0]}))" "$@"'
    pinned = ["--bind-to", "none", "sh", "-c", pin, "sh", *command]
    if not busy:
        return bench.locally(pinned)[0]
    with subprocess.Popen(["taskset", "-c", str(cores[-1]), "sh", "-c", "while :; do :; done"]) as loop:
        try:
            return bench.locally(pinned)[0]
        finally:
            loop.kill()


def slowdowns(outputs, side, is_bandwidth):
    """For each size, the median busy launch over the median quiet one, as times."""
    quiet, busy = ([table_of(text, 1) for text in outputs[side, state]] for state in (False, True))
    ratios = [statistics.median(table[size] for table in busy) / statistics.median(table[size] for table in quiet)
              for size in quiet[0]]
    return [1 / ratio for ratio in ratios] if is_bandwidth else ratios


def busy_over_quiet(bench):
    warned = {False: [], True: []}
    for name in ("latency", "bw", "bcast", "allreduce"):
        peer, stands_in = bench.peer(name)
        outputs = bench.alternate({
            (side, state): lambda command=command, state=state: launch(bench, [*command, "-m", "262144"], state)
            for side, command in (("cb", [bench.cb(name)]), ("peer", peer)) for state in (False, True)})
        ours, theirs = (slowdowns(outputs, side, name == "bw") for side in ("cb", "peer"))
        yield row(f"Busy over quiet, {name} (quartiles over rows)", spread(ours, "times"),
                  f"{STAND_IN if stands_in else 'OSU'} {spread(theirs, 'times')}", "within 10%",
                  abs(statistics.median(ours) - 1) <= 0.1)
        for state, found in warned.items():
            found += [CONTENTION in text for text in outputs["cb", state]]
    yield row("Launches that warn: busy; quiet", "; ".join(f"{sum(warned[state])} of {len(warned[state])}"
                                                           for state in (True, False)),
              "none", "at least 95%; at most 5%",
              statistics.mean(warned[True]) >= 0.95 and statistics.mean(warned[False]) <= 0.05)


def delayed_calls(bench):
    """A call takes about 1 us, and every hundredth 100 us more: that adds 1 us to the mean."""
    command = ["env", f"LD_PRELOAD={bench.build}/tests/shims/delay.so", "SHIM_DELAY_CALLS=MPI_Allreduce",
               "SHIM_DELAY_US=100", "SHIM_DELAY_EVERY=100", bench.cb("allreduce"), "-m", "8:8", "--json=/dev/stdout"]
    rows = bench.alternate({state: lambda state=state: records_of(launch(bench, command, state), "row")[0]
                            for state in (False, True)})
    for state, found in rows.items():
        added = [each["avg_us"] - each["p50_us"] for each in found]
        seen = sum(each["round_max_us"] >= 100 for each in found)
        yield row(f"1% of calls delayed by 100 us, {'busy' if state else 'quiet'}",
                  f"mean less median {spread(added, 'us')}; in the maximum of {seen} of {len(found)}", "-",
                  "1 us; all", statistics.median(added) >= 0.9 and seen == len(found))
