"""The costs of cb_check's verdict on made-up trees, and of the probe."""
import json
import re
import statistics

from harness import SOURCE, row, spread


def play(bench, nodes, mode):
    """The worse of a healthy and a faulty tree, for each cost."""
    costs = [json.loads(bench.run([bench.build / "tests/unit/test_check_trees", nodes, mode, health])[0])
             for health in ("healthy", "faulty")]
    return {key: (all if key == "right" else max)(each[key] for each in costs) for key in costs[0]}


def verdicts(bench):
    full = {nodes: play(bench, nodes, "full") for nodes in (512, 1024, 2048, 10000)}
    quick = {nodes: play(bench, nodes, "quick") for nodes in (384, 2048, 10000)}
    right = all(costs["right"] for costs in (*full.values(), *quick.values()))
    yield row("CPU time of the verdict, full matrix of 512, 1024, 2048 and 10,000 nodes",
              ", ".join(f"{costs['verdict_s']:.2f}" for costs in full.values()) + " s", "-",
              "under 1 s at 2048, and 10 s at 10,000",
              right and full[2048]["verdict_s"] < 1 and full[10000]["verdict_s"] < 10)
    yield row("Rounds of `--quick` at 384, 2048 and 10,000 nodes",
              ", ".join(str(each["rounds"]) for each in quick.values()), "-", "68, 88, 106",
              all(each["rounds"] <= limit for each, limit in zip(quick.values(), (68, 88, 106))))
    yield row("Memory of matrix and verdict at 10,000 nodes: quick; full",
              f"{quick[10000]['mib']}; {full[10000]['mib']} MiB", "-", "100; 1024",
              quick[10000]["mib"] <= 100 and full[10000]["mib"] <= 1024)
    for line in re.findall("^# (of .*)", bench.run([bench.build / "tests/unit/test_check_trees"])[0], re.M):
        yield row("Made-up fabrics", line, "-", "-", None)


def probe_cost(bench):
    """On fixtures, so without the time that real cards take to answer."""
    def launch(ports):
        script = f'. "$0"; cd "$(mktemp -d -p .)"; mkdir root0; mlx5 2 {ports}; pwd'
        folder = bench.run(["bash", "-c", script, SOURCE / "tests/helpers/fabric.bash"])[0].strip()
        shim = {"CALLS": "MPI_Irecv", "COMM": "harness", "FILE": "dev/infiniband/uverbs0", "UNIT": 4,
                "COUNTER": "sys/class/infiniband/mlx5_0/ports/1/counters/port_rcv_data"}
        command = ["env", f"LD_PRELOAD={bench.build}/tests/shims/device.so",
                   *(f"SHIM_DEVICE_{key}={value}" for key, value in shim.items()), "sh", "-c",
                   'CB_SYSROOT=$0/root$OMPI_COMM_WORLD_RANK exec "$@"', folder,
                   bench.cb("latency"), "-m", "8:8", "-i", "1"]
        return lambda: 1000 * bench.locally(command)[1]

    walls = bench.alternate({ports: launch(ports) for ports in (0, 1, 8)})
    bare = statistics.median(walls[0])
    yield row("What ports add to a launch: one; eight",
              "; ".join(spread([wall - bare for wall in walls[ports]], "ms", 0) for ports in (1, 8)), "-", "-", None)
